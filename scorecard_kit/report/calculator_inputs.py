"""The cells in which the analyst types an applicant, and their own table for a card that has derived variables."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.expressions.tree import Operation
from scorecard_kit.core.expressions.trial_rows import trial_rows
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import as_code, level_key
from scorecard_kit.report.document import Cells, Entry, Table
from scorecard_kit.report.lookup import Lookup
from scorecard_kit.report.template import Template
from scorecard_kit.report.typical_applicant import typical_bins, value_in

_USUAL_DAYS = ("1950-01-01", "2024-12-31")


def entries_for(card: Scorecard, lookups: Mapping[str, Lookup]) -> dict[str, Entry]:
    """The cell of each raw column, with the value of a typical applicant."""
    kinds, wanted = _kinds_of_inputs(card), typical_bins(card)
    entries = {
        name: lookups[name].entry(value_in(characteristic.bins, wanted[name]))
        for name, characteristic in card.characteristics.items()
        if not characteristic.bins.derivation
    }
    for name, entry in entries.items():
        if entry.as_text and kinds.get(name) == "numeric":  # a category whose levels an expression adds up
            entries[name] = Entry(as_code(entry.value, "numeric"), False, entry.choices)
    levels = {name: _levels_of(name, card) for name, kind in kinds.items() if kind == "categorical"}
    start = {name: entry.value for name, entry in entries.items()}
    for name in card.derivations:
        start = _usual_inputs(card.characteristics[name], wanted[name], start, levels) | start
    return {name: entries.get(name) or Entry(start[name], kinds[name] == "categorical") for name in card.columns}


def raw_columns(card: Scorecard, entries: Mapping[str, Entry], template: Template) -> tuple[Table, list[Table]]:
    """Their table, and the table of the levels that its drop-downs offer, if it needs one."""
    choices: list[dict[str, str]] = []
    rows = []
    for name, entry in entries.items():
        if entry.as_text and name not in card.characteristics and (offered := _levels_of(name, card)):
            entry = replace(entry, choices=partial(_choices, len(choices), len(offered)))
            choices += [{"raw_column": name, "level": level} for level in offered]
        rows.append({"raw_column": name, "value": entry, "used_for": _uses(name, card)})
    kinds = {"value": "entry", "used_for": "text"}
    typed = template.table("calculator", pd.DataFrame(rows), kinds=kinds, widest={"value": 20})
    if not choices:
        return typed, []
    return typed, [template.table("calculator_choices", pd.DataFrame(choices), grouped=True, printed=False)]


def _kinds_of_inputs(card: Scorecard) -> dict[str, str]:
    return {each.name: each.kind for derivation in card.derivations.values() for each in derivation.inputs}


def _choices(first: int, count: int, cells: Cells) -> str:
    return cells.span("level", first, first + count - 1, "calculator_choices")


def _uses(column: str, card: Scorecard) -> str:
    variables = card.characteristics.items()
    return ", ".join(name for name, each in variables if any(used.name == column for used in each.bins.inputs))


def _levels_of(column: str, card: Scorecard) -> list[str]:
    """Those that an expression names, and those of a variable into which the column's own text passes."""
    levels: list[str] = []
    for name, derivation in card.derivations.items():
        parts = list(derivation.expression.parts())
        levels += [str(value) for part in parts if part.column == column for value in part.values]
        if any(part.operation is Operation.COLUMN and part.column == column for part in parts):
            given = {part.values[0] for part in parts if part.operation is Operation.CONSTANT}
            levels += [
                level for group in card.characteristics[name].bins.groups for level in group if level not in given
            ]
    return list({level_key(level, card.inputs[column].case_sensitive): level for level in levels}.values())


def _usual_inputs(
    characteristic: Characteristic, wanted: int, settled: Mapping[str, Any], levels: Mapping[str, list[str]]
) -> dict[str, Any]:
    """Plain made-up values that, beside those already settled, give the wanted bin, or else the commonest."""
    bins = characteristic.bins
    assert bins.derivation is not None
    rows, _ = trial_rows(bins.derivation, bins.cuts)
    is_plain = np.ones(len(rows), dtype=bool)
    sizes = []
    for column in bins.inputs:
        if column.name in settled:
            rows[column.name] = settled[column.name]
        elif column.kind == "categorical":
            rows[column.name] = np.resize(np.array(levels[column.name] or [""], dtype=object), len(rows))
        elif column.kind == "date":
            is_plain &= pd.to_datetime(rows[column.name]).between(*_USUAL_DAYS).to_numpy()
        if column.kind == "numeric":
            amounts = pd.to_numeric(rows[column.name], errors="coerce")
            sizes.append(np.log1p(amounts.abs().fillna(0).to_numpy(dtype=float)))
            if column.name not in settled:
                is_plain &= ((amounts > 0) & (amounts % 1 == 0) & ~amounts.isin(column.special_codes)).to_numpy()
    bin_numbers = bins.assign(bins.values_in(rows))
    commonness = np.where(bin_numbers < bins.regular, characteristic.counts.count[bin_numbers], -1)
    spread = np.ptp(sizes, axis=0) if sizes else 0  # amounts of like size look more like an applicant's
    ranked = pd.DataFrame({"plain": is_plain, "wanted": bin_numbers == wanted, "common": commonness, "alike": -spread})
    best = int(ranked.sort_values(list(ranked.columns), ascending=False).index[0])
    return {column.name: rows[column.name].iloc[best] for column in bins.inputs}
