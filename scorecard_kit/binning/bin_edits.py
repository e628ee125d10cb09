"""Edits of a variable's bins, as an analyst thinks of them: merge these two, split here, move that.

Each function returns one `BinEdit`, for `result.edited`, `overrides=` or `Binning.override`. The edit states the bins
that result, with the variable's merges and set points, so it takes the place of all earlier edits of that variable.
Bins are numbered from 0, as in `binning[variable].bins.labels`.
"""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Unpack, cast

import numpy as np

from scorecard_kit.binning import hand_made, overriding
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Limits
from scorecard_kit.binning.edit import BinEdit, Points
from scorecard_kit.binning.joining import joined_to_next
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import as_list
from scorecard_kit.core.rules import match_levels
from scorecard_kit.core.values import is_number, level_text
from scorecard_kit.data.sample import Sample

__all__ = ["merge_bins", "move_cut", "move_level", "move_special", "rebin", "set_points", "split_bin"]


def merge_bins(binning: Binning, variable: str, first: int, second: int, *, reason: str = "") -> BinEdit:
    """Make one bin of two: neighbouring intervals, any two groups, or a bin of missing or special values and another.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        first, second: The numbers of the bins. If neither is regular, the new bin has the set points of the second.
        reason: Why, for the log and the pack.

    Returns:
        The edit.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(loans, variables=["age"], solver="exact").override(loans, "age", cuts=[30, 50])
        >>> sk.bin_edits.merge_bins(binning, "age", 0, 1, reason="Alike")
        {'variable': 'age', 'cuts': [50.0], 'reason': 'Alike'}
    """
    binned = binning[variable]
    bins = binned.bins
    low, high = sorted([_checked_bin(bins, first), _checked_bin(bins, second)])
    if low == high:
        raise ScorecardError(f"Bin {low} of {bins.variable!r} is given twice. Give two different bins.")
    if high >= bins.regular:
        source, target = (high, low) if low < bins.regular else (first, second)
        merge = {hand_made.value_in(bins, source): hand_made.value_in(bins, target)}
        return _as_edit(overriding.with_merges(binned, merge), reason)
    if bins.kind == "categorical":
        return _as_edit(_with_levels_moved(binned, bins.groups[high], low), reason)
    if high - low > 1:
        raise ScorecardError(f"Bins {low} and {high} of {bins.variable!r} are not neighbours. Merge those between too.")
    return _as_edit(_by_hand(binned, joined_to_next(binned, low).bins), reason)


def split_bin(
    binning: Binning, variable: str, at: float | str | Sequence[Any], *, reason: str = "", sample: Sample | None = None
) -> BinEdit:
    """Make two bins of one. Missing values and codes that were merged into it stay with the lower or older part.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        at: The value at which the new bin starts, or the levels that form a new group.
        reason: Why, for the log and the pack.
        sample: With the development sample, a cut that leaves a bin without rows is refused here.

    Returns:
        The edit.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(loans, variables=["age"], solver="exact").override(loans, "age", cuts=[30, 50])
        >>> sk.bin_edits.split_bin(binning, "age", 40)["cuts"]
        [30.0, 40.0, 50.0]
    """
    binned = binning[variable]
    bins = binned.bins
    if bins.kind == "categorical":
        return _as_edit(_with_levels_moved(binned, _levels_named(bins, as_list(at)), None), reason)
    cut = _checked_cut(bins, at)
    if cut in bins.cuts:
        raise ScorecardError(f"{bins.variable!r} has a cut at {level_text(cut)} already. Split at another value.")
    divided = int(np.searchsorted(bins.cuts, cut))
    others = tuple(number + 1 if number > divided else number for number in bins.missing_and_special_bins)
    split = replace(bins, cuts=tuple(sorted([*bins.cuts, cut])), missing_and_special_bins=others)
    if sample is not None:
        overriding.check_no_bin_emptied(bins, split.cuts, sample.with_derived(binning.derivations))
    return _as_edit(_by_hand(binned, split), reason)


