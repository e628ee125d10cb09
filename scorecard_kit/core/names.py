"""Taking in the tables that users give, and matching the names that they give to the columns that exist."""

import re
from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, listing, suggestion
from scorecard_kit.core.values import level_text

# For Arrow's integers with a blank among them. As floats, long ids would lose digits.
NULLABLE_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


class EagerFrame(Protocol):
    """Rows that another library holds in memory, such as a Polars DataFrame or an Arrow table."""

    @property
    def columns(self) -> Any: ...

    @property
    def shape(self) -> tuple[int, int]: ...


Table: TypeAlias = pd.DataFrame | EagerFrame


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


def match_names(wanted: object, names: Iterable[str], place: str) -> list[str]:
    """As `match_name`, for none, one or several. Each name comes once."""
    known = list(names)
    return list(dict.fromkeys(match_name(name, known, place) for name in as_list(wanted)))


def as_pandas(frame: Table) -> pd.DataFrame:
    """A pandas DataFrame as it is, and any other table in memory converted. Call it once, where rows come in."""
    if isinstance(frame, pd.DataFrame):
        return frame
    table = _as_arrow(frame)
    types_with_blanks = {column.type for column in table.columns if column.null_count}
    exact_types = {kind: dtype for kind, dtype in NULLABLE_INTEGERS.items() if kind in types_with_blanks}
    converted: pd.DataFrame = table.to_pandas(date_as_object=False, types_mapper=exact_types.get)
    return converted


def _as_arrow(frame: Any) -> pa.Table | pa.RecordBatch:
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return frame
    import narwhals  # here, so that those who use pandas never load it

    wrapped = narwhals.from_native(frame, pass_through=True)
    if isinstance(wrapped, narwhals.DataFrame):
        return wrapped.to_arrow()
    if isinstance(wrapped, narwhals.LazyFrame):
        raise ScorecardError(
            f"Expected rows and got a lazy frame of {wrapped.implementation}. Fetch its rows first, as collect() does "
            "in Polars. Give a Spark DataFrame to Sample.from_spark or export.score_spark."
        )
    raise _not_pandas_error(frame)


def _not_pandas_error(given: object) -> ScorecardError:
    if hasattr(given, "to_pandas"):
        library = type(given).__module__.partition(".")[0]
        return ScorecardError(f"This step takes pandas rows, not those of {library}. Call to_pandas() on them.")
    return ScorecardError(
        f"Expected a pandas DataFrame and got {type(given).__name__}. "
        "Read a file with read_table(path), take a sample's rows with sample.frame, "
        "or make one applicant with pandas.DataFrame([values])."
    )


def column_of(frame: pd.DataFrame, variable: str) -> pd.Series:
    """A frame's column by name, never by position."""
    if not isinstance(frame, pd.DataFrame):
        raise _not_pandas_error(frame)
    if frame.columns.is_unique and variable in frame.columns:
        return frame[variable]
    names = [str(label) for label in frame.columns]
    name = match_name(variable, names, "the data")
    if names.count(name) > 1:
        raise ScorecardError(f"{names.count(name)} columns are named {name!r}. Rename or drop all but one.")
    return frame.iloc[:, names.index(name)]
