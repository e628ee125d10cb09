"""Joining neighbouring bins that a card would give all but the same points."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scorecard_kit.binning.variable import BinnedVariable

MIN_LOG_ODDS_GAP = 0.07  # two points, where twenty double the odds


def join_close_bins(
    variable: BinnedVariable,
    log_odds: np.ndarray,
    gap: float,
    fewest: int,
    is_refused: Callable[[BinnedVariable], bool] = lambda _: False,
) -> BinnedVariable:
    """Join the regular bins whose `log_odds` differ by less than `gap`, the closest first, down to `fewest`.

    A join is passed over if its result `is_refused`.
    """
    log_odds = log_odds[: variable.bins.regular]
    sizes = variable.counts.count[: variable.bins.regular]
    while len(log_odds) > fewest:
        steps = np.round(np.abs(np.diff(log_odds)), 9)
        close = [first for first in np.argsort(steps, kind="stable").tolist() if steps[first] < gap]
        first = next((first for first in close if not is_refused(joined_to_next(variable, first))), None)
        if first is None:
            break
        new_bin = _numbers_after_joining(len(log_odds), first)
        log_odds = np.bincount(new_bin, log_odds * sizes) / np.bincount(new_bin, sizes)
        sizes = np.bincount(new_bin, sizes)
        variable = joined_to_next(variable, first)
    return variable


def _numbers_after_joining(bin_count: int, first: int) -> np.ndarray:
    """Each bin's new number, once bin `first` and the next are one."""
    numbers = np.arange(bin_count)
    numbers[first + 1 :] -= 1
    return numbers


def joined_to_next(variable: BinnedVariable, first: int) -> BinnedVariable:
    bins = variable.bins
    new_bin = _numbers_after_joining(len(bins), first)
    missing_and_special_bins = tuple(new_bin[list(bins.missing_and_special_bins)].tolist())
    if bins.kind == "numeric":
        cuts = bins.cuts[:first] + bins.cuts[first + 1 :]
        bins = replace(bins, cuts=cuts, missing_and_special_bins=missing_and_special_bins)
    else:
        both = tuple(sorted(bins.groups[first] + bins.groups[first + 1]))
        groups = (*bins.groups[:first], both, *bins.groups[first + 2 :])
        bins = replace(bins, groups=groups, missing_and_special_bins=missing_and_special_bins)
    return replace(variable, bins=bins, counts=variable.counts.regroup(new_bin, len(bins)))
