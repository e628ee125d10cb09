"""The Cut-off and Implementation sheets."""

import numpy as np
import pandas as pd

from scorecard_kit.core.applicants import edge_applicants, expected_scores
from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Chart, Charts, Paragraph, Series, Sheet, Styled
from scorecard_kit.report.sections.performance import by_sample
from scorecard_kit.report.template import Template

_VARIABLES_ACROSS = 12


def cutoff(results: Results, about: About, template: Template) -> Sheet:
    tables, swaps = by_sample("cutoffs", results.validation.cutoffs, template), results.validation.swaps
    series = [Series(template.name(name), "approval_rate", "bad_rate", table) for name, table in tables.items()]
    chart = Chart(
        template.say("cutoff_chart"),
        template.heading("approval_rate"),
        template.heading("bad_rate"),
        series,
        x_range=(0, 1),
        y_format="0.0%",
    )
    blocks: list[Block] = [Charts([chart]), *tables.values(), *by_sample("swaps", swaps, template).values()]
    if swaps.empty:
        blocks.append(Paragraph(template.say("no_existing"), template.name("swap_sets")))
    return template.sheet("cutoff", blocks, portrait=True)


def implementation(results: Results, about: About, template: Template) -> Sheet:
    card = results.scorecard
    applicants = edge_applicants(card, every_level=False)
    expected = expected_scores(card, applicants)[["score", "pd"]]
    blocks: list[Block] = []
    count = len(card.variables)
    for places in np.array_split(np.arange(count), -(-count // _VARIABLES_ACROSS)):
        names = {f"variable_{place}": card.variables[place] for place in places}
        values = {
            key: [Styled(value, "label" if isinstance(value, str) else "plain") for value in applicants[name]]
            for key, name in names.items()
        }
        frame = pd.DataFrame({"number": applicants.index + 1, **values})
        blocks.append(
            template.table(
                "applicants",
                frame.join(expected) if places[-1] == count - 1 else frame,
                fill={"first": places[0] + 1, "last": places[-1] + 1, "count": count},
                headings=names,
                kinds={
                    key: "label" if card.characteristics[name].bins.kind == "categorical" else "plain"
                    for key, name in names.items()
                },
                suffix=f"_{places[0] + 1}" * bool(places[0]),
            )
        )
    reasons = pd.DataFrame(
        {
            "code": code,
            "variable": name,
            "mean_points": part.mean_points,
            "wording": part.reason or template.name("not provided"),
        }
        for code, (name, part) in zip(card.reason_codes, card.characteristics.items(), strict=True)
    )
    return template.sheet("implementation", [*blocks, template.table("reason_codes", reasons)])
