"""The responses and sign-offs that people have typed into a workbook."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from openpyxl import Workbook

from scorecard_kit.render.excel.record import read_record
from scorecard_kit.render.excel.stamp import digest, named_cells

SIGNED_PROPERTY = "scorecard_kit.signed"
CARD_COLUMNS = ("variable", "bin", "points")


class FindingRow(NamedTuple):
    check: Any
    variable: Any
    value: Any
    threshold: Any
    status: Any
    message: Any
    response: Any


class SignOff(NamedTuple):
    role: Any
    signer: Any
    signed_on: Any
    signature: Any

    @property
    def is_signed(self) -> bool:
        return any(value is not None for value in (self.signer, self.signed_on, self.signature))


WIDTHS = {
    "findings": len(FindingRow._fields),
    "earlier_responses": len(FindingRow._fields),
    "sign_offs": len(SignOff._fields),
    "earlier_sign_offs": len(SignOff._fields),
}


@dataclass(frozen=True)
class TypedEntries:
    """`findings` and `sign_offs` have every row, typed in or not. The `earlier_` ones had lost their place already."""

    findings: Sequence[FindingRow] = ()
    earlier_responses: Sequence[FindingRow] = ()
    sign_offs: Sequence[SignOff] = ()
    earlier_sign_offs: Sequence[SignOff] = ()
    signed_card: str = ""  # a digest of the points that the sign-offs were typed beside

    @property
    def has_any(self) -> bool:
        answered = any(row.response is not None for row in (*self.findings, *self.earlier_responses))
        return answered or any(row.is_signed for row in (*self.sign_offs, *self.earlier_sign_offs))


def read_typed_entries(book: Workbook) -> TypedEntries:
    sign_offs = [SignOff(*row) for row in _rows(book, "sign_offs")]
    earlier_sign_offs = [SignOff(*row) for row in _rows(book, "earlier_sign_offs")]
    return TypedEntries(
        [FindingRow(*row) for row in _rows(book, "findings")],
        [FindingRow(*row) for row in _rows(book, "earlier_responses")],
        sign_offs,
        earlier_sign_offs,
        _signed_card(book, [*sign_offs, *earlier_sign_offs]),
    )


def signatures_digest(sign_offs: Sequence[SignOff]) -> str:
    return digest((row.signer, row.signed_on, row.signature) for row in sign_offs)


def _signed_card(book: Workbook, sign_offs: Sequence[SignOff]) -> str:
    """The workbook's own card, unless the sign-offs are as they were carried over from another."""
    for each in book.custom_doc_props:
        if each.name == SIGNED_PROPERTY and each.value.startswith(signatures_digest(sign_offs)):
            return str(each.value.partition(":")[2])
    keys = (read_record(book) or {}).get("columns", {}).get("points", ())
    return digest(
        [value for key, value in zip(keys, row, strict=False) if key in CARD_COLUMNS] for row in _body(book, "points")
    )


def _body(book: Workbook, name: str) -> list[list[Any]]:
    """Without the header, which repeats after a page break."""
    rows = [[_typed(cell) for cell in row] for row in named_cells(book, name)]
    return [row for row in rows if row != rows[0]]


def _rows(book: Workbook, name: str) -> list[list[Any]]:
    return [row for row in _body(book, name) if len(row) == WIDTHS[name]]


def _typed(cell: Any) -> Any:
    """A cell's value. A formula comes as its text, and a link's address is spelled out."""
    value = getattr(cell.value, "text", cell.value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if cell.hyperlink and cell.hyperlink.target and cell.hyperlink.target not in str(value):
        return f"{value} ({cell.hyperlink.target})"
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value * 100:.10g}%"
    return None if isinstance(value, str) and not value.strip() else value
