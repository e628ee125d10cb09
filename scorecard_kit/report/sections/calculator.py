"""The Calculator sheet, which scores a typed applicant by formulas alone.

Excel's own lookups take * and ? for wildcards and cannot heed case, so levels are matched with EXACT.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic
from scorecard_kit.core.values import level_key, level_text, number_text
from scorecard_kit.export.printing import COMMON_SPACES
from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Cells, Entry, Formula, Sheet, Styled
from scorecard_kit.report.sections.rebuilt import quoted
from scorecard_kit.report.template import Template

_MOST_ACCENTED = 50  # Excel nests at most 64 functions
_NUMBER_MARKS = ",".join(f'"{mark}"' for mark in "0123456789.+-e")


@dataclass(frozen=True)
class _Lookup:
    """A variable's rows of the lookup table: a row for each value of each step of its rules."""

    part: Characteristic
    first: int

    @cached_property
    def keys(self) -> list[tuple[Test, Any, int | None]]:
        """Each row's test, what is shown as its key, and its bin. An interval shows its lower end."""
        bins = self.part.bins
        keys: list[tuple[Test, Any, int | None]] = []
        levels = [*(level for group in bins.groups for level in group), *map(level_text, bins.special_codes)]
        spelling = {level_key(level, bins.case_sensitive): level for level in levels}
        for test, operand, place in bins.rules.steps():
            if test in (Test.TEXT, Test.NUMBER, Test.HELD_NUMBER):
                keys += [(test, spelling[key] if test is Test.TEXT else key, place) for key in operand]
            elif test not in (Test.MISSING_WORD, Test.MARK):
                keys.append((test, bins.cuts[place - 1] if test is Test.COMPARE and place else None, place))
        return keys

    def _rows(self, test: Test) -> list[int]:
        return [self.first + row for row, (own, _, _) in enumerate(self.keys) if own is test]

    def _span(self, cells: Cells, test: Test, column: str = "key", skip: int = 0) -> str:
        rows = self._rows(test)
        return cells.span(column, rows[skip], rows[-1], "lookup")

    def _found(self, cells: Cells, test: Test, holds: Callable[[str], str], otherwise: str) -> str:
        """The number of the row whose key meets the test."""
        if not self._rows(test):
            return otherwise
        found = f"SUMPRODUCT(MAX({holds(self._span(cells, test))}*{self._span(cells, test, 'number')}))"
        return f"IF({found}>0,{found},{otherwise})"

    def row(self, cells: Cells) -> str:
        """The number of the lookup row that the typed value falls in, or 0 if it cannot be read."""
        rules, value, missing = self.part.bins.rules, cells.at("value"), self.first + 1
        text = cells.at("as_read")
        fold = str if rules.case_sensitive else _case_folded
        is_held = f"OR(ISNUMBER({value}),ISLOGICAL({value}))"

        def by_text(otherwise: str) -> str:
            return self._found(cells, Test.TEXT, lambda keys: f"EXACT({fold(keys)},{fold(text)})", otherwise)

        operands = {test: operand for test, operand, _ in rules.steps()}

        def by_word(otherwise: str) -> str:
            if Test.MISSING_WORD not in operands:
                return otherwise
            words = ",".join(map(quoted, operands[Test.MISSING_WORD]))
            return f"IF(SUMPRODUCT(--EXACT(LOWER({text}),{{{words}}}))>0,{missing},{otherwise})"

        if rules.is_numeric:
            lowest = str((self._rows(Test.COMPARE) or self._rows(Test.ANY_NUMBER))[0] + 1)
            if rules.edges:
                lowest += f"+SUMPRODUCT(--({self._span(cells, Test.COMPARE, skip=1)}<={value}*1))"
            for row, (_, is_closed) in zip(self._rows(Test.COMPARE)[1:], rules.edges, strict=True):
                if is_closed:
                    lowest += f"-({cells.at('key', row, 'lookup')}={value}*1)"
            of_number = self._found(cells, Test.NUMBER, lambda keys: f"({keys}={value}*1)", lowest)
            return f'IF({is_held},{of_number},IF({text}="",{missing},{by_text(by_word("0"))}))'

        # Excel would also read 50% and dates as numbers, and takes the decimal mark from the computer's settings.
        is_plain = f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE(LOWER({text}),{{{_NUMBER_MARKS}}},"")))=LEN({text})'
        is_plain = f'AND({is_plain},ISERROR(FIND("-",SUBSTITUTE(LOWER({text}),"e-",""),2)))'
        spelled = f'IF({is_plain},IFERROR(_xlfn.NUMBERVALUE({text},".",","),""),"")'
        truth = f'IF(LOWER({text})="true",1,IF(LOWER({text})="false",0,{spelled}))'
        number = f"IF({is_held},{value}*1,{truth})"
        unseen = str(self._rows(Test.OTHERWISE)[0] + 1)
        formula = self._found(cells, Test.NUMBER, lambda keys: f"({keys}={number})", unseen)
        if Test.MARK in operands:
            signs = ",".join(map(quoted, operands[Test.MARK]))
            formula = f"IF(SUMPRODUCT(--ISNUMBER(FIND({{{signs}}},{text})))>0,0,{formula})"
        formula = by_text(by_word(formula))
        held = f'IF({is_held},{value}*1,"")'
        formula = self._found(cells, Test.HELD_NUMBER, lambda keys: f"({keys}={held})", formula)
        return f'IF({text}="",{missing},{formula})'

    def entry(self) -> Entry:
        """The commonest bin, as a start."""
        bins = self.part.bins
        place = int(np.argmax(self.part.counts.count[: bins.regular])) if bins.regular else None
        if bins.kind == "categorical":
            choices = partial(self._span, test=Test.TEXT) if self._rows(Test.TEXT) else None
            return Entry(None if place is None else bins.groups[place][0], True, choices)
        return Entry(bins.cuts[place - 1] if place else bins.cuts[0] - 1 if bins.cuts else 0, False)


