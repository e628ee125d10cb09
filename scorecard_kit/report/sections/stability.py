"""The Stability sheet."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import rows_of
from scorecard_kit.report.charts.performance import psi_chart
from scorecard_kit.report.charts.trends import lines_by_sample, with_psi_limits
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Paragraph, Section, Series, Table
from scorecard_kit.report.psi_map import psi_limits, psi_maps, variable_grids
from scorecard_kit.report.score_tables import repeats_development, side_by_side, unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.statuses import Place, Statuses, places_of
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

SCORE_FIGURES = ["rows", "mean_score", "psi", "psi_p_value"]
APPROVAL_FIGURES = ["approval_rate", "approval_change"]  # of a card with a cut-off
SCORE_CHECKS = {"psi": ["score_psi"], "approval_change": ["approval_rate"]}
VARIABLE_CHECKS = {"psi": ["variable_psi"], "unseen_rows": ["unseen_values"]}
_CHECKS = ("score_psi", "variable_psi", "period_psi", "unseen_values", "approval_rate", "grade_migration")
_MOST_VARIABLES_CHARTED = 15
_NAME_START, _NAME_END = 10, 7  # the characters of a long name that an axis shows


@section("stability")
def stability(
    template: Template,
    validation: Measurements,
    settings: Mapping[str, Any],
    findings: pd.DataFrame,
    policy: Policy,
    scorecard: Scorecard | None = None,
    known_validation: Measurements | None = None,
) -> Section:
    statuses = Statuses.of(findings, template).beside(validation, known_validation)
    periods = validation.periods[~repeats_development(validation.periods)]
    scores, variables = (
        table[table["sample"] != validation.baseline_sample]
        for table in (validation.performance.reset_index(), validation.stability)
    )
    blocks: list[Block] = [stability_answer(scores, variables, periods, statuses)]
    if known_validation is not None and len(scores):
        name = scores["sample"].iloc[-1]
        psi = known_validation.performance["psi"][name]
        blocks.append(Paragraph(template.say("psi_on_known_outcomes", psi=psi, sample=template.name(name).lower())))
    if len(periods) and periods["period"].nunique() > 1:
        blocks.append(Charts([score_psi_chart(periods, policy, template)]))
    elif len(variables):
        blocks.append(Charts([_variable_chart(variables, policy, template)], "tall"))
    if len(periods) and scorecard is not None:
        blocks += psi_maps(periods, validation.period_stability, policy, statuses)
    if scorecard is not None:
        blocks.append(_variables_by_sample(variables, statuses))
    blocks.append(_score_table(validation, statuses))
    if validation.periods.empty:
        blocks.append(template.in_place_of("performance_by_period", template.say("no_dates")))
    if scorecard is not None:
        blocks += _variables_by_group(validation, scorecard, settings["segment"], statuses)
    if len(variables):
        blocks += unprinted([template.table("variable_psi", variables, named=["sample"], grouped=True)], template)
    return template.section("stability", blocks, portrait=True)


def stability_answer(
    scores: pd.DataFrame, variables: pd.DataFrame, periods: pd.DataFrame, statuses: Statuses
) -> Answer:
    """The largest PSI in each table."""
    template, sentences = statuses.template, []
    for key, table in (("largest_score_psi", scores), ("largest_period_psi", periods), ("most_moved", variables)):
        if len(table) and table["psi"].notna().any():
            (row,) = rows_of(table.nlargest(1, "psi"))
            values = {"period": row.get("period"), "variable": row.get("variable"), "psi": row["psi"]}
            sentences.append(template.say(key, sample=template.name(row["sample"]).lower(), **values))
    return statuses.answer(sentences or [template.say("nothing_to_hold_against")], _CHECKS)


def score_psi_chart(periods: pd.DataFrame, policy: Policy, template: Template) -> Chart:
    return with_psi_limits(psi_chart(lines_by_sample(periods, "psi", template), template), psi_limits(policy), template)


def _variable_chart(variables: pd.DataFrame, policy: Policy, template: Template) -> Chart:
    grid = variables.pivot(index="variable", columns="sample", values="psi")
    grid = grid.loc[grid.max(axis="columns").nlargest(_MOST_VARIABLES_CHARTED).index]
    names = list(variables["sample"].unique())
    data = Table.of_data({"variable": map(_shortened, grid.index), **{name: grid[name] for name in names}})
    bars = [Series(template.name(name), "variable", name, data, "bar", meaning=name) for name in names]
    chart = Chart(template.say("most_moved_chart"), template.heading("variable"), template.heading("psi"), bars)
    return with_psi_limits(chart, psi_limits(policy), template)


def _shortened(name: str) -> str:
    """Names that are alike tend to differ at one end or the other."""
    return name if len(name) <= _NAME_START + _NAME_END + 1 else f"{name[:_NAME_START]}…{name[-_NAME_END:]}"


def _score_table(validation: Measurements, statuses: Statuses) -> Table:
    is_repeat = repeats_development(validation.periods)
    groups = [validation.performance.reset_index(), validation.periods[~is_repeat], validation.periods[is_repeat]]
    rows = pd.concat([group for group in groups if len(group)], ignore_index=True)
    rows = rows.filter(["sample", "period", *SCORE_FIGURES, *APPROVAL_FIGURES])
    table = statuses.template.table("score_psi", rows, named=["sample"], grouped=True)
    return statuses.shade(table, places_of(rows), SCORE_CHECKS)


def _variables_by_sample(variables: pd.DataFrame, statuses: Statuses) -> Block:
    template = statuses.template
    if variables.empty:
        return template.in_place_of("variable_psi", template.say("no_hold_out_psi"))
    names, figures = list(variables["variable"].unique()), ["psi", "psi_p_value", "points_shift", "unseen_rows"]
    table = side_by_side("variable_drift", {"variable": names}, variables, figures, template)
    found = [
        {
            f"{sample}_{figure}": statuses.at(checks, Place(sample, "", name))
            for sample in variables["sample"].unique()
            for figure, checks in VARIABLE_CHECKS.items()
        }
        for name in names
    ]
    return statuses.shaded(table, found)


def _variables_by_group(
    validation: Measurements, card: Scorecard, segment: str | None, statuses: Statuses
) -> Iterator[Table]:
    by_segment = validation.segment_stability
    if len(by_segment) and len(card.variables) > 1:  # the segment's own column is bound to differ between segments
        by_segment = by_segment[by_segment["variable"] != segment]
    for key, table, across, figure in (
        ("shift_by_period", validation.period_stability, "period", "points_shift"),
        ("psi_by_segment", by_segment, "segment", "psi"),
        ("psi_by_period", validation.period_stability, "period", "psi"),
    ):
        for sample in table.loc[~repeats_development(table), "sample"].unique():
            grids = variable_grids(key, table[table["sample"] == sample], across, figure, statuses, sample)
            yield from unprinted(grids, statuses.template) if key == "psi_by_period" else grids
