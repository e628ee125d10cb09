"""Finding the thresholds that give each part of a `Partition` exactly its share of goods and of bads.

The thresholds are order statistics of the customers' lottery numbers, which may be too many to hold and sort. A pass
counts the numbers in buckets, and fetches those of the buckets where the thresholds lie if the numbers are uniform.
On one side of an earlier split by id with the same seed they are not uniform, and a second pass fetches the right ones.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.partition import Partition, lottery_numbers
from scorecard_kit.data.rows import Request, Rows

_BUCKET_BITS = 12
_BUCKETS = 2**_BUCKET_BITS
_LARGEST_NUMBER = np.uint64(2**64 - 1)
_REACH = 5  # over the root of the customers. By the DKW inequality, no threshold of uniform numbers lies further off


class Stratification:
    """`customers` has the numbers of those who are always "good", and of the "bad" others."""

    def __init__(self, customers: dict[str, int], shares: Sequence[float], seed: int, purpose: str) -> None:
        self.shares, self.seed, self.purpose = tuple(shares), seed, purpose
        self.likely = {outcome: _buckets_near(shares, count) for outcome, count in customers.items()}

    @property
    def request(self) -> Request:
        """The first pass."""
        key = "lottery numbers", self.shares, self.seed, self.purpose
        return Request(key, partial(self._count_and_fetch, self.likely), [])

    def _count_and_fetch(self, wanted: dict[str, np.ndarray], batch: Batch) -> dict[str, tuple[np.ndarray, Gathered]]:
        numbers = lottery_numbers(batch.key, self.seed, self.purpose)
        ever_bad = batch.ever_bad
        found = {}
        for outcome, of_rows in {"good": numbers[~ever_bad], "bad": numbers[ever_bad]}.items():
            of_customers = of_rows if batch.customer is None else np.unique(of_rows)
            bucket = np.asarray(of_customers >> np.uint64(64 - _BUCKET_BITS), dtype=np.intp)
            found[outcome] = np.bincount(bucket, minlength=_BUCKETS), Gathered([of_customers[wanted[outcome][bucket]]])
        return found

    def partition(self, rows: Rows[Batch]) -> Partition:
        found, is_fetched = rows.answer(self.request), self.likely
        needed = {outcome: np.isin(np.arange(_BUCKETS), self._places(found[outcome][0])[1]) for outcome in found}
        if any((needed[outcome] & ~is_fetched[outcome]).any() for outcome in found):
            found, is_fetched = rows.summarise(partial(self._count_and_fetch, needed), []), needed
        good, bad = (self._thresholds(is_fetched[outcome], *found[outcome]) for outcome in ("good", "bad"))
        return Partition(self.seed, self.purpose, good_thresholds=good, bad_thresholds=bad)

    def _places(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each threshold's rank among the customers, and its bucket."""
        ranks = np.round(np.cumsum(self.shares[:-1]) * counts.sum()).astype(int)
        return ranks, np.searchsorted(np.cumsum(counts), ranks, side="right")

    def _thresholds(self, is_fetched: np.ndarray, counts: np.ndarray, fetched: Gathered) -> np.ndarray:
        ranks, buckets = self._places(counts)
        not_fetched_below = np.concatenate([[0], np.cumsum(np.where(is_fetched, 0, counts))])
        # A rank beyond the last customer leaves the later parts without any.
        in_order = np.append(np.sort(np.concatenate(fetched.parts)), _LARGEST_NUMBER)
        thresholds: np.ndarray = in_order[ranks - not_fetched_below[buckets]]
        return thresholds


def _buckets_near(shares: Sequence[float], customers: int) -> np.ndarray:
    middles = (np.arange(_BUCKETS) + 0.5) / _BUCKETS
    distance = np.abs(middles[:, None] - np.cumsum(shares[:-1])).min(axis=1)
    near: np.ndarray = distance <= _REACH / math.sqrt(max(customers, 1)) + 1 / _BUCKETS
    return near
