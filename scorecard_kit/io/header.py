"""Where a table starts under its titles, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.numbers import Readings

MAX_COLUMNS = 20_000
HEAD_ROWS = 200
_RULE = re.compile(r"[-=_+ ]*")


@dataclass(frozen=True)
class Header:
    names: list[str]  # blank where a column has none
    first_data_row: int  # counted from 1


def find_header(head: Mapping[int, Sequence[str]], header_row: int | None, source: str) -> Header:
    """`head` is the first rows as trimmed text, by their numbers. `header_row=0` says that there is no header."""
    check_number("header_row", header_row, 0, HEAD_ROWS, whole=True, optional=True)
    width = max(map(len, head.values()), default=0)
    if width > MAX_COLUMNS:
        raise ScorecardError(
            f"{source} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Save the ones that you need."
        )
    row_numbers = [number for number, row in head.items() if any(row)]
    grid = as_grid([head[number] for number in row_numbers], width)
    if header_row == 0 and row_numbers:
        is_used = (grid != "").any(axis=0)
        return Header([str(number) if used else "" for number, used in enumerate(is_used, start=1)], row_numbers[0])
    if len(row_numbers) < 2 or (header_row and header_row >= row_numbers[-1]):
        raise no_rows_error(source)
    if header_row and header_row not in row_numbers:
        raise ScorecardError(f"Row {header_row} of {source} is empty or left out. Give the names' row in header_row=.")

    if header_row:
        top = row_numbers.index(header_row)
    else:
        top = _first_full_row(grid)
        _check_names_and_titles(grid, top, row_numbers, source)
    names = list(head[row_numbers[top]])
    if repeated := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise ScorecardError(
            f"{source} has several columns named {repeated[0]!r} in row {row_numbers[top]}. Rename all but one, or "
            "give header_row= if the names are in another row."
        )
    is_underlined = top + 1 < len(grid) and _underlines(grid[top + 1], names)
    bottom = top + 1 if is_underlined else top
    if bottom + 1 == len(grid):
        raise no_rows_error(source)
    return Header(names, row_numbers[bottom] + 1)


def as_grid(rows: Sequence[Sequence[str]], width: int) -> np.ndarray:
    """The rows, cut or filled with blanks to this width."""
    padded = [[*row, *[""] * (width - len(row))][:width] for row in rows]
    return np.array(padded, dtype=object).reshape(len(rows), width)


def no_rows_error(source: str) -> ScorecardError:
    return ScorecardError(f"{source} has no rows of data. Give a table with a header row and the loans below it.")


def is_ruled(row: Sequence[str]) -> bool:
    """A single dash in each cell is an applicant of whom nothing is known."""
    return all(map(_RULE.fullmatch, row)) and max(map(len, row)) > 1


def _underlines(row: Sequence[str], names: Sequence[str]) -> bool:
    """Dashes as a database console draws them under the names."""
    return is_ruled(row) and all(len(text) >= min(len(name), 3) for text, name in zip(row, names, strict=False) if text)


def _first_full_row(grid: np.ndarray) -> int:
    filled = grid != ""
    shared = filled.sum(axis=0) > 1  # a remark beside one row must not make it the fullest
    counts = filled[:, shared].sum(axis=1)
    return int(np.argmax(counts >= max(0.7 * counts.max(), min(counts.max(), 2))))


def _check_names_and_titles(grid: np.ndarray, top: int, row_numbers: Sequence[int], source: str) -> None:
    """Neither the row `top`, which was taken for the names, nor a row above it may be an applicant."""
    readings = Readings.of(list(grid.ravel()))
    is_number = readings.number.reshape(grid.shape)
    is_word = readings.stray.reshape(grid.shape)
    # In all but the shortest tables, the row under the names is passed over, since it may hold units.
    body = slice(top + 2 if len(grid) - top > 3 else top + 1, None)
    numeric = is_number[body].sum(axis=0) > 4 * is_word[body].sum(axis=0)
    names_row = row_numbers[top]

    numbers_as_names = readings.point.reshape(grid.shape)[top][numeric & is_number[top]]
    are_years = len(numbers_as_names) > 1 and (np.diff(numbers_as_names) == 1).all() and top == 0
    holds_numbers = len(numbers_as_names) > is_word[top, numeric].sum() and not are_years
    recurring_names = _recurring_cells(grid, top)
    if holds_numbers or recurring_names > max(1, _filled_cells(grid[top]) / 2):
        raise ScorecardError(
            f"{source} seems to have no header: row {names_row} holds values like the rows below it. Add the names, "
            f"or pass header_row=0 to number the columns. If those are the names, pass header_row={names_row}."
        )
    if with_numbers := [row_numbers[row] for row in range(top) if is_number[row, numeric].sum() > 1]:
        raise ScorecardError(
            f"Row {with_numbers[0]} of {source} holds numbers, and lies above the names in row {names_row}. Say "
            f"where the table starts, as in header_row={names_row}."
        )
    if top == 0:
        return
    # A header that leaves some columns unnamed looks like a title, and the first applicant then like the names.
    title_row = row_numbers[top - 1]
    if recurring_names or (title_row == names_row - 1 and _filled_cells(grid[top - 1]) > 1):
        raise ScorecardError(
            f"The names of {source} may be in row {title_row} ({_shown(grid[top - 1])!r}) or in row {names_row} "
            f"({_shown(grid[top])!r}). Say which, with header_row={title_row} or header_row={names_row}."
        )


def _recurring_cells(grid: np.ndarray, row: int) -> int:
    """How many of a row's texts come again in their column. A repeat of the whole row does not count."""
    is_same = (grid[row + 1 :] == grid[row]) & (grid[row] != "")
    is_whole_repeat = is_same.sum(axis=1) == _filled_cells(grid[row])
    return int(is_same[~is_whole_repeat].any(axis=0).sum())


def _filled_cells(cells: np.ndarray) -> int:
    return int((cells != "").sum())


def _shown(cells: np.ndarray) -> str:
    return ", ".join(filter(None, cells))[:60]
