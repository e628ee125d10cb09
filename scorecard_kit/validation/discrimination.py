"""How well scores rank: Gini, KS and divergence, and the test for a drop in Gini."""

import math
from collections.abc import Mapping

import numpy as np

from scorecard_kit.core.counts import gini, ks_gaps
from scorecard_kit.model.fitting import Z_95
from scorecard_kit.validation.scored import Scored, widest_gap

COLUMNS = ["auc", "gini", "gini_low", "gini_high", "gini_error", "ks", "ks_low", "ks_high", "ks_score", "divergence"]


def discrimination(scored: Scored) -> dict[str, float]:
    """Gini with DeLong's 95% interval, KS with the normal interval at the score where it is reached, and divergence."""
    counts = scored.counts
    if counts.total.pure:
        return dict.fromkeys(COLUMNS, math.nan)
    coefficient, gini_error = gini(counts), 2 * math.sqrt(scored.auc_variance)
    widest = widest_gap(counts)
    ks, ks_error = float(abs(ks_gaps(counts)[widest])), math.sqrt(scored.ks_variance)
    gini_low, gini_high = _interval(coefficient, gini_error, lowest=-1)
    ks_low, ks_high = _interval(ks, ks_error, lowest=0)
    return {
        "auc": (1 + coefficient) / 2,
        "gini": coefficient,
        "gini_low": gini_low,
        "gini_high": gini_high,
        "gini_error": gini_error,
        "ks": ks,
        "ks_low": ks_low,
        "ks_high": ks_high,
        "ks_score": float(scored.scores[widest]),
        "divergence": _divergence(scored),
    }


def _interval(value: float, error: float, lowest: float) -> tuple[float, float]:
    low, high = np.clip([value - Z_95 * error, value + Z_95 * error], lowest, 1)
    return float(low), float(high)


def _divergence(scored: Scored) -> float:
    """The squared gap between the mean scores of goods and bads, over the mean of their variances."""
    means, variances = [], []
    for weights in (scored.counts.goods, scored.counts.bads):
        means.append(np.average(scored.scores, weights=weights))
        variances.append(np.average((scored.scores - means[-1]) ** 2, weights=weights))
    spread = sum(variances) / 2
    return float((means[0] - means[1]) ** 2 / spread) if spread > 0 else math.nan


def drop_p_value(before: Mapping[str, float], after: Mapping[str, float], allowed: float = 0.0) -> float:
    """The one-sided test that Gini has fallen by more than `allowed` between two independent samples."""
    excess = before["gini"] - after["gini"] - allowed
    error = math.hypot(before["gini_error"], after["gini_error"])
    return float(excess <= 0) if error == 0 else math.erfc(excess / error / math.sqrt(2)) / 2
