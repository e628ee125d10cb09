"""The Cut-off sheet."""

import numpy as np
import pandas as pd

from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.data.samples import Samples
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Paragraph, Section, Series, Table
from scorecard_kit.report.in_brief import if_oversampled
from scorecard_kit.report.inferred import whether_declined_count
from scorecard_kit.report.score_tables import side_by_side, unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.strategy import strategy_blocks
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.strategy import StrategyFigures, cutoff_text

_FIGURES = ["approval_rate", "bad_rate", "bads_declined"]


@section("cutoff")
def cutoff(
    template: Template,
    validation: Measurements,
    samples: Samples,
    strategy: StrategyFigures | None = None,
) -> Section:
    tables = template.tables_by_sample("cutoffs", validation.cutoffs)
    swaps = list(template.tables_by_sample("swaps", validation.swaps).values())
    caution, fill = if_oversampled(validation, template), {"declined": whether_declined_count(samples, template)}
    blocks: list[Block] = [
        *([Paragraph(caution)] if caution else []),
        Charts([_chart(validation, tables, template)]),
        _samples_side_by_side(validation, template),
        swaps[-1] if swaps else Paragraph(template.say("no_existing"), template.name("swap_sets")),
    ]
    detail = unprinted([*tables.values(), *swaps[:-1]], template)
    if strategy is None:
        return template.section("cutoff", [_answer(validation, template), *blocks, *detail], fill, portrait=True)
    leads = validation.at_cutoff.empty
    profit, curve = strategy_blocks(template, strategy, leads)
    blocks = [*profit, *blocks] if leads else [_answer(validation, template), *blocks, *profit]
    return template.section("cutoff", [*blocks, *detail, curve], fill, portrait=True)


def _answer(validation: Measurements, template: Template) -> Answer:
    if validation.at_cutoff.empty:
        return Answer(template.say("no_cutoff_held"))
    row = rows_of(validation.at_cutoff)[-1]
    values = {"cutoff": cutoff_text(row["cutoff"]), "sample": template.name(row["sample"]).lower()}
    if not row["approval_rate"]:
        return Answer(template.say("cutoff_approves_none", **values))
    of_all = rows_by_name(validation.performance)[row["sample"]]["bad_rate"]
    figures = {key: row[key] for key in (*_FIGURES, "goods_declined")}
    return Answer(template.say("cutoff_effect", **values, **figures, of_all=of_all))


def _chart(validation: Measurements, tables: dict[str, Table], template: Template) -> Chart:
    series = [
        Series(template.name(name), "approval_rate", "bad_rate", table, meaning=name) for name, table in tables.items()
    ]
    if len(validation.at_cutoff):
        points = Table.of_data({key: validation.at_cutoff[key] for key in _FIGURES})
        label = template.name("chosen_cutoff")
        series.append(Series(label, "approval_rate", "bad_rate", points, "points", meaning="text"))
    x_title, y_title = template.heading("approval_rate"), template.heading("bad_rate")
    return Chart(template.say("cutoff_chart"), x_title, y_title, series, x_range=(0, 1), y_format="0.0%")


def _samples_side_by_side(validation: Measurements, template: Template) -> Table:
    """The samples share their cut-offs, apart from the first, which approves all of each."""
    axis, chosen = validation.baseline.scorer.axis, validation.at_cutoff
    by_sample = [rows for _, rows in validation.cutoffs.groupby("sample", sort=False)]
    marked = []
    if len(chosen):
        steps, cutoff = axis.shown(by_sample[0]["cutoff"].to_numpy()[1:]), axis.shown(chosen["cutoff"].iloc[0])
        before, after = (1 + int(np.searchsorted(steps, cutoff, side)) for side in ("left", "right"))
        by_sample = [
            pd.concat([rows.iloc[:before], chosen.iloc[[place]], rows.iloc[after:]])
            for place, rows in enumerate(by_sample)
        ]
        marked = [before]
    labels = {"cutoff": [template.name("approve_all_cutoff"), *by_sample[0]["cutoff"].iloc[1:]]}
    if marked:
        labels["choice"] = [template.say("chosen_row") if row in marked else None for row in range(len(by_sample[0]))]
    return side_by_side("cutoff_choices", labels, pd.concat(by_sample), _FIGURES, template, marked=marked)
