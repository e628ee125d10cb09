"""Each variable's IV against that which the same binning finds for shuffled targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.by_period import rows_by_period
from scorecard_kit.binning.coarse_classes import ToJoin, coarse_classes
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fine_classes import FineClasses, fine_classes
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.counts import Counts, information_values
from scorecard_kit.core.progress import progress
from scorecard_kit.data.draws import shuffled_rows
from scorecard_kit.data.sample import Sample

_CLASSES_AT_ONCE = 200_000  # whose counts are held until they are solved together


def noise_table(sample: Sample, binning: Binning, names: Sequence[str], shuffles: int, seed: int) -> pd.DataFrame:
    """The 95th percentile of the IV of noise, and the chance of one as large as the variable's."""
    ivs = _ivs_of_noise(sample, [_Shuffled.of(sample, binning[name]) for name in names], shuffles, seed)
    figures = []
    for name, of_noise in zip(names, ivs.T, strict=True):
        as_large = int((of_noise >= binning[name].iv - 1e-12).sum())
        figures.append((np.quantile(of_noise, 0.95), (1 + as_large) / (1 + shuffles)))
    return pd.DataFrame(figures, list(names), ["noise_iv", "noise_p_value"], dtype=float)


@dataclass(frozen=True, eq=False)
class _Shuffled:
    """A variable's rows, ready to be counted with any outcomes."""

    variable: BinnedVariable
    limits: Constraints
    fine: FineClasses
    class_of_rows: np.ndarray
    bin_of_rows: np.ndarray
    rows_of_periods: Sequence[np.ndarray]

    @classmethod
    def of(cls, sample: Sample, variable: BinnedVariable) -> "_Shuffled":
        rows, limits = sample.in_memory(), _limits_for_noise(variable)
        fine = fine_classes(sample, variable.bins, limits.class_count, limits.cut_rounding)
        column = rows.column(variable.bins.variable)
        periods = rows_by_period(rows.date) if limits.keep_order and variable.solver != BY_HAND else []
        return cls(variable, limits, fine, fine.bins.assign(column), variable.bins.assign(column), periods)

    def to_join(self, bad: np.ndarray, weight: np.ndarray | None) -> ToJoin:
        def count(among: np.ndarray | slice) -> Counts:
            weights = None if weight is None else weight[among]
            return Counts.tally(self.class_of_rows[among], len(self.fine.bins), bad[among], weights)

        return ToJoin(self.fine, count(slice(None)), self.limits, list(map(count, self.rows_of_periods)))

    def iv_of_own_bins(self, bad: np.ndarray, weight: np.ndarray | None) -> float:
        """Bins made by hand may do better on noise than any that the solver is allowed."""
        if self.variable.solver != BY_HAND:
            return 0.0
        return float(information_values(Counts.tally(self.bin_of_rows, len(self.variable.bins), bad, weight)).sum())


def _limits_for_noise(variable: BinnedVariable) -> Constraints:
    """Whoever made bins by hand saw the outcome, so noise gets as many bins and as free a trend."""
    limits = variable.constraints
    if variable.solver != BY_HAND:
        return limits
    limits = limits.changed({"max_bins": min(max(variable.bins.regular, limits.min_bins), 100)})
    return limits.changed({"trend": "none"}) if variable.trend == "none" else limits


def _ivs_of_noise(sample: Sample, variables: Sequence[_Shuffled], shuffles: int, seed: int) -> np.ndarray:
    """Indexed [shuffle, variable]. Every variable meets the same shuffles."""
    rows, rng = sample.in_memory(), np.random.default_rng(seed)
    at_once = max(_CLASSES_AT_ONCE // max(sum(len(each.fine.bins) for each in variables), 1), 1)
    ivs = []
    for first in range(0, shuffles, at_once):
        to_join, of_own_bins = [], []
        for _ in progress(range(min(at_once, shuffles - first)), "Shuffling", "shuffle"):
            donor = shuffled_rows(rows, rng)
            bad, weight = rows.bad[donor], None if rows.weight is None else rows.weight[donor]
            to_join += [each.to_join(bad, weight) for each in variables]
            of_own_bins += [each.iv_of_own_bins(bad, weight) for each in variables]
        solutions = coarse_classes(to_join, "exact", "Binning noise")
        for (fine, counts, *_), solution, own in zip(to_join, solutions, of_own_bins, strict=True):
            ivs.append(max(information_values(counts.regroup(solution.grouping(fine.bins), len(counts))).sum(), own))
    return np.reshape(ivs, (shuffles, len(variables)))
