"""Out-of-fold WoE: each row gets the WoE of bins that were made without its fold."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.coarse_classes import Solution, ToJoin, coarse_classes
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.counting import count_all
from scorecard_kit.binning.fine_classes import NEAR_QUANTILES, FineClasses, fine_classes, levels_of
from scorecard_kit.binning.finer_classes import finer_classes
from scorecard_kit.binning.hand_made import bin_of_each_class
from scorecard_kit.binning.keep_order import counts_to_keep_order, without_fold
from scorecard_kit.binning.set_points import with_set_points
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini_within, merge_ties, share_gap, weight_of_evidence
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.data.partition import Partition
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
    """A variable as WoE. Each row falls in a cell, and each cell has one WoE.

    A cell is a bin or, out of fold, a fine class within a fold.
    """

    classes: Bins
    partition: Partition | None  # the folds, if the WoE is out of fold
    woe: np.ndarray
    counts: Counts
    degrees_of_freedom: int  # how many bad rates, beyond the overall one, the WoE could have learnt

    @property
    def folds(self) -> int:
        return self.partition.parts if self.partition else 1

    @cached_property
    def varies(self) -> bool:
        return bool(np.ptp(self.woe[self.counts.rows > 0]) >= 1e-12)

    @cached_property
    def by_risk(self) -> tuple[np.ndarray, Counts]:
        """The distinct WoE values, riskiest first, and their counts."""
        return merge_ties(self.woe, self.counts)

    @property
    def by_fold(self) -> list[tuple[np.ndarray, Counts]]:
        """The distinct WoE values and their counts within each fold. Ranks mean nothing across folds."""
        folds = np.split(np.arange(len(self.woe)), self.folds)
        return [merge_ties(self.woe[cells], self.counts[cells]) for cells in folds]

    @cached_property
    def gini(self) -> float:
        return gini_within(counts for _, counts in self.by_fold)


class _FoldBins(NamedTuple):
    grouping: np.ndarray  # for each fine class, the bin that it joins
    free_classes: int  # how many regular classes were placed by their own bad rate


def encode(sample: Sample, variable: BinnedVariable, folds: Folds | None = None) -> Encoding:
    """The variable's own WoE, or with `folds` its out-of-fold WoE."""
    return encode_all(sample, [variable], folds)[0]


def encode_all(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds | None = None) -> list[Encoding]:
    """`encode` for several variables, with one pass over the rows for them all."""
    if folds is not None and any(variable.edited_from_search for variable in variables):
        return _with_edits_capped(sample, variables, folds)
    cached: dict[Hashable, Encoding] = sample.cached(("encodings", folds), dict)
    keys = [_cache_key(variable, folds) for variable in variables]
    new = {key: variable for key, variable in zip(keys, variables, strict=True) if key not in cached}
    if new:
        if folds is None:
            encodings = _in_sample(sample, list(new.values()))
        else:
            encodings = _out_of_fold(sample, list(new.values()), folds)
        cached.update(zip(new, encodings, strict=True))
    return [cached[key] for key in keys]


def as_searched(variable: BinnedVariable) -> BinnedVariable:
    """The variable as one whose regular bins each fold searches for."""
    return replace(variable, solver="exact", edited_from_search=False)


def _with_edits_capped(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds) -> list[Encoding]:
    """Bins that began as the search's have seen every fold's outcomes, so held still they would be flattered.

    They get what the search earns in the folds, unless they are weaker even when held still.
    """
    searched = encode_all(sample, [as_searched(each) if each.edited_from_search else each for each in variables], folds)
    edited = [place for place, variable in enumerate(variables) if variable.edited_from_search]
    held = [replace(variables[place], solver=BY_HAND, edited_from_search=False) for place in edited]
    for place, held_still in zip(edited, encode_all(sample, held, folds), strict=True):
        automatic = searched[place]
        if (_strength(held_still) < _strength(automatic)).all():
            # With the search's degrees of freedom, the smaller statistic cannot have the smaller p-value.
            capped = partial(replace, held_still, degrees_of_freedom=automatic.degrees_of_freedom)
            searched[place] = sample.cached(("capped encoding", held_still, automatic), capped)
    return searched


def _strength(encoding: Encoding) -> np.ndarray:
    """The IV, and the same over the spread of the WoE, which the test statistic goes by."""
    if not encoding.varies:
        return np.zeros(2)
    counts, woe = encoding.counts, encoding.woe
    iv = share_gap(counts) @ woe
    return np.array([iv, iv / np.sqrt(counts.share @ (woe - counts.share @ woe) ** 2)])


