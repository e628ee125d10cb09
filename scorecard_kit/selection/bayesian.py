"""A logistic regression with a normal prior on its coefficients."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import Design
from scorecard_kit.model.estimating import unfit_variables
from scorecard_kit.model.fitting import coefficient_table
from scorecard_kit.model.logit import LogitFit
from scorecard_kit.model.significance import wald_test
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.reasons import as_texts
from scorecard_kit.selection.redundancy import strongest_first
from scorecard_kit.selection.result import Selection, build_selection, figures_table

_INTERCEPT_SPREAD = 10.0
_NEAR_COPY = 0.95  # the correlation beyond which only the stronger variable is fitted


def bayesian_logistic(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    prior_spread: float = 2.5,
    level: float = 0.95,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep the variables whose credible interval leaves out zero, by Laplace's approximation to the posterior.

    Out of fold, the sign must be right and the calibrated test must agree.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        prior_spread: The standard deviation of the prior on each standardised coefficient, which is normal about 0.
        level: The probability that the credible interval holds.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, clearest first. `estimate`, `ci_low` and `ci_high` are in the variable's own units, and
        `details["coefficients"]` has every term.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.bayesian_logistic(sample, variables=["age", "utilisation", "region"]).selected
        ['utilisation', 'age']
    """
    check_number("prior_spread", prior_spread, 0, exclusive=True)
    check_number("level", level, 0, 1, exclusive=True)
    inputs = Inputs.of(sample, binning, variables, fitting)
    design = inputs.design()
    names = list(strongest_first(inputs, []).index)
    reasons = as_texts(unfit_variables(design, names, []))
    reasons |= _near_copies(design, [name for name in names if name not in reasons])
    posterior = _posterior(design, [name for name in names if name not in reasons], prior_spread)
    terms = _credible_intervals(posterior, level)

    tests = {name: wald_test(posterior, name) for name in posterior.columns}
    order = sorted(tests, key=lambda name: tests[name].sort_key)
    rows = {}
    selected = []
    for name in order:
        test = tests[name]
        first_term = {column: terms[column].iloc[posterior.positions(name)[0]] for column in terms.columns}
        rows[name] = {"statistic": test.statistic, "p_value": test.p_value, **first_term}
        has_effect = test.p_value <= 1 - level and (not inputs.folds or first_term["ci_high"] < 0)
        if has_effect:
            selected.append(name)
        if test.df == 1:
            region = say(
                "selection.credible_interval", level=level, low=first_term["ci_low"], high=first_term["ci_high"]
            )
        else:
            region = say("selection.credible_region", level=level)
        reasons[name] = _reason(region, has_effect, out_of_fold=inputs.folds is not None)
    return build_selection(
        "bayesian_logistic",
        inputs,
        figures_table(rows, ["statistic", "p_value", *terms.columns]),
        order=order,
        selected=selected,
        reasons=reasons,
        settings={"prior_spread": prior_spread, "level": level},
        note=say("selection.laplace"),
        details={"coefficients": terms},
    )


def _near_copies(design: Design, strongest: Sequence[str]) -> dict[str, Text]:
    """The variables that nearly copy a stronger one. Fitted together, each would widen the other's interval."""
    kept: list[str] = []
    reasons = {}
    for name in strongest:
        correlation = design.correlation[design.columns[name][0]]
        twins = [other for other in kept if abs(correlation[design.columns[other][0]]) > _NEAR_COPY]
        if twins:
            reasons[name] = say("selection.near_copy", original=twins[0])
        else:
            kept.append(name)
    return reasons


def _posterior(design: Design, names: Sequence[str], prior_spread: float) -> LogitFit:
    """The posterior's mode, and its curvature there."""
    from scipy.optimize import minimize

    from scorecard_kit.model.likelihood import BatchLogit  # loads statsmodels, which scoring does without

    columns = design.independent_columns(names)
    used = [column for name in columns for column in columns[name]]
    model = BatchLogit(design, used)
    precision = _prior_precision(design, used, prior_spread)
    start = np.zeros(1 + len(used))
    start[0] = np.log(design.bad_rate / (1 - design.bad_rate))
    mode = minimize(
        lambda params: params @ precision @ params / 2 - model.loglike(params),
        start,
        jac=lambda params: precision @ params - model.score(params),
        hess=lambda params: precision + model.information(params),
        method="trust-exact",
    )
    return LogitFit(design, columns, mode.x, mode.hess, model.loglike(mode.x), mode.nit, firth=False)


def _prior_precision(design: Design, used: Sequence[int], prior_spread: float) -> np.ndarray:
    """The inverse of the prior's covariance, for the intercept and the columns used."""
    with_intercept = [0, *(column + 1 for column in used)]
    moments = design.moments[np.ix_(with_intercept, with_intercept)]
    means = moments[0]
    variances = np.diag(moments) - means**2
    # The intercept's prior is on the log-odds at the means.
    return np.asarray(np.diag(variances / prior_spread**2) + np.outer(means, means) / _INTERCEPT_SPREAD**2)


def _credible_intervals(posterior: LogitFit, level: float) -> pd.DataFrame:
    terms = coefficient_table(posterior)[["estimate", "std_error"]]
    margin = NormalDist().inv_cdf((1 + level) / 2) * terms["std_error"]
    return terms.assign(ci_low=terms["estimate"] - margin, ci_high=terms["estimate"] + margin)


def _reason(region: Text, has_effect: bool, *, out_of_fold: bool) -> Text:
    if out_of_fold and has_effect:
        return say("selection.effect_out_of_fold", region=region)
    if out_of_fold:
        return say("selection.no_effect_out_of_fold", region=region)
    return say("selection.effect", region=region) if has_effect else say("selection.no_effect", region=region)
