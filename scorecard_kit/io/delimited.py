"""CSV and TSV files, as columns of text."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.values import level_text
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.header import HEAD_ROWS, find_header
from scorecard_kit.io.options import MOST_ROWS_LISTED, ReadingOptions
from scorecard_kit.io.records import (
    Record,
    file_lines,
    marked_encoding,
    quotes_are_broken,
    records,
    stray_quote_error,
    swallows_rows,
)
from scorecard_kit.io.separators import EXCEL_HINT, find_separator, is_aligned, single_spaced

_BLOCK_BYTES = 2**23
_ROW_COUNT = re.compile(r"\((\d+) rows?(?: affected)?\)")  # as database consoles end their output
_DEFUSED = r"^'(\s*[=+\-@]|[\t\r])"  # the apostrophe that keeps a spreadsheet from running text as a formula


def text_cells(file: Path, encoding: str, separator: str | None) -> list[list[str]]:
    """Every row of a small file."""
    lines = list(file_lines(file, marked_encoding(file, encoding)))
    separator = find_separator(lines[:HEAD_ROWS], separator, spaces_too=False)
    rows = list(records(lines, separator, skip_spaces=True))
    width = max((len(row.cells) for row in rows), default=0)
    for row in rows:
        if quotes_are_broken(row, separator) or swallows_rows(row, separator, width):
            raise stray_quote_error(row, repr(file.name))
    return [_texts(row) for row in rows]


def _texts(record: Record) -> list[str]:
    if record.line == 1 and EXCEL_HINT.fullmatch(record.lines[0]):
        return []
    return [level_text(re.sub(_DEFUSED, r"\1", cell).replace("\x1a", "")) for cell in record.cells]


class Delimited:
    """Arrow reads the rows. Where anything is amiss, they are read again one by one to find the line."""

    def __init__(self, file: Path, options: ReadingOptions, keeps_blank_rows: bool) -> None:
        self.file = file
        self.label = repr(file.name)
        self.options = options
        self._keeps_blank_rows = keeps_blank_rows
        self._lines_are_sound = False
        self._encoding = marked_encoding(file, options.encoding)
        self._skipped = options.rows_to_skip(self.last_row, self.label)
        first_lines = enumerate(islice(file_lines(file, self._encoding), HEAD_ROWS), start=1)
        lines = [line for number, line in first_lines if number not in self._skipped]
        self._separator = find_separator(lines, options.separator)
        self._aligned = self._separator == " " and is_aligned(lines)

        head = list(islice(self._records(skip_spaces=self._separator != " "), HEAD_ROWS))
        widths = Counter(len(record.cells) for record in head if len(record.cells) > 1)
        commonest_width = max(widths, key=widths.__getitem__, default=1)
        for record in head:
            self._check_quotes(record, commonest_width)
        rows = {record.line: _texts(record) for record in head}
        header = find_header(rows, options.header_row, self.label)
        self._first_line = next(line for line in rows if line >= header.first_data_row)
        self.head = [row for line, row in rows.items() if line >= self._first_line and any(row)]
        self.names = self._padded(header.names)

    def _padded(self, names: list[str]) -> list[str]:
        """A name, perhaps blank, for each value of a row."""
        named = max((number for number, name in enumerate(names, start=1) if name), default=0)
        widths = Counter(len(row) for row in self.head if len(row) >= named)
        width = max(widths, key=lambda width: (widths[width], width == len(names)), default=named)
        if len(names) < width and any(any(row[named:]) for row in self.head if len(row) == width):
            raise ScorecardError(
                f"The rows of {self.label} have {width} values and its header has {named} names. Name every column, "
                f"put quotes round values that hold {self._separator!r}, or give the right separator=."
            )
        return [*names, *[""] * width][:width]

    def last_row(self) -> int:
        lines = enumerate(file_lines(self.file, self._encoding), start=1)
        return max((number for number, line in lines if line.strip(' \t\n\x1a,;|"')), default=0)

    def row_numbers(self, positions: Sequence[int]) -> list[int]:
        """The line of each row, by its position among the rows of `pieces`."""
        wanted = set(positions)
        rows = (record for record in self._body() if self._is_row(record))
        rows_up_to_the_last = enumerate(islice(rows, max(wanted) + 1))
        lines = {position: row.line for position, row in rows_up_to_the_last if position in wanted}
        return [lines[position] for position in positions]

    def pieces(self, whole: bool) -> Iterator[list[TextColumn]]:
        """The rows at once, or some megabytes at a time. An error may follow the last piece."""
        passed_over: list[str] = []

        def on_uneven_row(row: arrow_csv.InvalidRow) -> str:
            """A row of separators alone, or a console's count of the rows, is left to `_check_lines`."""
            text = row.text.replace("\x1a", "").strip()
            if text.strip(f'" {self._separator}') and not _ROW_COUNT.fullmatch(text):
                return "error"
            passed_over.append(text)
            return "skip"

        try:
            for table in self._tables(whole, on_uneven_row):
                yield self._text_columns(table)
        except pa.ArrowInvalid as error:
            self._check_lines()
            if "UTF8" in str(error):  # Arrow has no error class for it
                raise UnicodeError(str(error)) from None
            raise
        if any(passed_over):
            self._check_lines()

    def _text_columns(self, table: pa.Table) -> list[TextColumn]:
        columns = []
        for name, cells in zip(self.names, table.columns, strict=True):
            marks = _marks_in(cells)
            if b"\n" in marks or b"\r" in marks:  # a stray quote may have swallowed rows
                self._check_lines()
            if b"'" in marks:
                cells = pc.replace_substring_regex(cells, _DEFUSED, r"\1")
            columns.append(TextColumn(name, cells))
        return columns

    def _tables(self, whole: bool, on_uneven_row: Callable[[arrow_csv.InvalidRow], str]) -> Iterator[pa.Table]:
        keys = [str(position) for position in range(len(self.names))]
        read = arrow_csv.read_csv if whole else arrow_csv.open_csv
        block_bytes = _BLOCK_BYTES // 8 if whole else _BLOCK_BYTES  # smaller blocks are shared among threads
        with self._for_arrow() as (file, encoding, lines_above):
            rows = read(
                pa.input_stream(file, "gzip" if file.suffix.lower() == ".gz" else None),
                arrow_csv.ReadOptions(
                    use_threads=whole,
                    block_size=block_bytes + 500 * len(keys),
                    skip_rows=lines_above,
                    column_names=keys,
                    encoding=encoding.replace("-sig", ""),
                ),
                arrow_csv.ParseOptions(
                    delimiter=self._separator,
                    newlines_in_values=True,
                    ignore_empty_lines=len(keys) > 1,
                    invalid_row_handler=on_uneven_row,
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
            if whole:
                yield rows
            else:
                yield from (pa.Table.from_batches([batch]) for batch in rows)

    @contextmanager
    def _for_arrow(self) -> Iterator[tuple[Path, str, int]]:
        """A file, its encoding and the lines above its rows. Arrow can skip no later line, nor a run of spaces."""
        if not self._aligned and max(self._skipped, default=0) < self._first_line:
            yield self.file, self._encoding, self._first_line - 1
            return
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy = Path(folder, "rows.csv")
            lines = islice(enumerate(self._lines(), 1), self._first_line - 1, None)
            with copy.open("w", encoding="utf-8", newline="") as text:
                text.writelines(line for number, line in lines if number not in self._skipped)
            yield copy, "utf-8", 0

    def _lines(self) -> Iterator[str]:
        lines = file_lines(self.file, self._encoding)
        return map(single_spaced, lines) if self._aligned else lines

    def _records(self, skip_spaces: bool = False) -> Iterator[Record]:
        return records(self._lines(), self._separator, self._skipped, skip_spaces)

    def _body(self) -> Iterator[Record]:
        return (record for record in self._records() if record.line >= self._first_line)

    def _is_row(self, record: Record) -> bool:
        return len(record.cells) == len(self.names) or (len(self.names) == 1 and not record.cells)

    @cached_property
    def _kept_lines(self) -> set[int]:
        return self.options.rows_to_keep(self.last_row)

    def _check_quotes(self, record: Record, width: int) -> None:
        if quotes_are_broken(record, self._separator):
            raise stray_quote_error(record, self.label)
        if swallows_rows(record, self._separator, width) and record.line not in self._kept_lines:
            keeping = self.options.keeping([record.line])
            raise stray_quote_error(record, self.label, f" If those lines are one value, say so with {keeping}.")

    def _check_lines(self) -> None:
        """An error for a stray quote, or for the rows that have too few or too many values."""
        if self._lines_are_sound:
            return
        uneven: list[Record] = []
        only_separators: list[Record] = []
        rows = 0
        for record in self._body():
            self._check_quotes(record, len(self.names))
            filled = "".join(record.cells).replace("\x1a", "").strip()
            if self._is_row(record):
                rows += 1
                if filled and self._keeps_blank_rows:  # those above may be applicants with every field blank
                    uneven += only_separators
                    only_separators = []
            elif not filled and len(record.cells) > 1:
                only_separators.append(record)
            elif (stated := _ROW_COUNT.fullmatch(filled)) and int(stated[1]) == rows:
                message = f"In {self.label}, line {record.line} counts the rows, and was not read as one: {filled!r}."
                warnings.warn(message, ScorecardWarning, stacklevel=2)
            elif filled:
                uneven.append(record)
            if len(uneven) >= MOST_ROWS_LISTED:
                break
        if uneven:
            raise self._uneven_error(sorted(uneven, key=lambda record: record.line))
        self._lines_are_sound = True

    def _uneven_error(self, uneven: list[Record]) -> ScorecardError:
        first = uneven[0]
        others = f" {len(uneven) - 1:,} later rows are uneven too." if len(uneven) > 1 else ""
        lines = [line for record in uneven for line in record.line_numbers]
        return ScorecardError(
            f"Row {first.line} of {self.label} has {len(first.cells)} values where the others have {len(self.names)}: "
            f"{first.text!r}.{others} Complete it, close any quote, or put quotes round a value that holds "
            f"{self._separator!r}. Leave out what is no applicant with {self.options.skipping(lines)}."
        )


def _marks_in(cells: pa.ChunkedArray) -> set[bytes]:
    """The line breaks and apostrophes in a column. Searching its bytes is far quicker than searching its cells."""
    marks: set[bytes] = set()
    for chunk in cells.chunks:
        if (buffer := chunk.buffers()[2]) is not None:
            content = buffer.to_pybytes()
            marks.update(mark for mark in (b"\n", b"\r", b"'") if mark in content)
    return marks
