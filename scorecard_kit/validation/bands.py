"""Score bands fixed on development, and the gains table on them."""

import math

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, ks_gaps, ratio, stability_terms
from scorecard_kit.core.scorecard import Scorecard


def score_bands(card: Scorecard, count: int) -> Bins:
    """Bands of about equal shares of development. Equal scores share a band, so there may be fewer."""
    below = np.round(np.cumsum(card.development_counts.share)[:-1], 12)
    nearest = {int(np.abs(below - k / count).argmin()) for k in range(1, count)} if len(below) else set()
    return Bins("score", "numeric", cuts=tuple(card.development_scores[place + 1] for place in sorted(nearest)))


def band_of(bands: Bins, scores: np.ndarray) -> np.ndarray:
    return bands.assign(pd.Series(scores, dtype=float))


def count_bands(bands: Bins, scores: np.ndarray, counts: Counts) -> Counts:
    return counts.regroup(band_of(bands, scores), bands.regular)


def mean_by_band(bands: Bins, scores: np.ndarray, counts: Counts, values: np.ndarray) -> np.ndarray:
    band = band_of(bands, scores)
    return ratio(*(np.bincount(band, weights, bands.regular) for weights in (counts.count * values, counts.count)))


def gains_table(card: Scorecard, bands: Bins, scores: np.ndarray, by_score: Counts) -> pd.DataFrame:
    """A row for each band, riskiest first."""
    counts = count_bands(bands, scores, by_score)
    expected = count_bands(bands, np.array(card.development_scores), card.development_counts)
    return pd.DataFrame(
        {
            "band": bands.labels[: bands.regular],
            "count": counts.count,
            "share": counts.share,
            "goods": counts.goods,
            "bads": counts.bads,
            "bad_rate": counts.bad_rate,
            "mean_pd": mean_by_band(bands, scores, by_score, card.scaling.probability_of_default(scores)),
            "cumulative_share": np.cumsum(counts.share),
            "cumulative_goods": np.cumsum(counts.goods) / counts.goods.sum(),
            "cumulative_bads": np.cumsum(counts.bads) / counts.bads.sum(),
            "ks": np.round(np.abs(ks_gaps(counts)), 15),
            "lift": counts.bad_rate / counts.total.bad_rate,
            "psi": stability_terms(expected, counts),
        }
    )


def curve_points(scores: np.ndarray, counts: Counts, limit: int = 100) -> pd.DataFrame:
    """Cumulative shares at or below each score, for ROC, CAP and KS charts, thinned to about `limit` points."""
    shares = {"share": counts.count, "goods": counts.goods, "bads": counts.bads}
    table = pd.DataFrame({"score": scores, **{f"cumulative_{k}": np.cumsum(v) / v.sum() for k, v in shares.items()}})
    progress = (table["cumulative_goods"] + table["cumulative_bads"]) / 2
    keep = {
        0,
        len(table) - 1,
        int(np.abs(ks_gaps(counts)).argmax()),
        *np.searchsorted(progress, np.arange(limit) / limit),
    }
    return table.iloc[sorted(keep)].reset_index(drop=True)


def score_distribution(card: Scorecard, bars: int = 20) -> pd.DataFrame:
    """The shares of development's goods and bads in score bands of one round width. The end bands are open."""
    scores, counts = np.array(card.development_scores), card.development_counts
    low, high = scores[np.searchsorted(np.cumsum(counts.share), [0.002, 0.998])]
    rough = max((high - low) / bars, 10.0**-card.scaling.decimals)
    unit = 10.0 ** math.floor(math.log10(rough))
    width = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= rough)
    cuts = (round(k * width, 9) for k in range(math.floor(low / width) + 1, math.floor(high / width) + 1))
    bands = Bins("score", "numeric", cuts=tuple(cuts))
    by_band = count_bands(bands, scores, counts)
    shares = {"good_share": by_band.goods / by_band.goods.sum(), "bad_share": by_band.bads / by_band.bads.sum()}
    return pd.DataFrame({"band": bands.labels[: bands.regular], **shares})
