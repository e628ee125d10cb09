"""How many independent rows a group of rows is worth, when customers repeat."""

from dataclasses import dataclass

import numpy as np

from scorecard_kit.data.batch import RowBatch
from scorecard_kit.data.rows import Rows


@dataclass(frozen=True)
class Repeats:
    """The squared weights of some rows, and the same after each customer's weights are added up."""

    by_row: float
    by_customer: float

    @classmethod
    def of(cls, batch: RowBatch, rows: np.ndarray | slice = slice(None)) -> "Repeats":
        weight = (np.ones(len(batch)) if batch.weight is None else batch.weight)[rows]
        by_customer = weight if batch.customer is None else np.bincount(batch.customer[rows], weight)
        return cls(float(weight @ weight), float(by_customer @ by_customer))

    def __add__(self, other: "Repeats") -> "Repeats":
        return Repeats(self.by_row + other.by_row, self.by_customer + other.by_customer)

    @property
    def inflation(self) -> float:
        """The factor on the variance of a share, if a customer's rows are alike. It is 1 where no customer repeats."""
        return max(self.by_customer / self.by_row, 1.0) if self.by_row else 1.0


def customer_inflation(rows: Rows[RowBatch]) -> float:
    if rows.customers == rows.rows:
        return 1.0
    return rows.cached("customer inflation", lambda: rows.summarise(Repeats.of, []).inflation)
