"""CSV and TSV files, as columns of text."""

import csv
import gzip
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.values import level_text
from scorecard_kit.data.files.header import HEAD_ROWS, find_header, is_footer

SEPARATORS = ("\t", ";", "|", ",")  # in a tie, a comma is likelier to be a decimal mark
_LONGEST_LINE, _BLOCK_BYTES = 2**24, 2**23


def read_lines(file: Path, encoding: str, limit: int | None = None) -> list[str]:
    with (gzip.open if file.suffix.lower() == ".gz" else open)(file, "rt", encoding=encoding) as text:
        lines = list(islice(iter(lambda: text.readline(_LONGEST_LINE), ""), limit))
    if any("\0" in line for line in lines):
        raise UnicodeError("not text in this encoding")
    return [lines[0].removeprefix("\ufeff"), *lines[1:]] if lines else []


def split_lines(lines: list[str], separator: str | None) -> tuple[list[list[str]], str]:
    """The rows, and the separator: the one given, or the one that gives most rows the same number of values."""
    if lines and lines[0].lower().startswith("sep=") and len(lines[0].rstrip("\n")) == 5:  # Excel's own hint
        lines, separator = ["\n", *lines[1:]], separator or lines[0][4]

    def rows(mark: str) -> list[list[str]]:
        return list(csv.reader(lines, delimiter=mark, skipinitialspace=True))

    def evenness(mark: str) -> int:
        try:
            return max(Counter(len(row) for row in rows(mark) if len(row) > 1).values(), default=0)
        except csv.Error:
            return 0

    separator = separator or max(SEPARATORS, key=lambda mark: (evenness(mark), mark == "," and not evenness(mark)))
    return [[level_text(text) for text in row] for row in rows(separator)], separator


@dataclass
class Delimited:
    file: Path
    encoding: str
    separator: str
    names: list[str]
    skipped_lines: int
    notes: list[str] = field(default_factory=list)  # lines that are no rows, such as "(500 rows affected)"

    @classmethod
    def open(cls, file: Path, encoding: str, separator: str | None, header_row: int | None) -> "Delimited":
        if separator is not None and len(separator := separator.replace("\\t", "\t")) != 1:
            raise ScorecardError(f"separator={separator!r} is not valid. Give one character, as in ';' or '\\t'.")
        lines = read_lines(file, encoding, HEAD_ROWS)
        head, separator = split_lines(lines, separator)
        header = find_header(head, header_row, repr(file.name))
        widths = Counter(len(row) for row in head[header.first_data_row :] if any(row))
        named = max((place + 1 for place, name in enumerate(header.names) if name), default=0)
        width = max(widths.most_common(1)[0][0] if widths else 0, named)
        if (
            len(head[header.first_data_row - 1]) < width
            and any(any(row[named:]) for row in head[header.first_data_row :])
            and header_row != 0
        ):
            raise ScorecardError(
                f"The rows of {file.name!r} have {width} values and its header has {named} names. Name every column, "
                "put "
                f"quotes round values that hold {separator!r}, or give the right separator=."
            )
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        list(islice(reader, header.first_data_row))
        return cls(file, encoding, separator, [*header.names, *[""] * width][:width], reader.line_num)

    def tables(self, whole: bool) -> Iterator[pa.Table]:
        """The rows at once, or some megabytes at a time. A row with too few or too many values is an error."""
        keys, faults = [str(place) for place in range(len(self.names))], []

        def uneven(row: Any) -> str:
            cells = [level_text(text) for text in row.text.replace("\x1a", "").split(self.separator)]
            if any(cells) and is_footer(cells, len(keys)):
                self.notes.append(row.text)
            elif any(cells):
                faults.append(row)
                return "error"
            return "skip"

        try:
            read = (arrow_csv.read_csv if whole else arrow_csv.open_csv)(
                pa.input_stream(self.file, "gzip" if self.file.suffix.lower() == ".gz" else None),
                arrow_csv.ReadOptions(
                    use_threads=whole,
                    block_size=_BLOCK_BYTES // (8 if whole else 1) + 500 * len(keys),
                    skip_rows=self.skipped_lines,
                    column_names=keys,
                    encoding=self.encoding.replace("-sig", ""),
                ),
                arrow_csv.ParseOptions(delimiter=self.separator, newlines_in_values=True, invalid_row_handler=uneven),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
            yield from [read] if whole else (pa.Table.from_batches([batch]) for batch in read)
        except pa.ArrowInvalid as error:
            if faults and whole:  # threads do not know the row's number
                deque(self.tables(whole=False), maxlen=0)
            if not faults:
                raise UnicodeError(str(error)) if "UTF8" in str(error) else error from None
            row = faults[0]
            raise ScorecardError(
                f"Row {row.number:,} of {self.file.name!r} has {row.actual_columns} values where the others have "
                f"{len(keys)}: "
                f"{row.text[:80]!r}. Complete it, or put quotes round any value that holds {self.separator!r}."
            ) from error
