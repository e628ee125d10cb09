"""Rows as the statistics see them, and the seeded rule that deals them into splits and folds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

_BUCKET_BITS = 12


@dataclass(frozen=True, eq=False)
class RowBatch:
    """Some rows, whose outcome need not be known. A customer's rows are never spread over two batches."""

    frame: pd.DataFrame
    weight: np.ndarray | None
    key: np.ndarray  # uint64: a hash of the customer's id, or else the row number
    customer: np.ndarray | None  # 0, 1, 2... where some customer has several rows
    date: np.ndarray | None

    def __len__(self) -> int:
        return len(self.key)

    def relative_weights(self, mean_weight: float | None) -> np.ndarray:
        return np.ones(len(self)) if self.weight is None or mean_weight is None else self.weight / mean_weight

    def without_frame(self) -> Self:
        return replace(self, frame=pd.DataFrame(index=pd.RangeIndex(len(self))))

    def take(self, rows: np.ndarray) -> Self:
        """The rows that a mask or positions pick, keeping their keys."""
        picked: dict[str, Any] = {name: values[rows] for name, values in self._arrays().items()}
        customer = None if self.customer is None else repeated_customers(picked["key"])
        return replace(self, frame=self.frame.iloc[rows], customer=customer, **picked)

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        first = batches[0]
        if len(batches) == 1:
            return first
        whole: dict[str, Any] = {
            name: np.concatenate([getattr(batch, name) for batch in batches]) for name in first._arrays()
        }
        frame = pd.concat([batch.frame for batch in batches], ignore_index=True)
        frame.attrs = {}
        return replace(first, frame=frame, customer=repeated_customers(whole["key"]), **whole)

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
        return (np.bincount(self.customer, weights=self.bad) > 0)[self.customer]


def repeated_customers(key: np.ndarray) -> np.ndarray | None:
    customer, distinct = pd.factorize(key)
    return customer if len(distinct) < len(key) else None


def sum_by_customer(values: np.ndarray, customer: np.ndarray | None) -> np.ndarray:
    """Add up the rows of each customer, who is the independent unit in a variance."""
    if customer is None:
        return values
    if values.ndim == 1:
        return np.bincount(customer, weights=values)
    return np.column_stack([np.bincount(customer, weights=column) for column in values.T])


def draw(key: np.ndarray, seed: int, purpose: str) -> np.ndarray:
    """A number for each key that looks random. `purpose` keeps folds unrelated to the split made with the same seed."""
    salt = pd.util.hash_array(np.array([f"{purpose} {seed}"], dtype=object))
    return pd.util.hash_array(pd.util.hash_array(key) ^ salt)


@dataclass(frozen=True, eq=False)
class Partition:
    """Deals customers into parts by their draw, with thresholds that give each part its share of goods and of bads."""

    seed: int
    purpose: str
    thresholds: tuple[np.ndarray, np.ndarray]  # for customers who are always good, and for the others

    @classmethod
    def stratified(cls, summarise: Callable[..., Any], shares: Sequence[float], seed: int, purpose: str) -> "Partition":
        """The thresholds are exact order statistics of the draws, found in two passes that hold few of them."""

        def draws(batch: Batch) -> list[np.ndarray]:
            drawn, ever_bad = draw(batch.key, seed, purpose), batch.ever_bad
            return [drawn[rows] if batch.customer is None else np.unique(drawn[rows]) for rows in (~ever_bad, ever_bad)]

        def bucket(drawn: np.ndarray) -> np.ndarray:
            return (drawn >> np.uint64(64 - _BUCKET_BITS)).astype(np.intp)

        sizes = summarise(
            lambda batch: [np.bincount(bucket(each), minlength=2**_BUCKET_BITS) for each in draws(batch)], []
        )
        ranks = [np.round(np.cumsum(shares[:-1]) * size.sum()).astype(int) for size in sizes]
        wanted = [
            np.isin(np.arange(len(size)), np.searchsorted(np.cumsum(size), rank, side="right"))
            for size, rank in zip(sizes, ranks, strict=True)
        ]
        near = summarise(
            lambda batch: [
                Gathered([each[keep[bucket(each)]]]) for each, keep in zip(draws(batch), wanted, strict=True)
            ],
            [],
        )
        thresholds = []
        for size, rank, keep, gathered in zip(sizes, ranks, wanted, near, strict=True):
            passed_over = np.append(np.cumsum(size * ~keep), (size * ~keep).sum())[
                np.searchsorted(np.cumsum(size), rank, side="right")
            ]
            thresholds.append(
                np.append(np.sort(np.concatenate(gathered.parts)), np.uint64(2**64 - 1))[rank - passed_over]
            )
        return cls(seed, purpose, (thresholds[0], thresholds[1]))

    @property
    def parts(self) -> int:
        return len(self.thresholds[0]) + 1

    def part_of(self, batch: Batch) -> np.ndarray:
        draws = draw(batch.key, self.seed, self.purpose)
        if_good, if_bad = (np.searchsorted(limits, draws, side="right") for limits in self.thresholds)
        return np.where(batch.ever_bad, if_bad, if_good).astype(np.uint8)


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
    """None stands for no rows."""
    return reduce(combine, summaries, None)


def combine(first: Any, second: Any) -> Any:
    """The summary of two batches' rows together. Dicts, lists and tuples are combined item by item."""
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, dict):
        return first | {key: combine(first[key], value) if key in first else value for key, value in second.items()}
    if isinstance(first, list | tuple):
        return type(first)(combine(a, b) for a, b in zip(first, second, strict=True))
    return first + second
