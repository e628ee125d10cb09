"""The document in which an analyst edits bins."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.hand_made import merges_of
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.values import number_text
from scorecard_kit.report.bin_tables import bin_table, rebuilding_table
from scorecard_kit.report.document import Document, Entry
from scorecard_kit.report.template import Template

# Each sheet's columns. The last three are what was written, what to edit, and why.
COLUMNS = {
    "edit_cuts": ["variable", "iv", "trend", "was", "cuts", "why"],
    "edit_groups": ["variable", "level", "count", "bad_rate", "was", "group", "why"],
    "edit_merges": ["variable", "level", "count", "bad_rate", "was", "joins", "why"],
    "edit_points": ["variable", "level", "count", "bad_rate", "was", "set_points", "why"],
}


def bins_document(binning: Binning, by_level: Mapping[str, Mapping[str, Counts]], template: Template) -> Document:
    """`by_level` has the counts of each variable's levels and special codes, and under "" of its missing values."""
    names = list(binning.summary.index)
    reasons = {entry.variable: entry.reason for entry in binning.override_log}
    rows: dict[str, list[list[Any]]] = {key: [] for key in COLUMNS}
    for name in names:
        for key, row in _rows_to_edit(binning[name], by_level[name], reasons.get(name, ""), template):
            rows[key].append(row)

    sections = []
    for key, columns in COLUMNS.items():
        frame, kinds = pd.DataFrame(rows[key], columns=columns), dict.fromkeys(columns[-2:], "entry")
        table = template.table(key, frame, kinds=kinds, named=["trend"], grouped=key != "edit_cuts")
        sections.append(template.section(key, [table], main=table, frozen_columns=1))
    tables = [bin_table(binning[name], {}, number, template, "") for number, name in enumerate(names, start=1)]
    tables += [rebuilding_table(binning[name], {}, number, template) for number, name in enumerate(names, start=1)]
    as_they_were = template.section("edit_bins", tables, portrait=True)
    return Document(as_they_were.name, "bins", [*sections, as_they_were])


def _rows_to_edit(
    variable: BinnedVariable, by_level: Mapping[str, Counts], reason: str, template: Template
) -> Iterator[tuple[str, list[Any]]]:
    """Each row with the key of its sheet."""
    bins = variable.bins

    def level_facts(level: str) -> list[Any]:
        counts = by_level[level]
        return [bins.variable, level or template.heading("missing_share"), float(counts.count), float(counts.bad_rate)]

    def entries(as_written: str, why: str) -> list[Any]:
        return [as_written, Entry(as_written, as_text=True), Entry(why, as_text=True)]

    if bins.kind == "numeric":
        cuts = "; ".join(map(number_text, bins.cuts))
        yield "edit_cuts", [bins.variable, variable.iv, variable.trend, *entries(cuts, reason)]
    for number, group in enumerate(bins.groups, start=1):
        for level in group:
            is_first = level == bins.groups[0][0]
            yield "edit_groups", level_facts(level) + entries(str(number), reason if is_first else "")
    for (level, joins), number in zip(merges_of(bins).items(), bins.missing_and_special_bins, strict=True):
        choice = variable.set_points[number]
        yield "edit_merges", level_facts(level) + entries(joins, reason if joins else "")
        yield "edit_points", level_facts(level) + entries(choice, reason if choice else "")
