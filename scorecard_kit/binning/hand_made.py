"""Turning an analyst's cuts, groups and merges into bins, exactly as given."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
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
    if not_numbers := [cut for cut in as_list(cuts) if not is_number(cut)]:
        raise ScorecardError(f"The cuts of {bins.variable!r} include {not_numbers[0]!r}. Give numbers.")
    return replace(bins, cuts=tuple(float(cut) for cut in as_list(cuts)), missing_and_special_bins=(), closed_above=())


def with_groups(bins: Bins, groups: Sequence[Sequence[Any]], sample: Sample) -> Bins:
    """Bins from groups of levels. A group may hold None, for missing, and special codes.

    Case is ignored, unless the variable is case-sensitive or the groups set two spellings of a level apart.
    """
    name = bins.variable
    missing_and_special = _missing_and_special_texts(bins)
    sample_levels = sorted(levels_of(sample, [name])[name].keys() - set(missing_and_special))
    text_groups = _groups_as_text(name, groups, sample_levels)
    # Groups without a regular level go last, where the bins of missing and special values are.
    text_groups.sort(key=lambda group: set(group) <= set(missing_and_special))
    regular_groups = tuple(
        levels
        for group in text_groups
        if (levels := tuple(level for level in group if level not in missing_and_special))
    )
    group_of = {level: number for number, group in enumerate(text_groups) for level in group}
    missing_and_special_bins = [
        group_of.get(text, separate_bin) for separate_bin, text in enumerate(missing_and_special, len(text_groups))
    ]
    grouped = Bins(
        name,
        "categorical",
        groups=regular_groups,
        special_codes=tuple(map(level_text, bins.special_codes)),
        missing_and_special_bins=renumbered(missing_and_special_bins, len(regular_groups)),
        case_sensitive=True,
        derivation=bins.derivation,
    )
    case_matters = name in sample.roles.case_sensitive or (bins.kind == "categorical" and bins.case_sensitive)
    if not case_matters:
        grouped = grouped.ignoring_case()
    _check_no_level_left_out(grouped, [level for group in regular_groups for level in group], sample_levels)
    return grouped


def _missing_and_special_texts(bins: Bins) -> list[str]:
    """A blank for missing, then each special code: the order of `Bins.missing_and_special_bins`."""
    return ["", *map(level_text, bins.special_codes)]


def _groups_as_text(name: str, groups: Sequence[Sequence[Any]], sample_levels: list[str]) -> list[list[str]]:
    """The groups, with each level spelt as in the sample. No group may be empty, and no level given twice."""

    def spelling(value: Any) -> str:
        position = int(match_levels([value], sample_levels, name)[0])
        return sample_levels[position] if position >= 0 else level_text(value)

    text_groups = [[spelling(value) for value in as_list(group)] for group in as_list(groups)]
    if not text_groups or not all(text_groups):
        raise ScorecardError(f"The groups of {name!r} include an empty one. Give each group at least one level.")
    levels = pd.Index([level for group in text_groups for level in group], dtype=object)
    if levels.has_duplicates:
        repeated = levels[levels.duplicated()][0] or None
        raise ScorecardError(f"Level {repeated!r} of {name!r} is in more than one place. Put each level in one group.")
    return text_groups


def _check_no_level_left_out(grouped: Bins, given_levels: list[str], sample_levels: list[str]) -> None:
    def key(level: str) -> str:
        return level_key(level, grouped.case_sensitive)

    missing_and_special = _missing_and_special_texts(grouped)
    placed = set(map(key, given_levels + missing_and_special))
    left_out = [level for level in sample_levels if key(level) not in placed]
    if not left_out:
        return
    in_sample = set(map(key, sample_levels + missing_and_special))
    unknown = [level for level in given_levels if key(level) not in in_sample]
    hint = f" They name {listing(unknown)}, which the sample does not have." if unknown else ""
    raise ScorecardError(
        f"The groups of {grouped.variable!r} leave out {listing(left_out)}.{hint} Put every level in a group."
    )


def checked_merge(bins: Bins, merge: Mapping[Any, Any]) -> Mapping[Any, Any]:
    if not isinstance(merge, Mapping):
        raise ScorecardError(
            f"merge= for {bins.variable!r} is {merge!r}. Give a mapping, as in merge={{'missing': 0}}."
        )
    return merge


def with_merges(bins: Bins, merge: Mapping[Any, Any]) -> Bins:
    """Move missing values or a special code into the bin that holds another value."""
    name = bins.variable
    missing_and_special_bins = list(bins.missing_and_special_bins)
    for source, target in merge.items():
        source_position = position_among_missing_and_special(bins, source)
        if source_position is None:
            movable = listing(["missing", *map(level_text, bins.special_codes)])
            raise ScorecardError(f"Cannot merge {source!r} of {name!r}: only {movable} can be merged into another bin.")
        target_position = position_among_missing_and_special(bins, target)
        if target_position is None:
            new_bin = _regular_bin_of(bins, target)
        else:
            new_bin = missing_and_special_bins[target_position]
        if new_bin is None:
            raise ScorecardError(
                f"No bin of {name!r} holds {target!r}. Name a value from the bin that {source!r} joins."
            )
        old_bin = missing_and_special_bins[source_position]
        if old_bin < bins.regular:
            missing_and_special_bins[source_position] = new_bin
        else:
            # The whole bin moves, so what was merged into it earlier comes along.
            missing_and_special_bins = [new_bin if number == old_bin else number for number in missing_and_special_bins]
    return replace(bins, missing_and_special_bins=renumbered(missing_and_special_bins, bins.regular))


def position_among_missing_and_special(bins: Bins, value: Any) -> int | None:
    """0 if the value stands for missing, 1 for the first special code and so on, and None for any other value."""
    text, code = level_text(value), as_code(value, bins.kind)
    if code in bins.special_codes:
        return 1 + bins.special_codes.index(code)
    if not text or (text.lower() == "missing" and not any(text in group for group in bins.groups)):
        return 0
    return None


def position_of_special(bins: Bins, value: Any) -> int:
    """The same where no level can be meant, so that any other value is a mistake."""
    position = position_among_missing_and_special(bins, value)
    if position is None and value != "missing":
        raise ScorecardError(
            f"{value!r} is no special code of {bins.variable!r}. Give one of {listing(names_of_special(bins))}."
        )
    return position or 0


def names_of_special(bins: Bins) -> list[str]:
    """What an edit calls missing values and each code. Where a level or a code is named "missing", blanks are ""."""
    missing = "missing" if position_among_missing_and_special(bins, "missing") == 0 else ""
    return [missing, *map(level_text, bins.special_codes)]


def value_in(bins: Bins, number: int) -> float | str:
    """A value by which `merge` can name this bin."""
    if number >= bins.regular:
        return names_of_special(bins)[bins.missing_and_special_bins.index(number)]
    if bins.kind == "categorical":
        return bins.groups[number][0]
    if number and bins.cuts[number - 1] not in bins.special_codes:
        return float(bins.cuts[number - 1])
    return float(_a_value_in(bins, number))


def bin_of_each_class(bins: Bins, classes: Bins) -> np.ndarray:
    """The bin in which each fine class starts. Among the classes, missing values and each code are apart."""
    if bins.kind == "categorical":
        levels = pd.Series([group[0] for group in classes.groups], name=bins.variable, dtype=object)
        return np.array([*bins.assign(levels), *bins.missing_and_special_bins, len(bins) - 1], dtype=int)
    regular = [bisect_right(bins.edges, edge) for edge in classes.edges]
    return np.array([0, *regular, *bins.missing_and_special_bins])


def _regular_bin_of(bins: Bins, value: Any) -> int | None:
    if bins.kind == "numeric":
        _, unreadable = parse_numbers([level_text(value)])
        if unreadable[0]:
            return None
    number = int(bins.assign(pd.Series([value], name=bins.variable))[0])
    return number if number < bins.regular else None


def renumbered(missing_and_special_bins: list[int], regular: int) -> tuple[int, ...]:
    """Close the gaps that merges leave among the bins after the regular ones."""
    separate = list(dict.fromkeys(number for number in missing_and_special_bins if number >= regular))
    return tuple(
        number if number < regular else regular + separate.index(number) for number in missing_and_special_bins
    )


def merges_of(bins: Bins) -> dict[str, str]:
    """For missing ("") and each special code: a value of the bin that it joined, or a blank if it joined none."""
    texts = _missing_and_special_texts(bins)
    merges = {}
    for position, (text, number) in enumerate(zip(texts, bins.missing_and_special_bins, strict=True)):
        first_in_bin = bins.missing_and_special_bins.index(number)
        if number < bins.regular:
            merges[text] = _a_value_in(bins, number)
        elif first_in_bin == position:
            merges[text] = ""
        else:
            merges[text] = texts[first_in_bin] or "missing"
    return merges


def _a_value_in(bins: Bins, regular_bin: int) -> str:
    if bins.kind == "categorical":
        return bins.groups[regular_bin][0]
    values = pd.Series([value for value in edge_values(bins) if is_number(value) and value not in bins.special_codes])
    return level_text(values[bins.assign(values) == regular_bin].iloc[0])


def describe(bins: Bins) -> str:
    """The regular bins, and any bin in which missing values and special codes were merged with each other."""
    merged = [
        bins.labels[number]
        for number in range(bins.regular, len(bins))
        if bins.missing_and_special_bins.count(number) > 1
    ]
    return " | ".join([*bins.labels[: bins.regular], *merged])
