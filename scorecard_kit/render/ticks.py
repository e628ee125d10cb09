"""The numbers and labels along a Matplotlib axis."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from scorecard_kit.render.formats import number_in_format

NUMBERS_ACROSS = 15
_LONGEST_LABEL = 32
_FEWEST_LABELS = 15  # that are kept, where there is no room for all


def format_numbers(axis: Axis, number_format: str) -> None:
    is_logarithmic = axis.get_scale() == "log"
    if is_logarithmic:
        low, high = sorted(axis.get_view_interval())
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 150 * low else (1,)))
        axis.set_minor_formatter(NullFormatter())
    else:
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    pattern = "General" if is_logarithmic and not number_format.endswith("%") else number_format
    axis.set_major_formatter(FuncFormatter(lambda tick, _: _tick_text(tick, pattern)))


def _tick_text(tick: float, number_format: str) -> str:
    """In the chart's format unless that would round it, and never with a power of ten."""
    tick = round(tick, 12)
    if number_format.endswith("%"):
        return f"{number_in_format(100 * tick, 'General')}%"
    text = number_in_format(tick, number_format)
    return text if float(text.replace(",", "")) == tick else number_in_format(tick, "General")


def label_categories(ax: Axes, categories: Sequence[object], across: float) -> None:
    if categories and all(isinstance(category, int) for category in categories):
        step = math.ceil(len(categories) / NUMBERS_ACROSS)
        ax.set_xticks(range(0, len(categories), step), map(str, categories[::step]))
        return
    labels = [literal(category) for category in categories]
    room = across / max(len(labels), 1) - 1
    if all(len(word) <= room for label in labels for word in label.split()):
        wrapped = [textwrap.wrap(label, max(int(room), 1), break_on_hyphens=False) for label in labels]
        if all(len(lines) <= 3 for lines in wrapped):
            ax.set_xticks(range(len(labels)), ["\n".join(lines) for lines in wrapped])
            return
    step = math.ceil(len(labels) / max(across / 3, _FEWEST_LABELS))
    ax.set_xticks(range(0, len(labels), step), labels[::step], rotation=40, ha="right", rotation_mode="anchor")


def literal(value: object, longest: int = _LONGEST_LABEL) -> str:
    """Short enough for a label, and safe from being read as mathematics."""
    text = str(value)
    if len(text) > longest:
        text = text[: longest - 1] + "…"
    return text.replace("$", r"\$")
