"""Each bin's log-odds: from the coefficients on WoE, or fitted bin by bin."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.core.bins import BADS_AS_EVIDENCE
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import residuals
from scorecard_kit.model.design import Design, woe_term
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
    return BinEffects(float(logit.params[0]), {name: slope * binning[name].woe for name, slope in slopes})


def with_thin_bins_capped(effects: BinEffects, binning: Binning) -> BinEffects:
    """A thin bin of missing or special values is neutral, unless it has the bads to show that it is riskier.

    Even then it is no riskier than the variable's worst solid bin. A few rows must not decide what happens to
    every applicant on the day that a feed fails.
    """
    by_bin = {}
    for name, own in effects.by_bin.items():
        variable = binning[name]
        evident = np.where(variable.counts.bad_rows >= BADS_AS_EVIDENCE, own, 0.0)
        capped = np.clip(evident, 0.0, own[variable.solid].max(initial=0.0))
        by_bin[name] = np.where(variable.thin, capped, own)
    return replace(effects, by_bin=by_bin)


def _derivatives(effects: np.ndarray, batch: DesignBatch) -> tuple[float, np.ndarray, np.ndarray]:
    from scipy import sparse

    index = np.ascontiguousarray(batch.x, dtype=np.int32)
    index[:, 0] = 0
    x = sparse.csr_array(
        (np.ones(index.size), index.ravel(), np.arange(0, index.size + 1, index.shape[1])), (len(index), len(effects))
    )
    log_odds = x @ effects
    residual, variance = residuals(batch, log_odds)
    misfit = batch.weight @ np.logaddexp(0, (1 - 2 * batch.bad) * log_odds)
    return float(misfit), x.T @ residual, (x.T @ x.multiply(variance[:, None])).toarray()


def fit_bin_effects(sample: Sample, binning: Binning, prior: BinEffects, repetition: float) -> BinEffects:
    """Maximise log-likelihood - sum((effect - prior effect)²) / (2 * PRIOR_SPREAD²), with effects in WoE order.

    The unknowns are each variable's effect in its safest bin and the rise from each bin to the next riskier one.
    The order is then a bound of zero on the rises, and each Newton step is a bounded least-squares problem.
    """
    from scipy.linalg import block_diag, cholesky, solve_triangular
    from scipy.optimize import lsq_linear

    names = list(prior.by_bin)
    # Bins of equal WoE share an effect. Levels run from the safest to the riskiest.
    levels = {name: np.unique(-binning[name].woe[binning[name].counts.rows > 0]) for name in names}
    offsets = np.cumsum([1, *(len(levels[name]) for name in names)])
    level_of = {
        name: np.searchsorted(levels[name], -binning[name].woe).clip(max=len(levels[name]) - 1) for name in names
    }
    centre = np.zeros(offsets[-1])
    centre[0] = prior.intercept
    for name, offset in zip(names, offsets, strict=False):
        seen = binning[name].counts.rows > 0
        centre[offset + level_of[name][seen]] = prior.by_bin[name][seen]

    # Each row's place among the effects stands where its WoE would.
    places = {
        name: [replace(woe_term(encode(sample, binning[name])), table=(offset + level_of[name]).astype(float))]
        for name, offset in zip(names, offsets, strict=False)
    }
    design = Design.of_terms(sample, places)

    # Weights and repeats make the rows worth less than their number, so the prior counts for more.
    worth = repetition * float(sample.totals.design_effect / (sample.totals.count / sample.totals.rows))
    precision = np.array([0.0] + [worth / PRIOR_SPREAD**2] * (len(centre) - 1))
    accumulate = block_diag(1.0, *(np.tri(len(levels[name])) for name in names))
    lower = np.zeros(len(centre))
    lower[[0, *offsets[:-1]]] = -np.inf

    def at(effects: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, its downhill gradient and its curvature, in one pass."""
        misfit, gradient, curvature = design.summarise(partial(_derivatives, effects), range(len(names)))
        loss = float(misfit + precision @ (effects - centre) ** 2 / 2)
        return loss, gradient + precision * (centre - effects), curvature + np.diag(precision)

    effects = centre
    loss, gradient, curvature = at(effects)
    for step in range(_MAX_STEPS):
        root = cholesky(curvature)
        aim = root @ effects + solve_triangular(root, gradient, trans="T")
        move = accumulate @ lsq_linear(root @ accumulate, aim, bounds=(lower, np.inf), method="bvls").x - effects
        if np.abs(move).max() <= 1e-7:
            effects = effects + move
            break
        # The first step is taken whole, because the prior itself may break the order when signs were not checked.
        while (there := at(effects + move))[0] > loss * (1 + 1e-12) and step and np.abs(move).max() > 1e-8:
            move = move / 2
        effects, (loss, gradient, curvature) = effects + move, there
    else:
        raise ScorecardError(f"fit='bins' did not converge in {_MAX_STEPS} steps. Use fit='woe'.")

    intercept, by_bin = float(effects[0]), {}
    for name, offset in zip(names, offsets, strict=False):
        fitted = np.maximum.accumulate(effects[offset : offset + len(levels[name])])  # exact order, despite rounding
        neutral = float(np.interp(0.0, levels[name], fitted))
        by_bin[name] = np.where(binning[name].counts.rows > 0, fitted[level_of[name]] - neutral, 0.0)
        intercept += neutral
    return BinEffects(intercept, by_bin)
