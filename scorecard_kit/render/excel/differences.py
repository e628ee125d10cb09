"""The figures in a stored pack that a rebuilt one does not have."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import pandas as pd

from scorecard_kit.render.excel.formats import resolve, safe_text
from scorecard_kit.render.excel.record import StoredPack
from scorecard_kit.report.document import Entry, Formula, Link, Paragraph, Sheet, Table

# What is typed after the pack is written, or says where and with what it was made.
_NOT_COMPARED = ("about", "sign_offs", "contents", "versions", "formulas", "fingerprints")
# What a later version words differently, or has more rows of.
_TABLES_THAT_GROW = ("sample_settings", "settings", "thresholds", "findings", "open_findings", "applicants", "lookup")
_PROSE = ("reason", "message", "note", "caution")
_TOLERANCE = 1e-6  # relative; far below what any cell shows, and above what another processor changes


def differences(stored: StoredPack, sheets: Sequence[Sheet]) -> tuple[pd.DataFrame, int]:
    """Each cell that differs, and how many were compared."""
    rows: list[tuple[Any, ...]] = []
    compared, passed_over = 0, _NOT_COMPARED + (_TABLES_THAT_GROW if stored.is_earlier else ())
    for sheet in sheets:
        for block in sheet.blocks:
            if isinstance(block, Paragraph) and not stored.is_earlier:
                absent = [line for line in safe_text(block.text).split("\n") if line and line not in stored.texts]
                rows += [(sheet.name, block.heading, "", "", None, line) for line in absent]
            elif isinstance(block, Table) and not block.name.startswith(passed_over):
                for row, column, before, after in _pairs(stored, block):
                    compared += 1
                    if not _same(before, after):
                        rows.append((sheet.name, block.title or block.name, row, column, before, after))
    built = {block.name for sheet in sheets for block in sheet.blocks if isinstance(block, Table)}
    rows += [("", name, "", "", "a table", None) for name in stored.tables if name not in built]
    return pd.DataFrame(
        rows, columns=["sheet", "table", "row", "column", "in_pack", "replayed"], dtype=object
    ), compared


def _pairs(stored: StoredPack, table: Table) -> Iterator[tuple[str, str, Any, Any]]:
    keys, cells = stored.record["columns"].get(table.name), stored.tables.get(table.name)
    if keys is None or cells is None:
        if table.rows:
            yield "", "", None, "a table"
        return
    body = [row for row in cells[1:] if row != cells[0]] if table.header else cells
    for old, new in zip_longest(body, table.rows):
        before = dict(zip(keys, old or (), strict=False))
        after = {
            column.key: resolve(value, column.kind)[0] for column, value in zip(table.columns, new or (), strict=False)
        }
        label = " / ".join(str(value) for value in list((before or after).values())[:2] if isinstance(value, str))
        for column in table.columns:
            if stored.is_earlier and column.key in _PROSE:
                continue
            live = isinstance(after.get(column.key), Formula | Entry | Link) or column.kind == "entry"
            if column.key in keys and not live and (before.get(column.key), after.get(column.key)) != (None, None):
                yield (
                    label or str(next(iter((before or after).values()))),
                    column.heading,
                    before.get(column.key),
                    after.get(column.key),
                )


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, int | float) and isinstance(after, int | float):
        return math.isclose(before, after, rel_tol=_TOLERANCE, abs_tol=1e-10)
    return bool(before == after)
