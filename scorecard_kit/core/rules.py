"""The one description of how a value reaches its bin. Python runs it, and every export prints it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import MISSING_WORDS, TRUTH_WORDS, parse_numbers
from scorecard_kit.core.values import (
    Code,
    as_numbers,
    distinct_texts,
    distinct_values,
    is_number,
    level_key,
    level_text,
    not_plain_error,
    number_text,
)

_ROWS_IN_CACHE = 32_768
_SIGNS_OF_AN_AMOUNT = ("%", "$", "€", "£")
_EXACT_IN_A_FLOAT = 2**53  # past this, different codes share one float


class Test(Enum):
    MISSING = auto()  # no value, or only spaces
    HELD_NUMBER = auto()  # held as a number, and among the operand
    TEXT = auto()  # as tidy text, among the operand
    MISSING_WORD = auto()  # in small letters, among the operand
    MARK = auto()  # as text, it has one of the operand's signs in it
    NUMBER = auto()  # a number or text that plainly spells one, and among the operand
    COMPARE = auto()  # such a number, for which the operand, as in ("<", 30), holds
    ANY_NUMBER = auto()
    OTHERWISE = auto()


class Step(NamedTuple):
    """The first step whose test holds gives the bin. Where none holds, or the bin is None, the value is refused."""

    test: Test
    operand: Any
    bin: int | None


@dataclass(frozen=True, eq=False)
class Rules:
    """The bin for each kind of value of one variable.

    Text matches by spelling, so '01' is not '001'. A number has no spelling, so it matches a level by value; so does
    text, where the levels were numbers. A number that two levels spell has None for its bin.
    """

    variable: str
    missing_bin: int
    texts: Mapping[str, int]
    numbers: Mapping[float, int | None]
    held_numbers: Mapping[float, int | None] = field(default_factory=dict)
    case_sensitive: bool = True
    edges: Sequence[tuple[float, bool]] = ()  # each cut, and whether it belongs to the interval below it
    unseen_bin: int | None = None  # only a category has one
    reads_like_amounts: bool = True  # words for missing are missing, and text such as 7.5% is refused

    @classmethod
    def of_intervals(
        cls, variable: str, edges: Sequence[tuple[float, bool]], missing_bin: int, codes: Mapping[Code, int]
    ) -> "Rules":
        texts = {code: place for code, place in codes.items() if isinstance(code, str)}
        numbers = {code: place for code, place in codes.items() if not isinstance(code, str)}
        return cls(variable, missing_bin, texts, numbers, edges=edges)

    @classmethod
    def of_levels(
        cls,
        variable: str,
        levels: Mapping[str, int],
        missing_bin: int,
        unseen_bin: int,
        case_sensitive: bool,
        reads_like_amounts: bool = False,
    ) -> "Rules":
        spellings: dict[float, list[str]] = defaultdict(list)
        were_numbers = True
        for level, number in zip(levels, parse_numbers(list(levels))[0].tolist(), strict=True):
            if not np.isnan(number):
                were_numbers &= level == number_text(number) or level.lower() in TRUTH_WORDS
            if abs(number) < _EXACT_IN_A_FLOAT:
                spellings[number].append(level)
        by_value = {number: levels[own[0]] if len(own) == 1 else None for number, own in spellings.items()}
        # Among '1' and '01', the number 1 is the level that is spelled as it is.
        plainest = {
            number: levels[number_text(number)]
            for number, own in spellings.items()
            if len(own) > 1 and number_text(number) in own
        }
        numbers, held_numbers = (by_value, plainest) if were_numbers else ({}, by_value | plainest)
        texts = {level_key(level, case_sensitive): place for level, place in levels.items()}
        reads_like_amounts &= len(numbers) == len(texts) > 0
        return cls(
            variable, missing_bin, texts, numbers, held_numbers, case_sensitive, (), unseen_bin, reads_like_amounts
        )

    @property
    def is_numeric(self) -> bool:
        return self.unseen_bin is None

    @property
    def levels_are_numbers(self) -> bool:
        """Whether this is a category whose column held numbers."""
        return not self.is_numeric and len(self.numbers) == len(self.texts) > 0

    def steps(self, knows_types: bool = True) -> Iterator[Step]:
        """The tests in order. A route that cannot tell 1 from '1' refuses a value whose bin depends on that."""
        yield Step(Test.MISSING, None, self.missing_bin)
        if knows_types:
            yield from _by_bin(Test.HELD_NUMBER, self.held_numbers)
        yield from _by_bin(Test.TEXT, self.texts)
        if self.reads_like_amounts:
            yield Step(Test.MISSING_WORD, sorted(MISSING_WORDS - {""}), self.missing_bin)
        if self.reads_like_amounts and not self.is_numeric:  # among amounts, all other text is refused
            yield Step(Test.MARK, _SIGNS_OF_AN_AMOUNT, None)
        if not knows_types:
            yield from _by_bin(Test.NUMBER, dict.fromkeys(self.held_numbers))
        yield from _by_bin(Test.NUMBER, self.numbers)
        if not self.is_numeric:
            yield Step(Test.OTHERWISE, None, self.unseen_bin)
        elif not self.edges:
            yield Step(Test.ANY_NUMBER, None, 0)
        else:
            for place, (cut, closed) in enumerate(self.edges):
                yield Step(Test.COMPARE, ("<=" if closed else "<", cut), place)
            yield Step(Test.COMPARE, (">" if closed else ">=", cut), len(self.edges))

    def assign(self, column: pd.Series, index_type: np.dtype, plain_numbers: bool) -> np.ndarray:
        """Each value's bin. With `plain_numbers`, text such as 13.5% is refused, as it is by every export."""
        if not self.is_numeric:
            positions, values = distinct_values(column)
            if plain_numbers and self.reads_like_amounts:
                texts = [level_text(value) for value in values]
                if (signed := np.array([any(sign in text for sign in _SIGNS_OF_AN_AMOUNT) for text in texts])).any():
                    raise not_plain_error(column, positions, texts, signed)
            return self.bins_of_levels(values).astype(index_type)[positions]
        codes: dict[Any, Any] = {**self.texts, **self.numbers}
        numbers, special_rows = as_numbers(column, list(codes), plain_numbers)
        starts = np.array([cut for cut, _ in self.edges], dtype=numbers.dtype)
        closed = [place for place, (_, is_closed) in enumerate(self.edges) if is_closed]
        starts[closed] = np.nextafter(starts[closed], starts.dtype.type(np.inf))
        index = _cuts_passed(starts, numbers, index_type)
        for place, rows in zip([self.missing_bin, *codes.values()], [np.isnan(numbers), *special_rows], strict=True):
            if rows.any():
                index[rows] = place
        return index

    def missing_rows(self, column: pd.Series) -> np.ndarray:
        """Which rows have no value. Their bin may hold other values too."""
        if not self.is_numeric:
            positions, texts = distinct_texts(column)
            return np.array([self._means_missing(text) for text in texts])[positions]
        numbers, special_rows = as_numbers(column, list(self.texts))
        return np.isnan(numbers) & ~np.any(special_rows, axis=0)

    def _means_missing(self, text: str) -> bool:
        return not text or (self.reads_like_amounts and text.lower() in MISSING_WORDS)

    def bins_of_levels(self, values: Sequence[object]) -> np.ndarray:
        texts = [level_text(value) for value in values]
        bins = [
            self.missing_bin if self._means_missing(text) else self.texts.get(level_key(text, self.case_sensitive))
            for text in texts
        ]
        unmatched = [position for position, place in enumerate(bins) if place is None]
        numbers = parse_numbers([texts[position] for position in unmatched])[0].tolist() if unmatched else []
        for position, number in zip(unmatched, numbers, strict=True):
            held = is_number(values[position]) and number in self.held_numbers
            bins[position] = self.held_numbers[number] if held else self.numbers.get(number, self.unseen_bin)
            if bins[position] is None:
                raise self._two_levels(texts[position], number)
        return np.array(bins, dtype=int)

    def _two_levels(self, text: str, number: float) -> ScorecardError:
        levels = list(self.texts)
        twins = " or ".join(repr(levels[place]) for place in np.flatnonzero(parse_numbers(levels)[0] == number))
        return ScorecardError(
            f"Column {self.variable!r} holds the number {text}, which could be the level {twins}. "
            "Read the column as text."
        )


