"""The maximum of Firth's penalised likelihood, which is finite under separation.

From the null model a general optimiser overshoots on a rare flag, to where the information is singular. So Firth's own
scoring steps come first. They crawl where every row is separated, and BFGS then finishes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import residuals, weighted_products

if TYPE_CHECKING:
    from scorecard_kit.model.likelihood import BatchLogit

_SCORING_STEPS = 50
_MOST_HALVINGS = 40
# Lengths of a step, in standard errors.
_TOLERANCE = 1e-9
_NEAR = 1e-3  # so short a step cannot overshoot, and rounding would hide its gain


class _Step(NamedTuple):
    gradient: np.ndarray
    change: np.ndarray

    @property
    def length(self) -> float:
        return float(np.sqrt(abs(self.gradient @ self.change)))


@dataclass(frozen=True, eq=False)
class Penalised:
    """The likelihood with Jeffreys' penalty. `is_flat` says where the information is lost in rounding."""

    model: "BatchLogit"
    is_flat: Callable[[np.ndarray], bool]

    def maximum(self, start: np.ndarray) -> tuple[np.ndarray, int]:
        """The parameters, and the steps that were taken."""
        from scipy.optimize import minimize

        params = start
        for steps in range(1, _SCORING_STEPS + 1):
            step = self._scoring_step(params)
            if step.length <= _TOLERANCE:
                return params + step.change, steps
            params = params + (step.change if step.length < _NEAR else self._best_part(params, step.change))

        # On this scale a unit is a standard error, so that BFGS's first steps are of a safe size.
        scale = np.linalg.inv(np.linalg.cholesky(self.model.information(params))).T

        def loss_and_gradient(change: np.ndarray) -> tuple[float, np.ndarray]:
            moved = params + scale @ change
            value = self._value(moved)
            return -value, -self._scoring_step(moved).gradient @ scale if np.isfinite(value) else np.zeros(len(moved))

        with np.errstate(all="ignore"):
            found = minimize(loss_and_gradient, np.zeros(len(params)), jac=True, method="BFGS", tol=1e-7)
        return params + scale @ found.x, _SCORING_STEPS + found.nit

    def is_maximum(self, params: np.ndarray) -> bool:
        return self._scoring_step(params).length < _NEAR

    def _value(self, params: np.ndarray) -> float:
        if self.is_flat(params):
            return -np.inf
        return self.model.loglike(params) + float(np.linalg.slogdet(self.model.information(params)).logabsdet) / 2

    def _scoring_step(self, params: np.ndarray) -> _Step:
        information = self.model.information(params)
        sums = partial(_of_penalty, params, np.linalg.inv(information))
        of_penalty, curvature = self.model.design.summarise(sums, self.model.used)
        gradient = self.model.score(params) + of_penalty
        return _Step(gradient, np.linalg.solve(information + curvature, gradient))

    def _best_part(self, params: np.ndarray, change: np.ndarray) -> np.ndarray:
        """Halved for as long as that gains."""
        reached = self._value(params + change)
        for _ in range(_MOST_HALVINGS):
            at_half = self._value(params + change / 2)
            if at_half <= reached and np.isfinite(reached):
                break
            change, reached = change / 2, at_half
        return change


def _of_penalty(
    params: np.ndarray, inverse_information: np.ndarray, batch: DesignBatch
) -> tuple[np.ndarray, np.ndarray]:
    """Its gradient, and its curvature with the leverages held still."""
    log_odds = batch.x @ params
    _, variance = residuals(batch, log_odds)
    leverage = variance * ((batch.x @ inverse_information) * batch.x).sum(axis=1)
    half_less_pd = -np.tanh(log_odds / 2) / 2
    return (leverage * half_less_pd) @ batch.x, weighted_products(batch.x, leverage * (0.25 - half_less_pd**2))
