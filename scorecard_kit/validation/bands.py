"""Tables by score band: gains, the points of the curves, and the histogram."""

import math

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, ks_gaps, ratio, stability_terms
from scorecard_kit.validation.axis import ScoreAxis
from scorecard_kit.validation.baseline import Baseline
from scorecard_kit.validation.scored import Scored

_CURVE_POINTS, _HISTOGRAM_BARS = 100, 20


def band_of(bands: Bins, scores: np.ndarray) -> np.ndarray:
    return bands.assign(pd.Series(scores, dtype=float))


def count_bands(bands: Bins, scores: np.ndarray, counts: Counts) -> Counts:
    return counts.regroup(band_of(bands, scores), bands.regular)


def mean_by_band(bands: Bins, scored: Scored, values: np.ndarray) -> np.ndarray:
    """The weighted mean of `values`, which has one for each distinct score."""
    band, weight = band_of(bands, scored.scores), scored.counts.count
    return ratio(np.bincount(band, weight * values, bands.regular), np.bincount(band, weight, bands.regular))


def gains_table(baseline: Baseline, bands: Bins, scored: Scored) -> pd.DataFrame:
    """A row for each band, riskiest first."""
    counts = count_bands(bands, scored.scores, scored.counts)
    expected = count_bands(bands, baseline.scores, baseline.counts)
    return pd.DataFrame(
        {
            "band": baseline.scorer.axis.band_labels(bands),
            "count": counts.count,
            "share": counts.share,
            "goods": counts.goods,
            "bads": counts.bads,
            "bad_rate": counts.bad_rate,
            "mean_pd": mean_by_band(bands, scored, baseline.scorer.pds(scored.scores)),
            "cumulative_share": np.cumsum(counts.share),
            "cumulative_goods": np.cumsum(counts.goods) / counts.goods.sum(),
            "cumulative_bads": np.cumsum(counts.bads) / counts.bads.sum(),
            "ks": np.round(np.abs(ks_gaps(counts)), 15),
            "lift": counts.bad_rate / counts.total.bad_rate,
            "psi": stability_terms(expected, counts),
        }
    )


def curve_points(axis: ScoreAxis, scored: Scored) -> pd.DataFrame:
    """The shares at each score or a riskier one, for ROC, CAP and KS charts, thinned to about 100 points."""
    counts = scored.counts
    table = pd.DataFrame({"score": axis.shown(scored.scores)})
    for name, weights in (("share", counts.count), ("goods", counts.goods), ("bads", counts.bads)):
        table[f"cumulative_{name}"] = np.cumsum(weights) / weights.sum()
    progress = (table["cumulative_goods"] + table["cumulative_bads"]) / 2
    evenly_spaced = np.searchsorted(progress, np.arange(_CURVE_POINTS) / _CURVE_POINTS)
    widest_gap = int(np.abs(ks_gaps(counts)).argmax())
    return table.iloc[sorted({0, len(table) - 1, widest_gap, *evenly_spaced})].reset_index(drop=True)


def score_distribution(baseline: Baseline) -> pd.DataFrame:
    """The shares of the baseline's goods and bads, by grade or in bands of one round width."""
    axis = baseline.scorer.axis
    bands = axis.grade_bands or _bands_of_equal_width(baseline)
    counts = count_bands(bands, baseline.scores, baseline.counts)
    return pd.DataFrame(
        {
            "band": axis.band_labels(bands),
            "good_share": counts.goods / counts.goods.sum(),
            "bad_share": counts.bads / counts.bads.sum(),
        }
    )


def _bands_of_equal_width(baseline: Baseline) -> Bins:
    """The end bands are open."""
    low, high = baseline.quantiles(0.002, 0.998)
    decimals = baseline.scorer.axis.decimals
    if decimals is None:
        decimals = 0 if (baseline.scores % 1 == 0).all() else 9
    rough_width = max((high - low) / _HISTOGRAM_BARS, 10.0**-decimals)
    unit = 10.0 ** math.floor(math.log10(rough_width))
    width = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= rough_width)
    steps = range(math.floor(low / width) + 1, math.floor(high / width) + 1)
    return Bins("score", "numeric", cuts=tuple(round(step * width, 9) for step in steps))
