"""fit_model: the final logistic regression and its report."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, get_args

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning, check_counted_on, counted_on_known
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.encoding import FOLDS, Folds
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.core.threads import one_blas_thread
from scorecard_kit.core.wording import say
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.bin_effects import BinEffects, fit_bin_effects, with_thin_bins_capped, woe_effects
from scorecard_kit.model.build_design import build_design, candidates
from scorecard_kit.model.design import Design, all_columns
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.omissions import omissions
from scorecard_kit.model.shared_passes import approach_together
from scorecard_kit.model.shrinkage import shrinkage_factor, shrunk
from scorecard_kit.model.significance import wald_test

Fit = Literal["woe", "bins"]
FITS: tuple[Fit, ...] = get_args(Fit)
Separation = Literal["error", "firth"]
SEPARATIONS: tuple[Separation, ...] = get_args(Separation)
WRONG_SIGN: str = say("model.wrong_sign")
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


@dataclass(frozen=True, eq=False)
class Estimate:
    """A fit without its report, which is all that trying a list of variables needs."""

    logit: LogitFit
    left_out: dict[str, str]
    effects: BinEffects | None = None  # before shrinkage
    out_of_fold: Design | None = None  # set if the effects are to be shrunk

    @property
    def shrinkage(self) -> float:
        return 1.0 if self.out_of_fold is None else shrinkage_factor(self.logit, self.out_of_fold)


@one_blas_thread()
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
    shrinkage_folds = Folds(folds, seed) if shrink and cross_fit else None
    fitted = estimate(sample, binning, names, forced, fit, shrinkage_folds, sign_check, separation)
    logit = fitted.logit
    reasons = " ".join(f"{name}: {reason}" for name, reason in fitted.left_out.items())
    if not logit.variables:
        raise ScorecardError(f"No variable is left to fit. {reasons or 'The list of variables is empty.'}")
    if sign_check and binning is not None and logit.wrong_signs():
        raise _forced_sign_error(logit)
    if fitted.left_out:
        warnings.warn(f"Left out of the model. {reasons}", ScorecardWarning, stacklevel=2)
    coefficients, statistics = coefficient_table(logit), _statistics(logit, sample) | {"shrinkage": fitted.shrinkage}
    needs_honest_figures = cross_fit or bool(sample.history.inference)
    if (
        binning is not None
        and needs_honest_figures
        and (honest := _out_of_fold(sample, binning, logit, Folds(folds, seed)))
    ):
        p_values = {
            name: wald_test(honest, name).p_value if name in honest.columns else 1.0 for name in logit.variables
        }
        coefficients["p_value_out_of_fold"] = pd.Series(p_values)
        statistics["gini_out_of_fold"] = (
            min(honest.gini, _gini_as_fitted(sample, binning, logit)) if honest.variables else 0.0
        )
    effects = fitted.effects
    if effects is not None and shrinkage_folds is not None:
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


def estimate(
    sample: Sample,
    binning: Binning | None,
    names: Sequence[str],
    forced: Sequence[str],
    fit: Fit,
    shrinkage_folds: Folds | None,
    sign_check: bool = True,
    separation: Separation = "firth",
) -> Estimate:
    """The work of `fit_model`. A forced variable stays here whatever its sign."""
    design = build_design(sample, binning, names)
    if binning is not None:
        for name in design.columns:
            _check_same_rows(sample, binning, name)
    approach_together(design, [all_columns(design.columns), []])
    left_out = unfit_variables(design, names, forced)
    logit = fit_despite_separation(design, [name for name in names if name not in left_out], separation)
    while sign_check and design.on_woe and (offender := sign_offender(logit, forced)):
        left_out[offender] = WRONG_SIGN
        logit = fit_despite_separation(design, [name for name in logit.variables if name != offender], separation)
    if binning is None or not logit.variables:
        return Estimate(logit, left_out)

    effects = woe_effects(logit, binning)
    if fit == "bins":
        effects = fit_bin_effects(sample, binning, effects, design.repetition)
    effects = with_thin_bins_capped(effects, binning)
    if shrinkage_folds is None:
        return Estimate(logit, left_out, effects)
    return Estimate(logit, left_out, effects, build_design(sample, binning, logit.variables, shrinkage_folds))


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


def _check_same_rows(sample: Sample, binning: Binning, name: str) -> None:
    """A card stores the binning's counts as its development counts, so they must be this sample's."""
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
    for position, name in enumerate(usable):
        if not columns[name]:
            unfit[name] = design.collinear_reason(name, [other for other in usable[:position] if columns[other]])
    if forced_but_unfit := [name for name in forced if name in unfit]:
        name = forced_but_unfit[0]
        raise ScorecardError(f"{name!r} is forced in but cannot be fitted. {unfit[name]} Take it out of force_in=.")
    return {name: unfit[name] for name in variables if name in unfit}


def fit_despite_separation(design: Design, variables: Sequence[str], separation: Separation = "firth") -> LogitFit:
    """The plain fit or, if the data are separated and `separation` allows it, Firth's."""
    try:
        return fit_logit(design, variables)
    except SeparationError:
        if separation == "error":
            raise
        return fit_logit(design, variables, firth=True)


def sign_offender(logit: LogitFit, forced: Sequence[str]) -> str | None:
    """The variable to remove: of those that have the wrong sign and are not forced in, the most significant."""
    removable = [name for name in logit.wrong_signs() if name not in forced]
    return max(removable, key=lambda name: abs(wald_test(logit, name).statistic), default=None)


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
