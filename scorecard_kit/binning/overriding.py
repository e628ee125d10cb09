"""One variable after an edit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any, get_args

from scorecard_kit.binning import hand_made
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.edit import BinEdit, Origin, Points
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.values import level_text
from scorecard_kit.data.sample import Sample


def overridden(old: BinnedVariable, sample: Sample, edit: BinEdit) -> BinnedVariable:
    """The regular bins are set first, then the merges, and then the points."""
    new, points, origin = old, edit.get("points"), edit.get("origin")
    if (limits := edit.get("limits")) is not None:
        new = _binned_again(old, sample, limits)
    if (cuts := edit.get("cuts")) is not None:
        new = _with_given_bins(new, hand_made.with_cuts(old.bins, cuts), origin, limits is not None)
    if (groups := edit.get("groups")) is not None:
        new = _with_given_bins(new, hand_made.with_groups(old.bins, groups, sample), origin, limits is not None)
    if (merge := edit.get("merge")) is not None:
        new = with_merges(new, merge)
    if points is not None:
        new = with_points(new, points)
    return replace(new, counts=count_bins(sample, new.bins))


def _with_given_bins(old: BinnedVariable, bins: Bins, origin: Origin | None, has_limits: bool) -> BinnedVariable:
    new = replace(old, bins=bins, hand_points=())
    if not has_limits:
        new = replace(new, constraints=old.own_constraints, limits=None, constraints_before=None)
    is_same_search = old.solver != BY_HAND and new.limits == old.limits
    if origin == "automatic" and is_same_search and _only_joins(old.bins, bins):
        # `develop` joins bins after its fit. Those joins cannot be told from an analyst's, so the folds test them.
        return replace(new, edited_from_search=old.edited_from_search or bins.regular != old.bins.regular)
    return replace(new, solver=BY_HAND, note="", rare_levels=(), edited_from_search=origin is not None)


def check_no_bin_emptied(old: Bins, cuts: Sequence[float], sample: Sample) -> None:
    """Refuse new cuts that make a bin without rows. One that was there before may stay."""
    rows = count_bins(sample, hand_made.with_cuts(old, cuts)).rows
    before = set(pairwise([-math.inf, *old.cuts, math.inf]))
    for number, ends in enumerate(pairwise([-math.inf, *cuts, math.inf])):
        if not rows[number] and ends not in before:
            cut = min((end for end in ends if math.isfinite(end)), key=lambda end: end in old.cuts, default=None)
            if cut is not None:
                raise ScorecardError(
                    f"A cut of {old.variable!r} at {level_text(cut)} leaves a bin without rows. Cut between two of "
                    "its values. Missing values and special codes have their own bins, and do not count."
                )


def _only_joins(old: Bins, new: Bins) -> bool:
    if old.kind != new.kind or any(old.closed_above) or not set(new.cuts) <= set(old.cuts):
        return False
    bin_of = {level: number for number, group in enumerate(new.groups) for level in group}
    return all(len({bin_of.get(level) for level in group}) == 1 for group in old.groups)


def _binned_again(old: BinnedVariable, sample: Sample, limits: Mapping[str, Any]) -> BinnedVariable:
    from scorecard_kit.binning.fitting import fit_binning  # which imports this module, through Binning

    name, own = old.bins.variable, old.own_constraints
    if not isinstance(limits, Mapping):
        raise ScorecardError(f"limits= for {name!r} is {limits!r}. Give a mapping, as in limits={{'max_bins': 4}}.")
    binning = fit_binning(sample, variables=[name], solver="exact", constraints={name: limits}, **asdict(own))
    return replace(binning[name], limits=dict(limits), constraints_before=own)


def with_merges(variable: BinnedVariable, merge: Mapping[Any, Any]) -> BinnedVariable:
    """A value that joins another bin takes that bin's points. The counts are not brought up to date."""
    for source, target in hand_made.checked_merge(variable.bins, merge).items():
        bins = hand_made.with_merges(variable.bins, {source: target})
        before = variable.hand_points
        if before:
            joined = hand_made.position_among_missing_and_special(variable.bins, target)
            moved = hand_made.position_among_missing_and_special(variable.bins, source)
            assert moved is not None
            new_bin, taken = bins.missing_and_special_bins[moved], "" if joined is None else before[joined]
            variable = _with_bin_set(replace(variable, bins=bins), new_bin, taken)
        variable = replace(variable, bins=bins)
    return variable


def with_points(variable: BinnedVariable, points: Mapping[Any, Points]) -> BinnedVariable:
    """Points belong to a bin, so they are set for every code that shares it."""
    bins, name = variable.bins, variable.bins.variable
    if not isinstance(points, Mapping):
        raise ScorecardError(f"points= for {name!r} is {points!r}. Give a mapping, as in {{'missing': 'neutral'}}.")
    given: dict[int, str] = {}
    for value, choice in points.items():
        check_choice(f"points[{value!r}] of {name!r}", choice, get_args(Points))
        number = bins.missing_and_special_bins[hand_made.position_of_special(bins, value)]
        if number < bins.regular and choice != "own":
            raise ScorecardError(
                f"{level_text(value) or 'missing'!r} of {name!r} is merged into bin {number}, counting from 0, and "
                "has its points. Give it a bin of its own first."
            )
        if given.setdefault(number, choice) != choice:
            raise ScorecardError(
                f"The bin {bins.labels[number]!r} of {name!r} is given both {given[number]} and {choice} points. "
                "Give it one of them."
            )
        variable = _with_bin_set(variable, number, "" if choice == "own" else choice)
    return variable


def _with_bin_set(variable: BinnedVariable, number: int, choice: str) -> BinnedVariable:
    numbers = variable.bins.missing_and_special_bins
    before = variable.hand_points or ("",) * len(numbers)
    after = tuple(choice if each == number else earlier for each, earlier in zip(numbers, before, strict=True))
    return replace(variable, hand_points=after if any(after) else ())
