"""What every export needs in order to print a card's rules."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

from scorecard_kit.core.errors import check_number
from scorecard_kit.core.names import match_name
from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import fold_case, level_text

# For an engine that has no regular expressions: tab, line breaks, no-break spaces and the ideographic space.
COMMON_SPACES = "\t\n\r\xa0\u202f\u3000"


class Outcome(NamedTuple):
    """A step of the rules, with what its bin gives."""

    test: Test
    operand: Any
    points: float | None  # None where the value is refused
    unseen: bool


def outcomes(part: Characteristic, policy: str, knows_types: bool) -> Iterator[Outcome]:
    for test, operand, place in part.bins.rules.steps(knows_types):
        unseen = place is not None and part.by_policy[place]
        points = None if place is None or (unseen and policy == "error") else part.points[place]
        yield Outcome(test, spellings(operand) if test is Test.TEXT else operand, points, unseen)


def spellings(levels: Iterable[str]) -> list[str]:
    """Each level composed and decomposed, since not every engine can normalise Unicode."""
    return list(dict.fromkeys(unicodedata.normalize(form, level) for level in levels for form in ("NFC", "NFD")))


def letters_to_fold(part: Characteristic) -> dict[str, str]:
    """The letters that `fold_case` changes into a part of some level, each with what it becomes.

    No engine's own LOWER can be trusted beyond ASCII, and under a Turkish locale not even that far.
    """
    if part.bins.case_sensitive:
        return {}
    everything = "\n".join(spellings(part.bins.rules.texts))
    present = set(everything)
    return {letter: small for letter, small in _foldings().items() if small[0] in present and small in everything}


@cache
def _foldings() -> dict[str, str]:
    last_cased = 0x1E943
    letters = (letter for letter in map(chr, range(last_cased + 1)) if unicodedata.is_normalized("NFC", letter))
    return {letter: small for letter in letters if (small := fold_case(letter)) != letter}


def may_be_boolean(part: Characteristic) -> bool:
    """Whether an amount's only cut is one that a flag would have."""
    return part.bins.kind == "numeric" and part.bins.cuts in ((0,), (0.5,), (1,))


def wording(part: Characteristic) -> str:
    """A variable's reason, on one line."""
    return " ".join((part.reason or part.bins.variable).splitlines())


def source_columns(card: Scorecard, columns: Mapping[str, str] | None) -> dict[str, str]:
    """The column that holds each variable."""
    mapped = {match_name(name, card.variables, "the card (columns=)"): own for name, own in (columns or {}).items()}
    return {name: name for name in card.variables} | mapped


class Ranking(NamedTuple):
    """When a variable is a reason, in terms of points alone. The limits lie midway between possible values."""

    loses_below: float  # its points are below this
    beaten_below: dict[str, float]  # another variable lost more if that one's points, less its own, are below this


def reason_rankings(card: Scorecard, reasons: int, cutoff: float | None) -> dict[str, Ranking]:
    check_number("reasons", reasons, 0, whole=True)
    if not reasons:
        return {}
    baselines, steps_in_a_point = card.ranking_baselines(cutoff), 10**card.scaling.decimals

    def midway(limit: float) -> float:
        return round((math.ceil(limit * steps_in_a_point) - 0.5) / steps_in_a_point, card.scaling.decimals + 1)

    return {
        name: Ranking(midway(own), {other: midway(baselines[other] - own) for other in baselines if other != name})
        for name, own in baselines.items()
    }


def heading(card: Scorecard, name: str) -> list[str]:
    """Comment lines that say which card this is. They are ASCII, and hold nothing that could end a comment."""
    plain_name = re.sub(r"[^A-Za-z0-9_ .-]", "_", level_text(name))
    return [f"{plain_name}, written by scorecard_kit {metadata.version('scorecard-kit')}", f"Checksum {card.checksum}"]
