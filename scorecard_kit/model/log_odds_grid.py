"""Goods and bads by fine steps of the log-odds, which stands in for sorting a large sample's rows."""

from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.counts import Counts
from scorecard_kit.model.columns import DesignBatch


@dataclass(frozen=True, eq=False)
class Grid:
    """It holds only the range of steps that rows fall in, and adds over batches."""

    first_step: int
    weights: np.ndarray  # indexed [step, fold, outcome]

    @classmethod
    def of(cls, batch: DesignBatch, steps: np.ndarray, folds: int = 1) -> "Grid":
        """`steps` has a whole number for each row, as a float."""
        first, last = int(steps.min()), int(steps.max())
        cell = steps - first
        cell *= 2 * folds
        cell += batch.bad
        if folds > 1:
            cell += 2 * batch.fold
        weights = np.bincount(cell.astype(np.intp), batch.weight, (last - first + 1) * folds * 2)
        return cls(first, weights.reshape(-1, folds, 2))

    @property
    def steps(self) -> range:
        return range(self.first_step, self.first_step + len(self.weights))

    def __add__(self, other: "Grid") -> "Grid":
        first, stop = min(self.first_step, other.first_step), max(self.steps.stop, other.steps.stop)
        weights = np.zeros((stop - first, *self.weights.shape[1:]))
        for part in (self, other):
            weights[part.first_step - first : part.steps.stop - first] += part.weights
        return Grid(first, weights)

    def counts(self, fold: int = 0) -> Counts:
        """By step. The weights of goods and of bads fill the other fields too, which its readers do not use."""
        return Counts(np.tile(self.weights[:, fold].T, (3, 1)))
