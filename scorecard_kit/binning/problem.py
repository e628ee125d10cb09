"""The question that a solver answers: which fine classes start a new bin?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.order_rule import neighbours_in_order, spans_of
from scorecard_kit.core.bins import THIN_ROWS
from scorecard_kit.core.counts import Counts, information_values, ratio

DEFAULT_MIN_SHARE = 0.015
_SMALL_SAMPLE_SHARE = 0.05  # stands in for the least number of rows where that would be more
SMALLEST_FLAG_ROWS = 20
# A bin is all but pure if it has a twentieth, or less, of the bads (or goods) that the overall rate would give it.
# It is large if that would be 20 rows, or if it would be 5 and the bin holds half of the other outcome.
_PURE_FRACTION = 0.05
_LARGE_EXPECTED_ROWS = 20
_TOLERANCE = 1e-9  # keeps the scale of the weights from tipping a comparison
_RATE_TOLERANCE = _TOLERANCE**1.5  # bad rates closer than this are equal

UP, DOWN = 1, -1
# The directions that the bad rate may take in each phase of a trend. Phases come in order, and any may be empty.
Phases = list[tuple[int, ...]]
PHASES: dict[str, Phases] = {
    "none": [(UP, DOWN)],
    "ascending": [(UP,)],
    "descending": [(DOWN,)],
    "peak": [(UP,), (DOWN,)],
    "valley": [(DOWN,), (UP,)],
}

Starts = tuple[int, ...]  # the first fine class of every bin but the first


class RarePool(NamedTuple):
    """The class that holds the rare levels, and the lowest bad rate that their rows are evidence for."""

    position: int
    least_bad_rate: float


class _Predecessors(NamedTuple):
    """A look-up of the bins that may precede each bin in one direction. Both fields index a flattened square array."""

    order: np.ndarray  # the bins that end at each class, sorted by bad rate so that those allowed come first
    last: np.ndarray  # for each bin, where the last of its allowed predecessors stands in that order


@dataclass(frozen=True, eq=False)
class Problem:
    """Fine classes in order, with the constraints on joining them.

    Square arrays are indexed [i, j], for the bin made of classes i to j - 1. Cubes are indexed [h, i, j],
    for the neighbours [h, i] and [i, j].
    """

    classes: Counts
    total: Counts  # of the whole sample, missing and special included
    constraints: Constraints
    flag_share: float = 1.0  # as in `FineClasses`
    rows_per_customer: float = 1.0
    min_turn_share: float = 0.0
    rare_pool: RarePool | None = None
    by_period: Sequence[Counts] = ()  # the classes in each period, for `keep_order`

    @cached_property
    def min_count(self) -> float:
        """The least weight in a bin. The default gives way where it would hide a rare flag."""
        if self.constraints.min_bin_share is not None:
            return float(self.constraints.min_bin_share * self.total.count)
        regular = self.classes.total
        flag_count = max(self.flag_share * regular.count, SMALLEST_FLAG_ROWS * self.row_weight)
        not_thin = min(THIN_ROWS * self.row_weight, _SMALL_SAMPLE_SHARE * self.total.count)
        return float(min(max(DEFAULT_MIN_SHARE * regular.count, not_thin), flag_count))

    @property
    def row_weight(self) -> float:
        """The mean weight of a row."""
        return float(self.total.count / self.total.rows)

    @cached_property
    def spans(self) -> Counts:
        """The counts of every possible bin."""
        return spans_of(self.classes)

    @cached_property
    def _large_enough(self) -> np.ndarray:
        return (self.spans.rows > 0) & (self.spans.count >= self.min_count * (1 - _TOLERANCE))

    @cached_property
    def _meets_floors(self) -> np.ndarray:
        limits = self.constraints
        return (self.spans.bad_rows >= int(limits.min_bads)) & (self.spans.good_rows >= int(limits.min_goods))

    @cached_property
    def exempt(self) -> np.ndarray:
        """The bins that miss a floor on bads or goods, and are allowed because they are large and all but pure."""
        spans = self.spans
        total = self.total
        lacks_bads = self._large_and_lacking(spans.bad_rows, total.bad_rows, spans.good_rows / total.good_rows)
        lacks_goods = self._large_and_lacking(spans.good_rows, total.good_rows, spans.bad_rows / total.bad_rows)
        exempt: np.ndarray = (lacks_bads | lacks_goods) & self._large_enough & ~self._meets_floors
        return exempt

    def _large_and_lacking(self, rows: np.ndarray, total_rows: np.ndarray, share_of_other: np.ndarray) -> np.ndarray:
        """The large bins that have next to none of one outcome. `rows` and `total_rows` count that outcome."""
        expected = np.round(self.spans.count / self.total.count * total_rows, 9)
        large = (expected >= _LARGE_EXPECTED_ROWS) | ((share_of_other >= 0.5) & (expected >= 5))
        large_and_lacking: np.ndarray = large & (rows <= _PURE_FRACTION * expected)
        return large_and_lacking

    @cached_property
    def gains(self) -> np.ndarray:
        """The IV of each possible bin; minus infinity where it is not allowed."""
        allowed = (self._large_enough & self._meets_floors) | self.exempt
        if self.rare_pool:
            allowed &= ~self._flatters_rare_levels(self.rare_pool, allowed)
        allowed[0, -1] = True  # one bin for everything is the answer when nothing else is
        return np.where(allowed, information_values(self.spans, self.total), -np.inf)

    def _flatters_rare_levels(self, pool: RarePool, allowed: np.ndarray) -> np.ndarray:
        """The bins that hold the pool and are safer than its rows show it to be.

        There are none if the pool has the rows to be a bin by itself.
        """
        flatters = np.zeros_like(allowed)
        pool_alone = (pool.position, pool.position + 1)
        if not allowed[pool_alone] or self.spans.rows[pool_alone] < THIN_ROWS:
            holding_pool = np.s_[: pool.position + 1, pool.position + 1 :]
            flatters[holding_pool] = self.spans.bad_rate[holding_pool] < pool.least_bad_rate - _TOLERANCE
        return flatters

    @cached_property
    def can_turn(self) -> np.ndarray:
        """The bins at which a trend may turn: those wider than a spike.

        The first and last bins count too, since a trend that changes phase there does not turn at all.
        """
        wide: np.ndarray = self.spans.count >= self.min_turn_share * self.classes.total.count * (1 - _TOLERANCE)
        wide[0, :] = wide[:, -1] = True
        return wide

    def standard_errors_apart(self, starts: Starts) -> np.ndarray:
        """The pooled z of each pair of neighbours, allowing for weights and repeated customers."""
        bins = self.bins(starts)
        first, second = bins[:-1], bins[1:]
        pair = first + second
        variance = pair.bad_rate * (1 - pair.bad_rate) * pair.design_effect * self.rows_per_customer
        standard_error = np.sqrt(variance * (1 / first.count + 1 / second.count))
        z: np.ndarray = np.nan_to_num(ratio(np.abs(second.bad_rate - first.bad_rate), standard_error))
        return np.round(z, 9)

    @cached_property
    def steps(self) -> dict[int, np.ndarray]:
        """Which neighbours may follow each other with a rising bad rate, and which with a falling one."""
        limits = self.constraints
        rate = self.spans.bad_rate
        change = rate[None, :, :] - rate[:, :, None]
        gap = max(limits.min_gap - _RATE_TOLERANCE, _RATE_TOLERANCE)
        if limits.max_p_value is not None:
            # The pooled test of two proportions, with the variance that sampling weights imply.
            inverse_count = ratio(1, self.spans.count)
            variance = rate * (1 - rate) * self.spans.design_effect
            with np.errstate(invalid="ignore"):
                standard_error = np.sqrt(variance[:, None, :] * (inverse_count[:, :, None] + inverse_count[None, :, :]))
            gap = np.maximum(gap, NormalDist().inv_cdf(1 - limits.max_p_value / 2) * standard_error)
        steps = {UP: change >= gap, DOWN: change <= -gap}
        if not limits.keep_order:
            return steps
        in_order = neighbours_in_order(self.classes, self.by_period)
        return {direction: allowed & in_order for direction, allowed in steps.items()}

    @cached_property
    def _predecessors(self) -> dict[int, _Predecessors]:
        size = len(self.classes) + 1
        column = np.arange(size)
        by_direction = {}
        for direction, may_precede in self.steps.items():
            # Summed as bytes for speed, which is safe with at most 100 fine classes.
            allowed_count = may_precede.view(np.uint8).sum(axis=0, dtype=np.uint8).astype(np.intp)
            by_direction[direction] = _Predecessors(
                order=np.argsort(direction * self.spans.bad_rate, axis=0) * size + column,
                last=allowed_count * size + column[:, None],
            )
        return by_direction

    def best_before(self, values: np.ndarray, direction: int) -> np.ndarray:
        """For each bin, the largest of `values` among the bins that may precede it in this direction."""
        if self.constraints.max_p_value is not None or self.constraints.keep_order:
            # More than a bin's bad rate then matters, so every pair must be tried.
            best: np.ndarray = np.where(self.steps[direction], values[:, :, None], -np.inf).max(axis=0)
            return best
        predecessors = self._predecessors[direction]
        running_best = np.full((len(values) + 1, len(values)), -np.inf)
        np.maximum.accumulate(values.take(predecessors.order), axis=0, out=running_best[1:])
        return running_best.take(predecessors.last)

    def edges(self, starts: Starts) -> list[int]:
        return [0, *starts, len(self.classes)]

    def bins(self, starts: Starts) -> Counts:
        edges = self.edges(starts)
        return Counts(self.spans.sums[:, edges[:-1], edges[1:]])

    def iv(self, starts: Starts) -> float:
        """The IV of the regular bins; minus infinity if one of them is not allowed."""
        return float(sum(self.gains[span] for span in pairwise(self.edges(starts))))

    def allows(self, starts: Starts, trend: str) -> bool:
        """Whether these bins meet every constraint and follow the trend."""
        edges = self.edges(starts)
        phases = list(PHASES[trend])
        for neighbours in zip(edges, edges[1:], edges[2:], strict=False):
            while phases and not any(self.steps[direction][neighbours] for direction in phases[0]):
                phases.pop(0)
                if not self.can_turn[neighbours[:2]]:
                    return False
        in_range = self.constraints.min_bins <= len(starts) + 1 <= self.constraints.max_bins
        return bool(phases) and in_range and self.iv(starts) > -np.inf
