"""The bins that `develop` works on, and the settings that they were made with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from scorecard_kit.binning.binning import Binning, check_counted_on
from scorecard_kit.binning.coarse_classes import SOLVERS
from scorecard_kit.binning.constraints import CONSTRAINT_NAMES, Constraints
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import candidates
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import Settings

BINNING_SETTINGS = ("solver", "constraints", *CONSTRAINT_NAMES)


def bin_candidates(sample: Sample, given: Binning | None, funnel: Funnel, settings: Settings) -> Binning:
    """The supplied or new bins with their overrides. A variable that they do not split leaves the funnel."""
    if given is None:
        binning = _fitted(sample, [*funnel.remaining, *(entry["variable"] for entry in settings.overrides)], settings)
        binning = _with_weak_forced_split(binning, sample, funnel.forced, settings)
    else:
        binning = given
        for name in candidates(sample, given, None):
            if name in given:
                check_counted_on(given[name], sample)
    for entry in settings.overrides:
        binning = binning.override(sample, **entry)

    reasons = {}
    for name in funnel.remaining:
        if name not in binning:
            reasons[name] = binning.skipped.get(name, say("funnel.not_in_binning"))
        elif binning[name].solid.sum() < 2:
            reasons[name] = binning[name].note or say("funnel.one_bin")
    funnel.drop("binning", reasons, even_if_forced=True)
    return binning


def _fitted(sample: Sample, names: Sequence[str], settings: Settings) -> Binning:
    options = settings.pick("solver", "constraints")
    return fit_binning(sample, variables=names, expected=settings.directions, **options, **settings.limits)


def _with_weak_forced_split(binning: Binning, sample: Sample, forced: Sequence[str], settings: Settings) -> Binning:
    """A forced variable needs two bins, even if they differ by no more than chance."""
    flat = [name for name in forced if name in binning and binning[name].solid.sum() < 2]
    if not flat or "min_standard_errors" in settings.limits:
        return binning
    again = _fitted(sample, flat, replace(settings, limits={**settings.limits, "min_standard_errors": 0.0}))
    return replace(binning, binned={**binning.binned, **again.binned})


def settings_used(settings: Settings, given: Binning | None) -> dict[str, Any]:
    """Every option with its value. The limits are those of supplied bins, and absent if we did not search for them."""
    options = settings.as_options()
    if given is None:
        return options
    options = {name: value for name, value in options.items() if name not in BINNING_SETTINGS}
    searched = {name: variable for name, variable in given.binned.items() if variable.solver in SOLVERS}
    if not searched:
        return options
    limits = {name: asdict(variable.constraints) for name, variable in searched.items()}
    shared = {}
    for key, default in asdict(Constraints()).items():
        times = Counter(own[key] for own in limits.values())
        shared[key] = default if times[default] == max(times.values()) else times.most_common(1)[0][0]
    departures = {name: {key: own[key] for key in own if own[key] != shared[key]} for name, own in limits.items()}
    solver = "exact" if all(variable.solver == "exact" for variable in searched.values()) else "optbinning"
    return options | {"solver": solver, "constraints": {name: own for name, own in departures.items() if own}} | shared
