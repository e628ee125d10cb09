"""Which mark stands between the values of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings

_SEPARATORS = ("\t", ";", "|", ",")  # in a tie, a comma is likelier to be a decimal mark
EXCEL_HINT = re.compile(r"(?i)sep=(.)\n")
_OTHER_THAN_SPACES = re.compile(r"[\t;|]|(?<!\d),|,(?!\d)")
_QUOTED = re.compile(r'"[^"]*"')


class _Width(NamedTuple):
    values: int  # in a row
    rows: int  # that have so many


def find_separator(lines: Sequence[str], given: str | None, spaces_too: bool = True) -> str:
    """The one given or stated, or the one that gives most of the first `lines` the same number of values."""
    if given is not None:
        if len(mark := given.replace("\\t", "\t")) != 1:
            raise ScorecardError(f"separator={given!r} is not valid. Give one character, as in ';' or '\\t'.")
        return mark
    if lines and (hint := EXCEL_HINT.fullmatch(lines[0])):
        return hint[1]
    if spaces_too and _is_split_by_spaces(lines):
        return " "
    evenness = {mark: _commonest_width(_rows(lines, mark)).rows for mark in _SEPARATORS}
    return max(evenness, key=evenness.__getitem__) if any(evenness.values()) else ","


def is_aligned(lines: Sequence[str]) -> bool:
    """Whether runs of spaces line the columns up. Otherwise two spaces have an empty value between them."""
    as_written = _commonest_width(_rows(lines, " "))
    squeezed = _commonest_width(_rows([single_spaced(line) for line in lines], " "))
    return squeezed != as_written and squeezed.rows >= as_written.rows


def single_spaced(line: str) -> str:
    return re.sub(r'("[^"]*")| +', lambda match: match[1] or " ", line.strip()) + "\n"


def _rows(lines: Sequence[str], mark: str) -> list[list[str]]:
    """Line by line, so that a stray quote spoils one row only."""
    try:
        return [next(csv.reader([line], delimiter=mark, skipinitialspace=mark != " "), []) for line in lines]
    except csv.Error:
        return []


def _commonest_width(rows: Sequence[Sequence[str]]) -> _Width:
    """Among the rows that were split at all."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    commonest = max(widths, key=widths.__getitem__, default=0)
    return _Width(commonest, widths[commonest])


def _is_split_by_spaces(lines: Sequence[str]) -> bool:
    """Spaces also stand inside values, so they count only where no other mark does and numbers stand between them."""
    filled = [line for line in lines if line.strip()]
    with_other_marks = [line for line in filled if _OTHER_THAN_SPACES.search(_QUOTED.sub("", line))]
    if len(with_other_marks) > len(filled) // 50:
        return False
    rows = _rows([single_spaced(line) for line in filled] if is_aligned(filled) else filled, " ")
    width, even_rows = _commonest_width(rows)
    if even_rows < max(2, len(rows) / 2):
        return False
    header, *body = (row for row in rows if len(row) == width)
    columns = (Readings.of(list(column)) for column in zip(*body, strict=True))
    numeric = sum(column.number.sum() > column.stray.sum() for column in columns)
    # Two words above "36 months" are one column.
    return "," not in "".join(header) and (numeric > 1 or (numeric == 1 and width > 2))
