"""The most that bins with one turn could explain, which settles most problems without a search for that turn.

Without any constraint on size, the best rising bins are the isotonic regression. Its last bin is the one of highest
bad rate among all that end there, so one step back at a time gives the best for every beginning of the classes.
"""

import numpy as np

from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import DOWN, UP
from scorecard_kit.core.counts import Counts, ratio


def log_likelihoods(bins: Counts) -> np.ndarray:
    """Of each bin's rows, at its own bad rate."""
    rates = (np.where(part > 0, ratio(part, bins.count), 1.0) for part in (bins.goods, bins.bads))
    log_likelihood: np.ndarray = bins.goods * np.log(next(rates)) + bins.bads * np.log(next(rates))
    return log_likelihood


def best_with_one_turn(possible: PossibleBins) -> np.ndarray:
    """By problem: a log-likelihood that no peak and no valley can pass."""
    rates, sums = possible.bad_rate, possible.spans.sums
    mirrored_rates, mirrored_sums = rates[::-1, ::-1].swapaxes(0, 1), sums[:, ::-1, ::-1].swapaxes(1, 2)
    by_turn = [
        _monotone_up_to(rates, sums, way) + _monotone_up_to(mirrored_rates, mirrored_sums, way)[::-1]
        for way in (UP, DOWN)
    ]
    best: np.ndarray = np.max(by_turn, axis=(0, 1))
    return best


def _monotone_up_to(rates: np.ndarray, sums: np.ndarray, direction: int) -> np.ndarray:
    """Indexed [j, problem]: the largest log-likelihood of monotone bins that cover classes 0 to j - 1."""
    ends, problems = np.arange(len(rates)), np.arange(rates.shape[-1])
    last_starts = np.fmax(direction * rates, -np.inf).argmax(axis=0)  # an empty bin's rate is NaN
    last_bins = log_likelihoods(Counts(sums[:, last_starts, ends[:, None], problems]))
    best = np.zeros(last_bins.shape)
    for end in ends[1:]:
        best[end] = best[last_starts[end], problems] + last_bins[end]
    return best
