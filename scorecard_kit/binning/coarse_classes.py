"""From fine classes and their counts to the bins. Folds and the card's own bins both come this way."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.exact_solver import solve_exactly
from scorecard_kit.binning.fine_classes import FineClasses
from scorecard_kit.binning.levels import order_levels
from scorecard_kit.binning.optbinning_solver import solve_with_optbinning
from scorecard_kit.binning.problem import Problem, Starts
from scorecard_kit.binning.trend import choose_trend
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, information_values

SOLVERS = ("optbinning", "exact")
PREBINS = 20  # optbinning takes a tenth of a second on this many classes, and seconds on 50
_LIFTED = {"min_bin_share": 0.0, "min_bads": 0, "min_goods": 0, "min_gap": 0.0, "max_p_value": None, "trend": "none"}


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the constraints cannot all hold, `feasible` is False and there is one regular bin."""

    problem: Problem
    class_of: np.ndarray  # for each regular fine bin, its class in the problem
    rare: np.ndarray  # the levels that were pooled
    free_classes: int  # how many classes or levels had their own bad rate to go by
    starts: Starts
    trend: str
    solver: str
    feasible: bool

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
        groups = (tuple(fine.groups[i][0] for i in np.flatnonzero(bin_of == group)) for group in np.unique(bin_of))
        return replace(fine, groups=tuple(groups), missing_and_special_bins=())

    def variable(self, fine: Bins, fine_counts: Counts, note: str = "") -> BinnedVariable:
        bins = self.bins(fine)
        counts = fine_counts.regroup(self.grouping(fine), len(bins))
        rare_levels = tuple(fine.groups[place][0] for place in np.flatnonzero(self.rare))
        problem = self.problem
        return BinnedVariable(
            bins, counts, problem.constraints, self.solver, note, rare_levels, problem.rows_per_customer
        )


def solve(problem: Problem, trend: str, solver: str) -> tuple[Starts | None, str, str]:
    """From counts and constraints to cuts: the bins (None if there are none), the trend imposed and the solver used.

    optbinning's answer is checked against the constraints, since it sees only rounded weights. Where it cannot
    state the problem, or its answer fails the check, the exact solver's stands.
    """
    trend, exact = choose_trend(problem, trend)
    # optbinning has no exemption from its floors, and would merge a large pure bin away.
    if solver == "optbinning" and exact and not any(problem.exempt[span] for span in pairwise(problem.edges(exact))):
        edges = _prebin_edges(problem, exact)
        chosen = solve_with_optbinning(
            replace(problem, classes=problem.bins(tuple(edges[1:-1])), rare_pool=None), trend
        )
        if chosen and problem.allows(answer := tuple(edges[start] for start in chosen), trend):
            return answer, trend, solver
    return exact, trend, "exact"


def _prebin_edges(problem: Problem, keep: Starts) -> list[int]:
    """Join the neighbours that differ least, never across `keep`, until few enough are left for optbinning."""
    edges, iv = list(range(len(problem.classes) + 1)), information_values(problem.spans, problem.total)
    while len(edges) - 1 > max(PREBINS, len(keep) + 1):
        triples = (triple for triple in zip(edges, edges[1:], edges[2:], strict=False) if triple[1] not in keep)
        edges.remove(min((round(iv[h, i] + iv[i, j] - iv[h, j], 11), i) for h, i, j in triples)[1])
    return edges


def coarse_classes(fine: FineClasses, counts: Counts, constraints: Constraints, solver: str) -> Solution:
    regular, total = counts[: fine.bins.regular], counts.total
    if fine.bins.kind == "numeric":
        # An empty class joins the one before it.
        class_of, trend = np.maximum(np.cumsum(regular.rows > 0) - 1, 0), constraints.trend
        flag_share, free_classes = fine.flag_share, int((regular.rows > 0).sum())
        rare, rare_pool = np.zeros(len(regular), dtype=bool), None
    else:
        order, trend = order_levels(regular, total, constraints, fine.rows_per_customer), "ascending"
        class_of, free_classes, rare, rare_pool = order.class_of, order.free_levels, order.rare, order.rare_pool
        flag_share = 1 - regular.share.max() if regular.rows.any() else 1.0
    classes = regular.regroup(class_of, class_of.max(initial=0) + 1)
    problem = Problem(
        classes, total, constraints, flag_share, fine.rows_per_customer, constraints.min_turn_share, rare_pool
    )
    best, trend, solver = solve(problem, trend, solver)
    starts = _join_alike(problem, best or (), trend)
    return Solution(problem, class_of, rare, free_classes, starts, trend, solver, feasible=best is not None)


def _join_alike(problem: Problem, starts: Starts, trend: str) -> Starts:
    """Join neighbours that chance could have set apart, the closest first, while the constraints still hold."""
    apart = problem.standard_errors_apart(starts)
    for place in np.argsort(apart, kind="stable"):
        if apart[place] >= problem.constraints.min_standard_errors:
            break
        if problem.allows(joined := starts[:place] + starts[place + 1 :], trend):
            return _join_alike(problem, joined, trend)
    return starts


def obstacles(solution: Solution, kind: str) -> list[str]:
    """The constraints that keep a variable from being split: each one that does so alone, or else all together."""
    problem = solution.problem
    limits = problem.constraints
    needed = max(limits.min_bins, 2)
    if len(problem.classes) < needed:
        return []
    if limits.max_bins < needed:
        return ["max_bins"]

    def splits_without(names: list[str]) -> bool:
        lifted = limits.changed({"min_bins": needed} | {name: _LIFTED[name] for name in names})
        trend = "none" if "trend" in names else solution.trend
        return solve_exactly(replace(problem, constraints=lifted), trend) is not None

    active = [name for name, off in _LIFTED.items() if getattr(limits, name) != off]
    active = [name for name in active if name != "trend" or kind == "numeric"]
    if splits_without([]) or not splits_without(active):
        return []
    return [name for name in active if splits_without([name])] or active
