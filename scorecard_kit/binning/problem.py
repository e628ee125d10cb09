"""The question that a solver answers: which fine classes start a new bin?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.core.counts import Counts, information_values, ratio

DEFAULT_MIN_SHARE = 0.02
SMALLEST_FLAG_ROWS = 30
# A bin is "large and all but pure" if it holds a twentieth or less of the 5 or more rows of an outcome
# that it would hold at the overall bad rate.
_PURE_EXPECTED_ROWS, _PURE_FRACTION = 5, 0.05
_TOLERANCE = 1e-9  # keeps the scale of the weights from tipping a comparison

Starts = tuple[int, ...]  # the first fine class of every bin but the first


@dataclass(frozen=True, eq=False)
class Problem:
    """Fine classes in order, with the constraints on joining them.

    Square arrays are indexed [i, j], for the bin made of classes i to j - 1. Cubes are indexed [h, i, j],
    for the neighbours [h, i] and [i, j].
    """

    classes: Counts
    total: Counts  # of the whole sample, missing and special included
    constraints: Constraints
    flag_share: float = 1.0

    @cached_property
    def min_count(self) -> float:
        if self.constraints.min_bin_share is not None:
            return float(self.constraints.min_bin_share * self.total.count)
        regular = self.classes.total
        flag = max(self.flag_share * regular.count, SMALLEST_FLAG_ROWS * self.row_weight)
        return float(min(DEFAULT_MIN_SHARE * regular.count, flag))

    @property
    def row_weight(self) -> float:
        return float(self.total.count / self.total.rows)

    @cached_property
    def spans(self) -> Counts:
        running = np.pad(np.cumsum(self.classes.sums, axis=1), ((0, 0), (1, 0)))
        return Counts(np.maximum(running[:, None, :] - running[:, :, None], 0))

    @cached_property
    def _large_enough(self) -> np.ndarray:
        return (self.spans.rows > 0) & (self.spans.count >= self.min_count * (1 - _TOLERANCE))

    @cached_property
    def _meets_floors(self) -> np.ndarray:
        spans, limits = self.spans, self.constraints
        return (spans.bad_rows >= limits.min_bads) & (spans.good_rows >= limits.min_goods)

    @cached_property
    def exempt(self) -> np.ndarray:
        """The bins that miss a floor on bads or goods, and are allowed because they are large and all but pure."""
        spans, total, limits = self.spans, self.total, self.constraints
        allowed = self._large_enough & ~self._meets_floors
        share = spans.count / total.count
        for rows, all_rows, floor in (
            (spans.bad_rows, total.bad_rows, limits.min_bads),
            (spans.good_rows, total.good_rows, limits.min_goods),
        ):
            expected = np.round(share * all_rows, 9)
            allowed &= (rows >= floor) | ((expected >= _PURE_EXPECTED_ROWS) & (rows <= _PURE_FRACTION * expected))
        # A pure bin cannot be faulted for the outcome that it is made of.
        return allowed | (self._large_enough & ~self._meets_floors & self._pure_and_large(share))

    def _pure_and_large(self, share: np.ndarray) -> np.ndarray:
        absent_rows = np.where(self.spans.bad_rows == 0, self.total.bad_rows, self.total.good_rows)
        return self.spans.pure & (np.round(share * absent_rows, 9) >= _PURE_EXPECTED_ROWS) & (self.spans.rows >= 10)

    @cached_property
    def gains(self) -> np.ndarray:
        """The IV of each possible bin; minus infinity where it is not allowed."""
        allowed = (self._large_enough & self._meets_floors) | self.exempt
        allowed[0, -1] = True  # one bin for everything is the answer when nothing else is
        return np.where(allowed, information_values(self.spans, self.total), -np.inf)

    @cached_property
    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """Which neighbours may follow each other with a rising bad rate, and which with a falling one."""
        rate, limits = self.spans.bad_rate, self.constraints
        change = rate[None, :, :] - rate[:, :, None]
        gap = max(limits.min_gap - _TOLERANCE**1.5, _TOLERANCE**1.5)
        if limits.max_p_value is not None:
            # The pooled test of two proportions, with the variance that sampling weights imply.
            inverse = ratio(1, self.spans.count)
            pooled = rate * (1 - rate) * self.spans.design_effect
            with np.errstate(invalid="ignore"):
                error = np.sqrt(pooled[:, None, :] * (inverse[:, :, None] + inverse[None, :, :]))
            gap = np.maximum(gap, NormalDist().inv_cdf(1 - limits.max_p_value / 2) * error)
        return change >= gap, change <= -gap

    def phases(self, trend: str) -> list[np.ndarray]:
        """The steps allowed in each phase of a trend. Phases come in order, and any may be empty."""
        up, down = self.steps
        if trend == "none":
            return [up | down]
        return {"ascending": [up], "descending": [down], "peak": [up, down], "valley": [down, up]}[trend]

    def edges(self, starts: Starts) -> list[int]:
        return [0, *starts, len(self.classes)]

    def bins(self, starts: Starts) -> Counts:
        edges = self.edges(starts)
        return Counts(self.spans.sums[:, edges[:-1], edges[1:]])

    def iv(self, starts: Starts) -> float:
        """The IV of the regular bins; minus infinity if one of them is not allowed."""
        return float(sum(self.gains[span] for span in pairwise(self.edges(starts))))

    def allows(self, starts: Starts, trend: str) -> bool:
        edges, phases = self.edges(starts), self.phases(trend)
        for neighbours in zip(edges, edges[1:], edges[2:], strict=False):
            while phases and not phases[0][neighbours]:
                phases.pop(0)
        in_range = self.constraints.min_bins <= len(starts) + 1 <= self.constraints.max_bins
        return bool(phases) and in_range and self.iv(starts) > -np.inf
