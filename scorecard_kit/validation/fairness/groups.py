"""Which group each applicant is in. Blanks and special codes are groups of their own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import MISSING, Bins
from scorecard_kit.core.errors import ScorecardError, check_number, listing
from scorecard_kit.core.names import match_name
from scorecard_kit.core.values import as_numbers, distinct_texts, level_key, level_text
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.rows import Rows
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.special_codes import codes_by_column

Cuts: TypeAlias = Mapping[str, Sequence[float] | None]
MOST_GROUPS = 50
MOST_NUMBERED_GROUPS = 12
AGE_CUTS = (25.0, 62.0)


@dataclass(frozen=True)
class Groups:
    """The groups of one column, and the number of the reference if the analyst named one."""

    bins: Bins
    labels: tuple[str, ...]
    reference: int | None = None

    @property
    def column(self) -> str:
        return self.bins.variable

    def of_rows(self, frame: pd.DataFrame) -> np.ndarray:
        return self.bins.assign(frame[self.column])


def groups_of(sample: Sample, column: str, cuts: Sequence[float] | None, reference: Any, is_age: bool) -> Groups:
    """Without cuts each value is a group. An amount with many values is cut at its quartiles, and age at `AGE_CUTS`."""
    bins = _bins(sample, column, _checked_cuts(column, cuts), is_age)
    if bins.regular > MOST_GROUPS:
        raise ScorecardError(
            f"Column {column!r} would give {bins.regular:,} groups, and the limit is {MOST_GROUPS}. Join its values "
            "into fewer in a derived variable, and name that in groups=."
        )
    labels = list(bins.labels)
    labels[: len(bins.groups)] = [level for (level,) in bins.groups]
    labels[bins.missing_bin] = MISSING if MISSING not in labels[: bins.regular] else "(blank)"
    if reference is None:
        return Groups(bins, tuple(labels))
    present = np.unique(bins.assign(sample.in_memory().column(column)))
    number_of = {labels[number]: int(number) for number in present}
    named = match_name(level_text(reference), list(number_of), f"the groups of {column!r} (reference=)")
    return Groups(bins, tuple(labels), number_of[named])


def _checked_cuts(column: str, cuts: Any) -> tuple[float, ...]:
    if cuts is None:
        return ()
    if not isinstance(cuts, list | tuple | range | np.ndarray):
        raise ScorecardError(f"groups= has {cuts!r} for {column!r}. Give a list of cuts, as in [25, 62], or None.")
    for cut in cuts:
        check_number(f"A cut of {column!r} in groups", cut)
    return tuple(map(float, cuts))


def _bins(sample: Sample, column: str, cuts: tuple[float, ...], is_age: bool) -> Bins:
    roles, values = sample.roles, sample.in_memory().column(column)
    declared = codes_by_column(roles.special_codes, sample.columns, [column]).get(column, [])
    if column in sample.derivations:
        declared = [*declared, *sample.derivations[column].special_codes]
    # A protected column is often an ignored one, which the sample has not typed.
    is_category = column in roles.categorical and not cuts
    case_sensitive = column in roles.case_sensitive
    typed = Roles(
        categorical=[column] if is_category else [],
        numeric=[column] if column in roles.numeric else [],
        case_sensitive=[column] if case_sensitive else [],
        special_codes={column: declared},
    )
    alone: Rows[Any] = Rows(values.to_frame(), typed)
    kind, codes = alone.kinds[column], alone.special_codes.get(column, ())
    if kind not in ("numeric", "categorical") or (cuts and kind != "numeric"):
        raise ScorecardError(
            f"Column {column!r} holds values such as {listing(values.dropna().head(1).tolist())}, which are not "
            "numbers. In groups=, give cuts for a column of numbers, or None for a column of categories."
        )
    if kind == "numeric":
        numbers, _ = as_numbers(values, codes)
        known = np.isfinite(numbers)
        distinct = np.unique(numbers[known])
        may_be_codes = not is_age and len(distinct) <= MOST_GROUPS and not (distinct % 1).any()
        if not cuts and len(distinct) > MOST_NUMBERED_GROUPS and not may_be_codes:
            weights = sample.relative_weights(sample.in_memory())[known]
            cuts = AGE_CUTS if is_age else _quartiles(numbers[known], weights)
        if cuts:
            return Bins(column, "numeric", cuts=cuts, special_codes=codes)
        codes = tuple(map(level_text, codes))

    taken = {"", *(level_key(level_text(code), case_sensitive) for code in codes)}
    spelling_of: dict[str, str] = {}
    texts = distinct_texts(values)[1] if kind == "categorical" else map(level_text, np.unique(numbers[known]))
    for text in sorted(texts, key=_numbers_in_order):
        if (key := level_key(text, case_sensitive)) not in taken:
            spelling_of.setdefault(key, text)
    levels = tuple((text,) for text in spelling_of.values())
    return Bins(column, "categorical", groups=levels, special_codes=codes, case_sensitive=case_sensitive)


def _quartiles(numbers: np.ndarray, weights: np.ndarray) -> tuple[float, ...]:
    order = np.argsort(numbers)
    shares = np.cumsum(weights[order]) / weights.sum()
    cuts = numbers[order][np.searchsorted(shares, [0.25, 0.5, 0.75])]
    # Where most rows have the lowest value, that value is a group.
    cuts = np.maximum(cuts, np.unique(numbers)[1])
    return tuple(float(level_text(cut)) for cut in np.unique(cuts))


def _numbers_in_order(text: str) -> tuple[float, str]:
    return (float(text) if text.removeprefix("-").isdecimal() else math.inf), text
