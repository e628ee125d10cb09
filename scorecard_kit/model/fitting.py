"""fit_model: the final logistic regression and its report."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning, check_counted_on
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.bin_effects import BinEffects, fit_bin_effects, woe_effects
from scorecard_kit.model.design import Design, build_design, candidates
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.significance import wald_test

FITS = ("woe", "bins")
Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A logistic regression for the log-odds of bad. On WoE its coefficients are negative.

    Attributes:
        coefficients: By term: estimate, std_error, z, p_value, ci_low, ci_high (95%), vif.
        contributions: By variable: what the fit loses without it.
        statistics: The fit as a whole.
        left_out: Variables that were asked for and are not in the model, with the reason.
        effects: Each bin's log-odds, which `scale` turns into points. None on raw values.
    """

    variables: list[str]
    coefficients: pd.DataFrame
    contributions: pd.DataFrame
    statistics: Mapping[str, float | int | str | bool]
    left_out: Mapping[str, str]
    fit: str
    effects: BinEffects | None
    binning: Binning | None
    sample: Sample

    def _repr_html_(self) -> str:
        return as_html(repr(self).partition("\n")[0], self.coefficients)

    def __repr__(self) -> str:
        notes = "".join(f"\nLeft out {name}: {reason}" for name, reason in self.left_out.items())
        return f"Model on {self.sample.rows:,} rows, fit={self.fit!r}\n{self.coefficients.round(4).to_string()}{notes}"


def fit_model(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    fit: str = "woe",
    force_in: Sequence[str] = (),
    sign_check: bool = True,
    separation: str = "error",
) -> Model:
    """Fit the variables' WoE, or their raw values if there is no binning.

    A variable that is constant, collinear or of the wrong sign is left out, with a warning and its reason in
    `.left_out`.

    Args:
        fit: "woe" gives each variable one coefficient. "bins" then frees each bin's points, held to the order of
            its WoE and shrunk toward that fit.
        force_in: Variables that must stay: others give way to them, and it is an error if that is not enough.
        sign_check: Leave out a variable whose coefficient would reward its riskier bins.
        separation: "error", or "firth" to fit by Firth's penalised likelihood if the data are separated.
    """
    check_choice("fit", fit, FITS)
    check_choice("separation", separation, ("error", "firth"))
    if fit == "bins" and binning is None:
        raise ScorecardError("fit='bins' needs bins. Pass a binning from fit_binning.")
    forced = candidates(sample, binning, force_in)
    names = list(dict.fromkeys([*forced, *candidates(sample, binning, variables)]))
    design = build_design(sample, binning, names)
    for name in design.columns if binning is not None else ():
        _check_same_rows(sample, binning, name)

    left_out = unfit_variables(design, names, forced)
    kept = [name for name in names if name not in left_out]
    logit = _fit(design, kept, separation)
    while sign_check and design.on_woe and logit.wrong_signs():
        name, left_out[name] = sign_offender(logit, forced)
        logit = _fit(design, [other for other in logit.variables if other != name], separation)
    reasons = " ".join(f"{name}: {reason}" for name, reason in left_out.items())
    if not logit.variables:
        raise ScorecardError(f"No variable is left to fit. {reasons or 'The list of variables is empty.'}")
    if left_out:
        warnings.warn(f"Left out of the model. {reasons}", ScorecardWarning, stacklevel=2)

    effects = None if binning is None else woe_effects(logit, binning)
    if binning is not None and effects is not None and fit == "bins":
        effects = fit_bin_effects(sample, binning, effects, design.repetition)
    return Model(
        variables=logit.variables,
        coefficients=coefficient_table(logit),
        contributions=_contributions(logit),
        statistics=_statistics(logit, sample),
        left_out=left_out,
        fit="raw" if binning is None else fit,
        effects=effects,
        binning=binning,
        sample=sample,
    )


def _check_same_rows(sample: Sample, binning: Binning | None, name: str) -> None:
    """A card stores the binning's counts as its development counts, so they must be this sample's."""
    assert binning is not None
    check_counted_on(binning[name], sample)
    if not encode(sample, binning[name]).counts.close_to(binning[name].counts):
        raise ScorecardError(
            f"The values of {name!r} are not those that it was binned on. Pass the sample that the binning was "
            "fitted on, or count the same bins on this one with binning.recount(sample)."
        )


