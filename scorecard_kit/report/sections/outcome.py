"""The Outcome sheet."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scorecard_kit.core.errors import listing
from scorecard_kit.core.wording import joined, say
from scorecard_kit.outcomes import BadFlag, RollRates, Vintages
from scorecard_kit.outcomes.panel import count_labels
from scorecard_kit.report.charts import outcomes as charts
from scorecard_kit.report.document import Answer, Block, Charts, Paragraph, Section, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

TABLE_PREFIX = "arrears_"  # of every table here, by which a replay knows those that it cannot make again
_MONTHS_ACROSS = 8
_QUESTIONS = {BadFlag: "flag_question", RollRates: "roll_question", Vintages: "vintage_question"}


@section("outcome")
def outcome(template: Template, outcomes: Sequence[BadFlag | RollRates | Vintages]) -> Section:
    blocks: list[Block] = [_answer(result, template) for result in outcomes]
    for number, result in enumerate(outcomes, start=1):
        suffix = f"_{number}"
        if isinstance(result, BadFlag):
            blocks += _flag(result, template, suffix)
        elif isinstance(result, RollRates):
            blocks += _rolls(result, template, suffix)
        else:
            blocks += _vintages(result, template, suffix)
        blocks.append(_counts(result.counts, template, suffix))
    return template.section("outcome", blocks, portrait=True)


def _answer(result: BadFlag | RollRates | Vintages, template: Template) -> Answer:
    return Answer(f"{template.say(_QUESTIONS[type(result)])} {template.translated(result.answer)}")


def _definition(sentences: Sequence[str], heading: str, template: Template) -> Paragraph:
    return Paragraph(template.translated(joined(sentences)), template.say(heading))


def _flag(flag: BadFlag, template: Template, suffix: str) -> list[Block]:
    sentences = [flag.definition]
    if flag.withheld:
        sentences.append(say("outcomes.withheld", columns=listing(flag.withheld, 30)))
    return [_definition(sentences, "flag_heading", template), charts.label_table(flag, template, suffix)]


def _rolls(rolls: RollRates, template: Template, suffix: str) -> list[Block]:
    table = charts.roll_table(rolls, template, suffix)
    keys = [f"to_{place}" for place in range(len(rolls.matrix.columns))]
    matrix = template.table(
        "arrears_matrix",
        rolls.matrix.set_axis(keys, axis="columns").reset_index(),
        headings={"state": table.columns[0].heading, **dict(zip(keys, rolls.matrix.columns, strict=True))},
        kinds=dict.fromkeys(keys, "percent"),
        suffix=suffix,
    )
    chart = Charts([charts.roll_chart(table, template)], "low")
    return [table, chart, matrix]


def _vintages(vintages: Vintages, template: Template, suffix: str) -> list[Block]:
    cohorts = charts.cohorts_to_draw(vintages, most=len(template["colours"]["series"]))
    table = charts.cohort_table(vintages, cohorts, template, suffix)
    chart = Charts([charts.vintage_chart(vintages, table, template)])
    definition = _definition([vintages.definition], "vintage_heading", template)
    if len(vintages.rates.columns) == 1:
        return [definition, chart, table]
    return [definition, chart, _every_cohort(vintages, template, suffix), table]


def _every_cohort(vintages: Vintages, template: Template, suffix: str) -> Table:
    step = -(-len(vintages.rates) // _MONTHS_ACROSS)
    rates = vintages.rates.iloc[step - 1 :: step].T
    headings = {f"month_{month}": str(month) for month in rates.columns}
    frame = rates.set_axis(list(headings), axis="columns")
    frame.insert(0, "accounts", vintages.table.groupby("cohort")["accounts"].first())
    kinds = {"accounts": "integer"} | dict.fromkeys(headings, "fine_percent")
    return template.table("arrears_cohorts", frame.reset_index(), headings=headings, kinds=kinds, suffix=suffix)


def _counts(counts: Mapping[str, int], template: Template, suffix: str) -> Table:
    labels = count_labels()
    shown = [key for key in labels if counts.get(key)]
    items = pd.Series([labels[key] for key in shown], dtype=object)
    frame = pd.DataFrame({"count": [counts[key] for key in shown], "item": items})
    return template.table("arrears_counts", frame, kinds={"item": "text"}, suffix=suffix)
