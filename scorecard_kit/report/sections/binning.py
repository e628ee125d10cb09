"""The Binning sheet."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import LEVELS_IN_A_LABEL
from scorecard_kit.core.counts import Counts
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.formats import KINDS
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Cells, Chart, Formula, Paragraph, Series, Sheet, Table
from scorecard_kit.report.sections.rebuilt import agreement, shares, woe_formula
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_BESIDE = ("share", "bad_rate", "woe")
_LONGEST_AXIS_LABEL = 12  # longer labels would squeeze the plot, so the axis shows their numbers


def bin_table(
    variable: BinnedVariable, hold_outs: Mapping[str, pd.DataFrame], number: int, template: Template, description: str
) -> Table:
    """A variable's bins with a chart. `hold_outs` has a row for each of its bins, by sample."""
    name, summary, total = variable.bins.variable, variable.summary(), variable.counts.total
    shown = np.logical_or.reduce([variable.shown, *(bins["rows"].to_numpy() > 0 for bins in hold_outs.values())])
    frame = variable.table(every_bin=True)[["bin", "count", "share", "goods", "bads", "bad_rate", "woe", "iv", "ks"]]
    totals = {
        "bin": template.name("total"),
        "count": total.count,
        "share": 1.0,
        "goods": total.goods,
        "bads": total.bads,
    }
    totals |= {"bad_rate": total.bad_rate, "iv": summary["iv"], "ks": summary["ks"]}
    headings, kinds = {}, {}
    for sample, bins in hold_outs.items():
        for figure in _BESIDE[len(hold_outs) > 1 :]:  # the page has no room for the shares of two
            key = f"{figure}_{sample}"
            frame[key], kinds[key] = bins[figure].to_numpy(), KINDS[figure]
            headings[key] = f"{template.name(sample)} {template.heading(f'{figure}_beside')}"
        totals |= {f"share_{sample}": 1.0, f"bad_rate_{sample}": bins["bads"].sum() / bins["count"].sum()}
    frame["flag"] = variable.flags
    frame.insert(0, "number", np.cumsum(shown))
    rows = pd.DataFrame([*frame[shown].to_dict("records"), totals]).astype(dict.fromkeys(frame.columns[2:-1], float))
    rows = rows[["number", *frame.columns[1:-1]]].assign(
        **_rebuilt(variable.counts[shown], template), flag=rows["flag"]
    )
    rows = rows if frame["flag"][shown].any() else rows.drop(columns="flag")
    words = {key: template.name(summary[key]).lower() for key in ("strength", "trend", "solver")}
    words["trend"] = "" if variable.bins.kind == "categorical" else f" {template.say('trend', trend=words['trend'])}"
    fill = {
        "description": f"{description}\n" * bool(description),
        "variable": name,
        "iv": summary["iv"],
        "gini": summary["gini"],
        "ks": summary["ks"],
        **words,
    }
    table = template.table(
        "bins", rows, fill=fill, headings=headings, kinds=kinds, named=["flag"], suffix=f"_{number}", total=True
    )

    if rare := variable.rare_levels:
        named = "; ".join(rare[:LEVELS_IN_A_LABEL])
        if len(rare) > LEVELS_IN_A_LABEL:
            named += template.say("more_rare_levels", count=len(rare) - LEVELS_IN_A_LABEL)
        table = replace(table, note=f"{table.note} {template.say('rare_levels', levels=named)}")

    x = "bin" if frame["bin"][shown].str.len().max() <= _LONGEST_AXIS_LABEL else "number"
    series = [Series(template.heading("share"), x, "share", style="bar")]
    series += [Series(template.name("development"), x, "bad_rate")]
    series += [Series(template.name(sample), x, f"bad_rate_{sample}") for sample in hold_outs]
    return replace(
        table,
        chart=Chart(
            name,
            template.heading("bin" if x == "bin" else "bin_number"),
            template.heading("share"),
            series,
            template.heading("bad_rate"),
            second_range=(0, 1) if rows.filter(like="bad_rate").max(axis=None) > 0.8 else None,
        ),
    )


def _rebuilt(counts: Counts, template: Template) -> dict[str, list[Formula | None]]:
    last = len(counts) - 1

    def woe(row: int) -> Formula:
        return Formula(lambda cells: woe_formula(cells, 0, last, counts[row], counts.total))

    def same(cells: Cells, key: str) -> str:
        return f"ABS({cells.at(f'{key}_rebuilt')}-{cells.at(key)})<1E-9"

    iv = Formula(lambda cells: f"({'-'.join(shares(cells, 0, last))})*{cells.at('woe_rebuilt')}")
    both = Formula(lambda cells: agreement(f"AND({same(cells, 'woe')},{same(cells, 'iv')})", template), "Yes")
    return {
        "woe_rebuilt": [*map(woe, range(len(counts))), None],
        "iv_rebuilt": [*[iv] * len(counts), Formula(lambda cells: f"SUM({cells.span('iv_rebuilt', 0, last)})")],
        "agrees": [*[both] * len(counts), Formula(lambda cells: agreement(same(cells, "iv"), template), "Yes")],
    }


def override_blocks(binning: Binning, template: Template) -> list[Block]:
    """Each override as a few lines, because its bins and its reason are too long for the columns of the bin tables."""
    title = template["table"]["overrides"]["title"]
    if not binning.override_log:
        return [Paragraph(template.say("no_overrides"), title)]
    log = binning.overrides
    story = [
        template.say("override", reason=reason or template.name("not provided"), before=before, after=after)
        for reason, before, after in log[["reason", "before", "after"]].to_numpy()
    ]
    rows = log.assign(number=log.index + 1)[["number", "variable", "iv_before", "iv_after", "iv_cost"]]
    return [template.table("overrides", rows.assign(reason=story))]


def hold_out_bins(validation: Measurements | None) -> dict[str, dict[str, pd.DataFrame]]:
    """By variable, then by sample."""
    found: dict[str, dict[str, pd.DataFrame]] = {}
    for (name, sample), bins in validation.bins.groupby(["variable", "sample"], sort=False) if validation else ():
        if sample != "development":
            found.setdefault(name, {})[sample] = bins
    return found


def binning(results: Results, about: About, template: Template) -> Sheet:
    bins, blocks = hold_out_bins(results.validation), override_blocks(results.binning, template)
    if gap := results.settings["min_log_odds_gap"]:
        blocks.insert(0, Paragraph(template.say("joined_bins", gap=gap, points=gap * results.scorecard.scaling.factor)))
    for number, name in enumerate(results.scorecard.variables, start=1):
        blocks.append(
            bin_table(results.binning[name], bins.get(name, {}), number, template, about.descriptions.get(name, ""))
        )
    return template.sheet("binning", blocks)
