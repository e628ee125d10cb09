"""Files whose columns have types of their own, whole or in pieces."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import dataset, feather

from scorecard_kit.core.names import match_names
from scorecard_kit.core.values import distinct_texts, level_text
from scorecard_kit.io.arrow_frames import as_frame, as_series
from scorecard_kit.io.formats import Format
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.io.parquet import parquet_frame, parquet_tables
from scorecard_kit.io.statistical import statistical_frame, statistical_tables

TYPED_FORMATS = ("parquet", "feather", "statistical")


def typed_frame(file: Path, kind: Format, options: ReadingOptions) -> pd.DataFrame:
    if kind == "statistical":
        frame = statistical_frame(file, options.encoding)
    elif kind == "parquet":
        frame = parquet_frame(file)
    else:
        frame = as_frame(_plain(feather.read_table(file)))
    if skipped := options.rows_to_skip(lambda: len(frame), repr(file.name)):
        frame = frame[_not_among(skipped, 0, len(frame))]
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=lambda name: level_text(str(name)))
    if frame.columns.has_duplicates:
        raise ValueError(f"several columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    for name in match_names(options.text, frame.columns, f"{file.name!r} (text=)"):
        frame[name] = _as_text(frame[name]).to_pandas()
    return frame


def typed_tables(file: Path, kind: Format, options: ReadingOptions, rows: int) -> Iterator[pa.Table]:
    """In tables of at most this many rows."""

    def tables() -> Iterator[pa.Table]:
        if kind == "statistical":
            return statistical_tables(file, options.encoding, rows)
        return parquet_tables(file, rows) if kind == "parquet" else _feather_tables(file, rows)

    skipped = options.rows_to_skip(lambda: sum(map(len, tables())), repr(file.name))
    rows_above = 0
    for supplied in tables():
        table = supplied.filter(_not_among(skipped, rows_above, len(supplied))) if skipped else supplied
        rows_above += len(supplied)
        for name in match_names(options.text, table.column_names, f"{file.name!r} (text=)"):
            texts = _as_text(as_series(table, name))
            table = table.set_column(table.column_names.index(name), name, texts)
        if len(table):
            yield table


def _feather_tables(file: Path, rows: int) -> Iterator[pa.Table]:
    for batch in dataset.dataset(file, format="feather").to_batches(batch_size=rows, batch_readahead=1):
        yield _plain(pa.Table.from_batches([batch]))


def _plain(table: pa.Table) -> pa.Table:
    """Without pandas' row numbers, and without the views of text that Polars writes and Arrow cannot all filter."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in columns:
            raise ValueError(f"several columns are named {name!r}")
        if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
            column = column.cast(pa.dictionary(pa.int32(), pa.string()))
        columns[name] = column.cast(pa.string()) if column.type == pa.string_view() else column
    return pa.table({name: column for name, column in columns.items() if not name.startswith("__index_level_")})


def _not_among(skipped: set[int], rows_above: int, rows: int) -> np.ndarray:
    """A mask of a piece's rows, from the numbers of the file's rows that are skipped."""
    return ~np.isin(np.arange(1, rows + 1) + rows_above, list(skipped))


def _as_text(column: pd.Series) -> pa.Array:
    positions, texts = distinct_texts(column)
    return pa.array([text or None for text in texts], pa.string()).take(positions)
