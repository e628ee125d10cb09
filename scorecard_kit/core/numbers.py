"""Numbers as people write them: with thousands marks, a decimal comma, or percent and currency signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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
_DRESSED = (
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
    return np.asarray(pc.fill_null(condition, False))


def _floats(texts: Any, valid: np.ndarray) -> np.ndarray:
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = np.asarray(pc.cast(pc.filter(texts, valid), pa.float64()))
    return numbers


def _folded(texts: Sequence[str] | Any) -> Any:
    return pc.utf8_lower(texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string()))


def _in_ascii(texts: Any) -> Any:
    if pc.any(pc.match_substring_regex(texts, f"[{''.join(_LOOK_ALIKES)}]")).as_py():
        for character, plain in _LOOK_ALIKES.items():
            texts = pc.replace_substring(texts, character, plain)
    return texts


def parse_numbers(texts: Sequence[str] | Any) -> tuple[np.ndarray, np.ndarray]:
    """The numbers that texts spell plainly, and a mask of the texts that are neither such a number nor missing."""
    folded = _folded(texts)
    numbers = _floats(folded, mask(pc.match_substring_regex(folded, f"^{NUMBER_PATTERN}$")))
    for word, number in TRUTH_WORDS.items():
        numbers[mask(pc.equal(folded, word))] = number
    return numbers, np.isnan(numbers) & ~mask(pc.is_in(folded, pa.array(sorted(MISSING_WORDS))))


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
        plain, unreadable = parse_numbers(texts)
        folded = _in_ascii(_folded(texts))
        found = pc.extract_regex(folded, _DRESSED)
        part = {field.name: pc.fill_null(pc.struct_field(found, field.name), "") for field in found.type}

        def has(name: str, text: str) -> np.ndarray:
            return mask(pc.equal(part[name], text))

        bracketed = has("opens", "(") | has("inner", "(")
        minuses = bracketed.astype(int) + has("sign", "-") + has("inner", "-") + has("closes", "-")
        percent = has("percent", "%")
        fits = (
            mask(pc.is_valid(found))
            & (bracketed == has("closes", ")"))
            & (minuses < 2)
            & (~percent | has("exponent", ""))
        )
        exponent = pc.if_else(percent, "e-2", part["exponent"])  # so that 13.5% is exactly 0.135
        readings = []
        for pattern, thousands in ((_WITH_POINT, "[,' ]"), (_WITH_COMMA, "[.' ]")):
            digits = pc.replace_substring(pc.replace_substring_regex(part["digits"], thousands, ""), ",", ".")
            valid = fits & mask(pc.match_substring_regex(part["digits"], pattern))
            numbers = _floats(pc.binary_join_element_wise(digits, exponent, ""), valid) * (1 - 2 * minuses)
            readings.append(np.where(fits, numbers, plain))
        currencies = pc.unique(
            pc.filter(pc.binary_join_element_wise(part["before"], part["after"], ""), fits)
        ).to_pylist()
        garbled = fits & np.isnan(readings[0]) & np.isnan(readings[1]) & ~mask(pc.match_substring(part["digits"], " "))
        return cls(readings[0], readings[1], np.isnan(plain) & ~unreadable, garbled, sorted(filter(None, currencies)))

    @property
    def number(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def stray(self) -> np.ndarray:
        return ~self.number & ~self.blank

    @property
    def ambiguous(self) -> np.ndarray:
        """As 1.200 and 1,200 are."""
        return ~np.isnan(self.point + self.comma) & (self.point != self.comma)

    @property
    def either(self) -> np.ndarray:
        """For judging sizes before the decimal mark is known. An ambiguous mark is taken to be for thousands."""
        return np.where(np.isnan(self.point) | (np.abs(self.comma) > np.abs(self.point)), self.comma, self.point)

    def under(self, decimal: str) -> np.ndarray:
        return self.point if decimal == "." else self.comma

    def only(self, decimal: str) -> np.ndarray:
        return self.number & np.isnan(self.comma if decimal == "." else self.point)

    @property
    def decimals(self) -> set[str]:
        """The decimal marks that some value needs. Dollars and pounds settle for a point."""
        needed = {decimal for decimal in ".," if self.only(decimal).any()}
        return needed or ({"."} if set(self.currencies) & {"$", "us$", "£"} else set())

    @property
    def mostly_numbers(self) -> bool:
        """Of distinct texts: all are numbers, or so many that the others must be slips or codes."""
        numbers, strays = int(self.number.sum()), int((self.stray & ~self.garbled).sum())
        return numbers > 0 and (not self.stray.any() or numbers + self.garbled.sum() >= max(10, 9 * strays))
