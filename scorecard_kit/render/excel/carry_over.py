"""Putting what was typed in an earlier workbook into the document that replaces it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.render.excel.earlier_findings import likenesses_of_text
from scorecard_kit.render.excel.manifest import cutoff_text, signed_for
from scorecard_kit.render.excel.typed_entries import (
    ANSWERED_COLUMNS,
    SIGNED_PROPERTY,
    FindingRow,
    ListedFinding,
    SignOff,
    TypedEntries,
    signatures_digest,
)
from scorecard_kit.render.formats import values_of
from scorecard_kit.report.document import Block, Document, Section, Table
from scorecard_kit.report.kinds import KIND_OF_UNIT, in_unit
from scorecard_kit.report.sections.findings import LISTED_COLUMNS, TYPED_COLUMNS, table_of_findings
from scorecard_kit.report.template import Template

_EARLIER_WIDTHS = {"finding_id": 13, "check": 14, "variable": 13, "message": 44, "response": 26}
_LONG_RESPONSE, _ROOM_FOR_RESPONSES = 40, 36  # in characters

# Two findings are alike if it gives them the same value.
Likeness = Callable[[ListedFinding], Hashable]


def carry_over(typed: TypedEntries, document: Document, template: Template) -> Document:
    """The document with what was typed. Whatever has no place in it any more gets a section of its own."""
    if not typed.has_any:
        return document
    entries, left_responses = _place_responses(typed, document.tables.get("findings_all"), template)
    sign_offs, left_sign_offs = _place_sign_offs(typed.sign_offs, document.tables.get("sign_offs"))
    change = _change_since_signing(typed, document, template)
    if sign_offs and len(left_sign_offs) < len(typed.sign_offs):
        sign_offs = _with_note(sign_offs, change)

    filled = {"sign_offs": [sign_offs]} if sign_offs else {}
    if entries:
        filled["findings"] = _with_entries(
            document.tables["findings"], document.tables["findings_all"], entries, template
        )
    sections = [_with_tables(section, filled) for section in document.sections]
    if left_responses or left_sign_offs:
        earlier = _earlier_entries(left_responses, left_sign_offs, change, template)
        sections = _with_earlier_entries(sections, earlier, template)
    return replace(document, sections=sections)


def _change_since_signing(typed: TypedEntries, document: Document, template: Template) -> str:
    if typed.signed_for != signed_for(document):
        return template.say("signed_another_card")
    return template.say("signed_another_cutoff") if typed.cutoff not in ("", cutoff_text(document.cutoff)) else ""


def _with_note(table: Table, note: str) -> Table:
    return replace(table, note=f"{table.note} {note}".strip())


def signed_property(typed: TypedEntries, document: Document) -> dict[str, str]:
    """The document property that remembers what the sign-offs carried over were typed beside."""
    if not typed.sign_offs:
        return {}
    cutoff = typed.cutoff or cutoff_text(document.cutoff)  # so that the next change is noticed
    return {SIGNED_PROPERTY: f"{signatures_digest(typed.sign_offs)}:{typed.signed_for}:{cutoff}"}


def _unchanged(finding: ListedFinding) -> Hashable:
    return finding.identity, finding.row.message


def _same_identity(finding: ListedFinding) -> Hashable:
    return finding.identity


def _same_subject(finding: ListedFinding) -> Hashable:
    """Whatever its message, which may change with its status."""
    return finding.identity and finding.identity._replace(message_key="")


def _anywhere(likeness: Likeness) -> Likeness:
    """For an old finding whose sample and group are known only by its message."""
    return lambda found: likeness(found._replace(identity=found.identity and found.identity._replace(place=None)))


def _place_responses(
    typed: TypedEntries, listed: Table | None, template: Template
) -> tuple[dict[str, dict[str, Any]], list[ListedFinding]]:
    """What was typed by the id of its finding today, and the answered findings that have no place."""
    unanswered = dict(enumerate(_findings_in(listed))) if listed else {}
    entries, left = {}, []
    for findings, likenesses in _rounds_of_matching(typed, is_in_english=not template["translations"]):
        new_place_of = _pairs(findings, unanswered, likenesses)
        for place, finding in enumerate(findings):
            if not finding.row.is_answered:
                continue
            if place in new_place_of:
                entries[unanswered.pop(new_place_of[place]).row.finding_id] = finding.row.entries
            else:
                left.append(finding)
    return entries, left


def _findings_in(listed: Table) -> list[ListedFinding]:
    findings = []
    for row, values, identity in zip(listed.rows, values_of(listed), listed.identities, strict=True):
        cells, message = dict(zip(LISTED_COLUMNS, values, strict=True)), row[listed.position("message")]
        if message == cells["message"]:  # as a `Text` it still knows its bins
            cells["message"] = message
        findings.append(ListedFinding(FindingRow.of(cells), identity))
    return findings


def _with_entries(
    not_passed: Table, listed: Table, entries: Mapping[str, Mapping[str, Any]], template: Template
) -> list[Table]:
    """The open findings with what was typed; and then a table of the passes that were typed beside, if any were."""
    rows, of_passes = [], dict(entries)
    for row in not_passed.rows:
        typed = of_passes.pop(row[not_passed.position("finding_id")], {})
        rows.append((*row[: -len(TYPED_COLUMNS)], *map(typed.get, TYPED_COLUMNS)))
    widest = [column.widest for column in not_passed.columns]
    if any(len(str(typed["response"])) > _LONG_RESPONSE for typed in entries.values()):
        widest[-1] = _ROOM_FOR_RESPONSES
    tables = [replace(not_passed, rows=rows)]
    if of_passes:
        every = (dict(zip(LISTED_COLUMNS, row, strict=True)) for row in listed.rows)
        answered = [{**row, **of_passes[row["finding_id"]]} for row in every if row["finding_id"] in of_passes]
        table = table_of_findings("findings_answered", [], ANSWERED_COLUMNS, template)
        tables.append(replace(table, rows=[[row[key] for key in ANSWERED_COLUMNS] for row in answered]))
    return [_no_wider_than(table, widest) for table in tables]


def _no_wider_than(table: Table, widest: Sequence[float | None]) -> Table:
    columns = [replace(column, widest=width) for column, width in zip(table.columns, widest, strict=True)]
    return replace(table, columns=columns)


def _rounds_of_matching(typed: TypedEntries, is_in_english: bool) -> list[tuple[list[ListedFinding], list[Likeness]]]:
    """Each group of old findings with its likenesses. A response that was set aside returns only to its own message."""

    def rounds(
        findings: Sequence[ListedFinding], by_identity: list[Likeness], by_text: list[Likeness]
    ) -> list[tuple[list[ListedFinding], list[Likeness]]]:
        return [
            ([found for found in findings if found.identity and found.identity.place], by_identity),
            (
                [found for found in findings if found.identity and not found.identity.place],
                list(map(_anywhere, by_identity)),
            ),
            ([found for found in findings if not found.identity], by_text),
        ]

    return [
        *rounds(typed.findings, [_unchanged, _same_identity, _same_subject], likenesses_of_text(is_in_english)),
        *rounds(typed.earlier_responses, [_unchanged, _same_identity], likenesses_of_text(may_be_reworded=False)),
    ]


def _pairs(
    old: Sequence[ListedFinding], new: Mapping[int, ListedFinding], likenesses: Sequence[Likeness]
) -> dict[int, int]:
    """The new place of each old finding, by the closest likeness first. Where there is a choice, none is made."""
    pairs: dict[int, int] = {}
    for likeness in likenesses:
        old_places, new_places = defaultdict(list), defaultdict(list)
        taken = set(pairs.values())
        for place, finding in enumerate(old):
            if place not in pairs:
                old_places[likeness(finding)].append(place)
        for place, finding in new.items():
            if place not in taken:
                new_places[likeness(finding)].append(place)
        for key, places in old_places.items():
            if _are_interchangeable([old[place] for place in places], [new[place] for place in new_places[key]]):
                pairs.update(zip(places, new_places[key], strict=False))
    return pairs


def _are_interchangeable(old: Sequence[ListedFinding], new: Sequence[ListedFinding]) -> bool:
    """Whether alike findings can be paired in any order: there is one on each side, or they all say the same."""
    if len(old) == len(new) == 1:
        return True
    return len({finding.row.message for finding in (*old, *new)}) == len({finding.identity for finding in new}) == 1


def _place_sign_offs(sign_offs: Sequence[SignOff], table: Table | None) -> tuple[Table | None, list[SignOff]]:
    """The sign-offs by role, and those that are left."""
    if table is None:
        return None, list(sign_offs)
    rows, left = [SignOff(*row) for row in values_of(table)], []
    for signed in sign_offs:
        free = [place for place, row in enumerate(rows) if row.role == signed.role and not row.is_signed]
        if free:
            rows[free[0]] = signed
        else:
            left.append(signed)
    return replace(table, rows=rows), left


def _with_tables(section: Section, in_place_of: Mapping[str, Sequence[Table]]) -> Section:
    blocks: list[Block] = []
    for block in section.blocks:
        blocks += in_place_of.get(block.name, [block]) if isinstance(block, Table) else [block]
    return replace(section, blocks=blocks, main=section.main and in_place_of.get(section.main.name, [section.main])[0])


def _earlier_entries(
    responses: Sequence[ListedFinding], sign_offs: Sequence[SignOff], change: str, template: Template
) -> Section:
    """The rows are in the reader's words already, so the template gives only the headings."""
    tables = []
    if responses:
        table = table_of_findings("earlier_responses", [], FindingRow._fields, template)
        table = _no_wider_than(table, [_EARLIER_WIDTHS.get(column.key, column.widest) for column in table.columns])
        unit_called = {template.name(unit): unit for unit in KIND_OF_UNIT}
        rows = [_in_unit(row, unit_called.get(row.unit, "")) for row, _ in responses]
        identities = [finding.identity for finding in responses]
        tables.append(replace(table, rows=rows, identities=identities))
    if sign_offs:
        kinds = dict.fromkeys(SignOff._fields[1:], "entry")
        table = template.table("earlier_sign_offs", pd.DataFrame(columns=SignOff._fields), kinds=kinds)
        tables.append(_with_note(replace(table, rows=sign_offs), change))
    return template.section("earlier_entries", tables)


def _in_unit(row: FindingRow, unit: str) -> FindingRow:
    return row._replace(value=in_unit(row.value, unit), threshold=in_unit(row.threshold, unit))


def _with_earlier_entries(sections: list[Section], entries: Section, template: Template) -> list[Section]:
    """After the findings, which point to it; or else last."""
    for place, section in enumerate(sections):
        if any(table.name == "findings" for table in section.tables):
            intro = f"{section.intro} {template.say('responses_moved', sheet=entries.name)}".strip()
            return [*sections[:place], replace(section, intro=intro), entries, *sections[place + 1 :]]
    return [*sections, entries]
