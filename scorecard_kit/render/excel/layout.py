"""Pages: how a sheet is turned and where it breaks, so that it prints legibly and no chart is cut in two."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from scorecard_kit.render.excel.grid import POINTS_PER_UNIT, SIDE_MARGIN, TOP_MARGIN, ChartPlace, Layout, Paper, Row
from scorecard_kit.render.excel.rows import RowMaker, resolved_rows
from scorecard_kit.render.excel.widths import column_needs, printed_widths, unprinted_widths
from scorecard_kit.report.document import (
    Answer,
    Block,
    Chart,
    Charts,
    Formula,
    Headlines,
    Paragraph,
    Section,
    Subheading,
    Table,
)

SMALLEST_SCALE = 0.86  # at which text of 9 pt prints at over 7.5
LOGO_HEIGHT = 56.0
_GAP, _CHART_ROW = 8.0, 15.0
_BETWEEN_CHARTS = 0.8  # in column-width units
_CHART_HEIGHTS = {"low": 180, "usual": 210, "tall": 285}
_LOWEST_CHART = 165
_TALLEST_FROZEN = 240
_LEAST_APART = 55  # of a table's rows at the foot of a page: four of one line each
_SHORT_TABLE = 170  # which is never broken
_STUB, _FEW_PAGES = 0.45, 8  # a last page as empty as this is worth smaller print, on a sheet of few pages
_LARGEST_BLANK = 0.22  # of a page, that is left so that a table stays whole


def lay_out(section: Section, paper: Paper, stretch: float, logo: bool, in_full: str = "") -> Layout:
    """Text is measured in Arial. For a font `stretch` times as wide, a narrower page is planned and then widened.

    A text that is too long for any cell is printed again below its table, under the heading `in_full`.
    """
    measured = _MeasuredSection(section)
    planner = _Planner(measured, paper, stretch, section.portrait)
    if section.portrait and planner.scale < SMALLEST_SCALE:
        planner = _Planner(measured, paper, stretch, portrait=False)
    layout = planner.plan(logo, in_full)
    if 0 < len(layout.breaks) < _FEW_PAGES and planner.height_on_last_page < _STUB * planner.page_height:
        smaller = _Planner(measured, paper, stretch, layout.portrait, smallest=True).plan(logo, in_full)
        layout = min(layout, smaller, key=lambda planned: len(planned.breaks))
    charts = [place._replace(left=place.left * stretch, right=place.right * stretch) for place in layout.charts]
    return replace(layout, widths=[round(width * stretch, 2) for width in layout.widths], charts=charts)


def filtered_table(section: Section) -> Table | None:
    """The main table gets filter buttons, unless sorting it would do harm."""
    main = next((table for table in section.tables if table.filtered), section.main)
    if main is None or any(isinstance(value, Formula | Subheading) for row in main.rows for value in row):
        return None
    return main


def _height(rows: Sequence[Row]) -> float:
    return sum(row.height for row in rows)


def _first_few(rows: list[Row]) -> list[Row]:
    heights = accumulate(row.height for row in rows)
    return rows[: 1 + sum(height < _LEAST_APART for height in heights)]


def _has_formulas(table: Table) -> bool:
    return any(isinstance(value, Formula) for row in table.rows for value in row)


class _MeasuredSection:
    """What is the same on any page, so that a sheet that is planned several times is measured once."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.filtered = filtered_table(section)
        self.cells = {block: resolved_rows(block) for block in section.blocks if isinstance(block, Table)}
        self.needs = {
            table: column_needs(table, rows, has_filter=table.printed and table is self.filtered)
            for table, rows in self.cells.items()
        }


