"""Discovery inside `develop`: how the finds join the card."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.wording import say
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample
from scorecard_kit.discovery.candidate import RULE
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.build_design import build_design
from scorecard_kit.model.fitting import ForcedSignError, Model
from scorecard_kit.model.shrinkage import LEAST_SHRINKAGE, shrunk
from scorecard_kit.selection import Selection
from scorecard_kit.selection.stepwise_rules import DIRECTIONS
from scorecard_kit.workflows.chain import level_to_stay
from scorecard_kit.workflows.declared import like_dropped
from scorecard_kit.workflows.final_fit import final_fit
from scorecard_kit.workflows.funnel import IN_MODEL, Funnel
from scorecard_kit.workflows.leaks import drop_leaks
from scorecard_kit.workflows.searching import DISCOVERY_STAGE, limits_of_finds, search_beside, usable_variables
from scorecard_kit.workflows.settings import Settings


@dataclass(frozen=True, eq=False)
class Fitted:
    """Where `develop` stands after a final fit."""

    model: Model
    binning: Binning
    funnel: Funnel


def with_discoveries(
    plain: Fitted,
    unjoined: Binning,
    selections: Mapping[str, Selection],
    settings: Settings,
    policy: Policy,
    bins_supplied: bool,
) -> tuple[Fitted, Discovery]:
    """Search beside the plain card, and fit it again with the finds. `unjoined` is its binning before the final fit."""
    stages = dict.fromkeys(plain.funnel.remaining, IN_MODEL)
    stages |= {name: leaving.stage for name, leaving in plain.funnel.exits.items()}
    variables = usable_variables(plain.model, stages, selections, settings, policy)
    discovery = search_beside(plain.model, variables, settings, bins_supplied)
    if not discovery.suggestions:
        return plain, discovery

    sample = plain.model.sample
    sample = sample.with_derived(
        sample.read_expressions({each.name: each.expression for each in discovery.suggestions})
    )
    funnel = plain.funnel.with_added(
        {each.name: say("discovery.found", gain=each.gini_gain) for each in discovery.suggestions}
    )
    names = [each.name for each in discovery.suggestions]
    funnel.drop(DISCOVERY_STAGE, like_dropped(sample, names, settings))
    new = _binned(sample, discovery, funnel, settings)
    known = known_outcomes(sample)
    drop_leaks(known, counted_on_known(Binning(new), known), funnel, policy, list(new))
    binning = replace(unjoined, binned={**unjoined.binned, **new})
    fitted = _fitted_within_limits(sample, binning, funnel, names, selections, settings)

    left_out = {name: fitted.funnel.exits[name].reason for name in names if name in fitted.funnel.exits}
    discovery = replace(discovery, left_out=left_out)
    if not discovery.taken:
        return plain, discovery
    return replace(fitted, model=_allowing_for_the_search(fitted.model, plain.model, discovery, settings)), discovery


def _binned(sample: Sample, discovery: Discovery, funnel: Funnel, settings: Settings) -> dict[str, BinnedVariable]:
    """By the solver that the search used. One that the analyst's limits rule out leaves, and does not stop the run."""
    binned = {}
    for suggestion in discovery.suggestions:
        name, limits = suggestion.name, limits_of_finds(settings)
        if suggestion.kind == RULE:
            limits |= {"min_bins": 1, "trend": "monotone"}
        try:
            binned[name] = fit_binning(sample, variables=[name], solver="exact", **limits)[name]
        except ScorecardError as error:
            funnel.drop(DISCOVERY_STAGE, {name: str(error)})
            continue
        if binned[name].sets_own_points.sum() < 2:
            funnel.drop(DISCOVERY_STAGE, {name: say("funnel.one_bin")})
    return {name: variable for name, variable in binned.items() if name in funnel.remaining}


def _fitted_within_limits(
    sample: Sample,
    binning: Binning,
    funnel: Funnel,
    finds: list[str],
    selections: Mapping[str, Selection],
    settings: Settings,
) -> Fitted:
    """The final fit, less one variable at a time until it meets the limits that stepwise was held to."""
    runs = [run.settings for run in selections.values() if run.method in DIRECTIONS]
    most, max_vif = (
        min((run[key] for run in runs if run[key]), default=math.inf) for key in ("max_variables", "max_vif")
    )
    while True:
        trial = funnel.with_added({})
        left = [name for name in finds if name in funnel.remaining]
        try:
            model, joined = final_fit(sample, binning, trial, settings, level_to_stay(selections, settings))
        except ForcedSignError:
            if not left:
                raise
            funnel.drop(DISCOVERY_STAGE, {left[-1]: say("discovery.turns_forced")})
            continue
        removable = model.contributions["deviance_lost"].drop(funnel.forced)
        vif = model.coefficients["vif"]
        in_model = [name for name in left if name in model.variables]
        if in_model and len(model.variables) > most:
            funnel.drop(DISCOVERY_STAGE, {str(removable.idxmin()): say("discovery.no_room", limit=most)})
        elif in_model and vif.max() > max_vif:
            funnel.drop(DISCOVERY_STAGE, {str(vif[in_model].idxmax()): say("discovery.inflates", limit=max_vif)})
        else:
            return Fitted(model, joined, trial)


def _allowing_for_the_search(model: Model, plain: Model, discovery: Discovery, settings: Settings) -> Model:
    """The model's own folds take each expression as given, although the outcomes chose it."""
    assert model.effects is not None
    coefficients, statistics = model.coefficients.copy(), dict(model.statistics)
    for each in discovery.taken:
        if "p_value_out_of_fold" in coefficients:
            own = coefficients["p_value_out_of_fold"][each.name]
            coefficients.loc[each.name, "p_value_out_of_fold"] = max(own, each.p_value)
    if "gini_out_of_fold" in statistics:
        flattery = sum(each.flattery for each in discovery.taken)
        statistics["gini_out_of_fold"] = float(statistics["gini_out_of_fold"]) - flattery
    if settings.options["shrink"]:
        design = build_design(model.sample, model.binning, model.variables)
        factor = max(plain.shrinkage * discovery.shrinkage, LEAST_SHRINKAGE)
        model = replace(model, effects=shrunk(model.effects, factor / model.shrinkage, design), shrinkage=factor)
    return replace(model, coefficients=coefficients, statistics=statistics | {"shrinkage": model.shrinkage})


def reasons_of(discovery: Discovery, wording: Mapping[str, str]) -> dict[str, str]:
    """Each find as a reason for a low score: in the bank's words for its inputs, where both are true of it."""
    reasons = {}
    for each in discovery.taken:
        is_worded = each.both_inputs_are_adverse and all(name in wording for name in each.inputs)
        reasons[each.name] = "; ".join(wording[name] for name in each.inputs) if is_worded else str(each.reason)
    return reasons
