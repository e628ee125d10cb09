"""A variable's bins as tables with a chart, which the pack, the review, the bins workbook and the plots share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import LEVELS_IN_A_LABEL
from scorecard_kit.data.samples import DEVELOPMENT
from scorecard_kit.report.charts.variables import bin_chart
from scorecard_kit.report.document import Table
from scorecard_kit.report.formulas import rebuilt_woe_and_iv
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.set_points import set_bins
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_FIGURES = ["count", "share", "goods", "bads", "bad_rate", "woe", "iv", "ks"]
_PRINTED = ["count", "share", "bads", "bad_rate", "woe", "iv"]
_OF_A_HOLD_OUT = ["count", "bad_rate", "woe"]
_AXIS_WIDTH = 85  # in characters
_LINES_OF_A_LABEL = 1.8  # two, of which wrapping wastes a little


def hold_out_bins(validation: Measurements | None, variable: str) -> dict[str, pd.DataFrame]:
    """By sample."""
    if validation is None:
        return {}
    bins = validation.bins[validation.bins["variable"] == variable]
    return {name: bins[bins["sample"] == name] for name in bins["sample"].unique() if name != DEVELOPMENT}


def bin_table(
    variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame], number: int, template: Template, description: str
) -> Table:
    """The table to read, under its chart. `hold_outs` has a row for each of the variable's bins, by sample."""
    shown = _shown(variable, hold_outs)
    labels = template.bin_labels(variable.bins)
    rows = _rows(variable, hold_outs, labels, template)
    own, of_each = _PRINTED, _OF_A_HOLD_OUT
    if len(hold_outs) > 1:  # the page has no room for more
        own, of_each = [figure for figure in own if figure != "bads"], ["count", "bad_rate"]
    beside = {f"{figure}_{sample}": (sample, figure) for sample in hold_outs for figure in of_each}
    groups = {key: template.name(sample) for key, (sample, _) in beside.items()}
    if hold_outs:
        groups |= dict.fromkeys(own, template.name(DEVELOPMENT))
    words = _words_of_note(variable, description, template)
    table = template.table(
        "bins",
        rows[["number", "bin", *own, *beside]],
        fill=words,
        headings={key: template.heading(figure) for key, (_, figure) in beside.items()},
        kinds={key: KINDS[figure] for key, (_, figure) in beside.items()},
        groups=groups,
        total=True,
    )
    chart = bin_chart(
        variable,
        list(hold_outs),
        template,
        numbered=not _fit_the_axis(list(compress(labels, shown))),
        highest_bad_rate=float(np.nanmax(rows.filter(like="bad_rate").to_numpy())),
        shown=shown,
    )
    note = " ".join([table.note, *_remarks(variable, labels, template)])
    return replace(table, name=f"bin_figures_{number}", note=note, chart=chart)


def rebuilding_table(
    variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame], number: int, template: Template
) -> Table:
    """Every figure of the bins, with the formulas that rebuild WoE and IV."""
    shown = _shown(variable, hold_outs)
    figures = ["share", "bad_rate", "woe"] if len(hold_outs) == 1 else ["bad_rate", "woe"]
    beside = {f"{figure}_{sample}": (sample, figure) for sample in hold_outs for figure in figures}
    rows = _rows(variable, hold_outs, template.bin_labels(variable.bins, exact=True), template)
    rows = rows[["number", "bin", *_FIGURES, *beside]].copy()
    stated = {key: rows[key].to_numpy() for key in ("woe", "iv")}
    for key, formulas in rebuilt_woe_and_iv(variable.counts[shown], stated, template).items():
        rows[key] = pd.Series(formulas, dtype=object)
    flags = variable.flags[shown].tolist()
    if any(flags):
        rows["flag"] = [*flags, None]
    headings = {
        key: f"{template.name(sample)} {template.heading(f'{figure}_beside')}"
        for key, (sample, figure) in beside.items()
    }
    table = template.table(
        "bins_rebuilt",
        rows,
        fill={"variable": variable.bins.variable},
        headings=headings,
        kinds={key: KINDS[figure] for key, (_, figure) in beside.items()},
        named=["flag"],
        total=True,
        printed=False,
    )
    return replace(table, name=f"bins_{number}")


def _shown(variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame]) -> np.ndarray:
    in_hold_outs = (bins["rows"].to_numpy() > 0 for bins in hold_outs.values())
    return np.asarray(np.logical_or.reduce([variable.shown, *in_hold_outs]))


def _rows(
    variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame], labels: Sequence[str], template: Template
) -> pd.DataFrame:
    """The bins that are shown, and their total."""
    shown, total, summary = _shown(variable, hold_outs), variable.counts.total, variable.summary()
    own = variable.table(every_bin=True)
    columns = {figure: own[figure].to_numpy() for figure in _FIGURES}
    totals = {figure: getattr(total, figure) for figure in ("count", "goods", "bads", "bad_rate")}
    totals |= {"share": 1.0, "iv": summary["iv"], "ks": summary["ks"]}
    for sample, bins in hold_outs.items():
        columns |= {f"{figure}_{sample}": bins[figure].to_numpy() for figure in ("share", *_OF_A_HOLD_OUT)}
        count = bins["count"].sum()
        totals |= {f"count_{sample}": count, f"share_{sample}": 1.0, f"bad_rate_{sample}": bins["bads"].sum() / count}
    figures = {key: np.append(values[shown], totals.get(key, np.nan)).astype(float) for key, values in columns.items()}
    numbers = [*range(1, shown.sum() + 1), np.nan]
    return pd.DataFrame({"number": numbers, "bin": [*compress(labels, shown), template.name("total")], **figures})


def _fit_the_axis(labels: Sequence[str]) -> bool:
    """Labels that do not would squeeze the plot, so the axis then shows their numbers."""
    room = _AXIS_WIDTH / len(labels)
    longest_word = max(len(word) for label in labels for word in label.split(" "))
    return longest_word <= room and max(map(len, labels)) <= _LINES_OF_A_LABEL * room


def _remarks(variable: BinnedVariable, labels: Sequence[str], template: Template) -> Iterator[str]:
    flagged: dict[str, list[str]] = {}
    for flag, label in compress(zip(variable.flags.tolist(), labels, strict=True), variable.shown):
        if flag:
            flagged.setdefault(flag, []).append(label)
    for flag, bins in flagged.items():
        yield template.say("bins_with_flag", flag=template.name(flag), bins="; ".join(bins))
    yield from set_bins(variable, template)
    if variable.rare_levels:
        yield _rare_levels(variable, template)


def _words_of_note(variable: BinnedVariable, description: str, template: Template) -> dict[str, Any]:
    summary, trend = variable.summary(), ""
    if variable.bins.kind == "numeric":
        trend = " " + template.say("trend", trend=template.name(summary["trend"]).lower())
    return {
        "description": f"{description}\n" if description else "",
        "variable": variable.bins.variable,
        "iv": summary["iv"],
        "gini": summary["gini"],
        "ks": summary["ks"],
        "strength": template.name(summary["strength"]).lower(),
        "solver": template.name(summary["solver"]).lower(),
        "trend": trend,
    }


def _rare_levels(variable: BinnedVariable, template: Template) -> str:
    levels = "; ".join(variable.rare_levels[:LEVELS_IN_A_LABEL])
    if (more := len(variable.rare_levels) - LEVELS_IN_A_LABEL) > 0:
        levels += template.say("more_rare_levels", count=more)
    return template.say("rare_levels", levels=levels)
