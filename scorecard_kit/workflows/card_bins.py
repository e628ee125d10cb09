"""The bins that `develop` works on, and the settings that they were made with."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from scorecard_kit.binning.binning import Binning, check_counted_on
from scorecard_kit.binning.constraints import CONSTRAINT_NAMES, Constraints
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.fitting import bin_variables
from scorecard_kit.binning.solving import SOLVERS, Solver
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import candidates
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import Settings

BINNING_SETTINGS = ("solver", "constraints", *CONSTRAINT_NAMES)


def bin_candidates(sample: Sample, supplied: Binning | None, funnel: Funnel, settings: Settings) -> Binning:
    """The supplied or new bins with their overrides. A variable that they do not split leaves the funnel.

    The exact solver screens the candidates. Those that the analyst names get the chosen solver's bins at once.
    """
    overrides = settings.options["overrides"]
    if supplied is None:
        overridden = sample.candidates([override["variable"] for override in overrides])
        binning = _fitted(sample, [*funnel.remaining, *overridden], "exact", settings, settings.limits)
        named = [name for name in binning.variables if name in {*overridden, *funnel.forced}]
        binning = _by_chosen_solver(binning, sample, named, settings)
        binning = _with_weak_forced_split(binning, sample, funnel.forced, settings)
    else:
        binning = supplied
        for name in candidates(sample, supplied, None):
            if name in supplied:
                check_counted_on(supplied[name], sample)
    for override in overrides:
        binning = binning.override(sample, **override)

    reasons = {}
    for name in funnel.remaining:
        if name not in binning:
            reasons[name] = binning.skipped.get(name, say("funnel.not_in_binning"))
        elif binning[name].sets_own_points.sum() < 2:
            reasons[name] = binning[name].note or say("funnel.one_bin")
    funnel.drop("binning", reasons, even_if_forced=True)
    return binning


def solved_for_card(binning: Binning, sample: Sample, names: Sequence[str], settings: Settings) -> Binning:
    """With the chosen solver's bins for those of these variables that have only been screened."""
    named = sample.candidates([*settings.forced, *(override["variable"] for override in settings.options["overrides"])])
    screened = [name for name in names if name not in named and binning[name].solver == "exact"]
    return _by_chosen_solver(binning, sample, screened, settings)


def _by_chosen_solver(screened: Binning, sample: Sample, names: Sequence[str], settings: Settings) -> Binning:
    solver = settings.options["solver"]
    split = [name for name in names if screened[name].bins.regular > 1]
    if solver == "exact" or not split:
        return screened
    solved = _fitted(sample, split, solver, settings, settings.limits)
    return replace(screened, binned={**screened.binned, **solved.binned})


def folds_of_selection(sample: Sample, settings: Settings) -> Folds | None:
    """Those in which this very sample will be cross-fitted. After reject inference its known outcomes are instead."""
    options = settings.options
    return Folds(options["folds"], options["seed"]) if options["cross_fit"] and not sample.history.inference else None


def _fitted(
    sample: Sample, names: Sequence[str], solver: Solver, settings: Settings, limits: Mapping[str, Any]
) -> Binning:
    constraints, folds = settings.options["constraints"], folds_of_selection(sample, settings)
    return bin_variables(sample, names, solver, constraints, settings.directions, limits, folds)


def _with_weak_forced_split(binning: Binning, sample: Sample, forced: Sequence[str], settings: Settings) -> Binning:
    """A forced variable needs two bins, even if they differ by no more than chance."""
    unsplit = [name for name in forced if name in binning and binning[name].sets_own_points.sum() < 2]
    if not unsplit or "min_standard_errors" in settings.limits:
        return binning
    limits = {**settings.limits, "min_standard_errors": 0.0}
    again = _fitted(sample, unsplit, settings.options["solver"], settings, limits)
    return replace(binning, binned={**binning.binned, **again.binned})


def settings_used(settings: Settings, supplied: Binning | None) -> dict[str, Any]:
    """Every option with its value. The limits are those of supplied bins, and absent if we did not search for them."""
    options = settings.as_options()
    if supplied is None:
        return options
    options = {name: value for name, value in options.items() if name not in BINNING_SETTINGS}
    searched = {name: variable for name, variable in supplied.binned.items() if variable.solver in SOLVERS}
    if not searched:
        return options
    limits_by_variable = {name: asdict(variable.constraints) for name, variable in searched.items()}
    shared = _commonest(list(limits_by_variable.values()))
    constraints = {}
    for name, limits in limits_by_variable.items():
        if departures := {key: value for key, value in limits.items() if value != shared[key]}:
            constraints[name] = departures
    solver = "exact" if all(variable.solver == "exact" for variable in searched.values()) else "optbinning"
    return options | {"solver": solver, "constraints": constraints} | shared


def _commonest(limits_of_variables: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Each limit's commonest value. The default wins a tie."""
    commonest = {}
    for key, default in asdict(Constraints()).items():
        uses = Counter(limits[key] for limits in limits_of_variables)
        value, most_uses = uses.most_common(1)[0]
        commonest[key] = default if uses[default] == most_uses else value
    return commonest
