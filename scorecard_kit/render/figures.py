"""A chart as a Matplotlib figure."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import PercentFormatter

from scorecard_kit.render.colours import colour_of_series, series_coloured_in_turn
from scorecard_kit.report.document import Chart, HeatMap, Mark, Series
from scorecard_kit.report.template import Template

__all__ = ["Axes", "draw_chart", "draw_heat_map"]

_LONGEST_LABEL, _LONGEST_TITLE = 32, 70
_CHARACTERS_ACROSS = 45  # labels that have more between them are slanted
_NUMBERS_ACROSS = 15
_LEGEND_ENTRIES_INSIDE = 4


def draw_chart(chart: Chart, template: Template, ax: Axes | None = None) -> Axes:
    """On `ax`, or on a new figure."""
    title = f"{chart.title}: {chart.detail}" if chart.detail else chart.title
    ax = _titled(ax, title, _size_of(chart))
    _Drawing(chart, template, ax).draw()
    return ax


def draw_heat_map(heat_map: HeatMap, ax: Axes | None = None) -> Axes:
    matrix = heat_map.matrix
    ax = _titled(ax, heat_map.title, (7.5, 6.5))
    ax.figure.colorbar(ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1), ax=ax, shrink=0.7)
    _label_categories(ax, list(matrix.columns))
    ax.set_yticks(range(len(matrix)), map(_literal, matrix.index))
    if len(matrix) <= _NUMBERS_ACROSS:
        for (row, column), value in np.ndenumerate(matrix.to_numpy()):
            colour = "white" if abs(value) > 0.6 else "black"
            ax.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=7, color=colour)
    return ax


class _Drawing:
    def __init__(self, chart: Chart, template: Template, ax: Axes) -> None:
        self.chart, self.template, self.ax = chart, template, ax
        self.line_ax: Any = ax.twinx() if chart.second_title else ax  # for all but the bars
        self.pale, self.grey = (f"#{template['colours'][name]}" for name in ("bars", "muted"))
        self.dashed: dict[str, Any] = {"color": self.grey, "linestyle": "--", "linewidth": 0.8}
        self.bars = [series for series in chart.series if series.style == "bar"]
        self.colours = self._colours(template["colours"])
        self.categories = [] if chart.x_range else chart.series[0].values(chart.series[0].x)
        self.legend: list[tuple[Any, str]] = []

    def _colours(self, colours: Mapping[str, Any]) -> Mapping[Series, Any]:
        """More series than the palette holds take Matplotlib's."""
        chart, in_turn = self.chart, series_coloured_in_turn(self.chart)
        ours = {series: f"#{colour_of_series(series, chart, colours)}" for series in chart.series}
        if len(in_turn) <= len(colours["series"]):
            return ours
        return {**ours, **dict(zip(in_turn, cycle(colormaps["tab10"](range(10))), strict=False))}

    def draw(self) -> None:
        for series in self.chart.series:
            drawn = self._draw_bars(series) if series.style == "bar" else self._draw_line_or_points(series)
            if series.interval:
                ends = [series.numbers(end) for end in series.interval]
                self.line_ax.vlines(self._x(series), *ends, color=self.colours[series], linewidth=0.8)
            if series.name:
                self.legend.append((drawn, f"{series.name}: {series.detail}" if series.detail else series.name))
        for mark in self.chart.marks:
            drawn = self._draw_mark(mark)
            if mark.label:
                self.legend.append((drawn, mark.label))
        if self.chart.horizontal:
            self._set_up_horizontal_axes()
        else:
            self._set_up_axes()
        self._draw_legend()

    def _x(self, series: Series) -> np.ndarray:
        values = series.values(series.x)
        return np.array(values, dtype=float) if self.chart.x_range else np.arange(len(values))

    def _draw_bars(self, series: Series) -> Any:
        """Side by side, where there are several series of them."""
        width = 0.8 / len(self.bars)
        positions = self._x(series) + width * (self.bars.index(series) - (len(self.bars) - 1) / 2)
        colour = self.colours[series]
        if series.emphasis:
            colour = [colour if stands_out else self.pale for stands_out in series.values(series.emphasis)]
        draw = self.ax.barh if self.chart.horizontal else self.ax.bar
        bars = draw(positions, series.numbers(series.y), width, color=colour)
        if series.labelled:
            self.ax.bar_label(bars, fmt="{:.1%}" if self.chart.y_format.endswith("%") else "{:.3g}", padding=2)
        return bars

    def _draw_line_or_points(self, series: Series) -> Any:
        ax, colour = self.line_ax, self.colours.get(series)
        x, y = self._x(series), series.numbers(series.y)
        if series.style == "points":
            areas = 12 + 250 * np.array(series.values(series.size)) if series.size else None
            return ax.scatter(x, y, areas, color=colour, alpha=0.75, clip_on=False)
        if series.style == "reference":
            return ax.plot(x, y, **self.dashed)[0]
        if series.style == "faint":
            return ax.plot(x, y, color=self.pale, linewidth=0.8)[0]
        if series.joined is not None:
            ax.plot(x[: series.joined], y[: series.joined], color=colour)
            return ax.plot(x, y, "o", color=colour)[0]
        is_known = ~np.isnan(y)
        return ax.plot(x[is_known], y[is_known], "-" if self.chart.x_range else "o-", color=colour, markersize=4)[0]

    def _draw_mark(self, mark: Mark) -> Any:
        if mark.y is not None:
            return self.line_ax.axhline(mark.y, **self.dashed)
        x = mark.x if self.chart.x_range else self.categories.index(mark.x)
        if mark.between is None:
            return self.line_ax.axvline(x, **self.dashed)
        return self.line_ax.plot([x, x], mark.between, **self.dashed)[0]

    def _set_up_axes(self) -> None:
        chart, ax = self.chart, self.ax
        ax.set(xlabel=chart.x_title, ylabel=chart.y_title)
        if chart.y_logarithmic:
            ax.set_yscale("log")
        _format(ax.yaxis, chart.y_format)
        if chart.square:
            ax.set_box_aspect(1)
        if chart.x_logarithmic:
            ax.set_xscale("log")
        if chart.x_range:
            ax.set_xlim(chart.x_range)
            _format(ax.xaxis, chart.x_format)
        else:
            _label_categories(ax, self.categories)
        if chart.x_reversed:
            ax.invert_xaxis()

        if chart.y_range:
            ax.set_ylim(chart.y_range[0], chart.y_range[1] * 1.01)  # so that a line along the top is whole
        elif levels := [mark.y for mark in chart.marks if mark.y is not None]:
            self.line_ax.set_ylim(0, max(self.line_ax.get_ylim()[1], 1.3 * max(levels)))
        if chart.second_title:
            self.line_ax.set(ylabel=chart.second_title, ylim=chart.second_range or (0, None))
            _format(self.line_ax.yaxis, "0%")
        if chart.top_labels:
            values = chart.series[0].values(chart.top_labels)
            top = ax.secondary_xaxis("top")
            top.set_xticks(range(len(values)), [f"{value:.2f}" for value in values], fontsize=8)
            top.set_xlabel(self.template.heading(chart.top_labels))

    def _set_up_horizontal_axes(self) -> None:
        self.ax.set(xlabel=self.chart.y_title, ylabel=self.chart.x_title)
        self.ax.set_yticks(range(len(self.categories)), map(_literal, self.categories))
        self.ax.invert_yaxis()
        _format(self.ax.xaxis, self.chart.y_format)

    def _draw_legend(self) -> None:
        if not self.legend:
            return
        handles: list[Artist] = [drawn for drawn, _ in self.legend]
        labels = [_literal(label) for _, label in self.legend]
        place: dict[str, Any] = {}
        if self.chart.second_title:  # Matplotlib's own choice of a place would not heed the other axis
            place = {"loc": "center left", "bbox_to_anchor": (1.14, 0.5)}
        elif len(labels) > _LEGEND_ENTRIES_INSIDE:
            place = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
        self.ax.legend(handles, labels, frameon=False, **place)


