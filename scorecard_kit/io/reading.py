"""Reading a table of loans from a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.io.column_types import ColumnTypes
from scorecard_kit.io.delimited import text_cells
from scorecard_kit.io.formats import Format, opened
from scorecard_kit.io.header import as_grid
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.io.tables import checked_pieces, column_labels, text_table
from scorecard_kit.io.typed import TYPED_FORMATS, typed_frame
from scorecard_kit.io.workbooks import sheet_cells


def read_table(
    path: FilePath,
    *,
    sheet: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    text: Sequence[str] = (),
    skip_rows: Sequence[int] = (),
    keep_rows: Sequence[int] | Literal["all"] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, Feather, SAS, Stata or SPSS file, which may be zipped or gzipped.

    A column becomes numbers only if every value is a number or a word for missing, and none is a code such as
    "01". Anything else stays text, so the country "NA" is not lost. A row that may be no applicant, such as a total,
    is an error. An option is needed only if an error asks.

    Args:
        path: The file, or a folder of Parquet files.
        sheet: The sheet of a workbook in which several hold a table.
        encoding: That of a file that does not state its own, as a byte-order mark does. It is never guessed.
        separator: The mark between values.
        decimal: The mark before decimals.
        header_row: The row with the names, counted from 1; 0 if there is none.
        text: Columns to keep as text, whatever they hold.
        skip_rows: Rows that are no applicants, numbered as a text editor or Excel shows them; -1 is the last.
        keep_rows: Rows that are applicants although an error doubts it, or "all".

    Returns:
        A row for each applicant. To have a pack record these options, use `Sample.from_file` instead.

    Examples:
        >>> pd.DataFrame({"branch": ["01", "02"], "rate": ["7.5%", "12%"]}).to_csv("rates.csv", index=False)
        >>> sk.read_table("rates.csv").to_dict("list")
        {'branch': ['01', '02'], 'rate': [0.075, 0.12]}
    """
    options = ReadingOptions(sheet, encoding, separator, decimal, header_row, text, skip_rows, keep_rows)
    with opened(path, encoding) as (file, kind):
        return typed_frame(file, kind, options) if kind in TYPED_FORMATS else _text_frame(file, kind, options)


def _text_frame(file: Path, kind: Format, options: ReadingOptions) -> pd.DataFrame:
    table = text_table(file, kind, options, keep_blank_rows=options.keeps_all)
    (piece,) = checked_pieces(table, whole=True, keep_blank_rows=options.keeps_all)
    columns = {label: piece.columns[position] for position, label in column_labels(piece.columns).items()}
    return ColumnTypes(columns, options, table.label).frame()


def read_cells(
    path: FilePath, *, sheet: str | None = None, encoding: str = "utf-8", separator: str | None = None
) -> pd.DataFrame:
    """A small text or Excel file as a grid of text, with no header. Its index counts the rows from 0."""
    with opened(path, encoding) as (file, kind):
        if kind == "excel":
            cells = sheet_cells(file, sheet)
            rows = [[level_text(value) for value in row] for row in zip(*cells.columns.values(), strict=True)]
            index = [number - 1 for number in cells.rows] or None
        else:
            rows = text_cells(file, encoding, separator)
            index = None
    width = max(map(len, rows), default=0) or 1
    return pd.DataFrame(as_grid(rows or [[]], width), index=index, dtype=object)
