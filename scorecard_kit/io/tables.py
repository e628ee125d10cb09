"""A text file's or a sheet's rows as columns of text. Every applicant is among them, or there is an error."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import mask, parse_numbers
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.delimited import Delimited
from scorecard_kit.io.doubtful_rows import SECOND_HEADER, Doubt, DoubtfulRows
from scorecard_kit.io.header import no_rows_error
from scorecard_kit.io.options import MOST_ROWS_LISTED, ReadingOptions
from scorecard_kit.io.sheet_table import SheetTable

_PADDING = " \t\xa0\x1a\ufeff"


class TextTable(Protocol):
    label: str  # for messages
    options: ReadingOptions
    names: list[str]  # blank where a column has none
    head: list[list[str]]  # the first rows of data

    def pieces(self, whole: bool) -> Iterator[list[TextColumn]]: ...

    def row_numbers(self, positions: Sequence[int]) -> list[int]:
        """As the user sees them, from the positions among the rows of `pieces`."""

    def last_row(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Piece:
    columns: list[TextColumn]
    positions: np.ndarray  # of its rows, among those of `TextTable.pieces`
    blank: np.ndarray


def text_table(file: Path, kind: str, options: ReadingOptions, keep_blank_rows: bool) -> TextTable:
    return Delimited(file, options, keep_blank_rows) if kind == "text" else SheetTable(file, options)


def row_pieces(table: TextTable, whole: bool, keep_blank_rows: bool) -> Iterator[Piece]:
    """Without repeated headers. A blank row that is kept is an applicant only if another comes after it."""
    start, waiting = 0, np.array([], dtype=int)
    for columns in table.pieces(whole):
        positions = start + np.arange(len(columns[0].cells))
        start += len(positions)
        blank = _rows_that_are([""] * len(columns), columns)
        filled = ~blank & ~_repeated_headers(table.names, columns)
        keep = filled
        if keep_blank_rows:
            above_the_last = np.logical_or.accumulate(filled[::-1])[::-1]
            keep = filled | (blank & above_the_last)
            if filled.any() and len(waiting):
                nothing = pa.chunked_array([pa.nulls(len(waiting), pa.string())])
                yield Piece([TextColumn(name, nothing) for name in table.names], waiting, np.ones(len(waiting), bool))
                waiting = waiting[:0]
            waiting = np.concatenate([waiting, positions[blank & ~above_the_last]])
        if filled.any():
            yield Piece([column.only(keep) for column in columns], positions[keep], blank[keep])


def checked_pieces(table: TextTable, whole: bool, keep_blank_rows: bool) -> Iterator[Piece]:
    """As `row_pieces`, followed by an error if a row may be no applicant."""
    rows, is_empty = DoubtfulRows(table.head, table.names, table.options.decimal), True
    for piece in row_pieces(table, whole, keep_blank_rows):
        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # reads the numbers, which each column then remembers
            list(pool.map(lambda column: column.decimals, piece.columns))
        if not table.options.keeps_all:
            rows.add(piece.columns, piece.positions, piece.blank)
        is_empty = False
        yield piece
    if is_empty:
        raise no_rows_error(table.label)
    if doubts := rows.doubts:
        kept = table.options.rows_to_keep(table.last_row)
        numbered = zip(table.row_numbers([doubt.position for doubt in doubts]), doubts, strict=True)
        if unanswered := {number: doubt for number, doubt in numbered if number not in kept}:
            raise _doubts_error(table, unanswered)


def column_labels(columns: Sequence[TextColumn]) -> dict[int, str]:
    """By place. A column with neither name nor values is only a stray separator or a margin."""
    used = ((place, column.name) for place, column in enumerate(columns) if column.name or column.has_values)
    return {place: name or f"Unnamed: {place}" for place, name in used}


def _rows_that_are(texts: Sequence[str], columns: Sequence[TextColumn]) -> np.ndarray:
    rows = len(columns[0].cells)
    alike = np.arange(rows)
    for column, text in zip(columns, texts, strict=True):
        cells = column.cells if len(alike) == rows else column.cells.take(alike)
        alike = alike[mask(pc.equal(pc.utf8_trim(pc.fill_null(cells, ""), _PADDING), text))]
        if not len(alike):
            break
    found = np.zeros(rows, dtype=bool)
    found[alike] = True
    return found


def _repeated_headers(names: Sequence[str], columns: Sequence[TextColumn]) -> np.ndarray:
    """An applicant could equal a single name, or names that are numbers."""
    if parse_numbers(names)[1].sum() < 2:
        return np.zeros(len(columns[0].cells), dtype=bool)
    return _rows_that_are(names, columns)


def _doubts_error(table: TextTable, doubts: dict[int, Doubt]) -> ScorecardError:
    numbers = list(doubts)[:MOST_ROWS_LISTED]
    shown = "; ".join(f"row {row} looks like {doubts[row].looks_like} ({doubts[row].text!r})" for row in numbers[:3])
    others = f"; and so do {len(doubts) - 3:,} more" if len(doubts) > 3 else ""
    names = ""
    if doubts[numbers[0]].looks_like == SECOND_HEADER:
        names = f" If row {numbers[0]} has the names, pass header_row={numbers[0]}."
    return ScorecardError(
        f"In {table.label}, {shown}{others}. Leave out what is no applicant with {table.options.skipping(numbers)}, "
        f"or keep applicants with {table.options.keeping(numbers)}.{names}"
    )
