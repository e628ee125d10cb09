"""Whether predicted PDs match observed bad rates."""

import math
import warnings

import numpy as np
from scipy.special import chdtrc, expit, logit

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, ratio
from scorecard_kit.validation.bands import count_bands, mean_by_band
from scorecard_kit.validation.chance import effective_accounts, two_sided_p_value, variance_of_bads
from scorecard_kit.validation.scored import Scored
from scorecard_kit.validation.scorer import Scorer

COLUMNS = [
    "mean_pd",
    "calibration_p_value",
    "brier",
    "hosmer_lemeshow",
    "hosmer_lemeshow_p_value",
    "band_gap",
    "slope",
    "intercept",
    "slope_p_value",
    "bads_at_zero_pd",
]


def calibration(scored: Scored, scorer: Scorer, bands: Bins, fitted_here: bool) -> dict[str, float]:
    """`fitted_here` says that the PDs were fitted on these rows. Every figure is NaN for a score without PDs."""
    if not scorer.has_pd:
        return dict.fromkeys(COLUMNS, math.nan)
    counts, pds = scored.counts, scorer.pds(scored.scores)
    line = _slope_and_intercept(counts, pds)
    return {
        "mean_pd": float(counts.share @ pds),
        "calibration_p_value": _p_value_of_the_level(scored, pds),
        "brier": float((counts.goods @ pds**2 + counts.bads @ (1 - pds) ** 2) / counts.total.count),
        **_hosmer_lemeshow(scored, pds, bands, fitted_here),
        **line,
        "slope_p_value": _p_value_of_the_slope(scored, pds, line["intercept"]),
        "bads_at_zero_pd": float(counts.bad_rows[pds == 0].sum()),
    }


def _p_value_of_the_level(scored: Scored, pds: np.ndarray) -> float:
    """The two-sided test of the bads against the sum of the PDs."""
    counts, total = scored.counts, scored.counts.total
    variance = variance_of_bads(counts, pds, scored.weight_ratio).sum() * scored.inflation / total.count**2
    return two_sided_p_value(float(total.bad_rate), float(counts.share @ pds), float(variance))


def _p_value_of_the_slope(scored: Scored, pds: np.ndarray, intercept: float) -> float:
    """The score test of a slope of 1. The PDs are first moved to the right level, so that a level is no slope."""
    has_log_odds = (pds > 0) & (pds < 1)
    if math.isnan(intercept):
        return math.nan
    counts, log_odds = scored.counts[has_log_odds], logit(pds[has_log_odds])
    at_level = expit(log_odds + intercept)
    centred = log_odds - np.average(log_odds, weights=counts.count * at_level * (1 - at_level))
    variance = float(variance_of_bads(counts, at_level, scored.weight_ratio) @ centred**2) * scored.inflation
    score = float((counts.bads - counts.count * at_level) @ centred)
    return math.erfc(abs(score) / math.sqrt(2 * variance)) if variance > 1e-12 * counts.total.count else math.nan


def _hosmer_lemeshow(scored: Scored, pds: np.ndarray, bands: Bins, fitted_here: bool) -> dict[str, float]:
    by_band, expected = count_bands(bands, scored.scores, scored.counts), mean_by_band(bands, scored, pds)
    accounts = effective_accounts(by_band, expected, scored.weight_ratio, scored.inflation)
    squared_gaps = accounts * (by_band.bad_rate - expected) ** 2
    statistic = float(np.nansum(ratio(squared_gaps, expected * (1 - expected))))
    degrees_of_freedom = int((by_band.rows > 0).sum()) - (2 if fitted_here else 0)
    p_value = float(chdtrc(degrees_of_freedom, statistic)) if degrees_of_freedom > 0 else math.nan
    mean_gap = np.nansum(by_band.share * np.abs(by_band.bad_rate - expected))
    band_gap = float(ratio(mean_gap, scored.counts.share @ pds))
    return {"hosmer_lemeshow": statistic, "hosmer_lemeshow_p_value": p_value, "band_gap": band_gap}


def _slope_and_intercept(counts: Counts, pds: np.ndarray) -> dict[str, float]:
    """The slope of the outcome on the PDs' log-odds, and the intercept that they need with the slope held at 1.

    A PD of exactly 0 or 1 has no log-odds, and its rows are left out.
    """
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    has_log_odds = (pds > 0) & (pds < 1)
    counts, log_odds = counts[has_log_odds], logit(pds[has_log_odds])
    if not (counts.good_rows.any() and counts.bad_rows.any()):
        return {"slope": math.nan, "intercept": math.nan}
    of_goods, of_bads = log_odds[counts.good_rows > 0], log_odds[counts.bad_rows > 0]
    classes_overlap = of_goods.max() > of_bads.min() and of_bads.max() > of_goods.min()
    ones = np.ones((len(counts), 1))
    options = {"family": Binomial(), "var_weights": counts.share * counts.rows.sum()}
    slope = math.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # few distinct scores can be fitted exactly, which it takes for separation
        if classes_overlap:
            slope = GLM(counts.bad_rate, np.column_stack([ones, log_odds]), **options).fit().params[1]
        intercept = GLM(counts.bad_rate, ones, offset=log_odds, **options).fit().params[0]
    return {"slope": float(slope), "intercept": float(intercept)}
