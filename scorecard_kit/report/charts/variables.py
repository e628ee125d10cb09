"""Charts of bins and of selection."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.tables import rows_of
from scorecard_kit.report.document import Chart, HeatMap, Mark, Series, Table
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection

_MOST_BARS = 20


def bad_rate_range(highest: float) -> tuple[float, float] | None:
    """Automatic, unless Excel would then run the axis past 100%."""
    return (0, 1) if highest > 0.8 else None


def bin_chart(
    variable: BinnedVariable,
    hold_outs: Sequence[str],
    template: Template,
    *,
    numbered: bool = False,
    highest_bad_rate: float = 0.0,
    shown: np.ndarray | None = None,
) -> Chart:
    """Shares as bars and bad rates as lines, on the columns of `bin_table`. `numbered` puts numbers on the axis."""
    x = "number" if numbered else "bin"
    shown = variable.shown if shown is None else shown
    ordered = int(shown[: variable.bins.regular].sum()) if variable.bins.kind == "numeric" else 0
    series = [
        Series(template.heading("share"), x, "share", style="bar"),
        Series(template.name("development"), x, "bad_rate", joined=ordered, meaning="development"),
        *(Series(template.name(name), x, f"bad_rate_{name}", joined=ordered, meaning=name) for name in hold_outs),
    ]
    return Chart(
        variable.bins.variable,
        template.heading("bin_number" if numbered else "bin"),
        template.heading("share"),
        series,
        second_title=template.heading("bad_rate"),
        y_range=bad_rate_range(float(variable.counts.share.max())),
        second_range=bad_rate_range(highest_bad_rate),
        detail=template.say("iv_is", iv=variable.iv),
        marks=[Mark(template.say("overall_bad_rate"), y=float(variable.counts.total.bad_rate))],
        top_labels="woe",
        elastic=True,
    )


def ranking_chart(selection: Selection, top: int, template: Template) -> Chart:
    best = selection.table[np.isfinite(selection.table["statistic"])].head(top)
    table = Table.of_data({"variable": best.index, "statistic": best["statistic"], "selected": best["selected"]})
    return Chart(
        template.say("ranking_chart", method=template.name(selection.method)),
        template.heading("variable"),
        template.say("measured_on", measure=template.heading("statistic"), basis=selection.basis),
        [Series("", "variable", "statistic", table, "bar", emphasis="selected")],
        y_format="General",
        horizontal=True,
    )


def correlation_map(matrix: pd.DataFrame, template: Template) -> HeatMap:
    return HeatMap(template.name("correlation"), matrix)


def stepwise_chart(selection: Selection, start: pd.DataFrame, measure: str, template: Template) -> Chart:
    steps = rows_of(selection.steps)
    labels = [f"{'+' if step['action'] == 'enter' else '-'} {step['variable']}" for step in steps]
    values = [start[measure].iloc[0], *(step[measure] for step in steps)]
    table = Table.of_data({"step": [template.name("start"), *labels], measure: values})
    return Chart(
        template.say("stepwise_chart", method=template.name(selection.method)),
        template.heading("step"),
        template.say("measured_on", measure=template.heading(measure), basis=selection.basis),
        [Series("", "step", measure, table)],
        y_format="General",
    )


def gini_by_step_chart(template: Template) -> Chart:
    """On the columns of a run's table of steps."""
    series = [Series("", "step", "gini", meaning="development")]
    title = template.say("gini_by_step_chart")
    return Chart(title, template.heading("step"), template.heading("gini"), series, y_format="0.00")


def contribution_chart(contributions: pd.DataFrame, template: Template) -> Chart:
    largest = contributions["share"].sort_values(ascending=False, kind="stable").head(_MOST_BARS)
    table = Table.of_data({"variable": largest.index, "share": largest})
    title = template.say("contribution_chart")
    if len(largest) < len(contributions):
        title = template.say("largest_contributions_chart", count=len(largest))
    series = [Series("", "variable", "share", table, "bar", meaning="development", labelled=True)]
    return Chart(title, template.heading("variable"), template.heading("deviance_share"), series, horizontal=True)


def benchmark_chart(lowest_gini: float, template: Template) -> Chart:
    """On the columns of the benchmark's table."""
    series = [
        Series(template.say("boosting_chart_card"), "sample", "gini", style="bar", labelled=True),
        Series(
            template.say("boosting_chart_other"),
            "sample",
            "boosting_gini",
            style="bar",
            labelled=True,
            meaning="predicted",
        ),
    ]
    titles = template.say("boosting_chart"), template.heading("sample"), template.heading("gini")
    return Chart(*titles, series, y_range=(0, 1) if lowest_gini >= 0 else None, y_format="0.000")


def lasso_chart(path: pd.DataFrame, chosen_penalty: float, top: int, template: Template) -> Chart:
    """`path` has the coefficients by penalty. The `top` largest are named."""
    named = list(path.iloc[-1].abs().nlargest(top).index)
    keys = {term: f"term_{place}" for place, term in enumerate(path.columns)}
    table = Table.of_data({"penalty": path.index, **{key: path[term] for term, key in keys.items()}})
    series = [Series("", "penalty", key, table, "faint") for term, key in keys.items() if term not in named]
    series += [Series(term, "penalty", keys[term], table) for term in named]
    return Chart(
        template.say("lasso_chart"),
        template.say("penalty_axis"),
        template.say("standardised_coefficient"),
        series,
        x_range=(path.index.min() / 1.3, path.index.max() * 1.3),
        x_format="General",
        y_format="General",
        x_reversed=True,
        x_logarithmic=True,
        marks=[Mark(x=chosen_penalty)],
    )


def components_chart(variance: pd.DataFrame, kept: int, template: Template) -> Chart:
    numbers = range(1, len(variance) + 1)
    table = Table.of_data(
        {
            "number": numbers,
            "share": variance["share"],
            "cumulative_share": variance["cumulative_share"],
            "kept": [number <= kept for number in numbers],
        }
    )
    series = [
        Series("", "number", "share", table, "bar", emphasis="kept"),
        Series(template.heading("cumulative_share"), "number", "cumulative_share", table),
    ]
    x_title, y_title = template.heading("component"), template.heading("variance_share")
    return Chart(template.say("components_chart"), x_title, y_title, series)
