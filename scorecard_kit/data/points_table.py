"""Someone else's scorecard, from a table of points in CSV or Excel."""

import os
import re
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import FIELDS, Counts
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.names import as_pandas
from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import Code, as_code, level_text, number_text
from scorecard_kit.data.intervals import Interval, read_interval, tile
from scorecard_kit.io.reading import read_cells

_HEADINGS = {
    "variable": ("variable", "characteristic", "feature", "predictor", "name"),
    "bin": ("bin", "attribute", "range", "band", "value", "level"),
    "points": ("points", "point", "score"),
    "low": ("low", "lower", "from", "min"),
    "high": ("high", "upper", "to", "max"),
}
_BASE = ("base points", "basepoints", "base", "base score", "intercept", "constant")
_OWN_BIN = re.compile(
    r"(?i)(?:^| or |%,%)(missing|unseen|else|all others?|special .+?)(?= or (?:special |missing$|unseen$)|$)"
)


class _Row(NamedTuple):
    place: str
    label: str
    points: float


def read_points_table(
    source: FilePath | pd.DataFrame,
    *,
    base_score: float | None = None,
    base_odds: float | None = None,
    pdo: float | None = None,
    unseen: str = "error",
    categorical: tuple[str, ...] | list[str] = (),
    **reading: Any,
) -> Scorecard:
    """A card from a table with the columns variable, bin and points; `low` and `high` may stand for a numeric bin.

    A bin is an interval, levels separated by semicolons, "Missing", "Special <code>" or "Else". A gap or an overlap
    is an error.

    Args:
        base_score, base_odds, pdo: What the score means. Without them the card has no PD.
        unseen: For a value that the table gives no points: an "error" when scoring, or the variable's "worst".
        categorical: Variables whose bins are codes although they read as numbers.
        reading: `sheet`, `encoding` and `separator`, as in `read_table`.
    """
    check_choice("unseen", unseen, ("error", "worst"))
    if isinstance(source, str | os.PathLike):
        cells = read_cells(source, **reading)
    else:
        table = as_pandas(source)
        cells = pd.DataFrame([table.columns, *table.to_numpy(object)])
    rows = _rows_by_variable(cells.map(level_text))
    base = sum(row.points for name in rows if name.casefold() in _BASE for row in rows[name])
    parts = {
        name: _characteristic(name, own, name in categorical)
        for name, own in rows.items()
        if name.casefold() not in _BASE
    }
    if not parts:
        raise ScorecardError("The points table has no variables. Give a row for each bin of each variable.")
    decimals = min(
        max(-int(Decimal(number_text(row.points)).as_tuple().exponent) for own in rows.values() for row in own), 9
    )
    scaling = Scaling(None, None, None, max(decimals, 0))
    if (base_score, base_odds, pdo) != (None, None, None):
        scaling = Scaling.checked(base_score, base_odds, pdo, scaling.decimals)  # type: ignore[arg-type]
        scaling.warn_if_upside_down()
    return Scorecard(parts, scaling, unseen, (), Counts(np.zeros((len(FIELDS), 0))), float(base))


def _rows_by_variable(cells: pd.DataFrame) -> dict[str, list[_Row]]:
    rows: dict[str, list[_Row]] = {}
    columns: dict[str, int] = {}
    name = ""
    for number, texts in zip(cells.index + 1, cells.to_numpy().tolist(), strict=True):
        folded = [text.casefold() for text in texts]
        found = {
            key: next((folded.index(word) for word in words if word in folded), None)
            for key, words in _HEADINGS.items()
        }
        heads = {key: place for key, place in found.items() if place is not None}
        if {"variable", "points"} <= heads.keys() and ("bin" in heads or {"low", "high"} <= heads.keys()):
            columns = heads
        elif columns and any(texts[place] for place in columns.values()):
            cell = {key: texts[place] for key, place in columns.items()}
            name, points = cell["variable"] or name, parse_numbers([cell["points"].replace(",", ".")])[0][0]
            if not (name and np.isfinite(points)) or re.search(r",\d{3}$", cell["points"]):
                raise ScorecardError(
                    f"Row {number} of the points table has {cell['points']!r} as the points of {name!r}. Give a "
                    "variable and a plain number."
                )
            label = cell.get("bin", "")
            if not label and (cell.get("low") or cell.get("high")):
                label = f"[{cell.get('low') or '-inf'}, {cell.get('high') or 'inf'})"
            rows.setdefault(name, []).append(_Row(f"row {number}", label, float(points)))
    if not columns:
        raise ScorecardError("The points table has no header row. Name its columns variable, bin and points.")
    return rows


