"""How many rows there are, and the range of their weights and dates."""

import math
from dataclasses import dataclass, field

import numpy as np

from scorecard_kit.data.batch import RowBatch


@dataclass(frozen=True)
class Size:
    """A summary that adds up over batches. The defaults are those of no rows."""

    rows: int = 0
    customers: int = 0
    total_weight: float = 0.0
    min_weight: float = math.inf
    max_weight: float = -math.inf
    date_range: np.ndarray = field(default_factory=lambda: np.array([], "datetime64[D]"))  # first and last, or empty

    @classmethod
    def of(cls, batch: RowBatch) -> "Size":
        weight = np.ones(1) if batch.weight is None else batch.weight
        return cls(
            rows=len(batch),
            customers=len(batch) if batch.customer is None else int(batch.customer.max()) + 1,
            total_weight=len(batch) if batch.weight is None else float(weight.sum()),
            min_weight=float(weight.min()),
            max_weight=float(weight.max()),
            date_range=cls().date_range if batch.date is None else _first_and_last(batch.date),
        )

    def __add__(self, other: "Size") -> "Size":
        return Size(
            rows=self.rows + other.rows,
            customers=self.customers + other.customers,
            total_weight=self.total_weight + other.total_weight,
            min_weight=min(self.min_weight, other.min_weight),
            max_weight=max(self.max_weight, other.max_weight),
            date_range=_first_and_last(np.concatenate([self.date_range, other.date_range])),
        )


def _first_and_last(dates: np.ndarray) -> np.ndarray:
    known = dates[~np.isnat(dates)]
    return np.array([known.min(), known.max()] if len(known) else [], "datetime64[D]")
