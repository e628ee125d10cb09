"""A plain table of rows as a workbook, written in pieces."""

import datetime
import math
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.render.excel.formats import safe_text, text_width
from scorecard_kit.render.excel.stamp import COLUMNS_PROPERTY, headings_digest

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d+)?")  # a longer one is an id, which Excel would shorten


def write_rows(tables: Iterable[pa.Table], path: Path, amounts: Collection[str]) -> None:
    """Text stays text, except for the numbers that stand among word codes in the columns of `amounts`."""
    workbook, rows = Workbook(write_only=True), 0
    sheet = workbook.create_sheet("Scores")

    def cell(value: Any, is_amount: bool) -> Any:
        if isinstance(value, str) and is_amount and _PLAIN_NUMBER.fullmatch(value):
            return float(value)
        if value is None or value != value:
            return None
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            value = int(value)
        exact = (isinstance(value, float) and math.isfinite(value)) or (
            isinstance(value, int | Decimal) and abs(float(value)) < 1e11
        )
        if exact or (isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)):
            return value
        text = WriteOnlyCell(sheet, safe_text(str(value)))
        text.data_type = "s"
        return text

    try:
        for table in tables:
            if rows + len(table) > MAX_ROWS or table.num_columns > MAX_COLUMNS:
                raise ScorecardError(
                    f"A sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Write CSV or Parquet."
                )
            if not rows:
                sheet.freeze_panes, header = "A2", [cell(name, False) for name in table.column_names]
                for number, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True), start=1):
                    widest = max(text_width(str(value)) for value in [name, *column[:200].to_pylist()])
                    sheet.column_dimensions[get_column_letter(number)].width = min(max(widest * 1.15 + 2, 10), 50)
                    header[number - 1].font = Font(name="Calibri", bold=True)
                sheet.append(header)
                stamp = headings_digest(map(safe_text, table.column_names))
                workbook.custom_doc_props.append(StringProperty(COLUMNS_PROPERTY, stamp))
            rows, are_amounts = rows + len(table), [name in amounts for name in table.column_names]
            for batch in table.to_batches(10_000):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    sheet.append(list(map(cell, values, are_amounts)))
    finally:
        workbook.save(path)  # on failure too, since only this removes openpyxl's temporary file
