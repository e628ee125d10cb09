"""Logistic regressions that shrink their coefficients: LASSO, and a Bayesian fit."""

import warnings
from collections.abc import Sequence
from statistics import NormalDist
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import coefficient_table, unfit_variables
from scorecard_kit.model.logit import LogitFit
from scorecard_kit.model.significance import wald_test
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import Matrix
from scorecard_kit.selection.redundancy import strongest_first
from scorecard_kit.selection.result import (
    Selection,
    figures_table,
    verdict,
)

_PATH_STEPS, _PATH_RANGE = 25, 1e-3
_INTERCEPT_SPREAD, _NEAR_COPY = 10.0, 0.95


def lasso(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    penalty: float | None = None,
    C: float | None = None,
    max_rows: int = 20_000,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Minimise mean log-loss + penalty * sum of |coefficient| on standardised inputs, and keep what is not zero.

    `C` is scikit-learn's way to give it: 1 / (penalty * rows). By default the penalty is the largest whose
    cross-validated loss is within one standard error of the best. `details["path"]` has the coefficients by penalty,
    and `details["loss"]` the cross-validation.
    """
    check_number("penalty", penalty, 0, optional=True, exclusive=True)
    check_number("C", C, 0, optional=True, exclusive=True)
    if penalty and C:
        raise ScorecardError("penalty= and C= say the same thing. Give one of them.")
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    matrix, settings = Matrix.of(inputs), {"penalty": penalty, "C": C}
    pull = (matrix.weight * matrix.bad) @ matrix.x / len(matrix.x)
    largest = float(np.abs(pull).max(initial=1e-9)) * (1 + 1e-9)  # where every coefficient is still zero
    penalty = 1 / (C * sample.rows) if C else penalty
    penalties = np.unique([*np.geomspace(largest, largest * _PATH_RANGE, _PATH_STEPS), penalty or largest])[::-1]
    index = pd.Index(penalties, name="penalty")
    details = {"path": pd.DataFrame(_lasso_path(matrix, penalties)[:, 1:], index, matrix.terms)}
    if penalty is None:
        by_fold = progress(list(matrix.splits()), "LASSO", "fold")
        losses = np.array(
            [[_loss(test, params) for params in _lasso_path(train, penalties)] for train, test in by_fold]
        )
        excess = (
            losses - losses[:, [losses.mean(axis=0).argmin()]]
        )  # paired, since folds differ far more than penalties
        error = excess.std(axis=0, ddof=1) / np.sqrt(len(losses))
        details["loss"] = pd.DataFrame({"log_loss": losses.mean(axis=0), "std_error": error}, index)
        penalty = float(penalties[np.argmax(excess.mean(axis=0) <= error)])

    details["path"].attrs["chosen"] = penalty
    path, slopes = details["path"].to_numpy(), details["path"].loc[penalty].to_numpy()
    sizes = matrix.by_variable(slopes)
    rows = {
        name: {
            "statistic": sizes[name],
            "coefficient": slopes[own[0]],
            "enters_at": penalties[path[:, own].any(axis=1)].max(initial=0),
        }
        for name, own in matrix.columns.items()
    }
    order = sorted(rows, key=lambda name: (-round(sizes[name], 9), -rows[name]["enters_at"]))
    reasons = matrix.unusable | {
        name: f"Standardised coefficient of size {size:.3g}." if size else "The penalty sets its coefficient to zero."
        for name, size in sizes.items()
    }
    figures, chosen = (
        figures_table(rows, ["statistic", "coefficient", "enters_at"]),
        [name for name in order if sizes[name]],
    )
    return verdict(
        "lasso", inputs, figures, order, chosen, reasons, settings, f"The penalty is {penalty:.3g}.", details=details
    )


def _loss(matrix: Matrix, params: np.ndarray) -> float:
    log_odds = params[0] + matrix.x @ params[1:]
    return float(np.average(np.logaddexp(0, log_odds) - matrix.bad * log_odds, weights=matrix.weight))


def _lasso_path(matrix: Matrix, penalties: np.ndarray) -> np.ndarray:
    """The intercept and slopes at each penalty. Each Newton step is a least-squares LASSO, which scikit-learn solves
    from the Gram matrix, many times faster than its logistic solvers and without penalising the intercept."""
    from scipy.special import expit, logit
    from sklearn.linear_model import lasso_path

    x, weight, size = matrix.x, matrix.weight / matrix.weight.sum(), len(matrix.terms)
    params, path = np.array([logit(weight @ matrix.bad)] + [0.0] * size), []
    for penalty in penalties:
        for _ in range(100 * bool(size)):
            risk = expit(params[0] + x @ params[1:])
            variance, residual = weight * np.maximum(risk * (1 - risk), 1e-6), weight * (matrix.bad - risk)
            mean = variance @ x / variance.sum()
            scaled = (x - mean) * np.sqrt(variance)[:, None]
            gram = scaled.T @ scaled
            # A square root of the Gram matrix stands in for the rows. Slopes are negated, as only "positive" exists.
            spread, axes = np.linalg.eigh(gram)
            root = np.sqrt(np.maximum(spread, 1e-12))
            aim = axes.T @ (gram @ params[1:] + residual @ x - residual.sum() * mean) / root
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # the next Newton step takes up what is left
                options = {"coef_init": -params[1:], "positive": matrix.one_way, "tol": 1e-10, "precompute": False}
                slopes = -lasso_path(axes.T * root[:, None], -aim, alphas=[penalty / size], **options)[1][:, 0]
            slopes = np.where(np.abs(slopes) < 1e-7, 0.0, slopes) - params[1:]
            move = np.array([residual.sum() / variance.sum() - mean @ slopes, *slopes])
            before = _loss(matrix, params) + penalty * np.abs(params[1:]).sum() + 1e-12
            while _loss(matrix, params + move) + penalty * np.abs((params + move)[1:]).sum() > before:
                move /= 2
            params = params + move
            if np.abs(move).max() < 1e-3:  # the next would be about its square
                break
        path.append(params)
    return np.array(path)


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

    The prior on each standardised coefficient is normal, with mean 0 and standard deviation `prior_spread`.
    `estimate`, `ci_low` and `ci_high` are in the variable's own units, and `details["coefficients"]` has every term.
    Out of fold, the sign must be right and the calibrated test must agree.
    """
    from scipy.optimize import minimize

    from scorecard_kit.model.likelihood import BatchLogit

    check_number("prior_spread", prior_spread, 0, exclusive=True)
    check_number("level", level, 0, 1, exclusive=True)
    inputs = Inputs.of(sample, binning, variables, fitting)
    design = inputs.design()
    names = list(strongest_first(inputs, []).index)
    reasons = unfit_variables(design, names, [])
    kept: list[str] = []
    for name in (name for name in names if name not in reasons):
        # Near copies would each leave the other's interval open, and both would be lost.
        alike = design.correlation[design.columns[name][0]]
        if twin := next((other for other in kept if abs(alike[design.columns[other][0]]) > _NEAR_COPY), None):
            reasons[name] = f"Nearly a copy of {twin}, which is at least as strong."
        else:
            kept.append(name)
    columns = design.independent_columns(kept)
    used = [column for own in columns.values() for column in own]
    model = BatchLogit(design, used)

    places = [0, *(column + 1 for column in used)]
    moments = design.moments[np.ix_(places, places)]
    mean = moments[0]
    # The intercept's prior is on the log-odds at the means.
    precision = np.diag((np.diag(moments) - mean**2) / prior_spread**2) + np.outer(mean, mean) / _INTERCEPT_SPREAD**2
    mode = minimize(
        lambda params: params @ precision @ params / 2 - model.loglike(params),
        np.array([np.log(design.bad_rate / (1 - design.bad_rate))] + [0.0] * len(used)),
        jac=lambda params: precision @ params - model.score(params),
        hess=lambda params: precision + model.information(params),
        method="trust-exact",
    )
    posterior = LogitFit(design, columns, mode.x, mode.hess, model.loglike(mode.x), mode.nit, False)
    terms = coefficient_table(posterior)[["estimate", "std_error"]]
    reach = NormalDist().inv_cdf((1 + level) / 2) * terms["std_error"]
    terms = terms.assign(ci_low=terms["estimate"] - reach, ci_high=terms["estimate"] + reach)

    tests = {name: wald_test(posterior, name) for name in columns}
    order, rows, chosen = sorted(tests, key=lambda name: tests[name].weakness), {}, []
    for name in order:
        term = terms.iloc[posterior.positions(name)[0]]
        rows[name] = {"statistic": tests[name].statistic, "p_value": tests[name].p_value, **term}
        clear = tests[name].p_value <= 1 - level and (not inputs.folds or term["ci_high"] < 0)
        chosen += [name] * bool(clear)
        region = f"interval, {term['ci_low']:.3g} to {term['ci_high']:.3g}," if tests[name].df == 1 else "region"
        reasons[name] = (
            f"Its {level:.0%} credible {region} {'shows' if clear else 'does not show'} an "
            f"effect{' that holds out of fold' * bool(inputs.folds)}."
        )
    figures, note = figures_table(rows, ["statistic", "p_value", *terms]), "The posterior is Laplace's approximation."
    settings = {"prior_spread": prior_spread, "level": level}
    return verdict(
        "bayesian_logistic", inputs, figures, order, chosen, reasons, settings, note, details={"coefficients": terms}
    )
