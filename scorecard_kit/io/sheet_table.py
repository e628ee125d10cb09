"""The table on an Excel sheet, as columns of text. A cell whose value is in doubt is an error that names it."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings
from scorecard_kit.core.values import level_text
from scorecard_kit.io.cells import ErrorValue, Formula, Percentage, cell_name
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.header import HEAD_ROWS, find_header
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.io.percentages import may_lack_the_sign
from scorecard_kit.io.workbooks import sheet_cells

_WIDEST_GAP = 26  # empty columns within a table
_LONGEST_GAP = 1000  # empty rows
_NOT_AVAILABLE = "#N/A"
_NUMBERS = (int, float, Percentage)


class SheetTable:
    """Rows and columns go by their numbers on the sheet. A row's position is its place in `Cells.rows`."""

    def __init__(self, file: Path, options: ReadingOptions) -> None:
        self.label = repr(file.name)
        self.options = options
        self._cells = cells = sheet_cells(file, options.sheet)
        skipped = options.rows_to_skip(self.last_row, self.label)
        positions = {row: position for position, row in enumerate(cells.rows) if row not in skipped}
        self._check_for_strays(positions)

        self._columns = range(1, max(self._used_columns(positions), default=0) + 1)
        head = {row: self._texts(positions[row]) for row in list(positions)[:HEAD_ROWS]}
        header = find_header(head, options.header_row, self.label)
        self.names = header.names
        self.head = [texts for row, texts in head.items() if row >= header.first_data_row and any(texts)]

        # An empty row is a row too, unless it is the lower part of merged cells.
        last_row = max(positions)
        lower_parts = {row for merge in cells.merges for row in range(merge.top + 1, min(merge.bottom, last_row) + 1)}
        left_out = skipped | (lower_parts - positions.keys())
        self._rows = [row for row in range(header.first_data_row, last_row + 1) if row not in left_out]
        self._positions = [positions.get(row) for row in self._rows]
        self._check_merges()

    def last_row(self) -> int:
        return max(self._cells.rows, default=0)

    def row_numbers(self, positions: Sequence[int]) -> list[int]:
        return [self._rows[position] for position in positions]

    def pieces(self, whole: bool) -> Iterator[list[TextColumn]]:
        yield [self._column(column, name) for column, name in zip(self._columns, self.names, strict=True)]

    def _texts(self, position: int) -> list[str]:
        columns = self._cells.columns
        return [level_text(columns[column][position]) if column in columns else "" for column in self._columns]

    def _used_columns(self, positions: dict[int, int]) -> dict[int, int]:
        """The columns in use, each with the first row in which it has a value."""
        first_rows = {
            column: next((row for row, position in positions.items() if values[position] is not None), 0)
            for column, values in self._cells.columns.items()
        }
        return {column: row for column, row in first_rows.items() if row}

    def _error(self, row: int, column: int, ending: str) -> ScorecardError:
        return ScorecardError(f"Cell {cell_name(row, column)} of sheet {self._cells.name!r} in {self.label} {ending}")

    def _check_for_strays(self, positions: dict[int, int]) -> None:
        columns = self._used_columns(positions)
        for left, column in pairwise(columns):
            if column - left > _WIDEST_GAP:
                raise self._error(columns[column], column, "lies far to the right of the table. Delete it.")
        for above, row in pairwise(self._cells.rows):
            if row - above > _LONGEST_GAP and row in positions:
                column = next(column for column in columns if self._cells.columns[column][positions[row]] is not None)
                skipping = self.options.skipping([row])
                raise self._error(row, column, f"lies far below the table. Delete it, or leave it out with {skipping}.")

    def _check_merges(self) -> None:
        rows = {row for row, position in zip(self._rows, self._positions, strict=True) if position is not None}
        for merge in self._cells.merges:
            if merge.top in rows and sum(map(bool, self.names[merge.left - 1 : merge.right])) > 1:
                raise self._error(
                    merge.top,
                    merge.left,
                    f"is merged with {cell_name(merge.top, merge.right)}, so its value belongs to no one column. "
                    f"Unmerge it, or leave out a row that is no applicant with {self.options.skipping([merge.top])}.",
                )

    def _column(self, column: int, name: str) -> TextColumn:
        stored = self._cells.columns.get(column)
        values = [None if stored is None or position is None else stored[position] for position in self._positions]
        kinds = set(map(type, values))
        is_text = name.casefold() in [level_text(given).casefold() for given in self.options.text]
        if Formula in kinds:
            index = next(index for index, value in enumerate(values) if type(value) is Formula)
            raise self._error(
                self._rows[index],
                column,
                f"has the formula {str(values[index])[:40]!r}, and the file does not hold its value. Open the "
                "workbook in a spreadsheet program, calculate it and save it.",
            )
        if ErrorValue in kinds and not is_text:
            values = [None if type(value) is ErrorValue and value == _NOT_AVAILABLE else value for value in values]
            self._check_errors(values, column)
        numbers = np.array([value if type(value) in _NUMBERS else np.nan for value in values], dtype=float)
        if Percentage in kinds and not is_text:
            self._check_percentages(values, numbers, column)
        texts = pa.chunked_array([pa.array([_cell_text(value) for value in values], pa.string())])
        return TextColumn(name, texts, None if np.isnan(numbers).all() else numbers)

    def _check_errors(self, values: list[Any], column: int) -> None:
        """Among numbers an error is stray text, which is named once the column is used. Among text it would pass."""
        failed = [index for index, value in enumerate(values) if type(value) is ErrorValue]
        if failed and not any(type(value) in _NUMBERS for value in values):
            raise self._error(
                self._rows[failed[0]],
                column,
                f"has the error {values[failed[0]]}. Correct it, or name its column in text= to read it as it is.",
            )

    def _check_percentages(self, values: list[Any], numbers: np.ndarray, column: int) -> None:
        shown_as_percent = np.array([type(value) is Percentage for value in values])
        bare = np.where(shown_as_percent, np.nan, numbers)
        typed = [index for index, value in enumerate(values) if type(value) is str and "%" not in value]
        bare[typed] = Readings.of([level_text(values[index]) for index in typed]).either
        if (wrong := may_lack_the_sign(bare, numbers[shown_as_percent])).any():
            index = int(np.argmax(wrong))
            raise self._error(
                self._rows[index],
                column,
                f"has {values[index]!r} among percentages such as {numbers[shown_as_percent][0]:.1%}. Write them all "
                "in one way, or name its column in text=.",
            )


def _cell_text(cell: Any) -> str | None:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date | bool):
        return level_text(cell)
    return None if cell is None else str(cell)
