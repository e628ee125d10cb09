"""Neutral or worst points for a bin, put in terms of WoE so that the model is fitted on what the card will use."""

from collections.abc import Sequence
from typing import Final

import numpy as np

NEUTRAL: Final = "neutral"
WORST: Final = "worst"


def with_set_points(woe: np.ndarray, set_points: Sequence[str], solid: np.ndarray) -> np.ndarray:
    """Neutral is 0. Worst is the lowest WoE of the solid bins, its own included, and is never above neutral."""
    choices = np.array(set_points)
    woe = np.where(choices == NEUTRAL, 0.0, woe)
    return np.where(choices == WORST, woe[solid].min(initial=0.0), woe)
