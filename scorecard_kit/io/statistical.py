"""SAS, Stata and SPSS files."""

import codecs
import datetime
import mmap
import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.values import level_text

_SPSS = "sav/zsav"
_PARSERS = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": _SPSS, ".zsav": _SPSS}
_TRANSPORT_RECORD_BYTES = 80


def statistical_frame(file: Path, encoding: str) -> pd.DataFrame:
    """Special missing values are the text .A, .B and so on, in a column whose numbers are then text too."""
    _check_transport(file)
    return _read(file, encoding)[0]


def statistical_tables(file: Path, encoding: str, rows: int) -> Iterator[pa.Table]:
    """The same, in tables of at most this many rows that share one schema."""
    _check_transport(file)
    types: dict[str, pa.DataType] = {}
    coded: set[str] = set()
    for start in count(0, rows):  # a column's first code or first date may come late
        frame, coded = _read(file, encoding, coded, row_offset=start, row_limit=rows)
        table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
        types |= {name: table[name].type for name in frame if name not in types or frame[name].notna().any()}
        if len(frame) < rows:
            break
    if not start:
        yield table
        return
    for offset in range(0, start + len(frame), rows):
        frame = _read(file, encoding, coded, row_offset=offset, row_limit=rows)[0]
        yield pa.table({name: _as_arrow(frame[name], kind) for name, kind in types.items()})


def _as_arrow(column: pd.Series, kind: pa.DataType) -> pa.Array:
    return pa.nulls(len(column), kind) if column.isna().all() else pa.array(column, from_pandas=True).cast(kind)


def _read(file: Path, encoding: str, coded: Collection[str] = (), **rows: int) -> tuple[pd.DataFrame, set[str]]:
    """Some rows, and the columns that hold special missing values there or are `coded` already."""
    from pyreadstat import PyreadstatError, ReadstatError

    # Every read_* function is this one call, but read_xport does not pass on user_missing.
    from pyreadstat._readstat_parser import parser_entry_point

    parser = _PARSERS[file.suffix.lower()]
    try:
        frame, about = parser_entry_point(
            str(file),
            parser,
            encoding=None if encoding == "utf-8" else codecs.lookup(encoding).name,  # None: as the file says
            user_missing=parser != _SPSS,  # those of SPSS are ordinary numbers, and would pass for amounts
            **rows,
        )
    except (PyreadstatError, ReadstatError, OverflowError) as error:
        raise (UnicodeError if "encoding" in str(error) else ValueError)(str(error)) from error
    coded = {*coded, *about.missing_user_values}
    for name, stored_as in about.readstat_variable_types.items():
        if stored_as == "string":
            frame[name] = _strings([text or None for text in frame[name]])
        elif name in coded:
            frame[name] = _strings([_with_codes(value, stored_as) for value in frame[name]])
        elif stored_as == "float" and frame[name].dtype.kind == "f":
            frame[name] = frame[name].astype("float32")  # so that 0.7 is not 0.699999988
        elif frame[name].dtype == object and any(isinstance(value, datetime.date) for value in frame[name]):
            # Through Arrow, since pandas 2 would hold them in nanoseconds, which end before the year 9999.
            frame[name] = pa.array(frame[name], from_pandas=True).cast(pa.timestamp("us")).to_pandas()
    return frame, coded


def _strings(texts: list[str | None]) -> pd.Series:
    return pa.array(texts, pa.string(), from_pandas=True).to_pandas()


def _with_codes(value: Any, stored_as: str) -> str | None:
    if isinstance(value, str):
        return f".{value}"
    return level_text(np.float32(value) if stored_as == "float" and isinstance(value, float) else value) or None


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
