"""Numeric bins as people write them, and the check that together they hold every number once."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scorecard_kit.core.errors import ScorecardError

_NUMBER = r"([+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|low|high))"
_NAME = r"(?:[a-z_][\w.]*|-)?"
_SIGNS = str.maketrans({"\u2264": "<=", "\u2265": ">=", "\u2013": "-", "\u2212": "-", "\u221e": "inf"})


class Interval(NamedTuple):
    low: float
    low_open: bool
    high: float
    high_closed: bool


def read_interval(label: str) -> Interval | None:
    """From [30, 40), (30, 40], 30 <= x < 40, < 30, >= 40, 40+, 30 - 39, 30 to 39 or 30."""
    text = label.lower().translate(_SIGNS).replace("=<", "<=").replace("=>", ">=").strip()

    def number(spelled: str) -> float:
        return {"low": -math.inf, "high": math.inf}.get(spelled.lstrip("+-")) or float(spelled)

    if found := re.fullmatch(rf"([\[(])\s*{_NUMBER}\s*[,;]\s*{_NUMBER}\s*([\])])", text):
        return Interval(number(found[2]), found[1] == "(", number(found[3]), found[4] == "]")
    if found := re.fullmatch(rf"{_NUMBER}\s*(<=?)\s*{_NAME}\s*(<=?)\s*{_NUMBER}", text):
        return Interval(number(found[1]), found[2] == "<", number(found[4]), found[3] == "<=")
    if found := re.fullmatch(rf"{_NUMBER}\s*(?:-|to)\s*(<?)\s*{_NUMBER}", text):
        return Interval(number(found[1]), False, number(found[3]), not found[2])
    if found := re.fullmatch(rf"{_NUMBER}\s*(\+|<=\s*{_NAME}|<\s*{_NAME})?", text):
        return Interval(
            number(found[1]), bool(re.match("<[^=]", f"{found[2]} ")), math.inf if found[2] else number(found[1]), True
        )
    if found := re.fullmatch(rf"{_NAME}\s*([<>]=?)\s*{_NUMBER}", text):
        if found[1][0] == "<":
            return Interval(-math.inf, False, number(found[2]), found[1] == "<=")
        return Interval(number(found[2]), found[1] == ">", math.inf, True)
    return None


def tile(variable: str, bins: Sequence[tuple[Interval, str]]) -> tuple[tuple[float, ...], tuple[int, ...]]:
    """The cuts of sorted intervals, and which include their upper end. Each comes with its place, for errors."""
    for interval, place in bins:
        if (interval.low, interval.low_open) >= (interval.high, interval.high_closed):
            raise ScorecardError(f"The bin {place} of {variable!r} holds no number. Put the lower end first.")
    for (end, place), side, infinite in ((bins[0], "below", "-inf"), (bins[-1], "above", "inf")):
        if math.isfinite(end.low if side == "below" else end.high):
            raise ScorecardError(
                f"The bins of {variable!r} leave a gap {side} {place}. Extend it to {infinite}, or add a bin."
            )
    edges = []
    for (lower, first), (upper, second) in pairwise(bins):
        ends, starts = (lower.high, lower.high_closed), (upper.low, upper.low_open)
        whole_numbers = lower.high_closed and not upper.low_open and upper.low - lower.high == 1 and upper.low % 1 == 0
        if ends != starts and not whole_numbers:
            fault = "overlap" if ends > starts else "leave a gap"
            raise ScorecardError(
                f"The bins of {variable!r} {fault}: {first} and {second}. Make them meet, as [30, 40) and [40, 50) "
                "do, and write a code as Special -9."
            )
        edges.append(starts)
    return tuple(cut for cut, _ in edges), tuple(place for place, (_, below) in enumerate(edges) if below)
