"""The Calibration sheet."""

import math

import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Chart, Charts, Series, Sheet, Table
from scorecard_kit.report.sections.performance import by_group, by_sample, diagonal
from scorecard_kit.report.template import Template

FIGURES = ["bad_rate", "mean_pd", "calibration_p_value", "brier", "hosmer_lemeshow", "hosmer_lemeshow_p_value"]
FIGURES += ["slope", "intercept", "herfindahl"]


def grade_blocks(grades: pd.DataFrame, template: Template) -> tuple[Charts, list[Table], Table]:
    """The chart, each sample's grades, and the unprinted ends of the diagonal."""
    tables = by_sample("grades", grades, template)
    top = min(math.ceil(max(grades[["bad_rate", "pd"]].max(axis=None), 0.01) * 20) / 20, 1)
    line = diagonal(template, top, "_calibration")
    series = [Series(template.name(name), "pd", "bad_rate", table, "points") for name, table in tables.items()]
    series.append(Series(template.name("perfect"), "x", "y", line, "reference"))
    headings = template.heading("pd"), template.heading("bad_rate")
    chart = Chart(template.say("calibration_chart"), *headings, series, x_range=(0, top), y_range=(0, top))
    return Charts([chart]), list(tables.values()), line


def calibration(results: Results, about: About, template: Template) -> Sheet:
    chart, grades, line = grade_blocks(results.validation.grades, template)
    blocks = [
        template.table("calibration", results.validation.performance[FIGURES].reset_index(), named=["sample"]),
        chart,
        *grades,
        *by_group("calibration", FIGURES, results, template),
        line,
    ]
    origin = template.say("automatic_grades" if results.settings["grades"] is None else "own_grades")
    return template.sheet("calibration", blocks, {"grades": origin}, portrait=True)
