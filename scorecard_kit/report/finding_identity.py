"""What makes a finding the same one in the next run, when its figures and its wording have changed."""

from collections.abc import Iterator
from typing import NamedTuple

from scorecard_kit.core.named_bins import intervals_of
from scorecard_kit.core.wording import Text, key_of, sentences_of

# Every word that a message is filled with names its subject, apart from these, which are results as figures are.
_RESULTS = ("before_where", "direction", "grades", "lacking", "named", "outcome", "trend")
_SENTENCES_OF_RESULTS = ("findings.also_shows", "findings.largest_psi", "findings.source_of_iv")


class FindingIdentity(NamedTuple):
    check: str
    variable: str
    message_key: str  # of its first sentence
    subject: tuple[str, ...]  # the sample, period, bin or other column that it is about
    place: tuple[str, str] | None  # its own sample and group; None in a workbook from before findings had them


def identity_of(check: str, variable: str, message: str, sample: str, group: str) -> FindingIdentity:
    first_sentence = next(sentences_of(message), "")
    subject = tuple(dict.fromkeys(_subject(message)))
    return FindingIdentity(check, variable, key_of(first_sentence), subject, (sample, group))


def _subject(message: str) -> Iterator[str]:
    for sentence in sentences_of(message):
        if not isinstance(sentence, Text):
            yield sentence  # a name or a label; or text without a key, which must then be the same to the letter
        elif sentence.key not in _SENTENCES_OF_RESULTS:
            for name, value in sentence.values.items():
                if intervals := intervals_of(value):
                    yield intervals
                elif isinstance(value, Text) and not value.values and name not in _RESULTS:
                    yield value.key
                elif isinstance(value, str) and name not in _RESULTS:
                    yield from _subject(value)
