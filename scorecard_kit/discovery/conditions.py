"""One side of a rule: some of a variable's bins, as an expression and in words."""

from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.values import DERIVED_CODES, level_text, number_text
from scorecard_kit.core.wording import say
from scorecard_kit.discovery.ingredients import Ingredient

_MOST_LEVELS = 30  # a rule on more cannot be read


def splits_of(ingredient: Ingredient) -> np.ndarray:
    """A row for each way to divide its bins in two: below or above each cut, and missing or each code alone."""
    bins = ingredient.bins
    number = np.arange(len(bins))
    has_rows = ingredient.has_rows
    is_regular = number < bins.regular
    splits = [number < cut for cut in range(1, bins.regular)]
    if has_rows[~is_regular].any():
        splits += [is_regular & (number >= cut) for cut in range(bins.regular)]
        splits += [number == own for own in number[~is_regular & has_rows]]
    return np.array(splits, dtype=float).reshape(-1, len(bins))


@dataclass(frozen=True, eq=False)
class Condition:
    """That a variable is in one of the `chosen` bins. Of its intervals, they are the lowest few or the highest."""

    ingredient: Ingredient
    chosen: np.ndarray

    @classmethod
    def upper_half(cls, ingredient: Ingredient) -> "Condition":
        """About the higher half of an amount's regular values."""
        bins = ingredient.bins
        rows = np.bincount(ingredient.classes, minlength=len(bins))[: bins.regular]
        first = int(np.abs(np.cumsum(rows) - rows.sum() / 2).argmin()) + 1
        number = np.arange(len(bins))
        return cls(ingredient, (number >= first) & (number < bins.regular))

    @property
    def opposite(self) -> "Condition":
        return Condition(self.ingredient, ~self.chosen)

    @property
    def rows(self) -> np.ndarray:
        return np.asarray(self.chosen[self.ingredient.classes])

    @property
    def _regular(self) -> np.ndarray:
        return self.chosen[: self.ingredient.bins.regular]

    @property
    def direction(self) -> int | None:
        """1 if it holds for high values and -1 for low ones. None if it does not depend on the amount."""
        if not self.ingredient.is_numeric or self._regular.all() or not self._regular.any():
            return None
        return 1 if self._regular[-1] else -1

    @property
    def _cut(self) -> str:
        return number_text(self.ingredient.bins.cuts[int(np.flatnonzero(np.diff(self._regular))[0])])

    @property
    def _declared_codes(self) -> dict[str, bool]:
        """Each special code, and whether it is chosen."""
        bins = self.ingredient.bins
        by_code = zip(map(level_text, bins.special_codes), bins.special_bins, strict=True)
        return {code: self._holds_in(own) for code, own in by_code if code not in DERIVED_CODES.values()}

    @property
    def _values(self) -> list[str]:
        """The levels and special codes that are chosen."""
        groups = self.ingredient.bins.groups
        levels = [level for number, group in enumerate(groups) if self.chosen[number] for level in group]
        return [*levels, *(code for code, is_chosen in self._declared_codes.items() if is_chosen)]

    @property
    def _holds_for_blanks(self) -> bool:
        return self._holds_in(self.ingredient.bins.missing_bin)

    def _holds_in(self, number: int) -> bool:
        """A blank or a code that development never saw meets no rule."""
        return bool(self.chosen[number] and self.ingredient.has_rows[number])

    @property
    def is_readable(self) -> bool:
        return len(self._values) <= _MOST_LEVELS and bool(self.in_words())

    def expression(self) -> str:
        from scorecard_kit.core.expressions.syntax import quoted_name  # imports sqlglot

        name = quoted_name(self.ingredient.name)
        tests = []
        if self.ingredient.is_numeric and self._regular.any():
            amount = {1: ">=", -1: "<"}.get(self.direction or 0)
            test = f"{name} {amount} {self._cut}" if amount else f"{name} IS NOT NULL"
            if self._declared_codes:
                test = f"{name} NOT IN ({self._listed(list(self._declared_codes))}) AND {test}"
            tests.append(test)
        if self._values:
            tests.append(f"{name} IN ({self._listed(self._values)})")
        if self._holds_for_blanks:
            tests.append(f"{name} IS NULL")
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _listed(self, values: list[str]) -> str:
        from scorecard_kit.core.expressions.syntax import quoted_text  # imports sqlglot

        def is_number(value: str) -> bool:
            return self.ingredient.holds_numbers and value.lstrip("-").replace(".", "", 1).isdigit()

        return ", ".join(value if is_number(value) else quoted_text(value) for value in values)

    def in_words(self) -> str:
        """Blank if it holds for nothing that development saw."""
        parts: list[str] = []
        if self.direction is not None and set(self.ingredient.examples) <= {0, 1}:
            parts.append(say("discovery.yes") if self.direction > 0 else say("discovery.no"))
        elif self.direction is not None:
            parts.append(
                say("discovery.at_least", cut=self._cut)
                if self.direction > 0
                else say("discovery.below", cut=self._cut)
            )
        elif self.ingredient.is_numeric and self._regular.any():
            parts.append(say("discovery.given"))
        if self._values:
            parts.append(", ".join(self._values))
        if self._holds_for_blanks:
            parts.append(say("discovery.missing"))
        if not parts:
            return ""
        values = parts[0]
        for part in parts[1:]:
            values = say("discovery.or", first=values, second=part)
        return say("discovery.condition", variable=self.ingredient.name, values=values)
