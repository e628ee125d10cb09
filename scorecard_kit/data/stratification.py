"""Finding the thresholds that give each part of a `Partition` exactly its share of goods and of bads.

The thresholds are order statistics of the customers' lottery numbers, which may be too many to hold and sort. The
numbers are uniform, so each threshold lies close to its share of their range. One pass counts the numbers in buckets,
and fetches only those of the buckets near those places.
"""

import math
from collections.abc import Sequence

import numpy as np

from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.partition import Partition, lottery_numbers
from scorecard_kit.data.rows import Request, Rows

_BUCKET_BITS = 12
_BUCKETS = 2**_BUCKET_BITS
_LARGEST_NUMBER = np.uint64(2**64 - 1)
# Over the root of the customers. By the DKW inequality, a threshold lies further off less than once in 10^21.
_REACH = 5


class Stratification:
    """`customers` has the numbers of those who are always "good", and of the "bad" others."""

    def __init__(self, customers: dict[str, int], shares: Sequence[float], seed: int, purpose: str) -> None:
        self.shares, self.seed, self.purpose = tuple(shares), seed, purpose
        self.is_fetched = {outcome: _buckets_near(shares, count) for outcome, count in customers.items()}

    @property
    def request(self) -> Request:
        return Request(("lottery numbers", self.shares, self.seed, self.purpose), self._count_and_fetch, [])

    def _count_and_fetch(self, batch: Batch) -> dict[str, tuple[np.ndarray, Gathered]]:
        numbers = lottery_numbers(batch.key, self.seed, self.purpose)
        ever_bad = batch.ever_bad
        found = {}
        for outcome, of_rows in {"good": numbers[~ever_bad], "bad": numbers[ever_bad]}.items():
            of_customers = of_rows if batch.customer is None else np.unique(of_rows)
            bucket = np.asarray(of_customers >> np.uint64(64 - _BUCKET_BITS), dtype=np.intp)
            fetched = of_customers[self.is_fetched[outcome][bucket]]
            found[outcome] = np.bincount(bucket, minlength=_BUCKETS), Gathered([fetched])
        return found

    def partition(self, rows: Rows[Batch]) -> Partition:
        found = rows.answer(self.request)
        good, bad = (self._thresholds(outcome, *found[outcome]) for outcome in ("good", "bad"))
        return Partition(self.seed, self.purpose, good_thresholds=good, bad_thresholds=bad)

    def _thresholds(self, outcome: str, counts: np.ndarray, fetched: Gathered) -> np.ndarray:
        ranks = np.round(np.cumsum(self.shares[:-1]) * counts.sum()).astype(int)
        buckets = np.searchsorted(np.cumsum(counts), ranks, side="right")
        not_fetched_below = np.concatenate([[0], np.cumsum(np.where(self.is_fetched[outcome], 0, counts))])
        # A rank beyond the last customer leaves the later parts without any.
        in_order = np.append(np.sort(np.concatenate(fetched.parts)), _LARGEST_NUMBER)
        thresholds: np.ndarray = in_order[ranks - not_fetched_below[buckets]]
        return thresholds


def _buckets_near(shares: Sequence[float], customers: int) -> np.ndarray:
    middles = (np.arange(_BUCKETS) + 0.5) / _BUCKETS
    distance = np.abs(middles[:, None] - np.cumsum(shares[:-1])).min(axis=1)
    near: np.ndarray = distance <= _REACH / math.sqrt(max(customers, 1)) + 1 / _BUCKETS
    return near
