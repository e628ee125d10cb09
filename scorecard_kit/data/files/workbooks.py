"""The cells of an Excel sheet."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.names import match_name

MAX_UNPACKED_BYTES, MAX_CELLS = 2_000_000_000, 100_000_000


def check_unpacked_size(file: Path) -> None:
    with zipfile.ZipFile(file) as archive:
        size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise ScorecardError(
            f"{file.name!r} unpacks to {size / 1e9:,.1f} GB, and the limit is {MAX_UNPACKED_BYTES / 1e9:g}. Save it "
            "as CSV or Parquet."
        )


def sheet_rows(file: Path, sheet: str | None) -> list[list[Any]]:
    """The rows of the sheet named, or of the only visible one with a table. Rows end at their last value."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and extensions, which we do not read
        if file.suffix.lower() == ".xls":
            return _pick(_xls_sheets(file), file, sheet)
        from openpyxl import load_workbook

        check_unpacked_size(file)
        book = load_workbook(file, read_only=True, data_only=True)
        try:
            for each in book.worksheets:
                each.reset_dimensions()  # the stated size is often wrong
            return _pick(
                {each.title: (each.values, each.sheet_state == "visible") for each in book.worksheets}, file, sheet
            )
        finally:
            book.close()


def _xls_sheets(file: Path) -> dict[str, tuple[Iterator[Any], bool]]:
    import xlrd

    try:
        book = xlrd.open_workbook(file)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from error

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    return {each.name: ((map(value, row) for row in each.get_rows()), not each.visibility) for each in book.sheets()}


def _trimmed(row: Any) -> list[Any]:
    values = list(row)
    while values and values[-1] in (None, ""):
        values.pop()
    return values


def _pick(sheets: dict[str, tuple[Iterator[Any], bool]], file: Path, sheet: str | None) -> list[list[Any]]:
    heads = {name: [_trimmed(row) for row in islice(rows, 50)] for name, (rows, _) in sheets.items()}
    if sheet is None:
        filled = [name for name, (_, visible) in sheets.items() if visible and any(heads[name])]
        tables = [name for name in filled if sum(len(row) - row.count(None) > 1 for row in heads[name]) > 1] or filled
        if len(tables) > 1:
            raise ScorecardError(f"{file.name!r} has data on the sheets {listing(tables)}. Name one with sheet=.")
        sheet = (tables or list(sheets))[0]
    elif str(sheet).strip().casefold() not in [name.strip().casefold() for name in sheets]:
        raise ScorecardError(f"{file.name!r} has no sheet {sheet!r}. Choose from {listing(sheets)}.")
    name = match_name(sheet, sheets, repr(file.name))
    rows, filled_rows, width = heads[name], 0, max(map(len, heads[name]), default=0)
    for row in map(_trimmed, sheets[name][0]):
        rows.append(row)
        filled_rows, width = filled_rows + bool(row), max(width, len(row))
        if filled_rows * width > MAX_CELLS:
            raise ScorecardError(
                f"Sheet {name!r} of {file.name!r} spans more than {MAX_CELLS:,} cells. Save it as CSV or Parquet."
            )
    return rows