class _Planner:
    def __init__(
        self, measured: _MeasuredSection, paper: Paper, stretch: float, portrait: bool, smallest: bool = False
    ) -> None:
        section = self.section = measured.section
        self.cells = measured.cells
        tables = [block for block in section.blocks if isinstance(block, Table)]
        across, down = (paper.width, paper.height) if portrait else (paper.height, paper.width)
        page_width = (across - 2 * SIDE_MARGIN) / POINTS_PER_UNIT / stretch
        tiles = max((len(block.figures) for block in section.blocks if isinstance(block, Headlines)), default=0)
        printed = {table: needs for table, needs in measured.needs.items() if table.printed}
        unprinted = {table: needs for table, needs in measured.needs.items() if not table.printed}
        limit = 0.985 * page_width / SMALLEST_SCALE
        for widest in (limit, 0.95 * limit, 0.9 * limit):  # the numbers of unprinted tables may widen the columns
            least = widest if smallest else page_width
            widths = _split(printed_widths(printed, least, widest, tiles, may_cramp=not portrait), tiles)
            columns = len(widths)
            widths = unprinted_widths(unprinted, widths)
            if sum(widths[:columns]) <= page_width / SMALLEST_SCALE:
                break

        self.maker = RowMaker(widths, columns, measured.filtered)
        self.layout = Layout(widths, columns, portrait)
        self.scale = min(page_width / sum(widths[:columns]), 1)
        self.paper_height = down - 2 * TOP_MARGIN
        # A wide sheet is shrunk to the page, which then holds more rows. Excel may shrink it less than we reckon.
        self.page_height = 0.98 * self.paper_height / min(1.04 * self.scale, 1)
        self.next_elastic = dict(pairwise(table for table in tables if table.chart and table.chart.elastic))
        self.height_on_page = self.height_on_last_page = 0.0
        self.repeated_height = 0.0  # of the rows at the top of every page
        self.repeats_headers, self.in_full = True, ""

    def plan(self, logo: bool, in_full: str) -> Layout:
        self.in_full = in_full
        layout = self._planned(logo)
        if layout.one_page and any(len(rows) <= rows[-1] - rows[0] for rows in layout.body_rows.values() if rows):
            self.repeats_headers = False  # they were put in for breaks that have gone
            layout = self._planned(logo)
        return layout

    def _planned(self, logo: bool) -> Layout:
        layout = self.layout = Layout(self.layout.widths, self.layout.printed_columns, self.layout.portrait)
        self.height_on_page = 0.0
        if logo:
            self._add([Row(LOGO_HEIGHT)])
        title = self.maker.across(" ".join(self.section.title.split("\n")), "title")
        layout.repeated_rows, self.repeated_height = range(len(layout.rows), len(layout.rows) + 1), _height(title)
        self._add(title + self.maker.across(self.section.intro, "note"))
        for block in self.section.blocks:
            self._place(block)
            if not isinstance(block, Table) or block.printed:
                layout.printed_rows, self.height_on_last_page = len(layout.rows), self.height_on_page
        fits_one_page = _height(layout.rows[: layout.printed_rows]) * SMALLEST_SCALE <= 0.98 * self.paper_height
        if fits_one_page:  # a last page of a few rows is not worth having
            layout.one_page, layout.breaks = True, []
        return layout

    def _place(self, block: Block) -> None:
        self._add([Row(_GAP)])
        if isinstance(block, Table):
            self._place_table(block)
        elif isinstance(block, Paragraph):
            self._place_paragraph(block)
        elif isinstance(block, Answer):
            self._add_together(self.maker.answer(block))
        elif isinstance(block, Headlines):
            self._place_headlines(block)
        else:
            self._make_room(_chart_height(block))
            self._place_charts(block, _chart_height(block))

    def _add(self, rows: Sequence[Row]) -> None:
        self.layout.rows += rows
        self.height_on_page += _height(rows)

    def _add_together(self, rows: Sequence[Row]) -> None:
        self._make_room(_height(rows))
        self._add(rows)

    def _make_room(self, height: float) -> bool:
        """Start a new page unless this much fits on the current one, and say whether one was started."""
        page_is_new = self.height_on_page <= self.repeated_height + _GAP
        if page_is_new or self.height_on_page + height <= self.page_height:
            return False
        self.layout.breaks.append(len(self.layout.rows))
        self.height_on_page = self.repeated_height
        return True

    def _place_table(self, table: Table) -> None:
        layout, is_main = self.layout, table is self.section.main
        lead = self.maker.across(table.title, "heading") + self.maker.across(table.note, "note")
        header, body = self.maker.header(table), self.maker.body(table, self.cells[table])
        charts = Charts([table.chart.on(table)]) if table.chart else None
        chart_height = _chart_height(charts) if charts else 0
        if table.chart and table.chart.elastic:
            chart_height = self._elastic_height(table)
        if table.printed:
            above = _height(lead + header) + chart_height
            self._make_room(above + _height(self._rows_to_start_with(table, above, body)))
        self._add(lead)
        if charts:
            self._place_charts(charts, chart_height)
        top = len(layout.rows)
        self._add(header)
        if is_main:
            layout.repeated_rows, self.repeated_height = range(top, len(layout.rows)), _height(header)
            layout.frozen_rows = len(layout.rows) if _height(layout.rows) <= _TALLEST_FROZEN else 1

        layout.body_rows[table] = []
        repeats_header = self.repeats_headers and not _has_formulas(table)  # a formula takes the rows as one range
        repeats_header &= self.section.main not in layout.body_rows  # whose header is on every page from there on
        for place, row in enumerate(body):
            if table.printed and place and self._make_room(_height(self._kept_with(body, place))) and repeats_header:
                self._add(header)
            layout.body_rows[table].append(len(layout.rows))
            self._add([row])
        if table.printed:
            for text in dict.fromkeys(text for row in body for text in row.cut_off):
                self._place(Paragraph(text, self.in_full))

    def _elastic_height(self, table: Table) -> float:
        """Low enough for the next such table to share the page, if that can be; and else as high as there is room."""
        own = self._height_without_chart(table)
        room = self.page_height - self.height_on_page - own
        if room < _LOWEST_CHART:
            room = self.page_height - self.repeated_height - own
        if following := self.next_elastic.get(table):
            shared = (room - _GAP - self._height_without_chart(following)) / 2
            room = shared if shared >= _LOWEST_CHART else room
        return min(max(room - room % _CHART_ROW, _LOWEST_CHART), _CHART_HEIGHTS["tall"])

    def _height_without_chart(self, table: Table) -> float:
        lead = self.maker.across(table.title, "heading") + self.maker.across(table.note, "note")
        return _height(lead + self.maker.header(table) + self.maker.body(table, self.cells[table]))

    def _rows_to_start_with(self, table: Table, above: float, body: list[Row]) -> list[Row]:
        """All of them, so that a table moves whole to the next page, unless that would leave too much blank."""
        fits_a_page = above + _height(body) <= self.page_height - self.repeated_height
        must_stay_whole = table.chart is not None or (_has_formulas(table) and table is not self.section.main)
        leaves_little = self.page_height - self.height_on_page <= _LARGEST_BLANK * self.page_height
        if fits_a_page and (must_stay_whole or leaves_little or _height(body) <= _SHORT_TABLE):
            return body
        return max(_first_few(body), self._kept_with(body, 0) if body else [], key=len)

    def _kept_with(self, body: list[Row], place: int) -> list[Row]:
        """A row, with those after it that must be on its page: the rows under a subheading, or a table's last few."""
        if body[place].cells[0].role == "subheading":
            following = (end for end in range(place + 1, len(body)) if body[end].cells[0].role == "subheading")
            group = body[place : next(following, len(body))]
            return (
                group
                if _height(group) <= _LARGEST_BLANK * self.page_height
                else group[: 1 + len(_first_few(group[1:]))]
            )
        last_few = body[place:] if len(body) - place == 2 else []
        return last_few if 0 < _height(last_few) < 0.1 * self.page_height else [body[place]]

    def _place_paragraph(self, paragraph: Paragraph) -> None:
        heading, lines = self.maker.across(paragraph.heading, "heading"), self.maker.across(paragraph.text, "paragraph")
        self._add_together(heading + lines[:2])
        for line in lines[2:]:
            self._add_together([line])

    def _place_headlines(self, headlines: Headlines) -> None:
        rows = self.maker.headlines(headlines)
        self._add_together(rows)
        end = len(self.layout.rows)
        for table, cell in zip(headlines.figures, rows[0].cells, strict=True):
            self.layout.body_rows[table] = [end - 2, end - 1]
            self.layout.first_column[table] = cell.column

    def _place_charts(self, charts: Charts, height: float) -> None:
        layout = self.layout
        top, width = len(layout.rows), sum(layout.widths[: layout.printed_columns]) / len(charts.charts)
        self._add([Row(_CHART_ROW)] * round(height / _CHART_ROW))
        for place, chart in enumerate(charts.charts):
            left = place * width + (_BETWEEN_CHARTS if place else 0)
            layout.charts.append(ChartPlace(chart, top, len(layout.rows), left, (place + 1) * width))


def _chart_height(charts: Charts) -> float:
    return max([_CHART_HEIGHTS[charts.height], *map(_least_height, charts.charts)])


def _least_height(chart: Chart) -> float:
    if chart.horizontal:
        bars = len(chart.series[0].values(chart.series[0].x))
        return min(_CHART_ROW * (5 + bars), 450)
    return _CHART_HEIGHTS["tall"] if chart.square else 0


def _split(widths: list[float], least: int) -> list[float]:
    """The last column is halved until there are enough for the headline figures."""
    while len(widths) < least:
        widths = [*widths[:-1], widths[-1] / 2, widths[-1] / 2]
    return widths
