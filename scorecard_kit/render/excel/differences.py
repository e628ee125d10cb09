"""The figures and formulas in a stored pack that a rebuilt one does not have."""

import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd

from scorecard_kit.render.excel.record import StoredPack
from scorecard_kit.render.excel.stored_formulas import StoredAddresses, is_same_formula
from scorecard_kit.render.formats import legible, resolve
from scorecard_kit.report.document import (
    Answer,
    Column,
    Document,
    Entry,
    Formula,
    Link,
    Paragraph,
    Section,
    Subheading,
    Table,
)

# What is typed after the pack is written, or says where and with what it was made.
# The defaults repeat the tables of settings, and a later version has more of them.
_NOT_COMPARED = ("about", "sign_offs", "contents", "versions", "formulas", "fingerprints", "defaults_of_")
# What a later version words differently, or has more rows of.
_TABLES_THAT_GROW = ("sample_settings", "settings", "thresholds", "findings", "open_findings", "applicants", "lookup")
_LED_BY_THE_OUT_OF_FOLD_ROW = ("summary_discrimination", "performance")
_PROSE = ("reason", "message", "note", "caution")
_SETTING = "setting_name"
_NO_ROW: dict[str, Any] = {}
_TOLERANCE = 1e-6  # relative; far below what any cell shows, and above what another processor changes


class _FormulaText(str):
    """A formula as we would write it, as against a user's text that starts with an equals sign."""


class _Pair(NamedTuple):
    """One cell in the pack and in its replay."""

    sheet: str
    table: str
    row: str
    column: str
    in_pack: Any
    replayed: Any

    @property
    def is_same(self) -> bool:
        if isinstance(self.replayed, _FormulaText):
            return is_same_formula(self.in_pack, self.replayed)
        if isinstance(self.in_pack, int | float) and isinstance(self.replayed, int | float):
            return math.isclose(self.in_pack, self.replayed, rel_tol=_TOLERANCE, abs_tol=1e-10)
        return bool(self.in_pack == self.replayed)


def differences(stored: StoredPack, document: Document) -> tuple[pd.DataFrame, int]:
    """Each cell that differs, and how many were compared.

    Of a pack of an earlier format only the figures are compared: not its sentences, settings, tests or formulas, nor a
    table that only one of the formats has.
    """
    figures_only = stored.is_earlier
    passed_over = _NOT_COMPARED + _TABLES_THAT_GROW if figures_only else _NOT_COMPARED
    different: list[_Pair] = []
    compared = 0
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Paragraph | Answer) and not figures_only:
                lines = [] if legible(block.text) in stored.texts else legible(block.text).split("\n")
                absent = [line for line in lines if line and line not in stored.texts]
                heading = block.heading if isinstance(block, Paragraph) else ""
                different += [_Pair(section.name, heading, "", "", None, line) for line in absent]
        for table in section.tables:
            if not table.name.startswith(passed_over):
                pairs = list(_pairs(stored, section, table, figures_only))
                compared += len(pairs)
                different += [pair for pair in pairs if not pair.is_same]
    if not figures_only:
        different += [_Pair("", name, "", "", "a table", None) for name in stored.tables if name not in document.tables]
    return pd.DataFrame(different, columns=list(_Pair._fields), dtype=object), compared


def _pairs(stored: StoredPack, section: Section, table: Table, figures_only: bool) -> Iterator[_Pair]:
    title = table.title or table.name
    keys, cells = stored.record["columns"].get(table.name), stored.tables.get(table.name)
    if keys is None or cells is None:
        if table.rows and not (figures_only and keys is None):
            yield _Pair(section.name, title, "", "", None, "a table")
        return
    columns = [column for column in table.columns if column.key in keys and column.kind != "entry"]
    if figures_only:
        columns = [column for column in columns if column.key not in _PROSE and not _is_a_test(column)]
    body = _body_of(cells, table)
    old_rows = [dict(zip(keys, row, strict=False)) for row in body]
    new_rows = [
        {column.key: _as_stored(value, column) for column, value in zip(table.columns, row, strict=False)}
        for row in table.rows
    ]
    if figures_only and table.name in _LED_BY_THE_OUT_OF_FOLD_ROW:
        new_rows = new_rows[-len(old_rows) :]
    if _SETTING in keys:  # a setting that a later version added has its default, and is no difference
        in_the_record = set(_recorded_names(stored.record["settings"] | stored.record["policy"]))
        in_the_record |= {str(row.get(_SETTING)) for row in old_rows}
        new_rows = [row for row in new_rows if row[_SETTING] in in_the_record]
    for place, (before, after) in enumerate(zip_longest(old_rows, new_rows, fillvalue=_NO_ROW)):
        label = _label({key: value for key, value in (before or after).items() if not _is_live(after.get(key))})
        for column in columns:
            in_pack, replayed = before.get(column.key), after.get(column.key)
            if isinstance(replayed, Formula) and not figures_only:
                addresses = StoredAddresses(stored, table.name, place)
                cell = f"cell {addresses.at(column.key)}" if before else label
                yield _Pair(section.name, title, cell, column.heading, in_pack, _as_written(replayed, addresses))
            elif not (in_pack is None and replayed is None) and not _is_live(replayed):
                yield _Pair(section.name, title, label, column.heading, in_pack, replayed)


def _as_stored(value: Any, column: Column) -> Any:
    return legible(value.text) if isinstance(value, Subheading) else resolve(value, column.kind).value


def _body_of(cells: list[list[Any]], table: Table) -> list[list[Any]]:
    """Without the header and its repeats, nor the repeats of a row of groups above it."""
    if not table.header:
        return cells
    headers = {place for place, row in enumerate(cells) if row == cells[0]}
    if any(column.group for column in table.columns):
        headers |= {place - 1 for place in headers}
    return [row for place, row in enumerate(cells) if place not in headers]


def _is_a_test(column: Column) -> bool:
    return column.kind == "p_value" or "p_value" in column.key or column.key == "hosmer_lemeshow"


def _is_live(value: Any) -> bool:
    return isinstance(value, Formula | Entry | Link)


def _as_written(formula: Formula, addresses: StoredAddresses) -> str:
    try:
        return _FormulaText(legible(f"={formula.text(addresses)}"))
    except (LookupError, ValueError):  # the pack lacks a cell that it refers to
        return "a formula on other cells"


def _recorded_names(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """The names of the settings that the pack was made with, so that a row deleted from its sheet is noticed."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _recorded_names(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def _label(row: Mapping[str, Any]) -> str:
    """The words in the row's first two cells, or else its first value."""
    values = list(row.values())
    return " / ".join(value for value in values[:2] if isinstance(value, str)) or str(next(iter(values), ""))
