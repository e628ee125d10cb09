"""fit_model: the final logistic regression and its report."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.encoding import FOLDS, Folds
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.core.threads import one_blas_thread
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.bin_effects import BinEffects
from scorecard_kit.model.build_design import build_design, candidates, forget_fits
from scorecard_kit.model.estimating import (
    FITS,
    SEPARATIONS,
    Estimate,
    Fit,
    Separation,
    estimate,
    fit_despite_separation,
    sign_offender,
    unfit_variables,
)
from scorecard_kit.model.logit import LogitFit, fit_logit
from scorecard_kit.model.omissions import omissions
from scorecard_kit.model.shrinkage import shrunk
from scorecard_kit.model.significance import wald_test

Z_95 = NormalDist().inv_cdf(0.975)


class ForcedSignError(ScorecardError):
    """A forced variable would reward its riskier bins."""


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A logistic regression for the log-odds of bad. `fit_model` makes one.

    On WoE its coefficients are negative, since a higher WoE is safer.

    Attributes:
        variables: The variables in the model.
        coefficients: By term: estimate, std_error, z, p_value, ci_low, ci_high (95%), vif; and where the fit is
            cross-fitted, p_value_out_of_fold, which the binning does not flatter.
        contributions: By variable: what the fit loses without it.
        statistics: The fit as a whole: its likelihood, AIC, BIC, McFadden's R², Gini in sample and out of fold.
        left_out: Variables that were asked for and are not in the model, with the reason.
        fit: "woe" or "bins", as asked for, or "raw" if there was no binning.
        effects: Each bin's log-odds, which `scale` turns into points. None on raw values.
        shrinkage: The factor, at most 1, that is in those log-odds and not in the coefficients.
        binning: The bins that it was fitted on, if any.
        sample: The development sample.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(sample, variables=["age", "utilisation"], solver="exact")
        >>> model = sk.fit_model(sample, binning)
        >>> model.coefficients.index.tolist()
        ['intercept', 'age', 'utilisation']
        >>> round(model.statistics["gini"], 2)
        0.35
    """

    variables: list[str]
    coefficients: pd.DataFrame
    contributions: pd.DataFrame
    statistics: Mapping[str, float | int | str | bool]
    left_out: Mapping[str, str]
    fit: Fit | Literal["raw"]
    effects: BinEffects | None
    shrinkage: float
    binning: Binning | None
    sample: Sample

    @property
    def _heading(self) -> str:
        return f"Model on {self.sample.rows:,} rows, fit={self.fit!r}, shrinkage {self.shrinkage:.3f}"

    def _repr_html_(self) -> str:
        return as_html(self._heading, self.coefficients)

    def __repr__(self) -> str:
        notes = "".join(f"\nLeft out {name}: {reason}" for name, reason in self.left_out.items())
        return f"{self._heading}\n{self.coefficients.round(4).to_string()}{notes}"


