"""The seeded rule that deals customers into the sides of a split, or into folds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from scorecard_kit.data.batch import Batch


def lottery_numbers(key: np.ndarray, seed: int, purpose: str) -> np.ndarray:
    """A 64-bit number for each key that looks random, and is the same in whichever batch the key comes.

    `purpose` keeps the folds unrelated to a split that was made with the same seed.
    """
    salt = pd.util.hash_array(np.array([f"{purpose} {seed}"], dtype=object))
    return pd.util.hash_array(pd.util.hash_array(key) ^ salt)


@dataclass(frozen=True, eq=False)
class Partition:
    """A customer's part is the number of thresholds that their lottery number reaches.

    Customers who are always good have their own thresholds, so that each part gets its share of goods and of bads.
    """

    seed: int
    purpose: str
    good_thresholds: np.ndarray
    bad_thresholds: np.ndarray

    @property
    def parts(self) -> int:
        return len(self.good_thresholds) + 1

    def part_of(self, batch: "Batch") -> np.ndarray:
        """Each row's part, counted from 0."""
        numbers = lottery_numbers(batch.key, self.seed, self.purpose)
        parts = _thresholds_reached(self.good_thresholds, numbers)
        bad_rows = np.flatnonzero(batch.ever_bad)
        parts[bad_rows] = _thresholds_reached(self.bad_thresholds, numbers[bad_rows])
        return parts


def _thresholds_reached(thresholds: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """On random numbers, this is several times faster than a binary search."""
    reached = np.zeros(len(numbers), dtype=np.uint8)
    for threshold in thresholds:
        reached += (numbers >= threshold).view(np.uint8)
    return reached
