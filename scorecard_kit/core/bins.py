"""Bins as plain data."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.rules import Rules
from scorecard_kit.core.values import Code, fold_case, level_key, level_text, number_text

MISSING, UNSEEN = "Missing", "Unseen"
LEVELS_IN_A_LABEL = 12
THIN_ROWS = 30  # fewer rows than this give no reliable WoE
BADS_AS_EVIDENCE = 5  # yet this many bads among them show that they are riskier than average


@dataclass(frozen=True)
class Bins:
    """A partition of every value that a variable can take.

    Bins are numbered in this order: the regular ones (intervals `[low, high)`, or groups of levels), missing,
    the special codes, and for a categorical variable the levels not seen in development.
    """

    variable: str
    kind: str  # "numeric" or "categorical"
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    special_codes: tuple[Code, ...] = ()
    missing_and_special_bins: tuple[int, ...] = ()  # the bin of missing, then of each special code; by default one each
    closed_above: tuple[int, ...] = ()  # the intervals that include their upper end; only others' cards have them
    case_sensitive: bool = False  # whether 'Rent' and 'rent' are two levels
    reads_like_amounts: bool = True  # where all levels are numbers: whether NA is missing and 7.5% is refused

    def __post_init__(self) -> None:
        if not self.missing_and_special_bins:
            own = range(self.regular, self.regular + 1 + len(self.special_codes))
            object.__setattr__(self, "missing_and_special_bins", tuple(own))
        if not all(map(math.isfinite, self.cuts)) or any(low >= high for low, high in pairwise(self.edges)):
            raise ScorecardError(
                f"The cuts of {self.variable!r} are {list(self.cuts)}. Give finite numbers in rising order, each once."
            )
        if self.kind == "numeric":
            object.__setattr__(self, "case_sensitive", True)  # a word among numbers is a code only as declared
        levels = self._levels[0]
        repeated = pd.Index([level_key(level, self.case_sensitive) for level in levels], dtype=object).duplicated()
        if repeated.any():
            raise ScorecardError(
                f"Level {levels[repeated.argmax()]!r} of {self.variable!r} is in more than one place. "
                "Put each level in one group."
            )

    def ignoring_case(self) -> "Bins":
        """The same bins for every spelling of a level, unless they set two spellings apart: case then has a meaning."""
        spellings: dict[str, tuple[str, int]] = {}
        for level, place in zip(*self._levels, strict=True):
            first, first_place = spellings.setdefault(fold_case(level), (level, place))
            if first_place != place or (first != level and level in self.special_codes):
                return self
        kept = {level for level, _ in spellings.values()}
        groups = tuple(tuple(level for level in group if level in kept) for group in self.groups)
        return replace(self, groups=groups, case_sensitive=False)

    @property
    def missing_bin(self) -> int:
        return self.missing_and_special_bins[0]

    @property
    def special_bins(self) -> tuple[int, ...]:
        """The bin of each special code."""
        return self.missing_and_special_bins[1:]

    @property
    def edges(self) -> list[tuple[float, bool]]:
        """Each cut, and whether it belongs to the interval below it."""
        return [(cut, place in self.closed_above) for place, cut in enumerate(self.cuts)]

    @property
    def regular(self) -> int:
        """The number of intervals or groups."""
        return len(self.cuts) + 1 if self.kind == "numeric" else len(self.groups)

    def __len__(self) -> int:
        return max(self.regular, max(self.missing_and_special_bins) + 1) + (self.kind == "categorical")

    @cached_property
    def _levels(self) -> tuple[list[str], list[int]]:
        """Every known level, blank and special codes included, and the bin of each."""
        levels = [level for group in self.groups for level in group]
        bins = [index for index, group in enumerate(self.groups) for _ in group]
        extra = ["", *map(level_text, self.special_codes)]
        return levels + extra, [*bins, *self.missing_and_special_bins]

    @cached_property
    def rules(self) -> Rules:
        if self.kind == "numeric":
            codes = dict(zip(self.special_codes, self.special_bins, strict=True))
            return Rules.of_intervals(self.variable, self.edges, self.missing_bin, codes)
        levels = {level: place for level, place in zip(*self._levels, strict=True) if level}
        return Rules.of_levels(
            self.variable, levels, self.missing_bin, len(self) - 1, self.case_sensitive, self.reads_like_amounts
        )

    def assign(self, column: pd.Series, *, plain_numbers: bool = False) -> np.ndarray:
        """The number of each value's bin. With `plain_numbers`, text such as 13.5% is refused and not read."""
        return self.rules.assign(column, np.min_scalar_type(len(self)), plain_numbers)

    @cached_property
    def labels(self) -> list[str]:
        parts: list[list[str]] = [[] for _ in range(len(self))]
        if self.kind == "numeric":
            edges = ["-inf", *map(number_text, self.cuts), "inf"]
            for index, (low, high) in enumerate(pairwise(edges)):
                opens = "(" if not index or index - 1 in self.closed_above else "["
                parts[index].append(f"{opens}{low}, {high}{']' if index in self.closed_above else ')'}")
        else:
            for index, group in enumerate(self.groups):
                parts[index].append(_group_label(group))
            parts[-1].append(UNSEEN)
        names = [MISSING, *(f"Special {level_text(code)}" for code in self.special_codes)]
        for home, name in zip(self.missing_and_special_bins, names, strict=True):
            parts[home].append(name)
        return [" or ".join(part) for part in parts]

    def to_dict(self) -> dict[str, Any]:
        regular: dict[str, Any] = {"cuts": self.cuts}
        if self.kind == "categorical":
            regular = {"groups": self.groups, "case_sensitive": self.case_sensitive}
            regular["reads_like_amounts"] = self.reads_like_amounts
        specials = [
            {"code": code, "bin": home} for code, home in zip(self.special_codes, self.special_bins, strict=True)
        ]
        return {
            "variable": self.variable,
            "kind": self.kind,
            **regular,
            **({"closed_above": self.closed_above} if self.closed_above else {}),
            "missing_bin": self.missing_bin,
            "special": specials,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Bins":
        return cls(
            stored["variable"],
            stored["kind"],
            cuts=tuple(stored.get("cuts", ())),
            groups=tuple(map(tuple, stored.get("groups", ()))),
            special_codes=tuple(special["code"] for special in stored["special"]),
            closed_above=tuple(stored.get("closed_above", ())),
            missing_and_special_bins=(stored["missing_bin"], *(special["bin"] for special in stored["special"])),
            case_sensitive=stored.get("case_sensitive", True),  # format version 1 matched every level exactly
            reads_like_amounts=stored.get("reads_like_amounts", stored["kind"] == "numeric"),
        )


def _group_label(levels: tuple[str, ...]) -> str:
    # Quotes tell a level from our own words and from the separator.
    shown = [
        f'"{level}"' if level in (MISSING, UNSEEN) or level.startswith("Special ") or ";" in level else level
        for level in levels[:LEVELS_IN_A_LABEL]
    ]
    more = len(levels) - len(shown)
    return "; ".join(shown) + (f"; and {more:,} more" if more else "")
