"""The Calibration sheet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.findings import FAIL, WARN, outcomes_look_unfinished
from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.report.charts.calibration import GradeCharts
from scorecard_kit.report.charts.performance import bad_rate_bars, diagonal
from scorecard_kit.report.charts.variables import bad_rate_range
from scorecard_kit.report.document import Answer, Block, Charts, Paragraph, Section, Table
from scorecard_kit.report.score_tables import unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.discrimination import shaded_groups
from scorecard_kit.report.sections.final_card import before_and_after
from scorecard_kit.report.statuses import Statuses, places_of
from scorecard_kit.report.template import Template
from scorecard_kit.validation.grades import with_bad_rate_intervals
from scorecard_kit.validation.measurements import Measurements

FIGURES = [
    *("bad_rate", "mean_pd", "calibration_p_value", "brier", "hosmer_lemeshow", "hosmer_lemeshow_p_value"),
    *("slope", "intercept", "herfindahl"),
]
# A test is printed only where a finding judges it.
OF_WHOLE_SAMPLES = ["hosmer_lemeshow", "hosmer_lemeshow_p_value"]
_OF_GROUPS = [figure for figure in FIGURES if figure not in OF_WHOLE_SAMPLES]
CHECKS_BY_FIGURE = {
    "bad_rate": ["calibration"],
    "slope": ["calibration_slope"],
    "hosmer_lemeshow": ["band_calibration"],
}
CHECKS = (
    *("outcome_window", "calibration", "calibration_slope", "band_calibration", "grade_calibration", "zero_pd"),
    *("default_rate", "grade_order", "grade_separation", "concentration"),
)
_OF_GRADES = [
    *("grade", "lowest_score", "highest_score", "highest_pd", "count", "bads", "pd"),
    *("bad_rate", "bad_rate_low", "bad_rate_high", "pd_multiple", "binomial_p_value"),
]
_KINDS = {"bad_rate_low": "fine_percent", "bad_rate_high": "fine_percent", "pd_multiple": "two"}
_TEXT_OF_ORIGIN = {
    "master_scale": "own_grades",
    "steps": "automatic_grades",
    "column": "grades_of_column",
    "equal_shares": "grades_of_equal_shares",
}


@section("calibration")
def calibration(
    template: Template,
    validation: Measurements,
    settings: Mapping[str, Any],
    findings: pd.DataFrame,
    known_validation: Measurements | None = None,
) -> Section:
    statuses = Statuses.of(findings, template).beside(validation, known_validation)
    if validation.baseline.scorer.has_pd:
        blocks = _tests_of_pds(validation, settings["segment"], statuses)
    else:
        blocks = _bad_rates_alone(validation, statuses)
    return template.section("calibration", blocks, {"grades": _origin_of_grades(validation, template)}, portrait=True)


def tests_by_sample(validation: Measurements, columns: Sequence[str]) -> pd.DataFrame:
    """Without the test of the mean PD where it cannot fail."""
    figures = validation.performance.reset_index()[list(columns)]
    cannot_fail = figures["sample"].isin(validation.level_built_in)
    if "shift_undone" in validation.performance:  # there it is meant to fail
        cannot_fail |= validation.performance["shift_undone"].to_numpy() != 0
    if cannot_fail.all():
        return figures.drop(columns="calibration_p_value")
    return figures.assign(calibration_p_value=figures["calibration_p_value"].mask(cannot_fail))


def _origin_of_grades(validation: Measurements, template: Template) -> str:
    scorer, origin = validation.baseline.scorer, template.say(_TEXT_OF_ORIGIN[validation.grade_origin])
    if scorer.has_pd and scorer.axis.grades:
        return f"{origin} {template.say('pds_of_grades')}"
    if scorer.has_pd and validation.grade_origin == "equal_shares":
        return f"{origin} {template.say('mean_pds_of_grades')}"
    return origin


def _answer(validation: Measurements, statuses: Statuses) -> Answer:
    template, name = statuses.template, validation.performance.index[-1]
    figures = rows_by_name(validation.performance)[name]
    rates = {key: figures[key] for key in ("bad_rate", "mean_pd")}
    sentences = [template.say("level_on_sample", sample=template.name(name).lower(), **rates)]
    if name in validation.level_built_in:
        sentences.append(template.say("level_was_fitted" if name == validation.fitted_on else "level_set_by_split"))
    of_grades = statuses.findings[statuses.findings["check"] == "grade_calibration"]
    elsewhere = of_grades[of_grades["status"].isin([FAIL, WARN])].head(1).query("sample != @name")
    if len(elsewhere):  # the miss that is named must be the one that gives the answer its colour
        sentences.append(template.translated(elsewhere["message"].iloc[0]))
    else:
        sentences.append(widest_miss(validation.grades[validation.grades["sample"] == name], template))
    if outcomes_look_unfinished(statuses.findings):
        sentences.append(template.say("outcomes_first"))
    return statuses.answer(sentences, CHECKS)


def widest_miss(grades: pd.DataFrame, template: Template) -> str:
    """Of the grades whose PD is outside the interval of their bad rate, the one furthest outside. Blank if none is."""
    rows = with_bad_rate_intervals(grades[grades["pd"] > 0])
    outside = np.asarray(np.maximum(rows["bad_rate_low"] / rows["pd"], rows["pd"] / rows["bad_rate_high"]))
    if not (outside > 1).any():
        return ""
    row = rows_of(rows)[int(np.nanargmax(outside))]
    return template.say("widest_miss", **{key: row[key] for key in ("grade", "bad_rate", "pd", "pd_multiple")})


def _target(validation: Measurements, template: Template) -> list[Block]:
    key = "sample_pds" if validation.level_built_in else "pds_without_target"
    return before_and_after(validation, template) or [Paragraph(template.say(key))]


def _tests_of_pds(validation: Measurements, segment: str | None, statuses: Statuses) -> list[Block]:
    template, tests = statuses.template, tests_by_sample(validation, ["sample", *FIGURES])
    return [
        _answer(validation, statuses),
        *_target(validation, template),
        statuses.shade(template.table("calibration", tests, named=["sample"]), places_of(tests), CHECKS_BY_FIGURE),
        *grade_blocks(validation.grades, statuses),
        *shaded_groups("calibration", _OF_GROUPS, CHECKS_BY_FIGURE, validation, segment, statuses),
        *grade_detail(validation.grades, template),
    ]


def grade_detail(grades: pd.DataFrame, template: Template) -> list[Table]:
    """Not printed: both tests of each grade, and the line on which a bad rate equals its PD."""
    tables = template.tables_by_sample("grades", grades.drop(columns="effective_rows"))
    highest = max(float(np.nanmax(grades[["bad_rate", "pd"]].to_numpy())), 0.01)
    top = min(math.ceil(highest * 20) / 20, 1)  # the next 5%
    return [*unprinted(tables.values(), template), diagonal(template, top, "_calibration")]


def grade_blocks(grades: pd.DataFrame, statuses: Statuses) -> list[Block]:
    """The charts, and a table for each sample, the latest first."""
    template, charts = statuses.template, GradeCharts.of(grades, statuses.template)
    blocks: list[Block] = []
    if len(charts.grades):
        blocks += [Charts([charts.against_pd(), charts.as_multiples()]), Paragraph(template.say("grade_intervals"))]
    if at_zero := list(grades.loc[grades["pd"] == 0, "grade"].unique()):
        blocks.append(Paragraph(template.say("grades_not_drawn", grades=template.listed(at_zero))))
    for name in grades["sample"].unique()[::-1]:
        rows = with_bad_rate_intervals(grades[grades["sample"] == name]).filter(_OF_GRADES)
        fill = {"sample": template.name(name).lower()}
        table = template.table("grade_tests", rows, fill=fill, kinds=_KINDS, suffix=f"_{name}")
        found = statuses.of_grades(name, rows["grade"].tolist())
        blocks.append(statuses.shaded(table, [dict.fromkeys(["bad_rate", "pd_multiple"], each) for each in found]))
    return blocks


def _bad_rates_alone(validation: Measurements, statuses: Statuses) -> list[Block]:
    template = statuses.template
    grades = template.tables_by_sample("grades", validation.grades.drop(columns="effective_rows"))
    chart = bad_rate_bars("grade_chart", "grade", grades, template)
    chart = replace(chart, y_range=bad_rate_range(validation.grades["bad_rate"].max()))
    return [statuses.answer([template.say("pds_not_tested")], CHECKS), Charts([chart]), *grades.values()]
