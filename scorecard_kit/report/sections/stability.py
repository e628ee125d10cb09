"""The Stability sheet."""

from collections.abc import Iterator

import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.render.excel.formats import KINDS
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Chart, Charts, Paragraph, Series, Sheet, Table
from scorecard_kit.report.template import Template

_GROUPS_ACROSS = 10


def variable_grids(
    key: str, stability: pd.DataFrame, across: str, figure: str, template: Template, sample: str
) -> Iterator[Table]:
    """One figure with a row for each variable and a column for each period or segment."""
    grid = stability.pivot(index="variable", columns=across, values=figure).loc[stability["variable"].unique()]
    for start in range(0, len(grid.columns), _GROUPS_ACROSS):
        part = grid.iloc[:, start : start + _GROUPS_ACROSS]
        headings = {f"{across} {label}": str(label) for label in part.columns}
        yield template.table(
            key,
            part.set_axis(list(headings), axis="columns").reset_index(),
            fill={"sample": template.name(sample).lower()},
            headings=headings,
            kinds=dict.fromkeys(headings, KINDS[figure]),
            suffix=f"_{sample}" + f"_{start + 1}" * bool(start),
        )


def stability(results: Results, about: About, template: Template) -> Sheet:
    validation, figures = results.validation, ["rows", "mean_score", "psi", "psi_p_value"]
    periods = validation.periods.sort_values("sample", key=lambda names: names == "test", kind="stable")
    groups, first = (
        pd.concat([validation.performance.reset_index(), periods], ignore_index=True),
        len(validation.performance),
    )
    score = template.table("score_psi", groups.filter(["sample", "period", *figures]), named=["sample"], grouped=True)
    blocks: list[Block] = [score]
    if charted := int((periods["sample"] != "test").sum()):
        series = [Series(template.heading("psi"), "period", "psi", score, "bar", (first, first + charted))]
        blocks.append(
            Charts(
                [
                    Chart(
                        template.say("psi_chart"),
                        template.heading("period"),
                        template.heading("psi"),
                        series,
                        y_format="0.000",
                    )
                ]
            )
        )

    held_out = validation.stability[validation.stability["sample"] != "development"]
    if held_out.empty:
        blocks.append(Paragraph(template.say("no_hold_out_psi"), template["table"]["variable_psi"]["title"]))
    else:
        blocks.append(template.table("variable_psi", held_out, named=["sample"], grouped=True))
    if validation.periods.empty:
        blocks.append(Paragraph(template.say("no_dates"), template["table"]["performance_by_period"]["title"]))
    for key, frame, across, figure in (
        ("psi_by_period", validation.period_stability, "period", "psi"),
        ("shift_by_period", validation.period_stability, "period", "points_shift"),
        ("psi_by_segment", validation.segment_stability, "segment", "psi"),
    ):
        # A random test sample covers the same periods and segments as development, with fewer rows.
        if across == "segment" and len(frame) and len(results.scorecard.variables) > 1:
            frame = frame[frame["variable"] != results.settings["segment"]]
        for sample, rows in frame[frame["sample"] != "test"].groupby("sample", sort=False):
            blocks += variable_grids(key, rows, across, figure, template, sample)
    return template.sheet("stability", blocks, portrait=True)
