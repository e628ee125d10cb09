"""How well scores rank: Gini and KS with their intervals."""

import math

import numpy as np

from scorecard_kit.core.counts import gini, ks_gaps
from scorecard_kit.model.fitting import Z_95
from scorecard_kit.validation.scored import Scored

COLUMNS = ["auc", "gini", "gini_low", "gini_high", "gini_error", "ks", "ks_low", "ks_high", "ks_score"]


def _mean_influence(scored: Scored, of_goods: np.ndarray, of_bads: np.ndarray) -> list[np.ndarray]:
    """Each row's influence on (mean of `of_goods` among goods) + (mean of `of_bads` among bads)."""
    counts, tables = scored.counts, []
    for values, weights, rows in ((of_goods, counts.goods, counts.good_rows), (of_bads, counts.bads, counts.bad_rows)):
        unbiased = math.sqrt(rows.sum() / (rows.sum() - 1)) if rows.sum() > 1 else math.nan
        tables.append((values - weights @ values / weights.sum()) / weights.sum() * unbiased)
    return scored.by_row(*tables)


def auc_influence(scored: Scored) -> list[np.ndarray]:
    """DeLong's placement values: the share of the other class that each row outranks, ties counting half."""
    counts = scored.counts
    bads_below = (np.cumsum(counts.bads) - counts.bads / 2) / counts.bads.sum()
    goods_above = 1 - (np.cumsum(counts.goods) - counts.goods / 2) / counts.goods.sum()
    return _mean_influence(scored, bads_below, goods_above)


def discrimination(scored: Scored) -> dict[str, float]:
    """Gini with DeLong's 95% interval, and KS with the normal interval at the score where it is reached."""
    counts = scored.counts
    if counts.total.pure:
        return dict.fromkeys(COLUMNS, math.nan)
    value, error = gini(counts), 2 * math.sqrt(scored.variance(auc_influence(scored)))
    gaps = np.abs(ks_gaps(counts))
    widest = int(np.argmax(np.round(gaps, 12)))
    at_or_below = (np.arange(len(gaps)) <= widest).astype(float)
    ks_error = math.sqrt(scored.variance(_mean_influence(scored, -at_or_below, at_or_below)))
    gini_range = np.clip([value - Z_95 * error, value + Z_95 * error], -1, 1)
    ks_range = np.clip([gaps[widest] - Z_95 * ks_error, gaps[widest] + Z_95 * ks_error], 0, 1)
    figures = [(1 + value) / 2, value, *gini_range, error, gaps[widest], *ks_range, scored.scores[widest]]
    return dict(zip(COLUMNS, map(float, figures), strict=True))


def delong_test(first: Scored, second: Scored) -> dict[str, float]:
    """Two scores on the same rows: their Ginis, and DeLong's two-sided test of the difference."""
    ginis = gini(first.counts), gini(second.counts)
    influence = [a - b for a, b in zip(auc_influence(first), auc_influence(second), strict=True)]
    difference, error = ginis[0] - ginis[1], 2 * math.sqrt(first.variance(influence))
    z = difference / error if error > 1e-12 else math.copysign(math.inf, difference) if difference else 0.0
    return {
        "gini": ginis[0],
        "other_gini": ginis[1],
        "difference": difference,
        "ci_low": difference - Z_95 * error,
        "ci_high": difference + Z_95 * error,
        "z": z,
        "p_value": math.erfc(abs(z) / math.sqrt(2)),
    }
