"""The look that all the plots share."""

from collections.abc import Iterable
from typing import Any

DARK, ORANGE, GREEN, PALE, GREY = "#1F3864", "#D9822B", "#3B9C8E", "#C5D0E2", "#666666"
SAMPLES = {"development": ("Development", DARK), "test": ("Test", ORANGE), "out_of_time": ("Out of time", GREEN)}


def literal(text: object, width: int = 32) -> str:
    """Short enough for a label, and safe from being read as mathematics."""
    text = str(text)
    return (text if len(text) <= width else text[: width - 1] + "…").replace("$", r"\$")


def start(ax: Any, title: str, x: str, y: str, percent: str = "", size: tuple[float, float] = (7, 4.5)) -> Any:
    from matplotlib.ticker import PercentFormatter

    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.set(title=literal(title, 70), xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    for axis in percent:
        getattr(ax, f"{axis}axis").set_major_formatter(PercentFormatter(1))
    return ax


def categories(ax: Any, labels: Iterable[object]) -> None:
    texts = [literal(label) for label in labels]
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if sum(map(len, texts)) > 45 else {}
    ax.set_xticks(range(len(texts)), texts, **slanted)
