"""Every bin that some problems could have: its counts, its IV, and whether the constraints allow it.

The folds and the variables give thousands of small problems, so they are worked on together. Each array's last axis
runs over the problems. A square array is indexed [i, j, problem], for the bin made of classes i to j - 1.
"""

from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np

from scorecard_kit.binning.order_rule import neighbours_in_order, spans_of
from scorecard_kit.binning.problem import PHASES, Problem, RarePool, Starts
from scorecard_kit.core.bins import THIN_ROWS
from scorecard_kit.core.counts import FIELDS, Counts, information_values, ratio

DEFAULT_MIN_SHARE = 0.015
_SMALL_SAMPLE_SHARE = 0.05  # stands in for the least number of rows where that would be more
# A bin is all but pure if it has a twentieth, or less, of the bads (or goods) that the overall rate would give it.
# It is large if that would be 20 rows, or if it would be 5 and the bin holds half of the other outcome.
_PURE_FRACTION = 0.05
_LARGE_EXPECTED_ROWS = 20
_TOLERANCE = 1e-9  # keeps the scale of the weights from tipping a comparison
_RATE_TOLERANCE = _TOLERANCE**1.5  # bad rates closer than this are equal
_CELLS_IN_CACHE = 16_000

# A choice of bins, indexed [edge, problem]: 0, the first class of each later bin, and then the number of classes,
# repeated to fill the array.
Edges = np.ndarray
Index = np.ndarray | int


