"""An Arrow table as a DataFrame, with no digit of an id lost and no text left as bytes."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import NULLABLE_INTEGERS

_EXACT_IN_A_FLOAT = 1e15


def as_frame(table: pa.Table) -> pd.DataFrame:
    columns = zip(table.column_names, table.columns, strict=True)
    return pd.DataFrame({name: _converted(name, column) for name, column in columns}, copy=False)


def as_series(table: pa.Table, name: str) -> pd.Series:
    """One column of `as_frame`."""
    return as_frame(table.select([name]))[name]


def _converted(name: str, column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_decimal(column.type):
        column = _from_decimals(column)
    elif is_bytes(column.type) and holds_text(name, column):
        column = as_text(column)
    series: pd.Series = column.to_pandas(
        date_as_object=False, types_mapper=NULLABLE_INTEGERS.get if column.null_count else None
    )
    return series


def text_series(texts: pa.Array | pa.ChunkedArray) -> pd.Series:
    """In the type that this version of pandas gives to text."""
    series: pd.Series = texts.to_pandas()
    return series


def is_bytes(kind: pa.DataType) -> bool:
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind))


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return column.cast(pa.large_binary()).cast(pa.large_string())


def holds_text(name: str, column: pa.Array | pa.ChunkedArray) -> bool:
    """Impala and older writers store text as plain bytes. Other bytes, such as hashes, stay as they are."""
    try:
        as_text(column)
    except pa.ArrowInvalid as error:
        values = column.cast(pa.large_binary()).drop_null()
        if pc.any(pc.match_substring_regex(values, r"[\x00-\x08\x0e-\x1f]")).as_py():
            return False
        example = next(value for value in values.to_pylist() if value.decode(errors="ignore").encode() != value)
        raise ScorecardError(
            f"Column {name!r} has {example!r}, which is text in another encoding than UTF-8. Decode the column, as "
            f"in frame[{name!r}].str.decode('cp1252') after pandas.read_parquet, and save it again."
        ) from error
    return True


def _from_decimals(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Floats, or text where a float would drop digits of a long account number."""
    texts = pc.cast(column, pa.string())
    numbers = pc.cast(texts, pa.float64())  # through text, which rounds as reading a number does
    if not pc.any(pc.greater_equal(pc.abs(numbers), _EXACT_IN_A_FLOAT)).as_py():
        return numbers
    without_zeros = pc.replace_substring_regex(texts, r"(\.\d*[1-9])0+$|\.0+$", r"\1")
    return pc.if_else(pc.equal(numbers, 0), "0", without_zeros)
