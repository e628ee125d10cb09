"""Numbers as people write them: with thousands marks, a decimal comma, or percent and currency signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A leading zero, or more digits than a float holds, marks a code and not an amount.
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
# These mean "missing" only among numbers: "NA" is also Namibia, and "None" a kind of housing.
MISSING_WORDS = frozenset(
    {"", ".", "?", "-", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "none", "missing"}
)
TRUTH_WORDS = {"true": 1.0, "false": 0.0}
NUMBER_PATTERN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)"
SPECIAL_MISSING = re.compile(r"\.[A-Za-z_]")  # of SAS and Stata

CURRENCY_PATTERN = r"(?:[a-z]{0,2}\p{Sc}|usd|eur|gbp|chf|brl|inr|cny|jpy|cad|aud|zar|sek|nok|dkk|pln|kr\.?|zł)"
# A number with all that may stand around it, as in "($1,200.50)", "13.5%" or "120 EUR-".
_FORMATTED = (
    rf"^(?P<opens>\(?)(?P<sign>[-+]?) ?(?P<before>{CURRENCY_PATTERN}?) ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)"
    rf"(?P<exponent>(?:e[-+]?\d+)?) ?(?P<percent>%?)(?P<after>{CURRENCY_PATTERN}?)(?P<closes>[)-]?)$"
)
# A typeset minus and apostrophe, and the full-width characters of East Asian keyboards.
_LOOK_ALIKES = {"\u2212": "-", "\u2019": "'"} | {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789.,+-%"}
# The second grouping is India's: 12,34,567.
_WITH_POINT = r"^(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3}){1,4}|[1-9]\d?(?:,\d\d){1,5},\d{3})(?:\.\d*)?$"
_WITH_COMMA = r"^(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3}){1,4})(?:,\d*)?$"


def mask(condition: Any) -> np.ndarray:
    """An Arrow condition as a NumPy mask, in which null is False."""
    return np.asarray(pc.fill_null(condition, False))


def _floats(texts: Any, valid: np.ndarray) -> np.ndarray:
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = np.asarray(pc.cast(pc.filter(texts, valid), pa.float64()))
    return numbers


def _lower_case(texts: Sequence[str] | Any) -> Any:
    return pc.utf8_lower(texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string()))


def _in_ascii(texts: Any) -> Any:
    if pc.any(pc.match_substring_regex(texts, f"[{''.join(_LOOK_ALIKES)}]")).as_py():
        for character, plain in _LOOK_ALIKES.items():
            texts = pc.replace_substring(texts, character, plain)
    return texts


class ParsedNumbers(NamedTuple):
    numbers: np.ndarray  # NaN where the text is no plain number
    unreadable: np.ndarray  # the texts that are neither such a number nor a word for missing


def parse_numbers(texts: Sequence[str] | Any) -> ParsedNumbers:
    """The numbers that texts spell plainly, as in "-1200.5", "1e3" or "true"."""
    lowered = _lower_case(texts)
    numbers = _floats(lowered, mask(pc.match_substring_regex(lowered, f"^{NUMBER_PATTERN}$")))
    for word, number in TRUTH_WORDS.items():
        numbers[mask(pc.equal(lowered, word))] = number
    is_missing = mask(pc.is_in(lowered, pa.array(sorted(MISSING_WORDS))))
    return ParsedNumbers(numbers, np.isnan(numbers) & ~is_missing)


class _FormattedTexts:
    """Texts taken apart into the sign, currency, digits and exponent of a formatted number."""

    def __init__(self, texts: Sequence[str] | Any) -> None:
        matches = pc.extract_regex(_in_ascii(_lower_case(texts)), _FORMATTED)
        self._pieces = {field.name: pc.fill_null(pc.struct_field(matches, field.name), "") for field in matches.type}
        bracketed = self._has("opens", "(") | self._has("inner", "(")
        minuses = bracketed.astype(int) + self._has("sign", "-") + self._has("inner", "-") + self._has("closes", "-")
        is_percent = self._has("percent", "%")

        self._sign = np.where(minuses > 0, -1, 1)
        self._exponent = pc.if_else(is_percent, "e-2", self._pieces["exponent"])  # so that 13.5% is exactly 0.135
        self.well_formed = (
            mask(pc.is_valid(matches))
            & (bracketed == self._has("closes", ")"))
            & (minuses < 2)
            & (~is_percent | self._has("exponent", ""))
        )

    def _has(self, piece: str, text: str) -> np.ndarray:
        return mask(pc.equal(self._pieces[piece], text))

    def numbers(self, digits_pattern: str, thousands_marks: str) -> np.ndarray:
        """NaN where the digits and their marks do not follow the pattern."""
        written = self._pieces["digits"]
        valid = self.well_formed & mask(pc.match_substring_regex(written, digits_pattern))
        digits = pc.replace_substring(pc.replace_substring_regex(written, thousands_marks, ""), ",", ".")
        numbers: np.ndarray = _floats(pc.binary_join_element_wise(digits, self._exponent, ""), valid) * self._sign
        return numbers

    def space_among_digits(self) -> np.ndarray:
        return mask(pc.match_substring(self._pieces["digits"], " "))

    def currencies(self) -> list[str]:
        written = pc.binary_join_element_wise(self._pieces["before"], self._pieces["after"], "")
        distinct = pc.unique(pc.filter(written, self.well_formed)).to_pylist()
        return sorted(currency for currency in distinct if currency)


@dataclass(frozen=True, eq=False)
class Readings:
    """What each text is with a decimal point and with a decimal comma; NaN where it cannot be read so."""

    point: np.ndarray
    comma: np.ndarray
    blank: np.ndarray
    garbled: np.ndarray  # digits and marks that make a number in neither way
    currencies: list[str]

    @classmethod
    def of(cls, texts: Sequence[str] | Any) -> "Readings":
        plain = parse_numbers(texts)
        formatted = _FormattedTexts(texts)
        point = np.where(formatted.well_formed, formatted.numbers(_WITH_POINT, "[,' ]"), plain.numbers)
        comma = np.where(formatted.well_formed, formatted.numbers(_WITH_COMMA, "[.' ]"), plain.numbers)
        return cls(
            point,
            comma,
            blank=np.isnan(plain.numbers) & ~plain.unreadable,
            garbled=formatted.well_formed & np.isnan(point) & np.isnan(comma) & ~formatted.space_among_digits(),
            currencies=formatted.currencies(),
        )

    @property
    def number(self) -> np.ndarray:
        """The texts that are a number with either decimal mark."""
        is_number: np.ndarray = ~(np.isnan(self.point) & np.isnan(self.comma))
        return is_number

    @property
    def stray(self) -> np.ndarray:
        """The texts that are neither a number nor blank."""
        is_stray: np.ndarray = ~self.number & ~self.blank
        return is_stray

    @property
    def ambiguous(self) -> np.ndarray:
        """The texts that are a different number with each decimal mark, as 1.200 and 1,200 are."""
        is_ambiguous: np.ndarray = ~np.isnan(self.point + self.comma) & (self.point != self.comma)
        return is_ambiguous

    @property
    def either(self) -> np.ndarray:
        """The numbers, for judging sizes before the decimal mark is known. An ambiguous mark counts as thousands."""
        return np.where(np.isnan(self.point) | (np.abs(self.comma) > np.abs(self.point)), self.comma, self.point)

    def under(self, decimal: str) -> np.ndarray:
        """The numbers with this decimal mark."""
        return self.point if decimal == "." else self.comma

    def only(self, decimal: str) -> np.ndarray:
        """The texts that are a number with this decimal mark, and not with the other."""
        with_other_mark = self.comma if decimal == "." else self.point
        needs_mark: np.ndarray = self.number & np.isnan(with_other_mark)
        return needs_mark

    @property
    def decimals(self) -> set[str]:
        """The decimal marks that some value needs. Where none does, dollars and pounds imply a point."""
        needed = {decimal for decimal in ".," if self.only(decimal).any()}
        if not needed and set(self.currencies) & {"$", "us$", "£"}:
            return {"."}
        return needed

    @property
    def mostly_numbers(self) -> bool:
        """Whether all the distinct texts are numbers, or so many that the others must be slips or codes."""
        numbers = int(self.number.sum())
        if numbers == 0:
            return False
        if not self.stray.any():
            return True
        words = int((self.stray & ~self.garbled).sum())
        return numbers + int(self.garbled.sum()) >= max(10, 9 * words)
