"""The workbook that lies where a new one is to go: whether it is ours, and what people have added to it."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.utils.exceptions import InvalidFileException

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.storage import FilePath, check_replaceable, check_workbook_path
from scorecard_kit.io.workbooks import check_unpacked_size
from scorecard_kit.render.excel.bin_workbook import is_bin_workbook, read_bin_workbook
from scorecard_kit.render.excel.charts import TITLE_SIZE
from scorecard_kit.render.excel.manifest import Manifest
from scorecard_kit.render.excel.record import read_record
from scorecard_kit.render.excel.rows import FONT_SIZES, TEXT_SIZE
from scorecard_kit.render.excel.stamp import (
    COLUMNS_PROPERTY,
    CREATOR,
    filled_cells,
    headings_digest,
    lasting,
    named_cells,
    read_stamp,
    sheet_digests,
)
from scorecard_kit.render.excel.typed_entries import WIDTHS, TypedEntries, read_typed_entries
from scorecard_kit.report.template import Template, load_template

# Without a manifest, a workbook's kind is known by a table that only it has. Any other is a development pack.
_TABLE_OF = {"review": "verdicts", "monitoring": "monitoring_overall", "screening": "screening_detail"}
_FROZEN_HEADER = re.compile(rb'<pane\b(?=[^>]*ySplit="1")(?=[^>]*state="frozen")')
_EARLIER_FONT_SIZES = (10, 12, 16)  # up to release 0.4.0
_FIRST_CELLS = 10
_SHEET_HEAD_BYTES = 10_000  # a sheet's view comes before its rows
_SHAPE = re.compile(rb"<(?:\w+:)?(?:sp|cxnSp)[ >]")  # a text box, an arrow or the like, which openpyxl passes over
_UNREADABLE = (OSError, LookupError, ValueError, TypeError, SyntaxError, EOFError)
_UNREADABLE_PACKAGE = (zipfile.BadZipFile, zlib.error, InvalidFileException)


def check_workbook(
    path: FilePath, kind: str, template: Template, overwrite: bool, reasons: Collection[str] = ()
) -> TypedEntries:
    """Refuse a path at which someone's work would be lost, and give what is to be carried over from it.

    Args:
        kind: Of the new workbook: "pack", "validation", "review", "monitoring", "screening" or "bins".
        reasons: For overrides, that the new bins workbook will hold too.
    """
    file = check_workbook_path(path)
    book = _open_if_ours(file)
    typed = read_typed_entries(book) if book else TypedEntries()
    same_kind = book is not None and _kind_of(book, file) == kind

    def objection(file: Path) -> str | None:
        if book is None:
            return "it is not a report or a bins workbook that scorecard_kit wrote"
        if typed.has_any and not same_kind:
            return "it is another kind of workbook, and holds responses or sign-offs"
        if is_bin_workbook(file) and _has_edited_bins(file, book, reasons):
            return "it holds edited bins"
        if addition := _additions(book, template):
            return addition
        return "a text box or a shape was added to it" if _has_shapes(file) else None

    check_replaceable(path, objection, overwrite)
    return typed if same_kind else TypedEntries()


def scored_headings(file: Path) -> list[str]:
    """The first row of a workbook of scored rows with the columns that we wrote and no additions; else nothing."""
    try:
        with zipfile.ZipFile(file) as package:
            if any(re.search("comments|drawings/", part) for part in package.namelist()):
                return []
        with warnings.catch_warnings(action="ignore", category=UserWarning), file.open("rb") as content:
            book = load_workbook(content, read_only=True)
            if book.sheetnames != ["Scores"]:
                return []
            headings = ["" if value is None else str(value) for value in next(book["Scores"].values, ())]
            if COLUMNS_PROPERTY in book.custom_doc_props.names:
                return headings if book.custom_doc_props[COLUMNS_PROPERTY].value == headings_digest(headings) else []
            # Release 0.1.0 left no stamp. It wrote through openpyxl, and froze the header.
            with book["Scores"]._get_source() as source:
                is_frozen = _FROZEN_HEADER.search(source.read(_SHEET_HEAD_BYTES))
            return headings if is_frozen and book.properties.creator == "openpyxl" else []
    except (*_UNREADABLE, *_UNREADABLE_PACKAGE):
        return []


def _open_if_ours(file: Path) -> Workbook | None:
    try:
        # The properties come first, since the user's own workbook may be very large.
        with zipfile.ZipFile(file) as package:
            parts = {"docProps/core.xml", "docProps/custom.xml"}.intersection(package.namelist())
            properties = b"".join(package.read(part) for part in parts)
        if not re.search(rf'creator\b[^>]*>{CREATOR}<|name="{CREATOR}\.'.encode(), properties):
            return None
        check_unpacked_size(file)
        with warnings.catch_warnings(action="ignore", category=UserWarning), file.open("rb") as content:
            book = load_workbook(content)
        read_stamp(book)  # with a damaged stamp, nothing can be said about what was changed
    except (*_UNREADABLE, *_UNREADABLE_PACKAGE):
        return None
    return book


def _kind_of(book: Workbook, file: Path) -> str:
    if is_bin_workbook(file):
        return "bins"
    if manifest := Manifest.read(book):
        return manifest.kind
    return next((kind for kind, table in _TABLE_OF.items() if table in book.defined_names), "pack")


def _has_edited_bins(file: Path, book: Workbook, reasons: Collection[str]) -> bool:
    try:
        rows = list(chain(*read_bin_workbook(file).values()))
    except ScorecardError:
        return True  # a sheet or a column is gone, so someone has been at it
    if any(row.changed for row in rows):
        return True
    # A stamp tells a typed reason from one that was written with the bins. Without one, only a known reason is safe.
    return read_stamp(book) is None and any(row.reason and row.reason not in reasons for row in rows)


def _additions(book: Workbook, template: Template) -> str | None:
    """The first thing found that a new workbook would not have."""
    stamp = read_stamp(book)
    written = stamp["sheets"] if stamp else _sheets_that_look_ours(book, template)
    if added := [name for name in book.sheetnames if name not in written]:
        return f"it has sheets that scorecard_kit did not write: {listing(added)}"
    for sheet in book.worksheets:
        if any(not _is_logo(picture) for picture in sheet._images):
            return f"a picture was added to its sheet {sheet.title!r}"
        our_charts = stamp["charts"].get(sheet.title, 0) if stamp else sum(map(_has_our_title, sheet._charts))
        if len(sheet._charts) > our_charts:
            return f"a chart was added to its sheet {sheet.title!r}"
        for cell in filled_cells(sheet):
            if cell.comment:
                return f"it has a comment on sheet {sheet.title!r}, cell {cell.coordinate}"
    if stamp is None:
        return _unstamped_changes(book, template)
    for title, digest_now in sheet_digests(book, stamp["entry_columns"]).items():
        if digest_now != stamp["sheets"][title]:
            return _was_changed(title, _stray_cell(book, book[title]))
    return None


def _was_changed(sheet: str, cell: str | None = None) -> str:
    objection = f"its sheet {sheet!r} was changed after it was written"
    return f"{objection}, in cell {cell}" if cell else objection


def _has_shapes(file: Path) -> bool:
    with zipfile.ZipFile(file) as package:
        return any(_SHAPE.search(package.read(part)) for part in package.namelist() if "drawings/drawing" in part)


def _has_our_title(chart: Any) -> bool:
    """Without a stamp, our charts are known by the size of their titles."""
    text = chart.title and chart.title.tx and chart.title.tx.rich
    runs = [run for paragraph in text.p for run in paragraph.r] if text else []
    return any(run.rPr is not None and run.rPr.sz == 100 * TITLE_SIZE for run in runs)


def _is_logo(picture: Any) -> bool:
    corner = getattr(picture.anchor, "_from", None)
    return corner is not None and (corner.row, corner.col) == (0, 0)


def _stray_cell(book: Workbook, sheet: Any) -> str | None:
    """A value in a cell that we never formatted, which is known by the size of its font."""
    in_tables = {cell for name in (*WIDTHS, "calculator") for cell in chain(*named_cells(book, name))}
    cells = filled_cells(sheet)
    is_of_today = any(cell.font.sz == TEXT_SIZE for cell in cells[:_FIRST_CELLS])
    our_sizes = (TEXT_SIZE, *FONT_SIZES.values()) if is_of_today and read_stamp(book) else _EARLIER_FONT_SIZES
    for cell in cells:
        if cell.font.sz not in our_sizes and cell not in in_tables:
            return str(cell.coordinate)
    return None


def _sheet_names(book: Workbook, template: Template) -> list[tuple[str, str]]:
    """Each key and name that a sheet has in the standard template, the one in use, or the one that made the book."""
    recorded = (read_record(book) or {}).get("template", {}).get("sheet", {})
    return [
        (key, words["name"])
        for sheets in (load_template()["sheet"], template["sheet"], recorded)
        for key, words in sheets.items()
        if "name" in words
    ]


def _sheets_that_look_ours(book: Workbook, template: Template) -> list[str]:
    names = {name for _, name in _sheet_names(book, template)}
    return [sheet.title for sheet in book.worksheets if sheet.title in names and sheet.print_title_rows]


def _is_in_place(book: Workbook, table: str) -> bool:
    """Whether a table for typing in still has its own columns, with nothing to their right."""
    rows = named_cells(book, table)
    if not rows or len(rows[0]) not in WIDTHS[table]:
        return False
    last = rows[-1][-1]
    return all(cell.column <= last.column for cell in filled_cells(last.parent))


def _unstamped_changes(book: Workbook, template: Template) -> str | None:
    """What can be told without a stamp: stray cells, a table for typing in that was rebuilt, and the cover's facts."""
    for sheet in book.worksheets:
        if cell := _stray_cell(book, sheet):
            return _was_changed(sheet.title, cell)
    for key, title in _sheet_names(book, template):
        table = {"findings": "findings", "cover": "sign_offs"}.get(key)
        if table and title in book and not _is_in_place(book, table):
            return _was_changed(title)
    if record := read_record(book):
        blank = record["template"].get("names", {}).get("not provided", load_template().name("not provided"))
        written = {lasting(str(text)) for text in (blank, *record["about"].values())}
        for *_, fact in named_cells(book, "about"):
            if isinstance(fact.value, str) and lasting(fact.value) not in written:
                return _was_changed(fact.parent.title, fact.coordinate)
    return None
