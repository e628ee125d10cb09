"""The Calculator sheet, which scores a typed applicant by formulas alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.binned_rows import BinnedRows
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import DERIVED_CODES
from scorecard_kit.report.calculator_inputs import entries_for, raw_columns
from scorecard_kit.report.calculator_result import WORKING, reasons_table, result_headlines, result_table, wording_of
from scorecard_kit.report.calculator_values import CellValue, in_a_cell
from scorecard_kit.report.calculator_working import WorkingTables
from scorecard_kit.report.document import Block, Cells, Formula, Section, Styled, Table
from scorecard_kit.report.exact_formulas import exact_number, fits_a_cell
from scorecard_kit.report.formulas import quoted
from scorecard_kit.report.lookup import Lookup, LookupRow
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.final_card import master_scale_table
from scorecard_kit.report.template import Template

_KINDS = {"baseline": "one", "points_lost": "one", "reason_rank": "integer", "lookup_row": "integer"}


@section("calculator")
def calculator(template: Template, scorecard: Scorecard) -> Section:
    lookups, lookup_rows = _lookups(scorecard, template)
    entries = entries_for(scorecard, lookups)
    applicant = {name: entry.value for name, entry in entries.items()}
    working = WorkingTables(scorecard, applicant, template)
    values = {
        name: working.result(name) if name in scorecard.derivations else in_a_cell(applicant[name]) for name in lookups
    }
    row_numbers = {name: lookup.row_of(values[name]) for name, lookup in lookups.items()}
    found = {name: lookup_rows[number - 1] for name, number in row_numbers.items()}
    scored, reasons = _scored(scorecard, found)

    rows = _variables(scorecard, lookup_rows, found, reasons or [], template)
    inputs: list[Table] = []
    steps: list[Table] = []
    if scorecard.derivations:  # the raw columns are typed in a table of their own
        rows["value"] = pd.Series([working.variable(name, lookups[name]) for name in lookups])
        variables = template.table("calculator_points", rows, kinds=_KINDS | {"value": "label"})
        typed, choices = raw_columns(scorecard, entries, template)
        inputs, steps = [typed, variables, _expressions(scorecard, template)], [*working.tables(), *choices]
    else:
        rows["value"] = pd.Series([entries[name] for name in lookups])
        variables = template.table(
            "calculator", rows, kinds=_KINDS | {"value": "entry"}, widest={"value": 20, "bin": 28}
        )
        inputs = [variables]

    result = result_table(scorecard, variables.name, scored, template)
    blocks: list[Block | None] = [
        result_headlines(scorecard, result, template),
        reasons_table(scorecard, variables.name, reasons, template),
        *inputs,
        master_scale_table(scorecard, template),
        result,
        _working_table(scorecard, lookups, working, values, row_numbers, variables.name, template),
        *steps,
        template.table("lookup", pd.DataFrame(lookup_rows).drop(columns="place"), grouped=True, printed=False),
    ]
    return template.section("calculator", blocks, portrait=True, locked=True, workbook_only=True)


def _lookups(card: Scorecard, template: Template) -> tuple[dict[str, Lookup], list[dict[str, Any]]]:
    """Each variable's lookup, and the rows of their table. A row's `place` is its bin, or None if it is refused."""
    lookups: dict[str, Lookup] = {}
    rows: list[dict[str, Any]] = []
    for name, characteristic in card.characteristics.items():
        lookups[name] = Lookup(_with_named_codes(characteristic), first=len(rows))
        labels = template.bin_labels(characteristic.bins, exact=True)
        for row in lookups[name].rows:
            is_refused = row.bin is not None and card.unseen_policy == "error" and characteristic.by_policy[row.bin]
            place = None if is_refused else row.bin
            rows.append(
                {
                    "variable": name,
                    "key": _key(characteristic, row),
                    "bin": template.say("two_levels") if row.bin is None else labels[row.bin],
                    "points": template.say("refused") if place is None else characteristic.points[place],
                    "number": len(rows) + 1,
                    "place": place,
                }
            )
    return lookups, rows


def _with_named_codes(characteristic: Characteristic) -> Characteristic:
    """On the sheet a derived variable is the words "Zero divisor", and not the number that stands for them."""
    bins = characteristic.bins
    if not bins.derivation:
        return characteristic
    names = tuple(DERIVED_CODES.get(code, code) for code in bins.special_codes)
    return replace(characteristic, bins=replace(bins, special_codes=names))


def _key(characteristic: Characteristic, row: LookupRow) -> Styled:
    if characteristic.bins.derivation and isinstance(row.key, float) and not fits_a_cell(row.key):
        return Styled(Formula(lambda cells: exact_number(row.key), result=row.key), "label")
    return Styled(row.key, "label")


def _scored(card: Scorecard, found: Mapping[str, Mapping[str, Any]]) -> tuple[dict[str, Any] | None, list[str] | None]:
    """Python's score for the applicant, and the variables that are reasons. None if a value is refused."""
    if any(row["place"] is None for row in found.values()):
        return None, None
    by_name = card.with_reasons(dict.fromkeys(found, ""))
    rows = BinnedRows(by_name, pd.DataFrame(index=[0]), {name: np.array([row["place"]]) for name, row in found.items()})
    scored = {str(key): column.iloc[0] for key, column in rows.scores(points=False, unseen=False).items()}
    return scored, rows.reasons(len(found), None).filter(like="reason_").iloc[0].dropna().tolist()


