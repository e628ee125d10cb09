"""Fitting a list of variables, less those that cannot be in the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from scorecard_kit.binning.binning import Binning, check_counted_on
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.bin_effects import BinEffects, fit_bin_effects, with_thin_bins_capped, woe_effects
from scorecard_kit.model.build_design import build_design
from scorecard_kit.model.design import Design, all_columns
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.shared_passes import approach_together
from scorecard_kit.model.shrinkage import shrinkage_factor
from scorecard_kit.model.significance import wald_test

Fit = Literal["woe", "bins"]
FITS: tuple[Fit, ...] = get_args(Fit)
Separation = Literal["error", "firth"]
SEPARATIONS: tuple[Separation, ...] = get_args(Separation)
WRONG_SIGN: str = say("model.wrong_sign")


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
