"""A large sample's likelihood near a point where it is known, without another pass over its rows.

One pass gives the gradient and the curvature at its coefficients. How the curvature changes further away is read off
a few thousand drawn rows. The result only chooses where the next pass is made, so its error costs time and no more.
"""

from collections.abc import Sequence

import numpy as np

from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import Derivatives, residuals, weighted_products

_MOST_STEPS = 12
_CLOSE_ENOUGH = 0.003  # as a share of the way from the known point. The draw's own error is about as large
_RIDGE = 0.1  # in drawn rows. It keeps finite a coefficient that the draw says nothing about
_LONGEST_STEP = 1.0  # of a coefficient of WoE, or of a standardised column


class Approximation:
    """Parameters are those of the known point. A smaller model is one in which some of them are 0."""

    def __init__(self, drawn: DesignBatch, params: np.ndarray, exact: Derivatives) -> None:
        self.drawn, self.params, self.exact = drawn, params, exact
        self._log_odds = drawn.x @ params
        self._residual, self._variance = residuals(drawn, self._log_odds)

    def score(self, params: np.ndarray) -> np.ndarray:
        step = params - self.params
        change = self.drawn.x @ step
        residual, _ = residuals(self.drawn, self._log_odds + change)
        beyond_quadratic = (residual - self._residual + self._variance * change) @ self.drawn.x
        score: np.ndarray = self.exact.score - self.exact.information @ step + beyond_quadratic
        return score

    def information(self, params: np.ndarray) -> np.ndarray:
        _, variance = residuals(self.drawn, self.drawn.x @ params)
        information: np.ndarray = self.exact.information + (self.drawn.x.T * (variance - self._variance)) @ self.drawn.x
        return information

    def maximum(self, free: Sequence[int]) -> np.ndarray:
        """The best parameters with all but these positions held at 0."""
        inverse = np.linalg.inv(self.exact.information[np.ix_(free, free)])
        params = np.zeros(len(self.params))
        params[free] = inverse @ (self.exact.score + self.exact.information @ self.params)[free]
        distance = last_step = np.abs(params - self.params).max()
        for _ in range(_MOST_STEPS):
            step = inverse @ self.score(params)[free]
            size = np.abs(step).max()
            if not size < last_step:  # too far for the known curvature to guide
                break
            params[free] += step
            if size < _CLOSE_ENOUGH * min(distance, 1):
                break
            last_step = size
        return params


def rough_maximum(drawn: DesignBatch) -> np.ndarray:
    """On the drawn rows alone, for a model that no pass has been near."""
    params = np.zeros(drawn.x.shape[1])
    params[0] = np.log(drawn.weight @ drawn.bad / (drawn.weight @ (1 - drawn.bad)))
    ridge = _RIDGE * drawn.weight.mean() * (np.arange(len(params)) > 0)
    for _ in range(_MOST_STEPS):
        residual, variance = residuals(drawn, drawn.x @ params)
        information = weighted_products(drawn.x, variance) + np.diag(ridge)
        step = np.linalg.solve(information, residual @ drawn.x - ridge * params)
        params += not_too_far(step)
        if np.abs(step).max() < 0.02:
            break
    return params


def not_too_far(step: np.ndarray) -> np.ndarray:
    """Newton's step for a rare, strong flag can overshoot to where the likelihood is flat, and never come back."""
    shortened: np.ndarray = step / max(np.abs(step).max() / _LONGEST_STEP, 1)
    return shortened