def _variables(
    card: Scorecard,
    lookup_rows: Sequence[Mapping[str, Any]],
    found: Mapping[str, Mapping[str, Any]],
    reasons: Sequence[str],
    template: Template,
) -> pd.DataFrame:
    """Each variable's row of cells, but for its value. `found` has the applicant's rows of the lookup table."""
    count = len(found)

    def looked_up(key: str, otherwise: str, cells: Cells) -> str:
        row = cells.at("lookup_row", table=WORKING)
        return f"IF({row}=0,{quoted(otherwise)},INDEX({cells.span(key, 0, len(lookup_rows) - 1, 'lookup')},{row}))"

    def points_lost(cells: Cells) -> str:
        points, baseline = cells.at("points"), cells.at("baseline")
        loss = f"{baseline}-{points}" if card.scaling.higher_is_safer else f"{points}-{baseline}"
        return f'IF(ISNUMBER({points}),{loss},"")'

    def rank(cells: Cells) -> str:
        loss, losses = cells.at("points_lost"), cells.span("points_lost", 0, count - 1)
        return f'IF(AND(COUNT({losses})={count},N({loss})>0),1+SUMPRODUCT(--({losses}>{loss})),"")'

    labels: dict[str, list[str]] = {name: [] for name in found}
    for row in lookup_rows:
        labels[row["variable"]].append(row["bin"])
    baselines, ranks, rows = card.ranking_baselines(), {name: rank for rank, name in enumerate(reasons, start=1)}, []
    for name, row in found.items():
        unreadable = template.say("check_inputs" if name in card.derivations else "not_a_number")
        lost = "" if row["place"] is None else card.scaling.sign * (baselines[name] - row["points"])
        longest = max([unreadable, *labels[name]], key=len)
        rows.append(
            {
                "variable": name,
                "value": None,
                "bin": Formula(partial(looked_up, "bin", unreadable), longest, result=row["bin"]),
                "points": Formula(partial(looked_up, "points", ""), result=row["points"]),
                "baseline": baselines[name],
                "points_lost": Formula(points_lost, "-000.0", result=lost),
                "reason_rank": Formula(rank, "00", result=ranks.get(name, "")),
            }
        )
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class _BesideValues:
    """The cells of a table whose rows take their value from the same row of another."""

    cells: Cells
    values: str

    def at(self, key: str, row: int | None = None, table: str | None = None) -> str:
        return self.cells.at(key, row, table or (self.values if key == "value" else None))

    def span(self, key: str, first: int, last: int, table: str | None = None) -> str:
        return self.cells.span(key, first, last, table)


def _working_table(
    card: Scorecard,
    lookups: Mapping[str, Lookup],
    working: WorkingTables,
    values: Mapping[str, CellValue],
    row_numbers: Mapping[str, int],
    variables: str,
    template: Template,
) -> Table:
    def formula(text: Callable[[Cells], str], looks_like: str, result: CellValue) -> Formula:
        return Formula(lambda cells: text(_BesideValues(cells, variables)), looks_like, result=result)

    rows = []
    for name, wording in wording_of(card).items():
        row_number: Callable[[Cells], str] = lookups[name].row_number
        if name in card.derivations:
            row_number = partial(working.unless_refused, name, row_number)
        rows.append(
            {
                "variable": name,
                "as_read": formula(lookups[name].tidied_text, "0" * 10, lookups[name].as_read(values[name])),
                "lookup_row": formula(row_number, "000", row_numbers[name]),
                "wording": wording,
            }
        )
    return template.table(WORKING, pd.DataFrame(rows), kinds=_KINDS, printed=False)


def _expressions(card: Scorecard, template: Template) -> Table:
    rows = [{"variable": name, "expression": each.text} for name, each in card.derivations.items()]
    return template.table("calculator_derived", pd.DataFrame(rows), kinds={"expression": "text"})