def _characteristic(name: str, rows: list[_Row], categorical: bool) -> Characteristic:
    regular: list[_Row] = []
    own: dict[str, _Row] = {}  # the rows that hold "missing", "unseen" or a special code
    for row in rows:
        if not row.label:
            raise ScorecardError(
                f"In the points table, {row.place} of {name!r} has no bin. Write an interval, levels or Missing."
            )
        for word in _OWN_BIN.findall(row.label):
            key = word[8:] if word.lower().startswith("special ") else "" if word.lower() == "missing" else "\0"
            if key in own:
                raise ScorecardError(
                    f"The bins of {name!r} overlap: {word!r} is in {own[key].place} and {row.place}. Keep one."
                )
            own[key] = row
        if _OWN_BIN.sub("", row.label):
            regular.append(row)
    labels = [_OWN_BIN.sub("", row.label) for row in regular]
    intervals = [read_interval(label) for label in labels]
    ranges = [interval for interval in intervals if interval and interval.low != interval.high]
    # "18-25" beside "Retired" is a level, but a bracketed interval never is.
    numeric = (
        not categorical
        and bool(ranges)
        and (
            all(intervals)
            or any(label[0] in "[(" and label[-1] in ")]" for label, i in zip(labels, intervals, strict=True) if i)
        )
    )
    codes: tuple[Code, ...] = tuple(
        as_code(key, "numeric" if numeric else "categorical") for key in own if key not in ("", "\0")
    )
    layout: dict[str, Any]
    if numeric:
        placed: list[tuple[Interval, _Row]] = []
        for interval, row in zip(intervals, regular, strict=True):
            if interval is None:
                raise ScorecardError(
                    f"In the points table, {row.place} of {name!r} has the bin {row.label!r}, which is no interval. "
                    "Write it as [30, 40), as Missing, or as Special and its code."
                )
            placed.append((interval, row))
        placed.sort()
        cuts, closed_above = tile(name, [(interval, f"{row.label!r} in {row.place}") for interval, row in placed])
        regular, layout = [row for _, row in placed], {"cuts": cuts, "closed_above": closed_above}
    else:
        layout = {"groups": tuple(_levels(name, label) for label in labels)}

    if numeric and "\0" in own:  # the intervals hold every number, so all else is missing
        own.setdefault("", own["\0"])
    holders = [own.get(key) or _Row("", "", np.nan) for key in ("", *(key for key in own if key not in ("", "\0")))]
    in_order = list(dict.fromkeys([*regular, *holders]))
    bins = Bins(
        name,
        "numeric" if numeric else "categorical",
        special_codes=codes,
        missing_and_special_bins=tuple(map(in_order.index, holders)),
        case_sensitive=True,
        **layout,
    ).ignoring_case()
    stated = np.array([row.points for row in in_order] + [own["\0"].points if "\0" in own else np.nan] * (not numeric))
    points = tuple(np.where(np.isnan(stated), np.nanmin(stated), stated).tolist())
    return Characteristic(
        bins, points, points, Counts(np.zeros((len(FIELDS), len(bins)))), tuple(np.isnan(stated).tolist())
    )


def _levels(name: str, label: str) -> tuple[str, ...]:
    if re.search(r"; and [\d,]+ more$", label):
        raise ScorecardError(
            f"The bin {label!r} of {name!r} is cut short. List all its levels, or load the saved card."
        )
    if listed := re.fullmatch(r"\[((?:\s*(?:'[^']*'|\"[^\"]*\"),?)+)\s*\]", label):  # as optbinning prints them
        return tuple(level[1:-1].strip() for level in re.findall(r"'[^']*'|\"[^\"]*\"", listed[1]))
    levels = re.findall(r'\s*(?:"([^"]*)"|([^;]+))', label.replace("%,%", ";"))
    return tuple(level_text(quoted or plain) for quoted, plain in levels if (quoted or plain).strip())