def _by_bin(test: Test, bin_of: Mapping[Any, int | None]) -> Iterator[Step]:
    members = defaultdict(list)
    for value, place in bin_of.items():
        members[place].append(value)
    return (Step(test, values, place) for place, values in members.items())


def _cuts_passed(starts: np.ndarray, numbers: np.ndarray, index_type: np.dtype) -> np.ndarray:
    """How many of `starts` each number has reached."""
    if len(numbers) < 100 * len(starts) or index_type.itemsize > 1:
        return np.searchsorted(starts, numbers, side="right").astype(index_type)
    # Comparing with every cut, a cache's worth of rows at a time, is several times faster than a binary search.
    passed = np.zeros(len(numbers), dtype=np.uint8)
    for first in range(0, len(numbers), _ROWS_IN_CACHE):
        part = np.ascontiguousarray(numbers[first : first + _ROWS_IN_CACHE])
        np.add.reduce((part >= starts[:, None]).view(np.uint8), axis=0, out=passed[first : first + _ROWS_IN_CACHE])
    return passed


def match_levels(
    values: Sequence[object], levels: Sequence[str], variable: str, case_sensitive: bool = True
) -> np.ndarray:
    """Each value's position in `levels`, or -1."""
    positions = {level: position for position, level in enumerate(levels)}
    rules = Rules.of_levels(variable, positions, positions.get("", -1), -1, case_sensitive)
    return rules.bins_of_levels(values)
