"""The made-up applicant with whom the Calculator opens: a usual one, who loses points on a few variables."""

import math
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.scorecard import Scorecard

_REASONS = 3


def typical_bins(card: Scorecard) -> dict[str, int]:
    """Each variable's commonest bin, codes apart. If that gives too few reasons, the commonest that do give one."""
    chosen, losing, baselines = {}, {}, card.ranking_baselines()
    for name, characteristic in card.characteristics.items():
        bins, places = characteristic.bins, np.arange(len(characteristic.bins))
        share = np.nan_to_num(characteristic.counts.share) * ((places < bins.regular) | (places == bins.missing_bin))
        loses = card.scaling.sign * (baselines[name] - np.array(characteristic.points)) > 0
        chosen[name] = int(np.argmax(share))
        if (loses & (share > 0)).any():
            place = int(np.argmax(share * loses))
            losing[name] = (place == chosen[name], share[place], place)
    wanted = min(_REASONS, math.ceil(len(chosen) / 2))
    for name in sorted(losing, key=losing.__getitem__, reverse=True)[:wanted]:
        chosen[name] = losing[name][-1]
    return chosen


def value_in(bins: Bins, place: int) -> Any:
    """A level of that group, or a round number in that interval. None for the bin of missing values."""
    if place >= bins.regular:
        return None
    if bins.kind == "categorical":
        return next(iter(bins.groups[place]), None)
    numbers = [number for number in _round_numbers(bins.cuts, place) if number not in bins.special_codes]
    is_inside = bins.assign(pd.Series(numbers, dtype=float)) == place
    return numbers[int(np.argmax(is_inside))] if numbers else None


def _round_numbers(cuts: tuple[float, ...], place: int) -> list[float]:
    """The likeliest first. None has more digits than a cell keeps."""
    if not cuts:
        return [0.0, 1.0]
    if 0 < place < len(cuts):
        middle = cuts[place - 1] / 2 + cuts[place] / 2
    else:
        cut = cuts[-1] if place else cuts[0]
        middle = cut + (1 if place else -1) * (abs(cut) / 10 or 1)
    are_whole = all(cut % 1 == 0 for cut in cuts)
    return [float(f"{math.floor(middle) if are_whole else middle:.{digits}g}") for digits in range(2, 16)] + [
        float(f"{middle:.15g}")
    ]
