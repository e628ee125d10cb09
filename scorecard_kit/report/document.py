"""What a sheet is made of, before it has a place in a workbook."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Link:
    text: str
    sheet: str


@dataclass(frozen=True)
class Styled:
    """A value whose format is not its column's."""

    value: Any
    kind: str


class Cells(Protocol):
    """Addresses on the sheet being written. Rows count from the table's first row of data."""

    def at(self, key: str, row: int | None = None, table: str | None = None) -> str:
        """One cell; by default in the formula's own row and table."""

    def span(self, key: str, first: int, last: int, table: str | None = None) -> str: ...


@dataclass(frozen=True)
class Formula:
    """Written by us and never from a user's text, which a formula can only refer to."""

    text: Callable[[Cells], str]
    looks_like: str = "00.0000"  # for measuring


@dataclass(frozen=True)
class Entry:
    """A cell to type in. A drop-down offers `choices`, a range of cells."""

    value: Any
    as_text: bool
    choices: Callable[[Cells], str] | None = None


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    kind: str  # a key of formats.NUMBER_FORMATS, or "label", "text", "word", "status" or "entry"


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: str
    y: str
    table: "Table | None" = None  # by default the table that the chart stands beside
    style: str = "line"  # "line", "bar", "points" or "reference"
    rows: tuple[int, int] | None = None  # a slice of the table's rows; by default all but the total


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    second_title: str = ""  # lines that share a chart with bars get an axis of their own
    x_range: tuple[float, float] | None = None  # given for a numeric x axis; otherwise x holds categories
    y_range: tuple[float, float] | None = None
    second_range: tuple[float, float] | None = None
    x_format: str = "0%"
    y_format: str = "0%"


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # becomes a defined name, by which a program can find the cells
    title: str
    note: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    header: bool = True
    total: bool = False  # the last row is a total
    grouped: bool = False  # rule a line where the first column changes
    least_lines: int = 1  # in each row
    printed: bool = True  # unprinted tables hold chart data, and come last
    chart: Chart | None = None  # stands to the right

    def position(self, key: str) -> int:
        return [column.key for column in self.columns].index(key)


@dataclass(frozen=True)
class Paragraph:
    text: str
    heading: str = ""


@dataclass(frozen=True, eq=False)
class Charts:
    """Charts side by side, across the sheet."""

    charts: Sequence[Chart]


Block = Table | Paragraph | Charts


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    title: str
    intro: str
    blocks: Sequence[Block] = field(default_factory=list)
    portrait: bool = False
    one_page: bool = False
    logo: bool = False
    main: Table | None = None  # the last printed table, whose header is frozen and repeats on every page
