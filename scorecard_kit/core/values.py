"""Reading a column as numbers or as levels, whatever its pandas type."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings, parse_numbers

Code = float | str
# The special codes of a derived variable. They are numbers that no amount is, so that its column holds only numbers.
ZERO_DIVISOR, SPECIAL_INPUT = -9e29, -8e29
DERIVED_CODES: dict[Code, str] = {ZERO_DIVISOR: "Zero divisor", SPECIAL_INPUT: "Special input"}
_DERIVED_CODE_NAMED = {name.lower(): code for code, name in DERIVED_CODES.items()}
FILE_POSITION = "position in the file"  # the name of an index that says where each row stands, counted from 0


class DistinctTexts(NamedTuple):
    """A column's distinct values as text. `texts[positions[row]]` is a row's, and the last one is blank."""

    positions: np.ndarray
    texts: list[str]


class ColumnNumbers(NamedTuple):
    numbers: np.ndarray  # NaN in the missing and the special rows
    special_rows: list[np.ndarray]  # a mask for each special code


def is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal | np.bool_)


def number_text(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    if number != 0 and not 1e-9 <= abs(number) < 1e16:
        return repr(float(number))
    return np.format_float_positional(number + 0, trim="-")


def level_text(value: object) -> str:
    """The name of a value as a level: 7, 7.0 and ' 7' are all '7', and a run of spaces is one. Blank means missing."""
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFC", value).split())
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Decimal) and value.is_finite():
        return format(value.normalize(), "f")
    if isinstance(value, Real | Decimal):
        if value != value:  # NaN
            return ""
        if float(value) in DERIVED_CODES:
            return DERIVED_CODES[float(value)]
        return number_text(value if isinstance(value, np.floating) else float(value))
    return str(value).strip().removesuffix(" 00:00:00")


def fold_case(text: str) -> str:
    """The form in which levels that differ only by case are equal. In capitals, ß is SS and both sigmas are one."""
    return text.lower().replace("ß", "ss").replace("\u03c2", "\u03c3")


def level_key(text: str, case_sensitive: bool) -> str:
    return text if case_sensitive else fold_case(text)


def distinct_values(column: pd.Series) -> tuple[np.ndarray, list[object]]:
    """Each row's position in a list of the distinct values. The list ends with None, for the missing rows."""
    positions, distinct = pd.factorize(column)
    # tolist() would widen float32, and 0.1 would no longer read as 0.1.
    values = list(distinct.to_numpy()) if _is_float32(column) else distinct.tolist()
    return np.where(positions < 0, len(values), positions), [*values, None]


def distinct_texts(column: pd.Series) -> DistinctTexts:
    positions, values = distinct_values(column)
    return DistinctTexts(positions, [level_text(value) for value in values])


def has_number_type(column: pd.Series) -> bool:
    return column.dtype.kind in "iufb"


def _is_float32(column: pd.Series) -> bool:
    dtype = column.dtype.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    return dtype.kind == "f" and dtype.itemsize == 4  # type: ignore[union-attr]  # pandas' floats have one


def file_index(rows_above: int, rows: int) -> pd.RangeIndex:
    """The index for a chunk of a file, by which `first_row` names a row of the file and not of the chunk."""
    return pd.RangeIndex(rows_above, rows_above + rows, name=FILE_POSITION)


def first_row(column: pd.Series, mask: np.ndarray) -> str:
    """Where the first marked value stands, for a message."""
    position = int(np.argmax(mask))
    if column.index.name == FILE_POSITION:
        return f"row {column.index[position] + 1:,}"
    return f"row {position + 1:,} of {len(column):,}"