def _cache_key(variable: BinnedVariable, folds: Folds | None) -> Hashable:
    """All that the encoding depends on."""
    bins = variable.bins
    if folds is None:
        return bins, variable.model_woe.tobytes()
    if variable.solver == BY_HAND:
        return bins, variable.hand_points
    if _is_edited(variable):
        return bins, variable.hand_points, variable.constraints
    # Automatic bins are searched for again in each fold, so their own cuts and groups play no part.
    return bins.variable, bins.kind, bins.special_codes, bins.case_sensitive, bins.regular > 1, variable.constraints


def _in_sample(sample: Sample, variables: Sequence[BinnedVariable]) -> list[Encoding]:
    finer = [finer_classes(sample, variable.bins) for variable in variables]
    encodings = []
    for variable, fine, by_class in zip(
        variables, finer, count_all(sample, [each.classes for each in finer]), strict=True
    ):
        counts = by_class.regroup(fine.bin_of_class, len(variable.bins))
        # The order of adding moves the last digit of a sum of weights, and must not move any result.
        if np.allclose(counts.sums, variable.counts.sums, rtol=1e-9, atol=0):
            counts = variable.counts
        encodings.append(Encoding(variable.bins, None, variable.model_woe, counts, int((counts.rows > 0).sum()) - 1))
    return encodings


def _out_of_fold(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds) -> list[Encoding]:
    # Levels and counts are cached, so asking for them all at once spares a pass for each variable. Fine classes do
    # not depend on the outcome, so they serve every fold.
    levels_of(sample, [variable.bins.variable for variable in variables if variable.bins.kind == "categorical"])
    classes = [_fine_classes_for_folds(sample, variable) for variable in variables]
    partition = sample.folds(folds.count, folds.seed)
    count_all(sample, [fine.bins for fine in classes], partition)
    ordered = [
        fine.bins
        for variable, fine in zip(variables, classes, strict=True)
        if variable.constraints.keep_order and variable.solver != BY_HAND
    ]
    by_period = counts_to_keep_order(sample, ordered, partition)
    trainings = [_training_counts(sample, fine.bins, folds) for fine in classes]
    to_join = []
    for variable, fine, training in zip(variables, classes, trainings, strict=True):
        if variable.solver != BY_HAND:
            limits, periods = _limits_in_folds(variable, fine), by_period.get(fine.bins, ())
            for fold in range(folds.count):
                to_join.append(ToJoin(fine, training[fold], limits, without_fold(periods, fold, folds.count)))
    solutions = iter(coarse_classes(to_join, "exact", "Cross-fitting"))
    encodings = []
    for variable, fine, training in zip(variables, classes, trainings, strict=True):
        if variable.solver == BY_HAND:
            fold_bins = [_as_they_are(fine.bins, training[fold]) for fold in range(folds.count)]
        else:
            found = enumerate(islice(solutions, folds.count))
            fold_bins = [_as_found(solution, variable, fine.bins, training[fold]) for fold, solution in found]
        encodings.append(_encoding(sample, fine.bins, folds, training, fold_bins, variable))
    return encodings


def _fine_classes_for_folds(sample: Sample, variable: BinnedVariable) -> FineClasses:
    if variable.solver == BY_HAND:
        return FineClasses(variable.bins, flag_share=1.0)
    return classes_to_search(sample, variable.bins, variable.constraints)


def classes_to_search(sample: Sample, like: Bins, limits: Constraints) -> FineClasses:
    """The fine classes from which each fold makes its own bins."""
    # Round cuts depend on the unit: a variable and its rescaled copy would get other WoE, and could both be selected.
    rounding = limits.cut_rounding if limits.cut_rounding <= NEAR_QUANTILES else 0.0
    return fine_classes(sample, like, limits.class_count, rounding)


def _limits_in_folds(variable: BinnedVariable, fine: FineClasses) -> Constraints:
    if variable.bins.regular > 1 and fine.bins.regular <= _FEW_CLASSES:
        # A rare class just above a floor would lose its bin in exactly the folds that hold its bads, so they would
        # never count against it, and noise would pass too often.
        return variable.constraints.changed({"min_bads": 0, "min_goods": 0})
    return variable.constraints


