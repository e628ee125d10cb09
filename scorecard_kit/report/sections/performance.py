"""The Discrimination sheet."""

import math
from typing import Any

import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Chart, Charts, Paragraph, Series, Sheet, Table
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_FIGURES = [
    "rows",
    "bad_rows",
    "bad_rate",
    "auc",
    "gini",
    "gini_low",
    "gini_high",
    "ks",
    "ks_low",
    "ks_high",
    "divergence",
    "gini_drop_p_value",
]
_GAINS = [
    "band",
    "count",
    "share",
    "goods",
    "bads",
    "bad_rate",
    "mean_pd",
    "cumulative_share",
    "cumulative_goods",
    "cumulative_bads",
    "ks",
    "lift",
]
_SHARES = ["cumulative_share", "cumulative_goods", "cumulative_bads"]


def diagonal(template: Template, top: float = 1.0, suffix: str = "") -> Table:
    ends = pd.DataFrame({"x": [0.0, top], "y": [0.0, top]})
    return template.table("diagonal", ends, kinds={"x": "percent", "y": "percent"}, suffix=suffix, printed=False)


def _curves(validation: Measurements, template: Template) -> dict[str, Table]:
    start = {"score": math.nan} | dict.fromkeys(_SHARES, 0.0)
    return {
        name: template.table(
            "curve",
            pd.DataFrame([start, *points[["score", *_SHARES]].to_dict("records")]),
            fill={"sample": template.name(name)},
            suffix=f"_{name}",
            printed=False,
        )
        for name, points in validation.curves.groupby("sample", sort=False)
    }


def _curve_charts(validation: Measurements, curves: dict[str, Table], chance: Table, template: Template) -> list[Chart]:
    def ranking(title: str, x: str) -> Chart:
        series = [Series(template.name(name), x, "cumulative_bads", table) for name, table in curves.items()]
        series.append(Series(template.name("chance"), "x", "y", chance, "reference"))
        return Chart(
            template.say(title),
            template.heading(x),
            template.heading("cumulative_bads"),
            series,
            x_range=(0, 1),
            y_range=(0, 1),
        )

    name, last = list(curves.items())[-1]
    scores = validation.curves.loc[validation.curves["sample"] == name, "score"]
    step = 10.0 ** math.floor(math.log10(max(scores.max() - scores.min(), 1e-9) / 2))
    separation = Chart(
        template.say("ks_chart", sample=template.name(name).lower()),
        template.heading("score"),
        template.say("at_or_below"),
        [
            Series(template.heading(key), "score", f"cumulative_{key}", last, rows=(1, len(last.rows)))
            for key in ("goods", "bads")
        ],
        x_range=(math.floor(scores.min() / step) * step, (math.floor(scores.max() / step) + 1) * step),
        y_range=(0, 1),
        x_format="General",
    )
    return [ranking("roc_chart", "cumulative_goods"), ranking("cap_chart", "cumulative_share"), separation]


def _distribution(validation: Measurements, template: Template) -> tuple[Table, Chart]:
    table = template.table(
        "distribution", validation.distribution, kinds={"good_share": "percent", "bad_share": "percent"}, printed=False
    )
    series = [Series(template.heading(f"{side}s"), "band", f"{side}_share", table, "bar") for side in ("good", "bad")]
    return table, Chart(
        template.say("distribution_chart"), template.heading("score"), template.heading("share"), series
    )


def by_group(key: str, figures: list[str], results: Results, template: Template) -> list[Block]:
    """These figures by period, and by segment if there is one."""
    periods, segments = results.validation.periods, results.validation.segments
    blocks: list[Block] = [Paragraph(template.say("no_dates"), template["table"][f"{key}_by_period"]["title"])]
    if len(periods):
        blocks = [
            template.table(f"{key}_by_period", periods[["sample", "period", *figures]], named=["sample"], grouped=True)
        ]
    if len(segments):
        table, fill = segments[["sample", "segment", *figures]], {"segment": results.settings["segment"]}
        blocks.append(template.table(f"{key}_by_segment", table, fill=fill, named=["sample"], grouped=True))
    return blocks


def by_sample(key: str, frame: pd.DataFrame, template: Template, **options: Any) -> dict[str, Table]:
    """A table for each sample."""
    return {
        name: template.table(
            key, rows.drop(columns="sample"), fill={"sample": template.name(name).lower()}, suffix=f"_{name}", **options
        )
        for name, rows in frame.groupby("sample", sort=False)
    }


def discrimination(results: Results, about: About, template: Template) -> Sheet:
    validation = results.validation
    curves, chance = _curves(validation, template), diagonal(template)
    gains = by_sample("gains", validation.gains[["sample", *_GAINS]], template)
    histogram, spread = _distribution(validation, template)
    by_band = [Series(template.name(sample), "band", "bad_rate", table, "bar") for sample, table in gains.items()]
    bad_rates = Chart(template.say("band_chart"), template.heading("band"), template.heading("bad_rate"), by_band)
    roc, cap, separation = _curve_charts(validation, curves, chance, template)
    existing = None
    if len(validation.existing):
        existing = template.table(
            "existing",
            validation.existing.reset_index(),
            fill={"column": results.settings["existing_score"]},
            named=["sample"],
        )
    blocks = [
        template.table("performance", validation.performance[_FIGURES].reset_index(), named=["sample"]),
        existing,
        Charts([roc, cap]),
        Charts([separation, bad_rates]),
        Charts([spread]),
        *gains.values(),
        *by_group("performance", [figure for figure in _FIGURES if figure != "auc"], results, template),
        *curves.values(),
        chance,
        histogram,
    ]
    return template.sheet("discrimination", blocks, portrait=True)
