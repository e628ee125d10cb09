"""Matching the column names that users give to the columns that exist."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, listing, suggestion
from scorecard_kit.core.values import level_text


def as_list(value: Any) -> list[Any]:
    """None as no items, and one name or value as one item."""
    if value is None:
        return []
    return list(value) if pd.api.types.is_list_like(value) else [value]


def words_of(name: str) -> list[str]:
    """The words of a column's name in small letters: "openDate", "OPEN_DATE" and "open date 2" all give two."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def match_name(wanted: object, names: Iterable[str], place: str) -> str:
    """The name meant: an exact match, or the only one that differs by case or surrounding spaces."""
    known = list(names)
    if str(wanted) in known:
        return str(wanted)
    alike = [name for name in known if level_text(name).casefold() == level_text(str(wanted)).casefold()]
    if len(alike) > 1:
        raise ScorecardError(f"{wanted!r} could be {listing(alike)} in {place}. Give the exact name.")
    if not alike:
        raise ScorecardError(f"There is no column {wanted!r} in {place}. {suggestion(wanted, known)}")
    return alike[0]


def match_names(wanted: Any, names: Iterable[str], place: str) -> list[str]:
    known = list(names)
    return list(dict.fromkeys(match_name(name, known, place) for name in as_list(wanted)))


def as_pandas(frame: Any) -> pd.DataFrame:
    """A pandas DataFrame as it is, and a Polars frame or an Arrow table converted. Call it once, where rows come in."""
    library, kind = type(frame).__module__.partition(".")[0], type(frame).__name__
    if (library, kind) == ("polars", "LazyFrame"):
        raise ScorecardError("Expected rows and got a Polars LazyFrame. Call its collect() first.")
    table = frame.to_arrow() if (library, kind) == ("polars", "DataFrame") else frame
    if not isinstance(table, pa.Table | pa.RecordBatch):
        check_frame(frame)
        return frame
    # As floats, long ids with a blank among them would lose digits.
    with_blanks = {column.type for column in table.columns if column.null_count}
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return table.to_pandas(
        date_as_object=False, types_mapper=lambda own: exact.get(own) if own in with_blanks else None
    )


def check_frame(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame) and hasattr(frame, "to_pandas"):
        library = type(frame).__module__.partition(".")[0]
        raise ScorecardError(f"This step takes pandas rows, not those of {library}. Call to_pandas() on them.")
    if not isinstance(frame, pd.DataFrame):
        raise ScorecardError(
            f"Expected a pandas DataFrame and got {type(frame).__name__}. "
            "Read a file with read_table(path), take a sample's rows with sample.frame, "
            "or make one applicant with pandas.DataFrame([values])."
        )


def column_of(frame: pd.DataFrame, variable: str) -> pd.Series:
    """A frame's column by name, never by position."""
    check_frame(frame)
    if frame.columns.is_unique and variable in frame.columns:
        return frame[variable]
    names = [str(label) for label in frame.columns]
    name = match_name(variable, names, "the data")
    if names.count(name) > 1:
        raise ScorecardError(f"{names.count(name)} columns are named {name!r}. Rename or drop all but one.")
    return frame.iloc[:, names.index(name)]
