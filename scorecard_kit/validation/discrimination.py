"""How well scores rank: Gini, KS and divergence, and the tests between two Ginis."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from scorecard_kit.core.counts import gini, ks_gaps
from scorecard_kit.data.batch import Batch, sum_by_customer
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import Z_95
from scorecard_kit.validation.scored import Score, Scored, auc_influence, by_score, row_influence, widest_gap

COLUMNS = ["auc", "gini", "gini_low", "gini_high", "gini_error", "ks", "ks_low", "ks_high", "ks_score", "divergence"]


def discrimination(scored: Scored) -> dict[str, float]:
    """Gini with DeLong's 95% interval, KS with the normal interval at the score where it is reached, and divergence."""
    counts = scored.counts
    if counts.total.pure:
        return dict.fromkeys(COLUMNS, math.nan)
    value, error, widest = gini(counts), 2 * math.sqrt(scored.auc_variance), widest_gap(counts)
    gap, ks_error = abs(ks_gaps(counts)[widest]), math.sqrt(scored.ks_variance)
    gini_range = np.clip([value - Z_95 * error, value + Z_95 * error], -1, 1)
    ks_range = np.clip([gap - Z_95 * ks_error, gap + Z_95 * ks_error], 0, 1)
    means = [np.average(scored.scores, weights=side) for side in counts.sums[:2]]
    spread = (
        sum(
            np.average((scored.scores - mean) ** 2, weights=side)
            for mean, side in zip(means, counts.sums, strict=False)
        )
        / 2
    )
    divergence = (means[0] - means[1]) ** 2 / spread if spread > 0 else math.nan
    figures = [(1 + value) / 2, value, *gini_range, error, gap, *ks_range, scored.scores[widest], divergence]
    return dict(zip(COLUMNS, map(float, figures), strict=True))


def drop_p_value(before: Mapping[str, float], after: Mapping[str, float], allowed: float = 0.0) -> float:
    """The one-sided test that Gini has fallen by more than `allowed` between two independent samples."""
    excess, error = before["gini"] - after["gini"] - allowed, math.hypot(before["gini_error"], after["gini_error"])
    return float(excess <= 0) if error == 0 else math.erfc(excess / error / math.sqrt(2)) / 2


def delong_test(sample: Sample, first: Score, second: Score, columns: Sequence[str]) -> dict[str, float]:
    """Two scores that the same rows have: their Ginis, and DeLong's two-sided test of the difference."""
    counted = [by_score(sample, score, columns) for score in (first, second)]
    tables = [auc_influence(each.counts) for each in counted]

    def variance(batch: Batch) -> float:
        scores = first(batch.frame), second(batch.frame)
        known = ~np.isnan(scores[0])
        rows = batch.without_frame().take(known)
        one, other = (row_influence(tables[k], counted[k].values, rows, scores[k][known]) for k in (0, 1))
        return float((sum_by_customer(one - other, rows.customer) ** 2).sum())

    ginis = [gini(each.counts) for each in counted]
    difference, error = ginis[0] - ginis[1], 2 * math.sqrt(sample.summarise(variance, columns))
    z = difference / max(error, 1e-12)
    return {
        "rows": int(counted[0].counts.rows.sum()),
        "gini": ginis[0],
        "other_gini": ginis[1],
        "difference": difference,
        "ci_low": difference - Z_95 * error,
        "ci_high": difference + Z_95 * error,
        "z": z,
        "p_value": math.erfc(abs(z) / math.sqrt(2)),
    }
