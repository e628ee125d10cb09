"""The cells of an Excel sheet."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.names import match_name
from scorecard_kit.io.cells import Cells, ErrorValue, Formula, Merge, Percentage, Row

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 100_000_000
_HEAD_ROWS = 50  # that show whether a sheet holds a table
_LITERALS = re.compile(r'"[^"]*"|\\.')  # in a number format, where % is only a letter


@dataclass(frozen=True)
class _Sheet:
    rows: Iterator[Row]
    is_visible: bool
    merges: list[Merge]  # complete once the rows are read


def check_unpacked_size(file: Path) -> None:
    with zipfile.ZipFile(file) as archive:
        size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise ScorecardError(
            f"{file.name!r} unpacks to {size / 1e9:,.1f} GB, and the limit is {MAX_UNPACKED_BYTES / 1e9:g}. Save it "
            "as CSV or Parquet."
        )


def sheet_cells(file: Path, sheet: str | None) -> Cells:
    """Of the sheet named, or of the only visible one with a table."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and extensions, which we do not read
        if file.suffix.lower() == ".xls":
            return _pick(_xls_sheets(file), file, sheet)
        from openpyxl import load_workbook

        check_unpacked_size(file)
        book = load_workbook(file, read_only=True, data_only=True)
        try:
            never_calculated = _asks_to_be_calculated(file)
            sheets = {worksheet.title: _xlsx_sheet(worksheet, never_calculated) for worksheet in book.worksheets}
            return _pick(sheets, file, sheet)
        finally:
            book.close()


def _asks_to_be_calculated(file: Path) -> bool:
    """Programs that write formulas without calculating them say so, and store 0. openpyxl reports it of every file."""
    with zipfile.ZipFile(file) as archive:
        parts = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
        return any(re.search(rb'fullCalcOnLoad="(?:1|true)"', part) for part in parts)


def _xlsx_sheet(sheet: Any, never_calculated: bool) -> _Sheet:
    """Through the parser behind openpyxl's read-only sheets, which themselves hide formulas and merged cells."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    book = sheet.parent
    merges: list[Merge] = []

    @cache
    def shows_percent(style: int) -> bool:
        return _is_percent_format(ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format)

    class Parser(WorkSheetParser):  # type: ignore[misc]  # openpyxl has no types
        def parse_cell(self, element: Any) -> tuple[int, Any]:
            cell = super().parse_cell(element)
            formula = element.find(FORMULA_TAG)
            value = cell["value"]
            is_unstored = (value is None and element.get("t") != "str") or (never_calculated and value == 0)
            if formula is not None and is_unstored:
                value = Formula(f"={formula.text or ''}")
            elif cell["data_type"] == "e" and value:
                value = ErrorValue(value)
            elif isinstance(value, str):
                value = unescape(value)  # Excel writes a carriage return as _x000D_
            elif type(value) in (int, float) and cell["style_id"] and shows_percent(cell["style_id"]):
                value = Percentage(value)
            return cell["column"], value

    def rows() -> Iterator[Row]:
        with sheet._get_source() as source:
            parser = Parser(
                source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
            )
            yield from parser.parse()
        if parser.merged_cells:
            for merged in parser.merged_cells.mergeCell:
                merges.append(Merge(merged.min_row, merged.min_col, merged.max_row, merged.max_col))

    return _Sheet(_filled(rows()), sheet.sheet_state == "visible", merges)


def _xls_sheets(file: Path) -> dict[str, _Sheet]:
    import xlrd

    try:
        book = xlrd.open_workbook(file, formatting_info=True, ragged_rows=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from error
    percent_formats = {key for key, style in book.format_map.items() if _is_percent_format(style.format_str or "")}

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ErrorValue(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_NUMBER and book.xf_list[cell.xf_index].format_key in percent_formats:
            return Percentage(cell.value)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def read(sheet: Any) -> _Sheet:
        rows = ((number, list(enumerate(map(value, row), 1))) for number, row in enumerate(sheet.get_rows(), 1))
        merges = [Merge(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
        return _Sheet(_filled(rows), not sheet.visibility, merges)

    return {sheet.name: read(sheet) for sheet in book.sheets()}


def _is_percent_format(number_format: str) -> bool:
    return "%" in _LITERALS.sub("", number_format)


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    for number, cells in rows:
        if filled := [(column, value) for column, value in cells if value not in (None, "")]:
            yield number, filled


def _only_table(sheets: dict[str, _Sheet], heads: dict[str, list[Row]], file: Path) -> str:
    """The one visible sheet with a table. Beside it, a sheet with a few lines of notes does not count."""
    filled = [name for name, sheet in sheets.items() if sheet.is_visible and heads[name]]
    tables = [name for name in filled if sum(len(cells) > 1 for _, cells in heads[name]) > 1] or filled
    if len(tables) > 1:
        raise ScorecardError(f"{file.name!r} has data on the sheets {listing(tables)}. Name one with sheet=.")
    return (tables or list(sheets))[0]


def _pick(sheets: dict[str, _Sheet], file: Path, sheet: str | None) -> Cells:
    heads = {name: list(islice(sheets[name].rows, _HEAD_ROWS)) for name in sheets}
    if sheet is None:
        sheet = _only_table(sheets, heads, file)
    elif str(sheet).strip().casefold() not in [name.strip().casefold() for name in sheets]:
        raise ScorecardError(f"{file.name!r} has no sheet {sheet!r}. Choose from {listing(sheets)}.")
    name = match_name(sheet, sheets, repr(file.name))
    cells = Cells(name, merges=sheets[name].merges)
    for number, row in chain(heads[name], sheets[name].rows):
        cells.add(number, row)
        if len(cells.rows) * len(cells.columns) > MAX_CELLS:
            raise ScorecardError(
                f"Sheet {name!r} of {file.name!r} spans more than {MAX_CELLS:,} cells. Save it as CSV or Parquet."
            )
    cells.finish()
    return cells
