"""Each fold's own bins and WoE, made from the counts of the other folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.coarse_classes import Solution, ToJoin
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.counting import count_all
from scorecard_kit.binning.encoding import Encoding, Folds
from scorecard_kit.binning.fine_classes import NEAR_QUANTILES, FineClasses, fine_classes, levels_of
from scorecard_kit.binning.hand_made import bin_of_each_class
from scorecard_kit.binning.keep_order import counts_to_keep_order, without_fold
from scorecard_kit.binning.set_points import with_set_points
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, weight_of_evidence
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.sample import Sample

_FEW_CLASSES = 4


class _FoldBins(NamedTuple):
    grouping: np.ndarray  # for each fine class, the bin that it joins
    free_classes: int  # how many regular classes were placed by their own bad rate


@dataclass(frozen=True, eq=False)
class CountedByFold:
    """A variable whose folds are ready to be given their bins."""

    sample: Sample
    folds: Folds
    variable: BinnedVariable
    fine: FineClasses
    by_period: Sequence[Counts]

    @cached_property
    def training(self) -> Counts:
        return _training_counts(self.sample, self.fine.bins, self.folds)

    def to_join(self) -> list[ToJoin]:
        """One for each fold, or none for bins made by hand."""
        if self.variable.solver == BY_HAND:
            return []
        limits, count = _limits_in_folds(self.variable, self.fine), self.folds.count
        return [
            ToJoin(self.fine, self.training[fold], limits, without_fold(self.by_period, fold, count))
            for fold in range(count)
        ]

    def encoding(self, solutions: Sequence[Solution]) -> Encoding:
        classes, training = self.fine.bins, self.training
        if self.variable.solver == BY_HAND:
            fold_bins = [_as_they_are(classes, training[fold]) for fold in range(self.folds.count)]
        else:
            fold_bins = [_as_found(each, self.variable, classes, training[fold]) for fold, each in enumerate(solutions)]
        return _encoding(self.sample, classes, self.folds, training, fold_bins, self.variable)


def counted_by_fold(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds) -> list[CountedByFold]:
    if not variables:
        return []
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
    return [
        CountedByFold(sample, folds, variable, fine, by_period.get(fine.bins, ()))
        for variable, fine in zip(variables, classes, strict=True)
    ]


def _fine_classes_for_folds(sample: Sample, variable: BinnedVariable) -> FineClasses:
    if variable.solver == BY_HAND:
        return FineClasses(variable.bins)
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
    if is_edited(variable):
        grouping = merged_grouping(grouping, variable.bins, classes, training)
    return _FoldBins(grouping, solution.free_classes)


def is_edited(variable: BinnedVariable) -> bool:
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
