"""What the analyst may say about a file, checked once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any

from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.names import as_list
from scorecard_kit.core.option import Option

ALL = "all"
MOST_ROWS_LISTED = 500  # in one message


@dataclass(frozen=True)
class ReadingOptions:
    """The options of `read_table`."""

    sheet: Annotated[str | None, Option("The sheet of a workbook that has several.", metavar="NAME")] = None
    encoding: Annotated[str, Option("The encoding of a text or SAS file, as in cp1252.", metavar="NAME")] = "utf-8"
    separator: Annotated[str | None, Option("The mark between values.", metavar="MARK")] = None
    decimal: Annotated[str | None, Option("The mark before decimals: a point or a comma.", metavar="MARK")] = None
    header_row: Annotated[int | None, Option("The row with the names; 0 if there is none.")] = None
    text: Annotated[Sequence[str], Option("Columns to keep as text.")] = ()
    skip_rows: Annotated[Sequence[int], Option("Rows that are no applicants; -1 is the last.")] = ()
    keep_rows: Annotated[Sequence[int] | str, Option("Doubted rows that are applicants, or all.")] = ()

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal or ".", (".", ","))
        object.__setattr__(self, "text", as_list(self.text))
        object.__setattr__(self, "skip_rows", _row_numbers("skip_rows", self.skip_rows))
        if not self.keeps_all:
            object.__setattr__(self, "keep_rows", _row_numbers("keep_rows", self.keep_rows))
            if both := set(self.skip_rows) & set(self.keep_rows):
                raise ScorecardError(f"Row {min(both)} is in both skip_rows= and keep_rows=. Name it in one.")

    @property
    def keeps_all(self) -> bool:
        return isinstance(self.keep_rows, str) and self.keep_rows == ALL

    @property
    def given(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return {field.name: value for field, value in values.items() if value not in (field.default, [])}

    def rows_to_skip(self, last_row: Callable[[], int], source: str) -> set[int]:
        """`skip_rows`, all counted from the top. Finding the last row may take a pass over the file."""
        if not self.skip_rows:
            return set()
        last = last_row()
        furthest = max(self.skip_rows, key=abs)
        if abs(furthest) > last:
            raise ScorecardError(f"skip_rows= names row {furthest}, and {source} ends at row {last}. Correct it.")
        return _from_the_top(self.skip_rows, last)

    def rows_to_keep(self, last_row: Callable[[], int]) -> set[int]:
        rows = [row for row in self.keep_rows if not isinstance(row, str)]
        return _from_the_top(rows, last_row()) if rows and min(rows) < 0 else set(rows)

    def skipping(self, rows: Sequence[int]) -> str:
        """The option to paste, so that these rows are left out too."""
        return f"skip_rows={[*self.skip_rows, *rows]}"

    def keeping(self, rows: Sequence[int]) -> str:
        """The option to paste, so that these rows are kept too."""
        already_kept = [] if self.keeps_all else self.keep_rows
        return f"keep_rows={[*already_kept, *rows]}"


def _from_the_top(rows: Sequence[int], last: int) -> set[int]:
    return {row if row > 0 else last + 1 + row for row in rows}


def _row_numbers(option: str, given: Any) -> list[int]:
    rows = as_list(given)
    for row in rows:
        check_number(option, row, whole=True)
    # pandas takes one number as a count of rows, so only a list leaves no doubt.
    if 0 in rows or (rows and not hasattr(given, "__iter__")):
        raise ScorecardError(
            f"{option}={given!r} is not valid. Give a list of rows, counted from 1 at the top or from -1 at the end, "
            "as in [2, -1]."
        )
    return [int(row) for row in rows]
