"""Choosing how the bad rate may move across a variable's bins, and naming how it does."""

from typing import Literal, NamedTuple

import numpy as np

from scorecard_kit.binning.exact_solver import solve_exactly
from scorecard_kit.binning.possible_bins import Edges, PossibleBins
from scorecard_kit.binning.problem import DOWN, UP
from scorecard_kit.binning.turn_bound import best_with_one_turn, log_likelihoods
from scorecard_kit.core.counts import ratio

# By how much a turn must beat the best monotone bins. It is high because the turn was searched for.
TURN_CHI_SQUARE = 15.0
_ROUNDING = 1e-3  # more than a chi-square can be off by, on any number of rows

ObservedTrend = Literal["flat", "ascending", "descending", "peak", "valley", "none"]
_TREND_OF_RUNS: dict[tuple[int, ...], ObservedTrend] = {
    (): "flat",
    (UP,): "ascending",
    (DOWN,): "descending",
    (UP, DOWN): "peak",
    (DOWN, UP): "valley",
}


class TrendChoices(NamedTuple):
    """By problem: the trend to impose, and the exact solver's `BestBins` under it."""

    trends: np.ndarray
    edges: Edges
    found: np.ndarray


def choose_trends(possible: PossibleBins, wanted: str) -> TrendChoices:
    if wanted not in ("auto", "monotone"):
        return TrendChoices(np.full(len(possible.each), wanted), *solve_exactly(possible, wanted))
    trends, edges, found = monotone = _better_of(possible, "ascending", "descending")
    if wanted == "monotone":
        return monotone
    needed = _chi_square(possible, log_likelihoods(possible.bins(edges)).sum(axis=0)) + TURN_CHI_SQUARE
    in_doubt = _chi_square(possible, best_with_one_turn(possible)) >= needed - _ROUNDING
    if not in_doubt.any():
        return monotone

    doubtful = possible.only(in_doubt)
    turning = _better_of(doubtful, "peak", "valley")
    turns = _chi_square(doubtful, log_likelihoods(doubtful.bins(turning.edges)).sum(axis=0)) >= needed[in_doubt]
    problem = possible.each[in_doubt][turns]
    trends[problem], found[problem] = turning.trends[turns], True
    edges[:, problem] = possible.class_counts[problem]
    edges[: len(turning.edges), problem] = turning.edges[:, turns]
    return TrendChoices(trends, edges, found)


def _better_of(possible: PossibleBins, first_trend: str, second_trend: str) -> TrendChoices:
    """The first wins a tie."""
    first, second = solve_exactly(possible, first_trend), solve_exactly(possible, second_trend)
    first_iv, second_iv = (np.where(best.found, possible.iv(best.edges).round(10), -np.inf) for best in (first, second))
    second_wins = second_iv > first_iv
    return TrendChoices(
        trends=np.where(second_wins, second_trend, first_trend),
        edges=np.where(second_wins, second.edges, first.edges),
        found=first.found | second.found,
    )


def _chi_square(possible: PossibleBins, log_likelihood: np.ndarray) -> np.ndarray:
    """The likelihood-ratio statistic against one bin, corrected for weights and repeats."""
    overall = possible.regular
    deviance = 2 * (log_likelihood - log_likelihoods(overall))
    chi_square = ratio(deviance, overall.design_effect * possible.rows_per_customer)
    return np.where((overall.good_rows > 0) & (overall.bad_rows > 0), chi_square, 0.0)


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
