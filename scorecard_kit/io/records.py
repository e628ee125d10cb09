"""A text file's rows one by one, with the line on which each starts. Slow, so for its first rows and for faults."""

import csv
import gzip
import json
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from scorecard_kit.core.errors import ScorecardError

_LONGEST_LINE = 2**24


def marked_encoding(file: Path, encoding: str) -> str:
    """The encoding that the file's byte-order mark states, or else the one given."""
    open_file = gzip.open if file.suffix.lower() == ".gz" else open
    with open_file(file, "rb") as raw:
        stated = json.detect_encoding(raw.read(4))  # the standard library's reader of byte-order marks
    return stated if stated in ("utf-8-sig", "utf-16", "utf-32") else encoding


def file_lines(file: Path, encoding: str) -> Iterator[str]:
    open_file = gzip.open if file.suffix.lower() == ".gz" else open
    with open_file(file, "rt", encoding=encoding) as text:
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), start=1):
            if "\0" in line:
                raise ScorecardError(
                    f"Line {number} of {file.name!r} holds a NUL character, which {encoding} text does not. Remove it, "
                    "or give the file's encoding, as in encoding='utf-16-le'."
                )
            yield line


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]
    lines: list[str]  # as the file has them; several where a value in quotes holds a line break
    unclosed: bool = False  # its quote is still open at the end of the file

    @property
    def line_numbers(self) -> range:
        return range(self.line, self.line + len(self.lines))

    @property
    def text(self) -> str:
        return self.lines[0].rstrip("\n")[:80]


def records(
    lines: Iterable[str], separator: str, skipped: Container[int] = (), skip_spaces: bool = False
) -> Iterator[Record]:
    """Every row of the lines that are not `skipped`."""
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if number not in skipped)
    for number, line in numbered:
        yield _record(number, line, numbered, separator, skip_spaces)


def _record(number: int, line: str, following: Iterator[tuple[int, str]], separator: str, skip_spaces: bool) -> Record:
    if '"' not in line:
        return Record(number, line.rstrip("\n").split(separator) if line != "\n" else [], [line])
    taken = [line]
    unclosed = False

    def lines() -> Iterator[str]:
        nonlocal unclosed
        yield line
        for _, more in following:
            taken.append(more)
            yield more
        unclosed = True

    try:
        cells = next(csv.reader(lines(), delimiter=separator, skipinitialspace=skip_spaces))
    except csv.Error:  # the value has run on past the limit of the csv module
        cells = line.split(separator)
        unclosed = len(taken) > 1
    return Record(number, cells, taken, unclosed)


def swallows_rows(record: Record, separator: str, width: int) -> bool:
    """Whether a value in quotes that runs over several lines holds rows of the table, and not one cell's text."""
    if len(record.lines) == 1:
        return False
    for cells_before, cell in enumerate(record.cells):
        # The separators on each line of the value.
        first, *later = (line.count(separator) for line in cell.split("\n"))
        if not later:
            continue
        *between, last = later
        cells_after = width - 1 - cells_before
        # It holds the rest of its own row and the start of another, or whole rows.
        if (first == cells_after and last >= cells_before) or (first >= cells_after and last == cells_before):
            return True
        if between and between.count(width - 1) >= len(between) / 2:
            return True
    return False


def quotes_are_broken(record: Record, separator: str) -> bool:
    """Whether a quote never closes, or closes lines later in the middle of a value."""
    if record.unclosed or len(record.lines) == 1:
        return record.unclosed
    try:
        list(csv.reader(record.lines, delimiter=separator, strict=True))
    except csv.Error:
        return True
    return False


def stray_quote_error(record: Record, source: str, or_else: str = "") -> ScorecardError:
    reach = "never closes" if record.unclosed else f"closes only on line {record.line_numbers[-1]}"
    return ScorecardError(
        f"Line {record.line} of {source} opens a quote that {reach}, so the lines after it would be read as one "
        f"value: {record.text!r}. Remove the quote or close it.{or_else}"
    )
