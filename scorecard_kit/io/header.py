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
    numbers = [number for number, row in head.items() if any(row)]
    grid = as_grid([head[number] for number in numbers], width)
    if header_row == 0 and numbers:
        used = (grid != "").any(axis=0)
        return Header([str(place + 1) if used[place] else "" for place in range(width)], numbers[0])
    if len(numbers) < 2 or (header_row and header_row >= numbers[-1]):
        raise no_rows_error(source)
    if header_row and header_row not in numbers:
        raise ScorecardError(f"Row {header_row} of {source} is empty or left out. Give the names' row in header_row=.")

    top = numbers.index(header_row) if header_row else _first_full_row(grid)
    if not header_row:
        _check_names_and_titles(grid, top, numbers, source)
    names = list(head[numbers[top]])
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise ScorecardError(
                f"{source} has several columns named {name!r} in row {numbers[top]}. Rename all but one, or give "
                "header_row= if the names are in another row."
            )
    last = top + 1 if top + 1 < len(grid) and _underlines(grid[top + 1], names) else top
    if last + 1 == len(grid):
        raise no_rows_error(source)
    return Header(names, numbers[last] + 1)


def as_grid(rows: Sequence[Sequence[str]], width: int) -> np.ndarray:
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


def _check_names_and_titles(grid: np.ndarray, top: int, numbers: Sequence[int], source: str) -> None:
    """Neither the row taken for the names nor a row above it may be an applicant."""
    readings = Readings.of(list(grid.ravel()))
    number, stray = (part.reshape(grid.shape) for part in (readings.number, readings.stray))
    below = slice(top + (2 if len(grid) - top > 3 else 1), None)
    numeric = number[below].sum(axis=0) > 4 * stray[below].sum(axis=0)

    values = readings.point.reshape(grid.shape)[top][numeric & number[top]]
    are_years = len(values) > 1 and (np.diff(values) == 1).all() and top == 0
    holds_numbers = len(values) > stray[top, numeric].sum() and not are_years
    same = (grid[top + 1 :] == grid[top]) & (grid[top] != "")
    recurring = same[same.sum(axis=1) < (grid[top] != "").sum()].any(axis=0).sum()  # but for a repeated header
    if holds_numbers or recurring > max(1, (grid[top] != "").sum() / 2):
        raise ScorecardError(
            f"{source} seems to have no header: row {numbers[top]} holds values like the rows below it. Add the names, "
            f"or pass header_row=0 to number the columns. If those are the names, pass header_row={numbers[top]}."
        )
    for above in range(top):
        if number[above, numeric].sum() > 1:
            raise ScorecardError(
                f"Row {numbers[above]} of {source} holds numbers, and lies above the names in row {numbers[top]}. Say "
                f"where the table starts, as in header_row={numbers[top]}."
            )
    # A header that leaves some columns unnamed looks like a title, and the first applicant then like the names.
    adjoins = top > 0 and numbers[top - 1] == numbers[top] - 1 and (grid[top - 1] != "").sum() > 1
    if adjoins or (top > 0 and recurring):
        title, names = (", ".join(filter(None, grid[row]))[:60] for row in (top - 1, top))
        raise ScorecardError(
            f"The names of {source} may be in row {numbers[top - 1]} ({title!r}) or in row {numbers[top]} ({names!r}). "
            f"Say which, with header_row={numbers[top - 1]} or header_row={numbers[top]}."
        )
