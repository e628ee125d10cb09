"""Deciding whether a column holds numbers, categories or dates."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.names import words_of
from scorecard_kit.core.numbers import CODE, MISSING_WORDS, SPECIAL_MISSING, Readings, parse_numbers
from scorecard_kit.core.values import as_code, as_numbers, distinct_texts, first_row, has_number_type
from scorecard_kit.io.dates import look_like_dates
from scorecard_kit.io.percentages import check_percent_signs

BINNABLE = ("numeric", "categorical")
_FAILED_FORMULA = re.compile(r"#(?:DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")
_CODE_WORD = re.compile(
    r"id|key|uuid|no|nr|number|ref|account|(?:post|zip|sort)?code|cd|zip|postal|plz|cep|phone|branch|region|store"
    r"|dealer|sic|naics|nace|mcc|fips|ssn|cpf"
)
_MOST_PADDED_LEVELS, _RARELY_PADDED = 20, 0.05
_MOST_WORDS = 20  # that one column is told to declare


class StrayWordsError(ScorecardError):
    """Text among numbers. `codes` has, by column, the special codes that would settle it."""

    findings: str
    codes: dict[str, list[Any]]

    @classmethod
    def of(cls, findings: str, codes: dict[str, list[Any]]) -> "StrayWordsError":
        error = cls(
            f"{findings} Correct the values, name the columns in categorical= or ignore=, or declare the values as "
            f"codes: special_codes={codes}"
        )
        error.findings, error.codes = findings, codes
        return error


def kinds_of(
    frame: pd.DataFrame,
    names: Sequence[str],
    special_codes: Mapping[str, Sequence[Any]],
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
) -> dict[str, str]:
    """As `kind_of`, with one error for all the columns that are in doubt."""
    if both := [name for name in numeric if name in categorical]:
        raise ScorecardError(f"Column {both[0]!r} is in both numeric= and categorical=. Name it in one.")
    kinds, faults, strays = {}, [], []
    for name in names:
        try:
            own = special_codes.get(name, ())
            kinds[name] = "categorical" if name in categorical else kind_of(frame[name], own, name in numeric)
        except StrayWordsError as error:
            strays.append(error)
        except ScorecardError as error:
            faults.append(str(error))
    if strays:
        codes = {name: list(own) for name, own in special_codes.items() if len(own)}
        codes |= {name: own for error in strays for name, own in error.codes.items()}
        raise StrayWordsError.of("\n".join([*faults, *(error.findings for error in strays)]), codes)
    if faults:
        raise ScorecardError("\n".join(faults))
    return kinds


def kind_of(column: pd.Series, special_codes: Sequence[object] = (), is_numeric: bool = False) -> str:
    """One of "numeric", "categorical", "date" and "unsupported", from the values and not from their pandas type."""
    if has_number_type(column):
        return "numeric"
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    if column.dtype.kind in "mc":
        return "unsupported"
    try:
        positions, spelled = distinct_texts(column)
    except (TypeError, NotImplementedError):  # lists, dicts and the like
        return "unsupported"
    codes = [as_code(code, "numeric") for code in special_codes]
    texts = [text for text in dict.fromkeys(spelled) if text and text not in codes]

    def rows_with(wanted: Sequence[str]) -> np.ndarray:
        return pd.Index(spelled, dtype=object).isin(wanted)[positions]

    numbers, unreadable = parse_numbers(texts)
    if not unreadable.any() and np.isnan(numbers).all():
        are_levels = len(set(map(str.lower, texts)) & MISSING_WORDS) > 1
        return "categorical" if are_levels and not is_numeric else "numeric"
    if unreadable.any() and not is_numeric and look_like_dates(texts):
        return "date"
    coded = [] if is_numeric else list(filter(CODE.fullmatch, texts))
    if not coded and not unreadable.any():
        return "numeric"

    readings = Readings.of(texts)
    words = [text for text, is_stray in zip(texts, readings.stray, strict=True) if is_stray]
    # These words stand only where a number should, however few the numbers are.
    are_markers = all(SPECIAL_MISSING.fullmatch(word) or _FAILED_FORMULA.fullmatch(word) for word in words)
    if not (readings.mostly_numbers or are_markers or is_numeric):
        if failed := list(filter(_FAILED_FORMULA.fullmatch, words)):
            raise ScorecardError(
                f"Column {column.name!r} has {failed[0]!r} in {first_row(column, rows_with(failed[:1]))}, where a "
                "formula failed. Correct it, declare it in special_codes=, or name the column in ignore=."
            )
        return "categorical"
    if coded:
        _check_padding(column, texts, coded, rows_with(coded), readings.point[readings.number])
        return "categorical"
    if words and len(words) <= _MOST_WORDS and not readings.garbled.any():
        raise _stray_words_error(column, words, rows_with(words), rows_with(words[:1]), special_codes)
    if not readings.currencies:
        is_code = np.isin(readings.either, [code for code in codes if not isinstance(code, str)])
        amounts = np.where(is_code, np.nan, readings.either)
        check_percent_signs(str(column.name), pa.array(texts, pa.string()), amounts, "ignore=")
    as_numbers(column, codes)  # raises if there is other stray text or an unclear mark, naming the first
    return "numeric"


def _stray_words_error(
    column: pd.Series, words: list[str], rows: np.ndarray, of_the_first: np.ndarray, declared: Sequence[object]
) -> StrayWordsError:
    findings = (
        f"Column {column.name!r} holds numbers, but {first_row(column, of_the_first)} is {words[0]!r}"
        f"{f', and others are {listing(words[1:])}' if words[1:] else ''} ({rows.sum():,} such rows in all)."
    )
    if special := list(filter(SPECIAL_MISSING.fullmatch, words)):
        findings += f" {special[0]!r} is a special missing value of SAS or Stata."
    return StrayWordsError.of(findings, {str(column.name): [*declared, *words]})


def _check_padding(
    column: pd.Series, texts: list[str], padded: list[str], rows: np.ndarray, numbers: np.ndarray
) -> None:
    """Zeros in front mark a code, but a slip or a fixed-width export puts them before amounts too."""
    words, filled = words_of(str(column.name)), int(column.notna().sum())
    is_rare = rows.sum() <= _RARELY_PADDED * filled
    # A zip code that starts with a zero may be rare, but then all the others are as long.
    is_a_slip = is_rare and np.ptp([len(text) for text in texts if text.isdigit()]) > 0
    is_named_as_code = bool(words and _CODE_WORD.fullmatch(words[-1])) and not is_a_slip
    is_serial = len(numbers) == filled and np.ptp(numbers) < 2 * filled
    is_too_long = max(map(len, padded)) > 15
    if (is_rare or len(numbers) > _MOST_PADDED_LEVELS) and not (is_named_as_code or is_serial or is_too_long):
        raise ScorecardError(
            f"Column {column.name!r} has {padded[0]!r} in {first_row(column, rows)} ({rows.sum():,} rows in all start "
            f"with a zero), so it may hold amounts or codes. Say which with numeric={[column.name]} or "
            f"categorical={[column.name]}, or name it in ignore=."
        )