def _as_they_are(bins: Bins, training: Counts) -> _FoldBins:
    """Bins made by hand are the same in every fold."""
    return _FoldBins(np.arange(len(bins)), int((training.rows[: bins.regular] > 0).sum()))


def _as_found(solution: Solution, variable: BinnedVariable, classes: Bins, training: Counts) -> _FoldBins:
    """The bins that the other folds' counts give."""
    grouping = solution.grouping(classes)
    if _is_edited(variable):
        grouping = merged_grouping(grouping, variable.bins, classes, training)
    return _FoldBins(grouping, solution.free_classes)


def _is_edited(variable: BinnedVariable) -> bool:
    return variable.has_merges or bool(variable.hand_points)


def merged_grouping(grouping: np.ndarray, bins: Bins, classes: Bins, training: Counts) -> np.ndarray:
    """A merged value goes with the largest class of the bin that it joined, wherever the fold has put that."""
    bin_of_class = bin_of_each_class(bins, classes)
    merged = grouping.copy()
    for special in classes.missing_and_special_bins:
        partners = np.flatnonzero(bin_of_class == bin_of_class[special])
        regular = partners[partners < classes.regular]
        merged[special] = grouping[regular[training.rows[regular].argmax()] if len(regular) else partners[0]]
    return merged


def _with_set_points(woe: np.ndarray, variable: BinnedVariable, classes: Bins) -> np.ndarray:
    """One fold's WoE by class, with the points that were set by hand."""
    set_points, solid = [""] * len(classes), np.arange(len(classes)) < classes.regular
    for special, number in zip(classes.missing_and_special_bins, variable.bins.missing_and_special_bins, strict=True):
        set_points[special], solid[special] = variable.set_points[number], variable.solid[number]
    return with_set_points(woe, set_points, solid)


def encode_out_of_fold(
    sample: Sample, classes: Bins, folds: Folds, join: Callable[[Counts], tuple[np.ndarray, int]]
) -> Encoding:
    """Give each fold the WoE of bins that `join` makes from the counts of the other folds.

    `join` returns the bin of each class, and how many regular classes it placed by their own bad rate.
    """
    training = _training_counts(sample, classes, folds)
    return _encoding(
        sample, classes, folds, training, [_FoldBins(*join(training[fold])) for fold in range(folds.count)]
    )


def _training_counts(sample: Sample, classes: Bins, folds: Folds) -> Counts:
    """Indexed [fold, class]: the counts of all the other folds."""
    (counts,) = count_all(sample, [classes], sample.folds(folds.count, folds.seed))
    is_other_fold = 1 - np.eye(folds.count)
    training = Counts(is_other_fold @ counts.sums.reshape(-1, folds.count, len(classes)))
    if not (training.good_rows.any(axis=1) & training.bad_rows.any(axis=1)).all():
        raise ScorecardError(
            f"All the bads or all the goods in {sample.target!r} fall in one fold, so nothing can be tested out "
            "of fold. Supply more customers of each outcome, or pass cross_fit=False."
        )
    return training


def _encoding(
    sample: Sample,
    classes: Bins,
    folds: Folds,
    training: Counts,
    fold_bins: Sequence[_FoldBins],
    variable: BinnedVariable | None = None,
) -> Encoding:
    """The points that `variable` has set by hand hold in every fold."""
    partition = sample.folds(folds.count, folds.seed)
    fold_of_cell = np.repeat(np.arange(folds.count), len(classes))
    bin_of_cell = np.concatenate([each.grouping for each in fold_bins]) + fold_of_cell * len(classes)
    by_bin = Counts(training.sums.reshape(len(training.sums), -1)).regroup(bin_of_cell, len(bin_of_cell))
    totals = by_bin.regroup(fold_of_cell, folds.count)
    woe = weight_of_evidence(by_bin, totals[fold_of_cell])[bin_of_cell]
    if variable is not None and variable.hand_points:
        woe = np.concatenate([_with_set_points(of_fold, variable, classes) for of_fold in np.split(woe, folds.count)])
    missing_and_special_classes = (training.rows[:, classes.regular :] > 0).sum(axis=1)
    free_classes = np.array([each.free_classes for each in fold_bins]) + missing_and_special_classes
    (counts,) = count_all(sample, [classes], partition)
    return Encoding(classes, partition, woe, counts, degrees_of_freedom=max(int(free_classes.max()) - 1, 1))
