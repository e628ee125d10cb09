"""From fine classes and their counts to the bins, for the whole sample and for each fold alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fine_classes import FineClasses
from scorecard_kit.binning.levels import LevelOrder, order_levels
from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import Problem, Starts
from scorecard_kit.binning.solving import Question, Solver, solve_all
from scorecard_kit.binning.trend import choose_trends
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts

_SMALLEST_FLAG_ROWS = 20
# The value at which each constraint has no effect.
_LIFTED = {
    "min_bin_share": 0.0,
    "min_bads": 0,
    "min_goods": 0,
    "min_gap": 0.0,
    "max_p_value": None,
    "trend": "none",
    "keep_order": False,
}


class ToJoin(NamedTuple):
    """Fine classes with their counts. `keep_order` holds in the periods whose counts are in `by_period`."""

    fine: FineClasses
    counts: Counts
    constraints: Constraints
    by_period: Sequence[Counts] = ()


@dataclass(frozen=True, eq=False)
class Solution:
    """How the fine classes are joined. If the constraints cannot all hold, it is not `feasible` and has one bin."""

    problem: Problem
    class_of: np.ndarray  # for each regular fine bin, its class in the problem
    rare: np.ndarray  # the levels that were pooled
    free_classes: int  # how many classes or levels were placed by their own bad rate
    starts: Starts
    trend: str
    solver: Solver
    feasible: bool
    can_be_split: bool

    @property
    def bin_of(self) -> np.ndarray:
        """For each regular fine bin, the bin that it joins."""
        return np.searchsorted(self.starts, self.class_of, side="right")

    def grouping(self, fine: Bins) -> np.ndarray:
        """For every fine bin, missing, special and unseen included, the bin that it joins."""
        regular = len(self.starts) + 1 if fine.regular else 0
        return np.concatenate([self.bin_of, regular + np.arange(len(fine) - fine.regular)]).astype(int)

    def bins(self, fine: Bins) -> Bins:
        bin_of = self.bin_of
        if fine.kind == "numeric":
            cuts = tuple(fine.cuts[position] for position in np.flatnonzero(np.diff(bin_of)))
            return replace(fine, cuts=cuts, missing_and_special_bins=())
        groups = tuple(_levels_where(fine, bin_of == group) for group in np.unique(bin_of))
        return replace(fine, groups=groups, missing_and_special_bins=())

    def variable(self, fine: Bins, fine_counts: Counts, note: str = "") -> BinnedVariable:
        bins = self.bins(fine)
        return BinnedVariable(
            bins=bins,
            counts=fine_counts.regroup(self.grouping(fine), len(bins)),
            constraints=self.problem.constraints,
            solver=self.solver,
            note=note,
            rare_levels=_levels_where(fine, self.rare),
            rows_per_customer=self.problem.rows_per_customer,
        )


def _levels_where(fine: Bins, mask: np.ndarray) -> tuple[str, ...]:
    """The levels of the fine classes that the mask picks. Each such class holds one level."""
    return tuple(fine.groups[position][0] for position in np.flatnonzero(mask))


def coarse_classes(several: Sequence[ToJoin], solver: Solver, task: str = "Binning") -> list[Solution]:
    """Join each set of fine classes into the bins of largest IV that its constraints allow.

    Many at once take little longer than one. `task` names the progress bar.
    """
    stated = [_stated(*to_join) for to_join in several]
    answers = solve_all([question for _, question in stated], solver, task)
    return [
        Solution(question.problem, order.class_of, order.rare, order.free_levels, *answer)
        for (order, question), answer in zip(stated, answers, strict=True)
    ]


def _stated(
    fine: FineClasses, counts: Counts, constraints: Constraints, by_period: Sequence[Counts]
) -> tuple[LevelOrder, Question]:
    regular = counts[: fine.bins.regular]
    if fine.bins.kind == "numeric":
        order = _in_numeric_order(regular)
        trend = constraints.trend
    else:
        order = order_levels(regular, counts.total, constraints, fine.rows_per_customer)
        trend = "ascending"
    class_count = order.class_of.max(initial=0) + 1
    classes = regular.regroup(order.class_of, class_count)
    problem = Problem(
        classes=classes,
        total=counts.total,
        constraints=constraints,
        sides=_sides_of_commonest(classes),
        rows_per_customer=fine.rows_per_customer,
        min_turn_share=constraints.min_turn_share,
        rare_pool=order.rare_pool,
        by_period=[period[: fine.bins.regular].regroup(order.class_of, class_count) for period in by_period],
    )
    return order, Question(problem, trend)


def _sides_of_commonest(classes: Counts) -> tuple[float, ...]:
    """The weight before the commonest class and after it, where that side has the rows to be a bin.

    It must come from the very counts that are binned. A draw's share, or the whole sample's in a fold, is as often as
    not a little more than a flag has, and would deny it a bin.
    """
    rows, weight = classes.rows, classes.count
    if not rows.any():
        return ()
    commonest = int(classes.share.round(12).argmax())
    sides = slice(commonest), slice(commonest + 1, None)
    return tuple(float(weight[side].sum()) for side in sides if rows[side].sum() >= _SMALLEST_FLAG_ROWS)


def _in_numeric_order(intervals: Counts) -> LevelOrder:
    """Intervals keep their order, and an empty one joins the one before it."""
    has_rows = intervals.rows > 0
    return LevelOrder(
        class_of=np.maximum(np.cumsum(has_rows) - 1, 0),
        rare=np.zeros(len(intervals), dtype=bool),
        free_levels=int(has_rows.sum()),
    )


def obstacles(solution: Solution, kind: str) -> list[str]:
    """The constraints that keep a variable from being split: each one that does so alone, or else all together."""
    problem = solution.problem
    limits = problem.constraints
    bins_needed = max(limits.min_bins, 2)
    if len(problem.classes) < bins_needed or solution.can_be_split:
        return []
    if limits.max_bins < bins_needed:
        return ["max_bins"]

    def splits_without(names: list[str]) -> bool:
        lifted = limits.changed({"min_bins": bins_needed} | {name: _LIFTED[name] for name in names})
        trend = solution.trend
        if "trend" in names:
            trend = "none"
        elif "keep_order" in names and kind == "numeric":
            trend = limits.trend  # with one bin, the direction that was chosen says nothing
        return bool(choose_trends(PossibleBins([replace(problem, constraints=lifted)]), trend).found[0])

    active = [name for name, lifted_value in _LIFTED.items() if getattr(limits, name) != lifted_value]
    active = [name for name in active if name != "trend" or kind == "numeric"]
    if splits_without([]) or not splits_without(active):
        return []
    return [name for name in active if splits_without([name])] or active
