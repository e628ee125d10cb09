"""Matching the column names that users give to the columns that exist."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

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


def check_frame(frame: object) -> None:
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
