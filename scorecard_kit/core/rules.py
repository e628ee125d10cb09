"""The one description of how a value reaches its bin. Python runs it, and every export prints it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import compress
from typing import Any, Literal, NamedTuple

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
    """What a step asks of a value."""

    MISSING = auto()  # it is absent, or only spaces
    HELD_NUMBER = auto()  # its column holds it as a number, and it is one of the operand's numbers
    TEXT = auto()  # as tidy text, it is one of the operand's texts
    MISSING_WORD = auto()  # in lower case, it is one of the operand's words for missing
    MARK = auto()  # as text, it contains one of the operand's signs, such as %
    NUMBER = auto()  # it is, or plainly spells, one of the operand's numbers
    COMPARE = auto()  # it is, or plainly spells, a number that meets the operand's `Comparison`
    ANY_NUMBER = auto()
    OTHERWISE = auto()


class Edge(NamedTuple):
    cut: float
    closed_above: bool  # whether the cut itself belongs to the interval below it


class Comparison(NamedTuple):
    operator: Literal["<", "<=", ">", ">="]
    cut: float


class Step(NamedTuple):
    """The first step whose test holds gives the bin. Where none holds, or the bin is None, the value is refused."""

    test: Test
    operand: Any  # its type depends on the test
    bin: int | None


@dataclass(frozen=True, eq=False)
class Rules:
    """The bin for each kind of value of one variable.

    Text matches by spelling, so '01' is not '001'. A number has no spelling, so it matches a level by value; so does
    text, where the levels were numbers. A number that two levels spell has None for its bin, and is refused.

    Attributes:
        texts: The bin of each level, or of each special code that is a word.
        numbers: The bin of each number, whether a column holds it as a number or as text.
        typed_numbers: The bin of each number that matches only where a column holds it as a number.
        unseen_bin: The bin of any other level. A numeric variable has none.
        reads_like_amounts: Whether words for missing are missing, and text such as 7.5% is refused.
    """

    variable: str
    missing_bin: int
    texts: Mapping[str, int]
    numbers: Mapping[float, int | None]
    typed_numbers: Mapping[float, int | None] = field(default_factory=dict)
    case_sensitive: bool = True
    edges: Sequence[Edge] = ()
    unseen_bin: int | None = None
    reads_like_amounts: bool = True

    @classmethod
    def of_intervals(cls, variable: str, edges: Sequence[Edge], missing_bin: int, codes: Mapping[Code, int]) -> "Rules":
        texts = {code: bin_number for code, bin_number in codes.items() if isinstance(code, str)}
        numbers = {code: bin_number for code, bin_number in codes.items() if not isinstance(code, str)}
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
        texts = {level_key(level, case_sensitive): bin_number for level, bin_number in levels.items()}
        numbers, typed_numbers = _bins_by_number(levels)
        all_are_numbers = len(numbers) == len(texts) > 0
        return cls(
            variable,
            missing_bin,
            texts,
            numbers,
            typed_numbers,
            case_sensitive,
            unseen_bin=unseen_bin,
            reads_like_amounts=reads_like_amounts and all_are_numbers,
        )

    @property
    def is_numeric(self) -> bool:
        return self.unseen_bin is None

    @property
    def levels_are_numbers(self) -> bool:
        """Whether this is a category whose column held numbers."""
        return not self.is_numeric and len(self.numbers) == len(self.texts) > 0

    def steps(self, knows_types: bool = True) -> Iterator[Step]:
        """The tests in order. An engine that cannot tell 1 from '1' refuses a value whose bin depends on that."""
        yield Step(Test.MISSING, None, self.missing_bin)
        if knows_types:
            yield from _step_for_each_bin(Test.HELD_NUMBER, self.typed_numbers)
        yield from _step_for_each_bin(Test.TEXT, self.texts)
        if self.reads_like_amounts:
            yield Step(Test.MISSING_WORD, sorted(MISSING_WORDS - {""}), self.missing_bin)
        if self.reads_like_amounts and not self.is_numeric:  # a numeric variable refuses all other text anyway
            yield Step(Test.MARK, _SIGNS_OF_AN_AMOUNT, None)
        if self.typed_numbers and not knows_types:
            yield Step(Test.NUMBER, list(self.typed_numbers), None)
        yield from _step_for_each_bin(Test.NUMBER, self.numbers)
        if self.is_numeric:
            yield from self._interval_steps()
        else:
            yield Step(Test.OTHERWISE, None, self.unseen_bin)

    def _interval_steps(self) -> Iterator[Step]:
        if not self.edges:
            yield Step(Test.ANY_NUMBER, None, 0)
            return
        for interval, edge in enumerate(self.edges):
            yield Step(Test.COMPARE, Comparison("<=" if edge.closed_above else "<", edge.cut), interval)
        last = self.edges[-1]
        yield Step(Test.COMPARE, Comparison(">" if last.closed_above else ">=", last.cut), len(self.edges))

    def assign(self, column: pd.Series, index_type: np.dtype, plain_numbers: bool) -> np.ndarray:
        """Each value's bin. With `plain_numbers`, text such as 13.5% is refused, as it is by every export."""
        if self.is_numeric:
            return self._assign_numbers(column, index_type, plain_numbers)
        return self._assign_levels(column, index_type, plain_numbers)

    def _assign_numbers(self, column: pd.Series, index_type: np.dtype, plain_numbers: bool) -> np.ndarray:
        bin_of_code: dict[Any, int | None] = {**self.texts, **self.numbers}
        numbers, rows_by_code = as_numbers(column, list(bin_of_code), plain_numbers)
        bins = _cuts_passed(self._interval_starts(numbers.dtype), numbers, index_type)
        is_missing = np.isnan(numbers)  # so are the special codes, which are set next
        if is_missing.any():
            # Without a branch for each row, this is several times faster than assigning through the mask.
            bins += (index_type.type(self.missing_bin) - bins) * is_missing
        for bin_number, rows in zip(bin_of_code.values(), rows_by_code, strict=True):
            if rows.any():
                bins[rows] = bin_number
        return bins

    def _interval_starts(self, precision: np.dtype) -> np.ndarray:
        """The smallest number in each interval but the first."""
        starts = np.array([edge.cut for edge in self.edges], dtype=precision)
        closed = [interval for interval, edge in enumerate(self.edges) if edge.closed_above]
        starts[closed] = np.nextafter(starts[closed], precision.type(np.inf))
        return starts

    def _assign_levels(self, column: pd.Series, index_type: np.dtype, plain_numbers: bool) -> np.ndarray:
        positions, values = distinct_values(column)
        if plain_numbers and self.reads_like_amounts:
            texts = [level_text(value) for value in values]
            has_sign = np.array([any(sign in text for sign in _SIGNS_OF_AN_AMOUNT) for text in texts])
            if has_sign.any():
                raise not_plain_error(column, positions, texts, has_sign)
        bins: np.ndarray = self.bins_of_levels(values).astype(index_type)[positions]
        return bins

    def missing_rows(self, column: pd.Series) -> np.ndarray:
        """Which rows have no value. Their bin may hold other values too."""
        if self.is_numeric:
            numbers, rows_by_code = as_numbers(column, list(self.texts))
            is_missing = np.isnan(numbers) & ~np.any(rows_by_code, axis=0)
        else:
            positions, texts = distinct_texts(column)
            is_missing = np.array([self._means_missing(text) for text in texts])[positions]
        return np.asarray(is_missing)

    def _means_missing(self, text: str) -> bool:
        return not text or (self.reads_like_amounts and text.lower() in MISSING_WORDS)

    def bins_of_levels(self, values: Sequence[object]) -> np.ndarray:
        """The bin of each distinct value of a category: by its spelling, or failing that by its number."""
        texts = [level_text(value) for value in values]
        bins = [
            self.missing_bin if self._means_missing(text) else self.texts.get(level_key(text, self.case_sensitive))
            for text in texts
        ]
        unmatched = [position for position, bin_number in enumerate(bins) if bin_number is None]
        if unmatched:
            numbers = parse_numbers([texts[position] for position in unmatched]).numbers.tolist()
            for position, number in zip(unmatched, numbers, strict=True):
                bins[position] = self._bin_by_number(values[position], number)
        return np.array(bins, dtype=int)

    def _bin_by_number(self, value: object, number: float) -> int:
        """`number` is what the value is or spells, or else NaN."""
        if is_number(value) and number in self.typed_numbers:
            bin_number = self.typed_numbers[number]
        else:
            bin_number = self.numbers.get(number, self.unseen_bin)
        if bin_number is None:
            levels = list(self.texts)
            spellings = compress(levels, parse_numbers(levels).numbers == number)
            raise ScorecardError(
                f"Column {self.variable!r} holds the number {level_text(value)}, which could be the level "
                f"{' or '.join(map(repr, spellings))}. Read the column as text."
            )
        return bin_number


