"""Charts of a score's discrimination and stability."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.report.charts.trends import lines_by_sample
from scorecard_kit.report.document import Chart, Mark, Series, Table
from scorecard_kit.report.score_tables import band_on_an_axis
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_SHARES = ["cumulative_share", "cumulative_goods", "cumulative_bads"]
_CUSTOMARY_PSI = 0.1


def diagonal(template: Template, top: float = 1.0, suffix: str = "") -> Table:
    ends = pd.DataFrame({"x": [0.0, top], "y": [0.0, top]})
    return template.table("diagonal", ends, kinds={"x": "percent", "y": "percent"}, suffix=suffix, printed=False)


@dataclass(frozen=True, eq=False)
class Curves:
    """The ROC, CAP and KS charts, with the tables that they share. Each curve starts at the riskiest score."""

    validation: Measurements
    template: Template
    by_sample: Mapping[str, Table]
    chance: Table

    @classmethod
    def of(cls, validation: Measurements, template: Template) -> "Curves":
        origin = {"score": math.nan} | dict.fromkeys(_SHARES, 0.0)
        tables = {}
        for name in validation.performance.index:
            frame = pd.DataFrame([origin, *rows_of(_points(validation, name)[["score", *_SHARES]])])
            fill = {"sample": template.name(name)}
            tables[name] = template.table("curve", frame, fill=fill, suffix=f"_{name}", printed=False)
        return cls(validation, template, tables, diagonal(template))

    def roc(self) -> Chart:
        return self._bads_against("cumulative_goods", "roc_chart")

    def cap(self) -> Chart:
        return self._bads_against("cumulative_share", "cap_chart")

    def _bads_against(self, x: str, title: str) -> Chart:
        template, ginis = self.template, self.validation.performance["gini"]
        series = [
            Series(
                template.name(name),
                x,
                "cumulative_bads",
                table,
                detail=template.say("gini_is", gini=ginis[name]),
                meaning=name,
            )
            for name, table in self.by_sample.items()
        ]
        series.append(Series(template.name("chance"), "x", "y", self.chance, "reference"))
        x_title, y_title = template.heading(x), template.heading("cumulative_bads")
        return Chart(template.say(title), x_title, y_title, series, x_range=(0, 1), y_range=(0, 1), square=True)

    def ks(self, sample: str) -> Chart:
        template, axis = self.template, self.validation.baseline.scorer.axis
        after_origin = slice(1, None)
        series = [
            Series(
                template.heading(side),
                "score",
                f"cumulative_{side}",
                self.by_sample[sample],
                rows=after_origin,
                meaning=side,
            )
            for side in ("goods", "bads")
        ]
        chart = Chart(
            template.say("ks_chart", sample=template.name(sample).lower()),
            template.heading("score"),
            template.say("at_or_below"),
            series,
            y_range=(0, 1),
            marks=[self._widest_gap(sample)],
        )
        if axis.grades:
            return chart
        return replace(
            chart,
            x_range=_round_range(_points(self.validation, sample)["score"]),
            x_format="0.0%" if axis.is_pd else "General",
            x_reversed=not axis.higher_is_safer,
        )

    def _widest_gap(self, sample: str) -> Mark:
        figures, axis = rows_by_name(self.validation.performance)[sample], self.validation.baseline.scorer.axis
        scores = self.validation.curves.loc[self.validation.curves["sample"] == sample, "score"]
        widest = rows_of(_points(self.validation, sample))[int((scores - figures["ks_score"]).abs().argmin())]
        score = widest["score"]
        if not axis.grades:
            score = f"{score:.2%}" if axis.is_pd else f"{score:g}"
        label = self.template.say("ks_is", ks=figures["ks"], score=score)
        return Mark(label, x=widest["score"], between=(widest["cumulative_goods"], widest["cumulative_bads"]))


def _points(validation: Measurements, sample: str) -> pd.DataFrame:
    """A sample's curve, with each grade by its name."""
    points, grades = validation.curves[validation.curves["sample"] == sample], validation.baseline.scorer.axis.grades
    if grades:
        return points.assign(score=[grades[int(number) - 1] for number in points["score"]])
    return points


def _round_range(scores: pd.Series) -> tuple[float, float]:
    lowest, highest = scores.min(), scores.max()
    step = 10.0 ** math.floor(math.log10(max(highest - lowest, 1e-9) / 2))
    return math.floor(lowest / step) * step, (math.floor(highest / step) + 1) * step


def distribution_table(validation: Measurements, template: Template) -> Table:
    kinds = {"good_share": "percent", "bad_share": "percent"}
    return template.table("distribution", validation.distribution, kinds=kinds, printed=False)


def distribution_chart(table: Table, template: Template) -> Chart:
    series = [
        _with_plain_bands(Series(template.heading(side), "band", key, table, "bar", meaning=side), template)
        for side, key in (("goods", "good_share"), ("bads", "bad_share"))
    ]
    return Chart(template.say("distribution_chart"), template.heading("score"), template.heading("share"), series)


def bad_rate_bars(title: str, x: str, by_sample: Mapping[str, Table], template: Template) -> Chart:
    """`x` is the column of bands or of grades."""
    series = [
        _with_plain_bands(Series(template.name(name), x, "bad_rate", table, "bar", meaning=name), template)
        for name, table in by_sample.items()
    ]
    return Chart(template.say(title), template.heading(x), template.heading("bad_rate"), series)


def _with_plain_bands(series: Series, template: Template) -> Series:
    labels = series.values(series.x)
    plain = [band_on_an_axis(label, template) for label in labels]
    if series.x != "band" or plain == labels:
        return series
    return replace(series, table=Table.of_data({series.x: plain, series.y: series.values(series.y)}))


def psi_chart(series: Sequence[Series], template: Template, variable: str | None = None) -> Chart:
    """Of the score, or of one variable. Each series has periods and their PSI."""
    return Chart(
        template.say("psi_chart") if variable is None else template.say("variable_psi_chart", variable=variable),
        template.heading("period"),
        template.heading("psi"),
        series,
        y_format="0.000",
        detail=template.say("against_baseline"),
        marks=[Mark(template.say("customary_level"), y=_CUSTOMARY_PSI)],
    )


def psi_lines(periods: pd.DataFrame, template: Template) -> list[Series]:
    """A line for each sample, or one line for the periods of monitoring."""
    if "sample" not in periods:
        table = Table.of_data({"period": periods["period"], "psi": periods["psi"]})
        return [Series(template.heading("psi"), "period", "psi", table)]
    return lines_by_sample(periods, "psi", template)
