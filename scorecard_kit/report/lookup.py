"""The formulas by which the Calculator finds the bin of a typed value.

Excel's own lookups take * and ? for wildcards and cannot heed case, so levels are matched with EXACT.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple
from unicodedata import normalize

import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic
from scorecard_kit.core.values import level_key, level_text
from scorecard_kit.export.printing import COMMON_SPACES
from scorecard_kit.report.document import Cells, Entry
from scorecard_kit.report.exact_formulas import exactly_compared
from scorecard_kit.report.formulas import quoted

_MOST_ACCENTED = 50  # Excel nests at most 64 functions
_NUMBER_MARKS = ",".join(f'"{mark}"' for mark in "0123456789.+-e")


class LookupRow(NamedTuple):
    test: Test
    key: Any  # a level, a code, or an interval's lower end
    bin: int | None  # None where the value is refused


@dataclass(frozen=True)
class Lookup:
    """A variable's rows of the lookup table, which start at `first`: one for each value of each step of its rules."""

    characteristic: Characteristic
    first: int
    table: str = "lookup"

    @cached_property
    def rows(self) -> list[LookupRow]:
        bins = self.characteristic.bins
        levels = [*(level for group in bins.groups for level in group), *map(level_text, bins.special_codes)]
        spelling = {level_key(level, bins.case_sensitive): level for level in levels}
        rows = []
        for test, operand, place in bins.rules.steps():
            if test is Test.TEXT:
                rows += [LookupRow(test, spelling[key], place) for key in operand]
            elif test in (Test.NUMBER, Test.HELD_NUMBER):
                rows += [LookupRow(test, number, place) for number in operand]
            elif test is Test.COMPARE and place:
                rows.append(LookupRow(test, bins.cuts[place - 1], place))
            elif test not in (Test.MISSING_WORD, Test.MARK):
                rows.append(LookupRow(test, None, place))
        return rows

    def entry(self, value: Any) -> Entry:
        if self.characteristic.bins.kind == "numeric":
            return Entry(value, as_text=False)
        return Entry(value, True, partial(self._span, test=Test.TEXT) if self._places(Test.TEXT) else None)

    def row_of(self, value: float | str) -> int:
        """What `row_number` gives for a value that can be read. Its bin is the one that Python gives it."""
        bins, column = self.characteristic.bins, pd.Series([value], dtype=object)
        if bins.rules.missing_rows(column)[0]:
            return self._missing_row
        try:
            place = int(bins.assign(column)[0])
        except ScorecardError:  # a number that two levels spell
            place = None
        key, (number,) = level_key(level_text(value), bins.case_sensitive), parse_numbers([level_text(value)]).numbers

        def holds(row: LookupRow) -> bool:
            if row.test is Test.TEXT:
                return level_key(row.key, bins.case_sensitive) == key
            if row.test in (Test.NUMBER, Test.HELD_NUMBER):
                return bool(row.key == (number if row.test is Test.NUMBER else value))
            return row.test is not Test.MISSING

        return next(at for at, row in enumerate(self.rows, start=self.first + 1) if row.bin == place and holds(row))

    def tidied_text(self, cells: Cells) -> str:
        """The typed value with plain spaces and with accented letters composed, as pasted text may not have them."""
        text, levels = cells.at("value"), self.characteristic.bins.rules.texts
        letters = {case(letter) for level in levels for letter in level for case in (str.lower, str.upper)}
        accented = sorted(letter for letter in letters if len(letter) == 1 and normalize("NFD", letter) != letter)
        for letter in accented[:_MOST_ACCENTED]:
            decomposed = "&".join(f"_xlfn.UNICHAR({ord(mark)})" for mark in normalize("NFD", letter))
            text = f"SUBSTITUTE({text},{decomposed},_xlfn.UNICHAR({ord(letter)}))"
        for space in COMMON_SPACES:
            text = f'SUBSTITUTE({text},_xlfn.UNICHAR({ord(space)})," ")'
        if self.characteristic.bins.rules.is_numeric:  # each program would spell a number in its own way
            return f"IF(ISNUMBER({cells.at('value')}),{cells.at('value')},TRIM({text}))"
        return f"TRIM({text})"

    def as_read(self, value: float | str) -> float | str:
        """What `tidied_text` gives."""
        is_amount = self.characteristic.bins.rules.is_numeric and not isinstance(value, str)
        return value if is_amount else level_text(value)

    def row_number(self, cells: Cells) -> str:
        """The number of the lookup row that the typed value falls in, or 0 if it cannot be read."""
        return self._of_amount(cells) if self.characteristic.bins.rules.is_numeric else self._of_level(cells)

    def _of_amount(self, cells: Cells) -> str:
        value, edges = cells.at("value"), self.characteristic.bins.rules.edges
        interval = str((self._places(Test.COMPARE) or self._places(Test.ANY_NUMBER))[0] + 1)
        if edges:
            interval += f"+SUMPRODUCT(--({self._compared(self._span(cells, Test.COMPARE, skip=1), '<=', value)}))"
        for row, (_, is_closed_above) in zip(self._places(Test.COMPARE)[1:], edges, strict=True):
            if is_closed_above:
                interval += f"-({self._compared(cells.at('key', row, self.table), '=', value)})"
        of_number = self._by_number(cells, Test.NUMBER, f"{value}*1", interval)
        of_text = self._unless_blank(cells, self._by_text(cells, self._by_missing_word(cells, "0")))
        return f"IF({_is_number(value)},{of_number},{of_text})"

    def _compared(self, cuts: str, symbol: str, value: str) -> str:
        """A typed value has 15 digits at most. One that was worked out may miss a cut by less."""
        if self.characteristic.bins.derivation:
            return exactly_compared(cuts, symbol, value)
        return f"{cuts}{symbol}{value}*1"

    def _of_level(self, cells: Cells) -> str:
        """Built from the last step of the rules to the first, since each wraps the ones after it."""
        value, text = cells.at("value"), cells.at("as_read")
        unseen = str(self._places(Test.OTHERWISE)[0] + 1)
        formula = self._by_number(cells, Test.NUMBER, f"IF({_is_number(value)},{value}*1,{_as_number(text)})", unseen)
        if marks := self._constants(Test.MARK):
            formula = f"IF(SUMPRODUCT(--ISNUMBER(FIND({marks},{text})))>0,0,{formula})"
        formula = self._by_text(cells, self._by_missing_word(cells, formula))
        formula = self._by_number(cells, Test.HELD_NUMBER, f'IF({_is_number(value)},{value}*1,"")', formula)
        return self._unless_blank(cells, formula)

    @property
    def _missing_row(self) -> int:
        return self.first + 1

    def _unless_blank(self, cells: Cells, otherwise: str) -> str:
        return f'IF({cells.at("as_read")}="",{self._missing_row},{otherwise})'

    def _by_missing_word(self, cells: Cells, otherwise: str) -> str:
        if not (words := self._constants(Test.MISSING_WORD)):
            return otherwise
        return f"IF(SUMPRODUCT(--EXACT(LOWER({cells.at('as_read')}),{words}))>0,{self._missing_row},{otherwise})"

    def _by_text(self, cells: Cells, otherwise: str) -> str:
        def equals(keys: str) -> str:
            if self.characteristic.bins.rules.case_sensitive:
                return f"EXACT({keys},{cells.at('as_read')})"
            return f"EXACT({_case_folded(keys)},{_case_folded(cells.at('as_read'))})"

        return self._matching_row(cells, Test.TEXT, equals, otherwise)

    def _by_number(self, cells: Cells, test: Test, number: str, otherwise: str) -> str:
        return self._matching_row(cells, test, lambda keys: f"({keys}={number})", otherwise)

    def _matching_row(self, cells: Cells, test: Test, matches: Callable[[str], str], otherwise: str) -> str:
        if not self._places(test):
            return otherwise
        row = f"SUMPRODUCT(MAX({matches(self._span(cells, test))}*{self._span(cells, test, 'number')}))"
        return f"IF({row}>0,{row},{otherwise})"

    def _constants(self, wanted: Test) -> str:
        """A step's words as an array in a formula; blank if the rules have no such step."""
        for test, operand, _ in self.characteristic.bins.rules.steps():
            if test is wanted:
                return "{" + ",".join(map(quoted, operand)) + "}"
        return ""

    def _places(self, test: Test) -> list[int]:
        return [place for place, row in enumerate(self.rows, start=self.first) if row.test is test]

    def _span(self, cells: Cells, test: Test, column: str = "key", skip: int = 0) -> str:
        places = self._places(test)
        return cells.span(column, places[skip], places[-1], self.table)


def _is_number(value: str) -> str:
    return f"OR(ISNUMBER({value}),ISLOGICAL({value}))"


def _as_number(text: str) -> str:
    """Blank unless plain. Excel would also read 50% and dates, and takes the decimal mark from the computer."""
    has_only_marks = f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE(LOWER({text}),{{{_NUMBER_MARKS}}},"")))=LEN({text})'
    is_plain = f'AND({has_only_marks},ISERROR(FIND("-",SUBSTITUTE(LOWER({text}),"e-",""),2)))'
    number = f'IF({is_plain},IFERROR(_xlfn.NUMBERVALUE({text},".",","),""),"")'
    return f'IF(LOWER({text})="true",1,IF(LOWER({text})="false",0,{number}))'


def _case_folded(text: str) -> str:
    """As `fold_case` does it."""
    return f'SUBSTITUTE(SUBSTITUTE(LOWER({text}),"ß","ss"),"\u03c2","\u03c3")'
