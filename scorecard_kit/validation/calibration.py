"""Whether predicted PDs match observed bad rates."""

import math
import warnings

import numpy as np

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, ratio
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.validation.bands import count_bands, mean_by_band
from scorecard_kit.validation.scored import Scored

COLUMNS = [
    "mean_pd",
    "calibration_p_value",
    "brier",
    "hosmer_lemeshow",
    "hosmer_lemeshow_p_value",
    "slope",
    "intercept",
]


def effective_rows(counts: Counts, inflation: float = 1.0) -> np.ndarray:
    """How many independent, unweighted rows would make each bad rate as certain as it is."""
    kish = ratio(counts.count**2, counts.sums[4:].sum(axis=0))
    return np.round(np.where(counts.pure, kish, ratio(counts.count, counts.design_effect)) / inflation, 8)


def calibration(scored: Scored, scaling: Scaling, bands: Bins, fitted_here: bool) -> dict[str, float]:
    """`fitted_here` is true for development, where Hosmer and Lemeshow's test has two degrees of freedom fewer."""
    from scipy.special import chdtrc

    if not scaling.known:
        return dict.fromkeys(COLUMNS, math.nan)
    counts, risk = scored.counts, scaling.probability_of_default(scored.scores)
    total = counts.total
    excess = float(total.bads - counts.count @ risk)
    # What the card implies for independent rows of equal weight, or else what the rows themselves show.
    variance = float(counts.count @ (risk * (1 - risk)) * total.count / total.rows)
    if not total.pure and abs(effective_rows(total, scored.inflation) / total.rows - 1) > 1e-7:
        variance = scored.excess_variance
    p_value = math.erfc(abs(excess) / math.sqrt(2 * variance)) if variance > 0 else float(excess == 0)

    by_band, expected = count_bands(bands, scored.scores, counts), mean_by_band(bands, scored.scores, counts, risk)
    terms = ratio(
        effective_rows(by_band, scored.inflation) * (by_band.bad_rate - expected) ** 2, expected * (1 - expected)
    )
    statistic, freedom = float(np.nansum(terms)), int((by_band.rows > 0).sum()) - 2 * fitted_here
    figures = [
        counts.share @ risk,
        p_value,
        (counts.goods @ risk**2 + counts.bads @ (1 - risk) ** 2) / total.count,
        statistic,
        chdtrc(freedom, statistic) if freedom > 0 else math.nan,
        *_slope_and_intercept(counts, (scaling.offset - scored.scores) / scaling.factor),
    ]
    return dict(zip(COLUMNS, map(float, figures), strict=True))


def _slope_and_intercept(counts: Counts, log_odds: np.ndarray) -> tuple[float, float]:
    """The slope of the outcome on the card's log-odds, and the intercept that it needs with the slope held at 1."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    if counts.total.pure:
        return math.nan, math.nan
    of_goods, of_bads = log_odds[counts.good_rows > 0], log_odds[counts.bad_rows > 0]
    overlap = of_goods.max() > of_bads.min() and of_bads.max() > of_goods.min()
    ones, options = np.ones((len(counts), 1)), {"family": Binomial(), "var_weights": counts.share * counts.rows.sum()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # few distinct scores can be fitted exactly, which it takes for separation
        slope = (
            GLM(counts.bad_rate, np.column_stack([ones, log_odds]), **options).fit().params[1] if overlap else math.nan
        )
        return slope, GLM(counts.bad_rate, ones, offset=log_odds, **options).fit().params[0]