def fit_model(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    fit: Fit = "woe",
    force_in: Sequence[str] = (),
    sign_check: bool = True,
    separation: Separation = "error",
    shrink: bool = True,
    cross_fit: bool = True,
    folds: int = FOLDS,
    seed: int = 0,
) -> Model:
    """Fit a logistic regression on the variables' WoE, or on their raw values if there is no binning.

        ln(PD / (1 - PD)) = intercept + sum over the variables of coefficient * WoE

    A variable that is constant, collinear or of the wrong sign is left out, with a warning and its reason in
    `.left_out`.

    Args:
        sample: The development sample.
        binning: Bins that were fitted or counted on this sample.
        variables: The variables to fit. By default all that the binning, or else the sample, has.
        fit: "woe" gives each variable one coefficient. "bins" then frees each bin's points, held to the order of
            its WoE and shrunk toward that fit.
        force_in: Variables that must stay. It is an error if one cannot be fitted, or has the wrong sign.
        sign_check: Leave out a variable whose coefficient would reward its riskier bins.
        separation: "error", or "firth" to fit by Firth's penalised likelihood if the data are separated.
        shrink: Multiply the log-odds by `.shrinkage`, so that the PDs hold on new applicants. The coefficients
            and the ranking stay as they are.
        cross_fit: Whether out-of-fold WoE may be made. The shrinkage is estimated on it, and without it there is none.
        folds: How many folds that WoE has.
        seed: Decides which customers fall in which fold.

    Returns:
        The model, which `scale` turns into a scorecard.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(sample, variables=["age", "utilisation"], solver="exact")
        >>> model = sk.fit_model(sample, binning)
        >>> model.coefficients["estimate"].round(2).tolist()
        [-2.13, -1.0, -1.01]
    """
    check_choice("fit", fit, FITS)
    check_choice("separation", separation, SEPARATIONS)
    if fit == "bins" and binning is None:
        raise ScorecardError("fit='bins' needs bins. Pass a binning from fit_binning.")
    forced = candidates(sample, binning, force_in)
    names = list(dict.fromkeys([*forced, *candidates(sample, binning, variables)]))
    forget_fits(sample)
    forget_fits(known_outcomes(sample))
    with one_blas_thread():
        shrinkage_folds = Folds(folds, seed) if shrink and cross_fit else None
        fitted = estimate(sample, binning, names, forced, fit, shrinkage_folds, sign_check, separation)
        model = as_model(sample, binning, fitted, fit, Folds(folds, seed), cross_fit, sign_check)
    if model.left_out:
        warnings.warn(f"Left out of the model. {_why_left_out(fitted)}", ScorecardWarning, stacklevel=2)
    return model


def _why_left_out(fitted: Estimate) -> str:
    return " ".join(f"{name}: {reason}" for name, reason in fitted.left_out.items())


def as_model(
    sample: Sample,
    binning: Binning | None,
    fitted: Estimate,
    fit: Fit,
    folds: Folds,
    cross_fit: bool = True,
    sign_check: bool = True,
) -> Model:
    """An estimate with its report."""
    logit = fitted.logit
    if not logit.variables:
        raise ScorecardError(
            f"No variable is left to fit. {_why_left_out(fitted) or 'The list of variables is empty.'}"
        )
    if sign_check and binning is not None and logit.wrong_signs():
        raise _forced_sign_error(logit)
    coefficients, statistics = coefficient_table(logit), _statistics(logit, sample) | {"shrinkage": fitted.shrinkage}
    needs_honest_figures = cross_fit or bool(sample.history.inference)
    if binning is not None and needs_honest_figures and (honest := _out_of_fold(sample, binning, logit, folds)):
        p_values = {
            name: wald_test(honest, name).p_value if name in honest.columns else 1.0 for name in logit.variables
        }
        coefficients["p_value_out_of_fold"] = pd.Series(p_values)
        statistics["gini_out_of_fold"] = (
            min(honest.gini, _gini_as_fitted(sample, binning, logit)) if honest.variables else 0.0
        )
    effects = fitted.effects
    if effects is not None and fitted.out_of_fold is not None:
        effects = shrunk(effects, fitted.shrinkage, logit.design)
    return Model(
        variables=logit.variables,
        coefficients=coefficients,
        contributions=_contributions(logit),
        statistics=statistics,
        left_out=fitted.left_out,
        fit="raw" if binning is None else fit,
        effects=effects,
        shrinkage=fitted.shrinkage,
        binning=binning,
        sample=sample,
    )


def _out_of_fold(sample: Sample, binning: Binning, logit: LogitFit, folds: Folds) -> LogitFit | None:
    """The same variables on out-of-fold WoE, less those that then point the wrong way. None with too few bads.

    Inferred outcomes are left out, since they only echo the first card, and no later sample has them.
    """
    try:
        known = known_outcomes(sample)
        design = build_design(known, counted_on_known(binning, known), logit.variables, folds)
    except ScorecardError:
        return None
    unfit = unfit_variables(design, logit.variables, ())
    fit = fit_despite_separation(design, [name for name in logit.variables if name not in unfit])
    while offender := sign_offender(fit, ()):
        fit = fit_despite_separation(design, [name for name in fit.variables if name != offender])
    return fit


