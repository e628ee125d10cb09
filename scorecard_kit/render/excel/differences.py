"""The figures in a stored pack that a rebuilt one does not have."""

import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd

from scorecard_kit.render.excel.formats import legible, resolve
from scorecard_kit.render.excel.record import StoredPack
from scorecard_kit.report.document import Document, Entry, Formula, Link, Paragraph, Section, Table

# What is typed after the pack is written, or says where and with what it was made.
_NOT_COMPARED = ("about", "sign_offs", "contents", "versions", "formulas", "fingerprints")
# What a later version words differently, or has more rows of.
_TABLES_THAT_GROW = ("sample_settings", "settings", "thresholds", "findings", "open_findings", "applicants", "lookup")
_PROSE = ("reason", "message", "note", "caution")
_SETTING = "setting_name"
_NO_ROW: dict[str, Any] = {}
_TOLERANCE = 1e-6  # relative; far below what any cell shows, and above what another processor changes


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
        if isinstance(self.in_pack, int | float) and isinstance(self.replayed, int | float):
            return math.isclose(self.in_pack, self.replayed, rel_tol=_TOLERANCE, abs_tol=1e-10)
        return bool(self.in_pack == self.replayed)


def differences(stored: StoredPack, document: Document, figures_only: bool) -> tuple[pd.DataFrame, int]:
    """Each cell that differs, and how many were compared. `figures_only` leaves out sentences and settings."""
    passed_over = _NOT_COMPARED + _TABLES_THAT_GROW if figures_only else _NOT_COMPARED
    different: list[_Pair] = []
    compared = 0
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Paragraph) and not figures_only:
                absent = [line for line in legible(block.text).split("\n") if line and line not in stored.texts]
                different += [_Pair(section.name, block.heading, "", "", None, line) for line in absent]
            elif isinstance(block, Table) and not block.name.startswith(passed_over):
                pairs = list(_pairs(stored, section, block, figures_only))
                compared += len(pairs)
                different += [pair for pair in pairs if not pair.is_same]
    different += [_Pair("", name, "", "", "a table", None) for name in stored.tables if name not in document.tables]
    return pd.DataFrame(different, columns=list(_Pair._fields), dtype=object), compared


def _pairs(stored: StoredPack, section: Section, table: Table, figures_only: bool) -> Iterator[_Pair]:
    title = table.title or table.name
    keys, cells = stored.record["columns"].get(table.name), stored.tables.get(table.name)
    if keys is None or cells is None:
        if table.rows:
            yield _Pair(section.name, title, "", "", None, "a table")
        return
    columns = [column for column in table.columns if column.key in keys and column.kind != "entry"]
    if figures_only:
        columns = [column for column in columns if column.key not in _PROSE]
    body = [row for row in cells if row != cells[0]] if table.header else cells
    old_rows = [dict(zip(keys, row, strict=False)) for row in body]
    new_rows = [
        {column.key: resolve(value, column.kind).value for column, value in zip(table.columns, row, strict=False)}
        for row in table.rows
    ]
    if _SETTING in keys:  # a setting that a later version added has its default, and is no difference
        in_the_record = set(_recorded_names(stored.record["settings"] | stored.record["policy"]))
        in_the_record |= {str(row.get(_SETTING)) for row in old_rows}
        new_rows = [row for row in new_rows if row[_SETTING] in in_the_record]
    for before, after in zip_longest(old_rows, new_rows, fillvalue=_NO_ROW):
        label = _label(before or after)
        for column in columns:
            in_pack, replayed = before.get(column.key), after.get(column.key)
            is_blank = in_pack is None and replayed is None
            if not is_blank and not isinstance(replayed, Formula | Entry | Link):
                yield _Pair(section.name, title, label, column.heading, in_pack, replayed)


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
    return " / ".join(value for value in values[:2] if isinstance(value, str)) or str(values[0])
