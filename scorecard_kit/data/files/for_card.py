"""A file in pieces, with a card's variables read as the types that the card knows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from scorecard_kit.core.errors import check_choice
from scorecard_kit.core.names import match_name
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.files.columns import TextColumn
from scorecard_kit.data.files.delimited import Delimited
from scorecard_kit.data.files.tables import delimited_chunks, workbook_columns
from scorecard_kit.data.reading import opened, typed_table

CHUNK_ROWS = 200_000


def chunks_for(
    kinds: Mapping[str, str],
    path: FilePath,
    *,
    sheet: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
) -> Iterator[tuple[pa.Table, pd.DataFrame]]:
    """Every column as the file has it, and the variables in `kinds` as numbers or levels."""
    check_choice("decimal", decimal or ".", (".", ","))
    with opened(path, encoding) as (file, kind):
        place = repr(file.name)
        if kind in ("parquet", "sas"):
            for table in _typed_tables(file, kind, encoding):
                names = {name: match_name(name, table.column_names, place) for name in kinds}
                yield (
                    table,
                    pd.DataFrame(
                        {name: table[own].to_pandas(integer_object_nulls=True) for name, own in names.items()}
                    ),
                )
            return
        source = Delimited.open(file, encoding, separator, header_row) if kind == "text" else None
        marks: set[str] = set()
        for columns in delimited_chunks(source, whole=False) if source else [workbook_columns(file, sheet, header_row)]:
            own = {name: columns[match_name(name, columns, place)] for name in kinds}
            marks = marks or set().union(*(column.decimals for column in columns.values()))
            typed = {
                name: column.typed(decimal, marks, source.separator if source else "", is_number=True)
                if kinds[name] == "numeric"
                else _levels(column)
                for name, column in own.items()
            }
            yield pa.table({name: column.cells for name, column in columns.items()}), pd.DataFrame(typed)


def _levels(column: TextColumn) -> pd.Series:
    """A workbook's number stays one, so that it can match the level "01" by value."""
    texts, numbers = column.as_text(), column.typed_numbers
    return texts if numbers is None else texts.astype(object).where(np.isnan(numbers), numbers)


def _typed_tables(file: Any, kind: str, encoding: str) -> Iterator[pa.Table]:
    if kind == "sas":
        with pd.read_sas(file, encoding=encoding, chunksize=CHUNK_ROWS) as reader:
            yield from (pa.Table.from_pandas(typed_table(frame, kind), preserve_index=False) for frame in reader)
        return
    for batch in dataset.dataset(file, partitioning="hive").to_batches(
        batch_size=CHUNK_ROWS, batch_readahead=1, fragment_readahead=1
    ):
        yield pa.Table.from_batches([batch]).replace_schema_metadata()
