"""A file's rows as columns of text, without its empty or ruled rows, repeated headers and footers."""

import datetime
import warnings
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, listing
from scorecard_kit.core.numbers import mask
from scorecard_kit.core.values import level_text
from scorecard_kit.data.files.columns import TextColumn
from scorecard_kit.data.files.delimited import Delimited
from scorecard_kit.data.files.header import HEAD_ROWS, find_header, is_footer
from scorecard_kit.data.files.workbooks import sheet_rows

Columns = dict[str, TextColumn]
_MOST_FOOTERS = 5


def workbook_columns(file: Path, sheet: str | None, header_row: int | None) -> Columns:
    rows = sheet_rows(file, sheet)
    header = find_header([list(map(level_text, row)) for row in rows[:HEAD_ROWS]], header_row, repr(file.name))
    body = [row for row in rows[header.first_data_row :] if row]
    cells = list(zip_longest(*body))
    cells += [(None,) * len(body)] * (len(header.names) - len(cells))
    names = [*header.names, *[""] * len(cells)][: len(cells)]
    texts = pa.table(
        {str(place): pa.array([_cell_text(cell) for cell in column], pa.string()) for place, column in enumerate(cells)}
    )
    keep, notes = _rows_of_data(texts, names, last=True)
    numbers = [
        np.array([cell if type(cell) in (int, float) else np.nan for cell in column], dtype=float)[keep]
        for column in cells
    ]
    _report(file, notes, int(keep.sum()))
    return _named(texts.filter(keep), names, numbers)


def _cell_text(cell: Any) -> str | None:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return level_text(cell) if isinstance(cell, datetime.date | bool) else None if cell in (None, "") else str(cell)


def delimited_chunks(source: Delimited, whole: bool) -> Iterator[Columns]:
    """The file in one piece, or in pieces of some megabytes."""
    tables = source.tables(whole)
    table, rows = next(tables, None), 0
    while table is not None:
        following = next(tables, None)
        keep, notes = _rows_of_data(table, source.names, last=following is None)
        source.notes += notes
        rows += int(keep.sum())
        if keep.any():
            yield _named(table if keep.all() else table.filter(keep), source.names)
        table = following
    _report(source.file, source.notes, rows)


def _rows_of_data(table: pa.Table, names: Sequence[str], last: bool) -> tuple[np.ndarray, list[str]]:
    """Which rows to keep, and the footers among the others."""
    keep = np.ones(len(table), dtype=bool)
    for wanted, rules in (([""] * len(names), "-"), (names, "")):
        alike = np.arange(len(table))
        for column, text in zip(table.columns, wanted, strict=True):
            cells = column if len(alike) == len(table) else column.take(alike)
            alike = alike[mask(pc.equal(pc.utf8_trim(pc.fill_null(cells, ""), f" \t\xa0\x1a\ufeff{rules}"), text))]
            if not len(alike):
                break
        keep[alike] = False
    notes = []
    for place in np.flatnonzero(keep)[: -_MOST_FOOTERS - 1 : -1] if last else ():
        row = [level_text(column[place].as_py()) for column in table.columns]
        if any(row) and not is_footer(row, len(names)):
            break
        keep[place] = False
        notes += [" ".join(filter(None, row))[:60]] * any(row)
    return keep, notes


def _report(file: Path, notes: Sequence[str], rows: int) -> None:
    if not rows:
        raise ScorecardError(
            f"{file.name!r} has no rows of data. Give a table with a header row and the loans below it."
        )
    if notes:
        message = f"In {file.name!r} these lines are totals or notes, and were not read as rows: {listing(notes, 3)}."
        warnings.warn(message, ScorecardWarning, stacklevel=4)


def _named(table: pa.Table, names: Sequence[str], numbers: Sequence[np.ndarray] = ()) -> Columns:
    """A column with neither name nor values is only a stray separator or a margin."""
    columns = {}
    for place, (name, cells) in enumerate(zip(names, table.columns, strict=True)):
        if name or mask(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).any():
            label = name or f"Unnamed: {place}"
            columns[label] = TextColumn(
                label, cells, numbers[place] if numbers and not np.isnan(numbers[place]).all() else None
            )
    return columns
