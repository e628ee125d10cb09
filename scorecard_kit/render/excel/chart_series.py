"""The series of a native chart, and its marks, which are series too."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from openpyxl.chart.data_source import AxDataSource, NumFmt
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.marker import DataPoint
from openpyxl.chart.series import Series as CategorySeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.descriptors import Typed
from openpyxl.drawing.line import LineProperties

from scorecard_kit.render.colours import colour_of_series
from scorecard_kit.render.excel.chart_data import categories, numbers, reference
from scorecard_kit.render.excel.grid import Layout
from scorecard_kit.render.formats import safe_text
from scorecard_kit.report.document import Chart, Mark, Series

_MARKERS = ("circle", "square", "triangle", "diamond")
_THIN, _THICK = 9_525, 19_050  # in EMU


class _Labels(DataLabelList):  # type: ignore[misc]
    """openpyxl's own cannot say that its number format is not the cells'."""

    numFmt = Typed(expected_type=NumFmt, allow_none=True)
    __elements__ = DataLabelList.__elements__
    __nested__ = tuple(name for name in DataLabelList.__nested__ if name != "numFmt")


class _ErrorBars(ErrorBars):  # type: ignore[misc]
    """openpyxl's own writes minus before plus, against the schema."""

    __elements__ = ("errDir", "errBarType", "errValType", "noEndCap", "plus", "minus", "val", "spPr")
    __nested__ = ErrorBars.__nested__


class Drawn(NamedTuple):
    native: Any
    is_bar: bool
    in_legend: bool