class PossibleBins:
    """The problems share their constraints. One that has fewer classes than another is filled up with empty ones."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = problems
        self.limits = problems[0].constraints
        self.each = np.arange(len(problems))
        self.class_counts = np.array([len(problem.classes) for problem in problems])
        self.most_classes = int(self.class_counts.max())
        self.most_bins = min(int(self.limits.max_bins), self.most_classes)
        sums = np.zeros((len(FIELDS), self.most_classes, len(problems)))
        for number, problem in enumerate(problems):
            sums[:, : len(problem.classes), number] = problem.classes.sums
        self.classes = Counts(sums)
        self.regular = self.classes.total
        self.total = Counts(np.column_stack([problem.total.sums for problem in problems]))
        self.rows_per_customer = np.array([problem.rows_per_customer for problem in problems])

    def only(self, wanted: np.ndarray) -> "PossibleBins":
        """Those of the problems that a mask picks."""
        return self if wanted.all() else PossibleBins([self.problems[number] for number in self.each[wanted]])

    @cached_property
    def min_count(self) -> np.ndarray:
        """The least weight in a bin. The default gives way where it would hide a rare flag."""
        if self.limits.min_bin_share is not None:
            return np.asarray(self.limits.min_bin_share * self.total.count)
        row_weight = self.total.count / self.total.rows
        not_thin = np.minimum(THIN_ROWS * row_weight, _SMALL_SAMPLE_SHARE * self.total.count)
        usual = np.maximum(DEFAULT_MIN_SHARE * self.regular.count, not_thin)
        sides = [problem.sides or (np.inf,) for problem in self.problems]
        allows_no_split = np.array([max(each) for each in sides]) < usual * (1 - _TOLERANCE)
        return np.where(allows_no_split, [min(each) for each in sides], usual)

    @cached_property
    def spans(self) -> Counts:
        """The counts of every possible bin."""
        return spans_of(self.classes)

    @cached_property
    def count(self) -> np.ndarray:
        return self.spans.count

    @cached_property
    def bad_rate(self) -> np.ndarray:
        return ratio(self.spans.bads, self.count)

    @cached_property
    def _large_enough(self) -> np.ndarray:
        large_enough: np.ndarray = (self.count > 0) & (self.count >= self.min_count * (1 - _TOLERANCE))
        return large_enough

    @cached_property
    def _meets_floors(self) -> np.ndarray:
        return (self.spans.bad_rows >= int(self.limits.min_bads)) & (self.spans.good_rows >= int(self.limits.min_goods))

    @cached_property
    def exempt(self) -> np.ndarray:
        """The bins that miss a floor on bads or goods, and are allowed because they are large and all but pure."""
        exempt: np.ndarray = self._large_enough & ~self._meets_floors
        start, end, problem = np.unravel_index(np.flatnonzero(exempt), exempt.shape)
        bins, total = Counts(self.spans.sums[:, start, end, problem]), self.total[problem]
        share = bins.count / total.count
        lacks_bads = _large_and_lacking(bins.bad_rows, share * total.bad_rows, bins.good_rows / total.good_rows)
        lacks_goods = _large_and_lacking(bins.good_rows, share * total.good_rows, bins.bad_rows / total.bad_rows)
        exempt[start, end, problem] = lacks_bads | lacks_goods
        return exempt

    @cached_property
    def gains(self) -> np.ndarray:
        """The IV of each possible bin; minus infinity where it is not allowed."""
        allowed = (self._large_enough & self._meets_floors) | self.exempt
        for number, problem in enumerate(self.problems):
            if problem.rare_pool:
                self._forbid_flattering(problem.rare_pool, allowed[:, :, number], number)
        allowed[0, self.class_counts, self.each] = True  # one bin for everything is the answer when nothing else is
        gains = np.full(allowed.shape, -np.inf)
        rows_at_once = max(_CELLS_IN_CACHE // gains[0].size, 1)
        for start in range(0, self.most_classes, rows_at_once):  # in strips, since half of the square is no bin
            starts, ends = slice(start, start + rows_at_once), slice(start + 1, None)
            iv = information_values(Counts(self.spans.sums[:, starts, ends]), self.total)
            np.copyto(gains[starts, ends], iv, where=allowed[starts, ends])
        return gains

    def _forbid_flattering(self, pool: RarePool, allowed: np.ndarray, problem: int) -> None:
        """The bins that hold the pool and are safer than its rows show it to be.

        There are none if the pool has the rows to be a bin by itself.
        """
        if allowed[pool.position, pool.position + 1] and self.classes[pool.position].rows[problem] >= THIN_ROWS:
            return
        holding_pool = np.s_[: pool.position + 1, pool.position + 1 :]
        allowed[holding_pool] &= ~(self.bad_rate[:, :, problem][holding_pool] < pool.least_bad_rate - _TOLERANCE)

    @cached_property
    def can_turn(self) -> np.ndarray:
        """The bins at which a trend may turn: those wider than a spike.

        The first and last bins count too, since a trend that changes phase there does not turn at all.
        """
        min_turn_share = np.array([problem.min_turn_share for problem in self.problems])
        wide: np.ndarray = self.count >= min_turn_share * self.regular.count * (1 - _TOLERANCE)
        wide[0] = True
        wide[:, self.class_counts, self.each] = True
        return wide

    @property
    def only_rates_matter(self) -> bool:
        """Whether the two bad rates alone say if one bin may follow another."""
        return self.limits.max_p_value is None and not self.limits.keep_order

    def may_follow(
        self, direction: int, start: Index, cut: Index, end: Index, problem: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Whether the bin of classes [cut, end) may follow that of [start, cut), with the bad rate moving this way."""
        first, second = (start, cut, problem), (cut, end, problem)
        gap = max(self.limits.min_gap - _RATE_TOLERANCE, _RATE_TOLERANCE)
        if self.limits.max_p_value is not None:
            # The pooled test of two proportions, with the variance that sampling weights imply.
            inverse_counts = ratio(1, self.count[first]) + ratio(1, self.count[second])
            with np.errstate(invalid="ignore"):
                standard_error = np.sqrt(self._variance[start, end, problem] * inverse_counts)
            gap = np.maximum(gap, NormalDist().inv_cdf(1 - self.limits.max_p_value / 2) * standard_error)
        allowed: np.ndarray = direction * self.bad_rate[second] - direction * self.bad_rate[first] >= gap
        if self.limits.keep_order:
            allowed &= self._in_order[start, cut, end, problem]
        return allowed

    @cached_property
    def _variance(self) -> np.ndarray:
        variance: np.ndarray = self.bad_rate * (1 - self.bad_rate) * self.spans.design_effect
        return variance

    @cached_property
    def _in_order(self) -> np.ndarray:
        in_order = np.zeros((*[self.most_classes + 1] * 3, len(self.problems)), dtype=bool)
        for number, problem in enumerate(self.problems):
            size = len(problem.classes) + 1
            in_order[:size, :size, :size, number] = neighbours_in_order(problem.classes, problem.by_period)
        return in_order

    def edges_of(self, all_starts: Sequence[Starts]) -> Edges:
        edges = np.tile(self.class_counts, (max(self.most_bins, *(len(starts) + 1 for starts in all_starts)) + 1, 1))
        for number, starts in enumerate(all_starts):
            edges[: len(starts) + 1, number] = (0, *starts)
        return edges

    def starts_of(self, edges: Edges) -> list[Starts]:
        bin_counts = (edges < self.class_counts).sum(axis=0)
        return [tuple(row[1:count]) for row, count in zip(edges.T.tolist(), bin_counts.tolist(), strict=True)]

    def bins(self, edges: Edges) -> Counts:
        """Indexed [bin, problem]. Those after a problem's last bin are empty."""
        return Counts(self.spans.sums[:, edges[:-1], edges[1:], self.each])

    def iv(self, edges: Edges) -> np.ndarray:
        """The IV of the regular bins; minus infinity if one of them is not allowed."""
        gains = self.gains[edges[:-1], edges[1:], self.each]
        iv: np.ndarray = np.where(edges[:-1] < edges[1:], gains, 0.0).sum(axis=0)
        return iv

    def allows(self, edges: Edges, trends: np.ndarray) -> np.ndarray:
        """Whether these bins meet every constraint, and follow their problem's trend."""
        bin_counts = (edges < self.class_counts).sum(axis=0)
        allowed: np.ndarray = (self.limits.min_bins <= bin_counts) & (bin_counts <= self.limits.max_bins)
        allowed &= self.iv(edges) > -np.inf
        for trend in set(trends.tolist()):
            allowed &= (trends != trend) | self._follows(edges, trend)
        return allowed

    def _follows(self, edges: Edges, trend: str) -> np.ndarray:
        start, cut, end = edges[:-2], edges[1:-1], edges[2:]
        to_explain = cut < end  # the pairs of neighbours that no phase has accounted for
        turns_well = np.ones(len(self.each), dtype=bool)
        for directions in PHASES[trend]:
            moves_so = np.any([self.may_follow(way, start, cut, end, self.each) for way in directions], axis=0)
            breaks_so_far = np.cumsum(to_explain & ~moves_so, axis=0)
            first_break = to_explain & ~moves_so & (breaks_so_far == 1)
            turns_well &= ~(first_break & ~self.can_turn[start, cut, self.each]).any(axis=0)
            to_explain &= breaks_so_far > 0
        follows: np.ndarray = turns_well & ~to_explain.any(axis=0)
        return follows


def _large_and_lacking(rows: np.ndarray, expected_rows: np.ndarray, share_of_other: np.ndarray) -> np.ndarray:
    """The large bins that have next to none of one outcome. `rows` and `expected_rows` count that outcome."""
    expected = np.round(expected_rows, 9)
    large = (expected >= _LARGE_EXPECTED_ROWS) | ((share_of_other >= 0.5) & (expected >= 5))
    large_and_lacking: np.ndarray = large & (rows <= _PURE_FRACTION * expected)
    return large_and_lacking
