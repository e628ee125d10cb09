"""What a fit loses without each of its variables."""

from functools import partial
from typing import NamedTuple

import numpy as np

from scorecard_kit.model.approximation import Approximation
from scorecard_kit.model.columns import Sums
from scorecard_kit.model.derivatives import derivatives
from scorecard_kit.model.logit import LogitFit, fit_without
from scorecard_kit.model.shared_passes import near_maximum

_MOST_PASSES = 4


class Omission(NamedTuple):
    """Of the best fit of the other variables."""

    log_likelihood: float
    gini: float


def omissions(logit: LogitFit) -> dict[str, Omission]:
    found = {} if logit.firth else _in_shared_passes(logit)
    for name in logit.variables:
        if name not in found:
            without = fit_without(logit, name)
            found[name] = Omission(without.log_likelihood, without.gini)
    return {name: found[name] for name in logit.variables}


def _in_shared_passes(logit: LogitFit) -> dict[str, Omission]:
    """On a large sample. The passes give each likelihood and its gradient, and the whole fit tells the curvature.

    That is within a few per cent, and it only scales a last step that is negligible in itself.
    """
    design = logit.design
    whole = near_maximum(design, logit.used)
    if whole is None:
        return {}
    near_whole = Approximation(design.drawn(whole.terms), whole.params, whole.derivatives)
    free = {name: np.delete(np.arange(len(whole.params)), logit.positions(name)).tolist() for name in logit.variables}
    params_of = {name: near_whole.maximum(positions) for name, positions in free.items()}
    information = {name: near_whole.information(params_of[name])[np.ix_(free[name], free[name])] for name in free}

    found = {}
    for _ in range(_MOST_PASSES):
        # A variable is left out by a coefficient of 0, so that all the models read one matrix.
        wanted = [
            Sums(partial(derivatives, params, design.ranker, with_information=False), whole.terms)
            for params in params_of.values()
        ]
        unsettled = {}
        for (name, params), reached in zip(params_of.items(), design.summarise_together(wanted), strict=True):
            step = np.zeros(len(params))
            step[free[name]] = np.linalg.lstsq(information[name], reached.score[free[name]], rcond=None)[0]
            if np.abs(step).max() <= design.negligible_step(needs_variances=False):
                found[name] = Omission(reached.log_likelihood + float(step @ reached.score) / 2, reached.ranking.gini)
            elif np.abs(step).max() < 1:  # further off, this curvature is no guide
                unsettled[name] = params + step
        if not (params_of := unsettled):
            break
    return found
