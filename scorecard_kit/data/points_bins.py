"""One variable's bins, from the labels that a table of points gives them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import FIELDS, Counts
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.scorecard import Characteristic
from scorecard_kit.core.values import DERIVED_CODES, as_code, level_text
from scorecard_kit.data.interval_words import in_brackets
from scorecard_kit.data.intervals import Interval, LabelledInterval, cuts_between, read_interval

# The words of a label that are neither an interval nor a level, as in "[30, 40) or Missing".
_KEYWORDS = re.compile(
    r"(?i)(?:^|,? or |%,%)(missing|unseen|else|all others?|any other value|special .+?)"
    r"(?=,? or (?:special |missing$|unseen$|any other value$)|$)"
)
_SPECIAL = "special "


class PointsRow(NamedTuple):
    place: str  # for errors, as in "row 7"
    label: str
    points: float

    @property
    def regular_label(self) -> str:
        """Its interval or its levels. Blank if it holds only missing, special or other values."""
        return _KEYWORDS.sub("", self.label)


_NOT_STATED = PointsRow("", "", np.nan)


@dataclass
class _RowsByRole:
    """A row is in several of these where its label joins them with "or"."""

    regular: list[PointsRow] = field(default_factory=list)
    special: dict[str, PointsRow] = field(default_factory=dict)  # by code
    missing: PointsRow | None = None
    all_else: PointsRow | None = None


def read_characteristic(
    name: str, rows: list[PointsRow], is_categorical: bool, higher_is_safer: bool, is_from_a_pack: bool
) -> Characteristic:
    """A bin for which the table states no points gets the variable's worst, and is marked as set by policy."""
    by_role = _sort_by_role(name, rows)
    # Anyone's levels may read "Under 25". In a pack, only levels are followed by a row for any other value.
    if is_from_a_pack and not is_categorical and by_role.all_else is None:
        by_role = _sort_by_role(name, _with_brackets(rows))
    is_numeric = not is_categorical and _are_intervals([row.regular_label for row in by_role.regular])
    bins, bin_rows = _numeric_bins(name, by_role) if is_numeric else _categorical_bins(name, by_role)
    bins = bins.ignoring_case()
    stated = np.array([row.points for row in bin_rows])
    by_policy = np.isnan(stated)
    worst = np.nanmin(stated) if higher_is_safer else np.nanmax(stated)
    points = tuple(np.where(by_policy, worst, stated).tolist())
    no_counts = Counts(np.zeros((len(FIELDS), len(bins))))
    return Characteristic(bins, points, points, no_counts, tuple(by_policy.tolist()))


def _with_brackets(rows: list[PointsRow]) -> list[PointsRow]:
    """Intervals in words, as a pack has them. Unless they reach both infinities and stand alone, they are levels."""
    intervals = {row.regular_label: in_brackets(row.regular_label) for row in rows if row.regular_label}
    read = [interval for label, interval in intervals.items() if not label.endswith(tuple(DERIVED_CODES.values()))]
    in_all = "".join(filter(None, intervals.values()))
    if not all(read) or "(-inf" not in in_all or " inf)" not in in_all:
        return rows
    return [
        row._replace(label=row.label.replace(row.regular_label, intervals.get(row.regular_label) or row.regular_label))
        for row in rows
    ]


def _sort_by_role(name: str, rows: list[PointsRow]) -> _RowsByRole:
    by_role = _RowsByRole()
    for row in rows:
        if not row.label:
            raise ScorecardError(
                f"In the points table, {row.place} of {name!r} has no bin. Write an interval, levels or Missing."
            )
        for keyword in _KEYWORDS.findall(row.label):
            if keyword.lower().startswith(_SPECIAL):
                code = keyword[len(_SPECIAL) :]
                earlier = by_role.special.get(code)
                by_role.special[code] = row
            elif keyword.lower() == "missing":
                earlier = by_role.missing
                by_role.missing = row
            else:
                earlier = by_role.all_else
                by_role.all_else = row
            if earlier:
                raise ScorecardError(
                    f"The bins of {name!r} overlap: {keyword!r} is in {earlier.place} and {row.place}. Keep one."
                )
        if row.regular_label:
            by_role.regular.append(row)
    return by_role


def _are_intervals(labels: list[str]) -> bool:
    """A label such as 18-25 beside Retired is a level, but an interval in brackets never is."""
    intervals = {label: interval for label in labels if (interval := read_interval(label))}
    has_a_range = any(interval.low != interval.high for interval in intervals.values())
    has_brackets = any(label[0] in "[(" and label[-1] in ")]" for label in intervals)
    return has_a_range and (has_brackets or all(label in intervals for label in labels))


def _numeric_bins(name: str, by_role: _RowsByRole) -> tuple[Bins, list[PointsRow]]:
    """The bins, and the table's row for each."""
    in_order = sorted((_interval_of(name, row), row) for row in by_role.regular)
    cuts = cuts_between(
        name, [LabelledInterval(interval, f"{row.label!r} in {row.place}") for interval, row in in_order]
    )
    # The intervals hold every number, so all else is missing.
    missing_and_special = [by_role.missing or by_role.all_else or _NOT_STATED, *by_role.special.values()]
    bin_rows = list(dict.fromkeys([*(row for _, row in in_order), *missing_and_special]))
    bins = Bins(
        name,
        "numeric",
        cuts=cuts.values,
        closed_above=cuts.closed_above,
        special_codes=tuple(as_code(code, "numeric") for code in by_role.special),
        missing_and_special_bins=tuple(map(bin_rows.index, missing_and_special)),
        case_sensitive=True,
    )
    return bins, bin_rows


def _categorical_bins(name: str, by_role: _RowsByRole) -> tuple[Bins, list[PointsRow]]:
    """The bins, and the table's row for each. The last is for unseen levels."""
    missing_and_special = [by_role.missing or _NOT_STATED, *by_role.special.values()]
    bin_rows = list(dict.fromkeys([*by_role.regular, *missing_and_special]))
    bins = Bins(
        name,
        "categorical",
        groups=tuple(_levels(name, row.regular_label) for row in by_role.regular),
        special_codes=tuple(as_code(code, "categorical") for code in by_role.special),
        missing_and_special_bins=tuple(map(bin_rows.index, missing_and_special)),
        case_sensitive=True,
    )
    return bins, [*bin_rows, by_role.all_else or _NOT_STATED]


def _interval_of(name: str, row: PointsRow) -> Interval:
    interval = read_interval(row.regular_label)
    if interval is None:
        raise ScorecardError(
            f"In the points table, {row.place} of {name!r} has the bin {row.label!r}, which is no interval. "
            "Write it as [30, 40), as Missing, or as Special and its code."
        )
    return interval


def _levels(name: str, label: str) -> tuple[str, ...]:
    if re.search(r"; and [\d,]+ more$", label):
        raise ScorecardError(
            f"The bin {label!r} of {name!r} is cut short. List all its levels, or load the saved card."
        )
    if listed := re.fullmatch(r"\[((?:\s*(?:'[^']*'|\"[^\"]*\"),?)+)\s*\]", label):  # as optbinning prints them
        return tuple(level[1:-1].strip() for level in re.findall(r"'[^']*'|\"[^\"]*\"", listed[1]))
    levels = re.findall(r'\s*(?:"([^"]*)"|([^;]+))', label.replace("%,%", ";"))
    return tuple(level_text(quoted or plain) for quoted, plain in levels if (quoted or plain).strip())
