"""What a workbook says of itself to the run that replaces it: its kind, what is signed for, and which finding is which.

Workbooks of releases 0.1.0 and 0.2.0 have no manifest.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from openpyxl import Workbook

from scorecard_kit.render.excel.properties import packed, unpacked
from scorecard_kit.render.excel.stamp import digest
from scorecard_kit.render.formats import resolve, values_of
from scorecard_kit.report.document import Document
from scorecard_kit.report.finding_identity import FindingIdentity

FORMAT_VERSION = 3  # up to 2, a finding was known by its row in the table findings; now by that in findings_all
_PREFIX = "scorecard_kit.manifest."


@dataclass(frozen=True)
class Manifest:
    """`identities` is by the digest of a finding's row, so that the rows may be sorted.

    `cutoff` is as `cutoff_text` gives it, and blank up to version 2.
    """

    kind: str
    signed_for: str
    cutoff: str
    identities: Mapping[str, FindingIdentity]

    @classmethod
    def of(cls, document: Document) -> "Manifest":
        by_row: dict[str, set[FindingIdentity | None]] = defaultdict(set)
        for table in document.tables.values():
            if table.identities and table.name != "findings":  # whose rows are in findings_all too
                written = [place for place, column in enumerate(table.columns) if column.kind != "entry"]
                for row, identity in zip(values_of(table), table.identities, strict=True):
                    by_row[digest([[row[place] for place in written]])].add(identity)
        # Two findings that read the same to the letter cannot be told apart afterwards.
        identities = {row: identity for row, (identity, *others) in by_row.items() if identity and not others}
        return cls(document.kind, signed_for(document), cutoff_text(document.cutoff), identities)

    @classmethod
    def read(cls, book: Workbook) -> "Manifest | None":
        """None if the workbook has none that this release can read."""
        stored = unpacked(book, _PREFIX)
        if stored is None or stored["version"] not in range(1, FORMAT_VERSION + 1):
            return None
        identities = {row: _identity(*fields) for row, fields in stored["identities"].items()}
        return cls(stored["kind"], stored["signed_for"], stored.get("cutoff", ""), identities)

    def as_properties(self) -> dict[str, str]:
        return packed(_PREFIX, {"version": FORMAT_VERSION, **vars(self)})

    def identity_of(self, written: Sequence[Any]) -> FindingIdentity | None:
        """`written` is a finding's row without the cells for typing."""
        return self.identities.get(digest([written]))


def _identity(
    check: str, variable: str, message_key: str, subject: list[str], place: list[str] | None = None
) -> FindingIdentity:
    """Version 1 stored no place."""
    return FindingIdentity(check, variable, message_key, tuple(subject), (place[0], place[1]) if place else None)


def signed_for(document: Document) -> str:
    """A digest of what a sign-off on this document approves."""
    return digest([resolve(value, "label").value for value in row] for row in document.signed_for)


def cutoff_text(cutoff: float | None) -> str:
    return "none" if cutoff is None else f"{cutoff:.12g}"
