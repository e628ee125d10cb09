"""Each bin's log-odds: from the coefficients on WoE, or fitted bin by bin."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.set_points import NEUTRAL, WORST
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import BADS_AS_EVIDENCE
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import woe_term
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import residuals
from scorecard_kit.model.design import Design
from scorecard_kit.model.logit import LogitFit

# How far a bin is expected to lie from the WoE model, in log-odds: the standard deviation of a normal prior.
PRIOR_SPREAD = 0.2
_MAX_STEPS = 50


@dataclass(frozen=True, eq=False)
class BinEffects:
    """The log-odds of bad is `intercept` plus one effect for each variable. A WoE of 0 has effect 0."""

    intercept: float
    by_bin: Mapping[str, np.ndarray]


def woe_effects(logit: LogitFit, binning: Binning) -> BinEffects:
    slopes = zip(logit.variables, logit.params[1:], strict=True)
    return BinEffects(float(logit.params[0]), {name: slope * binning[name].model_woe for name, slope in slopes})


def with_thin_bins_capped(effects: BinEffects, binning: Binning) -> BinEffects:
    """A thin bin of missing or special values is neutral, unless it has the bads to show that it is riskier.

    Even then it is no riskier than the variable's worst solid bin. A few rows must not decide what happens to
    every applicant on the day that a feed fails. Points that were set by hand hold however few the rows are.
    """
    by_bin = {}
    for name, log_odds in effects.by_bin.items():
        variable = binning[name]
        evident = np.where(variable.counts.bad_rows >= BADS_AS_EVIDENCE, log_odds, 0.0)
        worst, set_points = log_odds[variable.sets_own_points].max(initial=0.0), np.array(variable.set_points)
        by_bin[name] = np.select(
            [set_points == NEUTRAL, set_points == WORST, variable.thin],
            [0.0, worst, np.clip(evident, 0.0, worst)],
            log_odds,
        )
    return replace(effects, by_bin=by_bin)


@dataclass(frozen=True, eq=False)
class _RiskLevels:
    """One variable's share of the parameters: one for each distinct WoE, from the safest to the riskiest."""

    risks: np.ndarray  # minus the WoE
    level_of_bin: np.ndarray
    has_rows: np.ndarray  # by bin; not counting those that are held at neutral
    start: int  # of its parameters, among those of the whole model
    held_at_neutral: np.ndarray  # by bin

    @classmethod
    def of(cls, variable: BinnedVariable, start: int) -> "_RiskLevels":
        woe = variable.model_woe
        held_at_neutral = (np.array(variable.set_points) != "") & (woe == 0)
        has_rows = (variable.counts.rows > 0) & ~held_at_neutral
        risks = np.unique(-woe[has_rows])
        level_of_bin = np.searchsorted(risks, -woe).clip(max=len(risks) - 1)
        return cls(risks, level_of_bin, has_rows, start, held_at_neutral)

    def neutral_weights(self, size: int) -> np.ndarray:
        """The effect at WoE 0 as a mix of the model's parameters: it lies between the levels on either side."""
        weights = np.zeros(size)
        weights[self.start : self.stop] = [np.interp(0.0, self.risks, unit) for unit in np.eye(len(self.risks))]
        return weights

    @property
    def stop(self) -> int:
        return self.start + len(self.risks)

    @property
    def parameter_of_bin(self) -> np.ndarray:
        parameters: np.ndarray = self.start + self.level_of_bin
        return parameters


class _Loss(NamedTuple):
    value: float
    downhill: np.ndarray  # minus the gradient
    curvature: np.ndarray


