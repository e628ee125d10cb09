"""From problems to cuts: the trend, the solver, and the joining of bins that are alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from scorecard_kit.binning.alike_bins import join_alike
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.optbinning_solver import solve_with_optbinning
from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import Problem, Starts
from scorecard_kit.binning.trend import choose_trends
from scorecard_kit.core.counts import Counts, information_values
from scorecard_kit.core.progress import progress
from scorecard_kit.core.threads import WORTH_THREADS, in_parallel

Solver = Literal["optbinning", "exact"]
SOLVERS: tuple[Solver, ...] = get_args(Solver)
PREBINS = 20  # optbinning takes a tenth of a second on this many classes, and seconds on 50
_CELLS_AT_ONCE = 3_000_000  # in the exact solver's table


class Question(NamedTuple):
    problem: Problem
    trend: str  # as the constraint names it


class Answer(NamedTuple):
    starts: Starts
    trend: str  # the trend that was imposed
    solver: Solver  # the solver whose bins these are
    feasible: bool  # if not, the constraints cannot all hold, and there is one bin
    can_be_split: bool  # whether the constraints allow two bins, even if those were then joined as alike


def solve_all(questions: Sequence[Question], solver: Solver, task: str = "Binning") -> list[Answer]:
    """`task` names the progress bar."""
    answers: dict[int, Answer] = {}
    for numbers in progress(list(_batches(questions, solver)), task, "step"):
        possible = PossibleBins([questions[number].problem for number in numbers])
        answers.update(zip(numbers, _solve_together(possible, questions[numbers[0]].trend, solver), strict=True))
    return [answers[number] for number in range(len(questions))]


def _batches(questions: Sequence[Question], solver: Solver) -> Iterator[list[int]]:
    """The numbers of questions that share their constraints and trend, and have about as many classes."""
    alike: dict[tuple[Constraints, str], list[int]] = defaultdict(list)
    for number, (problem, trend) in enumerate(questions):
        alike[problem.constraints, trend].append(number)
    for (limits, _), numbers in alike.items():
        numbers.sort(key=lambda number: -len(questions[number].problem.classes))
        while numbers:
            size = len(questions[numbers[0]].problem.classes) + 1
            at_once = max(_CELLS_AT_ONCE // (size**2 * min(limits.max_bins, size)), 1)
            if solver == "optbinning":
                at_once = min(at_once, 20)  # so that the progress bar moves
            yield numbers[:at_once]
            numbers = numbers[at_once:]


def _solve_together(possible: PossibleBins, wanted_trend: str, solver: Solver) -> list[Answer]:
    """optbinning's answer is checked against the constraints, since it sees only rounded weights and no periods.

    Where it cannot state the problem, or its answer fails the check, the exact solver's stands.
    """
    trends, edges, found = choose_trends(possible, wanted_trend)
    exact = possible.starts_of(edges)
    by_optbinning = np.zeros(len(exact), dtype=bool)
    if solver == "optbinning":
        # One thread builds a model in Python while another's is being solved.
        theirs = in_parallel(
            lambda number: _by_optbinning(possible, number, exact[number], str(trends[number])),
            range(len(exact)),
            rows=WORTH_THREADS,
        )
        their_edges = possible.edges_of(theirs)
        by_optbinning = possible.allows(their_edges, trends) & np.array([bool(starts) for starts in theirs])
        edges = np.where(by_optbinning, their_edges[: len(edges)], edges)
    joined = possible.starts_of(join_alike(possible, edges, trends))
    return [
        Answer(
            starts=joined[number],
            trend=str(trends[number]),
            solver="optbinning" if by_optbinning[number] else "exact",
            feasible=bool(found[number]),
            can_be_split=bool(exact[number]),
        )
        for number in range(len(exact))
    ]


def _by_optbinning(possible: PossibleBins, number: int, exact: Starts, trend: str) -> Starts:
    """Its bins for one of the problems, or none."""
    problem = possible.problems[number]
    size = len(problem.classes)
    # optbinning has no exemption from its floors, and would merge a large pure bin away.
    if not exact or possible.exempt[[0, *exact], [*exact, size], number].any():
        return ()
    spans = Counts(possible.spans.sums[:, : size + 1, : size + 1, number])
    edges = _prebin_edges(information_values(spans, problem.total), exact)
    prebinned = replace(problem, classes=Counts(spans.sums[:, edges[:-1], edges[1:]]), rare_pool=None, by_period=())
    return tuple(edges[start] for start in solve_with_optbinning(prebinned, trend) or ())


def _prebin_edges(iv: np.ndarray, keep: Starts) -> list[int]:
    """Join the neighbours that differ least, never across `keep`, until few enough are left for optbinning."""
    edges = np.arange(len(iv))
    while len(edges) - 1 > max(PREBINS, len(keep) + 1):
        before, edge, after = edges[:-2], edges[1:-1], edges[2:]
        iv_lost = np.round(iv[before, edge] + iv[edge, after] - iv[before, after], 11)
        iv_lost[np.searchsorted(edge, keep)] = np.inf
        edges = np.delete(edges, iv_lost.argmin() + 1)
    return edges.tolist()
