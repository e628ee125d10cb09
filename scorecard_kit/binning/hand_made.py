"""Turning an analyst's cuts, groups and merges into bins, exactly as given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from scorecard_kit.binning.fine_classes import levels_of
from scorecard_kit.core.applicants import edge_values
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.names import as_list
from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.rules import match_levels
from scorecard_kit.core.values import as_code, is_number, level_key, level_text
from scorecard_kit.data.sample import Sample


def with_cuts(bins: Bins, cuts: Sequence[float]) -> Bins:
    if bins.kind != "numeric":
        raise ScorecardError(f"{bins.variable!r} is categorical, so it takes groups= and not cuts=.")
    for cut in as_list(cuts):
        if not is_number(cut):
            raise ScorecardError(f"The cuts of {bins.variable!r} include {cut!r}. Give numbers.")
    return replace(bins, cuts=tuple(float(cut) for cut in as_list(cuts)), missing_and_special_bins=(), closed_above=())


def with_groups(bins: Bins, groups: Sequence[Sequence[Any]], sample: Sample) -> Bins:
    """Bins from groups of levels. A group may hold None, for missing, and special codes.

    Case is ignored, unless the variable is case-sensitive or the groups set two spellings of a level apart.
    """
    name = bins.variable
    codes = tuple(level_text(code) for code in bins.special_codes)
    own_bins = ["", *codes]
    present = sorted(levels_of(sample, [name])[name].keys() - set(own_bins))

    def level(value: Any) -> str:
        position = match_levels([value], present, name)[0]
        return present[position] if position >= 0 else level_text(value)

    named = [[level(value) for value in as_list(group)] for group in as_list(groups)]
    if not named or not all(named):
        raise ScorecardError(f"The groups of {name!r} include an empty one. Give each group at least one level.")
    given = pd.Index([level for group in named for level in group], dtype=object)
    if given.has_duplicates:
        twice = given[given.duplicated()][0] or None
        raise ScorecardError(f"Level {twice!r} of {name!r} is in more than one place. Put each level in one group.")

    named.sort(key=lambda group: set(group) <= set(own_bins))  # groups without a level of their own go last
    regular = tuple(filter(None, (tuple(level for level in group if level not in own_bins) for group in named)))
    homes = [
        next((index for index, group in enumerate(named) if extra in group), len(named) + place)
        for place, extra in enumerate(own_bins)
    ]
    grouped = Bins(name, "categorical", (), regular, codes, _renumbered(homes, len(regular)), case_sensitive=True)
    if name not in sample.roles.case_sensitive and not (bins.kind == "categorical" and bins.case_sensitive):
        grouped = grouped.ignoring_case()

    key = partial(level_key, case_sensitive=grouped.case_sensitive)
    placed, in_sample = set(map(key, [*given, *own_bins])), set(map(key, [*present, *own_bins]))
    if left_out := [level for level in present if key(level) not in placed]:
        unknown = [level for level in given if key(level) not in in_sample]
        hint = f" They name {listing(unknown)}, which the sample does not have." if unknown else ""
        raise ScorecardError(f"The groups of {name!r} leave out {listing(left_out)}.{hint} Put every level in a group.")
    return grouped


def with_merges(bins: Bins, merge: Mapping[Any, Any]) -> Bins:
    """Move missing values or a special code into the bin that holds another value."""
    name, homes = bins.variable, list(bins.missing_and_special_bins)
    if not isinstance(merge, Mapping):
        raise ScorecardError(f"merge= for {name!r} is {merge!r}. Give a mapping, as in merge={{'missing': 0}}.")
    levels = [level for group in bins.groups for level in group]

    def own_bin(value: Any) -> int | None:
        """The position in `homes` that a value names, if any."""
        text = level_text(value)
        if not text or (text.lower() == "missing" and text not in levels):
            return 0
        code = as_code(value, bins.kind)
        return 1 + bins.special_codes.index(code) if code in bins.special_codes else None

    for source, target in merge.items():
        moved, beside = own_bin(source), own_bin(target)
        if moved is None:
            movable = listing(["missing", *map(level_text, bins.special_codes)])
            raise ScorecardError(f"Cannot merge {source!r} of {name!r}: only {movable} can be merged into another bin.")
        if beside is not None:
            home = homes[beside]
        elif bins.kind == "numeric" and parse_numbers([level_text(target)])[1][0]:
            home = len(bins)
        else:
            home = int(bins.assign(pd.Series([target], name=name))[0])
        if beside is None and home >= bins.regular:
            raise ScorecardError(
                f"No bin of {name!r} holds {target!r}. Name a value from the bin that {source!r} joins."
            )
        # What was merged with it earlier comes along, unless they met in a regular bin.
        together = homes[moved] >= bins.regular
        homes = [home if i == moved or (together and old == homes[moved]) else old for i, old in enumerate(homes)]
    return replace(bins, missing_and_special_bins=_renumbered(homes, bins.regular))


def _renumbered(homes: list[int], regular: int) -> tuple[int, ...]:
    """Close the gaps that merges leave among the bins after the regular ones."""
    own = list(dict.fromkeys(home for home in homes if home >= regular))
    return tuple(home if home < regular else regular + own.index(home) for home in homes)


def merges_of(bins: Bins) -> dict[str, str]:
    """For missing ("") and each special code: a value of the bin that it joined, or nothing if it has its own."""
    own, merges = ["", *map(level_text, bins.special_codes)], {}
    for place, (text, home) in enumerate(zip(own, bins.missing_and_special_bins, strict=True)):
        first = bins.missing_and_special_bins.index(home)
        if home >= bins.regular:
            merges[text] = "" if first == place else own[first] or "missing"
        elif bins.kind == "categorical":
            merges[text] = bins.groups[home][0]
        else:
            inside = pd.Series(
                [value for value in edge_values(bins) if is_number(value) and value not in bins.special_codes]
            )
            merges[text] = level_text(inside[bins.assign(inside) == home].iloc[0])
    return merges


def describe(bins: Bins) -> str:
    merged = [label for label in bins.labels[bins.regular :] if " or " in label]
    return " | ".join([*bins.labels[: bins.regular], *merged])
