"""What a report is made of, before it has a place in a workbook or a figure."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd

from scorecard_kit.report.finding_identity import FindingIdentity

DocumentKind = Literal[
    "pack", "validation", "review", "monitoring", "screening", "strategy", "fairness", "comparison", "bins"
]


@dataclass(frozen=True)
class Link:
    """To a table if the section has it, and else to the section. Where there is no such section, it is plain text."""

    text: str
    section: str  # its name
    table: str = ""


@dataclass(frozen=True)
class Subheading:
    """As the first value of a row, whose other values are None: a heading for the rows below it."""

    text: str


@dataclass(frozen=True)
class Styled:
    """A value whose format is not its column's, or that is shaded.

    Attributes:
        kind: Blank for its column's.
        shade: A status or "chosen"; or "correlation" or "heat" with a depth from 0, as in "heat 2".
    """

    value: Any
    kind: str = ""
    shade: str = ""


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
    result: float | str | bool = field(kw_only=True)  # what it gives as it is written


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
    kind: str  # see kinds.py
    group: str = ""  # a heading above neighbouring columns
    bars: bool = False  # each figure has a bar behind it
    widest: float | None = None  # in characters, for long bars, or text that wraps sooner or later than its kind


@dataclass(frozen=True, eq=False)
class Series:
    """Two columns of a table, as a line, bars or points.

    Attributes:
        name: In the legend; blank for none.
        table: By default the table that the chart belongs to. It need not be in the document.
        style: A "reference" is a dashed line, and a "faint" line is background.
        rows: A slice of the table's rows; by default all but the total.
        detail: A figure to show after the name, such as the Gini.
        size: The column that a point's area follows.
        emphasis: A column of True for the bars that stand out, and False for the pale ones.
        joined: How many of the first points the line joins; by default all.
        meaning: What gives it its colour in every chart: a sample's name, "goods", "bads", "existing" or "predicted".
        interval: The columns of the low and the high end of each point's interval.
        labelled: Each value is written at its bar or point.
    """

    name: str
    x: str
    y: str
    table: "Table | None" = None
    style: Literal["line", "bar", "points", "reference", "faint"] = "line"
    rows: slice | None = None
    detail: str = ""
    size: str = ""
    emphasis: str = ""
    joined: int | None = None
    meaning: str = ""
    interval: tuple[str, str] | None = None
    labelled: bool = False

    @property
    def charted_rows(self) -> slice:
        assert self.table is not None
        return self.rows or slice(-1 if self.table.total else None)

    def values(self, key: str) -> list[Any]:
        assert self.table is not None
        position = self.table.position(key)
        cells = [row[position] for row in self.table.rows[self.charted_rows]]
        return [cell.value if isinstance(cell, Styled) else cell for cell in cells]

    def numbers(self, key: str) -> np.ndarray:
        """NaN where there is none."""
        return np.array(self.values(key), dtype=float)


@dataclass(frozen=True)
class Mark:
    """A dashed line across a chart at `y`, or up it at `x`. An upright one may run only `between` two heights."""

    label: str = ""
    x: float | str | None = None
    y: float | None = None
    between: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """One definition for a workbook's chart and for a figure.

    A workbook has the figures in a table near the chart, so it leaves out `detail`, `top_labels` and a series' `size`.
    It draws an upright mark only on a numeric x axis.

    Attributes:
        second_title: Of the axis that lines get where they share a chart with bars.
        x_range: Given for a numeric x axis; otherwise x holds categories.
        x_reversed: The highest value is on the left.
        horizontal: Bars have their categories down the left.
        square: The plot is as high as it is wide.
        elastic: Above a table, it takes the height that fills the page. Its labels need two lines at most.
        detail: A figure to show after the title, such as the IV.
        top_labels: A column whose values stand above the categories.
    """

    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    second_title: str = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    second_range: tuple[float, float] | None = None
    x_format: str = "0%"
    y_format: str = "0%"
    x_reversed: bool = False
    x_logarithmic: bool = False
    y_logarithmic: bool = False
    square: bool = False
    horizontal: bool = False
    elastic: bool = False
    detail: str = ""
    marks: Sequence[Mark] = ()
    top_labels: str = ""

    @property
    def starts_at_zero(self) -> bool:
        """Rates by category do, so that a small change does not look large."""
        if self.x_range or self.y_range or self.y_logarithmic or not self.y_format.endswith("%"):
            return False
        return not any((series.numbers(series.y) < 0).any() for series in self.series)

    def on(self, table: "Table") -> "Chart":
        """With every series taken from this table."""
        return replace(self, series=[replace(series, table=table) for series in self.series])


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A matrix of values from -1 to 1."""

    title: str
    matrix: pd.DataFrame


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
    printed: bool = True  # unprinted tables hold workings or chart data, and come last
    filtered: bool = False  # has filter buttons, as a section's main table does
    marked: Collection[int] = ()  # the rows that stand out, such as the chosen cut-off
    chart: Chart | None = None  # stands between the note and the header
    lists_sections: bool = False  # in Word, the table of contents takes its place
    identities: Sequence[FindingIdentity | None] = ()  # where each row is a finding

    @classmethod
    def of_data(cls, columns: Mapping[str, Iterable[Any]]) -> "Table":
        """Columns that only a chart shows."""
        rows = list(zip(*columns.values(), strict=True))
        return cls("", "", "", [Column(key, key, "plain") for key in columns], rows, printed=False)

    def position(self, key: str) -> int:
        return [column.key for column in self.columns].index(key)


@dataclass(frozen=True)
class Paragraph:
    text: str
    heading: str = ""


@dataclass(frozen=True, eq=False)
class Charts:
    """Charts side by side, across the page."""

    charts: Sequence[Chart]
    height: Literal["low", "usual", "tall"] = "usual"


@dataclass(frozen=True)
class Answer:
    """The answer to a section's question, in a sentence or two that stand out. A status gives it its colour."""

    text: str
    status: str = ""


@dataclass(frozen=True, eq=False)
class Headlines:
    """Two to four large figures side by side. Each is a table from `Template.headline`."""

    figures: Sequence[Table]


Block = Table | Paragraph | Charts | Answer | Headlines


@dataclass(frozen=True, eq=False)
class Section:
    """In a workbook, a sheet."""

    name: str
    title: str
    intro: str
    contents: str  # its line in the table of contents
    blocks: Sequence[Block] = field(default_factory=list)
    portrait: bool = False  # unless its tables would then print too small
    one_page: bool = False  # in Word, it starts a page
    logo: bool = False
    locked: bool = False  # against a slip, without a password: only its entries can be typed in
    frozen_columns: int = 0
    workbook_only: bool = False  # it makes no sense on paper
    main: Table | None = None  # its header is frozen and repeats on every later page, so it must suit later tables

    @property
    def tables(self) -> list[Table]:
        tables: list[Table] = []
        for block in self.blocks:
            if isinstance(block, Headlines):
                tables += block.figures
            elif isinstance(block, Table):
                tables.append(block)
        return tables


@dataclass(frozen=True, eq=False)
class Document:
    """A whole report.

    Attributes:
        signed_for: The values that a sign-off approves.
        replay_record: All that a development pack was made with, as plain data.
        cutoff: The card's, which a sign-off approves too.
    """

    title: str
    kind: DocumentKind
    sections: Sequence[Section]
    signed_for: Sequence[Sequence[Any]] = ()
    replay_record: Mapping[str, Any] | None = None
    cutoff: float | None = None

    @property
    def tables(self) -> dict[str, Table]:
        return {table.name: table for section in self.sections for table in section.tables}
