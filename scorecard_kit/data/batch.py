"""Rows as the statistics see them, and the seeded rule that deals them into splits and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Batch:
    """Some of a sample's rows. A customer's rows are never spread over two batches."""

    frame: pd.DataFrame
    bad: np.ndarray  # boolean
    weight: np.ndarray | None
    key: np.ndarray  # uint64: a hash of the customer's id, or else the row number
    customer: np.ndarray | None  # 0, 1, 2... where some customer has several rows
    date: np.ndarray | None

    @property
    def ever_bad(self) -> np.ndarray:
        """Whether any row of this row's customer is bad."""
        if self.customer is None:
            return self.bad
        return (np.bincount(self.customer, weights=self.bad) > 0)[self.customer]

    def without_frame(self) -> "Batch":
        return replace(self, frame=pd.DataFrame(index=pd.RangeIndex(len(self.bad))))

    def take(self, rows: np.ndarray) -> "Batch":
        """The rows that a mask or positions pick, keeping their keys."""
        return Batch(
            self.frame.iloc[rows],
            self.bad[rows],
            None if self.weight is None else self.weight[rows],
            self.key[rows],
            None if self.customer is None else repeated_customers(self.key[rows]),
            None if self.date is None else self.date[rows],
        )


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
    def stratified(cls, rows: Batch, shares: Sequence[float], seed: int, purpose: str) -> "Partition":
        draws, ever_bad = draw(rows.key, seed, purpose), rows.ever_bad
        thresholds = []
        for stratum in (~ever_bad, ever_bad):
            ordered = np.append(np.unique(draws[stratum]), np.uint64(2**64 - 1))
            thresholds.append(ordered[np.round(np.cumsum(shares[:-1]) * (len(ordered) - 1)).astype(int)])
        return cls(seed, purpose, (thresholds[0], thresholds[1]))

    def part_of(self, batch: Batch) -> np.ndarray:
        draws = draw(batch.key, self.seed, self.purpose)
        if_good, if_bad = (np.searchsorted(limits, draws, side="right") for limits in self.thresholds)
        return np.where(batch.ever_bad, if_bad, if_good)


class Largest(float):
    """A summary that keeps the larger of two."""

    def __add__(self, other: float) -> "Largest":
        return Largest(max(self, other))


def combine(first: Any, second: Any) -> Any:
    """The summary of two batches' rows together. Dicts, lists and tuples are combined item by item."""
    if isinstance(first, dict):
        return first | {key: combine(first[key], value) if key in first else value for key, value in second.items()}
    if isinstance(first, list | tuple):
        return type(first)(combine(a, b) for a, b in zip(first, second, strict=True))
    return first + second
