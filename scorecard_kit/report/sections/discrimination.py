"""The Discrimination sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.report.charts.performance import Curves, bad_rate_bars, distribution_chart, distribution_table
from scorecard_kit.report.charts.trends import gini_by_period
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Paragraph, Section, Table
from scorecard_kit.report.inferred import development_ginis
from scorecard_kit.report.score_tables import plain_band, repeats_development, side_by_side, unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.statuses import Place, Statuses, places_of
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

GINI_CHECKS = {"gini": ("gini", "gini_drop", "segment_gini")}
_CHECKS = ("gini", "gini_drop", "segment_gini", "existing_score")
_SIZES = ["rows", "bad_rows", "bad_rate"]
_RANKING = ["gini", "gini_low", "gini_high", "ks", "ks_low", "ks_high", "divergence", "gini_drop_p_value"]
_SHOWN = [*_SIZES, "gini", "gini_low", "gini_high", "gini_drop_p_value", "ks"]
_SEPARATION = ["ks", "ks_low", "ks_high", "divergence"]
_GAINS = [
    *("sample", "band", "count", "share", "goods", "bads", "bad_rate", "mean_pd"),
    *("cumulative_share", "cumulative_goods", "cumulative_bads", "ks", "lift"),
]


@section("discrimination")
def discrimination(
    template: Template,
    validation: Measurements,
    settings: Mapping[str, Any],
    findings: pd.DataFrame,
    known_validation: Measurements | None = None,
) -> Section:
    statuses = Statuses.of(findings, template).beside(validation, known_validation)
    curves = Curves.of(validation, template)
    gains = template.tables_by_sample("gains", validation.gains[_GAINS])
    histogram = distribution_table(validation, template)
    figures = with_out_of_fold_row(validation.performance)[[*_SIZES, "auc", *_RANKING]].reset_index()
    if "only_baseline" in template.situations:
        figures = figures.drop(columns="gini_drop_p_value")
    in_full = by_period_and_segment("performance", _SIZES + _RANKING, validation, settings["segment"], template)
    detail = [template.table("performance", figures, named=["sample"]), *in_full.values(), *gains.values()]
    last_sample = validation.performance.index[-1]
    blocks = [
        _answer(validation, statuses),
        Paragraph(ginis) if (ginis := development_ginis(validation, known_validation, template)) else None,
        _by_sample(figures, validation, statuses),
        Charts([_without_ginis(curves.roc()), curves.ks(last_sample)]),
        _over_time(validation, template),
        _against_existing(validation, settings["existing_score"], statuses),
        Charts([bad_rate_bars("band_chart", "band", gains, template)]),
        _gains_side_by_side(validation, template),
        Charts([_without_ginis(curves.cap()), distribution_chart(histogram, template)]),
        template.table("separation", validation.performance[_SEPARATION].reset_index(), named=["sample"]),
        *shaded_groups("gini", _SHOWN, GINI_CHECKS, validation, settings["segment"], statuses),
        *unprinted(detail, template),
        *curves.by_sample.values(),
        curves.chance,
        histogram,
    ]
    return template.section("discrimination", blocks, portrait=True)


def _answer(validation: Measurements, statuses: Statuses) -> Answer:
    template, name = statuses.template, validation.performance.index[-1]
    figures, sample = rows_by_name(validation.performance)[name], template.name(name).lower()
    baseline = validation.baseline
    if name == validation.fitted_on and baseline.gini_out_of_fold is not None:
        sentences = [template.say("ranks_out_of_fold", gini=baseline.gini_out_of_fold, sample=sample)]
    else:
        ranking = {key: figures[key] for key in ("gini", "gini_low", "gini_high", "ks")}
        sentences = [template.say("ranking_on_sample", sample=sample, **ranking)]
    if name != validation.baseline_sample:
        key = "ranked_before" if baseline.gini_out_of_fold is None else "ranked_before_out_of_fold"
        sentences.append(template.say(key, gini=baseline.discrimination["gini"]))
    return statuses.answer(sentences, _CHECKS)


def _without_ginis(chart: Chart) -> Chart:
    """They are in the table above, and would crowd the legend."""
    return replace(chart, series=[replace(series, detail="") for series in chart.series])


def _by_sample(figures: pd.DataFrame, validation: Measurements, statuses: Statuses) -> Table:
    judged = {name: name for name in validation.performance.index}
    if "out_of_fold_row" in set(figures["sample"]):  # the finding is of that Gini, and not of the fitted one
        judged = {"out_of_fold_row" if name == validation.fitted_on else name: name for name in judged}
    places = [Place(judged.get(name, "out_of_fold_row")) for name in figures["sample"]]
    table = statuses.template.table("performance", figures.filter(["sample", *_SHOWN, "auc"]), named=["sample"])
    return statuses.shade(replace(table, name="gini_by_sample"), places, GINI_CHECKS)


def with_out_of_fold_row(performance: pd.DataFrame) -> pd.DataFrame:
    """The Gini that the binning does not flatter comes first, with an interval as wide as that of the fitted one."""
    fitted = performance.dropna(subset="gini_out_of_fold")
    if fitted.empty:
        return performance
    flattery = fitted["gini"] - fitted["gini_out_of_fold"]
    honest = fitted[["gini", "gini_low", "gini_high"]].sub(flattery, axis=0).join(fitted[_SIZES])
    honest = honest.assign(auc=(honest["gini"] + 1) / 2).set_axis(["out_of_fold_row"])
    return pd.concat([honest, performance]).rename_axis("sample")


def _over_time(validation: Measurements, template: Template) -> Charts | None:
    periods = validation.periods[~repeats_development(validation.periods)]
    if len(periods) < 2:
        return None
    return Charts([gini_by_period(periods, validation.baseline.discrimination["gini"], template)])


def _against_existing(validation: Measurements, column: str | None, statuses: Statuses) -> Table | None:
    if validation.existing.empty:
        return None
    rows = validation.existing.reset_index()
    table = statuses.template.table("existing", rows, fill={"column": column}, named=["sample"])
    return statuses.shade(table, places_of(rows), {"difference": ["existing_score"]})


def _gains_side_by_side(validation: Measurements, template: Template) -> Table:
    gains = validation.gains.rename(columns={"cumulative_bads": "bads_so_far"})
    bands = [plain_band(band, template) for band in gains["band"].unique()]
    return side_by_side("band_gains", {"band": bands}, gains, ["share", "bad_rate", "bads_so_far"], template)


def _groups(validation: Measurements, figures: Sequence[str]) -> dict[str, pd.DataFrame]:
    groups = {}
    if len(validation.periods):
        groups["period"] = validation.periods[["sample", "period", *figures]]
    if len(validation.segments):
        # A segment is more alike than the whole book, so a lower Gini there is no drop, and is not tested as one.
        tested = [key for key in figures if key != "gini_drop_p_value"]
        groups["segment"] = validation.segments[["sample", "segment", *tested]]
    return groups


def by_period_and_segment(
    key: str, figures: Sequence[str], validation: Measurements, segment: str | None, template: Template
) -> dict[str, Table]:
    """Under "period" and "segment", as far as there are any."""
    return {
        kind: template.table(f"{key}_by_{kind}", rows, fill={"segment": segment}, named=["sample"], grouped=True)
        for kind, rows in _groups(validation, figures).items()
    }


def shaded_groups(
    key: str,
    figures: Sequence[str],
    checks: Mapping[str, Sequence[str]],
    validation: Measurements,
    segment: str | None,
    statuses: Statuses,
) -> list[Block]:
    """The same for print. `checks` has those that judge each column."""
    template, groups = statuses.template, _groups(validation, figures)
    tables = by_period_and_segment(key, figures, validation, segment, template)
    blocks: list[Block] = [statuses.shade(table, places_of(groups[kind]), checks) for kind, table in tables.items()]
    if "period" not in tables:
        blocks.insert(0, template.in_place_of(f"{key}_by_period", template.say("no_dates")))
    return blocks
