"""Joining neighbouring bins that a card would give all but the same points."""

from dataclasses import replace
from itertools import chain

import numpy as np

from scorecard_kit.binning.variable import BinnedVariable

MIN_LOG_ODDS_GAP = 0.07  # two points, where twenty double the odds


def join_close_bins(variable: BinnedVariable, log_odds: np.ndarray, gap: float, fewest: int) -> BinnedVariable:
    """Join the regular bins whose `log_odds` differ by less than `gap`, the closest first, down to `fewest`."""
    regular = variable.bins.regular
    levels, sizes = log_odds[:regular], variable.counts.count[:regular]
    while len(levels) > fewest and (steps := np.round(np.abs(np.diff(levels)), 9)).min() < gap:
        first = int(steps.argmin())
        joined = np.arange(len(levels)) - (np.arange(len(levels)) > first)
        levels, sizes = np.bincount(joined, levels * sizes) / np.bincount(joined, sizes), np.bincount(joined, sizes)
        variable = _joined_to_next(variable, first)
    return variable


def _joined_to_next(variable: BinnedVariable, first: int) -> BinnedVariable:
    bins = variable.bins
    new_place = np.arange(len(bins)) - (np.arange(len(bins)) > first)
    homes = tuple(new_place[list(bins.missing_and_special_bins)].tolist())
    if bins.kind == "numeric":
        bins = replace(bins, cuts=bins.cuts[:first] + bins.cuts[first + 1 :], missing_and_special_bins=homes)
    else:
        both = tuple(sorted(chain(*bins.groups[first : first + 2])))
        bins = replace(
            bins, groups=(*bins.groups[:first], both, *bins.groups[first + 2 :]), missing_and_special_bins=homes
        )
    return replace(variable, bins=bins, counts=variable.counts.regroup(new_place, len(bins)))
