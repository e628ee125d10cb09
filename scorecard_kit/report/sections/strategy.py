"""A strategy, as a sheet of its own or at the top of the Cut-off sheet."""

from scorecard_kit.core.wording import joined
from scorecard_kit.report.charts.strategy import choices_table, curve_table, profit_chart, steps_table
from scorecard_kit.report.document import Answer, Block, Charts, Paragraph, Section, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.validation.strategy import StrategyFigures


def strategy_blocks(template: Template, strategy: StrategyFigures, leads: bool = True) -> tuple[list[Block], Table]:
    """What is printed, with the answer first; and the chart's data, which goes at the end of the sheet.

    It `leads` where its answer is that of the whole sheet.
    """
    heading = template.name("best_cutoff")
    if strategy.sample_name:
        heading = template.say("strategy_on", sample=template.name(strategy.sample_name).lower())
    first, *others = map(template.translated, strategy.answer)
    choices, curve = choices_table(strategy, template), curve_table(strategy, template)
    blocks: list[Block] = [
        Answer(f"{heading}. {first}" if strategy.sample_name else first) if leads else Paragraph(first, heading),
        *map(Paragraph, others),
        choices,
        Charts([profit_chart(strategy, template, curve, choices)]),
        steps_table(strategy, template),
        Paragraph(template.translated(joined(strategy.notes)), template.say("strategy_notes")),
    ]
    return blocks, curve


@section("strategy")
def strategy_sheet(template: Template, strategy: StrategyFigures) -> Section:
    blocks, curve = strategy_blocks(template, strategy)
    return template.section("strategy", [*blocks, curve], portrait=True)
