"""Numeric bins as people write them, and the check that together they hold every number once."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scorecard_kit.core.errors import ScorecardError

_NUMBER = r"([+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|low|high))"
_NAME = r"(?:[a-z_][\w.]*|-)?"
_OPEN_ENDS = {"low": -math.inf, "high": math.inf}  # as SAS writes them
_SIGNS = str.maketrans({"\u2264": "<=", "\u2265": ">=", "\u2013": "-", "\u2212": "-", "\u221e": "inf"})


class Interval(NamedTuple):
    low: float
    low_open: bool
    high: float
    high_closed: bool


class LabelledInterval(NamedTuple):
    interval: Interval
    label: str  # for errors


class Cuts(NamedTuple):
    values: tuple[float, ...]
    closed_above: tuple[int, ...]  # the intervals that include their upper end


class _Edge(NamedTuple):
    """A place on the number line. Edges compare in its order."""

    number: float
    just_above: bool  # the number; or else just below it


def read_interval(label: str) -> Interval | None:
    """From [30, 40), (30, 40], 30 <= x < 40, < 30, >= 40, 40+, 30 - 39, 30 to 39 or 30."""
    text = label.lower().translate(_SIGNS).replace("=<", "<=").replace("=>", ">=").strip()
    if match := re.fullmatch(rf"([\[(])\s*{_NUMBER}\s*[,;]\s*{_NUMBER}\s*([\])])", text):
        opening, low, high, closing = match.groups()
        return Interval(_number(low), opening == "(", _number(high), closing == "]")
    if match := re.fullmatch(rf"{_NUMBER}\s*(<=?)\s*{_NAME}\s*(<=?)\s*{_NUMBER}", text):
        low, low_sign, high_sign, high = match.groups()
        return Interval(_number(low), low_sign == "<", _number(high), high_sign == "<=")
    if match := re.fullmatch(rf"{_NUMBER}\s*(?:-|to)\s*(<?)\s*{_NUMBER}", text):
        low, high_sign, high = match.groups()
        return Interval(_number(low), False, _number(high), high_sign != "<")
    if re.fullmatch(_NUMBER, text):
        return Interval(_number(text), False, _number(text), True)
    if match := re.fullmatch(rf"{_NUMBER}\s*(?:\+|(<=?)\s*{_NAME})", text):
        low, low_sign = match.groups()
        return Interval(_number(low), low_sign == "<", math.inf, True)
    if match := re.fullmatch(rf"{_NAME}\s*(<=?)\s*{_NUMBER}", text):
        high_sign, high = match.groups()
        return Interval(-math.inf, False, _number(high), high_sign == "<=")
    if match := re.fullmatch(rf"{_NAME}\s*(>=?)\s*{_NUMBER}", text):
        low_sign, low = match.groups()
        return Interval(_number(low), low_sign == ">", math.inf, True)
    return None


def _number(spelled: str) -> float:
    return _OPEN_ENDS.get(spelled.lstrip("+-")) or float(spelled)


def cuts_between(variable: str, bins: Sequence[LabelledInterval]) -> Cuts:
    """From sorted intervals. It is an error unless together they hold every number once."""
    if empty := [label for interval, label in bins if _start(interval) >= _end(interval)]:
        raise ScorecardError(f"The bin {empty[0]} of {variable!r} holds no number. Put the lower end first.")
    if math.isfinite(bins[0].interval.low):
        raise ScorecardError(
            f"The bins of {variable!r} leave a gap below {bins[0].label}. Extend it to -inf, or add a bin."
        )
    if math.isfinite(bins[-1].interval.high):
        raise ScorecardError(
            f"The bins of {variable!r} leave a gap above {bins[-1].label}. Extend it to inf, or add a bin."
        )
    edges = [_edge_between(variable, lower, upper) for lower, upper in pairwise(bins)]
    return Cuts(
        values=tuple(edge.number for edge in edges),
        closed_above=tuple(position for position, edge in enumerate(edges) if edge.just_above),
    )


def _edge_between(variable: str, lower: LabelledInterval, upper: LabelledInterval) -> _Edge:
    end = _end(lower.interval)
    start = _start(upper.interval)
    # 30 to 39 and 40 to 49 meet, since they count in whole numbers.
    are_neighbours = end.just_above and not start.just_above and start.number - end.number == 1
    if end == start or (are_neighbours and start.number % 1 == 0):
        return start
    fault = "overlap" if end > start else "leave a gap"
    raise ScorecardError(
        f"The bins of {variable!r} {fault}: {lower.label} and {upper.label}. Make them meet, as [30, 40) and [40, 50) "
        "do, and write a code as Special -9."
    )


def _start(interval: Interval) -> _Edge:
    return _Edge(interval.low, just_above=interval.low_open)


def _end(interval: Interval) -> _Edge:
    return _Edge(interval.high, just_above=interval.high_closed)
