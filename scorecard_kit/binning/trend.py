"""Choosing how the bad rate may move across a variable's bins, and naming how it does."""

from typing import Literal, NamedTuple

import numpy as np

from scorecard_kit.binning.exact_solver import solve_exactly
from scorecard_kit.binning.problem import DOWN, UP, Problem, Starts

# By how much a turn must beat the best monotone bins. It is high because the turn was searched for.
TURN_CHI_SQUARE = 15.0

ObservedTrend = Literal["flat", "ascending", "descending", "peak", "valley", "none"]
_TREND_OF_RUNS: dict[tuple[int, ...], ObservedTrend] = {
    (): "flat",
    (UP,): "ascending",
    (DOWN,): "descending",
    (UP, DOWN): "peak",
    (DOWN, UP): "valley",
}


class TrendChoice(NamedTuple):
    trend: str
    starts: Starts | None  # the exact solver's bins under that trend, if there are any


def choose_trend(problem: Problem, wanted: str) -> TrendChoice:
    """The trend to impose, with the exact solver's bins under it."""
    if wanted not in ("auto", "monotone"):
        return TrendChoice(wanted, solve_exactly(problem, wanted))
    monotone = _best(problem, ("ascending", "descending"))
    if wanted == "monotone":
        return monotone
    needed = _chi_square(problem, monotone.starts) + TURN_CHI_SQUARE
    # No bins explain more than the fine classes do, which settles most variables without a search.
    if _chi_square(problem, tuple(range(1, len(problem.classes)))) < needed:
        return monotone
    turning = _best(problem, ("peak", "valley"))
    return turning if _chi_square(problem, turning.starts) >= needed else monotone


def _best(problem: Problem, trends: tuple[str, str]) -> TrendChoice:
    choices = [TrendChoice(trend, solve_exactly(problem, trend)) for trend in trends]
    return max(choices, key=lambda choice: -np.inf if choice.starts is None else round(problem.iv(choice.starts), 10))


def _chi_square(problem: Problem, starts: Starts | None) -> float:
    """The likelihood-ratio statistic of these bins against one bin, corrected for weights and repeats."""
    overall = problem.classes.total
    if starts is None or overall.pure:
        return 0.0
    bins = problem.bins(starts)
    observed = np.concatenate([bins.bads, bins.goods])
    expected = np.concatenate([bins.count * overall.bad_rate, bins.count * (1 - overall.bad_rate)])
    seen = observed > 0
    deviance = 2 * observed[seen] @ np.log(observed[seen] / expected[seen])
    return float(deviance / overall.design_effect / problem.rows_per_customer)


def observed_trend(bad_rates: np.ndarray) -> ObservedTrend:
    """How these bad rates move: "none" if they turn more than once. Empty bins are passed over."""
    changes = np.sign(np.round(np.diff(bad_rates[~np.isnan(bad_rates)]), 12))
    moves = changes[changes != 0]
    runs = tuple(int(move) for move in moves[np.diff(moves, prepend=0) != 0])
    return _TREND_OF_RUNS.get(runs, "none")


def follows(observed: str, wanted: str) -> bool:
    """Whether the observed trend meets the constraint. A peak or a valley need not turn."""
    monotone = ("flat", "ascending", "descending")
    allowed = {"auto": (*monotone, "peak", "valley"), "monotone": monotone, "peak": monotone, "valley": monotone}
    return wanted in ("none", observed) or observed in allowed.get(wanted, ("flat",))
