"""The owners, due dates, responses and sign-offs that people have typed into a workbook."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from openpyxl import Workbook

from scorecard_kit.render.excel.manifest import Manifest, cutoff_text
from scorecard_kit.render.excel.record import read_record
from scorecard_kit.render.excel.stamp import digest, named_cells
from scorecard_kit.render.formats import unescaped
from scorecard_kit.report.finding_identity import FindingIdentity
from scorecard_kit.report.sections.findings import LISTED_COLUMNS, OPEN_COLUMNS, TYPED_COLUMNS

SIGNED_PROPERTY = "scorecard_kit.signed"
_CARD_COLUMNS = ("variable", "bin", "points")
_SIGN_OFFS = ("sign_offs", "earlier_sign_offs")
_COLUMNS_UP_TO_0_2 = ("check", "variable", "value", "threshold", "status", "message", "response")
_COLUMNS_UP_TO_0_4 = (
    *("finding_id", "check", "variable", "sample", "value", "threshold", "unit", "status", "message"),
    *("next_step", "response"),
)
# A pass that was typed beside has its check where an open finding has its evidence.
ANSWERED_COLUMNS = tuple("check" if key == "evidence" else key for key in OPEN_COLUMNS)


class FindingRow(NamedTuple):
    """A finding with what was typed beside it, as the sheet Earlier entries lists it."""

    finding_id: Any
    check: Any
    variable: Any
    sample: Any
    value: Any
    threshold: Any
    unit: Any
    status: Any
    message: Any
    finding_owner: Any
    due_date: Any
    response: Any

    @classmethod
    def of(cls, cells: Mapping[str, Any]) -> "FindingRow":
        return cls(*map(cells.get, cls._fields))

    @property
    def entries(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in TYPED_COLUMNS}

    @property
    def is_answered(self) -> bool:
        return any(value is not None for value in self.entries.values())


class ListedFinding(NamedTuple):
    row: FindingRow
    identity: FindingIdentity | None  # None if it comes from a workbook without a manifest


class SignOff(NamedTuple):
    role: Any
    signer: Any
    signed_on: Any
    signature: Any

    @property
    def is_signed(self) -> bool:
        return any(value is not None for value in (self.signer, self.signed_on, self.signature))


# The tables that people type in, each with the numbers of columns that it has had.
WIDTHS = {
    "findings": (len(OPEN_COLUMNS), len(_COLUMNS_UP_TO_0_4), len(_COLUMNS_UP_TO_0_2)),
    "findings_answered": (len(ANSWERED_COLUMNS),),
    "earlier_responses": (len(FindingRow._fields), len(_COLUMNS_UP_TO_0_4), len(_COLUMNS_UP_TO_0_2)),
    "sign_offs": (len(SignOff._fields),),
    "earlier_sign_offs": (len(SignOff._fields),),
}


@dataclass(frozen=True)
class TypedEntries:
    """What a workbook holds for the next one.

    Attributes:
        findings: Every row, with a response or not.
        earlier_responses: Those that had lost their place already.
        sign_offs: Those that are signed, in place or not.
        signed_for: A digest of the card, or of the validation, that they were typed beside.
        cutoff: That card's; blank if the workbook does not record it.
    """

    findings: Sequence[ListedFinding] = ()
    earlier_responses: Sequence[ListedFinding] = ()
    sign_offs: Sequence[SignOff] = ()
    signed_for: str = ""
    cutoff: str = ""

    @property
    def has_any(self) -> bool:
        findings = (*self.findings, *self.earlier_responses)
        return bool(self.sign_offs) or any(finding.row.is_answered for finding in findings)


def read_typed_entries(book: Workbook) -> TypedEntries:
    manifest = Manifest.read(book)
    findings = _findings_of_today(book, manifest)
    findings += _findings(book, "findings", manifest, _COLUMNS_UP_TO_0_4, _COLUMNS_UP_TO_0_2)
    earlier = _findings(book, "earlier_responses", manifest, FindingRow._fields, _COLUMNS_UP_TO_0_4, _COLUMNS_UP_TO_0_2)
    all_roles = [SignOff(*row) for table in _SIGN_OFFS for row in _body(book, table) if len(row) in WIDTHS[table]]
    signed = [row for row in all_roles if row.is_signed]
    return TypedEntries(findings, earlier, signed, *_signed_for(book, signed, manifest))


def _findings(book: Workbook, table: str, manifest: Manifest | None, *layouts: Sequence[str]) -> list[ListedFinding]:
    """The rows of a table, read by the layout that has as many columns."""
    rows = named_cells(book, table)
    keys = next((layout for layout in layouts if rows and len(layout) == len(rows[0])), None)
    if keys is None:
        return []
    findings = []
    for row in _body(book, table, entries=[place for place, key in enumerate(keys) if key in TYPED_COLUMNS]):
        cells = dict(zip(keys, row, strict=True))
        written = [value for key, value in cells.items() if key not in TYPED_COLUMNS]
        findings.append(ListedFinding(FindingRow.of(cells), manifest.identity_of(written) if manifest else None))
    return findings


def _findings_of_today(book: Workbook, manifest: Manifest | None) -> list[ListedFinding]:
    """The list of every check, with what was typed beside each id. An entry beside no known id keeps its own row."""
    findings = _findings(book, "findings_all", manifest, LISTED_COLUMNS)
    place_of = {finding.row.finding_id: place for place, finding in enumerate(findings)}
    for table, keys in (("findings", OPEN_COLUMNS), ("findings_answered", ANSWERED_COLUMNS)):
        for typed in _findings(book, table, None, keys):
            if not typed.row.is_answered:
                continue
            if (place := place_of.pop(typed.row.finding_id, None)) is None:
                findings.append(typed)
            else:
                findings[place] = findings[place]._replace(row=findings[place].row._replace(**typed.row.entries))
    return findings


def signatures_digest(sign_offs: Sequence[SignOff]) -> str:
    return digest((row.signer, row.signed_on, row.signature) for row in sign_offs)


def _signed_for(book: Workbook, sign_offs: Sequence[SignOff], manifest: Manifest | None) -> tuple[str, str]:
    """The workbook's own card and cut-off, unless the sign-offs are still as they were carried over from another."""
    if SIGNED_PROPERTY in book.custom_doc_props.names:
        signatures, _, approved = str(book.custom_doc_props[SIGNED_PROPERTY].value).partition(":")
        if signatures == signatures_digest(sign_offs):
            signed_for, _, cutoff = approved.partition(":")
            return signed_for, cutoff
    if manifest is not None:
        return manifest.signed_for, manifest.cutoff or _cutoff_on_the_sheet(book)
    card = ([value for key, value in row.items() if key in _CARD_COLUMNS] for row in _recorded_rows(book, "points"))
    return digest(card), ""


