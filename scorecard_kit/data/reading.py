"""Reading a table of loans from a file."""

import csv
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.core.names import as_list, match_names
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.data.files.columns import typed_columns
from scorecard_kit.data.files.delimited import Delimited, read_lines, split_lines
from scorecard_kit.data.files.parquet import parquet_frame
from scorecard_kit.data.files.tables import delimited_chunks, workbook_columns
from scorecard_kit.data.files.workbooks import sheet_rows

_FORMATS = {
    "text": ("csv", "tsv", "txt", "tab", "dat"),
    "excel": ("xlsx", "xlsm", "xls"),
    "parquet": ("parquet", "pq"),
    "sas": ("sas7bdat", "xpt"),
}
_DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    EOFError,
    csv.Error,
    zlib.error,
    zipfile.BadZipFile,
    struct.error,
    ParseError,
    pa.ArrowException,
)


@contextmanager
def opened(path: FilePath, encoding: str = "utf-8") -> Iterator[tuple[Path, str]]:
    """The file and its format. Whatever goes wrong in reading it becomes an error that names it."""
    file, name = Path(path).expanduser(), repr(str(path))
    ending = file.name.lower().removesuffix(".gz").rpartition(".")[2]
    kind = next((kind for kind, endings in _FORMATS.items() if ending in endings), "parquet" if file.is_dir() else None)
    if not file.exists():
        raise ScorecardError(f"There is no file {name}. Check the path.")
    if kind is None:
        raise ScorecardError(
            f"Cannot read {name}: the ending .{ending} is not known. Give a CSV, TSV, Excel, Parquet or SAS file."
        )
    try:
        yield file, kind
    except (ScorecardError, ScorecardWarning):
        raise
    except UnicodeError as error:
        raise ScorecardError(
            f"{name} is not {encoding} text. Give its encoding, as in encoding='cp1252' or encoding='utf-16', or save "
            "it as UTF-8."
        ) from error
    except _DAMAGE as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise ScorecardError(
            f"Cannot read {name}: {cause}. Check that it is one whole table, in the format that its name says."
        ) from error


def read_table(
    path: FilePath,
    *,
    sheet: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    text: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a CSV or TSV (also gzipped), Excel, Parquet or SAS file.

    A column becomes numbers only if every value is a number or a word for missing, and none is a code such as
    "01". Anything else stays text, so the country "NA" is not lost. An option is needed only if an error asks.

    Args:
        encoding: Of a text or SAS file. It is never guessed.
        separator, decimal: Between values, and before decimals: "." or ",".
        header_row: The row with the names, counted from 1; 0 if there is none.
        text: Columns to keep as text, whatever they hold.
    """
    check_choice("decimal", decimal or ".", (".", ","))
    with opened(path, encoding) as (file, kind):
        if kind in ("parquet", "sas"):
            frame = typed_table(
                parquet_frame(file) if kind == "parquet" else pd.read_sas(file, encoding=encoding), kind
            )
        else:
            source = Delimited.open(file, encoding, separator, header_row) if kind == "text" else None
            (columns,) = delimited_chunks(source, whole=True) if source else [workbook_columns(file, sheet, header_row)]
            kept = match_names(text, columns, f"{file.name!r} (text=)")
            frame = pd.DataFrame(typed_columns(columns, decimal, source.separator if source else "", kept), copy=False)
    options = {
        "sheet": sheet,
        "separator": separator,
        "decimal": decimal,
        "header_row": header_row,
        "text": as_list(text) or None,
    }
    options["encoding"] = None if encoding == "utf-8" else encoding
    if given := {name: value for name, value in options.items() if value is not None}:
        frame.attrs["reading"] = given  # for the pack's replay record
    return frame


def open_rows(path: FilePath, stream: bool = False, **reading: Any) -> Any:
    """What `Sample` takes: the file's table, or with `stream` its Parquet as a source."""
    if not stream:
        return read_table(path, **reading)
    from scorecard_kit.data.sources.parquet import parquet_source

    return parquet_source(path)


def typed_table(frame: pd.DataFrame, kind: str) -> pd.DataFrame:
    """From a format that has types of its own."""
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=lambda name: level_text(str(name)))
    if frame.columns.has_duplicates:
        raise ValueError(f"several columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    for name in frame.select_dtypes("float") if kind == "sas" else ():
        frame[name] = frame[name].mask(frame[name].abs() == 16.0**-65, 0.0)  # how pandas reads a transport file's zero
    return frame


def read_cells(
    path: FilePath, *, sheet: str | None = None, encoding: str = "utf-8", separator: str | None = None
) -> pd.DataFrame:
    """A small text or Excel file as a grid of text, with no header."""
    with opened(path, encoding) as (file, kind):
        rows = sheet_rows(file, sheet) if kind == "excel" else split_lines(read_lines(file, encoding), separator)[0]
    width = max(map(len, rows), default=0) or 1
    return pd.DataFrame([[*map(level_text, row), *[""] * (width - len(row))] for row in rows or [[]]], dtype=object)
