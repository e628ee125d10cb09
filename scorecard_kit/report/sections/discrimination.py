"""The Discrimination sheet."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit.report.charts.performance import Curves, bad_rate_bars, distribution_chart, distribution_table
from scorecard_kit.report.document import Block, Charts, Section, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_SIZES = ["rows", "bad_rows", "bad_rate"]
_RANKING = ["gini", "gini_low", "gini_high", "ks", "ks_low", "ks_high", "divergence", "gini_drop_p_value"]
_GAINS = [
    *("sample", "band", "count", "share", "goods", "bads", "bad_rate", "mean_pd"),
    *("cumulative_share", "cumulative_goods", "cumulative_bads", "ks", "lift"),
]


@section("discrimination")
def discrimination(template: Template, validation: Measurements, settings: Mapping[str, Any]) -> Section:
    curves = Curves.of(validation, template)
    gains = template.tables_by_sample("gains", validation.gains[_GAINS])
    histogram = distribution_table(validation, template)
    last_sample = validation.performance.index[-1]
    blocks = [
        _by_sample(validation, template),
        _against_existing(validation, settings["existing_score"], template),
        Charts([curves.roc(), curves.cap()]),
        Charts([curves.ks(last_sample), bad_rate_bars("band_chart", "band", gains, template)]),
        Charts([distribution_chart(histogram, template)]),
        *gains.values(),
        *by_period_and_segment("performance", _SIZES + _RANKING, validation, settings["segment"], template),
        *curves.by_sample.values(),
        curves.chance,
        histogram,
    ]
    return template.section("discrimination", blocks, portrait=True)


def _by_sample(validation: Measurements, template: Template) -> Table:
    figures = with_out_of_fold_row(validation.performance)[[*_SIZES, "auc", *_RANKING]]
    if "only_baseline" in template.situations:
        figures = figures.drop(columns="gini_drop_p_value")
    return template.table("performance", figures.reset_index(), named=["sample"])


def with_out_of_fold_row(performance: pd.DataFrame) -> pd.DataFrame:
    """The Gini that the binning does not flatter comes first, with an interval as wide as that of the fitted one."""
    fitted = performance.dropna(subset="gini_out_of_fold")
    if fitted.empty:
        return performance
    flattery = fitted["gini"] - fitted["gini_out_of_fold"]
    honest = fitted[["gini", "gini_low", "gini_high"]].sub(flattery, axis=0).join(fitted[_SIZES])
    honest = honest.assign(auc=(honest["gini"] + 1) / 2).set_axis(["out_of_fold_row"])
    return pd.concat([honest, performance]).rename_axis("sample")


def _against_existing(validation: Measurements, column: str | None, template: Template) -> Table | None:
    if validation.existing.empty:
        return None
    return template.table("existing", validation.existing.reset_index(), fill={"column": column}, named=["sample"])


def by_period_and_segment(
    key: str, figures: Sequence[str], validation: Measurements, segment: str | None, template: Template
) -> list[Block]:
    blocks: list[Block] = []
    if validation.periods.empty:
        blocks.append(template.in_place_of(f"{key}_by_period", template.say("no_dates")))
    else:
        rows = validation.periods[["sample", "period", *figures]]
        blocks.append(template.table(f"{key}_by_period", rows, named=["sample"], grouped=True))
    if not validation.segments.empty:
        # A segment is more alike than the whole book, so a lower Gini there is no drop, and is not tested as one.
        rows = validation.segments[["sample", "segment", *(key for key in figures if key != "gini_drop_p_value")]]
        fill = {"segment": segment}
        blocks.append(template.table(f"{key}_by_segment", rows, fill=fill, named=["sample"], grouped=True))
    return blocks
