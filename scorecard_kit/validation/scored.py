"""A sample's scores, with the counts and variances that every measure starts from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts, count_by_value
from scorecard_kit.data.batch import sum_by_customer
from scorecard_kit.data.sample import Sample


@dataclass(frozen=True, eq=False)
class ScoredBatch:
    score: np.ndarray  # higher is safer
    bad: np.ndarray
    weight: np.ndarray | None
    customer: np.ndarray | None

    def take(self, rows: np.ndarray) -> "ScoredBatch":
        weight, customer = (None if part is None else part[rows] for part in (self.weight, self.customer))
        return ScoredBatch(self.score[rows], self.bad[rows], weight, customer)


@dataclass(frozen=True, eq=False)
class Scored:
    batches: Sequence[ScoredBatch]

    @classmethod
    def of(cls, sample: Sample, score: Callable[[pd.DataFrame], np.ndarray]) -> "Scored":
        return cls([ScoredBatch(score(b.frame), b.bad, b.weight, b.customer) for b in sample.batches()])

    @cached_property
    def _by_score(self) -> tuple[np.ndarray, Counts]:
        return count_by_value((batch.score, batch.bad, batch.weight) for batch in self.batches)

    @property
    def scores(self) -> np.ndarray:
        """The distinct scores, ascending."""
        return self._by_score[0]

    @property
    def counts(self) -> Counts:
        return self._by_score[1]

    @property
    def repetition(self) -> float:
        """The mean, over rows, of how many rows their customer has."""
        sizes = np.concatenate([sum_by_customer(np.ones(len(batch.bad)), batch.customer) for batch in self.batches])
        return float(sizes @ sizes / sizes.sum())

    def where(self, masks: Sequence[np.ndarray]) -> "Scored":
        return Scored([batch.take(mask) for batch, mask in zip(self.batches, masks, strict=True)])

    def by_row(self, if_good: np.ndarray, if_bad: np.ndarray) -> list[np.ndarray]:
        """For each row, the value that its score and outcome have in these tables by score."""
        places = [np.searchsorted(self.scores, batch.score) for batch in self.batches]
        return [np.where(b.bad, if_bad[place], if_good[place]) for b, place in zip(self.batches, places, strict=True)]

    def variance(self, influence: Sequence[np.ndarray]) -> float:
        """The variance of a statistic from each row's influence on it per unit of weight. A customer is one draw."""
        variance = 0.0
        for batch, rows in zip(self.batches, influence, strict=True):
            customers = sum_by_customer(rows if batch.weight is None else rows * batch.weight, batch.customer)
            variance += float(customers @ customers)
        return variance
