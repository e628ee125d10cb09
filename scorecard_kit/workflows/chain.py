"""The selection stages of `develop`: the standard ones, or the analyst's own chain."""

from collections.abc import Mapping, Sequence
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import store_codes
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.selection import METHODS, Selection
from scorecard_kit.selection.agreement import numbered
from scorecard_kit.selection.stepwise_rules import DIRECTIONS, LOOSEST_LEVEL
from scorecard_kit.selection.stepwise_search import TooManyCandidatesError
from scorecard_kit.workflows.card_bins import folds_of_selection
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import STEPWISE_RULES, Settings
from scorecard_kit.workflows.stages import options_of


class _Runner:
    """Runs a method on the variables that are left, with the options of `develop` that apply to it."""

    def __init__(self, sample: Sample, binning: Binning, funnel: Funnel, settings: Settings) -> None:
        self.sample = sample
        self.binning = binning
        self.funnel = funnel
        self.settings = settings
        self.candidates_tried = len(funnel.remaining)

    def run(self, method: str, **own_options: Any) -> Selection:
        options = self.settings.pick("cross_fit", "folds", "seed")
        if method in DIRECTIONS:
            options |= self.settings.pick(*STEPWISE_RULES) | {"candidates_tried": self.candidates_tried}
        if "force_in" in options_of(method):
            options["force_in"] = self.funnel.forced
        return METHODS[method](self.sample, self.binning, variables=self.funnel.remaining, **options | own_options)

    def keep_codes(self) -> None:
        """One pass over a streamed sample then serves every later fit of the variables that are left."""
        if folds := folds_of_selection(self.sample, self.settings):
            store_codes(self.sample, self.binning, self.funnel.remaining, folds)


def select(sample: Sample, binning: Binning, funnel: Funnel, settings: Settings) -> dict[str, Selection]:
    """Run each stage on what the one before kept. The result is by label, in the order run."""
    runner = _Runner(sample, binning, funnel, settings)
    if settings.stages:
        return _own_chain(runner, settings.stages)
    screens = _screens(runner, settings.options)
    return screens | _stepwise_runs(runner, settings.options["direction"])


def _own_chain(runner: _Runner, stages: Sequence[Mapping[str, Any]]) -> dict[str, Selection]:
    selections = {}
    for label, stage in zip(numbered([stage["method"] for stage in stages]), stages, strict=True):
        selections[label] = runner.run(**stage)
        runner.funnel.keep(label, selections[label])
    return selections


def _screens(runner: _Runner, options: DevelopOptions) -> dict[str, Selection]:
    by_iv = runner.run("information_value", threshold=options["min_iv"])
    runner.funnel.keep("IV screen", by_iv)
    runner.keep_codes()
    by_correlation = runner.run("correlation_filter", threshold=options["max_correlation"])
    runner.funnel.keep("correlation", by_correlation)
    by_power = runner.run("discriminating_power", top=options["max_candidates"])
    runner.funnel.keep("BSS/WSS ranking", by_power)
    return {"information_value": by_iv, "correlation_filter": by_correlation, "discriminating_power": by_power}


def _stepwise_runs(runner: _Runner, deciding: str) -> dict[str, Selection]:
    """All three directions, of which one gives the model. Another is left out if it has too many candidates."""
    runs: dict[str, Selection] = {}
    entry_level: dict[str, Any] = {}
    for direction in DIRECTIONS:
        try:
            runs[direction] = runner.run(direction, **entry_level)
        except TooManyCandidatesError:
            if direction == deciding:
                raise
            continue
        entry_level = {"p_enter": runs[direction].settings["p_enter"]}  # an automatic level is found once
    runner.funnel.keep("stepwise", runs[deciding])
    return runs


def level_to_stay(selections: Mapping[str, Selection], settings: Settings) -> float | None:
    """The p-value that the final fit must meet. None in the textbook run, and where no p-value chose the variables."""
    last = list(selections.values())[-1] if settings.stages else selections[settings.options["direction"]]
    if last.method not in DIRECTIONS or last.settings["criterion"] != "p_value" or not last.settings["cross_fit"]:
        return None
    return max(float(last.settings["p_stay"]), LOOSEST_LEVEL)
