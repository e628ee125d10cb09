"""What one pass over some rows says of the logistic likelihood at one point."""

from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.counts import ByValue, Counts, count_by_value, gini_within
from scorecard_kit.data.batch import Largest, combine
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.design import weighted_products

_STEPS_PER_LOGIT, _FURTHEST_LOGIT, _FOLD_SPAN = 128, 16, 1e4


def residuals(batch: DesignBatch, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weighted (bad - PD) and PD * (1 - PD), accurate also where the PD is all but 0 or 1."""
    sign = 2 * batch.bad - 1
    with np.errstate(over="ignore"):
        miss = 1 / (1 + np.exp(sign * log_odds))
    weighted = batch.weight * miss
    return sign * weighted, weighted * (1 - miss)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Goods and bads by fold and log-odds, for a Gini within folds."""

    exact: ByValue | None
    grid: np.ndarray | None  # by fold, step of the log-odds and outcome. It moves Gini by about a millionth

    @classmethod
    def of(cls, batch: DesignBatch, log_odds: np.ndarray, folds: int, exact: bool) -> "Ranking":
        fold = batch.fold.astype(np.intp) * (folds > 1)
        if exact:  # rounded, so that rows with the same values tie whatever order their terms were added in
            place = fold * _FOLD_SPAN - np.round(np.clip(log_odds, 1 - _FOLD_SPAN / 2, _FOLD_SPAN / 2 - 1), 9)
            return cls(ByValue(*count_by_value([(place, batch.bad > 0, batch.weight)])), None)
        steps = 2 * _FURTHEST_LOGIT * _STEPS_PER_LOGIT
        step = np.clip((_FURTHEST_LOGIT - log_odds) * _STEPS_PER_LOGIT, 0, steps - 1).astype(np.intp)
        cell = (fold * steps + step) * 2 + batch.bad.astype(np.intp)
        return cls(None, np.bincount(cell, batch.weight, folds * steps * 2).reshape(folds, steps, 2))

    def __add__(self, other: "Ranking") -> "Ranking":
        return Ranking(combine(self.exact, other.exact), combine(self.grid, other.grid))

    @property
    def gini(self) -> float:
        if self.exact is not None:
            fold = np.round(self.exact.values / _FOLD_SPAN)
            return gini_within(self.exact.counts[fold == each] for each in np.unique(fold))
        assert self.grid is not None
        return gini_within(Counts(np.tile(each.T, (3, 1))) for each in self.grid)


def derivatives(params: np.ndarray, ranked: tuple[int, bool] | None, batch: DesignBatch) -> tuple:
    """Log-likelihood, score, information, the furthest log-odds, the nearest one negated, and perhaps the ranking."""
    log_odds = batch.x @ params
    residual, variance = residuals(batch, log_odds)
    size = np.abs(log_odds)
    loss = np.log1p(np.exp(-size)) + np.maximum((1 - 2 * batch.bad) * log_odds, 0)
    return (
        -float(batch.weight @ loss),
        residual @ batch.x,
        weighted_products(batch.x, variance),
        Largest(size.max()),
        Largest(-size.min()),
        ranked and Ranking.of(batch, log_odds, *ranked),
    )
