"""A sheet as rows, columns and pages, before it is written."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from scorecard_kit.report.document import Chart, Table

POINTS_PER_UNIT = 5.6  # of column width
SIDE_MARGIN, TOP_MARGIN = 32, 48  # in points, as all heights are

Role = Literal[
    "title",
    "note",
    "paragraph",
    "answer",
    "heading",
    "group",  # above the headers of neighbouring columns
    "header",
    "subheading",
    "body",
    "first",  # of a group of rows
    "marked",
    "fact",  # in a table without a header
    "total",
    "headline label",
    "headline",
    "headline note",
]


class Paper(NamedTuple):
    code: int  # Excel's
    width: float
    height: float


PAPERS = {"A4": Paper(9, 595, 842), "Letter": Paper(1, 612, 792)}


class Cell(NamedTuple):
    column: int
    value: Any
    kind: str
    role: Role
    span: int = 1
    shade: str = ""


class Row(NamedTuple):
    height: float
    cells: tuple[Cell, ...] = ()
    cut_off: tuple[str, ...] = ()  # the texts for which no row is high enough


class ChartPlace(NamedTuple):
    chart: Chart
    first_row: int
    end_row: int
    left: float  # in column-width units
    right: float


@dataclass
class Layout:
    """Rows and columns are counted from 0."""

    widths: list[float]
    printed_columns: int
    portrait: bool
    one_page: bool = False
    rows: list[Row] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # the first row of each later page
    charts: list[ChartPlace] = field(default_factory=list)
    body_rows: dict[Table, list[int]] = field(default_factory=dict)
    first_column: dict[Table, int] = field(default_factory=dict)  # of the headline figures; other tables start at 0
    printed_rows: int = 0
    repeated_rows: range = range(1)
    frozen_rows: int = 1
