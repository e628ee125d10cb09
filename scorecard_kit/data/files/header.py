"""Where a table starts among titles and extra header rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.numbers import Readings

MAX_COLUMNS = 20_000
HEAD_ROWS = 200
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt)\W*")


@dataclass(frozen=True)
class Header:
    names: list[str]  # blank where a column has none
    first_data_row: int  # counted from 0


def find_header(head: Sequence[Sequence[str]], header_row: int | None, source: str) -> Header:
    """`head` is the first rows as trimmed text. `header_row` counts from 1, and 0 says that there is no header."""
    check_number("header_row", header_row, 0, HEAD_ROWS, whole=True, optional=True)
    width = max(map(len, head), default=0)
    if width > MAX_COLUMNS:
        raise ScorecardError(
            f"{source} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Save the ones that you need."
        )
    grid = np.array([[*row, *[""] * (width - len(row))] for row in head], dtype=object).reshape(len(head), width)
    filled = np.flatnonzero((grid != "").any(axis=1))
    if header_row == 0 and len(filled):
        return Header(
            [str(place + 1) if used else "" for place, used in enumerate((grid != "").any(axis=0))], int(filled[0])
        )
    if len(filled) < 2 or (header_row and header_row > filled[-1]):
        raise ScorecardError(f"{source} has no rows of data. Give a table with a header row and the loans below it.")

    counts = (grid != "").sum(axis=1)
    top = header_row - 1 if header_row else int(np.argmax(counts >= max(0.7 * counts.max(), min(counts.max(), 2))))
    rows = [top, *filled[filled > top]]
    readings = Readings.of(list(grid[rows].ravel()))
    number, stray = (part.reshape(len(rows), width) for part in (readings.number, readings.stray))
    below = slice(2 if len(rows) > 3 else 1, None)
    numeric = number[below].sum(axis=0) > 4 * stray[below].sum(axis=0)

    if not header_row and numeric.any() and not stray[0, numeric].any():
        years = readings.point[:width][numeric & number[0]]
        if len(years) and not (len(years) > 1 and (np.diff(years) == 1).all() and top == filled[0]):
            raise ScorecardError(
                f"{source} seems to have no header: row {top + 1} holds numbers, like the rows below it. Add the "
                "names, or "
                f"pass header_row=0 to number the columns. If those are the names, pass header_row={top + 1}."
            )
    # A second row of words over columns of numbers, none of which recurs below as a code would.
    doubled = len(rows) > 3 and stray[1, numeric].sum() >= 2 - ("-" in grid[rows[1]]) and not number[1, numeric].any()
    if not doubled or ((grid[rows[2:]] == grid[rows[1]]) & stray[1]).any():
        return Header(_checked(list(grid[top]), source), top + 1)
    upper, lower = list(grid[top]), list(grid[rows[1]])
    return Header(_checked(upper if header_row else max(lower, upper, key=_like_names), source), int(rows[1]) + 1)


def _like_names(row: list[str]) -> tuple[int, bool]:
    """Names are all different, unlike groups and units, and have no spaces, unlike descriptions."""
    return len(set(filter(None, row))), not any(" " in text for text in row)


def _checked(names: list[str], source: str) -> list[str]:
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise ScorecardError(f"{source} has several columns named {name!r}. Rename all but one.")
    return names


def is_footer(row: Sequence[str], width: int) -> bool:
    """A total, or a note in one cell, under the table."""
    filled = [text for text in row if text]
    return bool(_TOTAL.fullmatch(filled[0])) or (len(filled) == 1 and width > 2 and len(filled[0].split()) > 1)
