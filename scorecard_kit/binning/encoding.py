"""A variable as WoE, in sample or out of fold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini_within, merge_ties
from scorecard_kit.core.errors import check_number
from scorecard_kit.data.partition import Partition

FOLDS = 10


@dataclass(frozen=True)
class Folds:
    count: int = FOLDS
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("folds", self.count, 2, 50, whole=True)
        check_number("seed", self.seed, whole=True)


@dataclass(frozen=True, eq=False)
class Encoding:
    """A variable as WoE. Each row falls in a cell, and each cell has one WoE.

    A cell is a bin or, out of fold, a fine class within a fold.
    """

    classes: Bins
    partition: Partition | None  # the folds, if the WoE is out of fold
    woe: np.ndarray
    counts: Counts
    degrees_of_freedom: int  # how many bad rates, beyond the overall one, the WoE could have learnt

    @property
    def folds(self) -> int:
        return self.partition.parts if self.partition else 1

    @cached_property
    def varies(self) -> bool:
        return bool(np.ptp(self.woe[self.counts.rows > 0]) >= 1e-12)

    @cached_property
    def by_risk(self) -> tuple[np.ndarray, Counts]:
        """The distinct WoE values, riskiest first, and their counts."""
        return merge_ties(self.woe, self.counts)

    @property
    def by_fold(self) -> list[tuple[np.ndarray, Counts]]:
        """The distinct WoE values and their counts within each fold. Ranks mean nothing across folds."""
        folds = np.split(np.arange(len(self.woe)), self.folds)
        return [merge_ties(self.woe[cells], self.counts[cells]) for cells in folds]

    @cached_property
    def gini(self) -> float:
        return gini_within(counts for _, counts in self.by_fold)
