"""Writing rows in pieces to CSV or Parquet, so that text cannot become a spreadsheet formula."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from scorecard_kit.core.errors import ScorecardError


def defused(texts: Any) -> Any:
    """An apostrophe before whatever a spreadsheet would run. A signed number is safe as it is."""
    risky = pc.match_substring_regex(texts, r"^\s*[=+\-@]|^[\t\r]")
    if not pc.any(risky).as_py():
        return texts
    harmless = pc.match_substring_regex(texts, r"^\s*[+-](?:[\d.,' ]*(?:[eE][+-]?\d+)?%?|[iI]nf)$")
    return pc.if_else(pc.and_not(risky, harmless), pc.binary_join_element_wise("'", texts, ""), texts)


def as_strings(name: str, column: Any) -> Any:
    try:
        return pc.cast(column, pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise ScorecardError(
            f"Column {name!r} holds {column.type}, which only Parquet can take. Write Parquet, or leave it out with "
            "keep=."
        ) from error


def write_csv(tables: Iterable[pa.Table], path: Path) -> None:
    with path.open("wb") as file:
        for number, table in enumerate(tables):
            names = defused(pa.array(table.column_names)).to_pylist()
            columns = [
                column if pa.types.is_primitive(column.type) else defused(as_strings(name, column))
                for name, column in zip(names, table.columns, strict=True)
            ]
            csv.write_csv(pa.table(columns, names=names), file, csv.WriteOptions(include_header=not number))


def write_parquet(tables: Iterable[pa.Table], path: Path) -> None:
    rest = iter(tables)
    first = next(rest)
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in rest:
            writer.write_table(table.cast(first.schema))
