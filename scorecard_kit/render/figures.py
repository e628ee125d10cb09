"""A chart as a Matplotlib figure."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from scorecard_kit.render.colours import colour_of_series, series_coloured_in_turn
from scorecard_kit.render.formats import number_in_format
from scorecard_kit.render.ticks import NUMBERS_ACROSS, format_numbers, label_categories, literal
from scorecard_kit.report.document import Chart, HeatMap, Mark, Series
from scorecard_kit.report.template import Template

__all__ = ["Axes", "Drawing", "draw_chart", "draw_heat_map"]

_LONGEST_TITLE = 70
_CHARACTERS_ACROSS = 70  # an axis has room for; longer labels are wrapped or slanted
_LEGEND_ENTRIES_INSIDE = 4
_MARKERS = "os^D"  # so that lines differ in black and white too


def draw_chart(chart: Chart, template: Template, ax: Axes | None = None) -> Axes:
    """On `ax`, or on a new figure."""
    title = f"{chart.title}: {chart.detail}" if chart.detail else chart.title
    ax = _titled(ax, title, _size_of(chart))
    drawing = Drawing(chart, template, ax)
    drawing.draw()
    drawing.draw_legend()
    return ax


def draw_heat_map(heat_map: HeatMap, ax: Axes | None = None) -> Axes:
    matrix = heat_map.matrix
    ax = _titled(ax, heat_map.title, (7.5, 6.5))
    ax.figure.colorbar(ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1), ax=ax, shrink=0.7)
    ax.set_xticks(range(len(matrix)), map(literal, matrix.columns), rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(matrix)), map(literal, matrix.index))
    if len(matrix) <= NUMBERS_ACROSS:
        for (row, column), value in np.ndenumerate(matrix.to_numpy()):
            colour = "white" if abs(value) > 0.6 else "black"
            ax.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=7, color=colour)
    return ax


class Drawing:
    """A chart without its title. `lettered` gives a text as it can be drawn."""

    def __init__(self, chart: Chart, template: Template, ax: Axes, lettered: Callable[[str], str] = str) -> None:
        self.chart, self.template, self.ax, self.lettered = chart, template, ax, lettered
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

    def draw(self, characters_across: float = _CHARACTERS_ACROSS) -> None:
        for series in self.chart.series:
            drawn = self._draw_bars(series) if series.style == "bar" else self._draw_line_or_points(series)
            if series.interval:
                self._draw_interval(series, series.interval)
            if series.labelled:
                self._write_values(series)
            if series.name:
                name = f"{series.name}: {series.detail}" if series.detail else series.name
                self.legend.append((drawn, self._text(name)))
        for mark in self.chart.marks:
            drawn = self._draw_mark(mark)
            if mark.label:
                self.legend.append((drawn, self._text(mark.label)))
        if self.chart.horizontal:
            self._set_up_horizontal_axes()
        else:
            self._set_up_x_axis(characters_across)
            self._set_up_y_axes()
        self.ax.set_axisbelow(True)
        rule = f"#{self.template['colours']['rule']}"
        self.ax.grid(axis="x" if self.chart.horizontal else "y", color=rule, linewidth=0.4)

    def _text(self, text: str) -> str:
        return literal(self.lettered(text), _LONGEST_TITLE)

    def _category(self, value: Any) -> int | str:
        is_whole = isinstance(value, int | float | np.number) and float(value).is_integer()
        return int(value) if is_whole else self.lettered("" if value is None else str(value))

    def _axes_of(self, series: Series) -> Any:
        return self.ax if series.style == "bar" else self.line_ax

    def _x(self, series: Series) -> np.ndarray:
        """Bars stand side by side, where there are several series of them."""
        x = series.numbers(series.x) if self.chart.x_range else np.arange(len(series.values(series.x)))
        if series.style == "points" and series.interval and not self.chart.x_range:  # or the intervals would overlap
            alike = [other for other in self.chart.series if other.style == "points" and other.interval]
            return x + 0.15 * (alike.index(series) - (len(alike) - 1) / 2)
        if series.style != "bar":
            return x
        return x + self._bar_width(series) * (self.bars.index(series) - (len(self.bars) - 1) / 2)

    def _bar_width(self, series: Series) -> float:
        steps = np.diff(np.unique(series.numbers(series.x))).tolist() if self.chart.x_range else [1]
        return float(0.72 * min(steps, default=1) / len(self.bars))

    def _placed(self, x: Any, y: Any) -> tuple[Any, Any]:
        return (y, x) if self.chart.horizontal else (x, y)

    def _y(self, series: Series) -> np.ndarray:
        y = series.numbers(series.y)
        can_be_shown = np.isfinite(y) & (y > 0) if self.chart.y_logarithmic else np.isfinite(y)
        return np.where(can_be_shown, y, np.nan)

    def _colour_of_each(self, series: Series) -> Any:
        colour = self.colours[series]
        if not series.emphasis:
            return colour
        return [colour if stands_out else self.pale for stands_out in series.values(series.emphasis)]

    def _draw_bars(self, series: Series) -> Any:
        draw = self.ax.barh if self.chart.horizontal else self.ax.bar
        return draw(self._x(series), self._y(series), self._bar_width(series), color=self._colour_of_each(series))

    def _draw_line_or_points(self, series: Series) -> Any:
        ax, colour = self.line_ax, self.colours[series]
        x, y = self._x(series), self._y(series)
        turn = [other for other in self.chart.series if other.style == series.style].index(series)
        marker = _MARKERS[turn % len(_MARKERS)]
        if series.style == "points":
            areas = 12 + 250 * series.numbers(series.size) if series.size else 18
            look = {"color": self._colour_of_each(series), "marker": marker, "alpha": 0.8, "linewidths": 0}
            return ax.scatter(*self._placed(x, y), areas, zorder=3, **look)
        if series.style == "reference":
            return ax.plot(*self._placed(x, y), **self.dashed | {"color": colour})[0]
        if series.style == "faint":
            return ax.plot(*self._placed(x, y), color=self.pale, linewidth=0.8)[0]
        look = {"color": colour, "linewidth": 1.4, "markersize": 3.5}
        if series.joined is not None:
            ax.plot(*self._placed(x[: series.joined], y[: series.joined]), **look)
            return ax.plot(*self._placed(x, y), marker, **look)[0]
        is_known = ~np.isnan(y)
        return ax.plot(*self._placed(x[is_known], y[is_known]), "-" if self.chart.x_range else f"{marker}-", **look)[0]

    def _draw_interval(self, series: Series, ends: tuple[str, str]) -> None:
        ax, colour = self._axes_of(series), self.grey if series.style == "bar" else self.colours[series]
        draw = ax.hlines if self.chart.horizontal else ax.vlines
        draw(self._x(series), *map(series.numbers, ends), color=colour, linewidth=0.8)

    def _write_values(self, series: Series) -> None:
        ax, pattern = self._axes_of(series), self.chart.y_format
        if pattern.endswith("%") or ax is not self.ax:
            pattern = "0.0%"
        ax.margins(*self._placed(ax.margins()[self.chart.horizontal], 0.14))
        for x, y in zip(self._x(series), self._y(series), strict=True):
            if np.isnan(y):
                continue
            is_below = y < 0 and series.style == "bar"
            beside = {"ha": "right" if is_below else "left", "va": "center"}
            above = {"ha": "center", "va": "top" if is_below else "bottom"}
            text = f"{y:,.4g}" if pattern == "General" and abs(y) < 1000 else number_in_format(y, pattern)
            offset, alignment = self._placed(0, -3 if is_below else 3), beside if self.chart.horizontal else above
            ax.annotate(text, self._placed(x, y), offset, textcoords="offset points", **alignment)

    def _draw_mark(self, mark: Mark) -> Any:
        ax = self.line_ax
        at_x, at_y = self._placed(ax.axvline, ax.axhline)
        turn = [other for other in self.chart.marks if other.label or other is mark].index(mark)
        look = self.dashed | {"linestyle": ("--", ":", "-.")[turn % 3]}  # so that the legend tells them apart
        if mark.y is not None:
            return at_y(mark.y, **look)
        x = mark.x if self.chart.x_range else self.categories.index(mark.x)
        if mark.between is None:
            return at_x(x, **look)
        return ax.plot(*self._placed([x, x], mark.between), **look)[0]

    def _set_up_x_axis(self, characters_across: float) -> None:
        chart, ax = self.chart, self.ax
        ax.set_xlabel(self._text(chart.x_title))
        if chart.x_logarithmic:
            ax.set_xscale("log")
        if chart.x_range:
            ax.set_xlim(chart.x_range)
            format_numbers(ax.xaxis, chart.x_format)
        else:
            labels = list(map(self._category, self.categories))
            label_categories(ax, labels, characters_across)
        if chart.x_reversed:
            ax.invert_xaxis()
        if chart.top_labels:
            values = chart.series[0].numbers(chart.top_labels)
            top = ax.secondary_xaxis("top")
            texts = ["" if np.isnan(value) else number_in_format(value, "0.00") for value in values]
            top.set_xticks(range(len(values)), texts, fontsize=8)
            top.set_xlabel(self._text(self.template.heading(chart.top_labels)))

    def _set_up_y_axes(self) -> None:
        chart, ax = self.chart, self.ax
        ax.set_ylabel(self._text(chart.y_title))
        if chart.y_logarithmic:
            ax.set_yscale("log")
        if chart.square:
            ax.set_box_aspect(1)
        if chart.y_range:
            ax.set_ylim(chart.y_range[0], chart.y_range[1] * 1.01)  # so that a line along the top is whole
        elif not chart.y_logarithmic and (levels := [mark.y for mark in chart.marks if mark.y is not None]):
            low, high = self.line_ax.get_ylim()
            self.line_ax.set_ylim(low if self.line_ax.dataLim.ymin < 0 else 0, max(high, 1.3 * max(levels)))
        elif chart.starts_at_zero:
            ax.update_datalim([(0, 0)], updatex=False)
            ax.autoscale_view(scalex=False)
            ax.set_ylim(bottom=0)
        format_numbers(ax.yaxis, chart.y_format)
        if chart.second_title:
            self.line_ax.set(ylabel=self._text(chart.second_title), ylim=chart.second_range or (0, None))
            format_numbers(self.line_ax.yaxis, "0%")

    def _set_up_horizontal_axes(self) -> None:
        chart, ax = self.chart, self.ax
        ax.set(xlabel=self._text(chart.y_title), ylabel=self._text(chart.x_title))
        ax.set_yticks(range(len(self.categories)), [literal(self._category(name)) for name in self.categories])
        if not chart.x_reversed:
            ax.invert_yaxis()
        if chart.y_logarithmic:
            ax.set_xscale("log")
        if chart.y_range:
            ax.set_xlim(chart.y_range)
        format_numbers(ax.xaxis, chart.y_format)

    def draw_legend(self) -> None:
        if not self.legend:
            return
        handles: list[Artist] = [drawn for drawn, _ in self.legend]
        labels = [label for _, label in self.legend]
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
    ax.set_title(literal(title, _LONGEST_TITLE))
    ax.spines[["top", "right"]].set_visible(False)
    return ax