def _bins_by_number(levels: Mapping[str, int]) -> tuple[dict[float, int | None], dict[float, int | None]]:
    """The `numbers` and the `typed_numbers` of a category's rules."""
    spellings: dict[float, list[str]] = defaultdict(list)
    were_numbers = True  # a level such as '01' shows that the column was text
    for level, number in zip(levels, parse_numbers(list(levels)).numbers.tolist(), strict=True):
        if not np.isnan(number) and level != number_text(number) and level.lower() not in TRUTH_WORDS:
            were_numbers = False
        if abs(number) < _EXACT_IN_A_FLOAT:
            spellings[number].append(level)

    by_value: dict[float, int | None] = {}
    by_plain_spelling: dict[float, int | None] = {}
    for number, alike in spellings.items():
        by_value[number] = levels[alike[0]] if len(alike) == 1 else None
        if len(alike) > 1 and number_text(number) in alike:  # of the levels '1' and '01', the number 1 is the first
            by_plain_spelling[number] = levels[number_text(number)]
    if were_numbers:
        return by_value, by_plain_spelling
    return {}, by_value | by_plain_spelling


def _step_for_each_bin(test: Test, bin_of: Mapping[Any, int | None]) -> list[Step]:
    values_by_bin = defaultdict(list)
    for value, bin_number in bin_of.items():
        values_by_bin[bin_number].append(value)
    return [Step(test, values, bin_number) for bin_number, values in values_by_bin.items()]


def _cuts_passed(starts: np.ndarray, numbers: np.ndarray, index_type: np.dtype) -> np.ndarray:
    """How many of `starts` each number has reached."""
    if len(numbers) < 100 * len(starts) or index_type.itemsize > 1:
        return np.searchsorted(starts, numbers, side="right").astype(index_type)
    # Comparing with every cut, a cache's worth of rows at a time, is several times faster than a binary search.
    passed = np.zeros(len(numbers), dtype=np.uint8)
    for first in range(0, len(numbers), _ROWS_IN_CACHE):
        rows = slice(first, first + _ROWS_IN_CACHE)
        reached = np.ascontiguousarray(numbers[rows]) >= starts[:, None]
        np.add.reduce(reached.view(np.uint8), axis=0, out=passed[rows])
    return passed


def match_levels(
    values: Sequence[object], levels: Sequence[str], variable: str, case_sensitive: bool = True
) -> np.ndarray:
    """Each value's position in `levels`, or -1."""
    positions = {level: position for position, level in enumerate(levels)}
    rules = Rules.of_levels(
        variable, positions, missing_bin=positions.get("", -1), unseen_bin=-1, case_sensitive=case_sensitive
    )
    return rules.bins_of_levels(values)
