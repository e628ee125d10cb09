"""Out-of-fold WoE: each row gets the WoE of bins that were made without its fold."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard_kit.binning.coarse_classes import coarse_classes
from scorecard_kit.binning.fine_classes import NEAR_QUANTILES, FineClasses, fine_classes, levels_of
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable, count_all
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini_within, merge_ties, weight_of_evidence
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.data.batch import Partition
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

    classes: Bins
    partition: Partition | None
    woe: np.ndarray
    counts: Counts
    freedom: int  # how many bad rates, beyond the overall one, the WoE could have learnt

    @property
    def folds(self) -> int:
        return self.partition.parts if self.partition else 1

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.woe[self.counts.rows > 0]) >= 1e-12)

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


def encode(sample: Sample, variable: BinnedVariable, folds: Folds | None = None) -> Encoding:
    """The variable's own WoE, or with `folds` its out-of-fold WoE."""
    return encode_all(sample, [variable], folds)[0]


def encode_all(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds | None = None) -> list[Encoding]:
    """One pass counts for all the variables and, since fine classes do not depend on the outcome, for all the folds."""
    known: dict[object, Encoding] = sample.cached(("encodings", folds), dict)
    keys = [(each.bins, each.woe.tobytes()) if folds is None else _what_the_folds_use(each) for each in variables]
    new = {key: variable for key, variable in zip(keys, variables, strict=True) if key not in known}
    if folds is None:
        for (key, variable), counts in zip(
            new.items(), count_all(sample, [each.bins for each in new.values()]), strict=True
        ):
            known[key] = Encoding(variable.bins, None, variable.woe, counts, int((counts.rows > 0).sum()) - 1)
    elif new:
        levels_of(sample, [each.bins.variable for each in new.values() if each.bins.kind == "categorical"])
        fine = {key: _classes(sample, variable) for key, variable in new.items()}
        count_all(sample, [each.bins for each in fine.values()], sample.folds(folds.count, folds.seed))
        for key in progress(new, "Cross-fitting"):
            known[key] = encode_out_of_fold(sample, fine[key].bins, folds, partial(_joined, new[key], fine[key]))
    return [known[key] for key in keys]


def _what_the_folds_use(variable: BinnedVariable) -> Hashable:
    """Automatic bins are searched for again in each fold, so their own cuts and groups play no part."""
    bins = variable.bins
    if variable.solver == BY_HAND:
        return bins
    return bins.variable, bins.kind, bins.special_codes, bins.case_sensitive, bins.regular > 1, variable.constraints


def _classes(sample: Sample, variable: BinnedVariable) -> FineClasses:
    if variable.solver == BY_HAND:
        return FineClasses(variable.bins, 1.0)
    # Round cuts depend on the unit: a variable and its rescaled copy would get other WoE, and could both be selected.
    limits = variable.constraints
    rounding = limits.cut_rounding if limits.cut_rounding <= NEAR_QUANTILES else 0.0
    return fine_classes(sample, variable.bins, limits.class_count, rounding)


def _joined(variable: BinnedVariable, fine: FineClasses, training: Counts) -> tuple[np.ndarray, int]:
    if variable.solver == BY_HAND:
        return np.arange(len(fine.bins)), int((training.rows[: fine.bins.regular] > 0).sum())
    limits = variable.constraints
    if variable.bins.regular > 1 and fine.bins.regular <= _FEW_CLASSES:
        # A rare class just above a floor would lose its bin in exactly the folds that hold its bads, so they would
        # never count against it, and noise would pass too often.
        limits = replace(limits, min_bads=0, min_goods=0)
    solution = coarse_classes(fine, training, limits, "exact")
    return solution.grouping(fine.bins), solution.free_classes


def encode_out_of_fold(
    sample: Sample, classes: Bins, folds: Folds, join: Callable[[Counts], tuple[np.ndarray, int]]
) -> Encoding:
    """`join` takes the other folds' counts, and gives each class's bin and how many regular classes it went by."""
    size, partition = len(classes), sample.folds(folds.count, folds.seed)
    (counts,) = count_all(sample, [classes], partition)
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
    return Encoding(classes, partition, woe.ravel(), counts, freedom)