def move_cut(
    binning: Binning, variable: str, old: float, new: float, *, reason: str = "", sample: Sample | None = None
) -> BinEdit:
    """Move a cut, to anywhere between its neighbours.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        old, new: Where the cut is, and where it goes.
        reason: Why, for the log and the pack.
        sample: With the development sample, a cut that leaves a bin without rows is refused here.

    Returns:
        The edit.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(loans, variables=["age"], solver="exact").override(loans, "age", cuts=[30, 50])
        >>> sk.bin_edits.move_cut(binning, "age", 30, 25)["cuts"]
        [25.0, 50.0]
    """
    binned = binning[variable]
    bins = binned.bins
    old, new = _checked_cut(bins, old), _checked_cut(bins, new)
    if old not in bins.cuts:
        raise ScorecardError(f"{bins.variable!r} has no cut at {level_text(old)}. Give one of {list(bins.cuts)}.")
    position, ends = bins.cuts.index(old), [-np.inf, *bins.cuts, np.inf]
    if not ends[position] < new < ends[position + 2]:
        side, end = ("above", ends[position]) if new < old else ("below", ends[position + 2])
        raise ScorecardError(
            f"The cut of {bins.variable!r} at {level_text(old)} cannot move to {level_text(new)}. Keep it {side} "
            f"{level_text(float(end))}, or merge bins first."
        )
    cuts = (*bins.cuts[:position], new, *bins.cuts[position + 1 :])
    if sample is not None:
        overriding.check_no_bin_emptied(bins, cuts, sample.with_derived(binning.derivations))
    return _as_edit(_by_hand(binned, replace(bins, cuts=cuts)), reason)


def move_level(binning: Binning, variable: str, level: Any, to: int | None, *, reason: str = "") -> BinEdit:
    """Move a level to another group. If it was the last of its group, what was merged into that goes with it.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        level: The level. For missing values and codes there is `move_special`.
        to: The number of a regular bin, or None for a bin of its own.
        reason: Why, for the log and the pack.

    Returns:
        The edit.

    Examples:
        >>> loans = sk.Sample(pd.DataFrame({"home": ["own", "rent", "other"] * 50, "bad": [0, 1] * 75}), "bad")
        >>> binning = sk.fit_binning(loans, solver="exact")
        >>> sk.bin_edits.move_level(binning, "home", "own", None)["groups"]
        [['other', 'rent'], ['own']]
    """
    binned = binning[variable]
    bins = binned.bins
    levels = _levels_named(bins, [level])
    if to is not None and _checked_bin(bins, to) >= bins.regular:
        raise ScorecardError(
            f"Bin {to} of {bins.variable!r} is no group of levels. Give {level!r} a bin of its own, and merge the two."
        )
    return _as_edit(_with_levels_moved(binned, levels, to), reason)


def move_special(binning: Binning, variable: str, value: Any, to: int | None, *, reason: str = "") -> BinEdit:
    """Move missing values or one special code to another bin, whose points it then has.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        value: "missing", or a special code.
        to: The number of a bin, or None for a bin of its own.
        reason: Why, for the log and the pack.

    Returns:
        The edit.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(loans, variables=["age"], solver="exact").override(loans, "age", cuts=[30, 50])
        >>> sk.bin_edits.move_special(binning, "age", "missing", 1)["merge"]
        {'missing': 30.0}
    """
    binned = binning[variable]
    bins = binned.bins
    position = hand_made.position_of_special(bins, value)
    numbers = list(bins.missing_and_special_bins)
    numbers[position] = len(bins) if to is None else _checked_bin(bins, to)
    points = list(binned.hand_points)
    if points and to is not None:
        points[position] = binned.set_points[to]
    moved = replace(bins, missing_and_special_bins=hand_made.renumbered(numbers, bins.regular))
    return _as_edit(replace(binned, bins=moved, hand_points=tuple(points)), reason)


def rebin(binning: Binning, variable: str, *, reason: str = "", **limits: Unpack[Limits]) -> BinEdit:
    """Bin one variable again, automatically, under other constraints. Its merges and set points stay.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        reason: Why, for the log and the pack.
        **limits: Any of `Constraints`. They add to those of an earlier `rebin`, and None takes one of those back.

    Returns:
        The edit.

    Examples:
        >>> binning = sk.fit_binning(sk.simulated_sample(1000), variables=["age"], solver="exact")
        >>> sk.bin_edits.rebin(binning, "age", max_bins=3)["limits"]
        {'max_bins': 3}
    """
    binned = binning[variable]
    every_limit = {**(binned.limits or {}), **limits}
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in every_limit.items()}
    given = {name: value for name, value in plain.items() if value is not None}
    binned.own_constraints.changed(given)  # so that a mistake is refused here, and not at the next fit
    return _as_edit(replace(binned, limits=given, solver="exact", edited_from_search=False), reason)


