"""Made-up applicants that reach every bin edge of a card, for checking an implementation."""

import warnings
from decimal import Decimal
from itertools import count, filterfalse
from typing import Any
from unicodedata import combining, normalize

import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardWarning
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import level_key, level_text, number_text

_WITH_ACCENTS = str.maketrans("aeiou", "áéíóú")


def _levels(bins: Bins, every_level: bool) -> list[Any]:
    rules = bins.rules
    levels = [level for group in bins.groups for level in (group if every_level else group[:1])]
    if every_level:  # what a database's collation may take for the same level, or for another
        firsts = [group[0] for group in bins.groups]
        unaccented = ("".join(filterfalse(combining, normalize("NFD", level))) for level in firsts)
        levels += [*(level.swapcase() for level in firsts), *unaccented]
        levels += [spelling for level in firsts[:1] for spelling in (f"{level} ", level.translate(_WITH_ACCENTS))]
    # Where the levels are numbers, so is the unseen one: a column of numbers could hold no other.
    are_numbers = rules.levels_are_numbers
    start = int(max(rules.numbers)) + 1 if are_numbers else 0
    others = (str(number) if are_numbers else f"Never seen {number or ''}".strip() for number in count(start))
    unseen = next(text for text in others if level_key(text, bins.case_sensitive) not in rules.texts)
    return [*dict.fromkeys(levels), unseen, None, *bins.special_codes]


def edge_values(bins: Bins, every_level: bool = True) -> list[Any]:
    """Each cut and the value just across it, or each level and an unseen one; then missing and each special code."""
    if bins.kind == "categorical":
        return _levels(bins, every_level)
    values: list[float] = []
    for cut, closed_above in bins.edges:
        exact = Decimal(number_text(cut))
        step = Decimal(1).scaleb(max(min(int(exact.as_tuple().exponent), 0) - 2, exact.adjusted() - 14))
        values += [cut, float(exact + step)] if closed_above else [float(exact - step), cut]
    ordinary = next(float(number) for number in range(len(bins.special_codes) + 1) if number not in bins.special_codes)
    for code in set(values) & set(bins.special_codes):  # a cut that is also a code does not reach its interval
        values.append(float(code) + max(abs(float(code)), 1) * 1e-6)
    return [*(values or [ordinary]), None, *bins.special_codes]


def edge_applicants(card: Scorecard, *, every_level: bool = True) -> pd.DataFrame:
    """As few rows as reach every edge, level, missing, special and unseen value that the card does not refuse."""
    cases = {}
    for name, part in card.characteristics.items():
        values = pd.Series(edge_values(part.bins, every_level), dtype=object, name=name)
        cases[name] = list(values[~part.unseen[part.bins.assign(values)]] if card.unseen_policy == "error" else values)
    rows, columns = max(map(len, cases.values())), {}
    for place, (name, own) in enumerate(cases.items()):
        # Each column starts at another place, so that a slip in two variables is unlikely to cancel.
        column = [own[(row + 3 * place) % len(own)] for row in range(rows)]
        columns[name] = pd.Series(column, dtype=object if any(isinstance(value, str) for value in own) else float)
    return pd.DataFrame(columns)


def expected_scores(card: Scorecard, applicants: pd.DataFrame) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScorecardWarning)  # the unseen values are meant
        return card.score(applicants, points=True, unseen=True)


def as_written(value: object) -> str:
    """A made-up value as text, blank if missing. Text stays untidied, since its spaces may be what is tested."""
    return value if isinstance(value, str) else level_text(value)
