"""A file of any size, in pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import check_choice
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.files.delimited import Delimited
from scorecard_kit.data.files.parquet import parquet_tables
from scorecard_kit.data.files.tables import Columns, delimited_chunks, workbook_columns
from scorecard_kit.data.reading import opened, typed_table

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
        """The column as `read_table` would give these rows. With `is_number`, it is known to hold amounts."""

    def levels(self, name: str) -> pd.Series:
        """The column with its text unconverted. A value that the file holds as a number stays one."""


@dataclass(frozen=True, eq=False)
class TypedChunk:
    table: pa.Table
    has_types = True
    decimal = "."

    def values(self, name: str, is_number: bool = False) -> pd.Series:
        return self.table[name].to_pandas(integer_object_nulls=True)

    def levels(self, name: str) -> pd.Series:
        return self.values(name)


@dataclass(frozen=True, eq=False)
class TextChunk:
    columns: Columns
    given_decimal: str | None
    decimals_in_file: set[str]
    separator: str
    has_types = False

    @property
    def table(self) -> pa.Table:
        return pa.table({name: column.cells for name, column in self.columns.items()})

    @property
    def decimal(self) -> str:
        return self.given_decimal or ("," if self.decimals_in_file == {","} else ".")

    def values(self, name: str, is_number: bool = False) -> pd.Series:
        return self.columns[name].typed(self.given_decimal, self.decimals_in_file, self.separator, is_number)

    def levels(self, name: str) -> pd.Series:
        texts, numbers = self.columns[name].as_text(), self.columns[name].typed_numbers
        return texts if numbers is None else texts.astype(object).where(np.isnan(numbers), numbers)


def file_chunks(
    path: FilePath,
    *,
    sheet: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
) -> Iterator[Chunk]:
    """The options are those of `read_table`."""
    check_choice("decimal", decimal or ".", (".", ","))
    with opened(path, encoding) as (file, kind):
        if kind in ("parquet", "sas"):
            yield from map(TypedChunk, _typed_tables(file, kind, encoding))
            return
        source = Delimited.open(file, encoding, separator, header_row) if kind == "text" else None
        marks: set[str] = set()
        for columns in delimited_chunks(source, whole=False) if source else [workbook_columns(file, sheet, header_row)]:
            marks = marks or set().union(*(column.decimals for column in columns.values()))
            yield TextChunk(columns, decimal, marks, source.separator if source else "")


def _typed_tables(file: Any, kind: str, encoding: str) -> Iterator[pa.Table]:
    if kind == "parquet":
        yield from parquet_tables(file, CHUNK_ROWS)
        return
    with pd.read_sas(file, encoding=encoding, chunksize=CHUNK_ROWS) as reader:
        yield from (pa.Table.from_pandas(typed_table(frame, kind), preserve_index=False) for frame in reader)
