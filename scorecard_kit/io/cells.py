"""The filled cells of a sheet, held so that one far from the others costs nothing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Row = tuple[int, list[tuple[int, Any]]]  # its number, and the column and value of each filled cell; both count from 1


class Percentage(float):
    """A number that the sheet shows as a percentage."""


class ErrorValue(str):
    """What a failed formula gives, such as #N/A or #REF!."""


class Formula(str):
    """A formula whose value the file does not hold."""


@dataclass(frozen=True)
class Merge:
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Cells:
    name: str
    rows: list[int] = field(default_factory=list)  # the numbers of the rows that have a value
    columns: dict[int, list[Any]] = field(default_factory=dict)  # by number, with an item for each of `rows`
    merges: list[Merge] = field(default_factory=list)

    def add(self, number: int, cells: Iterable[tuple[int, Any]]) -> None:
        """Add the row with this number. Call `finish` after the last one."""
        for column, value in cells:
            values = self.columns.setdefault(column, [])
            if len(values) < len(self.rows):
                values += [None] * (len(self.rows) - len(values))
            values.append(value)
        self.rows.append(number)

    def finish(self) -> None:
        """Make the columns one length, and give a cell that is merged downward to each row that it spans."""
        for values in self.columns.values():
            values += [None] * (len(self.rows) - len(values))
        self.columns = dict(sorted(self.columns.items()))
        for merge in self.merges:
            spanned = self.positions_of(merge)
            if merge.left in self.columns and spanned and self.rows[spanned[0]] == merge.top:
                values = self.columns[merge.left]
                values[spanned.start : spanned.stop] = [values[spanned[0]]] * len(spanned)

    def positions_of(self, merge: Merge) -> range:
        """Where the merged rows stand in `rows`."""
        return range(bisect_left(self.rows, merge.top), bisect_right(self.rows, merge.bottom))


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"
