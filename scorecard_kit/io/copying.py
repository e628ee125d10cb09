"""A file's columns for another file, so that each value keeps its meaning."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import distinct_texts
from scorecard_kit.io.chunks import Chunk
from scorecard_kit.io.formats import is_workbook


def output_decimal(chunk: Chunk, source: FilePath, out: FilePath) -> str:
    """A CSV made from a text file keeps that file's decimal mark. All other output has a point."""
    text_to_text = Path(out).suffix.lower() == ".csv" and not is_workbook(source)
    return chunk.decimal if text_to_text else "."


def check_decimal_is_known(chunk: Chunk, names: Sequence[str]) -> None:
    """Beside a PD with a decimal point, an unclear 45.120 would later be read as a decimal in silence."""
    if chunk.has_types:
        return
    for name in names:
        try:
            chunk.values(name)
        except ScorecardError:
            if Readings.of(distinct_texts(chunk.levels(name)).texts).ambiguous.any():
                raise


def copied_columns(chunk: Chunk, names: Sequence[str], out: FilePath, decimal: str, codes: Collection[str]) -> pa.Table:
    """For a workbook, numbers and dates as such. Otherwise the file's own text, respelled only if its mark changes."""
    table = chunk.table.select(names)
    for_workbook = Path(out).suffix.lower() == ".xlsx"
    if chunk.has_types or not (for_workbook or decimal != chunk.decimal):
        return table
    columns = []
    for name in names:
        values = None if name in codes else _typed(chunk, name)
        if values is None:
            columns.append(table[name])
        elif for_workbook:
            columns.append(values)
        else:
            columns.append(pc.cast(values, pa.string()))
    return pa.table(columns, names=names)


def _typed(chunk: Chunk, name: str) -> pa.Array | None:
    """None for a column that cannot be read. The card does not use it, so it is copied as text."""
    try:
        values = chunk.values(name)
    except ScorecardError:
        return None
    typed = pa.array(values, from_pandas=True)
    return pc.cast(typed, pa.date32()) if pd.api.types.is_datetime64_dtype(values) else typed
