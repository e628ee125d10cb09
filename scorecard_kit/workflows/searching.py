"""What the search for derived variables, and the benchmark, may use of a development."""

from collections.abc import Mapping
from typing import Any

from scorecard_kit.binning.binning import counted_on_known
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fitting import expected_directions
from scorecard_kit.checks.leakage import LEAKAGE_STAGE, giveaway_finding, is_too_strong
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import FAIL
from scorecard_kit.core.names import match_names
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.discovery.result import Discovery, discover
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.selection.stepwise_rules import DIRECTIONS
from scorecard_kit.workflows.card_bins import solved_for_card
from scorecard_kit.workflows.final_fit import FINAL_STAGE
from scorecard_kit.workflows.funnel import DECLARED, IN_MODEL
from scorecard_kit.workflows.settings import Settings

DISCOVERY_STAGE = "discovery"
_SIGNS = {"ascending": 1, "descending": -1}


def usable_variables(
    model: Model, stages: Mapping[str, str], selections: Mapping[str, Selection], settings: Settings, policy: Policy
) -> list[str]:
    """The candidates that are in the card, or left for being weak or redundant. `stages` says where each one left.

    An analyst's own chain may rule a variable out for any cause, so there only its last stepwise run is overlooked.
    """
    assert model.binning is not None
    names = [name for name in model.binning.variables if name in stages]
    if settings.stages:
        label, last = list(selections.items())[-1]
        allowed = {IN_MODEL, FINAL_STAGE, DISCOVERY_STAGE, label if last.method in DIRECTIONS else IN_MODEL}
        names = [name for name in names if stages[name] in allowed]
    names = [name for name in names if stages[name] not in (DECLARED, "data checks", LEAKAGE_STAGE)]

    known = known_outcomes(model.sample)
    barred = {*known.roles.protected, *match_names(settings.options["existing_score"], known.columns, "the sample")}
    # No expression in `derive=` could name a variable that only the card or its bins define.
    barred |= known.derivations.keys() - set(known.roles.derive or ())
    for name in known.candidates(settings.forced):  # these have passed every screen unexamined
        variable = counted_on_known(model.binning, known)[name]
        if is_too_strong(variable, policy) or giveaway_finding(variable, policy, known).status == FAIL:
            barred.add(name)
    return [name for name in names if barred.isdisjoint([name, *known.made_from(name)])]


def search_beside(model: Model, variables: list[str], settings: Settings, bins_supplied: bool) -> Discovery:
    """Search for what this model's card lacks."""
    assert model.binning is not None
    assert model.effects is not None
    known = known_outcomes(model.sample)
    binning = model.binning
    if not bins_supplied:  # any of them may reach the card, as part of a find
        outside = [name for name in variables if name not in model.variables]
        binning = solved_for_card(binning, model.sample, outside, settings)
    binning = counted_on_known(binning, known)
    card = model.effects.by_bin
    if known.history.inference:  # the card's own points have learnt from the inferred outcomes
        card = {name: -binning[name].model_woe for name in card}
    trends = {name: binning[name].constraints.trend for name in variables if binning[name].bins.kind == "numeric"}
    trends |= expected_directions(known, settings.directions)
    return discover(
        known,
        binning,
        card,
        variables,
        limits=Constraints().changed(limits_of_finds(settings)),
        directions={name: _SIGNS[trend] for name, trend in trends.items() if trend in _SIGNS},
        seed=settings.options["seed"],
    )


def limits_of_finds(settings: Settings) -> dict[str, Any]:
    """A direction given for all variables is theirs. Which way up a ratio or a rule is, is arbitrary."""
    limits = dict(settings.limits)
    if limits.get("trend") in _SIGNS:
        limits["trend"] = "monotone"
    return limits
