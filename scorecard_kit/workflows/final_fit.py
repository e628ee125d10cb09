"""From the selected variables to the card's model: each is tested again, and bins that score alike are joined."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.joining import join_close_bins
from scorecard_kit.binning.keep_order import breaks_declared_order
from scorecard_kit.core.wording import say
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import build_design
from scorecard_kit.model.estimating import Estimate, estimate, fit_despite_separation
from scorecard_kit.model.fitting import Model, as_model
from scorecard_kit.model.logit import LogitFit
from scorecard_kit.model.significance import wald_test
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import Settings

FINAL_STAGE = "final fit"


def final_fit(
    sample: Sample, binning: Binning, funnel: Funnel, settings: Settings, max_p_value: float | None
) -> tuple[Model, Binning]:
    """Dropping a variable or joining bins moves every coefficient, so both repeat until nothing changes."""
    options = settings.options
    folds = Folds(options["folds"], options["seed"])
    shrinkage_folds = folds if options["shrink"] else None
    known = known_outcomes(sample)  # inferred outcomes are no evidence for a variable
    while True:
        names = list(dict.fromkeys([*funnel.forced, *funnel.remaining]))
        fitted = estimate(sample, binning, names, funnel.forced, options["fit"], shrinkage_folds)
        leaving = fitted.left_out
        if not leaving and max_p_value is not None:
            design = build_design(known, counted_on_known(binning, known), names, folds)
            out_of_fold = fit_despite_separation(design, names)
            leaving = _least_significant(fitted.logit, out_of_fold, funnel.forced, max_p_value)
        if leaving:
            funnel.drop(FINAL_STAGE, leaving)
            continue
        joined = _joined(sample, binning, fitted, funnel, options["min_log_odds_gap"] or 0.0)
        if joined == binning and len(funnel.remaining) == len(names):
            break
        binning = joined
    return as_model(sample, binning, fitted, options["fit"], folds), binning


class _Test(NamedTuple):
    p_value: float
    variable: str
    is_out_of_fold: bool


def _least_significant(printed: LogitFit, out_of_fold: LogitFit, forced: list[str], limit: float) -> dict[str, str]:
    """The one variable to go, with the reason; or none."""
    tests = [
        _Test(wald_test(fit, name).p_value if name in fit.columns else 1.0, name, fit is out_of_fold)
        for fit in (printed, out_of_fold)
        for name in printed.variables
        if name not in forced
    ]
    weakest = max(tests, default=None)
    if weakest is None or weakest.p_value <= limit:
        return {}
    if weakest.is_out_of_fold:
        return {weakest.variable: say("funnel.weak_out_of_fold", p_value=weakest.p_value, limit=limit)}
    return {weakest.variable: say("funnel.weak_in_final_fit", p_value=weakest.p_value, limit=limit)}


def _joined(sample: Sample, binning: Binning, fitted: Estimate, funnel: Funnel, gap: float) -> Binning:
    """The analyst's bins stay as they are. A variable that would be left with one bin goes instead."""
    assert fitted.effects is not None
    overridden = {entry.variable for entry in binning.override_log}
    binned = dict(binning.binned)
    spread_of_flat = {}
    for name, before_shrinkage in fitted.effects.by_bin.items():
        log_odds = fitted.shrinkage * before_shrinkage
        if name in overridden:
            continue
        fewest = max(binning[name].constraints.min_bins, 2 if name in funnel.forced else 1)
        joined = join_close_bins(binning[name], log_odds, gap, fewest, partial(breaks_declared_order, sample))
        if joined.sets_own_points.sum() > 1:
            binned[name] = joined
        else:
            spread_of_flat[name] = log_odds.max() - log_odds.min()
    if not spread_of_flat:
        return replace(binning, binned=binned)
    # One at a time, and before any join: a twin's bins move apart once it has the effect to itself.
    flattest = min(spread_of_flat, key=spread_of_flat.__getitem__)
    funnel.drop(FINAL_STAGE, {flattest: say("funnel.flat_in_card", gap=gap)})
    return binning
