"""Column widths, row heights and page breaks, so that nothing is clipped and no chart is cut in two."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from scorecard_kit.render.excel.formats import TEXT_KINDS, lines_needed, resolve, safe_text, shown, text_width
from scorecard_kit.report.document import Chart, Charts, Formula, Paragraph, Sheet, Table

POINTS_PER_UNIT = 5.7  # of column width
SIDE_MARGIN, TOP_MARGIN = 36, 50  # points
LINE, PADDING, GAP, TALLEST_ROW = 13.0, 3.0, 9.0, 409.0
TITLE_HEIGHT, HEADING_HEIGHT, LOGO_HEIGHT = 28.0, 20.0, 56.0
SIDE_CHART_WIDTH, SIDE_CHART_HEIGHT, CHART_HEIGHT = 58, 188.0, 240.0
_WIDEST = {"label": 30, "word": 22, "status": 14, "text": 52}
_WIDEST_NAME = 52  # a name has no spaces to wrap at
_ENTRY_WIDTH, _TALLEST_FROZEN = 26, 240


class Cell(NamedTuple):
    column: int
    value: Any
    kind: str
    role: str  # "title", "note", "paragraph", "heading", "header", "body", "first" (of a group), "fact" or "total"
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


def _cells(table: Table) -> list[list[tuple[Any, str]]]:
    return [
        [resolve(value, column.kind) for value, column in zip(row, table.columns, strict=True)] for row in table.rows
    ]


def _spans(table: Table) -> bool:
    """A last column of long text takes all the room to its right."""
    return table.columns[-1].kind == "text"


def _needed_widths(table: Table, cells: list[list[tuple[Any, str]]], filtered: bool) -> list[float]:
    widths = []
    for place, column in enumerate(table.columns):
        content = max((text_width(shown(*row[place])) for row in cells), default=0) * (1.08 if table.total else 1) + 2.2
        heading = safe_text(column.heading) if table.header else ""
        # A long heading may wrap onto three lines, but not inside a word.
        whole, longest_word = text_width(heading), max(map(text_width, heading.split(" ")))
        header = max(longest_word, whole if whole < 9 else whole / 2.4) * 1.08 + 2.6 + 2 * filtered
        widest = _WIDEST_NAME if column.key == "variable" else _WIDEST.get(column.kind, math.inf)
        if column.key == "response":
            widths.append(max(min(content, _WIDEST["text"]), _ENTRY_WIDTH))
        elif column.kind == "entry":
            widths.append(_ENTRY_WIDTH)
        else:
            widths.append(max(min(content, widest), min(header, 26), 5 if column.key == "number" else 7.5))
    return widths


class _Planner:
    def __init__(self, sheet: Sheet, paper: tuple[float, float], stretch: float) -> None:
        self.sheet = sheet
        self.cells = {block: _cells(block) for block in sheet.blocks if isinstance(block, Table)}
        paper_width, paper_height = paper if sheet.portrait else paper[::-1]
        page_units = (paper_width - 2 * SIDE_MARGIN) / POINTS_PER_UNIT / stretch
        widths = self._widths(page_units)
        self.text_columns = len(widths) - any(table.chart for table in self.cells)
        # Excel shrinks a wide sheet to the page, which then holds more rows. A little is kept in hand.
        page_height = (paper_height - 2 * TOP_MARGIN) * max(sum(widths) / page_units, 1) * 0.94
        self.layout = Layout(widths, math.inf if sheet.one_page else page_height)
        self.used = 0.0
        charted = {
            series.table
            for block in sheet.blocks
            if isinstance(block, Charts)
            for chart in block.charts
            for series in chart.series
        }
        self.referred_to = charted | {
            table
            for table, rows in self.cells.items()
            if table.chart or any(isinstance(value, Formula) for row in rows[:1] for value, _ in row)
        }
        self.repeated_height = TITLE_HEIGHT

    def _widths(self, page_units: float) -> list[float]:
        widths: list[float] = []
        needs = {table: _needed_widths(table, cells, has_filter(self.sheet)) for table, cells in self.cells.items()}
        for table, needed in needs.items():
            widths += [0.0] * (len(needed) - len(widths))
            for place, width in enumerate(needed[: -1 if _spans(table) else None]):
                widths[place] = max(widths[place], width)
        spanning = [(len(needed) - 1, needed[-1]) for table, needed in needs.items() if _spans(table)]
        short = max([0.0, *(width - sum(widths[place:]) for place, width in spanning)])
        side_chart = [float(SIDE_CHART_WIDTH)] * any(table.chart for table in needs)
        spare = max(short, page_units - sum(widths) - sum(side_chart))
        if widths and not widths[-1]:  # the last column holds long text only
            widths[-1] = spare
        elif short > 0 or spare > 0.6 * sum(widths):
            widths.append(spare)
        else:
            widths = [width * (1 + spare / sum(widths)) for width in widths]
        return [round(width, 1) for width in widths + side_chart]

    def _row(self, cells: list[Cell], lines: int = 1) -> Row:
        widths = self.layout.widths
        for cell in cells:
            if cell.value is not None and (cell.role == "header" or cell.kind in TEXT_KINDS):
                room = sum(widths[cell.column : cell.column + cell.span])
                if cell.role in ("header", "heading"):
                    room = (room - 2 * has_filter(self.sheet)) / (1.08 if cell.role == "header" else 1.25)
                lines = max(lines, lines_needed(shown(cell.value, cell.kind), room))
        if cells[0].role == "heading":
            return Row(HEADING_HEIGHT + 16 * (lines - 1), tuple(cells))
        return Row(min(lines * LINE + PADDING, TALLEST_ROW), tuple(cells))

    def _across(self, text: str, role: str) -> list[Row]:
        """A row for each paragraph, across the sheet."""
        parts = safe_text(text).split("\n") if text else []
        return [self._row([Cell(0, part or None, "text", role, self.text_columns)]) for part in parts]

    def _table_row(self, table: Table, values: list[tuple[Any, str]], role: str) -> Row:
        last = len(values) - 1
        spans = [1] * last + [self.text_columns - last if _spans(table) else 1]
        cells = [Cell(place, *value, role, spans[place]) for place, value in enumerate(values)]
        return self._row(cells, 1 if role == "header" else table.least_lines)

    def _add(self, rows: list[Row]) -> None:
        self.layout.rows += rows
        self.used += sum(row.height for row in rows)

    def _make_room(self, height: float) -> bool:
        """Start a new page unless this much fits on the current one."""
        if self.used + height <= self.layout.page_height or self.used <= self.repeated_height + GAP:
            return False
        self.layout.breaks.append(len(self.layout.rows))
        self.used = self.repeated_height
        return True

    def _place_table(self, table: Table) -> None:
        cells, layout = self.cells[table], self.layout
        lead = self._across(table.title, "heading") + self._across(table.note, "note")
        header = [
            self._table_row(table, [(safe_text(c.heading), c.kind) for c in table.columns], "header")
        ] * table.header
        roles = ["body" if table.header else "fact"] * len(cells)
        for place in range(1, len(cells) * table.grouped):
            roles[place] = "first" if cells[place][0] != cells[place - 1][0] else "body"
        if table.total:
            roles[-1] = "total"
        body = [self._table_row(table, values, role) for values, role in zip(cells, roles, strict=True)]

        def height(rows: list[Row]) -> float:
            return sum(row.height for row in rows)

        whole = height(lead) + max(height(header + body), SIDE_CHART_HEIGHT * bool(table.chart))
        # A table that would leave most of a page empty by moving whole may start here and run on.
        can_run_on = table is self.sheet.main or whole > layout.page_height - TITLE_HEIGHT
        moves_whole = not can_run_on or (whole < 0.5 * layout.page_height)
        if table.printed:
            start = height(lead) + max(height(header + body[:5]), SIDE_CHART_HEIGHT * bool(table.chart))
            self._make_room(whole if moves_whole else start)
        self._add(lead)
        top = len(layout.rows)
        self._add(header)
        if table is self.sheet.main:
            layout.repeated_row, self.repeated_height = top, height(header)
            layout.frozen_rows = top + 1 if height(layout.rows) <= _TALLEST_FROZEN else 1
        layout.body_rows[table] = []
        for row in body:
            # Charts and formulas refer to a table's rows as one range, which a second header would break.
            if table.printed and table is not self.sheet.main and self._make_room(row.height):
                self._add(header * (table not in self.referred_to))
            layout.body_rows[table].append(len(layout.rows))
            self._add([row])
        if table.chart:
            while height(layout.rows[top:]) < SIDE_CHART_HEIGHT:
                self._add([Row(LINE + PADDING)])
            tall = min(height(layout.rows[top:]), CHART_HEIGHT)
            end = next(end for end in range(top, len(layout.rows) + 1) if height(layout.rows[top:end]) >= tall)
            right = sum(layout.widths)
            chart = replace(table.chart, series=[replace(series, table=table) for series in table.chart.series])
            layout.charts.append(ChartPlace(chart, top, end, right - SIDE_CHART_WIDTH + 2, right - 0.5))

    def _place_charts(self, charts: Charts) -> None:
        rows = [Row(LINE + PADDING)] * round(CHART_HEIGHT / (LINE + PADDING))
        self._make_room(CHART_HEIGHT)
        top, each = len(self.layout.rows), sum(self.layout.widths) / len(charts.charts)
        self._add(rows)
        for place, chart in enumerate(charts.charts):
            self.layout.charts.append(ChartPlace(chart, top, top + len(rows), place * each, (place + 1) * each - 1))

    def plan(self, logo: bool) -> Layout:
        self._add([Row(LOGO_HEIGHT)] * logo)
        title = safe_text(self.sheet.title)
        lines = lines_needed(title, sum(self.layout.widths[: self.text_columns]) / 1.7)
        self._add([Row(TITLE_HEIGHT + 21 * (lines - 1), (Cell(0, title, "text", "title", self.text_columns),))])
        self._add(self._across(self.sheet.intro, "note"))
        for block in self.sheet.blocks:
            self._add([Row(GAP)])
            if isinstance(block, Table):
                self._place_table(block)
            elif isinstance(block, Paragraph):
                rows = self._across(block.heading, "heading") + self._across(block.text, "paragraph")
                self._make_room(sum(row.height for row in rows))
                self._add(rows)
            else:
                self._place_charts(block)
            if not isinstance(block, Table) or block.printed:
                self.layout.printed_rows = len(self.layout.rows)
        return self.layout


def has_filter(sheet: Sheet) -> bool:
    """A sheet that is one table gets filter buttons."""
    return sheet.main is not None and sum(isinstance(block, Table) for block in sheet.blocks) == 1


def lay_out(sheet: Sheet, paper: tuple[float, float], stretch: float, logo: bool) -> Layout:
    layout = _Planner(sheet, paper, stretch).plan(logo)
    charts = [place._replace(left=place.left * stretch, right=place.right * stretch) for place in layout.charts]
    return replace(layout, widths=[round(width * stretch, 2) for width in layout.widths], charts=charts)
