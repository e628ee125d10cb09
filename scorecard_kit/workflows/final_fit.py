"""From the selected variables to the card's model: each is tested again, and bins that score alike are joined."""

from dataclasses import replace

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import Folds
from scorecard_kit.binning.joining import join_close_bins
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import build_design
from scorecard_kit.model.fitting import Estimate, Model, estimate, fit_despite_separation, fit_model
from scorecard_kit.model.logit import LogitFit
from scorecard_kit.model.significance import wald_test
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import Settings

_STAGE = "final fit"


def final_fit(
    sample: Sample, binning: Binning, funnel: Funnel, settings: Settings, max_p_value: float | None
) -> tuple[Model, Binning]:
    """Dropping a variable or joining bins moves every coefficient, so both repeat until nothing changes."""
    folds = Folds(settings.folds, settings.seed)
    while True:
        names = list(dict.fromkeys([*funnel.forced, *funnel.remaining]))
        found = estimate(sample, binning, names, funnel.forced, settings.fit, folds if settings.shrink else None)
        leaving = found.left_out
        if not leaving and max_p_value is not None:
            out_of_fold = fit_despite_separation(build_design(sample, binning, names, folds), names)
            leaving = _least_significant(found.logit, out_of_fold, funnel.forced, max_p_value)
        if leaving:
            funnel.drop(_STAGE, leaving)
            continue
        joined = _joined(binning, found, funnel, settings.min_log_odds_gap or 0.0)
        if joined == binning and len(funnel.remaining) == len(names):
            break
        binning = joined
    options = settings.pick("fit", "shrink", "folds", "seed")
    return fit_model(sample, binning, variables=names, force_in=funnel.forced, separation="firth", **options), binning


def _least_significant(printed: LogitFit, out_of_fold: LogitFit, forced: list[str], limit: float) -> dict[str, str]:
    """The one variable to go, with the reason; or none."""
    tests = [
        (wald_test(fit, name).p_value if name in fit.columns else 1.0, name, fit is out_of_fold)
        for fit in (printed, out_of_fold)
        for name in printed.variables
        if name not in forced
    ]
    p_value, name, is_out_of_fold = max(tests, default=(0.0, "", False))
    if p_value <= limit:
        return {}
    if is_out_of_fold:
        return {name: say("funnel.weak_out_of_fold", p_value=p_value, limit=limit)}
    return {name: say("funnel.weak_in_final_fit", p_value=p_value, limit=limit)}


def _joined(binning: Binning, found: Estimate, funnel: Funnel, gap: float) -> Binning:
    """The analyst's bins stay as they are. A variable that would be left with one bin goes instead."""
    assert found.effects is not None
    overridden, binned = {entry.variable for entry in binning.override_log}, dict(binning.binned)
    spread_of_flat = {}
    for name, log_odds in found.effects.by_bin.items():
        if name in overridden:
            continue
        fewest = max(binning[name].constraints.min_bins, 2 if name in funnel.forced else 1)
        joined = join_close_bins(binning[name], log_odds, gap, fewest)
        if joined.solid.sum() > 1:
            binned[name] = joined
        else:
            spread_of_flat[name] = log_odds.max() - log_odds.min()
    if not spread_of_flat:
        return replace(binning, binned=binned)
    # One at a time, and before any join: a twin's bins move apart once it has the effect to itself.
    flattest = min(spread_of_flat, key=spread_of_flat.__getitem__)
    funnel.drop(_STAGE, {flattest: say("funnel.flat_in_card", gap=gap)})
    return binning
