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


class ChartDrawer:
    def __init__(self, worksheet: Worksheet, layout: Layout, colours: Mapping[str, Any], font: str) -> None:
        self.worksheet, self.layout, self.colours, self.font = worksheet, layout, colours, font

    def draw(self, place: ChartPlace) -> None:
        spec = place.chart
        chart = self._scatter(spec) if spec.x_range else self._by_category(spec)
        chart.title = self._title(spec.title, 10, bold=True)
        self._axis(chart.x_axis, spec.x_title, spec.x_format if spec.x_range else None, spec.x_range)
        self._axis(chart.y_axis, spec.y_title, spec.y_format, spec.y_range)
        chart.x_axis.majorGridlines, chart.x_axis.axPos, chart.x_axis.tickLblPos = None, "b", "low"
        chart.y_axis.majorGridlines.spPr = GraphicalProperties(
            ln=LineProperties(solidFill=self.colours["rule"], w=6350)
        )
        chart.legend.position, chart.legend.overlay, chart.legend.txPr = "b", False, self._lettering()
        if len(spec.series) == 1:
            chart.legend = None
        chart.roundedCorners, chart.display_blanks = False, "gap"
        chart.graphical_properties = GraphicalProperties(
            solidFill="FFFFFF", ln=LineProperties(solidFill=self.colours["rule"])
        )
        corners = self._marker(place.left, place.first_row), self._marker(place.right, place.end_row - 1, foot=True)
        chart.anchor = TwoCellAnchor("twoCell", *corners)
        self.worksheet.add_chart(chart)

    def _marker(self, position: float, row: int, foot: bool = False) -> AnchorMarker:
        starts = [0.0, *accumulate(self.layout.widths[:-1])]
        column = max(place for place, start in enumerate(starts) if start <= position)
        down = int((self.layout.rows[row].height - 2) * _EMU_PER_POINT) if foot else 2 * _EMU_PER_POINT
        return AnchorMarker(col=column, colOff=int((position - starts[column]) * _EMU_PER_UNIT), row=row, rowOff=down)

    def _cells(self, series: Series, key: str) -> Reference:
        assert series.table is not None
        rows = self.layout.body_rows[series.table]
        rows = rows[slice(*series.rows)] if series.rows else rows[: len(rows) - series.table.total]
        return Reference(
            self.worksheet, min_col=series.table.position(key) + 1, min_row=rows[0] + 1, max_row=rows[-1] + 1
        )

    def _series(self, spec: Chart, series: Series) -> Any:
        x = self._cells(series, series.x)
        drawn = ExcelSeries(self._cells(series, series.y), x if spec.x_range else None, title=safe_text(series.name))
        if not spec.x_range:
            drawn.cat = AxDataSource(strRef=StrRef(f=str(x)))
        # Bars beside lines are background, and reference lines are grey; the rest take the colours in turn.
        muted = series.style == "bar" and any(other.style != "bar" for other in spec.series)
        peers = [other for other in spec.series if other.style == series.style]
        colour = self.colours["series"][peers.index(series) % len(self.colours["series"])]
        if series.style == "bar":
            drawn.graphicalProperties = GraphicalProperties(solidFill=self.colours["bars"] if muted else colour)
            drawn.invertIfNegative = False
            return drawn
        line = LineProperties(solidFill=colour, w=19_050)
        if series.style == "reference":
            line = LineProperties(solidFill=self.colours["muted"], w=9_525, prstDash="dash")
        drawn.graphicalProperties = GraphicalProperties(
            ln=LineProperties(noFill=True) if series.style == "points" else line
        )
        drawn.smooth, drawn.marker.symbol = False, "none"
        if series.style == "points" or not spec.x_range:
            drawn.marker.symbol, drawn.marker.size = ("circle", "square", "triangle")[peers.index(series) % 3], 5
            drawn.marker.graphicalProperties = GraphicalProperties(
                solidFill=colour, ln=LineProperties(solidFill=colour)
            )
        return drawn

    def _scatter(self, spec: Chart) -> Any:
        chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
        chart.series = [self._series(spec, series) for series in spec.series]
        return chart

    def _by_category(self, spec: Chart) -> Any:
        bars, lines = BarChart(gapWidth=50, varyColors=False), LineChart(varyColors=False)
        for series in spec.series:
            (bars if series.style == "bar" else lines).series.append(self._series(spec, series))
        if not (bars.series and lines.series):
            return bars if bars.series else lines
        lines.y_axis.axId, lines.y_axis.crosses, lines.y_axis.majorGridlines = 200, "max", None
        lines.x_axis.axId, lines.x_axis.crossAx, lines.x_axis.delete, lines.y_axis.crossAx = 20, 200, True, 20
        lines.y_axis.axPos, lines.y_axis.scaling.min = "r", 0
        self._axis(lines.y_axis, spec.second_title, "0%", spec.second_range)
        bars += lines
        return bars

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
        axis.delete, axis.title, axis.txPr = False, self._title(title, 9), self._lettering()
        if number_format:
            axis.number_format = number_format
            axis.numFmt.sourceLinked = False
        if limits:
            axis.scaling.min, axis.scaling.max = limits
            axis.majorUnit = 0.2 if limits == (0, 1) else None