def set_points(binning: Binning, variable: str, value: Any, points: Points, *, reason: str = "") -> BinEdit:
    """Give the bin of missing values or of a special code neutral points, or the variable's worst.

    Args:
        binning: The bins as they stand.
        variable: The variable's name.
        value: "missing", or a special code.
        points: "neutral" for those of WoE 0, "worst", or "own" for those that its rows earn.
        reason: Why, for the log and the pack.

    Returns:
        The edit.

    Examples:
        >>> binning = sk.fit_binning(sk.simulated_sample(1000), variables=["age"], solver="exact")
        >>> sk.bin_edits.set_points(binning, "age", "missing", "worst")["points"]
        {'missing': 'worst'}
    """
    binned = overriding.with_points(binning[variable], {value: points})
    edit = _as_edit(binned, reason)
    name = hand_made.names_of_special(binned.bins)[hand_made.position_of_special(binned.bins, value)]
    edit["points"] = {**(edit.get("points") or {}), name: points}
    return edit


def _as_edit(variable: BinnedVariable, reason: str) -> BinEdit:
    """All that is set by hand. It states the regular bins too, or those that `develop` had joined would come apart."""
    bins = variable.bins
    if bins.closed_above:
        raise ScorecardError(f"{bins.variable!r} has bins that include their upper end. Give it new cuts= first.")
    edit = BinEdit(variable=bins.variable)
    if variable.limits is None or variable.edited_from_search:
        if bins.kind == "numeric":
            edit["cuts"] = [float(cut) for cut in bins.cuts]
        else:
            edit["groups"] = [list(group) for group in bins.groups]
        if variable.began_from_search:
            edit["origin"] = "edited" if variable.solver == BY_HAND else "automatic"
    if variable.limits is not None:
        edit["limits"] = cast(Limits, dict(variable.limits))
    names, numbers = hand_made.names_of_special(bins), bins.missing_and_special_bins
    merge = {
        name: hand_made.value_in(bins, number)
        for position, (name, number) in enumerate(zip(names, numbers, strict=True))
        if number < bins.regular or numbers.index(number) != position
    }
    if merge:
        edit["merge"] = merge
    if points := {name: choice for name, choice in zip(names, variable.hand_points, strict=False) if choice}:
        edit["points"] = cast(dict[str, Points], points)
    edit["reason"] = str(reason or "")
    return edit


def _by_hand(variable: BinnedVariable, bins: Bins) -> BinnedVariable:
    """Only to be read by `_as_edit`, since its counts are those of the old bins."""
    return replace(variable, bins=bins, solver=BY_HAND, edited_from_search=variable.began_from_search)


def _with_levels_moved(variable: BinnedVariable, levels: Sequence[str], to: int | None) -> BinnedVariable:
    bins, moving = variable.bins, set(levels)
    groups = [[level for level in group if level not in moving] for group in bins.groups] + [[]]
    target = bins.regular if to is None else to
    groups[target] = sorted([*groups[target], *moving])
    kept = [number for number, group in enumerate(groups) if group]

    def new_number(number: int) -> int:
        if number >= bins.regular:
            return number + len(groups)
        return kept.index(number if number in kept else target)

    others = hand_made.renumbered([new_number(number) for number in bins.missing_and_special_bins], len(kept))
    new_groups = tuple(tuple(groups[number]) for number in kept)
    return _by_hand(variable, replace(bins, groups=new_groups, missing_and_special_bins=others))


def _levels_named(bins: Bins, values: Sequence[Any]) -> list[str]:
    if bins.kind != "categorical":
        raise ScorecardError(f"{bins.variable!r} is numeric, so it has cuts and no levels. Use move_cut.")
    if not values:
        raise ScorecardError(f"No level of {bins.variable!r} is given. Name those of the new group.")
    levels = [level for group in bins.groups for level in group]
    positions = match_levels(values, levels, bins.variable, bins.case_sensitive).tolist()
    if -1 in positions:
        value = values[positions.index(-1)]
        raise ScorecardError(
            f"{value!r} is no level of {bins.variable!r}. {suggestion(level_text(value), levels)} "
            "Missing values and codes move by move_special."
        )
    return [levels[position] for position in positions]


def _checked_bin(bins: Bins, number: Any) -> int:
    last = max(bins.regular - 1, *bins.missing_and_special_bins)  # nothing joins the bin of unseen levels
    if isinstance(number, bool) or not isinstance(number, Integral) or not 0 <= int(number) <= last:
        raise ScorecardError(f"{bins.variable!r} has no bin {number!r} to edit. Give 0 to {last}.")
    return int(number)


def _checked_cut(bins: Bins, value: Any) -> float:
    if bins.kind != "numeric":
        raise ScorecardError(f"{bins.variable!r} is categorical, so it has levels and no cuts. Use move_level.")
    if not is_number(value) or not np.isfinite(float(value)):
        raise ScorecardError(f"{value!r} cannot be a cut of {bins.variable!r}. Give a finite number.")
    return float(value)
