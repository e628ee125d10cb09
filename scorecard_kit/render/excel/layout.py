"""Row heights and page breaks, so that nothing is clipped and no chart is cut in two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from scorecard_kit.render.excel.formats import Resolved, legible, resolve, shown
from scorecard_kit.render.excel.widths import (
    BOLD,
    FILTER_BUTTON,
    SIDE_CHART_WIDTH,
    column_widths,
    ends_in_long_text,
    lines_needed,
)
from scorecard_kit.report.document import Chart, Charts, Formula, Paragraph, Section, Table
from scorecard_kit.report.kinds import TEXT_KINDS

POINTS_PER_UNIT = 5.7  # of column width
# In points
SIDE_MARGIN, TOP_MARGIN = 36, 50
LINE, PADDING, GAP, TALLEST_ROW = 13.0, 3.0, 9.0, 409.0
TITLE_HEIGHT, HEADING_HEIGHT, LOGO_HEIGHT = 28.0, 20.0, 56.0
SIDE_CHART_HEIGHT, CHART_HEIGHT = 188.0, 240.0
_TALLEST_FROZEN = 240

# A "first" row starts a group, and a "fact" is a row of a table without a header.
Role = Literal["title", "note", "paragraph", "heading", "header", "body", "first", "fact", "total"]


class Paper(NamedTuple):
    code: int  # Excel's
    width: float  # in points
    height: float


PAPERS = {"A4": Paper(9, 595, 842), "Letter": Paper(1, 612, 792)}


class Cell(NamedTuple):
    column: int
    value: Any
    kind: str
    role: Role
    span: int = 1


class Row(NamedTuple):
    height: float
    cells: tuple[Cell, ...] = ()


class ChartPlace(NamedTuple):
    chart: Chart
    first_row: int
    end_row: int
    left: float  # in column-width units
    right: float


@dataclass
class Layout:
    """A sheet as rows and columns, counted from 0."""

    widths: list[float]
    page_height: float
    rows: list[Row] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # the first row of each later page
    charts: list[ChartPlace] = field(default_factory=list)
    body_rows: dict[Table, list[int]] = field(default_factory=dict)
    printed_rows: int = 0
    repeated_row: int = 0
    frozen_rows: int = 1


def lay_out(section: Section, paper: Paper, stretch: float, logo: bool) -> Layout:
    """Text is measured in Calibri. For a font `stretch` times as wide, a narrower page is planned and then widened."""
    layout = _Planner(section, paper, stretch).plan(logo)
    charts = [place._replace(left=place.left * stretch, right=place.right * stretch) for place in layout.charts]
    return replace(layout, widths=[round(width * stretch, 2) for width in layout.widths], charts=charts)


def has_filter(section: Section) -> bool:
    """A sheet that is one table gets filter buttons."""
    return section.main is not None and len(section.tables) == 1


def _height(rows: Sequence[Row]) -> float:
    return sum(row.height for row in rows)


def _resolved(table: Table) -> list[list[Resolved]]:
    return [
        [resolve(value, column.kind) for value, column in zip(row, table.columns, strict=True)] for row in table.rows
    ]


class _Planner:
    def __init__(self, section: Section, paper: Paper, stretch: float) -> None:
        self.section, self.has_filter = section, has_filter(section)
        self.cells = {table: _resolved(table) for table in section.tables}
        across, down = (paper.width, paper.height) if section.portrait else (paper.height, paper.width)
        page_width = (across - 2 * SIDE_MARGIN) / POINTS_PER_UNIT / stretch
        widths = column_widths(self.cells, page_width, self.has_filter)
        has_side_charts = any(table.chart for table in self.cells)
        self.text_columns = len(widths) - 1 if has_side_charts else len(widths)
        # Excel shrinks a wide sheet to the page, which then holds more rows. A little is kept in hand.
        page_height = (down - 2 * TOP_MARGIN) * max(sum(widths) / page_width, 1) * 0.94
        self.layout = Layout(widths, math.inf if section.one_page else page_height)
        self.height_on_page = 0.0
        self.repeated_height = TITLE_HEIGHT  # of the row at the top of every page

    def plan(self, logo: bool) -> Layout:
        if logo:
            self._add([Row(LOGO_HEIGHT)])
        self._add([self._title()])
        self._add(self._across(self.section.intro, "note"))
        for block in self.section.blocks:
            self._add([Row(GAP)])
            if isinstance(block, Table):
                self._place_table(block)
            elif isinstance(block, Paragraph):
                self._place_paragraph(block)
            else:
                self._place_charts(block)
            if not isinstance(block, Table) or block.printed:
                self.layout.printed_rows = len(self.layout.rows)
        return self.layout

    def _add(self, rows: Sequence[Row]) -> None:
        self.layout.rows += rows
        self.height_on_page += _height(rows)

    def _make_room(self, height: float) -> bool:
        """Start a new page unless this much fits on the current one, and say whether one was started."""
        page_is_new = self.height_on_page <= self.repeated_height + GAP
        if page_is_new or self.height_on_page + height <= self.layout.page_height:
            return False
        self.layout.breaks.append(len(self.layout.rows))
        self.height_on_page = self.repeated_height
        return True

    def _title(self) -> Row:
        title = legible(self.section.title)
        lines = lines_needed(title, sum(self.layout.widths[: self.text_columns]) / 1.7)
        return Row(TITLE_HEIGHT + 21 * (lines - 1), (Cell(0, title, "text", "title", self.text_columns),))

    def _row(self, cells: Sequence[Cell], lines: int = 1) -> Row:
        for cell in cells:
            if cell.value is not None and (cell.role == "header" or cell.kind in TEXT_KINDS):
                lines = max(lines, lines_needed(shown(cell.value, cell.kind), self._room_for_text(cell)))
        if cells[0].role == "heading":
            return Row(HEADING_HEIGHT + 16 * (lines - 1), tuple(cells))
        return Row(min(lines * LINE + PADDING, TALLEST_ROW), tuple(cells))

    def _room_for_text(self, cell: Cell) -> float:
        room = sum(self.layout.widths[cell.column : cell.column + cell.span])
        if cell.role not in ("header", "heading"):
            return room
        if self.has_filter:
            room -= FILTER_BUTTON
        return room / (BOLD if cell.role == "header" else 1.25)

    def _across(self, text: str, role: Role) -> list[Row]:
        """A row for each paragraph, across the sheet."""
        paragraphs = legible(text).split("\n") if text else []
        return [self._row([Cell(0, paragraph or None, "text", role, self.text_columns)]) for paragraph in paragraphs]

    def _table_row(self, table: Table, values: Sequence[Resolved], role: Role) -> Row:
        cells = [Cell(place, value, kind, role) for place, (value, kind) in enumerate(values)]
        if ends_in_long_text(table):
            cells[-1] = cells[-1]._replace(span=self.text_columns - cells[-1].column)
        return self._row(cells, 1 if role == "header" else table.least_lines)

    def _header(self, table: Table) -> list[Row]:
        if not table.header:
            return []
        headings = [Resolved(legible(column.heading), column.kind) for column in table.columns]
        return [self._table_row(table, headings, "header")]

    def _role(self, table: Table, place: int) -> Role:
        rows = self.cells[table]
        if table.total and place == len(rows) - 1:
            return "total"
        if table.grouped and place and rows[place][0] != rows[place - 1][0]:
            return "first"
        return "body" if table.header else "fact"

    def _place_table(self, table: Table) -> None:
        layout, is_main = self.layout, table is self.section.main
        lead = self._across(table.title, "heading") + self._across(table.note, "note")
        header = self._header(table)
        body = [self._table_row(table, row, self._role(table, place)) for place, row in enumerate(self.cells[table])]
        if table.printed:
            self._make_room(self._room_to_start(table, _height(lead), header, body))
        self._add(lead)
        top = len(layout.rows)
        self._add(header)
        if is_main:
            layout.repeated_row = top
            layout.frozen_rows = top + 1 if _height(layout.rows) <= _TALLEST_FROZEN else 1
            self.repeated_height = _height(header)

        layout.body_rows[table] = []
        for row in body:
            on_new_page = table.printed and not is_main and self._make_room(row.height)
            if on_new_page and not self._is_referred_to(table):
                self._add(header)
            layout.body_rows[table].append(len(layout.rows))
            self._add([row])
        if table.chart:
            self._place_side_chart(table.chart.on(table), top)

    def _room_to_start(self, table: Table, lead_height: float, header: list[Row], body: list[Row]) -> float:
        """A table moves whole to the next page. One that would leave most of a page empty may start and run on."""
        chart_height, page_height = SIDE_CHART_HEIGHT if table.chart else 0, self.layout.page_height
        whole = lead_height + max(_height(header + body), chart_height)
        can_run_on = table is self.section.main or whole > page_height - TITLE_HEIGHT
        if can_run_on and whole >= 0.5 * page_height:
            return lead_height + max(_height(header + body[:5]), chart_height)
        return whole

    def _is_referred_to(self, table: Table) -> bool:
        """Charts and formulas refer to a table's rows as one range, which a second header would break."""
        charts = [chart for block in self.section.blocks if isinstance(block, Charts) for chart in block.charts]
        is_charted = table.chart is not None or any(
            series.table is table for chart in charts for series in chart.series
        )
        return is_charted or any(isinstance(cell.value, Formula) for cell in self.cells[table][0])

    def _place_side_chart(self, chart: Chart, top: int) -> None:
        rows = self.layout.rows
        while _height(rows[top:]) < SIDE_CHART_HEIGHT:
            self._add([Row(LINE + PADDING)])
        height = min(_height(rows[top:]), CHART_HEIGHT)
        end = next(end for end in range(top, len(rows) + 1) if _height(rows[top:end]) >= height)
        right = sum(self.layout.widths)
        self.layout.charts.append(ChartPlace(chart, top, end, right - SIDE_CHART_WIDTH + 2, right - 0.5))

    def _place_paragraph(self, paragraph: Paragraph) -> None:
        rows = self._across(paragraph.heading, "heading") + self._across(paragraph.text, "paragraph")
        self._make_room(_height(rows))
        self._add(rows)

    def _place_charts(self, charts: Charts) -> None:
        rows = [Row(LINE + PADDING)] * round(CHART_HEIGHT / (LINE + PADDING))
        self._make_room(CHART_HEIGHT)
        top, width = len(self.layout.rows), sum(self.layout.widths) / len(charts.charts)
        self._add(rows)
        for place, chart in enumerate(charts.charts):
            self.layout.charts.append(ChartPlace(chart, top, top + len(rows), place * width, (place + 1) * width - 1))
