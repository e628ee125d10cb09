"""The Implementation sheet."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.applicants import edge_applicants, expected_scores
from scorecard_kit.core.binned_rows import BinnedRows
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import DERIVED_CODES, number_text
from scorecard_kit.report.calculator_result import REASONS, wording_of
from scorecard_kit.report.document import Section, Styled, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template, continued

_VARIABLES_ACROSS = 12  # in the table for copying
_MOST_ACROSS, _PAGE_WIDTH = 5, 112  # in variables, and in characters
_NARROWEST, _WIDEST = 8, 28
_DIGITS_SHOWN = 10  # by a cell without a number format


class _Column(NamedTuple):
    key: str
    group: str
    heading: str
    kind: str
    cells: list[Any]


@section("implementation")
def implementation(template: Template, scorecard: Scorecard) -> Section:
    applicants = edge_applicants(scorecard, every_level=False)
    scored = expected_scores(scorecard, applicants)
    for_copying = list(_for_copying(scorecard, applicants, scored, template))
    blocks = [
        _results(scorecard, applicants, scored, template),
        _reason_codes(scorecard, template),
        *_values_and_points(scorecard, applicants, scored, for_copying, template),
        *for_copying,
    ]
    return template.section("implementation", blocks, portrait=True)


def _results(card: Scorecard, applicants: pd.DataFrame, scored: pd.DataFrame, template: Template) -> Table:
    rows = scored.filter(["score", "pd", "grade"])
    rows.insert(0, "number", applicants.index + 1)
    if card.cutoff is not None:
        approved = card.approves(scored["score"].to_numpy())
        rows["decision"] = [template.say("approve" if each else "decline") for each in approved]
    coded = card.with_reasons(dict(zip(card.variables, card.reason_codes, strict=True)))
    reasons = BinnedRows.of(coded, applicants).reasons(REASONS, None).filter(like="reason_")
    rows["reasons"] = [", ".join(code for code in row if isinstance(code, str)) for row in reasons.to_numpy()]
    return template.table("expected_results", rows, kinds={"decision": "word"})


def _reason_codes(card: Scorecard, template: Template) -> Table:
    characteristics = card.characteristics.values()
    rows = pd.DataFrame({"code": card.reason_codes, "variable": card.variables})
    rows["mean_points"] = [characteristic.mean_points for characteristic in characteristics]
    if any(characteristic.reason for characteristic in characteristics):
        rows["wording"] = list(wording_of(card).values())
    return template.table("reason_codes", rows, widest={"variable": _WIDEST})


def _values_and_points(
    card: Scorecard, applicants: pd.DataFrame, scored: pd.DataFrame, below: Sequence[Table], template: Template
) -> Iterator[Table]:
    """As many variables to a table as fit across a page. The inputs of derived variables have no points."""
    groups = []
    for place, name in enumerate(dict.fromkeys([*card.columns, *card.variables])):
        if name in card.derivations:
            bins = card.characteristics[name].bins
            values = [DERIVED_CODES.get(value, value) for value in bins.values_in(applicants)]
            kind = "plain" if bins.kind == "numeric" else "label"
        else:
            values, kind = _typed(card, applicants, name)
        group = [_Column(f"value_{place}", name, template.heading("value"), kind, [*map(_in_full, values)])]
        if name in card.characteristics:
            points = scored[f"{name}_points"].tolist()
            group.append(_Column(f"points_{place}", name, template.heading("points"), "plain", points))
        groups.append(group)

    taken = [[_width(card.variables)], *(_widths_of_numbers(table)[1:] for table in below)]
    across = next((count for count in range(_MOST_ACROSS, 1, -1) if _fits(groups, count, taken)), 1)
    for first in range(0, len(groups), across):
        columns = list(chain(*groups[first : first + across]))
        cells = {column.key: pd.Series(column.cells, dtype=object) for column in columns}
        yield template.table(
            "expected_points",
            pd.DataFrame({"number": applicants.index + 1, **cells}),
            fill={"part": first // across + 1, "parts": math.ceil(len(groups) / across)},
            headings={column.key: column.heading for column in columns},
            kinds={column.key: column.kind for column in columns},
            groups={column.key: column.group for column in columns},
            widest={column.key: _WIDEST for column in columns},
            suffix=continued(first),
        )


def _fits(groups: Sequence[Sequence[_Column]], across: int, taken: Sequence[Sequence[int]]) -> bool:
    """The tables share the sheet's columns. `taken` has the widths that other tables need, from the second on."""
    tables = [
        [_width(column.cells) for column in chain(*groups[first : first + across])]
        for first in range(0, len(groups), across)
    ]
    shared = [max(widths) for widths in zip_longest(*tables, *taken, fillvalue=0)]
    return _NARROWEST + sum(shared[: max(map(len, tables))]) <= _PAGE_WIDTH


def _width(cells: Iterable[Any]) -> int:
    longest = max(len(str(cell.value if isinstance(cell, Styled) else cell)) for cell in cells)
    return min(max(longest + 2, _NARROWEST), _WIDEST)


def _widths_of_numbers(table: Table) -> list[int]:
    """A table that is not printed takes room for those alone."""
    columns = zip(table.columns, zip(*table.rows, strict=True), strict=True)
    return [_width(cells) if column.kind == "plain" else 0 for column, cells in columns]


def _typed(card: Scorecard, applicants: pd.DataFrame, name: str) -> tuple[list[Any], str]:
    """A raw column's values, and their kind."""
    column, kind = applicants[name], card.inputs[name].kind
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column.dt.strftime("%Y-%m-%d")
    return column.tolist(), "plain" if kind == "numeric" else "label"


def _in_full(value: Any) -> Any:
    """As text where a cell would round it or show an exponent: a test's last digit decides its bin."""
    if isinstance(value, str) or pd.isna(value):
        return value
    text = format(Decimal(number_text(value)), "f")
    if len(text) <= _DIGITS_SHOWN and not 0 < abs(value) < 1e-4:
        return Styled(value, "plain")
    return Styled(text if len(text) <= _WIDEST else number_text(value), "right")


def _for_copying(
    card: Scorecard, applicants: pd.DataFrame, scored: pd.DataFrame, template: Template
) -> Iterator[Table]:
    """The raw columns under their own names. Many take several tables, of which the last has the scores."""
    count = len(card.columns)
    for places in np.array_split(np.arange(count), math.ceil(count / _VARIABLES_ACROSS)):
        first, last = int(places[0]), int(places[-1])
        frame = pd.DataFrame({"number": applicants.index + 1})
        headings, kinds = {}, {}
        for place in places:
            key, name = f"variable_{place}", card.columns[place]
            values, kinds[key] = _typed(card, applicants, name)
            frame[key] = pd.Series([Styled(value, "label" if isinstance(value, str) else "plain") for value in values])
            headings[key] = name
        if last == count - 1:
            frame = frame.join(scored.filter(["score", "pd", "grade"]))
        fill = {"first": first + 1, "last": last + 1, "count": count}
        yield template.table(
            "applicants", frame, fill=fill, headings=headings, kinds=kinds, suffix=continued(first), printed=False
        )
