"""Putting the responses and sign-offs of an earlier workbook into the sheets that replace it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from scorecard_kit.render.excel.formats import resolve
from scorecard_kit.render.excel.stamp import digest
from scorecard_kit.render.excel.typed_entries import (
    CARD_COLUMNS,
    SIGNED_PROPERTY,
    FindingRow,
    SignOff,
    TypedEntries,
    signatures_digest,
)
from scorecard_kit.report.document import Sheet, Table
from scorecard_kit.report.template import Template

# What tells two findings of one check and variable apart: a sample, a period such as 2024-03, or a quoted name.
_SUBJECT = re.compile(
    r"(?<=[Tt]he )test\b|out-of-time|(?<![\d.,])(?:19|20)\d\d(?:-?[QHW]\d+|(?:-\d\d)*)\b|(?<!\w)'[^']*'"
)
_FIGURE = re.compile(r"[-+]?\d[\d,.]*(?:e[-+]?\d+)?")
Likeness = Callable[[FindingRow], Hashable]


def _same_words(row: FindingRow) -> Hashable:
    return row.check, row.variable, row.message


def _same_subject(row: FindingRow) -> Hashable:
    return row.check, row.variable, frozenset(_SUBJECT.findall(str(row.message)))


def _same_but_for_figures(row: FindingRow) -> Hashable:
    return _same_subject(row), _FIGURE.sub("#", str(row.message))


def carry_over(typed: TypedEntries, sheets: Sequence[Sheet], template: Template) -> tuple[list[Sheet], dict[str, str]]:
    """The sheets with what was typed, and the document properties that go with them.

    Whatever has no place in them any more gets a sheet of its own.
    """
    if not typed.has_any:
        return list(sheets), {}
    tables = {block.name: block for sheet in sheets for block in sheet.blocks if isinstance(block, Table)}
    findings, left_responses = _place_responses(typed, tables.get("findings"))
    sign_offs, left_sign_offs = _place_sign_offs(typed, tables.get("sign_offs"))

    filled, properties = {}, {}
    if findings:
        filled["findings"] = findings
    if sign_offs:
        filled["sign_offs"] = sign_offs
    if signed := [row for row in (*typed.sign_offs, *typed.earlier_sign_offs) if row.is_signed]:
        properties[SIGNED_PROPERTY] = f"{signatures_digest(signed)}:{typed.signed_card}"
        if sign_offs and typed.signed_card != _card_digest(tables.get("points")):
            note = f"{sign_offs.note} {template.say('signed_another_card')}".strip()
            filled["sign_offs"] = replace(sign_offs, note=note)
    carried = [_with_tables(sheet, filled) for sheet in sheets]

    if left_responses or left_sign_offs:
        own_sheet = _earlier_entries(left_responses, left_sign_offs, template)
        place = next((place for place, sheet in enumerate(carried) if findings in sheet.blocks), None)
        if place is None:
            return [*carried, own_sheet], properties
        pointer = template.say("responses_moved", sheet=own_sheet.name)
        carried[place] = replace(carried[place], intro=f"{carried[place].intro} {pointer}".strip())
        carried.insert(place + 1, own_sheet)
    return carried, properties


def _as_shown(table: Table) -> list[list[object]]:
    return [[resolve(value, "label")[0] for value in row] for row in table.rows]


def _card_digest(points: Table | None) -> str:
    if points is None:
        return digest([])
    places = [place for place, column in enumerate(points.columns) if column.key in CARD_COLUMNS]
    return digest([row[place] for place in places] for row in _as_shown(points))


def _place_responses(typed: TypedEntries, table: Table | None) -> tuple[Table | None, list[FindingRow]]:
    """The findings with their responses, and the responses that are left."""
    unanswered = dict(enumerate(FindingRow(*row) for row in _as_shown(table))) if table else {}
    responses, left = {}, []
    # A response that was set aside returns only to a finding with its own wording.
    for rows, likenesses in (
        (typed.findings, (_same_words, _same_but_for_figures, _same_subject)),
        (typed.earlier_responses, (_same_words, _same_but_for_figures)),
    ):
        old = dict(enumerate(rows))
        for old_place, new_place in _pairs(old, unanswered, likenesses).items():
            if (response := old.pop(old_place).response) is not None:
                responses[new_place] = response
                del unanswered[new_place]
        left += [row for row in old.values() if row.response is not None]
    if table:
        table = replace(table, rows=[(*row[:-1], responses.get(place)) for place, row in enumerate(table.rows)])
    return table, left


def _pairs(
    old: Mapping[int, FindingRow], new: Mapping[int, FindingRow], likenesses: Sequence[Likeness]
) -> dict[int, int]:
    """The new place of each old finding, by the closest likeness first. Where there is a choice, none is made."""
    pairs: dict[int, int] = {}
    for likeness in likenesses:
        before, after, taken = defaultdict(list), defaultdict(list), set(pairs.values())
        for place, row in old.items():
            if place not in pairs:
                before[likeness(row)].append(place)
        for place, row in new.items():
            if place not in taken:
                after[likeness(row)].append(place)
        for key, places in before.items():
            if likeness is _same_words or len(places) == len(after[key]) == 1:
                pairs.update(zip(places, after[key], strict=False))
    return pairs


def _place_sign_offs(typed: TypedEntries, table: Table | None) -> tuple[Table | None, list[SignOff]]:
    """The sign-offs by role, and those that are left."""
    rows = [SignOff(*row) for row in _as_shown(table)] if table else []
    left = []
    for signed in (row for row in (*typed.sign_offs, *typed.earlier_sign_offs) if row.is_signed):
        free = [place for place, row in enumerate(rows) if row.role == signed.role and not row.is_signed]
        if free:
            rows[free[0]] = signed
        else:
            left.append(signed)
    return replace(table, rows=rows) if table else None, left


def _with_tables(sheet: Sheet, tables: Mapping[str, Table]) -> Sheet:
    blocks = [tables.get(block.name, block) if isinstance(block, Table) else block for block in sheet.blocks]
    return replace(sheet, blocks=blocks, main=sheet.main and tables.get(sheet.main.name, sheet.main))


def _earlier_entries(responses: Sequence[FindingRow], sign_offs: Sequence[SignOff], template: Template) -> Sheet:
    blocks = []
    for name, rows, fields in (
        ("earlier_responses", responses, FindingRow._fields),
        ("earlier_sign_offs", sign_offs, SignOff._fields),
    ):
        if rows:
            # The rows are in the reader's words already, so the template gives only the headings.
            kinds = {"status": "word"} | dict.fromkeys(SignOff._fields[1:], "entry")
            blocks.append(replace(template.table(name, pd.DataFrame(columns=fields), kinds=kinds), rows=rows))
    return template.sheet("earlier_entries", blocks)