def _tidied(part: Characteristic, cells: Cells) -> str:
    """With plain spaces, and the levels' accented letters composed, as pasted text may not have them."""
    text = cells.at("value")
    letters = {case(letter) for level in part.bins.rules.texts for letter in level for case in (str.lower, str.upper)}
    accented = sorted(letter for letter in letters if len(letter) == 1 and normalize("NFD", letter) != letter)
    for letter in accented[:_MOST_ACCENTED]:
        apart = "&".join(f"_xlfn.UNICHAR({ord(mark)})" for mark in normalize("NFD", letter))
        text = f"SUBSTITUTE({text},{apart},_xlfn.UNICHAR({ord(letter)}))"
    for space in COMMON_SPACES:
        text = f'SUBSTITUTE({text},_xlfn.UNICHAR({ord(space)})," ")'
    return f"TRIM({text})"


def _case_folded(text: str) -> str:
    """As `fold_case` does it."""
    return f'SUBSTITUTE(SUBSTITUTE(LOWER({text}),"ß","ss"),"\u03c2","\u03c3")'


def calculator(results: Results, about: About, template: Template) -> Sheet:
    card, applicant = results.scorecard, []
    rows: list[tuple[Any, ...]] = []
    for name, part in card.characteristics.items():
        lookup = _Lookup(part, len(rows))
        for _, key, place in lookup.keys:
            label = template.say("two_levels")
            points: Any = template.say("refused")
            if place is not None:
                label = part.bins.labels[place]
                refused = card.unseen_policy == "error" and part.by_policy[place]
                points = points if refused else part.points[place]
            rows.append((name, Styled(key, "label"), label, points, len(rows) + 1))
        applicant.append({"variable": name, "value": lookup.entry(), "lookup_row": Formula(lookup.row, "000")})
    last, count = len(rows) - 1, len(applicant)

    def looked_up(key: str, otherwise: str, cells: Cells) -> str:
        row = cells.at("lookup_row")
        return f"IF({row}=0,{quoted(otherwise)},INDEX({cells.span(key, 0, last, 'lookup')},{row}))"

    def lost(cells: Cells) -> str:
        points = cells.at("points")
        return f'IF(ISNUMBER({points}),{cells.at("baseline")}-{points},"")'

    def rank(cells: Cells) -> str:
        own, losses = cells.at("points_lost"), cells.span("points_lost", 0, count - 1)
        return f'IF(AND(COUNT({losses})={count},N({own})>0),1+SUMPRODUCT(--({losses}>{own})),"")'

    longest = max((row[2] for row in rows), key=len)
    frame = pd.DataFrame(applicant).assign(
        bin=Formula(partial(looked_up, "bin", template.say("not_a_number")), longest),
        points=Formula(partial(looked_up, "points", "")),
        baseline=list(card.ranking_baselines().values()),
        points_lost=Formula(lost, "00.0"),
        reason_rank=Formula(rank, "00"),
        as_read=[Formula(partial(_tidied, part), "0000000000") for part in card.characteristics.values()],
    )

    def score(cells: Cells) -> str:
        points = cells.span("points", 0, count - 1, "calculator")
        base = f"+{number_text(card.base_points)}" if card.base_points else ""
        total = f"ROUND(SUM({points}){base},{card.scaling.decimals})"
        return f"IF(COUNT({points})={count},{total},{quoted(template.say('check_inputs'))})"

    def risk(cells: Cells) -> str:
        total, offset, factor = (cells.at(key) for key in ("score", "offset", "factor"))
        return f'IF(ISNUMBER({total}),1/(1+EXP(({total}-{offset})/{factor})),"")'

    result = {
        "score": Formula(score, template.say("check_inputs")),
        "pd": Formula(risk),
        "offset": card.scaling.offset,
        "factor": card.scaling.factor,
    }
    blocks = [
        template.table("calculated", pd.DataFrame([result])),
        template.table(
            "calculator",
            frame[
                [
                    "variable",
                    "value",
                    "bin",
                    "points",
                    "baseline",
                    "points_lost",
                    "reason_rank",
                    "as_read",
                    "lookup_row",
                ]
            ],
            kinds={
                "value": "entry",
                "baseline": "one",
                "points_lost": "one",
                "reason_rank": "integer",
                "lookup_row": "integer",
            },
        ),
        template.table(
            "lookup",
            pd.DataFrame(rows, columns=["variable", "key", "bin", "points", "number"]),
            grouped=True,
            printed=False,
        ),
    ]
    return template.sheet("calculator", blocks, portrait=True)
