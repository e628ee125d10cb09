"""A file of any size, in pieces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.storage import FilePath
from scorecard_kit.io.arrow_frames import as_series
from scorecard_kit.io.column_types import ColumnTypes, TellingTexts
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.doubtful_rows import Piece
from scorecard_kit.io.formats import opened
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.io.tables import TextTable, checked_pieces, column_labels, row_pieces, text_table
from scorecard_kit.io.typed import TYPED_FORMATS, typed_tables

CHUNK_ROWS = 200_000


class Chunk(Protocol):
    @property
    def table(self) -> pa.Table:
        """Every column as the file has it. From a text file or a workbook, all are text."""

    @property
    def has_types(self) -> bool:
        """Whether the format gives its columns a type, as Parquet does."""

    @property
    def decimal(self) -> str:
        """The decimal mark that the file's text uses."""

    def values(self, name: str, is_number: bool = False) -> pd.Series:
        """These rows of the column as `read_table` gives it. With `is_number`, it is known to hold amounts."""

    def levels(self, name: str) -> pd.Series:
        """The column with its text unconverted. A value that the file holds as a number stays one."""


@dataclass(frozen=True, eq=False)
class TypedChunk:
    table: pa.Table
    has_types = True
    decimal = "."

    def values(self, name: str, is_number: bool = False) -> pd.Series:
        return as_series(self.table, name)

    def levels(self, name: str) -> pd.Series:
        return self.values(name)


@dataclass(frozen=True, eq=False)
class TextChunk:
    columns: dict[str, TextColumn]
    types: ColumnTypes
    has_types = False

    @property
    def table(self) -> pa.Table:
        return pa.table({name: column.cells for name, column in self.columns.items()})

    @property
    def decimal(self) -> str:
        return self.types.decimal

    def values(self, name: str, is_number: bool = False) -> pd.Series:
        return self.columns[name].converted(self.types.conversion(name, is_number))

    def levels(self, name: str) -> pd.Series:
        texts = self.columns[name].as_text()
        numbers = self.columns[name].typed_numbers
        if numbers is None or name in self.types.text:
            return texts
        return texts.astype(object).where(np.isnan(numbers), numbers)


def file_chunks(path: FilePath, **reading: Any) -> Iterator[Chunk]:
    """The options are those of `read_table`. A blank row with applicants after it is one of them, and is kept."""
    options = ReadingOptions(**reading)
    with opened(path, options.encoding) as (file, kind):
        if kind in TYPED_FORMATS:
            yield from map(TypedChunk, typed_tables(file, kind, options, CHUNK_ROWS))
        else:
            yield from _text_chunks(text_table(file, kind, options, keep_blank_rows=True))


def _text_chunks(table: TextTable) -> Iterator[TextChunk]:
    """A first pass checks every row and settles each column's type, so that no piece is read in a way of its own."""
    checked = checked_pieces(table, whole=False, keep_blank_rows=True)
    first = next(checked)
    second = next(checked, None)
    pieces: Iterable[Piece]
    if second is None:
        evidence = first.columns
        pieces = [first]
    else:
        evidence = _telling_columns(table.names, chain([first, second], checked))
        pieces = row_pieces(table, whole=False, keep_blank_rows=True)
    labels = column_labels(evidence)
    types = ColumnTypes({label: evidence[position] for position, label in labels.items()}, table.options, table.label)
    for piece in pieces:
        yield TextChunk({label: piece.columns[position] for position, label in labels.items()}, types)


def _telling_columns(names: list[str], pieces: Iterable[Piece]) -> list[TextColumn]:
    gathered = [TellingTexts(name) for name in names]
    for piece in pieces:
        for texts, column in zip(gathered, piece.columns, strict=True):
            texts.add(column)
    return [texts.column for texts in gathered]
