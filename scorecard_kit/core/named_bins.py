"""Bins as a finding's sentence names them."""

from collections.abc import Iterable, Iterator

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.plain_labels import plain_interval, plain_labels
from scorecard_kit.core.wording import Text, joined, say

_INTERVALS = "intervals"


def named_bins(bins: Bins, numbers: Iterable[int]) -> Text:
    """Their plain labels in quotes. It keeps their intervals too, by which a finding is known from run to run."""
    chosen = list(numbers)
    labels = plain_labels(bins) if chosen else []
    named = joined([say("bins.quoted", label=labels[number]) for number in chosen], "; ")
    return Text(named, named.key, {**named.values, _INTERVALS: "; ".join(bins.labels[number] for number in chosen)})


def named_groups(*labels: str) -> Text:
    """The same for groups of people, of which only the ranges are put in quotes."""
    words = [
        say("bins.quoted", label=plain) if (plain := plain_interval(label)) != label else label for label in labels
    ]
    named = joined(words, "; ")
    return Text(named, named.key, {**named.values, _INTERVALS: "; ".join(labels)})


def intervals_of(text: object) -> str | None:
    """Such as "[2, 9)", if the text is from `named_bins`."""
    return text.values.get(_INTERVALS) if isinstance(text, Text) else None


def with_intervals(sentence: str) -> str:
    """The sentence as releases up to 0.4.0 wrote it, with "[2, 9)" for "2 to under 9"."""
    for named in list(_named_in(sentence)):
        sentence = sentence.replace(named, named.values[_INTERVALS])
    return sentence


def _named_in(value: object) -> Iterator[Text]:
    if isinstance(value, Text) and _INTERVALS in value.values:
        yield value
    elif isinstance(value, Text):
        for part in value.values.get("parts") or value.values.values():
            yield from _named_in(part)
