"""A column of text, and what it becomes as numbers, dates or levels."""

import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.numbers import CODE, Readings, mask
from scorecard_kit.core.values import number_text
from scorecard_kit.io.dates import days_in_order, look_like_dates

Value = TypeVar("Value")
PROBE_ROWS = 1000


def tidy(texts: Any) -> Any:
    """As `level_text`, and without the wrapping of Excel's ="001" or of quotes that follow a space."""
    if not pc.any(pc.match_substring_regex(texts, "[^!-~ ]|  |^[ =]| $")).as_py():
        return texts
    texts = pc.replace_substring_regex(texts, r'^(?:=|\s+)"(.*)"\s*$', r"\1")
    if not pc.all(pc.string_is_ascii(texts)).as_py():  # Arrow's own NFC does not compose before version 26
        texts = pa.array([text and unicodedata.normalize("NFC", text) for text in texts.to_pylist()], texts.type)
    return pc.utf8_trim(pc.replace_substring_regex(texts, r"[\s\pZ\x{85}]+", " "), " ")


def _once(compute: Callable[[Any], Value]) -> Value:
    """As `cached_property`, which before Python 3.12 lets only one thread compute at a time."""

    def cached(column: Any) -> Value:
        if compute not in column.known:
            column.known[compute] = compute(column)
        return column.known[compute]

    return cast(Value, property(cached))


@dataclass(frozen=True)
class Conversion:
    """How every row of a column is read, in whichever piece of the file it comes."""

    to: Literal["text", "integers", "floats", "truths", "numbers and words", "dates"]
    decimal: str = "."
    date_order: str = ""


@dataclass
class TextColumn:
    name: str
    cells: Any  # Arrow strings
    typed_numbers: np.ndarray | None = None  # where a workbook's cell was a number already; else NaN
    known: dict[object, Any] = field(default_factory=dict)

    def only(self, rows: np.ndarray) -> "TextColumn":
        if rows.all():
            return self
        numbers = None if self.typed_numbers is None else self.typed_numbers[rows]
        return TextColumn(self.name, self.cells.filter(rows), numbers)

    @property
    def has_values(self) -> bool:
        return bool(mask(pc.not_equal(pc.utf8_trim_whitespace(self.cells), "")).any())

    @_once
    def plain(self) -> np.ndarray | None:
        """The fast way that most columns go: every cell is a plain number that no decimal comma could change."""
        if self.typed_numbers is not None or self.cells.null_count == len(self.cells):
            return None
        try:
            if self.shows_a_point:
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
    def shows_a_point(self) -> bool:
        probe = pc.drop_null(self.cells[: 20 * PROBE_ROWS])[:PROBE_ROWS]
        return bool(mask(pc.match_substring_regex(probe, r"\.(?:\d{1,2}|\d{4,})$|^-?0?\.")).any())

    @_once
    def distinct(self) -> tuple[np.ndarray, Any]:
        encoded = pc.dictionary_encode(pc.fill_null(self.cells, "").combine_chunks())
        return np.asarray(encoded.indices), tidy(encoded.dictionary)

    @_once
    def forced_readings(self) -> Readings:
        """Of the distinct texts, whatever they are."""
        positions, texts = self.distinct
        readings = Readings.of(texts)
        if self.typed_numbers is not None:
            typed = ~np.isnan(self.typed_numbers)
            readings.point[positions[typed]] = readings.comma[positions[typed]] = self.typed_numbers[typed]
        return readings

    @_once
    def readings(self) -> Readings | None:
        """None for a column of levels, codes or dates."""
        probe = Readings.of(tidy(pc.unique(pc.drop_null(self.cells[: 20 * PROBE_ROWS]))[:PROBE_ROWS]))
        if (probe.stray & ~probe.garbled).sum() > max(len(probe.stray) / 2, 10):
            return None
        texts, readings = self.distinct[1], self.forced_readings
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
            return {"."} if self.shows_a_point else set()
        return self.readings.decimals if self.readings and self.readings.mostly_numbers else set()

    @property
    def _is_like_ids(self) -> bool:
        """Which are not worth encoding."""
        return len(self.cells) > PROBE_ROWS and len(pc.unique(self.cells[:PROBE_ROWS])) > PROBE_ROWS / 2

    def matching(self, pattern: str, but: Collection[str]) -> np.ndarray:
        """Which rows match, and are none of the texts in `but`."""
        positions, texts = (slice(None), self.cells) if self._is_like_ids else self.distinct
        found = mask(pc.match_substring_regex(texts, pattern))
        if but and found.any():
            found = found & ~mask(pc.is_in(texts, pa.array(list(but), pa.string())))
        return found[positions]

    def amounts(self, decimal: str | None) -> np.ndarray | None:
        """For adding up, before the file's decimal mark is settled. None for a column without numbers."""
        if self.plain is not None or self.readings is None:
            return self.plain
        marks = {decimal} if decimal else self.readings.decimals
        numbers = self.readings.under(marks.pop()) if len(marks) == 1 else self.readings.either
        return numbers[self.distinct[0]]

    def as_text(self) -> pd.Series:
        if self._is_like_ids and tidy(self.cells) is self.cells:
            return self.cells.to_pandas()
        positions, texts = self.distinct
        return pc.if_else(pc.equal(texts, ""), None, texts).take(positions).to_pandas()

    def converted(self, conversion: Conversion) -> pd.Series:
        if conversion.to == "text":
            return self.as_text()
        if conversion.to == "dates":
            positions, texts = self.distinct
            return pd.Series(
                days_in_order(texts.to_pylist(), conversion.date_order)[positions].astype("datetime64[us]")
            )
        if conversion.to == "numbers and words":  # perhaps special codes; the numbers get their plain spelling
            positions, texts = self.distinct
            pairs = zip(self.forced_readings.under(conversion.decimal), texts.to_pylist(), strict=True)
            spelled = [text or None if np.isnan(number) else number_text(number) for number, text in pairs]
            return pa.array(spelled, pa.string()).take(positions).to_pandas()
        numbers = self.plain
        if numbers is None:
            numbers = self.forced_readings.under(conversion.decimal)[self.distinct[0]]
        numbers = numbers.astype(
            {"integers": np.int64, "floats": np.float64, "truths": bool}[conversion.to], copy=False
        )
        return pd.Series(numbers, copy=not numbers.flags.writeable)
