"""fit_model: the final logistic regression and its report."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning, check_counted_on
from scorecard_kit.binning.cross_fit import FOLDS, Folds, encode
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.bin_effects import BinEffects, fit_bin_effects, with_thin_bins_capped, woe_effects
from scorecard_kit.model.design import Design, build_design, candidates
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.shrinkage import shrinkage_factor, shrunk
from scorecard_kit.model.significance import wald_test

FITS = ("woe", "bins")
WRONG_SIGN = "Wrong sign: beside the other variables it would reward its riskier bins."
Z_95 = NormalDist().inv_cdf(0.975)


class ForcedSignError(ScorecardError):
    """A forced variable would reward its riskier bins."""


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A logistic regression for the log-odds of bad. On WoE its coefficients are negative.

    Attributes:
        coefficients: By term: estimate, std_error, z, p_value, ci_low, ci_high (95%), vif.
        contributions: By variable: what the fit loses without it.
        statistics: The fit as a whole.
        left_out: Variables that were asked for and are not in the model, with the reason.
        effects: Each bin's log-odds, which `scale` turns into points. None on raw values.
        shrinkage: The factor, at most 1, that is in those log-odds and not in the coefficients.
    """

    variables: list[str]
    coefficients: pd.DataFrame
    contributions: pd.DataFrame
    statistics: Mapping[str, float | int | str | bool]
    left_out: Mapping[str, str]
    fit: str
    effects: BinEffects | None
    shrinkage: float
    binning: Binning | None
    sample: Sample

    def _repr_html_(self) -> str:
        return as_html(repr(self).partition("\n")[0], self.coefficients)

    def __repr__(self) -> str:
        notes = "".join(f"\nLeft out {name}: {reason}" for name, reason in self.left_out.items())
        heading = f"Model on {self.sample.rows:,} rows, fit={self.fit!r}, shrinkage {self.shrinkage:.3f}"
        return f"{heading}\n{self.coefficients.round(4).to_string()}{notes}"


@dataclass(frozen=True, eq=False)
class Estimate:
    """A fit without its report, which is all that trying a list of variables needs."""

    logit: LogitFit
    left_out: dict[str, str]
    effects: BinEffects | None = None
    shrinkage: float = 1.0


def fit_model(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    fit: str = "woe",
    force_in: Sequence[str] = (),
    sign_check: bool = True,
    separation: str = "error",
    shrink: bool = True,
    cross_fit: bool = True,
    folds: int = FOLDS,
    seed: int = 0,
) -> Model:
    """Fit the variables' WoE, or their raw values if there is no binning.

    A variable that is constant, collinear or of the wrong sign is left out, with a warning and its reason in
    `.left_out`.

    Args:
        fit: "woe" gives each variable one coefficient. "bins" then frees each bin's points, held to the order of
            its WoE and shrunk toward that fit.
        force_in: Variables that must stay. It is an error if one cannot be fitted, or has the wrong sign.
        sign_check: Leave out a variable whose coefficient would reward its riskier bins.
        separation: "error", or "firth" to fit by Firth's penalised likelihood if the data are separated.
        shrink: Multiply the log-odds by `.shrinkage`, so that the PDs hold on new applicants. The coefficients
            and the ranking stay as they are.
        cross_fit, folds, seed: The out-of-fold WoE that the shrinkage is estimated on. Without it there is none.
    """
    check_choice("fit", fit, FITS)
    check_choice("separation", separation, ("error", "firth"))
    if fit == "bins" and binning is None:
        raise ScorecardError("fit='bins' needs bins. Pass a binning from fit_binning.")
    forced = candidates(sample, binning, force_in)
    names = list(dict.fromkeys([*forced, *candidates(sample, binning, variables)]))
    shrinkage_folds = Folds(folds, seed) if shrink and cross_fit else None
    found = estimate(sample, binning, names, forced, fit, shrinkage_folds, sign_check, separation)
    logit = found.logit
    reasons = " ".join(f"{name}: {reason}" for name, reason in found.left_out.items())
    if not logit.variables:
        raise ScorecardError(f"No variable is left to fit. {reasons or 'The list of variables is empty.'}")
    if sign_check and binning is not None and logit.wrong_signs():
        raise _forced_sign_error(logit)
    if found.left_out:
        warnings.warn(f"Left out of the model. {reasons}", ScorecardWarning, stacklevel=2)
    return Model(
        variables=logit.variables,
        coefficients=coefficient_table(logit),
        contributions=_contributions(logit),
        statistics=_statistics(logit, sample) | {"shrinkage": found.shrinkage},
        left_out=found.left_out,
        fit="raw" if binning is None else fit,
        effects=found.effects,
        shrinkage=found.shrinkage,
        binning=binning,
        sample=sample,
    )


def estimate(
    sample: Sample,
    binning: Binning | None,
    names: Sequence[str],
    forced: Sequence[str],
    fit: str,
    shrinkage_folds: Folds | None,
    sign_check: bool = True,
    separation: str = "firth",
) -> Estimate:
    """The work of `fit_model`. A forced variable stays here whatever its sign."""
    design = build_design(sample, binning, names)
    for name in design.columns if binning is not None else ():
        _check_same_rows(sample, binning, name)
    left_out = unfit_variables(design, names, forced)
    logit = fit_despite_separation(design, [name for name in names if name not in left_out], separation)
    while sign_check and design.on_woe and (name_to_go := sign_offender(logit, forced)):
        left_out[name_to_go] = WRONG_SIGN
        logit = fit_despite_separation(design, [name for name in logit.variables if name != name_to_go], separation)
    if binning is None or not logit.variables:
        return Estimate(logit, left_out)

    effects = woe_effects(logit, binning)
    if fit == "bins":
        effects = fit_bin_effects(sample, binning, effects, design.repetition)
    effects = with_thin_bins_capped(effects, binning)
    if shrinkage_folds is None:
        return Estimate(logit, left_out, effects)
    factor = shrinkage_factor(logit, build_design(sample, binning, logit.variables, shrinkage_folds))
    return Estimate(logit, left_out, shrunk(effects, factor, design), factor)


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


def fit_despite_separation(design: Design, variables: Sequence[str], separation: str = "firth") -> LogitFit:
    try:
        return fit_logit(design, variables)
    except SeparationError:
        if separation == "error":
            raise
        return fit_logit(design, variables, firth=True)


def sign_offender(logit: LogitFit, forced: Sequence[str]) -> str | None:
    """The variable to remove for its wrong sign, if any. None goes for the sign of a forced one."""
    free = [name for name in logit.wrong_signs() if name not in forced]
    return max(free, key=lambda name: abs(wald_test(logit, name).statistic), default=None)


def _forced_sign_error(logit: LogitFit) -> ForcedSignError:
    name = logit.wrong_signs()[0]
    own = logit.positions(name)[0]

    def pull(other: str) -> float:
        """About how far the forced variable's coefficient would fall without this one."""
        place = logit.positions(other)[0]
        return float(logit.covariance[own, place] / logit.covariance[place, place] * logit.params[place])

    rival = max((other for other in logit.variables if other != name), key=pull, default=None)
    or_without = f", leave out {rival!r}, which does most to turn it round," if rival else ""
    return ForcedSignError(
        f"{name!r} is forced in, but in the final fit its coefficient has the wrong sign ({logit.params[own]:+.2g}), "
        f"so it would reward its riskier bins. Take it out of force_in={or_without} or give it other bins."
    )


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
