"""A variable's bins as a table with its chart, which the pack, the review, the bins workbook and the plots share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import LEVELS_IN_A_LABEL
from scorecard_kit.core.tables import rows_of
from scorecard_kit.data.samples import DEVELOPMENT
from scorecard_kit.report.charts.variables import bin_chart
from scorecard_kit.report.document import Table
from scorecard_kit.report.formulas import rebuilt_woe_and_iv
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_FIGURES = ["count", "share", "goods", "bads", "bad_rate", "woe", "iv", "ks"]
_LONGEST_AXIS_LABEL = 12  # longer labels would squeeze the plot, so the axis shows their numbers


def hold_out_bins(validation: Measurements | None, variable: str) -> dict[str, pd.DataFrame]:
    """By sample."""
    if validation is None:
        return {}
    bins = validation.bins[validation.bins["variable"] == variable]
    return {name: bins[bins["sample"] == name] for name in bins["sample"].unique() if name != DEVELOPMENT}


def bin_table(
    variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame], number: int, template: Template, description: str
) -> Table:
    """`hold_outs` has a row for each of the variable's bins, by sample."""
    shown = np.logical_or.reduce([variable.shown, *(bins["rows"].to_numpy() > 0 for bins in hold_outs.values())])
    frame = variable.table(every_bin=True)[["bin", *_FIGURES]].copy()
    headings, kinds = {}, {}
    # The page has no room for the shares of two hold-outs.
    figures = ["share", "bad_rate", "woe"] if len(hold_outs) == 1 else ["bad_rate", "woe"]
    for sample, bins in hold_outs.items():
        for figure in figures:
            key = f"{figure}_{sample}"
            frame[key] = bins[figure].to_numpy()
            kinds[key] = KINDS[figure]
            headings[key] = f"{template.name(sample)} {template.heading(f'{figure}_beside')}"
    frame.insert(0, "number", np.cumsum(shown))

    rows = pd.DataFrame([*rows_of(frame[shown]), _totals(variable, hold_outs, template)], columns=frame.columns)
    rows = rows.astype(dict.fromkeys([*_FIGURES, *kinds], float))
    for key, formulas in rebuilt_woe_and_iv(variable.counts[shown], template).items():
        rows[key] = pd.Series(formulas, dtype=object)
    flags = variable.flags[shown].tolist()
    if any(flags):
        rows["flag"] = [*flags, None]

    fill = _words_of_note(variable, description, template)
    table = template.table(
        "bins", rows, fill=fill, headings=headings, kinds=kinds, named=["flag"], suffix=f"_{number}", total=True
    )
    if variable.rare_levels:
        table = replace(table, note=f"{table.note} {_rare_levels(variable, template)}")

    chart = bin_chart(
        variable,
        list(hold_outs),
        template,
        numbered=max(map(len, frame["bin"][shown])) > _LONGEST_AXIS_LABEL,
        highest_bad_rate=float(np.nanmax(rows.filter(like="bad_rate").to_numpy())),
    )
    return replace(table, chart=chart)


def _totals(variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame], template: Template) -> dict[str, Any]:
    total, summary = variable.counts.total, variable.summary()
    totals = {
        "bin": template.name("total"),
        "count": total.count,
        "share": 1.0,
        "goods": total.goods,
        "bads": total.bads,
        "bad_rate": total.bad_rate,
        "iv": summary["iv"],
        "ks": summary["ks"],
    }
    for sample, bins in hold_outs.items():
        totals |= {f"share_{sample}": 1.0, f"bad_rate_{sample}": bins["bads"].sum() / bins["count"].sum()}
    return totals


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
