"""The weighted logistic likelihood, as sums over batches that statsmodels maximises."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import expit
from statsmodels.base.model import LikelihoodModel

from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import Ranking, derivatives, residuals
from scorecard_kit.model.design import LARGE, Design


class BatchLogit(LikelihoodModel):
    """statsmodels' `Logit` ignores weights and its `GLM` is heavy. This is the logit alone, with weights.

    With `firth`, the likelihood carries Jeffreys' penalty, which keeps estimates finite under separation.
    Within `reach` of the last pass, its quadratic expansion stands in for another.
    """

    def __init__(self, design: Design, used: Sequence[int], firth: bool = False, reach: float = 0.0) -> None:
        super().__init__(np.zeros(1))  # statsmodels only scales by the length of this; the rows stay in their batches
        self.design, self.used, self.firth, self.reach = design, used, firth, reach
        self.at: np.ndarray | None = None
        self.ranking: Ranking | None = None
        self.furthest = self.nearest = 0.0  # the sizes of the log-odds

    def _step_to(self, params: np.ndarray) -> np.ndarray:
        """From the last pass, after making another if that was too far off. One pass gives all that is asked for."""
        if self.at is None or not np.abs(params - self.at).max() <= self.reach:
            design, self.at = self.design, params.copy()
            ranked = (design.folds.count if design.folds else 1, design.rows <= LARGE) if design.is_large else None
            found = design.summarise(partial(derivatives, self.at, ranked), self.used)
            self._loglike, self._score, self._information, self.furthest, nearest, self.ranking = found
            self.nearest = -nearest
        return params - self.at

    def information(self, params: np.ndarray) -> np.ndarray:
        self._step_to(params)
        return self._information

    def plain_loglike(self, params: np.ndarray) -> float:
        step = self._step_to(params)
        return float(self._loglike + step @ (self._score - self._information @ step / 2))

    def loglike(self, params: np.ndarray) -> float:
        penalty = np.linalg.slogdet(self.information(params))[1] / 2 if self.firth else 0.0
        return self.plain_loglike(params) + penalty

    def score(self, params: np.ndarray) -> np.ndarray:
        step = self._step_to(params)
        gradient = self._score - self._information @ step
        if not self.firth:
            return gradient
        inverse = np.linalg.inv(self._information)

        def of_penalty(batch: DesignBatch) -> np.ndarray:
            log_odds = batch.x @ params
            leverage = residuals(batch, log_odds)[1] * ((batch.x @ inverse) * batch.x).sum(axis=1)
            return (leverage * (0.5 - expit(log_odds))) @ batch.x

        return gradient + self.design.summarise(of_penalty, self.used)

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return -self.information(params)