def as_numbers(column: pd.Series, codes: Sequence[Code] = (), plain: bool = False) -> ColumnNumbers:
    """A column's numbers, and a mask of the rows for each special code. Missing and special rows are NaN.

    A float32 column stays float32, so that its 0.7 can be compared with a float32 cut of 0.7. Percentages, currency
    and thousands marks are read, or with `plain` refused.
    """
    rows_by_word: dict[str, np.ndarray] = {}
    if has_number_type(column):
        numbers = column.to_numpy(dtype=np.float32 if _is_float32(column) else np.float64, na_value=np.nan)
    else:
        positions, texts = distinct_texts(column)
        parsed, unreadable = parse_numbers(texts)
        for code in codes:
            if isinstance(code, str):
                is_code = np.array(texts, dtype=object) == code
                rows_by_word[code] = is_code[positions]
                unreadable = unreadable & ~is_code
        if unreadable.any():
            parsed = _formatted_numbers(column, positions, texts, unreadable)
            if plain:
                raise not_plain_error(column, positions, texts, unreadable)
        numbers = parsed[positions]
    no_rows = np.zeros(len(numbers), dtype=bool)
    special_rows = [rows_by_word.get(code, no_rows) if isinstance(code, str) else numbers == code for code in codes]
    if special_rows:
        numbers = np.where(np.logical_or.reduce(special_rows), np.nan, numbers)
    return ColumnNumbers(numbers, special_rows)


def distinct_numbers(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values other than NaN, ascending, and the rows of each. It makes fewer copies than `np.unique` would."""
    in_order = np.sort(numbers)
    in_order = in_order[: np.searchsorted(in_order, in_order.dtype.type(np.nan))]
    is_first = np.ones(len(in_order) + 1, dtype=bool)
    np.not_equal(in_order[1:], in_order[:-1], out=is_first[1:-1])
    values = in_order[is_first[:-1]]
    del in_order  # threads hold on to the most memory that they ever took
    return values, np.diff(np.flatnonzero(is_first))


def _formatted_numbers(column: pd.Series, positions: np.ndarray, texts: list[str], not_plain: np.ndarray) -> np.ndarray:
    """Percentages, currency and thousands commas. A decimal comma is refused: one row could not show which it has."""
    readings = Readings.of(texts)

    def refuse(wrong_texts: np.ndarray, remedy: str) -> None:
        wrong_texts = wrong_texts & not_plain
        if wrong_texts.any():
            rows = wrong_texts[positions]
            raise ScorecardError(
                f"Column {column.name!r} holds numbers, but {first_row(column, rows)} is "
                f"{texts[positions[np.argmax(rows)]]!r} ({rows.sum():,} such rows in all). {remedy}"
            )

    convert = "Read the file with read_table(path, decimal=...), or convert the column."
    refuse(
        readings.stray,
        "Correct the value, declare it in special_codes=, or name the column in categorical= or ignore=.",
    )
    if readings.only(".").any():
        refuse(readings.only(","), "Other rows have a decimal point. Export the column again, or name it in ignore=.")
    refuse(readings.only(","), f"Its marks are not those of a number with a decimal point. {convert}")
    if not readings.decimals:
        refuse(readings.ambiguous, f"Its comma may mark thousands or decimals. {convert}")
    if len(readings.currencies) > 1:
        refuse(not_plain, f"The column mixes {' and '.join(readings.currencies)}. Convert it to one currency.")
    return readings.point


def not_plain_error(
    column: pd.Series, positions: np.ndarray, texts: list[str], not_plain: np.ndarray
) -> ScorecardError:
    rows = not_plain[positions]
    return ScorecardError(
        f"Column {column.name!r} has {texts[positions[np.argmax(rows)]]!r} in {first_row(column, rows)} "
        f"({rows.sum():,} such rows in all). A card takes plain numbers, as its SQL and PMML do. Read the file with "
        "read_table, or convert the frame with card.read_numbers(frame)."
    )


def as_code(value: object, kind: str) -> Code:
    """A special code in the form that a column of this kind is compared with."""
    text = level_text(value)
    if kind == "numeric" and text.lower() in _DERIVED_CODE_NAMED:
        return _DERIVED_CODE_NAMED[text.lower()]
    (number,), _ = parse_numbers([text])
    return float(number) if kind == "numeric" and not np.isnan(number) else text


def with_numbers_read(column: pd.Series) -> pd.Series:
    """Each text that spells a number in one way only, such as 7.5%, as that number. The rest stay as they are."""
    positions, texts = distinct_texts(column)
    readings = Readings.of(texts)
    is_clear = ~np.isnan(readings.point) & (~readings.ambiguous | (readings.decimals == {"."}))
    return column.astype(object).mask(is_clear[positions], readings.point[positions])
