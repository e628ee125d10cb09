"""The question that a solver answers: which fine classes start a new bin?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.core.bins import THIN_ROWS
from scorecard_kit.core.counts import Counts, information_values, ratio

DEFAULT_MIN_SHARE = 0.015
_SMALL_SAMPLE_SHARE = 0.05  # stands in for the least number of rows where that would be more
SMALLEST_FLAG_ROWS = 20
# A bin is all but pure if it has a twentieth, or less, of the bads (or goods) that the overall rate would give it.
# It is large if that would be 20 rows, or if it would be 5 and the bin holds half of the other outcome.
_PURE_FRACTION, _LARGE_EXPECTED_ROWS = 0.05, 20
_TOLERANCE = 1e-9  # keeps the scale of the weights from tipping a comparison

UP, DOWN = 1, -1
# The directions that the bad rate may take in each phase of a trend. Phases come in order, and any may be empty.
PHASES: dict[str, list[tuple[int, ...]]] = {
    "none": [(UP, DOWN)],
    "ascending": [(UP,)],
    "descending": [(DOWN,)],
    "peak": [(UP,), (DOWN,)],
    "valley": [(DOWN,), (UP,)],
}

Starts = tuple[int, ...]  # the first fine class of every bin but the first


class RarePool(NamedTuple):
    """The class that holds the rare levels, and the lowest bad rate that their rows are evidence for."""

    place: int
    least_bad_rate: float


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
    rows_per_customer: float = 1.0
    min_turn_share: float = 0.0
    rare_pool: RarePool | None = None

    @cached_property
    def min_count(self) -> float:
        if self.constraints.min_bin_share is not None:
            return float(self.constraints.min_bin_share * self.total.count)
        regular = self.classes.total
        flag = max(self.flag_share * regular.count, SMALLEST_FLAG_ROWS * self.row_weight)
        not_thin = min(THIN_ROWS * self.row_weight, _SMALL_SAMPLE_SHARE * self.total.count)
        return float(min(max(DEFAULT_MIN_SHARE * regular.count, not_thin), flag))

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
        spans, total = self.spans, self.total
        lopsided = np.zeros(spans.rows.shape, dtype=bool)
        for scarce, all_scarce, share_of_other in (
            (spans.bad_rows, total.bad_rows, spans.good_rows / total.good_rows),
            (spans.good_rows, total.good_rows, spans.bad_rows / total.bad_rows),
        ):
            expected = np.round(spans.count / total.count * all_scarce, 9)
            large = (expected >= _LARGE_EXPECTED_ROWS) | ((share_of_other >= 0.5) & (expected >= 5))
            lopsided |= large & (scarce <= _PURE_FRACTION * expected)
        return lopsided & self._large_enough & ~self._meets_floors

    @cached_property
    def gains(self) -> np.ndarray:
        """The IV of each possible bin; minus infinity where it is not allowed."""
        allowed = (self._large_enough & self._meets_floors) | self.exempt
        if self.rare_pool:
            allowed &= ~self._flatters_rare_levels(self.rare_pool, allowed)
        allowed[0, -1] = True  # one bin for everything is the answer when nothing else is
        return np.where(allowed, information_values(self.spans, self.total), -np.inf)

    def _flatters_rare_levels(self, pool: RarePool, allowed: np.ndarray) -> np.ndarray:
        """The bins that hold the pool and are safer than its evidence. A pool that can be a bin speaks for itself."""
        flatters, alone = np.zeros_like(allowed), (pool.place, pool.place + 1)
        if not allowed[alone] or self.spans.rows[alone] < THIN_ROWS:
            holding = np.s_[: pool.place + 1, pool.place + 1 :]
            flatters[holding] = self.spans.bad_rate[holding] < pool.least_bad_rate - _TOLERANCE
        return flatters

    @cached_property
    def can_turn(self) -> np.ndarray:
        """The bins at which a trend may turn: those wider than a spike. At either end nothing turns."""
        wide = self.spans.count >= self.min_turn_share * self.classes.total.count * (1 - _TOLERANCE)
        wide[0, :] = wide[:, -1] = True
        return wide

    def standard_errors_apart(self, starts: Starts) -> np.ndarray:
        """The pooled z of each pair of neighbours, allowing for weights and repeated customers."""
        bins = self.bins(starts)
        first, second = bins[:-1], bins[1:]
        pair = first + second
        spread = pair.bad_rate * (1 - pair.bad_rate) * pair.design_effect * self.rows_per_customer
        error = np.sqrt(spread * (1 / first.count + 1 / second.count))
        return np.round(np.nan_to_num(ratio(np.abs(second.bad_rate - first.bad_rate), error)), 9)

    @cached_property
    def steps(self) -> dict[int, np.ndarray]:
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
        return {UP: change >= gap, DOWN: change <= -gap}

    @cached_property
    def _by_rate(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For each direction: the bins that end at each class, sorted so that those which may precede a given bin
        come first, and where the last of those stands. Both index a flattened array."""
        size = len(self.classes) + 1
        column = np.arange(size)
        return {
            way: (
                np.argsort(way * self.spans.bad_rate, axis=0) * size + column,
                step.view(np.uint8).sum(axis=0, dtype=np.uint8).astype(np.intp) * size + column[:, None],
            )
            for way, step in self.steps.items()
        }

    def best_before(self, values: np.ndarray, way: int) -> np.ndarray:
        """For each bin, the largest of `values` among the bins that may precede it in this direction."""
        if self.constraints.max_p_value is not None:  # size then matters too, so no one order will do
            return np.where(self.steps[way], values[:, :, None], -np.inf).max(axis=0)
        order, last = self._by_rate[way]
        running = np.full((len(values) + 1, len(values)), -np.inf)
        np.maximum.accumulate(values.take(order), axis=0, out=running[1:])
        return running.take(last)

    def edges(self, starts: Starts) -> list[int]:
        return [0, *starts, len(self.classes)]

    def bins(self, starts: Starts) -> Counts:
        edges = self.edges(starts)
        return Counts(self.spans.sums[:, edges[:-1], edges[1:]])

    def iv(self, starts: Starts) -> float:
        """The IV of the regular bins; minus infinity if one of them is not allowed."""
        return float(sum(self.gains[span] for span in pairwise(self.edges(starts))))

    def allows(self, starts: Starts, trend: str) -> bool:
        edges, phases = self.edges(starts), list(PHASES[trend])
        for neighbours in zip(edges, edges[1:], edges[2:], strict=False):
            while phases and not any(self.steps[way][neighbours] for way in phases[0]):
                phases.pop(0)
                if not self.can_turn[neighbours[:2]]:
                    return False
        in_range = self.constraints.min_bins <= len(starts) + 1 <= self.constraints.max_bins
        return bool(phases) and in_range and self.iv(starts) > -np.inf
