"""Reading a column as numbers or as levels, whatever its pandas type."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral, Real

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import TRUTH_WORDS, Readings, parse_numbers

Code = float | str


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
        return "" if value != value else number_text(value if isinstance(value, np.floating) else float(value))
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


def distinct_texts(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    positions, values = distinct_values(column)
    return positions, [level_text(value) for value in values]


def has_number_type(column: pd.Series) -> bool:
    return column.dtype.kind in "iufb"


def _is_float32(column: pd.Series) -> bool:
    dtype = column.dtype.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    return dtype.kind == "f" and dtype.itemsize == 4


def first_row(column: pd.Series, mask: np.ndarray) -> str:
    """Where the first marked value stands, for a message."""
    if start := column.attrs.get("first_row"):  # a chunk of a file
        return f"row {start + int(np.argmax(mask)):,}"
    return f"row {int(np.argmax(mask)) + 1:,} of {len(column):,}"


def as_numbers(column: pd.Series, codes: Sequence[Code] = ()) -> tuple[np.ndarray, list[np.ndarray]]:
    """A column's numbers, and a mask of the rows for each special code. Missing and special rows are NaN.

    A float32 column stays float32, so that its 0.7 can be compared with a float32 cut of 0.7.
    """
    words: dict[Code, np.ndarray] = {}
    if has_number_type(column):
        numbers = column.to_numpy(dtype=np.float32 if _is_float32(column) else np.float64, na_value=np.nan)
    else:
        positions, texts = distinct_texts(column)
        parsed, unreadable = parse_numbers(texts)
        for code in codes:
            if isinstance(code, str):
                is_code = np.array(texts, dtype=object) == code
                words[code], unreadable = is_code[positions], unreadable & ~is_code
        if unreadable.any():
            parsed = _formatted_numbers(column, positions, texts, unreadable)
        numbers = parsed[positions]
    nowhere = np.zeros(len(numbers), dtype=bool)
    masks = [words.get(code, nowhere) if isinstance(code, str) else numbers == code for code in codes]
    if masks:
        numbers = np.where(np.logical_or.reduce(masks), np.nan, numbers)
    return numbers, masks


def _formatted_numbers(column: pd.Series, positions: np.ndarray, texts: list[str], not_plain: np.ndarray) -> np.ndarray:
    """Percentages, currency and thousands commas. A decimal comma is refused: one row could not show which it has."""
    readings = Readings.of(texts)
    convert = "Read the file with read_table(path, decimal=...), or convert the column."
    for wrong, remedy in (
        (
            readings.stray,
            "Correct the value, declare it in special_codes=, or name the column in categorical= or ignore=.",
        ),
        (
            readings.only(",") & readings.only(".").any(),
            "Other rows have a decimal point. Export the column again, or name it in ignore=.",
        ),
        (readings.only(","), f"Its marks are not those of a number with a decimal point. {convert}"),
        (readings.ambiguous & (not readings.decimals), f"Its comma may mark thousands or decimals. {convert}"),
        (
            not_plain & (len(readings.currencies) > 1),
            f"The column mixes {' and '.join(readings.currencies)}. Convert it to one currency.",
        ),
    ):
        if (wrong := wrong & not_plain).any():
            rows = wrong[positions]
            raise ScorecardError(
                f"Column {column.name!r} holds numbers, but {first_row(column, rows)} is "
                f"{texts[positions[np.argmax(rows)]]!r} ({rows.sum():,} such rows in all). {remedy}"
            )
    return readings.point


def as_code(value: object, kind: str) -> Code:
    """A special code in the form that a column of this kind is compared with."""
    text = level_text(value)
    number = parse_numbers([text])[0][0]
    return float(number) if kind == "numeric" and not np.isnan(number) else text


def spelled_as_numbers(levels: Sequence[str]) -> bool:
    """Whether the levels that read as numbers are spelled as a column of numbers would give them."""
    pairs = zip(levels, parse_numbers(levels)[0], strict=True)
    return all(
        np.isnan(number) or level == number_text(number) or level.lower() in TRUTH_WORDS for level, number in pairs
    )


def match_levels(
    values: Sequence[object], levels: Sequence[str], variable: str, case_sensitive: bool = True
) -> np.ndarray:
    """Each value's position in `levels`, or -1.

    Text matches by spelling, so '01' is not '001'. Where either side was held as numbers, which have no
    spelling, they match by value.
    """
    texts = [level_text(value) for value in values]
    known = pd.Index([level_key(level, case_sensitive) for level in levels], dtype=object)
    positions = known.get_indexer(pd.Index([level_key(text, case_sensitive) for text in texts], dtype=object))
    unmatched = [i for i in np.flatnonzero(positions < 0).tolist() if texts[i]]
    if not unmatched:
        return positions
    level_numbers = parse_numbers(levels)[0]
    levels_are_numbers = spelled_as_numbers(levels)
    by_number: dict[float, list[int]] = {}
    for position, number in enumerate(level_numbers):
        by_number.setdefault(number, []).append(position)
    for i, number in zip(unmatched, parse_numbers([texts[i] for i in unmatched])[0], strict=True):
        # Past 2**53 different codes share one float.
        if number not in by_number or abs(number) >= 2**53 or not (levels_are_numbers or is_number(values[i])):
            continue
        if len(by_number[number]) > 1:
            spellings = " or ".join(repr(levels[position]) for position in by_number[number])
            raise ScorecardError(
                f"Column {variable!r} holds the number {texts[i]}, which could be the level {spellings}. "
                "Read the column as text."
            )
        positions[i] = by_number[number][0]
    return positions
