"""A variable's points as tests in order, of which the first that holds applies. SQL and PMML both spell these out."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.scorecard import Characteristic
from scorecard_kit.core.values import fold_case, level_key, level_text, spelled_as_numbers

# What Python's split() takes for a space, for a character class.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


class Rule(NamedTuple):
    test: str  # "missing", "text", "number", "typed number", "<", "<=", ">=", ">", "any number" or "else"
    operand: Any
    points: float | None  # None where the card refuses the value


def rules(part: Characteristic, policy: str) -> Iterator[Rule]:
    bins = part.bins

    def points(place: int) -> float | None:
        return None if policy == "error" and part.by_policy[place] else part.points[place]

    yield Rule("missing", None, points(bins.homes[0]))
    specials = list(zip(bins.special_codes, bins.homes[1:], strict=True))
    if bins.kind == "numeric":
        for code, home in sorted(specials, key=lambda special: not isinstance(special[0], str)):
            yield (
                Rule("text", spellings([code]), points(home))
                if isinstance(code, str)
                else Rule("number", [code], points(home))
            )
        for place, (cut, closed) in enumerate(bins.edges):
            yield Rule("<=" if closed else "<", cut, points(place))
        test = "any number" if not bins.cuts else ">" if bins.edges[-1][1] else ">="
        yield Rule(test, max(bins.cuts, default=None), points(bins.regular - 1))
        return

    groups = [
        *((list(group), place) for place, group in enumerate(bins.groups)),
        *(([level_text(code)], home) for code, home in specials),
    ]
    levels = [level for group, _ in groups for level in group]
    number_of = dict(zip(levels, parse_numbers(levels)[0].tolist(), strict=True))
    times, test = Counter(number_of.values()), "number" if spelled_as_numbers(levels) else "typed number"
    for group, place in groups:
        yield Rule("text", spellings([level_key(level, bins.case_sensitive) for level in group]), points(place))
    # As in Python, codes match by value where either side holds them as numbers, unless two levels have that value.
    if unclear := [number for number, count in times.items() if count > 1 and np.isfinite(number)]:
        yield Rule("typed number", unclear, None)
    for group, place in groups:
        if numbers := [number for level in group if abs(number := number_of[level]) < 2**53 and times[number] == 1]:
            yield Rule(test, numbers, points(place))
    yield Rule("else", None, points(len(bins) - 1))


def letters_to_fold(texts: list[str]) -> dict[str, str]:
    """The letters that `fold_case` changes into a part of these texts, each with what it becomes."""
    everything = "\n".join(texts)
    present = set(everything)
    return {letter: small for letter, small in _foldings().items() if small[0] in present and small in everything}


@cache
def _foldings() -> dict[str, str]:
    last_cased = 0x1E943
    letters = (letter for letter in map(chr, range(last_cased + 1)) if unicodedata.is_normalized("NFC", letter))
    return {letter: small for letter in letters if (small := fold_case(letter)) != letter}


def spellings(levels: list[Any]) -> list[str]:
    """Each level composed and decomposed, since not every engine can normalise Unicode."""
    return list(dict.fromkeys(unicodedata.normalize(form, level) for level in levels for form in ("NFC", "NFD")))
