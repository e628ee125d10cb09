"""A chart as a picture for a printed page, drawn at the size at which it is placed. It uses no global state."""

import io
import math
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from scorecard_kit.render.figures import Drawing
from scorecard_kit.report.document import Chart
from scorecard_kit.report.template import Template

DPI = 220
_TEXT_SIZE = 8
_CHARACTER = 4.3  # points, on average
_STANDARD_FONTS = ("Arial", "Liberation Sans", "DejaVu Sans")  # Matplotlib brings the last


def picture_of(chart: Chart, template: Template, font: str, width: float, height: float) -> bytes:
    """A PNG file without the chart's title, which is its caption. The size is in points."""
    figure = Figure(figsize=(width / 72, height / 72), dpi=DPI, layout="constrained", facecolor="white")
    lettering = _Lettering(font)
    drawing = Drawing(chart, template, figure.add_subplot(facecolor="white"), lettering.drawable)
    drawing.draw(characters_across=(width - (80 if chart.second_title else 45)) / _CHARACTER)
    _add_legend(figure, drawing.legend, width)
    ink = f"#{template['colours']['text']}"
    for ax in [*figure.axes, *drawing.ax.child_axes]:
        _quieten(ax, drawing.grey, is_main=ax is drawing.ax)
        ax.tick_params(labelsize=_TEXT_SIZE, labelcolor=ink, labelfontfamily=lettering.families)
    for text in figure.findobj(Text):
        text.set(fontsize=_TEXT_SIZE, fontfamily=lettering.families, color=ink, usetex=False)
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=DPI, bbox_inches=figure.bbox_inches, metadata={"Software": None})
    return content.getvalue()


def _quieten(ax: Any, grey: str, is_main: bool) -> None:
    """The grid does the work of a frame and of tick marks."""
    for side, spine in ax.spines.items():
        spine.set(visible=is_main and side in ("bottom", "left"), color=grey, linewidth=0.5)
    ax.tick_params(which="both", length=0, pad=3)


def _add_legend(figure: Figure, entries: list[tuple[Any, str]], width: float) -> None:
    """Below the plot, in as few rows as fit."""
    if not entries:
        return
    handles, labels = zip(*entries, strict=True)
    widths = [len(label) * _CHARACTER + 26 for label in labels]
    for rows in range(1, len(labels) + 1):
        if sum(max(widths[start : start + rows]) for start in range(0, len(labels), rows)) <= width:
            break
    spacing: dict[str, Any] = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.2, "borderpad": 0}
    columns = math.ceil(len(labels) / rows)
    figure.legend(
        handles, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=_TEXT_SIZE, **spacing
    )


class _Lettering:
    """The document's font, and after it whichever installed fonts have the characters that it lacks."""

    def __init__(self, font: str) -> None:
        self.families = [name for name in dict.fromkeys([font, *_STANDARD_FONTS]) if name in _installed_fonts()]

    def drawable(self, text: str) -> str:
        """A character that no font has becomes a box."""
        return "".join(character if self._find(character) else "□" for character in " ".join(text.split()))

    def _find(self, character: str) -> bool:
        if any(ord(character) in _characters_of(name) for name in self.families):
            return True
        for name in _installed_fonts():
            if character.isprintable() and ord(character) in _characters_of(name):
                self.families.append(name)
                return True
        return False


@cache
def _installed_fonts() -> dict[str, str]:
    """The file of each family's regular face."""
    return {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and not font.name.startswith("Last Resort")
    }


@cache
def _characters_of(family: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(_installed_fonts()[family]).get_charmap())
    except (OSError, RuntimeError):  # it has been removed since Matplotlib listed it
        return frozenset()
