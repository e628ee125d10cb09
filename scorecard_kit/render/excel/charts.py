"""Native Excel charts that refer to a sheet's cells."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from openpyxl.chart import BarChart, LineChart, Reference, ScatterChart
from openpyxl.chart import Series as ExcelSeries
from openpyxl.chart.data_source import AxDataSource, StrRef
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.worksheet.worksheet import Worksheet

from scorecard_kit.render.excel.formats import safe_text
from scorecard_kit.render.excel.layout import ChartPlace, Layout
from scorecard_kit.report.document import Chart, Series

_EMU_PER_UNIT, _EMU_PER_POINT = 66_675, 12_700
_LONGEST_TITLE = 70
TITLE_SIZE = 10
_MARKERS = ("circle", "square", "triangle")


class ChartDrawer:
    def __init__(self, worksheet: Worksheet, layout: Layout, colours: Mapping[str, Any], font: str) -> None:
        self.worksheet = worksheet
        self.layout = layout
        self.colours = colours
        self.font = font

    def draw(self, place: ChartPlace) -> None:
        chart = place.chart
        native = self._scatter(chart) if chart.x_range else self._by_category(chart)
        native.title = self._title(chart.title, TITLE_SIZE, bold=True)
        self._set_up_axes(native, chart)
        if len(chart.series) == 1:
            native.legend = None
        else:
            native.legend.position = "b"
            native.legend.overlay = False
            native.legend.txPr = self._lettering()
        native.roundedCorners = False
        native.display_blanks = "gap"
        frame = LineProperties(solidFill=self.colours["rule"])
        native.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=frame)
        top_left = self._corner(place.left, place.first_row, points_down=2)
        last_row = place.end_row - 1
        bottom_right = self._corner(place.right, last_row, points_down=self.layout.rows[last_row].height - 2)
        native.anchor = TwoCellAnchor("twoCell", top_left, bottom_right)
        self.worksheet.add_chart(native)

    def _set_up_axes(self, native: Any, chart: Chart) -> None:
        self._axis(native.x_axis, chart.x_title, chart.x_format if chart.x_range else None, chart.x_range)
        self._axis(native.y_axis, chart.y_title, chart.y_format, chart.y_range)
        native.x_axis.majorGridlines = None
        native.x_axis.axPos = "b"
        native.x_axis.tickLblPos = "low"
        gridline = LineProperties(solidFill=self.colours["rule"], w=_EMU_PER_POINT // 2)
        native.y_axis.majorGridlines.spPr = GraphicalProperties(ln=gridline)
        if chart.x_reversed:
            native.x_axis.scaling.orientation = "maxMin"
            native.y_axis.crosses = "max"  # which keeps it on the left

    def _corner(self, position: float, row: int, points_down: float) -> AnchorMarker:
        starts = [0.0, *accumulate(self.layout.widths[:-1])]
        column = max(place for place, start in enumerate(starts) if start <= position)
        across = int((position - starts[column]) * _EMU_PER_UNIT)
        return AnchorMarker(col=column, colOff=across, row=row, rowOff=int(points_down * _EMU_PER_POINT))

    def _cells(self, series: Series, key: str) -> Reference:
        assert series.table is not None
        rows = self.layout.body_rows[series.table][series.charted_rows]
        column = series.table.position(key) + 1
        return Reference(self.worksheet, min_col=column, min_row=rows[0] + 1, max_row=rows[-1] + 1)

    def _series(self, chart: Chart, series: Series) -> Any:
        x, y = self._cells(series, series.x), self._cells(series, series.y)
        native = ExcelSeries(y, x if chart.x_range else None, title=safe_text(series.name))
        if not chart.x_range:
            native.cat = AxDataSource(strRef=StrRef(f=str(x)))
        # The series of one style take the colours in turn.
        turn = [other for other in chart.series if other.style == series.style].index(series)
        colour = self.colours["series"][turn % len(self.colours["series"])]
        if series.style == "bar":
            is_background = any(other.style != "bar" for other in chart.series)
            native.graphicalProperties = GraphicalProperties(
                solidFill=self.colours["bars"] if is_background else colour
            )
            native.invertIfNegative = False
            return native
        native.graphicalProperties = GraphicalProperties(ln=self._line(series, colour))
        native.smooth = False
        native.marker.symbol = "none"
        if series.style == "points" or not chart.x_range:
            native.marker.symbol = _MARKERS[turn % len(_MARKERS)]
            native.marker.size = 5
            native.marker.graphicalProperties = GraphicalProperties(
                solidFill=colour, ln=LineProperties(solidFill=colour)
            )
        return native

    def _line(self, series: Series, colour: str) -> LineProperties:
        if series.style == "points":
            return LineProperties(noFill=True)
        if series.style == "reference":
            return LineProperties(solidFill=self.colours["muted"], w=9_525, prstDash="dash")
        return LineProperties(solidFill=colour, w=19_050)

    def _scatter(self, chart: Chart) -> Any:
        native = ScatterChart(scatterStyle="lineMarker", varyColors=False)
        native.series = [self._series(chart, series) for series in chart.series]
        return native

    def _by_category(self, chart: Chart) -> Any:
        bars, lines = BarChart(gapWidth=50, varyColors=False), LineChart(varyColors=False)
        for series in chart.series:
            native = bars if series.style == "bar" else lines
            native.series.append(self._series(chart, series))
        if not lines.series:
            return bars
        if not bars.series:
            return lines
        self._move_to_second_axis(lines, chart)
        bars += lines
        return bars

    def _move_to_second_axis(self, lines: Any, chart: Chart) -> None:
        """It needs a pair of axes with ids of their own, of which the horizontal one is hidden."""
        lines.x_axis.axId = lines.y_axis.crossAx = 20
        lines.y_axis.axId = lines.x_axis.crossAx = 200
        lines.x_axis.delete = True
        lines.y_axis.crosses = "max"
        lines.y_axis.axPos = "r"
        lines.y_axis.majorGridlines = None
        lines.y_axis.scaling.min = 0
        self._axis(lines.y_axis, chart.second_title, "0%", chart.second_range)

    def _style(self, size: float, bold: bool = False) -> CharacterProperties:
        return CharacterProperties(
            sz=int(size * 100), b=bold, solidFill=self.colours["text"], latin=Font(typeface=self.font)
        )

    def _lettering(self) -> RichText:
        style = self._style(8)
        return RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=style), endParaRPr=style)])

    def _title(self, text: str, size: float, bold: bool = False) -> Title:
        text = safe_text(text if len(text) <= _LONGEST_TITLE else text[: _LONGEST_TITLE - 1] + "…")
        style = self._style(size, bold)
        paragraph = Paragraph(pPr=ParagraphProperties(defRPr=style), r=[RegularTextRun(rPr=style, t=text)])
        return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)

    def _axis(self, axis: Any, title: str, number_format: str | None, limits: tuple[float, float] | None) -> None:
        axis.delete = False
        axis.title = self._title(title, 9)
        axis.txPr = self._lettering()
        if number_format:
            axis.number_format = number_format
            axis.numFmt.sourceLinked = False
        if limits:
            axis.scaling.min, axis.scaling.max = limits
            axis.majorUnit = 0.2 if limits == (0, 1) else None
