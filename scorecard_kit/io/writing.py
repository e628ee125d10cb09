"""Writing rows in pieces to CSV or Parquet, so that text cannot become a spreadsheet formula."""

import codecs
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings, mask

_QUOTED = r'(?:"[^"]*")+'  # a quote inside a name is doubled
_LONGEST_HEADER = 1_000_000  # characters
_STAMP = b"scorecard_kit.columns"  # by which a later run knows a Parquet file as ours


def defused(texts: pa.Array) -> pa.Array:
    """An apostrophe before whatever a spreadsheet would run. A signed amount, or a dash, is safe as it is."""
    risky = mask(pc.match_substring_regex(texts, r"^\s*[=+\-@]|^[\t\r]"))
    if not risky.any():
        return texts
    signed = pc.utf8_trim_whitespace(pa.array(pc.filter(texts, risky).to_pylist(), pa.string()))
    risky = risky.copy()
    risky[risky] = Readings.of(signed).stray
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def as_strings(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return pc.cast(column, pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise ScorecardError(
            f"Column {name!r} holds {column.type}, which only Parquet can take. Write Parquet, or leave it out with "
            "keep=."
        ) from error


def write_csv(tables: Iterable[pa.Table], path: Path, decimal: str = ".") -> None:
    """With a decimal comma, between semicolons, as Excel reads them where that mark is used."""
    is_ascii = True
    with path.open("wb") as file:
        for number, table in enumerate(tables):
            names = defused(pa.array(table.column_names)).to_pylist()
            columns = [_for_csv(name, column, decimal) for name, column in zip(names, table.columns, strict=True)]
            options = csv.WriteOptions(include_header=number == 0, delimiter=";" if decimal == "," else ",")
            text = io.BytesIO()
            # Given a column with an empty chunk, Arrow writes whatever its buffer held.
            csv.write_csv(pa.table(columns, names=names).combine_chunks(), text, options)
            is_ascii &= text.getvalue().isascii()
            file.write(text.getvalue())
    if not is_ascii:
        _mark_as_utf8(path)


def _for_csv(name: str, column: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    if decimal == "," and pa.types.is_floating(column.type):
        return pc.replace_substring(as_strings(name, column), ".", ",")
    return column if pa.types.is_primitive(column.type) else defused(as_strings(name, column))


def _mark_as_utf8(path: Path) -> None:
    """Without a byte-order mark, Excel reads the file in the computer's own code page."""
    with path.open("rb+") as file, tempfile.TemporaryFile(dir=path.parent) as copy:
        shutil.copyfileobj(file, copy)
        file.seek(0)
        copy.seek(0)
        file.write(codecs.BOM_UTF8)
        shutil.copyfileobj(copy, file)


def write_parquet(tables: Iterable[pa.Table], path: Path) -> None:
    rest = iter(tables)
    first = next(rest)
    stamped = first.schema.with_metadata({**(first.schema.metadata or {}), _STAMP: _stamp(first.schema)})
    with parquet.ParquetWriter(path, stamped) as writer:
        writer.write_table(first)
        for table in rest:
            writer.write_table(table.cast(first.schema))


def _stamp(schema: pa.Schema) -> bytes:
    return json.dumps(schema.names).encode()


def written_parquet_names(path: Path) -> list[str]:
    """The columns of a file as `write_parquet` left it; none for any other."""
    try:
        with parquet.ParquetFile(path) as file:
            schema = file.schema_arrow
            writer = file.metadata.created_by
    except pa.ArrowException:
        return []
    notes = schema.metadata or {}
    if _STAMP in notes:
        return list(schema.names) if notes[_STAMP] == _stamp(schema) else []
    # Release 0.1.0 left no stamp. pandas and Spark leave notes of their own, and other programs their name.
    return list(schema.names) if not notes and writer.startswith("parquet-cpp-arrow") else []


def written_csv_names(path: Path) -> list[str]:
    """The columns of a file whose header is spelled as `write_csv` spells it, every name in quotes; else none."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = file.read(_LONGEST_HEADER)
    for separator in ",;":
        if header := re.match(f"{_QUOTED}(?:{separator}{_QUOTED})*\n", head):
            return [name[1:-1].replace('""', '"') for name in re.findall(_QUOTED, header[0])]
    return []