def _cutoff_on_the_sheet(book: Workbook) -> str:
    """Of a pack whose manifest does not have it."""
    cutoff = next(iter(_recorded_rows(book, "scaling")), {}).get("cutoff")
    return cutoff_text(cutoff) if isinstance(cutoff, int | float) else ""


def _recorded_rows(book: Workbook, table: str) -> list[dict[str, Any]]:
    keys = (read_record(book) or {}).get("columns", {}).get(table, ())
    return [dict(zip(keys, row, strict=False)) for row in _body(book, table)]


def _body(book: Workbook, name: str, entries: Collection[int] = ()) -> list[list[Any]]:
    """Without the header, which repeats after a page break. `entries` are the places of the columns for typing."""
    rows = [
        [_typed(cell, is_entry=name in _SIGN_OFFS or place in entries) for place, cell in enumerate(row)]
        for row in named_cells(book, name)
    ]
    return [row for row in rows if row != rows[0]]


def _typed(cell: Any, is_entry: bool) -> Any:
    """A cell's value. A formula comes as its text, and a link's address and a typed percentage are spelled out."""
    value = unescaped(getattr(cell.value, "text", cell.value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if cell.hyperlink and cell.hyperlink.target and cell.hyperlink.target not in str(value):
        return f"{value} ({cell.hyperlink.target})"
    if is_entry and isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value * 100:.10g}%"
    return None if isinstance(value, str) and not value.strip() else value
