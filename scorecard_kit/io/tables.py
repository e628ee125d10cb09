"""A text file's or a sheet's rows as columns of text. Every applicant is among them, or there is an error."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import mask, parse_numbers
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.delimited import Delimited
from scorecard_kit.io.doubtful_rows import Doubt, DoubtfulRows, Piece, RowKind
from scorecard_kit.io.formats import Format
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


def text_table(file: Path, kind: Format, options: ReadingOptions, keep_blank_rows: bool) -> TextTable:
    return Delimited(file, options, keep_blank_rows) if kind == "text" else SheetTable(file, options)


def row_pieces(table: TextTable, whole: bool, keep_blank_rows: bool) -> Iterator[Piece]:
    """Without repeated headers. A blank row that is kept is an applicant only if another comes after it."""
    rows_above = 0
    trailing_blanks = np.array([], dtype=int)  # the positions of blank rows that no applicant has followed yet
    for columns in table.pieces(whole):
        positions = rows_above + np.arange(len(columns[0].cells))
        rows_above += len(positions)
        is_blank = _rows_that_are([""] * len(columns), columns)
        is_filled = ~is_blank & ~_repeated_headers(table.names, columns)
        is_kept = is_filled
        if keep_blank_rows:
            if is_filled.any() and len(trailing_blanks):
                yield _blank_piece(table.names, trailing_blanks)
                trailing_blanks = trailing_blanks[:0]
            up_to_the_last_filled = np.logical_or.accumulate(is_filled[::-1])[::-1]
            is_kept = is_filled | (is_blank & up_to_the_last_filled)
            trailing_blanks = np.concatenate([trailing_blanks, positions[is_blank & ~up_to_the_last_filled]])
        if is_filled.any():
            yield Piece([column.only(is_kept) for column in columns], positions[is_kept], is_blank[is_kept])


def _blank_piece(names: Sequence[str], positions: np.ndarray) -> Piece:
    nothing = pa.chunked_array([pa.nulls(len(positions), pa.string())])
    return Piece([TextColumn(name, nothing) for name in names], positions, np.ones(len(positions), dtype=bool))


def checked_pieces(table: TextTable, whole: bool, keep_blank_rows: bool) -> Iterator[Piece]:
    """As `row_pieces`, followed by an error if a row may be no applicant."""
    doubtful_rows = DoubtfulRows(table.head, table.names, table.options.decimal)
    is_empty = True
    for piece in row_pieces(table, whole, keep_blank_rows):
        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # reads the numbers, which each column then remembers
            list(pool.map(lambda column: column.decimals, piece.columns))
        if not table.options.keeps_all:
            doubtful_rows.add(piece)
        is_empty = False
        yield piece
    if is_empty:
        raise no_rows_error(table.label)
    if doubts := doubtful_rows.doubts:
        kept = table.options.rows_to_keep(table.last_row)
        numbered = zip(table.row_numbers([doubt.position for doubt in doubts]), doubts, strict=True)
        if unanswered := {number: doubt for number, doubt in numbered if number not in kept}:
            raise _doubts_error(table, unanswered)


def column_labels(columns: Sequence[TextColumn]) -> dict[int, str]:
    """By position. A column with neither name nor values is only a stray separator or a margin."""
    return {
        position: column.name or f"Unnamed: {position}"
        for position, column in enumerate(columns)
        if column.name or column.has_values
    }


def _rows_that_are(texts: Sequence[str], columns: Sequence[TextColumn]) -> np.ndarray:
    """A mask of the rows with exactly these texts. Each column is searched only in the rows still alike."""
    rows = len(columns[0].cells)
    alike = np.arange(rows)
    for column, text in zip(columns, texts, strict=True):
        cells = column.cells if len(alike) == rows else column.cells.take(alike)
        alike = alike[mask(pc.equal(pc.utf8_trim(pc.fill_null(cells, ""), _PADDING), text))]
        if not len(alike):
            break
    is_alike = np.zeros(rows, dtype=bool)
    is_alike[alike] = True
    return is_alike


def _repeated_headers(names: Sequence[str], columns: Sequence[TextColumn]) -> np.ndarray:
    """An applicant could equal a single name, or names that are numbers."""
    _, is_word = parse_numbers(names)
    if is_word.sum() < 2:
        return np.zeros(len(columns[0].cells), dtype=bool)
    return _rows_that_are(names, columns)


def _doubts_error(table: TextTable, doubts: dict[int, Doubt]) -> ScorecardError:
    numbers = list(doubts)[:MOST_ROWS_LISTED]
    shown = "; ".join(
        f"row {row} looks like {doubts[row].looks_like.value} ({doubts[row].text!r})" for row in numbers[:3]
    )
    others = f"; and so do {len(doubts) - 3:,} more" if len(doubts) > 3 else ""
    names = ""
    if doubts[numbers[0]].looks_like is RowKind.SECOND_HEADER:
        names = f" If row {numbers[0]} has the names, pass header_row={numbers[0]}."
    return ScorecardError(
        f"In {table.label}, {shown}{others}. Leave out what is no applicant with {table.options.skipping(numbers)}, "
        f"or keep applicants with {table.options.keeping(numbers)}.{names}"
    )
