"""Rows as the statistics see them, and summaries that add up over batches of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self, TypeVar, cast

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.threads import collected_in_parallel
from scorecard_kit.core.values import FILE_POSITION
from scorecard_kit.data.picked_rows import PickedRows

Summary = TypeVar("Summary")
BLOCK_ROWS = 65_536  # a column of them fits a processor's cache


@dataclass(frozen=True, eq=False)
class RowBatch:
    """Some rows, whose outcome need not be known. A customer's rows are never spread over two batches."""

    table: PickedRows
    weight: np.ndarray | None
    key: np.ndarray  # uint64: a hash of the customer's id, or else the row number
    customer: np.ndarray | None  # 0, 1, 2... where some customer has several rows
    date: np.ndarray | None

    def __len__(self) -> int:
        return len(self.key)

    @property
    def frame(self) -> pd.DataFrame:
        """Of a large sample this is a copy, which `column` and `only` spare."""
        return self.table.frame

    def column(self, name: str) -> pd.Series:
        return self.table.column(name)

    def only(self, columns: Sequence[str]) -> Self:
        """For a reader of just these columns."""
        return replace(self, table=self.table.only(columns))

    def relative_weights(self, mean_weight: float | None) -> np.ndarray:
        if self.weight is None or mean_weight is None:
            return np.ones(len(self))
        return np.asarray(self.weight / mean_weight)

    def without_frame(self) -> Self:
        return replace(self, table=PickedRows(pd.DataFrame(index=pd.RangeIndex(len(self)))))

    def take(self, rows: np.ndarray) -> Self:
        """The rows that a mask or positions pick, keeping their keys."""
        return self._of_rows(rows, self.table.take(rows))

    def _of_rows(self, rows: np.ndarray, table: PickedRows) -> Self:
        picked: dict[str, Any] = {name: values[rows] for name, values in self._arrays().items()}
        customer = None if self.customer is None else repeated_customers(picked["key"])
        return replace(self, table=table, customer=customer, **picked)

    def in_blocks(self, summary: Callable[[Self], Summary]) -> Summary:
        """`summary` of runs of rows, combined. It spares memory and shares the work, but may part a customer."""
        if len(self) <= 2 * BLOCK_ROWS:
            return summary(self)
        unnamed = replace(self, customer=None)

        def of_block(start: int) -> Summary:
            rows = np.arange(start, min(start + BLOCK_ROWS, len(self)))
            return summary(unnamed._of_rows(rows, self.table.view(rows)))

        try:
            return cast(Summary, collected_in_parallel(combined, of_block, range(0, len(self), BLOCK_ROWS), len(self)))
        except ScorecardError:
            return summary(self)  # whose error gives the row's number among all the rows

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        first = batches[0]
        if len(batches) == 1:
            return first
        whole: dict[str, Any] = {
            name: np.concatenate([getattr(batch, name) for batch in batches]) for name in first._arrays()
        }
        knows_file_positions = first.frame.index.name == FILE_POSITION
        frame = pd.concat([batch.frame for batch in batches], ignore_index=not knows_file_positions)
        return replace(first, table=PickedRows(frame), customer=repeated_customers(whole["key"]), **whole)

    def _arrays(self) -> dict[str, np.ndarray]:
        """The fields that have a value for each row. Customers are left out, since they are numbered afresh."""
        return {
            name: values for name, values in vars(self).items() if isinstance(values, np.ndarray) and name != "customer"
        }


@dataclass(frozen=True, eq=False)
class Batch(RowBatch):
    """Some of a sample's rows, with their outcomes."""

    bad: np.ndarray  # boolean

    @property
    def ever_bad(self) -> np.ndarray:
        """Whether any row of this row's customer is bad."""
        if self.customer is None:
            return self.bad
        is_bad_customer: np.ndarray = np.bincount(self.customer, weights=self.bad) > 0
        return is_bad_customer.take(self.customer)


def repeated_customers(key: np.ndarray) -> np.ndarray | None:
    """Each row's customer, numbered from 0. None where every customer has one row."""
    customer, distinct = pd.factorize(key)
    return customer if len(distinct) < len(key) else None


def sum_by_customer(values: np.ndarray, customer: np.ndarray | None) -> np.ndarray:
    """Add up the rows of each customer, who is the independent unit in a variance."""
    if customer is None:
        return values
    if values.ndim == 1:
        return np.bincount(customer, weights=values)
    return np.column_stack([np.bincount(customer, weights=column) for column in values.T])


class Largest(float):
    """A summary that keeps the larger of two."""

    def __add__(self, other: float) -> "Largest":
        return Largest(max(self, other))


@dataclass(frozen=True, eq=False)
class Gathered:
    """A summary that keeps every batch's part, for what is known to be small."""

    parts: list[Any]

    def __add__(self, other: "Gathered") -> "Gathered":
        return Gathered(self.parts + other.parts)


def combined(summaries: Iterable[Any]) -> Any:
    """The summary of all these batches' rows together. None stands for no rows."""
    return reduce(combine, summaries, None)


def combine(first: Any, second: Any) -> Any:
    """The summary of two batches' rows together. Dicts, lists and tuples are combined item by item."""
    if first is None:
        return second
    if second is None:
        return first
    if isinstance(first, dict):
        return first | {key: combine(first[key], value) if key in first else value for key, value in second.items()}
    if isinstance(first, list | tuple):
        return type(first)(combine(a, b) for a, b in zip(first, second, strict=True))
    return first + second
