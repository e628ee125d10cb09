"""Charts of a score's figures by period."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from scorecard_kit.data.samples import OUT_OF_TIME
from scorecard_kit.report.document import Chart, Mark, Series, Table
from scorecard_kit.report.template import Template


def colour_of(sample: str) -> str:
    """The meaning of a sample's series. Monitored rows are out of time."""
    return OUT_OF_TIME if sample == "new" else sample


def lines_by_sample(
    periods: pd.DataFrame, figure: str, template: Template, interval: tuple[str, str] | None = None
) -> list[Series]:
    """A line for each sample, over the periods of all."""
    labels, lines = sorted(periods["period"].unique()), []
    for name in periods["sample"].unique():
        rows = periods[periods["sample"] == name].set_index("period").reindex(labels)
        table = Table.of_data({"period": labels, **{key: rows[key] for key in (figure, *(interval or ()))}})
        lines.append(Series(template.name(name), "period", figure, table, meaning=colour_of(name), interval=interval))
    return lines


def gini_by_period(periods: pd.DataFrame, baseline_gini: float, template: Template) -> Chart:
    ends = pd.concat([periods["gini_low"], periods["gini_high"], periods["gini"], pd.Series([0, baseline_gini])])
    return Chart(
        template.say("gini_trend_chart"),
        template.heading("period"),
        template.heading("gini"),
        lines_by_sample(periods, "gini", template, ("gini_low", "gini_high")),
        y_range=(math.floor(ends.min() * 10) / 10, min(math.floor(ends.max() * 10 + 1) / 10, 1)),
        y_format="0.0",
        marks=[Mark(template.say("baseline_gini_mark", gini=baseline_gini), y=baseline_gini)],
    )


def bad_rate_by_period(periods: pd.DataFrame, template: Template) -> Chart:
    """With the mean PD, where there is one."""
    lines = lines_by_sample(periods, "bad_rate", template)
    series = [replace(lines[0], name=template.heading("bad_rate"))] if len(lines) == 1 else lines
    if periods["mean_pd"].notna().any():
        for place, line in enumerate(lines_by_sample(periods, "mean_pd", template)):
            series.append(replace(line, name="" if place else template.heading("mean_pd"), meaning="predicted"))
    x_title, y_title = template.heading("period"), template.heading("bad_rate")
    return Chart(template.say("bad_rate_chart"), x_title, y_title, series, y_format="0.0%")


def against_development(periods: pd.DataFrame, figure: str, before: float, y_format: str, template: Template) -> Chart:
    name = template.heading(figure)
    return Chart(
        template.say("trend_chart", figure=name),
        template.heading("period"),
        name,
        lines_by_sample(periods, figure, template),
        y_format=y_format,
        marks=[Mark(template.name("development"), y=before)],
    )


def with_psi_limits(chart: Chart, limits: Sequence[float], template: Template) -> Chart:
    """With the policy's thresholds of a warning and of a failure, on an axis that holds them."""
    marks = [
        Mark(template.say(key, limit=limit), y=limit)
        for key, limit in zip(("psi_warn_mark", "psi_fail_mark"), limits, strict=True)
        if math.isfinite(limit)
    ]
    values = [value for series in chart.series for value in series.numbers(series.y) if math.isfinite(value)]
    highest = max([0.01, *values, *(mark.y or 0 for mark in marks)])
    step = 0.05 if highest < 0.5 else 0.2
    return replace(chart, marks=marks, y_range=(0, round(math.ceil(1.05 * highest / step) * step, 2)), y_format="0.00")
