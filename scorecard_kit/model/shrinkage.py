"""Making PDs hold on new applicants.

Bins and coefficients are fitted on the same rows, so the fit's log-odds are too far apart. Out-of-fold WoE shows by
how much.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from scorecard_kit.core.counts import ByValue, count_by_value
from scorecard_kit.data.batch import Gathered
from scorecard_kit.model.bin_effects import BinEffects
from scorecard_kit.model.columns import DesignBatch, Term
from scorecard_kit.model.design import LARGE, Design
from scorecard_kit.model.log_odds_grid import Grid
from scorecard_kit.model.logit import LogitFit

LEAST_SHRINKAGE = 0.1  # at 0 or below, the card would be flat or upside down
_STEPS = 10_000  # in a logit, on a large sample


def shrinkage_factor(logit: LogitFit, out_of_fold: Design) -> float:
    """The slope of a logit of the outcome on the fit's log-odds, computed from out-of-fold WoE. At most 1."""
    slopes = dict(zip(logit.variables, logit.params[1:], strict=True))
    return out_of_fold.cached(("shrinkage", *slopes.items()), lambda: _slope_out_of_fold(slopes, out_of_fold))


def _slope_out_of_fold(slopes: Mapping[str, float], out_of_fold: Design) -> float:
    from scipy.optimize import brentq

    terms = [
        replace(term, table=slopes[term.source] * term.table)
        for term in out_of_fold.definitions
        if term.table is not None
    ]
    log_odds = _count_by_sum(out_of_fold, terms)

    @cache  # the search asks again for the two ends
    def gradient(slope: float) -> float:
        """The log-likelihood's gradient in the slope, at the best intercept. It falls as the slope grows."""
        scaled = ByValue(slope * log_odds.values, log_odds.counts)
        return float(log_odds.values @ _surplus_bads(scaled, _intercept(scaled)))

    if gradient(LEAST_SHRINKAGE) <= 0:
        return LEAST_SHRINKAGE
    # Checked before the search, since under separation the likelihood has no maximum to find.
    if gradient(1.0) >= 0:
        return 1.0
    return float(brentq(gradient, LEAST_SHRINKAGE, 1.0, xtol=1e-10))


def shrunk(effects: BinEffects, factor: float, design: Design) -> BinEffects:
    """Every bin's log-odds times `factor`, with the intercept at which the mean PD is again the bad rate."""
    by_bin = {name: factor * log_odds for name, log_odds in effects.by_bin.items()}
    terms = [replace(term, table=by_bin[term.source]) for term in design.definitions if term.source in by_bin]
    return BinEffects(_intercept(_count_by_sum(design, terms)), by_bin)


def _count_by_sum(design: Design, terms: Sequence[Term]) -> ByValue:
    """Goods and bads by the sum of these terms, in one pass. Rounding keeps a large sample's table small."""
    if design.rows > LARGE:
        grid = design.stored.summarise(
            lambda batch: Grid.of(batch, np.rint(batch.x[:, 1:].sum(axis=1) * _STEPS)), terms
        )
        has_rows = grid.weights.any(axis=(1, 2))
        return ByValue((grid.first_step + np.flatnonzero(has_rows)) / _STEPS, grid.counts()[has_rows])

    def rows(batch: DesignBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.round(batch.x[:, 1:].sum(axis=1), 10), batch.bad > 0, batch.weight.copy()

    if design.is_large:
        return design.stored.summarise(lambda batch: ByValue(*count_by_value([rows(batch)])), terms)
    parts = design.stored.summarise(lambda batch: Gathered([rows(batch)]), terms).parts  # one sort for them all
    sums, bad, weight = map(np.concatenate, zip(*parts, strict=True))
    return ByValue(*count_by_value([(sums, bad, weight)]))


def _surplus_bads(log_odds: ByValue, intercept: float) -> np.ndarray:
    """At each value of the log-odds: the bads observed, less the bads predicted."""
    from scipy.special import expit

    predicted: np.ndarray = log_odds.counts.count * expit(intercept + log_odds.values)
    surplus: np.ndarray = log_odds.counts.bads - predicted
    return surplus


def _intercept(log_odds: ByValue) -> float:
    """The intercept at which as many bads are predicted as were observed."""
    from scipy.optimize import brentq

    total = log_odds.counts.total
    overall = float(np.log(total.bads / total.goods))
    furthest = float(np.abs(log_odds.values).max()) + 1
    count, negated = log_odds.counts.count, -log_odds.values

    def surplus(intercept: float) -> float:
        with np.errstate(over="ignore"):  # this is several times faster than expit
            return float(total.bads - count @ (1 / (1 + np.exp(negated - intercept))))

    return float(brentq(surplus, overall - furthest, overall + furthest))
