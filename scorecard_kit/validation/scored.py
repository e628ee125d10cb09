"""Scores as counts, with the variances that every test starts from.

A row's influence is how far it moves a figure. It depends only on the row's outcome and score, so a table of two rows
by the distinct scores holds every row's, and a figure's variance is the sum of the squared influences.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ByValue, Counts, count_by_value, ks_gaps
from scorecard_kit.data.batch import Batch, sum_by_customer
from scorecard_kit.data.effective_size import Repeats
from scorecard_kit.data.sample import Sample
from scorecard_kit.validation.chance import bad_weight_ratio
from scorecard_kit.validation.groups import ALL, Group, Grouping

Score = Callable[[pd.DataFrame], np.ndarray]  # higher is safer; NaN where there is none


@dataclass(frozen=True, eq=False)
class Scored:
    scores: np.ndarray  # distinct, ascending
    counts: Counts
    auc_variance: float
    ks_variance: float
    inflation: float  # of the variance of the bads, by repeated customers
    share_inflation: float  # of the variance of the share in a band or a bin, by the same
    weight_ratio: float  # the whole sample's `bad_weight_ratio`

    @classmethod
    def of(cls, sample: Sample, score: Score, columns: Sequence[str]) -> "Scored":
        return with_variances(sample, score, columns, {ALL: by_score(sample, score, columns)}, Grouping())[ALL]


def count_scores(scores: np.ndarray, batch: Batch, rows: np.ndarray | slice) -> ByValue:
    """The goods and bads at each distinct score, among these rows of the batch."""
    weight = None if batch.weight is None else batch.weight[rows]
    return ByValue(*count_by_value([(scores[rows], batch.bad[rows], weight)]))


def by_score(sample: Sample, score: Score, columns: Sequence[str]) -> ByValue:
    """Rows without a score are left out."""

    def summary(batch: Batch) -> ByValue:
        scores = score(batch.frame)
        return count_scores(scores, batch, ~np.isnan(scores))

    return sample.summarise(summary, columns)


def _influence_on_means(counts: Counts, of_goods: np.ndarray, of_bads: np.ndarray) -> np.ndarray:
    """A good's and a bad's influence, by score, on (mean `of_goods` among goods) + (mean `of_bads` among bads)."""

    def on_mean(values: np.ndarray, weights: np.ndarray, rows: float) -> np.ndarray:
        if rows <= 1:
            return np.full(len(values), math.nan)
        deviations = values - weights @ values / weights.sum()
        influence: np.ndarray = deviations / weights.sum() * math.sqrt(rows / (rows - 1))
        return influence

    return np.array(
        [on_mean(of_goods, counts.goods, counts.good_rows.sum()), on_mean(of_bads, counts.bads, counts.bad_rows.sum())]
    )


def auc_influence(counts: Counts) -> np.ndarray:
    """From DeLong's placement values: the share of the other class that each row outranks, ties counting half."""
    with np.errstate(invalid="ignore"):
        goods_below, bads_below = ((np.cumsum(side) - side / 2) / side.sum() for side in (counts.goods, counts.bads))
    return _influence_on_means(counts, bads_below, 1 - goods_below)


def _variance(influence: np.ndarray, counts: Counts) -> float:
    """For independent rows."""
    of_good, of_bad = influence
    return float(of_good**2 @ counts.good_squares + of_bad**2 @ counts.bad_squares)


def auc_variance(counts: Counts) -> float:
    return _variance(auc_influence(counts), counts)


def widest_gap(counts: Counts) -> int:
    return int(np.argmax(np.round(np.abs(ks_gaps(counts)), 12)))


def _influences(counts: Counts, pds: np.ndarray) -> np.ndarray:
    """On the AUC, on KS, and on the excess of bads over the PDs."""
    at_or_below = (np.arange(len(counts)) <= widest_gap(counts)).astype(float)
    mean_residual = counts.total.bad_rate - counts.share @ pds
    on_excess = np.array([-pds, 1 - pds]) - mean_residual
    return np.array([auc_influence(counts), _influence_on_means(counts, -at_or_below, at_or_below), on_excess])


def row_influence(table: np.ndarray, distinct_scores: np.ndarray, rows: Batch, scores: np.ndarray) -> np.ndarray:
    """Each row's weighted entry of a table by outcome and score."""
    entries = table[..., rows.bad.astype(int), np.searchsorted(distinct_scores, scores)]
    return entries if rows.weight is None else np.multiply(entries, rows.weight)


def with_variances(
    sample: Sample,
    score: Score,
    columns: Sequence[str],
    counted: Mapping[Group, ByValue],
    grouping: Grouping,
    pds: Callable[[np.ndarray], np.ndarray] = np.zeros_like,
) -> dict[Group, Scored]:
    """The counts give the variances, unless customers repeat. Then one more pass makes each customer one draw."""
    tables = {group: _influences(each.counts, pds(each.values.astype(float))) for group, each in counted.items()}
    if_independent = {
        group: np.array([_variance(table, each.counts) for table in tables[group]]) for group, each in counted.items()
    }

    def by_customer(batch: Batch) -> dict[Group, tuple[np.ndarray, Repeats]]:
        scores, bare_batch = score(batch.frame), batch.without_frame()
        variances = {}
        for group, mask in grouping.rows_by_group(batch, ~np.isnan(scores)).items():
            rows = bare_batch.take(mask)
            influence = row_influence(tables[group], counted[group].values, rows, scores[mask])
            variances[group] = (sum_by_customer(influence.T, rows.customer) ** 2).sum(axis=0), Repeats.of(rows)
        return variances

    variances = {group: (each, Repeats(1, 1)) for group, each in if_independent.items()}
    if sample.customers < sample.rows:
        variances = sample.summarise(by_customer, columns)
    weight_ratio = bad_weight_ratio(sample.totals)
    scored = {}
    for group, each in counted.items():
        of_figures, repeats = variances[group]
        of_auc, of_ks, of_excess = map(float, of_figures)
        *_, of_independent_excess = if_independent[group]
        inflation = max(of_excess / of_independent_excess, 1) if of_independent_excess > 0 else 1.0
        scored[group] = Scored(each.values, each.counts, of_auc, of_ks, inflation, repeats.inflation, weight_ratio)
    return scored
