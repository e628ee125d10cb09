"""Native Excel charts: their frame, axes and legend."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.layout import Layout as PlotLayout
from openpyxl.chart.layout import ManualLayout
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.worksheet.worksheet import Worksheet

from scorecard_kit.render.excel.chart_series import Drawn, SeriesDrawer
from scorecard_kit.render.excel.grid import POINTS_PER_UNIT, ChartPlace, Layout
from scorecard_kit.render.excel.rows import TEXT_SIZE
from scorecard_kit.render.formats import safe_text
from scorecard_kit.report.document import Chart
from scorecard_kit.report.template import Template

_EMU_PER_UNIT, _EMU_PER_POINT = 66_675, 12_700
_LONGEST_TITLE = 70
_NEAR_AN_EDGE = 0.3
TITLE_SIZE = 10
_ABOVE_PLOT, _BELOW_PLOT, _BESIDE_PLOT = 30, 80, 56  # in points, around a square one
_ABOVE_LOW_PLOT, _AROUND_LOW_PLOT = 26, 92


class ChartDrawer:
    def __init__(self, worksheet: Worksheet, layout: Layout, template: Template) -> None:
        self.worksheet = worksheet
        self.layout = layout
        self.colours = template["colours"]
        self.font = template["page"]["font"]
        self.titles: dict[tuple[str, bool], Title] = {}  # they are slow to build, and a sheet's charts repeat them

    def draw(self, place: ChartPlace) -> None:
        chart = place.chart
        drawn = list(SeriesDrawer(self.worksheet, self.layout, chart, self.colours, self._lettering).all())
        drawn.sort(key=lambda series: not series.is_bar)  # as the legend has them
        native = self._scatter(drawn) if chart.x_range else self._by_category(chart, drawn)
        native.title = self._title(chart.title, is_main=True)
        self._set_up_axes(native, chart)
        self._set_up_legend(native, drawn)
        if chart.square:
            native.layout = self._square(place)
        elif chart.elastic:
            native.layout = self._filling(place)
        native.roundedCorners = False
        native.display_blanks = "gap"
        frame = LineProperties(solidFill=self.colours["rule"])
        native.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=frame)
        top_left = self._corner(place.left, place.first_row, points_down=2)
        last_row = place.end_row - 1
        bottom_right = self._corner(place.right, last_row, points_down=self.layout.rows[last_row].height - 4)
        native.anchor = TwoCellAnchor("twoCell", top_left, bottom_right)
        self.worksheet.add_chart(native)

    def _set_up_legend(self, native: Any, drawn: Sequence[Drawn]) -> None:
        if len(drawn) == 1 or not any(series.in_legend for series in drawn):
            native.legend = None
            return
        native.legend.position = "b"
        native.legend.overlay = False
        native.legend.txPr = self._lettering
        native.legend.legendEntry = [
            LegendEntry(idx=place, delete=True) for place, series in enumerate(drawn) if not series.in_legend
        ]

    def _square(self, place: ChartPlace) -> PlotLayout:
        width = (place.right - place.left) * POINTS_PER_UNIT
        height = sum(row.height for row in self.layout.rows[place.first_row : place.end_row])
        side = min(height - _ABOVE_PLOT - _BELOW_PLOT, width - 1.4 * _BESIDE_PLOT)
        left = max((width - side) / 2, _BESIDE_PLOT)
        box = {"x": left / width, "y": _ABOVE_PLOT / height, "w": side / width, "h": side / height}
        return PlotLayout(manualLayout=ManualLayout(layoutTarget="inner", xMode="edge", yMode="edge", **box))

    def _filling(self, place: ChartPlace) -> PlotLayout:
        """Left to itself, a low chart is mostly margin."""
        side = _BESIDE_PLOT / ((place.right - place.left) * POINTS_PER_UNIT)
        height = sum(row.height for row in self.layout.rows[place.first_row : place.end_row])
        box = {"x": side, "y": _ABOVE_LOW_PLOT / height, "w": 1 - 2 * side, "h": 1 - _AROUND_LOW_PLOT / height}
        return PlotLayout(manualLayout=ManualLayout(layoutTarget="inner", xMode="edge", yMode="edge", **box))

    def _set_up_axes(self, native: Any, chart: Chart) -> None:
        x_axis, y_axis = native.x_axis, native.y_axis
        self._axis(x_axis, chart.x_title, chart.x_format if chart.x_range else None, chart.x_range)
        self._axis(y_axis, chart.y_title, chart.y_format, chart.y_range)
        if chart.starts_at_zero:
            y_axis.scaling.min = 0
        x_axis.majorGridlines = None
        x_axis.axPos, y_axis.axPos = ("l", "b") if chart.horizontal else ("b", "l")
        x_axis.tickLblPos = "low"
        gridline = LineProperties(solidFill=self.colours["rule"], w=_EMU_PER_POINT // 2)
        y_axis.majorGridlines.spPr = GraphicalProperties(ln=gridline)
        if chart.x_logarithmic:
            x_axis.scaling.logBase, x_axis.majorUnit, y_axis.crosses = 10, None, "min"
        if chart.y_logarithmic:
            y_axis.scaling.logBase, y_axis.majorUnit, x_axis.crosses = 10, None, "min"
        if chart.x_reversed or chart.horizontal:
            x_axis.scaling.orientation = "maxMin"
            y_axis.crosses = "max"  # which keeps it on the left, or at the foot

    def _corner(self, position: float, row: int, points_down: float) -> AnchorMarker:
        starts = [0.0, *accumulate(self.layout.widths)]
        # Programs agree on where a column starts, but not on how wide it is.
        column = max(place for place, start in enumerate(starts) if start <= position + _NEAR_AN_EDGE)
        across = int(max(position - starts[column], 0) * _EMU_PER_UNIT)
        return AnchorMarker(col=column, colOff=across, row=row, rowOff=int(points_down * _EMU_PER_POINT))

    def _scatter(self, drawn: Sequence[Drawn]) -> Any:
        native = ScatterChart(scatterStyle="lineMarker", varyColors=False)
        native.series = [series.native for series in drawn]
        return native

    def _by_category(self, chart: Chart, drawn: Sequence[Drawn]) -> Any:
        bars = BarChart(barDir="bar" if chart.horizontal else "col", gapWidth=50, varyColors=False)
        lines = LineChart(varyColors=False)
        for series in drawn:
            native = bars if series.is_bar else lines
            native.series.append(series.native)
        if not lines.series:
            return bars
        if not bars.series:
            return lines
        if chart.second_title:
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

    @cached_property
    def _lettering(self) -> RichText:
        style = self._style(TEXT_SIZE)
        return RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=style), endParaRPr=style)])

    def _title(self, text: str, is_main: bool) -> Title:
        if (text, is_main) not in self.titles:
            self.titles[text, is_main] = self._new_title(text, TITLE_SIZE if is_main else TEXT_SIZE, bold=is_main)
        return self.titles[text, is_main]

    def _new_title(self, text: str, size: float, bold: bool) -> Title:
        text = safe_text(text if len(text) <= _LONGEST_TITLE else text[: _LONGEST_TITLE - 1] + "…")
        style = self._style(size, bold)
        paragraph = Paragraph(pPr=ParagraphProperties(defRPr=style), r=[RegularTextRun(rPr=style, t=text)])
        return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)

    def _axis(self, axis: Any, title: str, number_format: str | None, limits: tuple[float, float] | None) -> None:
        axis.delete = False
        axis.title = self._title(title, is_main=False)
        axis.txPr = self._lettering
        axis.spPr = GraphicalProperties(ln=LineProperties(solidFill=self.colours["rule"]))
        if number_format:
            axis.number_format = number_format
            axis.numFmt.sourceLinked = False
        if limits:
            axis.scaling.min, axis.scaling.max = limits
            axis.majorUnit = 0.2 if limits == (0, 1) else None