def unfit_variables(design: Design, variables: Sequence[str], forced: Sequence[str]) -> dict[str, str]:
    """The variables that cannot be in one model with those before them, and why. None may be a forced one."""
    usable = [name for name in variables if name in design.columns]
    columns = design.independent_columns(usable)
    unfit = dict(design.unusable)
    for place, name in enumerate(usable):
        if not columns[name]:
            unfit[name] = design.collinear_reason(name, [other for other in usable[:place] if columns[other]])
    for name in forced:
        if name in unfit:
            raise ScorecardError(f"{name!r} is forced in but cannot be fitted. {unfit[name]} Take it out of force_in=.")
    return {name: unfit[name] for name in variables if name in unfit}


def _fit(design: Design, variables: Sequence[str], separation: str) -> LogitFit:
    try:
        return fit_logit(design, variables)
    except SeparationError:
        if separation == "error":
            raise
        return fit_logit(design, variables, firth=True)


def sign_offender(logit: LogitFit, forced: Sequence[str]) -> tuple[str, str]:
    """The variable to remove from a fit with a wrong sign, and why."""
    wrong = logit.wrong_signs()
    if free := [name for name in wrong if name not in forced]:
        worst = max(free, key=lambda name: abs(wald_test(logit, name).statistic))
        return worst, "Wrong sign: beside the other variables it would reward its riskier bins."
    others = [name for name in logit.variables if name not in forced]
    if not others:
        raise ScorecardError(
            f"{wrong[0]!r} is forced in, but its coefficient has the wrong sign, so it would reward its riskier "
            "bins. Take it, or the forced variable that it overlaps with, out of force_in=."
        )

    def pull(name: str) -> float:
        """About how far the forced variable's coefficient would fall without this one."""
        own, other = logit.positions(wrong[0])[0], logit.positions(name)[0]
        return float(logit.covariance[own, other] / logit.covariance[other, other] * logit.params[other])

    return max(others, key=pull), f"It reverses the sign of {wrong[0]}, which is forced in."


def coefficient_table(logit: LogitFit) -> pd.DataFrame:
    from scipy.special import ndtr

    design, used = logit.design, logit.used
    to_raw = np.diag([1.0, *(1 / design.definitions[column].scale for column in used)])
    to_raw[0, 1:] = [-design.definitions[column].centre / design.definitions[column].scale for column in used]
    estimate = to_raw @ logit.params
    error = np.sqrt(np.diag(to_raw @ logit.covariance @ to_raw.T))
    terms = [design.terms[column] for column in used]
    vif = design.vif(logit.columns)
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": error,
            "z": estimate / error,
            "p_value": 2 * ndtr(-np.abs(estimate / error)),
            "ci_low": estimate - Z_95 * error,
            "ci_high": estimate + Z_95 * error,
            "vif": [np.nan, *(vif[name] for name, own in logit.columns.items() for _ in own)],
        },
        index=pd.Index(["(intercept)" if "intercept" in terms else "intercept", *terms], name="term"),
    )


def _contributions(logit: LogitFit) -> pd.DataFrame:
    rows = {}
    for name in logit.variables:
        without = fit_logit(logit.design, [other for other in logit.variables if other != name], logit, logit.firth)
        rows[name] = (max(2 * (logit.log_likelihood - without.log_likelihood), 0.0), logit.gini - without.gini)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["deviance_lost", "gini_lost"]).rename_axis("variable")
    return table.assign(share=table["deviance_lost"] / table["deviance_lost"].sum())


def _statistics(logit: LogitFit, sample: Sample) -> dict[str, float | int | str | bool]:
    null = fit_logit(logit.design, []).log_likelihood
    errors = "robust, by customer" if sample.customers < sample.rows else "robust" if sample.weighted else "classical"
    return {
        "rows": sample.rows,
        "bads": sample.bads,
        "parameters": len(logit.params),
        "log_likelihood": logit.log_likelihood,
        "null_log_likelihood": null,
        "pseudo_r_squared": 1 - logit.log_likelihood / null,
        "aic": logit.criterion("aic"),
        "bic": logit.criterion("bic"),
        "gini": logit.gini,
        "standard_errors": "classical" if logit.firth else errors,
        "iterations": int(logit.iterations),
        "separation": logit.firth,
    }
