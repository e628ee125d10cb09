"""Which of the template's colours a series or a shaded cell has, in any format."""

from collections.abc import Mapping
from typing import Any

from scorecard_kit.report.document import Chart, Series

_PLACE_IN_PALETTE = {"development": 0, "test": 1, "out_of_time": 2, "existing": 3}
_SCALES = {"correlation": "shades", "heat": "heat"}


def colour_of_series(series: Series, chart: Chart, colours: Mapping[str, Any]) -> str:
    """Six hex digits. Series without a meaning take the palette in turn."""
    palette: list[str] = colours["series"]
    if series.meaning in _PLACE_IN_PALETTE:
        return palette[_PLACE_IN_PALETTE[series.meaning] % len(palette)]
    if series.meaning:
        return str(colours[series.meaning])
    if series not in (in_turn := series_coloured_in_turn(chart)):
        return str(colours["muted" if series.style == "reference" else "bars"])
    return palette[in_turn.index(series) % len(palette)]


def series_coloured_in_turn(chart: Chart) -> list[Series]:
    """Bars behind lines on a second axis are background."""
    styles = ("line", "points") if chart.second_title else ("line", "points", "bar")
    return [series for series in chart.series if series.style in styles and not series.meaning]


def colour_of_shade(shade: str, colours: Mapping[str, Any]) -> str:
    scale, _, depth = shade.partition(" ")
    if scale not in _SCALES:
        return str(colours[shade.replace(" ", "_")])
    steps: list[str] = colours[_SCALES[scale]]
    return steps[min(int(depth), len(steps) - 1)]
