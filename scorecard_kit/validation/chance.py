"""How far the bads of a group of rows can stray from their PDs by chance.

Every variance here is that under the PDs, and not the one that the rows show. A group that happens to have few heavy
bads shows both too few bads and too small a variance.
"""

import math

import numpy as np
from scipy.special import betainc

from scorecard_kit.core.counts import Counts, ratio

_SURELY_DIFFERENT = 4  # standard errors
_MANY = 100  # expected bads and goods, from which the normal tail is used


def bad_weight_ratio(total: Counts) -> float:
    """A bad's mean weight over a good's, if the sampling went by the outcome; and 1 if they differ only by chance."""
    if total.pure:
        return 1.0
    of_goods, of_bads = float(total.goods / total.good_rows), float(total.bads / total.bad_rows)
    deviations = total.squared_weights - total.goods * of_goods - total.bads * of_bads
    error = math.sqrt(max(float(deviations / total.rows), 0) * float(1 / total.good_rows + 1 / total.bad_rows))
    differs = abs(of_bads - of_goods) > max(_SURELY_DIFFERENT * error, 1e-9 * of_goods)
    return of_bads / of_goods if differs else 1.0


def variance_of_bads(counts: Counts, pds: np.ndarray, weight_ratio: float) -> np.ndarray:
    """Of the weighted bads in each class, for independent rows. Without weights it is rows * PD * (1 - PD)."""
    squared_weights_as_goods = counts.good_squares + counts.bad_squares / weight_ratio
    variance: np.ndarray = squared_weights_as_goods * pds * (1 - pds) * ((1 - pds) * weight_ratio + pds)
    return variance


def effective_accounts(counts: Counts, pds: np.ndarray, weight_ratio: float, inflation: float) -> np.ndarray:
    """How many independent, unweighted rows would make each class's bad rate as certain as it is."""
    squared_weights_as_goods = counts.good_squares + counts.bad_squares / weight_ratio
    design_effect = squared_weights_as_goods * ((1 - pds) * weight_ratio + pds) * inflation
    return np.round(ratio(counts.count**2, design_effect), 8)


def two_sided_p_value(bad_rate: float, mean_pd: float, variance: float) -> float:
    """For a bad rate with this variance: the binomial tail where bads are few, and otherwise the normal one."""
    if not variance > 0:
        return float(bad_rate == mean_pd)
    accounts = mean_pd * (1 - mean_pd) / variance
    if accounts * min(mean_pd, 1 - mean_pd) >= _MANY:
        return math.erfc(abs(bad_rate - mean_pd) / math.sqrt(2 * variance))
    bads = accounts * bad_rate
    at_least = float(betainc(bads, accounts - bads + 1, mean_pd)) if bads > 0 else 1.0
    at_most = float(betainc(accounts - bads, bads + 1, 1 - mean_pd)) if bads < accounts else 1.0
    return min(2 * min(at_least, at_most), 1.0)