def _size_of(chart: Chart) -> tuple[float, float]:
    """In inches."""
    if chart.horizontal:
        return 7, 1.5 + 0.25 * len(chart.series[0].values(chart.series[0].x))
    if chart.x_range and chart.x_range == chart.y_range:
        return 5.5, 5
    return (8.5, 4.5) if chart.second_title else (7, 4.5)


def _titled(ax: Axes | None, title: str, size: tuple[float, float]) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # it starts a backend, which a caller with an axis has no need of

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    ax.set_title(_literal(title, _LONGEST_TITLE))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _format(axis: Axis, number_format: str) -> None:
    if number_format.endswith("%"):
        axis.set_major_formatter(PercentFormatter(1))


def _label_categories(ax: Axes, categories: Sequence[object]) -> None:
    if categories and all(isinstance(category, int) for category in categories):
        step = math.ceil(len(categories) / _NUMBERS_ACROSS)
        ax.set_xticks(range(0, len(categories), step), map(str, categories[::step]))
        return
    labels = [_literal(category) for category in categories]
    slant: dict[str, Any] = {}
    if sum(map(len, labels)) > _CHARACTERS_ACROSS:
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(labels)), labels, **slant)


def _literal(value: object, longest: int = _LONGEST_LABEL) -> str:
    """Short enough for a label, and safe from being read as mathematics."""
    text = str(value)
    if len(text) > longest:
        text = text[: longest - 1] + "…"
    return text.replace("$", r"\$")
