"""Scores as counts, with the variances that every test starts from."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ByValue, Counts, count_by_value, ks_gaps
from scorecard_kit.data.batch import Batch, sum_by_customer
from scorecard_kit.data.sample import Sample

Group = tuple[str, str]  # "period" or "segment", and which
Score = Callable[[pd.DataFrame], np.ndarray]  # higher is safer; NaN where there is none
Groups = Callable[[Batch], Mapping[Group, np.ndarray]]  # the rows of each
ALL = ("all", "")


@dataclass(frozen=True, eq=False)
class Scored:
    scores: np.ndarray  # distinct, ascending
    counts: Counts
    auc_variance: float
    ks_variance: float
    excess_variance: float  # of bads less expected bads
    inflation: float  # of that variance, by repeated customers

    @classmethod
    def of(cls, sample: Sample, score: Score, columns: Sequence[str]) -> "Scored":
        return with_variances(sample, score, columns, {ALL: by_score(sample, score, columns)})[ALL]


def by_score(sample: Sample, score: Score, columns: Sequence[str]) -> ByValue:
    def summary(batch: Batch) -> ByValue:
        scores = score(batch.frame)
        known = ~np.isnan(scores)
        return ByValue(
            *count_by_value([(scores[known], batch.bad[known], None if batch.weight is None else batch.weight[known])])
        )

    return sample.summarise(summary, columns)


def _on_means(counts: Counts, of_goods: np.ndarray, of_bads: np.ndarray) -> np.ndarray:
    """A good's and a bad's influence, by score, on (mean `of_goods` among goods) + (mean `of_bads` among bads)."""
    tables = np.full((2, len(counts)), math.nan)
    for table, values, weights, rows in zip(
        tables, (of_goods, of_bads), counts.sums[:2], counts.sums[2:4].sum(axis=1), strict=True
    ):
        if rows > 1:
            table[:] = (values - weights @ values / weights.sum()) / weights.sum() * math.sqrt(rows / (rows - 1))
    return tables


def auc_influence(counts: Counts) -> np.ndarray:
    """From DeLong's placement values: the share of the other class that each row outranks, ties counting half."""
    with np.errstate(invalid="ignore"):
        goods_below, bads_below = ((np.cumsum(side) - side / 2) / side.sum() for side in counts.sums[:2])
    return _on_means(counts, bads_below, 1 - goods_below)


def widest_gap(counts: Counts) -> int:
    return int(np.argmax(np.round(np.abs(ks_gaps(counts)), 12)))


def _influences(counts: Counts, risk: np.ndarray) -> np.ndarray:
    at_or_below = (np.arange(len(counts)) <= widest_gap(counts)).astype(float)
    residual = np.array([-risk, 1 - risk]) - (counts.total.bad_rate - counts.share @ risk)
    return np.array([auc_influence(counts), _on_means(counts, -at_or_below, at_or_below), residual])


def row_influence(table: np.ndarray, scores: np.ndarray, rows: Batch, score: np.ndarray) -> np.ndarray:
    """Each row's weighted entry of a table by outcome and score."""
    entries = table[..., rows.bad.astype(int), np.searchsorted(scores, score)]
    return entries if rows.weight is None else entries * rows.weight


def with_variances(
    sample: Sample,
    score: Score,
    columns: Sequence[str],
    counted: Mapping[Group, ByValue],
    groups: Groups = lambda batch: {ALL: np.ones(len(batch.bad), dtype=bool)},
    risk: Callable[[np.ndarray], np.ndarray] = np.zeros_like,
) -> dict[Group, Scored]:
    """The counts give the variances, unless customers repeat. Then one more pass makes each customer one draw."""
    tables = {key: _influences(each.counts, risk(each.values.astype(float))) for key, each in counted.items()}
    variances = apart = {
        key: (tables[key] ** 2 * each.counts.sums[4:]).sum(axis=(1, 2)) for key, each in counted.items()
    }

    def by_customer(batch: Batch) -> dict[Group, np.ndarray]:
        scores, bare, found = score(batch.frame), batch.without_frame(), {}
        for key, mask in groups(batch).items():
            rows = bare.take(mask)
            influence = row_influence(tables[key], counted[key].values, rows, scores[mask])
            found[key] = (sum_by_customer(influence.T, rows.customer) ** 2).sum(axis=0)
        return found

    if sample.customers < sample.rows:
        variances = sample.summarise(by_customer, columns)
    scored = {}
    for key, each in counted.items():
        auc, ks, excess = map(float, variances[key])
        scored[key] = Scored(
            each.values, each.counts, auc, ks, excess, max(excess / apart[key][2], 1) if apart[key][2] > 0 else 1.0
        )
    return scored
