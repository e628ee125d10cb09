"""The selection stages of `develop`: the standard ones, or the analyst's own chain."""

import inspect
from collections.abc import Mapping
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection import METHODS, Selection
from scorecard_kit.selection.agreement import numbered
from scorecard_kit.selection.stepwise_search import DIRECTIONS, LOOSEST_LEVEL, TooManyCandidatesError
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import Settings


def select(sample: Sample, binning: Binning, funnel: Funnel, settings: Settings) -> dict[str, Selection]:
    """Run each stage on what the one before kept. The result is by label, in the order run."""
    shared = settings.pick("cross_fit", "folds", "seed")
    rules = settings.pick("criterion", "p_enter", "p_stay", "max_variables", "max_vif")
    rules |= {"candidates_tried": len(funnel.remaining), "force_in": funnel.forced}

    def run(method: str, options: Mapping[str, Any]) -> Selection:
        given = shared | (rules if method in DIRECTIONS else {})
        if "force_in" in inspect.signature(METHODS[method]).parameters:
            given["force_in"] = funnel.forced
        return METHODS[method](sample, binning, variables=funnel.remaining, **given | dict(options))

    selections = {}
    if settings.chain is not None:
        for label, stage in zip(numbered([stage["method"] for stage in settings.chain]), settings.chain, strict=True):
            selections[label] = run(stage["method"], {key: value for key, value in stage.items() if key != "method"})
            funnel.keep(label, selections[label])
        return selections

    for method, stage_name, options in (
        ("information_value", "IV screen", {"threshold": settings.min_iv}),
        ("correlation_filter", "correlation", {"threshold": settings.max_correlation}),
        ("discriminating_power", "BSS/WSS ranking", {"top": settings.max_candidates}),
    ):
        selections[method] = run(method, options)
        funnel.keep(stage_name, selections[method])
    for direction in DIRECTIONS:
        try:
            selections[direction] = run(direction, {})
        except TooManyCandidatesError:
            if direction == settings.direction:
                raise
            continue
        rules["p_enter"] = selections[direction].settings["p_enter"]  # an automatic level is found once
    funnel.keep("stepwise", selections[settings.direction])
    return selections


def level_to_stay(selections: Mapping[str, Selection], settings: Settings) -> float | None:
    """The p-value that the final fit must meet. None in the textbook run, and where no p-value chose the variables."""
    last = selections[settings.direction] if settings.chain is None else list(selections.values())[-1]
    if last.method not in DIRECTIONS or last.settings["criterion"] != "p_value" or not last.settings["cross_fit"]:
        return None
    return max(last.settings["p_stay"], LOOSEST_LEVEL)
