"""The Calculator sheet, which scores a typed applicant by formulas alone."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.report.document import Cells, Formula, Section, Styled, Table
from scorecard_kit.report.formulas import quoted
from scorecard_kit.report.lookup import Lookup, LookupRow
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

_KINDS = {"value": "entry", "baseline": "one", "points_lost": "one", "reason_rank": "integer", "lookup_row": "integer"}


@section("calculator")
def calculator(template: Template, scorecard: Scorecard) -> Section:
    lookups: dict[str, Lookup] = {}
    rows: list[dict[str, Any]] = []
    for name, characteristic in scorecard.characteristics.items():
        lookups[name] = Lookup(characteristic, first=len(rows))
        rows += [
            {"variable": name, "key": Styled(row.key, "label"), **_bin_and_points(scorecard, name, row, template)}
            for row in lookups[name].rows
        ]
    lookup_rows = pd.DataFrame(rows).assign(number=range(1, len(rows) + 1))
    blocks = [
        _result(scorecard, template),
        _applicant(scorecard, lookups, [row["bin"] for row in rows], template),
        template.table("lookup", lookup_rows, grouped=True, printed=False),
    ]
    return template.section("calculator", blocks, portrait=True)


def _bin_and_points(card: Scorecard, variable: str, row: LookupRow, template: Template) -> dict[str, Any]:
    characteristic, refused = card.characteristics[variable], template.say("refused")
    if row.bin is None:
        return {"bin": template.say("two_levels"), "points": refused}
    is_refused = card.unseen_policy == "error" and characteristic.by_policy[row.bin]
    points = refused if is_refused else characteristic.points[row.bin]
    return {"bin": characteristic.bins.labels[row.bin], "points": points}


def _result(card: Scorecard, template: Template) -> Table:
    count, check_inputs = len(card.variables), template.say("check_inputs")

    def score(cells: Cells) -> str:
        points = cells.span("points", 0, count - 1, "calculator")
        base = f"+{cells.at('base_points')}" if card.base_points else ""
        total = f"ROUND(SUM({points}){base},{card.scaling.decimals})"
        return f"IF(COUNT({points})={count},{total},{quoted(check_inputs)})"

    def probability_of_default(cells: Cells) -> str:
        total, offset, factor = (cells.at(key) for key in ("score", "offset", "factor"))
        return f'IF(ISNUMBER({total}),1/(1+EXP(({total}-{offset})/{factor})),"")'

    result = {
        "score": Formula(score, check_inputs),
        "pd": Formula(probability_of_default),
        "offset": card.scaling.offset,
        "factor": card.scaling.factor,
    }
    if card.base_points:
        result["base_points"] = card.base_points
    return template.table("calculated", pd.DataFrame([result]))


def _applicant(card: Scorecard, lookups: dict[str, Lookup], labels: Sequence[str], template: Template) -> Table:
    """`labels` has the bin of each row of the lookup table."""
    count = len(lookups)

    def looked_up(key: str, otherwise: str, cells: Cells) -> str:
        row = cells.at("lookup_row")
        return f"IF({row}=0,{quoted(otherwise)},INDEX({cells.span(key, 0, len(labels) - 1, 'lookup')},{row}))"

    def points_lost(cells: Cells) -> str:
        points = cells.at("points")
        return f'IF(ISNUMBER({points}),{cells.at("baseline")}-{points},"")'

    def rank(cells: Cells) -> str:
        loss, losses = cells.at("points_lost"), cells.span("points_lost", 0, count - 1)
        return f'IF(AND(COUNT({losses})={count},N({loss})>0),1+SUMPRODUCT(--({losses}>{loss})),"")'

    baselines, longest_label = card.ranking_baselines(), max(labels, key=len)
    rows = [
        {
            "variable": name,
            "value": lookup.entry(),
            "bin": Formula(partial(looked_up, "bin", template.say("not_a_number")), longest_label),
            "points": Formula(partial(looked_up, "points", "")),
            "baseline": baselines[name],
            "points_lost": Formula(points_lost, "00.0"),
            "reason_rank": Formula(rank, "00"),
            "as_read": Formula(lookup.tidied_text, "0000000000"),
            "lookup_row": Formula(lookup.row_number, "000"),
        }
        for name, lookup in lookups.items()
    ]
    return template.table("calculator", pd.DataFrame(rows), kinds=_KINDS)