@dataclass(frozen=True)
class SeriesDrawer:
    worksheet: Any
    layout: Layout
    chart: Chart
    colours: Mapping[str, Any]
    lettering: Any

    def all(self) -> Iterator[Drawn]:
        for series in self.chart.series:
            if series.style == "bar":
                yield Drawn(self._bars(series), True, bool(series.name))
            elif series.joined is None:
                yield Drawn(self._line(series, has_line=series.style != "points"), False, bool(series.name))
            else:
                # LibreOffice cannot leave out one stretch of a line, so the line is a series of its own.
                yield Drawn(self._line(series, has_line=False), False, bool(series.name))
                if series.joined > 1:
                    yield Drawn(self._line(series, has_line=True, first=series.joined), False, False)
        for mark in self.chart.marks:
            if self.chart.x_range or mark.y is not None:
                yield Drawn(self._mark(mark), False, bool(mark.label))

    def _data(self, series: Series, first: int | None = None) -> Any:
        x_cells, y_cells = (reference(self.worksheet, self.layout, series, key, first) for key in (series.x, series.y))
        if self.chart.x_range and self.chart.marks:  # LibreOffice would leave them out beside series of cells
            x_cells = y_cells = None
        y = series.numbers(series.y)[:first]
        if self.chart.y_logarithmic and (y <= 0).any():  # which such an axis cannot show
            y, y_cells = np.where(y > 0, y, np.nan), None
        name = SeriesLabel(v=safe_text(f"{series.name}: {series.detail}" if series.detail else series.name or " "))
        if self.chart.x_range:
            x = numbers(series.numbers(series.x)[:first], x_cells, AxDataSource)
            native = XYSeries(tx=name, xVal=x, yVal=numbers(y, y_cells))
        else:
            labels = categories(series.values(series.x), reference(self.worksheet, self.layout, series, series.x))
            native = CategorySeries(tx=name, cat=labels, val=numbers(y, y_cells))
        if first is None and series.interval:
            native.errBars = self._interval(series, *series.interval)
        if first is None and series.labelled:
            native.dLbls = self._labels(series)
        return native

    def _interval(self, series: Series, low: str, high: str) -> ErrorBars:
        y, lowest = series.numbers(series.y), series.numbers(low)
        if self.chart.y_range:
            lowest = np.maximum(lowest, self.chart.y_range[0])
        colour = self.colours["muted"] if series.style == "bar" else self._colour(series)
        return _ErrorBars(
            errDir=None if series.style == "bar" else "y",
            errBarType="both",
            errValType="cust",
            noEndCap=True,
            plus=numbers(np.nan_to_num(series.numbers(high) - y)),
            minus=numbers(np.nan_to_num(np.maximum(y - lowest, 0))),
            spPr=GraphicalProperties(ln=LineProperties(solidFill=colour, w=_THIN)),
        )

    def _labels(self, series: Series) -> DataLabelList:
        others = dict.fromkeys(["showLegendKey", "showCatName", "showSerName", "showPercent", "showBubbleSize"], False)
        position = "outEnd" if series.style == "bar" else "t"
        is_percent = self.chart.y_format.endswith("%")
        number_format = NumFmt("0.0%" if is_percent else self.chart.y_format, sourceLinked=False)
        return _Labels(numFmt=number_format, dLblPos=position, showVal=True, txPr=self.lettering, **others)

    def _colour(self, series: Series) -> str:
        return colour_of_series(series, self.chart, self.colours)

    def _bars(self, series: Series) -> Any:
        native = self._data(series)
        native.graphicalProperties = GraphicalProperties(solidFill=self._colour(series))
        native.invertIfNegative = False
        if series.emphasis:
            pale = GraphicalProperties(solidFill=self.colours["bars"])
            background = np.flatnonzero(np.logical_not(series.values(series.emphasis))).tolist()
            native.dPt = [DataPoint(idx=place, invertIfNegative=False, spPr=pale) for place in background]
        return native

    def _line(self, series: Series, has_line: bool, first: int | None = None) -> Any:
        native, colour = self._data(series, first), self._colour(series)
        line = LineProperties(solidFill=colour, w=_THICK)
        if series.style in ("reference", "faint"):
            line = LineProperties(solidFill=colour, w=_THIN, prstDash="dash" if series.style == "reference" else None)
        native.graphicalProperties = GraphicalProperties(ln=line if has_line else LineProperties(noFill=True))
        native.smooth = False
        native.marker.symbol = "none"
        if first is None and (series.style == "points" or (series.style == "line" and not self.chart.x_range)):
            turn = [other for other in self.chart.series if other.style == series.style].index(series)
            native.marker.symbol, native.marker.size = _MARKERS[turn % len(_MARKERS)], 5
            outline = LineProperties(solidFill=colour)
            native.marker.graphicalProperties = GraphicalProperties(solidFill=colour, ln=outline)
        return native

    def _mark(self, mark: Mark) -> Any:
        chart, name = self.chart, SeriesLabel(v=safe_text(mark.label or " "))
        if not chart.x_range:
            first = chart.series[0]
            labels = categories(first.values(first.x), reference(self.worksheet, self.layout, first, first.x))
            native = CategorySeries(tx=name, cat=labels, val=numbers([mark.y or 0] * len(first.values(first.x))))
        elif mark.y is not None:
            native = XYSeries(tx=name, xVal=numbers(chart.x_range, None, AxDataSource), yVal=numbers([mark.y] * 2))
        else:
            heights = mark.between or chart.y_range or self._heights()
            native = XYSeries(
                tx=name, xVal=numbers([float(mark.x or 0)] * 2, None, AxDataSource), yVal=numbers(heights)
            )
        line = LineProperties(solidFill=self.colours["muted"], w=12_700, prstDash="dash")
        native.graphicalProperties = GraphicalProperties(ln=line)
        native.smooth = False
        native.marker.symbol = "none"
        if not chart.x_range and len(chart.series[0].values(chart.series[0].x)) == 1:  # one point makes no line
            native.marker.symbol, native.marker.size = "dash", 20
            native.marker.graphicalProperties = GraphicalProperties(solidFill=self.colours["muted"])
        return native

    def _heights(self) -> tuple[float, float]:
        """From zero to the furthest value on either side."""
        values = np.concatenate([[0.0], *(series.numbers(series.y) for series in self.chart.series)])
        return float(np.nanmin(values)), float(np.nanmax(values))
