"""Out-of-fold WoE: each row gets the WoE of bins that were made without its fold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from scorecard_kit.binning.coarse_classes import coarse_classes
from scorecard_kit.binning.fine_classes import FineClasses, fine_classes
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini_within, merge_ties, weight_of_evidence
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.names import column_of
from scorecard_kit.data.sample import Sample

FOLDS = 10
_FEW_CLASSES = 4


@dataclass(frozen=True)
class Folds:
    count: int = FOLDS
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("folds", self.count, 2, 50, whole=True)
        check_number("seed", self.seed, whole=True)


@dataclass(frozen=True, eq=False)
class Encoding:
    """A variable as WoE. Rows fall in cells, a bin or a fine class within a fold, and each cell has one WoE."""

    woe: np.ndarray
    counts: Counts
    cells: tuple[np.ndarray, ...]  # each row's cell, by batch
    freedom: int  # how many bad rates, beyond the overall one, the WoE could have learnt
    folds: int = 1

    def column(self, batch: int) -> np.ndarray:
        return self.woe[self.cells[batch]]

    @property
    def by_risk(self) -> tuple[np.ndarray, Counts]:
        return merge_ties(self.woe, self.counts)

    @property
    def by_fold(self) -> list[tuple[np.ndarray, Counts]]:
        """The distinct WoE values and their counts within each fold. Ranks mean nothing across folds."""
        folds = np.split(np.arange(len(self.woe)), self.folds)
        return [merge_ties(self.woe[cells], self.counts[cells]) for cells in folds]

    @property
    def gini(self) -> float:
        return gini_within(counts for _, counts in self.by_fold)


# Selection methods ask for the same columns again and again. An entry goes when its sample does.
_KNOWN: WeakKeyDictionary[Sample, dict[object, Encoding]] = WeakKeyDictionary()
_FOLD_OF_ROW: WeakKeyDictionary[Sample, dict[Folds, list[np.ndarray]]] = WeakKeyDictionary()


def encode(sample: Sample, variable: BinnedVariable, folds: Folds | None = None) -> Encoding:
    """The variable's own WoE, or with `folds` its out-of-fold WoE."""
    learnt = variable.woe.tobytes() if folds is None else (variable.constraints, variable.solver == BY_HAND)
    known, key = _KNOWN.setdefault(sample, {}), (variable.bins, folds, learnt)
    if key not in known:
        known[key] = _in_sample(sample, variable) if folds is None else _out_of_fold(sample, variable, folds)
    return known[key]


def fold_of_rows(sample: Sample, folds: Folds) -> list[np.ndarray]:
    """Each row's fold, by batch."""
    known = _FOLD_OF_ROW.setdefault(sample, {})
    if folds not in known:
        partition = sample.folds(folds.count, folds.seed)
        known[folds] = [partition.part_of(batch).astype(np.uint8) for batch in sample.batches()]
    return known[folds]


def _tally(sample: Sample, cells: tuple[np.ndarray, ...], size: int) -> Counts:
    batches = zip(cells, sample.batches(), strict=True)
    return Counts.add(Counts.tally(cell, size, batch.bad, batch.weight) for cell, batch in batches)


def _in_sample(sample: Sample, variable: BinnedVariable) -> Encoding:
    bins = variable.bins
    cells = tuple(bins.assign(column_of(batch.frame, bins.variable)) for batch in sample.batches())
    counts = _tally(sample, cells, len(bins))
    return Encoding(variable.woe, counts, cells, int((counts.rows > 0).sum()) - 1)


def _out_of_fold(sample: Sample, variable: BinnedVariable, folds: Folds) -> Encoding:
    name, limits, by_hand = variable.bins.variable, variable.constraints, variable.solver == BY_HAND
    # Fine classes do not depend on the outcome, so the folds share them, and one pass counts for all.
    if by_hand:
        fine = FineClasses(variable.bins, 1.0)
    else:
        fine = fine_classes(sample, name, limits.class_count, variable.bins.kind, variable.bins.special_codes)
    if variable.bins.regular > 1 and fine.bins.regular <= _FEW_CLASSES:
        # A rare class just above a floor would lose its bin in exactly the folds that hold its bads, so they would
        # never count against it, and noise would pass too often.
        limits = replace(limits, min_bads=0, min_goods=0)

    def join(training: Counts) -> tuple[np.ndarray, int]:
        if by_hand:
            return np.arange(len(fine.bins)), int((training.rows[: fine.bins.regular] > 0).sum())
        solution = coarse_classes(fine, training, limits, "exact")
        return solution.grouping(fine.bins), solution.free_classes

    return encode_out_of_fold(sample, fine.bins, folds, join)


def encode_out_of_fold(
    sample: Sample, classes: Bins, folds: Folds, join: Callable[[Counts], tuple[np.ndarray, int]]
) -> Encoding:
    """`join` takes the other folds' counts, and gives each class's bin and how many regular classes it went by."""
    size = len(classes)
    cell_type = np.min_scalar_type(size * folds.count)
    cells = tuple(
        fold.astype(cell_type) * cell_type.type(size) + classes.assign(column_of(batch.frame, classes.variable))
        for fold, batch in zip(fold_of_rows(sample, folds), sample.batches(), strict=True)
    )
    counts = _tally(sample, cells, size * folds.count)
    by_fold = counts.sums.reshape(-1, folds.count, size)

    woe, freedom = np.zeros((folds.count, size)), 1
    for fold in range(folds.count):
        training = Counts(np.delete(by_fold, fold, axis=1).sum(axis=1))
        if training.total.pure or not training.rows.any():
            raise ScorecardError(
                f"All the bads or all the goods in {sample.target!r} fall in one fold, so nothing can be tested out "
                "of fold. Supply more customers of each outcome, or pass cross_fit=False."
            )
        grouping, regular = join(training)
        woe[fold] = weight_of_evidence(training.regroup(grouping, size))[grouping]
        freedom = max(freedom, regular + int((training.rows[classes.regular :] > 0).sum()) - 1)
    return Encoding(woe.ravel(), counts, cells, freedom, folds.count)
