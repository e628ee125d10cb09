"""Finding the thresholds that give each part of a `Partition` exactly its share of goods and of bads.

The thresholds are order statistics of the customers' lottery numbers, which may be too many to hold and sort. So a
first pass counts the numbers in buckets, and a second fetches only those of the buckets in which a threshold lies.
"""

from collections.abc import Sequence

import numpy as np

from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.partition import Partition, lottery_numbers
from scorecard_kit.data.rows import Rows

_BUCKET_BITS = 12
_BUCKETS = 2**_BUCKET_BITS
_LARGEST_NUMBER = np.uint64(2**64 - 1)


def stratified_partition(sample: Rows[Batch], shares: Sequence[float], seed: int, purpose: str) -> Partition:
    def numbers_by_outcome(batch: Batch) -> dict[str, np.ndarray]:
        numbers = lottery_numbers(batch.key, seed, purpose)
        ever_bad = batch.ever_bad
        by_outcome = {"good": numbers[~ever_bad], "bad": numbers[ever_bad]}
        if batch.customer is None:
            return by_outcome
        return {outcome: np.unique(repeated) for outcome, repeated in by_outcome.items()}

    def count_by_bucket(batch: Batch) -> dict[str, np.ndarray]:
        return {
            outcome: np.bincount(_bucket_of(numbers), minlength=_BUCKETS)
            for outcome, numbers in numbers_by_outcome(batch).items()
        }

    searches = {outcome: _Search(counts, shares) for outcome, counts in sample.summarise(count_by_bucket, []).items()}

    def fetch_candidates(batch: Batch) -> dict[str, Gathered]:
        return {
            outcome: Gathered([searches[outcome].candidates_among(numbers)])
            for outcome, numbers in numbers_by_outcome(batch).items()
        }

    candidates = sample.summarise(fetch_candidates, [])
    thresholds = {outcome: search.thresholds(candidates[outcome].parts) for outcome, search in searches.items()}
    return Partition(seed, purpose, good_thresholds=thresholds["good"], bad_thresholds=thresholds["bad"])


class _Search:
    """For the thresholds of one outcome, from its count of customers in each bucket."""

    def __init__(self, counts: np.ndarray, shares: Sequence[float]) -> None:
        ranks = np.round(np.cumsum(shares[:-1]) * counts.sum()).astype(int)
        buckets = np.searchsorted(np.cumsum(counts), ranks, side="right")
        self._is_wanted = np.isin(np.arange(_BUCKETS), buckets)
        not_fetched = np.where(self._is_wanted, 0, counts)
        not_fetched_below = np.concatenate([[0], np.cumsum(not_fetched)])
        self._ranks_among_candidates = ranks - not_fetched_below[buckets]

    def candidates_among(self, numbers: np.ndarray) -> np.ndarray:
        return np.asarray(numbers[self._is_wanted[_bucket_of(numbers)]])

    def thresholds(self, candidates: Sequence[np.ndarray]) -> np.ndarray:
        # A rank beyond the last customer leaves the later parts without any.
        in_order = np.append(np.sort(np.concatenate(candidates)), _LARGEST_NUMBER)
        thresholds: np.ndarray = in_order[self._ranks_among_candidates]
        return thresholds


def _bucket_of(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(numbers >> np.uint64(64 - _BUCKET_BITS), dtype=np.intp)
