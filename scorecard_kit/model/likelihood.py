"""The weighted logistic likelihood, as sums over batches that statsmodels maximises."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from statsmodels.base.model import LikelihoodModel

from scorecard_kit.core.threads import in_parallel
from scorecard_kit.data.batch import Gathered, combined
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import Derivatives, derivatives
from scorecard_kit.model.design import MOST_CELLS_KEPT, Design


class BatchLogit(LikelihoodModel):  # type: ignore[misc]  # statsmodels has no types
    """statsmodels' `Logit` ignores weights and its `GLM` is heavy. This is the logit alone, with weights.

    Args:
        design: The rows and their columns.
        used: The columns in the model, beside the intercept.
        reuse_within: This near to the coefficients of the last pass, reuse that pass's gradient and Hessian instead
            of reading the rows again.
    """

    def __init__(self, design: Design, used: Sequence[int], reuse_within: float = 0.0) -> None:
        super().__init__(np.zeros(1))  # statsmodels only scales by the length of this; the rows stay in their batches
        self.design = design
        self.used = used
        self.reuse_within = reuse_within
        self._last_pass: tuple[np.ndarray, Derivatives] | None = None
        self._batches: list[DesignBatch] = []

    def resume(self, params: np.ndarray, at_params: Derivatives) -> None:
        """Take a pass that was made elsewhere as the last one."""
        self._last_pass = (params, at_params)

    def derivatives_near(self, params: np.ndarray) -> tuple[Derivatives, np.ndarray]:
        """The derivatives from a pass at or near these coefficients, and the step from that pass to them."""
        if self._last_pass is not None:
            last_params, last_derivatives = self._last_pass
            if np.abs(params - last_params).max() <= self.reuse_within:
                return last_derivatives, params - last_params
        rank = self.design.ranker if self.design.is_large else None
        params = params.copy()
        new_derivatives = self._pass(partial(derivatives, params, rank))
        self._last_pass = (params, new_derivatives)
        return new_derivatives, np.zeros(len(params))

    def _pass(self, summary: Callable[[DesignBatch], Derivatives]) -> Derivatives:
        """A small matrix is built once for all the passes of a fit."""
        design = self.design
        if design.is_large or design.rows * len(self.used) > MOST_CELLS_KEPT:
            return design.summarise(summary, self.used)
        if not self._batches:
            self._batches = design.summarise(lambda batch: Gathered([batch]), self.used).parts
        total: Derivatives = combined(in_parallel(summary, self._batches, design.rows))
        return total

    def release(self) -> None:
        """Let the rows go. statsmodels' results refer to the model in a cycle, which would hold them."""
        del self._batches, self.design

    def information(self, params: np.ndarray) -> np.ndarray:
        near, _ = self.derivatives_near(params)
        return near.information

    def loglike(self, params: np.ndarray) -> float:
        near, step = self.derivatives_near(params)
        return float(near.log_likelihood + step @ (near.score - near.information @ step / 2))

    def score(self, params: np.ndarray) -> np.ndarray:
        near, step = self.derivatives_near(params)
        gradient: np.ndarray = near.score - near.information @ step
        return gradient

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return -self.information(params)