def _gini_as_fitted(sample: Sample, binning: Binning, logit: LogitFit) -> float:
    """On the rows of the out-of-fold Gini, which it caps."""
    if not sample.history.inference:
        return logit.gini
    known = known_outcomes(sample)
    design = build_design(known, counted_on_known(binning, known), logit.variables)
    unfit = unfit_variables(design, logit.variables, ())
    return fit_despite_separation(design, [name for name in logit.variables if name not in unfit]).gini


def _forced_sign_error(logit: LogitFit) -> ForcedSignError:
    name = logit.wrong_signs()[0]
    position = logit.positions(name)[0]

    def fall_without(other: str) -> float:
        """About how far the forced variable's coefficient would fall without this one."""
        other_position = logit.positions(other)[0]
        slope = logit.covariance[position, other_position] / logit.covariance[other_position, other_position]
        return float(slope * logit.params[other_position])

    rival = max((other for other in logit.variables if other != name), key=fall_without, default=None)
    or_without = f", leave out {rival!r}, which does most to turn it round," if rival else ""
    return ForcedSignError(
        f"{name!r} is forced in, but in the final fit its coefficient has the wrong sign "
        f"({logit.params[position]:+.2g}), so it would reward its riskier bins. Take it out of force_in={or_without} "
        "or give it other bins."
    )


def coefficient_table(logit: LogitFit) -> pd.DataFrame:
    """A row for each term, in the variables' own units."""
    from scipy.special import ndtr

    terms = [logit.design.definitions[column] for column in logit.used]
    # The fit is on standardised columns, and this matrix undoes that.
    to_raw = np.diag([1.0, *(1 / term.scale for term in terms)])
    to_raw[0, 1:] = [-term.centre / term.scale for term in terms]
    estimate = to_raw @ logit.params
    error = np.sqrt(np.diag(to_raw @ logit.covariance @ to_raw.T))
    names = [term.name for term in terms]
    vif = logit.design.vif(logit.columns)
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": error,
            "z": estimate / error,
            "p_value": 2 * ndtr(-np.abs(estimate / error)),
            "ci_low": estimate - Z_95 * error,
            "ci_high": estimate + Z_95 * error,
            "vif": [np.nan, *(vif[variable] for variable, columns in logit.columns.items() for _ in columns)],
        },
        index=pd.Index(["(intercept)" if "intercept" in names else "intercept", *names], name="term"),
    )


def _contributions(logit: LogitFit) -> pd.DataFrame:
    rows = {}
    for name, without in omissions(logit).items():
        rows[name] = {
            "deviance_lost": max(2 * (logit.log_likelihood - without.log_likelihood), 0.0),
            "gini_lost": logit.gini - without.gini,
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("variable")
    return table.assign(share=table["deviance_lost"] / table["deviance_lost"].sum())


def _statistics(logit: LogitFit, sample: Sample) -> dict[str, float | int | str | bool]:
    null_log_likelihood = fit_logit(logit.design, []).log_likelihood
    return {
        "rows": sample.rows,
        "bads": sample.bads,
        "parameters": len(logit.params),
        "log_likelihood": logit.log_likelihood,
        "null_log_likelihood": null_log_likelihood,
        "pseudo_r_squared": 1 - logit.log_likelihood / null_log_likelihood,
        "aic": logit.criterion("aic"),
        "bic": logit.criterion("bic"),
        "gini": logit.gini,
        "standard_errors": _kind_of_standard_errors(logit, sample),
        "iterations": int(logit.iterations),
        "separation": logit.firth,
    }


def _kind_of_standard_errors(logit: LogitFit, sample: Sample) -> Literal["classical", "robust", "robust, by customer"]:
    if logit.firth:
        return "classical"
    if sample.customers < sample.rows:
        return "robust, by customer"
    return "robust" if sample.weighted else "classical"
