"""The responses and sign-offs that people have typed into a workbook."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from openpyxl import Workbook

from scorecard_kit.render.excel.manifest import Manifest
from scorecard_kit.render.excel.record import read_record
from scorecard_kit.render.excel.stamp import digest, named_cells
from scorecard_kit.render.formats import unescaped
from scorecard_kit.report.finding_identity import FindingIdentity

SIGNED_PROPERTY = "scorecard_kit.signed"
_CARD_COLUMNS = ("variable", "bin", "points")
_SIGN_OFFS = ("sign_offs", "earlier_sign_offs")
_EARLIER_COLUMNS = ("check", "variable", "value", "threshold", "status", "message", "response")


class FindingRow(NamedTuple):
    finding_id: Any
    check: Any
    variable: Any
    sample: Any
    value: Any
    threshold: Any
    unit: Any
    status: Any
    message: Any
    next_step: Any
    response: Any

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "FindingRow":
        """From a row of today's sheet, or of one with the earlier columns."""
        if len(cells) == len(cls._fields):
            return cls(*cells)
        return cls(**dict.fromkeys(cls._fields) | dict(zip(_EARLIER_COLUMNS, cells, strict=True)))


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
    "findings": (len(FindingRow._fields), len(_EARLIER_COLUMNS)),
    "earlier_responses": (len(FindingRow._fields), len(_EARLIER_COLUMNS)),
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
    """

    findings: Sequence[ListedFinding] = ()
    earlier_responses: Sequence[ListedFinding] = ()
    sign_offs: Sequence[SignOff] = ()
    signed_for: str = ""

    @property
    def has_any(self) -> bool:
        findings = (*self.findings, *self.earlier_responses)
        return bool(self.sign_offs) or any(finding.row.response is not None for finding in findings)


def read_typed_entries(book: Workbook) -> TypedEntries:
    manifest = Manifest.read(book)

    def findings(table: str) -> list[ListedFinding]:
        rows = _rows(book, table)
        return [ListedFinding(FindingRow.of(row), manifest.identity_of(row) if manifest else None) for row in rows]

    all_roles = [SignOff(*row) for table in _SIGN_OFFS for row in _rows(book, table)]
    signed = [row for row in all_roles if row.is_signed]
    return TypedEntries(
        findings("findings"), findings("earlier_responses"), signed, _signed_for(book, signed, manifest)
    )


def signatures_digest(sign_offs: Sequence[SignOff]) -> str:
    return digest((row.signer, row.signed_on, row.signature) for row in sign_offs)


def _signed_for(book: Workbook, sign_offs: Sequence[SignOff], manifest: Manifest | None) -> str:
    """The workbook's own content, unless the sign-offs are still as they were carried over from another."""
    if SIGNED_PROPERTY in book.custom_doc_props.names:
        signatures, _, signed_for = str(book.custom_doc_props[SIGNED_PROPERTY].value).partition(":")
        if signatures == signatures_digest(sign_offs):
            return signed_for
    if manifest is not None:
        return manifest.signed_for
    keys = (read_record(book) or {}).get("columns", {}).get("points", ())
    return digest(
        [value for key, value in zip(keys, row, strict=False) if key in _CARD_COLUMNS] for row in _body(book, "points")
    )


def _body(book: Workbook, name: str) -> list[list[Any]]:
    """Without the header, which repeats after a page break."""
    rows = [
        [_typed(cell, is_entry=name in _SIGN_OFFS or cell is row[-1]) for cell in row]
        for row in named_cells(book, name)
    ]
    return [row for row in rows if row != rows[0]]


def _rows(book: Workbook, name: str) -> list[list[Any]]:
    return [row for row in _body(book, name) if len(row) in WIDTHS[name]]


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