def fit_bin_effects(sample: Sample, binning: Binning, prior: BinEffects, repetition: float) -> BinEffects:
    """Maximise log-likelihood - sum((effect - prior effect)²) / (2 * PRIOR_SPREAD²), with effects in WoE order."""
    levels = {}
    size = 1  # the intercept comes first
    for name in prior.by_bin:
        levels[name] = _RiskLevels.of(binning[name], start=size)
        size = levels[name].stop
    prior_params = np.zeros(size)
    prior_params[0] = prior.intercept
    terms = {}
    # A neutral bin with a parameter of its own would earn its points again, so it reads a mix of the others.
    mixes = np.eye(size)
    for name, variable in levels.items():
        prior_params[variable.parameter_of_bin[variable.has_rows]] = prior.by_bin[name][variable.has_rows]
        # In this design a row holds the number of its bin's parameter, where it would otherwise hold the WoE.
        term = woe_term(sample, encode(sample, binning[name]))
        table = np.where(variable.held_at_neutral, len(mixes), variable.parameter_of_bin)
        if variable.held_at_neutral.any():
            mixes = np.vstack([mixes, variable.neutral_weights(size)])
        terms[name] = [replace(term, table=table.astype(float))]
    design = Design.of_terms(sample, terms)

    # Weights and repeats make the rows worth less than their number, so the prior counts for more.
    prior_weight = repetition * float(sample.totals.design_effect / (sample.totals.count / sample.totals.rows))
    precision = np.full(size, prior_weight / PRIOR_SPREAD**2)
    precision[0] = 0.0

    def loss_at(params: np.ndarray) -> _Loss:
        misfit, downhill, curvature = design.summarise(partial(_misfit, mixes @ params), range(len(levels)))
        return _Loss(
            value=float(misfit + precision @ (params - prior_params) ** 2 / 2),
            downhill=mixes.T @ downhill + precision * (prior_params - params),
            curvature=mixes.T @ curvature @ mixes + np.diag(precision),
        )

    return _as_effects(_minimise_in_order(loss_at, prior_params, list(levels.values())), levels)


def _misfit(params: np.ndarray, batch: DesignBatch) -> tuple[float, np.ndarray, np.ndarray]:
    """Minus the log-likelihood of these rows, with its downhill gradient and its curvature."""
    from scipy import sparse

    parameter_of = np.ascontiguousarray(batch.x, dtype=np.int32)
    parameter_of[:, 0] = 0
    rows, per_row = parameter_of.shape
    row_starts = np.arange(0, parameter_of.size + 1, per_row)
    indicators = sparse.csr_array((np.ones(parameter_of.size), parameter_of.ravel(), row_starts), (rows, len(params)))
    log_odds = indicators @ params
    residual, variance = residuals(batch, log_odds)
    misfit = batch.weight @ np.logaddexp(0, (1 - 2 * batch.bad) * log_odds)
    return float(misfit), indicators.T @ residual, (indicators.T @ indicators.multiply(variance[:, None])).toarray()


def _minimise_in_order(
    loss_at: Callable[[np.ndarray], _Loss], start: np.ndarray, levels: list[_RiskLevels]
) -> np.ndarray:
    """Newton's method, with each variable's parameters held in rising order.

    The unknowns are each variable's effect in its safest bin and the rise from each bin to the next riskier one.
    The order is then a bound of zero on the rises, and each Newton step is a bounded least-squares problem.
    """
    from scipy.linalg import block_diag, cholesky, solve_triangular
    from scipy.optimize import lsq_linear

    add_up_rises = block_diag(1.0, *(np.tri(len(variable.risks)) for variable in levels))
    lower_bounds = np.zeros(len(start))
    lower_bounds[[0, *(variable.start for variable in levels)]] = -np.inf

    params = start
    loss = loss_at(params)
    for iteration in range(_MAX_STEPS):
        root = cholesky(loss.curvature)
        target = root @ params + solve_triangular(root, loss.downhill, trans="T")
        rises = lsq_linear(root @ add_up_rises, target, bounds=(lower_bounds, np.inf), method="bvls").x
        step: np.ndarray = add_up_rises @ rises - params
        if np.abs(step).max() <= 1e-7:
            solution: np.ndarray = params + step
            return solution
        new_loss = loss_at(params + step)
        # The first step is taken whole, because the prior itself may break the order when signs were not checked.
        while iteration > 0 and new_loss.value > loss.value * (1 + 1e-12) and np.abs(step).max() > 1e-8:
            step = step / 2
            new_loss = loss_at(params + step)
        params = params + step
        loss = new_loss
    raise ScorecardError(f"fit='bins' did not converge in {_MAX_STEPS} steps. Use fit='woe'.")


def _as_effects(params: np.ndarray, levels: Mapping[str, _RiskLevels]) -> BinEffects:
    """The parameters by bin, moved so that a WoE of 0 has effect 0. The intercept makes up the difference."""
    intercept = float(params[0])
    by_bin = {}
    for name, variable in levels.items():
        fitted = np.maximum.accumulate(params[variable.start : variable.stop])  # exact order, despite rounding
        neutral = float(np.interp(0.0, variable.risks, fitted))
        by_bin[name] = np.where(variable.has_rows, fitted[variable.level_of_bin] - neutral, 0.0)
        intercept += neutral
    return BinEffects(intercept, by_bin)
