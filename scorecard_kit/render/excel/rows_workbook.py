"""A plain table of rows as a workbook, written in pieces."""

import datetime
import math
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.render.excel.stamp import COLUMNS_PROPERTY, headings_digest
from scorecard_kit.render.excel.widths import text_width
from scorecard_kit.render.formats import safe_text

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d+)?")  # a longer one is an id, which Excel would shorten


def write_rows(tables: Iterable[pa.Table], path: Path, amounts: Collection[str]) -> None:
    """Text stays text, except for the numbers that stand among word codes in the columns of `amounts`."""
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Scores")
    rows = 0
    try:
        for table in tables:
            if rows + len(table) > MAX_ROWS or table.num_columns > MAX_COLUMNS:
                raise ScorecardError(
                    f"A sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Write CSV or Parquet."
                )
            if not rows:
                _write_header(sheet, table)
            rows += len(table)
            cell_makers = [partial(_cell, sheet, name in amounts) for name in table.column_names]
            for batch in table.to_batches(10_000):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    sheet.append([make(value) for make, value in zip(cell_makers, values, strict=True)])
    finally:
        workbook.save(path)  # on failure too, since only this removes openpyxl's temporary file


def _write_header(sheet: Any, table: pa.Table) -> None:
    sheet.freeze_panes = "A2"
    header = [_text_cell(sheet, name) for name in table.column_names]
    for number, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True), start=1):
        widest = max(text_width(str(value)) for value in [name, *column[:200].to_pylist()])
        sheet.column_dimensions[get_column_letter(number)].width = min(max(widest * 1.15 + 2, 10), 50)
        header[number - 1].font = Font(name="Calibri", bold=True)
    sheet.append(header)
    stamp = headings_digest(map(safe_text, table.column_names))
    sheet.parent.custom_doc_props.append(StringProperty(COLUMNS_PROPERTY, stamp))


def _cell(sheet: Any, is_amount: bool, value: Any) -> Any:
    if isinstance(value, str) and is_amount and _PLAIN_NUMBER.fullmatch(value):
        return float(value)
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return value if _excel_keeps(value) else _text_cell(sheet, str(value))


def _excel_keeps(value: Any) -> bool:
    """Whether a cell holds and shows it as it is."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return abs(float(value)) < 1e11
    return isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, safe_text(text))
    cell.data_type = "s"
    return cell
