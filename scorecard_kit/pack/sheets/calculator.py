"""The Calculator sheet, which scores a typed applicant by formulas alone.

Excel's own lookups take * and ? for wildcards and cannot heed case, so levels are matched with EXACT.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.scorecard import Characteristic
from scorecard_kit.core.values import level_text
from scorecard_kit.pack.blocks import Cells, Entry, Formula, Sheet, Styled
from scorecard_kit.pack.contents import About, Results
from scorecard_kit.pack.sheets.rebuilt import quoted
from scorecard_kit.pack.template import Template


@dataclass(frozen=True)
class _Lookup:
    """A variable's rows of the lookup table: missing, its special codes, its intervals or levels, and then unseen."""

    part: Characteristic
    first: int

    @property
    def keys(self) -> list[tuple[Any, int]]:
        bins = self.part.bins
        own = [(None, bins.homes[0]), *zip(bins.special_codes, bins.homes[1:], strict=True)]
        if bins.kind == "numeric":
            return [*own, *((low, place) for place, low in enumerate([None, *bins.cuts]))]
        return [
            *own,
            *((level, place) for place, group in enumerate(bins.groups) for level in group),
            (None, len(bins) - 1),
        ]

    def levels(self, cells: Cells, key: str = "key") -> str:
        return cells.span(key, self.first + 1, self.first + len(self.keys) - 2, "lookup")

    def row(self, cells: Cells) -> str:
        """The number of the lookup row that the typed value falls in, or 0 if it cannot be read."""
        bins, value, missing = self.part.bins, cells.at("value"), self.first + 1
        if bins.kind == "categorical":
            levels, numbers = self.levels(cells), self.levels(cells, "number")
            typed = f'TRIM(SUBSTITUTE({value},_xlfn.UNICHAR(160)," "))'
            if not bins.case_sensitive:
                levels, typed = _case_folded(levels), _case_folded(typed)
            found = f"SUMPRODUCT(MAX(EXACT({levels},{typed})*{numbers}))"
            return f'IF({typed}="",{missing},IF({found}>0,{found},{self.first + len(self.keys)}))'

        lowest = missing + len(bins.special_codes) + 1
        passed = (
            f"+SUMPRODUCT(--({cells.span('key', lowest, lowest + len(bins.cuts) - 1, 'lookup')}<={value}*1))"
            if bins.cuts
            else ""
        )
        words = ",".join(map(quoted, sorted(MISSING_WORDS)))
        of_number, of_text = (
            f"{lowest}{passed}",
            f"IF(SUMPRODUCT(--EXACT(LOWER(TRIM({value})),{{{words}}}))>0,{missing},0)",
        )
        for place, code in enumerate(bins.special_codes, start=missing):
            key = cells.at("key", place, "lookup")
            if isinstance(code, str):
                of_text = f"IF(EXACT(TRIM({value}),{key}),{place + 1},{of_text})"
            else:
                of_number = f"IF({value}*1={key},{place + 1},{of_number})"
        return f"IF(OR(ISNUMBER({value}),ISLOGICAL({value})),{of_number},{of_text})"

    def entry(self) -> Entry:
        """The commonest bin, as a start."""
        bins = self.part.bins
        place = int(np.argmax(self.part.counts.count[: bins.regular])) if bins.regular else None
        if bins.kind == "categorical":
            return Entry(None if place is None else bins.groups[place][0], True, self.levels)
        return Entry(bins.cuts[place - 1] if place else bins.cuts[0] - 1 if bins.cuts else 0, False)


def _case_folded(text: str) -> str:
    """As `fold_case` does it."""
    return f'SUBSTITUTE(SUBSTITUTE(LOWER({text}),"ß","ss"),"\u03c2","\u03c3")'


def calculator(results: Results, about: About, template: Template) -> Sheet:
    card, applicant = results.scorecard, []
    rows: list[tuple[Any, ...]] = []
    for name, part in card.characteristics.items():
        lookup = _Lookup(part, len(rows))
        for key, place in lookup.keys:
            refused = card.unseen_policy == "error" and part.by_policy[place]
            shown = level_text(key) if part.bins.kind == "categorical" else key
            rows.append(
                (
                    name,
                    Styled(shown, "label"),
                    part.bins.labels[place],
                    template.say("refused") if refused else part.points[place],
                    len(rows) + 1,
                )
            )
        applicant.append({"variable": name, "value": lookup.entry(), "lookup_row": Formula(lookup.row, "000")})
    last, count = len(rows) - 1, len(applicant)

    def looked_up(key: str, otherwise: str, cells: Cells) -> str:
        row = cells.at("lookup_row")
        return f"IF({row}=0,{quoted(otherwise)},INDEX({cells.span(key, 0, last, 'lookup')},{row}))"

    longest = max((row[2] for row in rows), key=len)
    frame = pd.DataFrame(applicant).assign(
        bin=Formula(partial(looked_up, "bin", template.say("not_a_number")), longest),
        points=Formula(partial(looked_up, "points", "")),
    )

    def score(cells: Cells) -> str:
        points = cells.span("points", 0, count - 1, "calculator")
        total = f"ROUND(SUM({points}),{card.scaling.decimals})"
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
            frame[["variable", "value", "bin", "points", "lookup_row"]],
            kinds={"value": "entry", "lookup_row": "integer"},
        ),
        template.table(
            "lookup",
            pd.DataFrame(rows, columns=["variable", "key", "bin", "points", "number"]),
            grouped=True,
            printed=False,
        ),
    ]
    return template.sheet("calculator", blocks, portrait=True)
