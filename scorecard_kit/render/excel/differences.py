"""The figures and formulas in a stored pack that a rebuilt one does not have."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

import pandas as pd

from scorecard_kit.render.excel import earlier_cells
from scorecard_kit.render.excel.record import StoredPack
from scorecard_kit.render.excel.rows import row_texts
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

    Of a pack of an earlier format only the figures, cuts and names are compared: not its sentences, settings, tests or
    formulas, nor a table that only one of the formats has.
    """
    passed_over = _NOT_COMPARED + earlier_cells.TABLES_THAT_GROW if stored.is_earlier else _NOT_COMPARED
    bodies = _bodies_of(stored, document.tables)
    different: list[_Pair] = []
    compared = 0
    for section in document.sections:
        if not stored.is_earlier:
            different += _absent_sentences(stored, section)
        for table in section.tables:
            if not table.name.startswith(passed_over):
                pairs = [*_headings(stored, section, table), *_pairs(bodies, section, table)]
                compared += len(pairs)
                different += [pair for pair in pairs if not pair.is_same]
    if not stored.is_earlier:
        different += [_Pair("", name, "", "", "a table", None) for name in stored.tables if name not in document.tables]
    return pd.DataFrame(different, columns=list(_Pair._fields), dtype=object), compared


def _absent_sentences(stored: StoredPack, section: Section) -> Iterator[_Pair]:
    texts = stored.texts_by_sheet.get(section.name) or stored.texts  # the sheet may have been renamed
    for block in section.blocks:
        if isinstance(block, Paragraph | Answer) and legible(block.text) not in texts:
            heading = block.heading if isinstance(block, Paragraph) else ""
            for line in row_texts(block.text):
                if line and line not in texts:
                    yield _Pair(section.name, heading, "", "", None, line)


def _headings(stored: StoredPack, section: Section, table: Table) -> Iterator[_Pair]:
    """Of the columns and of their groups: a figure under another heading is another figure."""
    keys, cells = stored.record["columns"].get(table.name), stored.tables.get(table.name)
    if stored.is_earlier or not table.header or not cells or keys != [column.key for column in table.columns]:
        return
    title, place = table.title or table.name, 0
    for column, heading in zip(table.columns, cells[0], strict=False):
        yield _Pair(section.name, title, "heading", "", heading, legible(column.heading) or None)
    for group, columns in groupby(table.columns, key=lambda column: column.group):
        if group:
            above = dict(enumerate(stored.above_tables[table.name])).get(place)
            yield _Pair(section.name, title, "heading", "", above, legible(group))
        place += len(list(columns))


def _bodies_of(stored: StoredPack, tables: Mapping[str, Table]) -> StoredPack:
    """Its tables without the header and its repeats, nor the repeats of a row of groups above it."""
    cells, addresses = dict(stored.tables), dict(stored.addresses)
    for name in stored.tables.keys() & stored.record["columns"].keys() & tables.keys():
        rows, table = cells[name], tables[name]
        if earlier_cells.had_header(stored.record["columns"][name]) if stored.is_earlier else table.header:
            headers = {place for place, row in enumerate(rows) if row == rows[0]}
            if not stored.is_earlier and any(column.group for column in table.columns):
                headers |= {place - 1 for place in headers}
            cells[name] = [row for place, row in enumerate(rows) if place not in headers]
            addresses[name] = [row for place, row in enumerate(addresses[name]) if place not in headers]
    return replace(stored, tables=cells, addresses=addresses)


def _pairs(bodies: StoredPack, section: Section, table: Table) -> Iterator[_Pair]:
    title = table.title or table.name
    keys, cells = bodies.record["columns"].get(table.name), bodies.tables.get(table.name)
    if keys is None or cells is None:
        if table.rows and not (bodies.is_earlier and keys is None):
            yield _Pair(section.name, title, "", "", None, "a table")
        return
    columns = [column for column in table.columns if column.key in keys and column.kind != "entry"]
    old_rows = [dict(zip(keys, row, strict=False)) for row in cells]
    new_rows = [
        {column.key: _as_stored(value, column) for column, value in zip(table.columns, row, strict=False)}
        for row in table.rows
        if not (bodies.is_earlier and isinstance(row[0], Subheading))
    ]
    if bodies.is_earlier:
        yield from _earlier_pairs(section, table, columns, earlier_cells.paired_rows(table.name, old_rows, new_rows))
        return
    if _SETTING in keys:  # a setting that a later version added has its default, and is no difference
        in_the_record = set(_recorded_names(bodies.record["settings"] | bodies.record["policy"]))
        in_the_record |= {str(row.get(_SETTING)) for row in old_rows}
        new_rows = [row for row in new_rows if row[_SETTING] in in_the_record]
    for place, (before, after) in enumerate(zip_longest(old_rows, new_rows, fillvalue=_NO_ROW)):
        label = _label(before, after)
        for column in columns:
            in_pack, replayed = before.get(column.key), after.get(column.key)
            if isinstance(replayed, Formula):
                addresses = StoredAddresses(bodies, table.name, place)
                cell = f"cell {addresses.at(column.key)}" if before else label
                yield _Pair(section.name, title, cell, column.heading, in_pack, _as_written(replayed, addresses))
            elif not (in_pack is None and replayed is None) and not _is_live(replayed):
                yield _Pair(section.name, title, label, column.heading, in_pack, replayed)


def _earlier_pairs(
    section: Section,
    table: Table,
    columns: Sequence[Column],
    rows: Sequence[tuple[earlier_cells.Row, earlier_cells.Row]],
) -> Iterator[_Pair]:
    for before, after in rows:
        for column in columns:
            old, new = before.get(column.key), after.get(column.key)
            if (old is None and new is None) or _is_live(new) or earlier_cells.is_a_test(column):
                continue
            if old == new or not earlier_cells.is_wording(column.key, old, new):
                if isinstance(old, str) and isinstance(new, str) and earlier_cells.says_the_same(column.key, old, new):
                    new = old
                yield _Pair(section.name, table.title or table.name, _label(before, after), column.heading, old, new)


def _as_stored(value: Any, column: Column) -> Any:
    return legible(value.text) if isinstance(value, Subheading) else resolve(value, column.kind).value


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


def _label(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    """The words in the row's first two cells, or else its first value."""
    values = [value for key, value in (before or after).items() if not _is_live(after.get(key))]
    return " / ".join(value for value in values[:2] if isinstance(value, str)) or str(next(iter(values), ""))
