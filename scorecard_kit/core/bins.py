"""Bins as plain data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.expressions.tree import Input
from scorecard_kit.core.names import column_of
from scorecard_kit.core.rules import Edge, Rules
from scorecard_kit.core.values import DERIVED_CODES, Code, fold_case, level_key, level_text, number_text

# Labels are saved with a card and read back from a points table, so they are data and are not translated.
MISSING = "Missing"
UNSEEN = "Unseen"
LEVELS_IN_A_LABEL = 12
THIN_ROWS = 30  # fewer rows than this give no reliable WoE
BADS_AS_EVIDENCE = 5  # yet this many bads among them show that they are riskier than average


@dataclass(frozen=True)
class Bins:
    """A partition of every value that a variable can take.

    Bins are numbered in this order: the regular ones (intervals `[low, high)`, or groups of levels), missing,
    the special codes, and for a categorical variable the levels not seen in development.

    Attributes:
        variable: The variable's name.
        kind: "numeric" or "categorical".
        cuts: Where the intervals of a numeric variable meet, in rising order.
        groups: The levels in each bin of a categorical variable.
        special_codes: Values such as -9 that stand for something other than an amount or a level.
        missing_and_special_bins: The bin of missing, then of each special code. By default each has its own.
        closed_above: The intervals that include their upper end. Only a card made elsewhere has them.
        case_sensitive: Whether 'Rent' and 'rent' are two levels.
        reads_like_amounts: Where all levels are numbers: whether NA is missing and 7.5% is refused.
        derivation: How the variable is made from raw columns, if it is not one itself.

    Examples:
        >>> bins = sk.Bins("age", "numeric", cuts=(30, 50), special_codes=(-9,))
        >>> bins.labels
        ['(-inf, 30)', '[30, 50)', '[50, inf)', 'Missing', 'Special -9']
        >>> bins.assign(pd.Series([29, 30, None, -9])).tolist()
        [0, 1, 3, 4]
    """

    variable: str
    kind: str
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    special_codes: tuple[Code, ...] = ()
    missing_and_special_bins: tuple[int, ...] = ()
    closed_above: tuple[int, ...] = ()
    case_sensitive: bool = False
    reads_like_amounts: bool = True
    derivation: Derivation | None = None

    def __post_init__(self) -> None:
        if not self.missing_and_special_bins:
            one_each = range(self.regular, self.regular + 1 + len(self.special_codes))
            object.__setattr__(self, "missing_and_special_bins", tuple(one_each))
        if self.kind == "numeric":
            object.__setattr__(self, "case_sensitive", True)  # a word among numbers is a code only as declared
        self._check_cuts()
        self._check_levels()

    def _check_cuts(self) -> None:
        # A cut may come twice if it is first open and then closed: that is a bin of one value.
        in_order: Sequence[Any] = self.edges if self.closed_above else self.cuts
        if not all(map(math.isfinite, self.cuts)) or any(low >= high for low, high in pairwise(in_order)):
            raise ScorecardError(
                f"The cuts of {self.variable!r} are {list(self.cuts)}. Give finite numbers in rising order, each once."
            )

    def _check_levels(self) -> None:
        seen = set()
        for level in self._levels:
            key = level_key(level, self.case_sensitive)
            if key in seen:
                raise ScorecardError(
                    f"Level {level!r} of {self.variable!r} is in more than one place. Put each level in one group."
                )
            seen.add(key)

    def ignoring_case(self) -> "Bins":
        """The same bins for every spelling of a level, unless they set two spellings apart: case then has a meaning."""
        bin_of = self._bin_of_each_level()
        first_spellings: dict[str, str] = {}
        for level in bin_of:
            first = first_spellings.setdefault(fold_case(level), level)
            if bin_of[first] != bin_of[level] or (first != level and level in self.special_codes):
                return self
        kept = set(first_spellings.values())
        groups = tuple(tuple(level for level in group if level in kept) for group in self.groups)
        return replace(self, groups=groups, case_sensitive=False)

    @property
    def missing_bin(self) -> int:
        """The bin of a missing value."""
        return self.missing_and_special_bins[0]

    @property
    def special_bins(self) -> tuple[int, ...]:
        """The bin of each special code."""
        return self.missing_and_special_bins[1:]

    @property
    def edges(self) -> list[Edge]:
        """Each cut, and whether it belongs to the interval below it."""
        return [Edge(cut, interval in self.closed_above) for interval, cut in enumerate(self.cuts)]

    @property
    def regular(self) -> int:
        """The number of intervals or groups."""
        return len(self.cuts) + 1 if self.kind == "numeric" else len(self.groups)

    def __len__(self) -> int:
        known = max(self.regular, max(self.missing_and_special_bins) + 1)
        return known + 1 if self.kind == "categorical" else known  # the last is for unseen levels

    @cached_property
    def _levels(self) -> list[str]:
        """The levels of the groups, then blank, then the special codes."""
        return [*(level for group in self.groups for level in group), "", *map(level_text, self.special_codes)]

    def _bin_of_each_level(self) -> dict[str, int]:
        regular_bins = [number for number, group in enumerate(self.groups) for _ in group]
        return dict(zip(self._levels, [*regular_bins, *self.missing_and_special_bins], strict=True))

    @cached_property
    def rules(self) -> Rules:
        """The tests that take a value to its bin, which Python runs and every export prints."""
        if self.kind == "numeric":
            codes = dict(zip(self.special_codes, self.special_bins, strict=True))
            return Rules.of_intervals(self.variable, self.edges, self.missing_bin, codes)
        return Rules.of_levels(
            self.variable,
            levels={level: number for level, number in self._bin_of_each_level().items() if level},
            missing_bin=self.missing_bin,
            unseen_bin=len(self) - 1,
            case_sensitive=self.case_sensitive,
            reads_like_amounts=self.reads_like_amounts,
        )

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The raw columns that the variable needs: those of its expression, or else its own."""
        if self.derivation:
            return self.derivation.inputs
        kind: Literal["numeric", "categorical"] = "numeric" if self.kind == "numeric" else "categorical"
        return (Input(self.variable, kind, self.special_codes, self.case_sensitive),)

    def values_in(self, frame: pd.DataFrame, *, plain_numbers: bool = False) -> pd.Series:
        """The variable on raw rows. A derived one is always worked out, even if the frame has a column of its name.

        Args:
            frame: Rows with a column for each of `inputs`.
            plain_numbers: As in `assign`.
        """
        if self.derivation:
            return self.derivation.values(self.variable, frame, plain_numbers=plain_numbers)
        return column_of(frame, self.variable)

    def assign(self, column: pd.Series, *, plain_numbers: bool = False) -> np.ndarray:
        """The number of each value's bin.

        Args:
            column: The variable's values.
            plain_numbers: Refuse text such as 13.5%, instead of reading it as a number.
        """
        return self.rules.assign(column, np.min_scalar_type(len(self)), plain_numbers)

    @cached_property
    def labels(self) -> list[str]:
        """What each bin holds, as the points table prints it."""
        return [" or ".join(parts) for parts in self.contents(self._interval_labels(), UNSEEN)]

    def contents(self, intervals: Sequence[str], unseen: str) -> list[list[str]]:
        """The parts of each bin's label, given the words for the intervals and for unseen levels."""
        contents: list[list[str]] = [[] for _ in range(len(self))]
        if self.kind == "numeric":
            for number, label in enumerate(intervals):
                contents[number].append(label)
        else:
            for number, group in enumerate(self.groups):
                contents[number].append(_group_label(group))
            contents[-1].append(unseen)
        contents[self.missing_bin].append(MISSING)
        for code, number in zip(self.special_codes, self.special_bins, strict=True):
            text = level_text(code)
            contents[number].append(text if self.derivation and text in DERIVED_CODES.values() else f"Special {text}")
        return contents

    def _interval_labels(self) -> list[str]:
        ends = ["-inf", *map(number_text, self.cuts), "inf"]
        labels = []
        for interval, (low, high) in enumerate(pairwise(ends)):
            opening = "(" if interval == 0 or interval - 1 in self.closed_above else "["
            closing = "]" if interval in self.closed_above else ")"
            labels.append(f"{opening}{low}, {high}{closing}")
        return labels

    def to_dict(self) -> dict[str, Any]:
        """The bins as a saved card or binning holds them."""
        stored: dict[str, Any] = {"variable": self.variable, "kind": self.kind}
        if self.derivation:
            stored["derivation"] = self.derivation.to_dict()
        if self.kind == "categorical":
            stored["groups"] = self.groups
            stored["case_sensitive"] = self.case_sensitive
            stored["reads_like_amounts"] = self.reads_like_amounts
        else:
            stored["cuts"] = self.cuts
        if self.closed_above:
            stored["closed_above"] = self.closed_above
        stored["missing_bin"] = self.missing_bin
        stored["special"] = [
            {"code": code, "bin": number} for code, number in zip(self.special_codes, self.special_bins, strict=True)
        ]
        return stored

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Bins":
        """The bins that `to_dict` gave, in this release or an earlier one."""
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
            derivation=Derivation.from_dict(stored["derivation"]) if "derivation" in stored else None,
        )


def _group_label(levels: tuple[str, ...]) -> str:
    label = "; ".join(map(_level_label, levels[:LEVELS_IN_A_LABEL]))
    if len(levels) > LEVELS_IN_A_LABEL:
        label += f"; and {len(levels) - LEVELS_IN_A_LABEL:,} more"
    return label


def _level_label(level: str) -> str:
    """In quotes if it could be taken for one of our own labels, or for two levels."""
    if level in (MISSING, UNSEEN) or level.startswith("Special ") or ";" in level:
        return f'"{level}"'
    return level
