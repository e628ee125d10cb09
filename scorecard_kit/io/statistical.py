"""SAS, Stata and SPSS files."""

import codecs
import datetime
import mmap
import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.values import level_text
from scorecard_kit.io.arrow_frames import text_series

_SPSS = "sav/zsav"
_PARSERS = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": _SPSS, ".zsav": _SPSS}
_TRANSPORT_RECORD_BYTES = 80


class _Rows(NamedTuple):
    frame: pd.DataFrame
    coded: set[str]  # the columns that hold special missing values


def statistical_frame(file: Path, encoding: str) -> pd.DataFrame:
    """Special missing values are the text .A, .B and so on, in a column whose numbers are then text too."""
    _check_transport(file)
    return _read(file, encoding).frame


def statistical_tables(file: Path, encoding: str, rows: int) -> Iterator[pa.Table]:
    """The same, in tables of at most this many rows that share one schema."""
    _check_transport(file)
    types: dict[str, pa.DataType] = {}
    coded: set[str] = set()
    for start in count(0, rows):  # a column's first code or first date may come late
        frame, coded = _read(file, encoding, coded, row_offset=start, row_limit=rows)
        table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
        types |= {
            name: table[name].type for name in table.column_names if name not in types or frame[name].notna().any()
        }
        if len(frame) < rows:
            break
    if start == 0:  # one table held them all
        yield table
        return
    for offset in range(0, start + len(frame), rows):
        frame = _read(file, encoding, coded, row_offset=offset, row_limit=rows).frame
        yield pa.table({name: _as_arrow(frame[name], kind) for name, kind in types.items()})


def _as_arrow(column: pd.Series, kind: pa.DataType) -> pa.Array:
    return pa.nulls(len(column), kind) if column.isna().all() else pa.array(column, from_pandas=True).cast(kind)


def _read(file: Path, encoding: str, coded: Collection[str] = (), **rows: int) -> _Rows:
    """Some rows. `coded` names the columns in which other rows have special missing values."""
    from pyreadstat import PyreadstatError, ReadstatError

    # Every read_* function is this one call, but read_xport does not pass on user_missing.
    from pyreadstat._readstat_parser import parser_entry_point

    parser = _PARSERS[file.suffix.lower()]
    try:
        frame, metadata = parser_entry_point(
            str(file),
            parser,
            encoding=None if encoding == "utf-8" else codecs.lookup(encoding).name,  # None: as the file says
            user_missing=parser != _SPSS,  # those of SPSS are ordinary numbers, and would pass for amounts
            **rows,
        )
    except (PyreadstatError, ReadstatError, OverflowError) as error:
        if "encoding" in str(error):  # pyreadstat has no error class for it
            raise UnicodeError(str(error)) from error
        raise ValueError(str(error)) from error
    coded = {*coded, *metadata.missing_user_values}
    for name, stored_as in metadata.readstat_variable_types.items():
        if stored_as == "string":
            frame[name] = _strings([text or None for text in frame[name]])
        elif name in coded:
            frame[name] = _strings([_with_codes(value, stored_as) for value in frame[name]])
        elif stored_as == "float" and frame[name].dtype.kind == "f":
            frame[name] = frame[name].astype("float32")  # so that 0.7 is not 0.699999988
        elif frame[name].dtype == object and any(isinstance(value, datetime.date) for value in frame[name]):
            # Through Arrow, since pandas 2 would hold them in nanoseconds, which end before the year 9999.
            frame[name] = pa.array(frame[name], from_pandas=True).cast(pa.timestamp("us")).to_pandas()
    return _Rows(frame, coded)


def _strings(texts: list[str | None]) -> pd.Series:
    return text_series(pa.array(texts, pa.string(), from_pandas=True))


def _with_codes(value: Any, stored_as: str) -> str | None:
    if isinstance(value, str):
        return f".{value}"
    if stored_as == "float" and isinstance(value, float):
        value = np.float32(value)
    return level_text(value) or None


def _check_transport(file: Path) -> None:
    """pyreadstat reads a file that was cut short up to the cut, and a second table as rows of the first."""
    if file.suffix.lower() != ".xpt":
        return
    if file.stat().st_size % _TRANSPORT_RECORD_BYTES:
        raise ValueError("it ends in the middle of a record")
    with file.open("rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as content:
        tables = len(re.findall(rb"HEADER RECORD\*{7}MEMB", content))
    if tables > 1:
        raise ValueError(f"it holds {tables} tables")
