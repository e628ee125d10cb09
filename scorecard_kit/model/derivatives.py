"""What one pass over some rows says of the logistic likelihood at one point.

Sums over the rows use `np.dot`, since `@` keeps the interpreter's lock where its result is small.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.counts import ByValue, count_by_value, gini_within, ratio
from scorecard_kit.data.batch import combine, sum_by_customer
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.log_odds_grid import Grid

# The grid on which a large sample's log-odds are ranked.
_STEPS_PER_LOGIT = 128
_FURTHEST_LOGIT = 16
_FOLD_SPAN = 1e4  # the folds are set this far apart on one scale, so that a single sort ranks within each


def residuals(batch: DesignBatch, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weighted (bad - PD) and PD * (1 - PD), accurate also where the PD is all but 0 or 1."""
    sign = 2 * batch.bad - 1
    with np.errstate(over="ignore"):
        miss = 1 / (1 + np.exp(sign * log_odds))  # the chance given to the outcome that did not happen
    weighted = batch.weight * miss
    return sign * weighted, weighted * (1 - miss)


def weighted_products(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """x' W x, where W is the diagonal matrix of the weights."""
    scaled = x * np.sqrt(weight)[:, None]
    products: np.ndarray = np.dot(scaled.T, scaled)
    return products


def score_products(params: np.ndarray, batch: DesignBatch) -> np.ndarray:
    """The middle of the sandwich variance: the products of the customers' scores."""
    residual, _ = residuals(batch, batch.x @ params)
    scores = sum_by_customer(batch.x * residual[:, None], batch.customer)
    products: np.ndarray = np.dot(scores.T, scores)
    return products


def places(batch: DesignBatch, log_odds: np.ndarray, folds: int) -> np.ndarray:
    """Each row on one scale: by fold, and within it from riskiest to safest."""
    # Rounded, so that rows with the same values tie whatever order their terms were added in.
    rounded = np.round(np.clip(log_odds, 1 - _FOLD_SPAN / 2, _FOLD_SPAN / 2 - 1), 9)
    place: np.ndarray = batch.fold.astype(float) * _FOLD_SPAN - rounded if folds > 1 else -rounded
    return place


def gini_of_places(place: np.ndarray, bad: np.ndarray, weight: np.ndarray) -> float:
    """`Ranking.gini` for rows that are all in memory, with no table of their distinct values."""
    goods, good_weights = _ascending(place, weight, ~bad)
    bads, bad_weights = _ascending(place, weight, bad)
    goods_before = np.concatenate([[0], np.cumsum(good_weights)])
    middle_of_fold = np.round(bads / _FOLD_SPAN) * _FOLD_SPAN
    start = goods_before[np.searchsorted(goods, middle_of_fold - _FOLD_SPAN / 2)]
    end = goods_before[np.searchsorted(goods, middle_of_fold + _FOLD_SPAN / 2)]
    riskier = goods_before[np.searchsorted(goods, bads, "left")] - start
    safer = end - goods_before[np.searchsorted(goods, bads, "right")]
    return float(ratio(bad_weights @ (safer - riskier), bad_weights @ (end - start)))


def _ascending(values: np.ndarray, weight: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values = values.compress(rows)
    if np.ptp(weight) == 0:  # sorting the values alone is several times faster
        return np.sort(values), weight[: len(values)]
    order = np.argsort(values)
    return values[order], weight.compress(rows)[order]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Goods and bads by fold and log-odds, for a Gini within folds. It has one of its two fields."""

    exact: ByValue | None
    grid: Grid | None  # it moves Gini in the fifth decimal, or more where large groups all but tie

    @classmethod
    def of(cls, batch: DesignBatch, log_odds: np.ndarray, folds: int, exact: bool) -> "Ranking":
        if exact:
            return cls(ByValue(*count_by_value([(places(batch, log_odds, folds), batch.bad > 0, batch.weight)])), None)
        steps = log_odds.clip(-_FURTHEST_LOGIT, _FURTHEST_LOGIT)
        steps *= -_STEPS_PER_LOGIT
        return cls(None, Grid.of(batch, np.floor(steps, out=steps), folds))

    def __add__(self, other: "Ranking") -> "Ranking":
        return Ranking(combine(self.exact, other.exact), combine(self.grid, other.grid))

    @property
    def gini(self) -> float:
        if self.exact is not None:
            fold_of_value = np.round(self.exact.values / _FOLD_SPAN)
            return gini_within(self.exact.counts[fold_of_value == fold] for fold in np.unique(fold_of_value))
        assert self.grid is not None
        return gini_within(self.grid.counts(fold) for fold in range(self.grid.weights.shape[1]))


@dataclass(frozen=True, eq=False)
class Derivatives:
    """The log-likelihood with its first and second derivatives. They add over batches."""

    log_likelihood: float
    score: np.ndarray
    information: np.ndarray
    # The largest and smallest absolute log-odds of any row, which give separation away.
    max_abs_log_odds: float
    min_abs_log_odds: float
    ranking: Ranking | None

    def __add__(self, other: "Derivatives") -> "Derivatives":
        return Derivatives(
            log_likelihood=self.log_likelihood + other.log_likelihood,
            score=self.score + other.score,
            information=self.information + other.information,
            max_abs_log_odds=max(self.max_abs_log_odds, other.max_abs_log_odds),
            min_abs_log_odds=min(self.min_abs_log_odds, other.min_abs_log_odds),
            ranking=combine(self.ranking, other.ranking),
        )


def derivatives(
    params: np.ndarray,
    rank: Callable[[DesignBatch, np.ndarray], Ranking] | None,
    batch: DesignBatch,
    with_information: bool = True,
) -> Derivatives:
    """`rank`, if given, also ranks the rows by their log-odds. The information, half the work, may be left at 0."""
    log_odds = batch.x @ params
    residual, variance = residuals(batch, log_odds)
    abs_log_odds = np.abs(log_odds)
    loss = np.log1p(np.exp(-abs_log_odds)) + np.maximum((1 - 2 * batch.bad) * log_odds, 0)
    return Derivatives(
        log_likelihood=-float(batch.weight @ loss),
        score=np.dot(residual, batch.x),
        information=weighted_products(batch.x, variance) if with_information else np.zeros((len(params),) * 2),
        max_abs_log_odds=float(abs_log_odds.max()),
        min_abs_log_odds=float(abs_log_odds.min()),
        ranking=rank(batch, log_odds) if rank else None,
    )
