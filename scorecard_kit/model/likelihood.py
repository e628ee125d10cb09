"""The weighted logistic likelihood, as sums over batches that statsmodels maximises."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from statsmodels.base.model import LikelihoodModel

from scorecard_kit.model.design import DesignBatch


def residuals(batch: DesignBatch, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weighted (bad - PD) and PD * (1 - PD), accurate also where the PD is all but 0 or 1."""
    sign = 2 * batch.bad - 1
    miss = expit(-sign * log_odds)
    weighted = batch.weight * miss
    return sign * weighted, weighted * (1 - miss)


class BatchLogit(LikelihoodModel):
    """statsmodels' `Logit` ignores weights and its `GLM` is heavy. This is the logit alone, with weights.

    With `firth`, the likelihood carries Jeffreys' penalty, which keeps estimates finite under separation.
    """

    def __init__(self, batches: Sequence[DesignBatch], firth: bool = False) -> None:
        super().__init__(np.zeros(1))  # statsmodels only scales by the length of this; the rows stay in their batches
        self.batches, self.firth = batches, firth
        self._at: bytes | None = None

    def _derivatives(self, params: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score and the information matrix. The optimiser asks for both at each point."""
        if params.tobytes() != self._at:
            gradient, information = np.zeros(len(params)), np.zeros((len(params),) * 2)
            for batch in self.batches:
                residual, variance = residuals(batch, batch.x @ params)
                gradient += residual @ batch.x
                scaled = batch.x * np.sqrt(variance)[:, None]
                information += scaled.T @ scaled
            self._at, self._known = params.tobytes(), (gradient, information)
        return self._known

    def information(self, params: np.ndarray) -> np.ndarray:
        return self._derivatives(params)[1]

    def plain_loglike(self, params: np.ndarray) -> float:
        return -float(sum(b.weight @ np.logaddexp(0, (1 - 2 * b.bad) * (b.x @ params)) for b in self.batches))

    def loglike(self, params: np.ndarray) -> float:
        penalty = np.linalg.slogdet(self.information(params))[1] / 2 if self.firth else 0.0
        return self.plain_loglike(params) + penalty

    def score(self, params: np.ndarray) -> np.ndarray:
        gradient, information = self._derivatives(params)
        if self.firth:
            inverse = np.linalg.inv(information)
            for batch in self.batches:
                log_odds = batch.x @ params
                leverage = residuals(batch, log_odds)[1] * ((batch.x @ inverse) * batch.x).sum(axis=1)
                gradient = gradient + (leverage * (0.5 - expit(log_odds))) @ batch.x
        return gradient

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return -self.information(params)
