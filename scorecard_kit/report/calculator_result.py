"""The head of the Calculator: the score, PD, grade and decision, and the reasons in words."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.report.document import Cells, Formula, Headlines, Table
from scorecard_kit.report.formulas import quoted
from scorecard_kit.report.template import Template

RESULT, WORKING = "calculated", "calculator_working"
REASONS = 4  # as many as `Scorecard.reasons` gives


def result_table(card: Scorecard, variables: str, scored: Mapping[str, Any] | None, template: Template) -> Table:
    """`variables` names the table of points. `scored` is Python's result, or None if it refuses the applicant."""
    count, check_inputs = len(card.variables), template.say("check_inputs")

    def score(cells: Cells) -> str:
        points = cells.span("points", 0, count - 1, variables)
        base = f"+{cells.at('base_points')}" if card.base_points else ""
        total = f"ROUND(SUM({points}){base},{card.scaling.decimals})"
        return f"IF(COUNT({points})={count},{total},{quoted(check_inputs)})"

    def probability_of_default(cells: Cells) -> str:
        total, offset, factor = (cells.at(key) for key in ("score", "offset", "factor"))
        return f'IF(ISNUMBER({total}),1/(1+EXP(({total}-{offset})/{factor})),"")'

    # Half a step is taken off each limit, so that the last digit of a sum cannot decide.
    half_a_step = f"0.5*10^-{card.scaling.decimals}"
    riskier, limit = ("<", "lowest_score") if card.scaling.higher_is_safer else (">", "highest_score")

    def grade(cells: Cells) -> str:
        total, last = cells.at("score"), len(card.master_scale) - 1
        leeway = f"{'+' if card.scaling.higher_is_safer else '-'}{half_a_step}"
        missed = (
            f"+SUMPRODUCT(--({total}{leeway}{riskier}{cells.span(limit, 0, last - 1, 'master_scale')}))" if last else ""
        )
        return f'IF(ISNUMBER({total}),INDEX({cells.span("grade", 0, last, "master_scale")},1{missed}),"")'

    def decision(cells: Cells) -> str:
        total, decline, approve = cells.at("score"), quoted(template.say("decline")), quoted(template.say("approve"))
        return f'IF(ISNUMBER({total}),IF({total}{riskier}{cells.at("cutoff")},{decline},{approve}),"")'

    found = scored or {"score": check_inputs, "pd": "", "grade": ""}
    result: dict[str, Any] = {
        "score": Formula(score, check_inputs, result=found["score"]),
        "pd": Formula(probability_of_default, result=found["pd"]),
    }
    if card.master_scale:
        longest = max((each.grade for each in card.master_scale), key=len)
        result["grade"] = Formula(grade, longest, result=found["grade"])
    if card.cutoff is not None:
        decided = template.say("approve" if card.approves(scored["score"]) else "decline") if scored else ""
        result |= {"decision": Formula(decision, template.say("approve"), result=decided), "cutoff": card.cutoff}
    result |= {"offset": card.scaling.offset, "factor": card.scaling.factor}
    if card.base_points:
        result["base_points"] = card.base_points
    return template.table(RESULT, pd.DataFrame([result]), kinds={"decision": "word"}, printed=False)


def result_headlines(card: Scorecard, result: Table, template: Template) -> Headlines:
    notes = {
        "score": template.say("calculator_safer" if card.scaling.higher_is_safer else "calculator_riskier"),
        "pd": template.say("calculator_pd"),
        "grade": template.say("calculator_grade"),
        "decision": template.say("calculator_cutoff", cutoff=number_text(card.cutoff or 0)),
    }
    if card.base_points:
        notes["score"] += " " + template.say("calculator_base_points", points=number_text(card.base_points))
    figures = []
    for column, formula in zip(result.columns, result.rows[0], strict=True):
        if column.key in notes:
            shown = Formula(partial(_of_the_result, column.key), "000", result=formula.result)
            key = f"applicant_{column.key}"
            figures.append(template.headline(key, column.heading, shown, column.kind, notes[column.key]))
    return Headlines(figures)


def _of_the_result(key: str, cells: Cells) -> str:
    return cells.at(key, 0, RESULT)


def reasons_table(card: Scorecard, variables: str, reasons: Sequence[str] | None, template: Template) -> Table:
    """`reasons` are the variables in Python's order, or None if it refuses the applicant."""
    wording, last = wording_of(card), len(card.variables) - 1
    no_reason = template.say("calculator_no_reason")

    def reason(rank: int, cells: Cells) -> str:
        ranks, words = cells.span("reason_rank", 0, last, variables), cells.span("wording", 0, last, WORKING)
        otherwise = f'IF(ISNUMBER({cells.at("score", 0, RESULT)}),{quoted(no_reason)},"")' if rank == 1 else '""'
        return f"IF(ISNUMBER(MATCH({rank},{ranks},0)),INDEX({words},MATCH({rank},{ranks},0)),{otherwise})"

    found = [] if reasons is None else [wording[name] for name in reasons] or [no_reason]
    longest = max([no_reason, *wording.values()], key=len)
    rows = [
        {"reason_rank": rank, "wording": Formula(partial(reason, rank), longest, result=text)}
        for rank, text in enumerate([*found, *[""] * REASONS][: min(REASONS, last + 1)], start=1)
    ]
    return template.table("calculator_reasons", pd.DataFrame(rows))


def wording_of(card: Scorecard) -> dict[str, str]:
    return {name: characteristic.reason or name for name, characteristic in card.characteristics.items()}
