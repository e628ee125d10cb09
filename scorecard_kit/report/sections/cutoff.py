"""The Cut-off sheet."""

from scorecard_kit.report.document import Block, Chart, Charts, Paragraph, Section, Series
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements


@section("cutoff")
def cutoff(template: Template, validation: Measurements) -> Section:
    tables = template.tables_by_sample("cutoffs", validation.cutoffs)
    chart = Chart(
        template.say("cutoff_chart"),
        template.heading("approval_rate"),
        template.heading("bad_rate"),
        [Series(template.name(name), "approval_rate", "bad_rate", table) for name, table in tables.items()],
        x_range=(0, 1),
        y_format="0.0%",
    )
    blocks: list[Block] = [Charts([chart]), *tables.values()]
    if validation.swaps.empty:
        blocks.append(Paragraph(template.say("no_existing"), template.name("swap_sets")))
    else:
        blocks += template.tables_by_sample("swaps", validation.swaps).values()
    return template.section("cutoff", blocks, portrait=True)
