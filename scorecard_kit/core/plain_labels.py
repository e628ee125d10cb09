"""Bins as people say them: "Under 2", "2 to under 9", "9 or more"."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.rules import Edge
from scorecard_kit.core.values import number_text
from scorecard_kit.core.wording import joined, say

_END = r"-?(?:inf|\d[\d.]*(?:e[+-]?\d+)?%?)"
INTERVAL = re.compile(rf"([\[(])({_END}), ({_END})([\])])")
_GROUPED_FROM = 10_000  # so that a year has no comma
_MOST_DIGITS = 24


class LeadingInterval(NamedTuple):
    low: Edge | None
    high: Edge | None
    rest: str  # of the label


def plain_labels(bins: Bins, lowest_whole_number: float | None = None) -> list[str]:
    """Given the minimum of a variable of whole numbers, a bin that holds one of them is called by it."""
    ends = [None, *bins.edges, None]
    intervals = [_interval(low, high, lowest_whole_number) for low, high in pairwise(ends)]
    return [_listed(*parts) for parts in bins.contents(intervals, say("bins.any_other_value"))]


def in_plain_words(label: str) -> str:
    """A numeric variable's label as `Bins.labels` has it, for where the bins themselves are no longer at hand."""
    first, *others = label.split(" or ")
    if (found := leading_interval(first)) and not found.rest:
        first = _interval(found.low, found.high, None)
    return _listed(first, *others)


def leading_interval(label: str) -> LeadingInterval | None:
    """The "[2, 9)" with which a numeric variable's label starts."""
    found = INTERVAL.match(label)
    if found is None or "%" in found[0]:
        return None
    opening, low, high, closing = found.groups()
    start = None if low == "-inf" else Edge(float(low), opening == "(")
    return LeadingInterval(start, None if high == "inf" else Edge(float(high), closing == "]"), label[found.end() :])


def _listed(first: str, *others: str) -> str:
    return joined([first, *(say("bins.or_also", part=part) for part in others)], ", ")


def plain_interval(label: str) -> str:
    """The tables of a result name a score band or a group as "[25, 62)". Any other label is left as it is."""
    found = INTERVAL.search(label)
    if found is None:
        return label
    opening, low, high, closing = found.groups()
    words = _in_words(None if low == "-inf" else low, opening == "[", None if high == "inf" else high, closing == "]")
    return words if found[0] == label else joined([label[: found.start()], words, label[found.end() :]], "")


def _interval(low: Edge | None, high: Edge | None, lowest: float | None) -> str:
    if high and lowest is not None and (only := only_whole_number(low, high, lowest)) is not None:
        return _spelled_out(only)
    has_low, has_high = bool(low and not low.closed_above), bool(high and high.closed_above)
    return _in_words(
        _spelled_out(low.cut) if low else None, has_low, _spelled_out(high.cut) if high else None, has_high
    )


def _in_words(low: str | None, includes_low: bool, high: str | None, includes_high: bool) -> str:
    if high is None:
        if low is None:
            return say("bins.any_amount")
        return say("bins.or_more", low=low) if includes_low else say("bins.over", low=low)
    if low is None:
        return say("bins.or_less", high=high) if includes_high else say("bins.under", high=high)
    start = low if includes_low else say("bins.over", low=low)
    return say("bins.up_to", start=start, high=high) if includes_high else say("bins.to_under", start=start, high=high)


def only_whole_number(low: Edge | None, high: Edge, lowest: float) -> int | None:
    """The first bin is open below, so it is called 0 only for a count, which has nothing lower."""
    if low is None and lowest != 0:
        return None
    first = 0 if low is None else int(low.cut // 1) + (low.closed_above or low.cut % 1 != 0)
    last = int(high.cut // 1) - (not high.closed_above and high.cut % 1 == 0)
    return first if first == last else None


def _spelled_out(number: float) -> str:
    """With every digit, and without an exponent."""
    text = number_text(number)
    plain = format(Decimal(text), ",f" if abs(number) >= _GROUPED_FROM else "f")
    return plain if len(plain) <= _MOST_DIGITS else text
