"""The cells of the workbook in which an analyst edits bins, when it comes back."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import Workbook, load_workbook
from openpyxl.utils.exceptions import InvalidFileException

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.io.workbooks import check_unpacked_size
from scorecard_kit.render.formats import unescaped
from scorecard_kit.report.bin_editing import COLUMNS
from scorecard_kit.report.template import Template, load_template

FORMAT_VERSION = 2
VERSION_PROPERTY = "scorecard_kit.bins"


class Places(NamedTuple):
    """Where each cell of an edited row stands, in words."""

    variable: str
    level: str
    was: str
    now: str
    reason: str


class EditedRow(NamedTuple):
    variable: str
    level: str
    was: str
    now: Any  # text, unless Excel made a number or a date of it
    reason: str
    cells: Places

    @property
    def changed(self) -> bool:
        return level_text(self.now).replace("; ", ";") != self.was.replace("; ", ";")


def is_bin_workbook(path: Path) -> bool:
    """Without loading it, since it may be any large workbook."""
    try:
        with zipfile.ZipFile(path) as package, package.open("docProps/custom.xml") as properties:
            return VERSION_PROPERTY.encode() in properties.read(100_000)
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def read_bin_workbook(path: FilePath) -> dict[str, list[EditedRow]]:
    """The rows of each sheet, by its key. Version 1 has no sheet of points."""
    template, file = load_template(), Path(path).expanduser()
    try:
        check_unpacked_size(file)
        book = load_workbook(file, data_only=True)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, InvalidFileException) as error:
        raise ScorecardError(f"Cannot read {str(path)!r}: {error}. Give a workbook that write_bins wrote.") from error
    properties = book.custom_doc_props
    version = properties[VERSION_PROPERTY].value if VERSION_PROPERTY in properties.names else "1"
    if version not in ("1", str(FORMAT_VERSION)):
        raise ScorecardError(f"{str(path)!r} was written by a later scorecard_kit. Upgrade scorecard_kit.")
    lacks_points = version == "1" and template["sheet"]["edit_points"]["name"] not in book
    keys = [key for key in COLUMNS if not (key == "edit_points" and lacks_points)]
    return {key: list(_edited_rows(book, key, template, path)) for key in keys}


def _edited_rows(book: Workbook, key: str, template: Template, path: FilePath) -> Iterator[EditedRow]:
    title, columns = template["sheet"][key]["name"], COLUMNS[key]
    headings = [template.heading(column) for column in (*columns[:2], *columns[-3:])]
    rows = book[title].iter_rows() if title in book else iter(())
    positions = _positions_in_header(rows, headings)
    if positions is None:
        raise ScorecardError(
            f"{str(path)!r} has no sheet {title!r} with the columns {', '.join(headings)}. Restore them."
        )
    for row in rows:
        cells = [row[position] for position in positions]
        variable, level, was, now, reason = (unescaped(cell.value) for cell in cells)
        if not level_text(variable) and not level_text(now):
            continue
        if isinstance(now, str | None):
            now = level_text(now)
        places = Places(*(f"{Path(path).name!r}, sheet {title!r}, cell {cell.coordinate}" for cell in cells))
        yield EditedRow(level_text(variable), level_text(level), level_text(was), now, level_text(reason), places)


def _positions_in_header(rows: Iterator[Any], headings: Sequence[str]) -> list[int] | None:
    """Uses up the rows as far as the one that has all the headings."""
    for row in rows:
        texts = [cell.value for cell in row]
        if set(headings) <= set(texts):
            return [texts.index(heading) for heading in headings]
    return None
