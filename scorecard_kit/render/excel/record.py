"""The replay record in a pack's document properties, and the pack's cells as they are read back."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.utils.exceptions import InvalidFileException

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.io.workbooks import check_unpacked_size
from scorecard_kit.render.excel.manifest import Manifest
from scorecard_kit.render.excel.properties import packed, unpacked
from scorecard_kit.render.excel.stamp import filled_cells, named_cells
from scorecard_kit.render.formats import unescaped

FORMAT_VERSION = 5
_PREFIX = "scorecard_kit.replay."


@dataclass(frozen=True)
class StoredPack:
    record: dict[str, Any]
    tables: dict[str, list[list[Any]]]  # the cells of each defined name
    addresses: dict[str, list[list[str]]]  # of those cells
    above_tables: dict[str, list[Any]]  # the row above each, where the headings of its groups of columns stand
    texts_by_sheet: dict[str, set[str]]  # of every cell

    @property
    def texts(self) -> set[str]:
        return set().union(*self.texts_by_sheet.values())

    @property
    def is_earlier(self) -> bool:
        return bool(self.record["version"] < FORMAT_VERSION)


def as_properties(record: Mapping[str, Any]) -> dict[str, str]:
    return packed(_PREFIX, record)


def read_record(book: Workbook) -> dict[str, Any] | None:
    """None unless the workbook has a whole one."""
    return unpacked(book, _PREFIX)


def read_pack(path: FilePath) -> StoredPack:
    name, file = repr(str(path)), Path(path).expanduser()
    if file.suffix.lower() == ".docx":
        raise ScorecardError(f"{name} is a Word document, which cannot be replayed. Give the pack's .xlsx workbook.")
    try:
        check_unpacked_size(file)
        book = load_workbook(file)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, InvalidFileException) as error:
        raise ScorecardError(f"Cannot read {name} as a workbook: {error}. Give a pack that to_excel wrote.") from error
    record = _record_to_replay(book, name)
    cells = {key: named_cells(book, key) for key in book.defined_names if key in record["columns"]}
    tables = {key: [list(map(_content, row)) for row in rows] for key, rows in cells.items() if rows}
    addresses = {key: [[cell.coordinate for cell in row] for row in cells[key]] for key in tables}
    above = {key: [_content(cell.offset(row=-1)) for cell in cells[key][0] if cell.row > 1] for key in tables}
    texts = {
        sheet.title: {unescaped(cell.value) for cell in filled_cells(sheet) if isinstance(cell.value, str)}
        for sheet in book.worksheets
    }
    return StoredPack(record, tables, addresses, above, texts)


def _content(cell: Any) -> Any:
    """A formula comes as its text, even if it was saved again as an array formula."""
    return unescaped(getattr(cell.value, "text", cell.value))


def _record_to_replay(book: Workbook, name: str) -> dict[str, Any]:
    manifest, record = Manifest.read(book), read_record(book)
    if manifest is not None and manifest.kind == "validation":
        raise ScorecardError(
            f"{name} was written from validate, which does not know how the score was made, so it cannot be replayed. "
            "Run validate again with the settings on its Reproduction sheet, or give a pack from develop."
        )
    if record is None:
        raise ScorecardError(
            f"{name} has no whole replay record. Give a model-development pack whose document properties were not "
            "removed."
        )
    if record["version"] not in range(1, FORMAT_VERSION + 1):
        raise ScorecardError(
            f"{name} has replay version {record['version']!r}, and this scorecard_kit reads up to {FORMAT_VERSION}. "
            "Upgrade scorecard_kit."
        )
    return record
