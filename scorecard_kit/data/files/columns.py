"""From a column of text to numbers, dates or levels."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import TRUTH_WORDS, Readings, mask
from scorecard_kit.core.values import level_text, number_text
from scorecard_kit.data.dates import look_like_dates, whole_days
from scorecard_kit.data.kinds import CODE

Value = TypeVar("Value")
_PROBE_ROWS = 1000


def tidy(texts: Any) -> Any:
    """As `level_text`, and without the wrapping of Excel's ="001" or of quotes that follow a space."""
    if not pc.any(pc.match_substring_regex(texts, "[^!-~ ]|  |^[ =]| $")).as_py():
        return texts
    texts = pc.replace_substring_regex(texts, r'^(?:=|\s+)"(.*)"\s*$', r"\1")
    return pc.utf8_trim(pc.replace_substring_regex(pc.utf8_normalize(texts, "NFC"), r"[\s\pZ\x{85}]+", " "), " ")


def _once(compute: Callable[[Any], Value]) -> Value:
    """As `cached_property`, which before Python 3.12 lets only one thread compute at a time."""

    def cached(column: Any) -> Value:
        if compute not in column.known:
            column.known[compute] = compute(column)
        return column.known[compute]

    return cast(Value, property(cached))


@dataclass
class TextColumn:
    name: str
    cells: Any  # Arrow strings
    typed_numbers: np.ndarray | None = None  # where a workbook's cell was a number already; else NaN
    known: dict[object, Any] = field(default_factory=dict)

    @_once
    def plain(self) -> np.ndarray | None:
        """The fast way that most columns go: every cell is a plain number that no decimal comma could change."""
        if self.typed_numbers is not None or self.cells.null_count == len(self.cells):
            return None
        try:
            if self._shows_a_point:
                return np.asarray(pc.cast(self.cells, pa.float64()))
            numbers = pc.cast(self.cells, pa.int64())
        except pa.ArrowInvalid:
            return None
        length = pc.binary_length(self.cells)
        is_code = (
            pc.max(length).as_py() > 15
            or pc.any(pc.and_(pc.starts_with(self.cells, "0"), pc.greater(length, 1))).as_py()
        )
        return None if is_code else np.asarray(numbers)

    @_once
    def _shows_a_point(self) -> bool:
        probe = pc.drop_null(self.cells[: 20 * _PROBE_ROWS])[:_PROBE_ROWS]
        return bool(mask(pc.match_substring_regex(probe, r"\.(?:\d{1,2}|\d{4,})$|^-?0?\.")).any())

    @_once
    def distinct(self) -> tuple[np.ndarray, Any]:
        encoded = pc.dictionary_encode(pc.fill_null(self.cells, "").combine_chunks())
        return np.asarray(encoded.indices), tidy(encoded.dictionary)

    @_once
    def readings(self) -> Readings | None:
        """None for a column of levels, codes or dates."""
        probe = Readings.of(tidy(pc.unique(pc.drop_null(self.cells[: 20 * _PROBE_ROWS]))[:_PROBE_ROWS]))
        if (probe.stray & ~probe.garbled).sum() > max(len(probe.stray) / 2, 10):
            return None
        positions, texts = self.distinct
        readings = Readings.of(texts)
        if self.typed_numbers is not None:
            typed = ~np.isnan(self.typed_numbers)
            readings.point[positions[typed]] = readings.comma[positions[typed]] = self.typed_numbers[typed]
        marked = bool(readings.decimals) and not (readings.point == np.floor(readings.point))[readings.number].all()
        if not marked and mask(pc.match_substring_regex(texts, f"^(?:{CODE.pattern})$")).any():
            return None
        return (
            readings
            if readings.number.any() and not look_like_dates(pc.filter(texts, readings.stray)[:200].to_pylist())
            else None
        )

    @property
    def decimals(self) -> set[str]:
        """The decimal marks that the column shows the file to use."""
        if self.plain is not None:
            return {"."} if self._shows_a_point else set()
        return self.readings.decimals if self.readings and self.readings.mostly_numbers else set()

    def as_text(self) -> pd.Series:
        many = len(self.cells) > _PROBE_ROWS and len(pc.unique(self.cells[:_PROBE_ROWS])) > _PROBE_ROWS / 2
        if many and tidy(self.cells) is self.cells:  # ids, which are not worth encoding
            return self.cells.to_pandas()
        positions, texts = self.distinct
        return pc.if_else(pc.equal(texts, ""), None, texts).take(positions).to_pandas()

    def typed(self, decimal: str | None, in_file: set[str], separator: str, is_number: bool = False) -> pd.Series:
        """`decimal` is the analyst's word, `in_file` what all the columns show, and `is_number` what a card knows."""
        if self.plain is not None and (decimal != "," or not self.decimals):
            return _narrowed(self.plain)
        readings = self.readings
        first = set(map(level_text, self.cells[:200].to_pylist())) - {""}
        if readings is None and not is_number and first and not look_like_dates(list(first)):
            return self.as_text()
        positions, texts = self.distinct
        readings = readings or (Readings.of(texts) if is_number else None)
        if readings is None or not (readings.mostly_numbers or is_number):
            if pc.max(pc.binary_length(texts)).as_py() in (0, None):
                return pd.Series(np.full(len(positions), np.nan))
            days = whole_days(texts.to_pylist()) if look_like_dates(texts[:200].to_pylist()) else None
            return self.as_text() if days is None else pd.Series(days[positions].astype("datetime64[us]"))

        # Dots between groups of digits, beside real decimal points, are what a spreadsheet leaves of decimals.
        mangled = readings.decimals == {","} and "." in in_file and not mask(pc.match_substring(texts, ",")).any()
        if len(readings.currencies) > 1 or (not decimal and (len(readings.decimals) > 1 or mangled)):
            return self.as_text()  # an error once it is used, so that the column can be ignored
        decimal = decimal or self._decimal(readings, in_file, separator)
        numbers = readings.point if decimal == "." else readings.comma
        if (wrong := readings.number & np.isnan(numbers)).any():
            raise self._error(
                wrong, f"which is no number with decimal={decimal!r}. Correct it, or name the column in text=."
            )
        if readings.stray.any():  # perhaps special codes; the numbers beside them get their plain spelling
            spelled = [
                number_text(number) if number == number else text or None
                for number, text in zip(numbers, texts.to_pylist(), strict=True)
            ]
            return pa.array(spelled, pa.string()).take(positions).to_pandas()
        if pc.all(pc.is_in(pc.utf8_lower(texts), pa.array(TRUTH_WORDS))).as_py():
            return pd.Series(numbers[positions].astype(bool))
        return _narrowed(numbers[positions])

    def _decimal(self, readings: Readings, in_file: set[str], separator: str) -> str:
        for marks in (readings.decimals, in_file):
            if len(marks) == 1:
                return next(iter(marks))
        unclear = pc.filter(self.distinct[1], readings.ambiguous).to_pylist()
        # Every value with three decimals, between commas, is how a program prints; thousands would not all be so.
        printed = len(unclear) == readings.number.sum() and all("." in text for text in unclear)
        if not unclear or (separator == "," and printed and not all(text.endswith("0") for text in unclear)):
            return "."
        raise self._error(
            readings.ambiguous,
            (
                "and nothing shows whether its mark is for decimals or for thousands. Say which with decimal='.' or "
                "decimal=','."
            ),
        )

    def _error(self, wrong: np.ndarray, ending: str) -> ScorecardError:
        return ScorecardError(f"Column {self.name!r} has {self.distinct[1][int(np.argmax(wrong))].as_py()!r}, {ending}")


def _narrowed(numbers: np.ndarray) -> pd.Series:
    whole = numbers.dtype.kind == "f" and all(
        (np.abs(part) < 2**53).all() and (part == np.floor(part)).all() for part in (numbers[:_PROBE_ROWS], numbers)
    )
    return pd.Series(numbers.astype(np.int64) if whole else numbers, copy=not (whole or numbers.flags.writeable))


def typed_columns(
    columns: Mapping[str, TextColumn], decimal: str | None, separator: str, text: Collection[str]
) -> dict[str, pd.Series]:
    def decimals(name: str) -> set[str]:
        return set() if name in text else columns[name].decimals

    def typed(name: str) -> pd.Series:
        return columns[name].as_text() if name in text else columns[name].typed(decimal, in_file, separator)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow releases the interpreter's lock
        in_file = set().union(*pool.map(decimals, columns))
        return dict(zip(columns, pool.map(typed, columns), strict=True))
