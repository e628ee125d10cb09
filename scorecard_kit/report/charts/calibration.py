"""Each grade's bad rate against its PD, on log axes, where a miss at a low PD shows as one at a high PD does."""

import math
from dataclasses import dataclass

import pandas as pd

from scorecard_kit.report.charts.trends import colour_of
from scorecard_kit.report.document import Chart, Mark, Series, Table
from scorecard_kit.report.template import Template
from scorecard_kit.validation.grades import with_bad_rate_intervals


@dataclass(frozen=True, eq=False)
class GradeCharts:
    """A log axis has no zero, so a grade without bads is drawn at the top of its interval, in a series of its own."""

    grades: pd.DataFrame  # with rows and a PD above zero
    names: list[str]  # of all the grades
    template: Template

    @classmethod
    def of(cls, grades: pd.DataFrame, template: Template) -> "GradeCharts":
        rows = with_bad_rate_intervals(grades)
        rows = rows[(rows["pd"] > 0) & rows["bad_rate"].notna()]
        drawn = rows.assign(drawn=rows["bad_rate"].where(rows["bad_rate"] > 0, rows["bad_rate_high"]))
        return cls(drawn, list(grades["grade"].unique()), template)

    def against_pd(self) -> Chart:
        template, rows = self.template, self.grades
        low, high = _decades(pd.concat([rows["pd"], rows["drawn"]]))
        ends = Table.of_data({"x": [low, high], "y": [low, high]})
        series = [*self._points(rows, "pd", low), Series(template.name("perfect"), "x", "y", ends, "reference")]
        percent = "0." + "0" * round(-math.log10(low) - 2) + "%" if low < 0.01 else "0%"
        return Chart(
            template.say("calibration_chart"),
            template.heading("pd"),
            template.heading("bad_rate"),
            series,
            x_range=(low, high),
            y_range=(low, high),
            x_format=percent,
            y_format=percent,
            x_logarithmic=True,
            y_logarithmic=True,
            square=True,
        )

    def as_multiples(self) -> Chart:
        template, rows = self.template, self.grades
        rows = rows.assign(**{key: rows[key] / rows["pd"] for key in ("drawn", "bad_rate_low", "bad_rate_high")})
        low, high = _decades(pd.concat([rows["drawn"], pd.Series([0.5, 2])]))
        return Chart(
            template.say("pd_multiple_chart"),
            template.heading("grade"),
            template.heading("pd_multiple"),
            self._points(rows, "grade", low),
            y_range=(low, high),
            y_format="General",
            y_logarithmic=True,
            marks=[Mark(template.name("perfect"), y=1)],
        )

    def _points(self, rows: pd.DataFrame, x: str, lowest: float) -> list[Series]:
        rows = rows.assign(bad_rate_low=rows["bad_rate_low"].clip(lower=lowest))
        series = []
        for has_bads in (True, False):
            for sample in rows["sample"].unique():
                part = rows[(rows["sample"] == sample) & ((rows["bad_rate"] > 0) == has_bads)]
                if part.empty:
                    continue
                if x == "grade":
                    part = part.set_index("grade").reindex(self.names).reset_index()
                table = Table.of_data(
                    {key: part[key] for key in (x, "drawn", "bad_rate_low", "bad_rate_high", "share")}
                )
                name = self.template.name(sample)
                series.append(
                    Series(
                        name if has_bads else self.template.say("grade_without_bads", sample=name),
                        x,
                        "drawn",
                        table,
                        "points",
                        size="share" if x == "pd" else "",
                        meaning=colour_of(sample),
                        interval=("bad_rate_low", "bad_rate_high"),
                    )
                )
        return series


def _decades(values: pd.Series) -> tuple[float, float]:
    low, high = math.floor(math.log10(values.min())), math.ceil(math.log10(values.max()))
    return 10.0 ** min(low, high - 1), 10.0**high
