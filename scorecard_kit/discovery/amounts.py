"""Candidates made of two amounts: their ratio, or one less what the other would lead one to expect of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from scorecard_kit.binning.coarse_classes import Solution, ToJoin, coarse_classes
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.cuts import fine_cuts
from scorecard_kit.binning.fine_classes import FineClasses
from scorecard_kit.binning.trend import observed_trend
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.values import SPECIAL_INPUT, ZERO_DIVISOR, number_text
from scorecard_kit.core.wording import say
from scorecard_kit.discovery.candidate import RATIO, SUPPRESSOR, Candidate
from scorecard_kit.discovery.conditions import Condition
from scorecard_kit.discovery.ingredients import Ingredient, risk_of, sorted_examples
from scorecard_kit.discovery.residuals import Logit, Outcomes

_LEAST_CORRELATION = 0.3  # below it, one amount hides little of the other's effect
_MOST_NEGATIVE_DIVISORS = 0.05  # as a share of the rows
_ROUGH_QUANTILES = np.array([0.025, 0.07, 0.15, 0.27, 0.42, 0.58, 0.73, 0.85, 0.93, 0.975])
_ROUGH_CLASSES = len(_ROUGH_QUANTILES) + 4  # the intervals, then missing, zero divisor and special input
_PRIOR_BADS = 5  # steadies the WoE of a rough class
_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Combination:
    """`first / second`, or with a slope `first - slope * second`."""

    first: Ingredient
    second: Ingredient
    slope: float | None = None

    @property
    def inputs(self) -> tuple[str, str]:
        return self.first.name, self.second.name

    def values(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            if self.slope is None:
                values = self.first.numbers / self.second.numbers
            else:
                values = self.first.numbers - self.slope * self.second.numbers
        return np.where(np.isfinite(values), values, np.nan)

    def _classes(self, values: np.ndarray, cuts: Sequence[float]) -> np.ndarray:
        """Numbered as `Bins` does, with the codes for a zero divisor and a special input."""
        classes = np.zeros(len(values), dtype=np.uint8)
        for cut in cuts:  # for so few cuts, faster than a search
            classes += values >= cut
        missing = len(cuts) + 1
        classes[np.isnan(values)] = missing
        if self.slope is None:
            classes[(self.second.numbers == 0) & ~np.isnan(self.first.numbers)] = missing + 1
        classes[self.first.is_special | self.second.is_special] = missing + 2
        return classes

    @cached_property
    def rough_classes(self) -> np.ndarray:
        values = self.values()
        examples = sorted_examples(values)
        if not len(examples):
            return np.zeros(len(values), dtype=np.uint8)
        return self._classes(values, examples[(_ROUGH_QUANTILES * len(examples)).astype(int)].tolist())

    @cached_property
    def _fine(self) -> tuple[Bins, np.ndarray]:
        values = self.values()
        distinct, rows = np.unique(sorted_examples(values), return_counts=True)
        cuts = fine_cuts(distinct, rows / max(rows.sum(), 1), Constraints().class_count, [0.0])[0.0]
        return Bins("", "numeric", cuts=cuts, special_codes=(ZERO_DIVISOR, SPECIAL_INPUT)), self._classes(values, cuts)

    def to_join(self, outcomes: Outcomes, limits: Constraints) -> ToJoin | None:
        """None if it has nothing to split."""
        bins, fine_class = self._fine
        counts = outcomes.counts(fine_class, len(bins))
        if not bins.cuts or not counts.rows[: bins.regular].any():
            return None
        return ToJoin(FineClasses(bins), counts, limits)

    def candidate(self, counts: Counts, solution: Solution) -> Candidate | None:
        """From the counts of its fine classes, and how they were joined. None if they make one bin."""
        bins, fine_class = self._fine
        if not solution.starts:
            return None
        grouping = solution.grouping(bins).astype(np.uint8)
        counts = counts.regroup(grouping, int(grouping.max()) + 1)
        risk = risk_of(counts)
        trend = observed_trend(counts.bad_rate[: len(solution.starts) + 1])
        first, second = self.inputs
        meaning = self._meaning()
        direction = {"ascending": 1, "descending": -1}.get(trend, 0)
        return Candidate(
            kind=RATIO if self.slope is None else SUPPRESSOR,
            name=f"{first}_per_{second}" if self.slope is None else f"{first}_given_{second}",
            inputs=(first, second),
            expression=self._expression(),
            meaning=meaning,
            reason=meaning,
            classes=grouping[fine_class],
            risk=risk,
            degrees_of_freedom=max(int(np.count_nonzero(risk)) - 1, 1),
            directions=self._directions(direction),
            penalised=self._penalised(direction),
        )

    def _meaning(self) -> str:
        if self.slope is None:
            return say("discovery.ratio", first=self.first.name, second=self.second.name)
        return say("discovery.suppressor", first=self.first.name, second=self.second.name)

    def _expression(self) -> str:
        from scorecard_kit.core.expressions.syntax import quoted_name  # imports sqlglot

        first, second = quoted_name(self.first.name), quoted_name(self.second.name)
        if self.slope is None:
            return f"{first} / {second}"
        return f"{first} {'-' if self.slope > 0 else '+'} {number_text(abs(self.slope))} * {second}"

    def _directions(self, own: int) -> dict[str, int]:
        if self.slope is not None:
            return {self.first.name: own, self.second.name: -own if self.slope > 0 else own}
        # A negative amount turns the other's direction round.
        return {
            self.first.name: own if np.nanmin(self.second.numbers) >= 0 else 0,
            self.second.name: -own if np.nanmin(self.first.numbers) >= 0 else 0,
        }

    def _penalised(self, own: int) -> list[Condition]:
        if not own:
            return []
        second_lowers_it = self.slope > 0 if self.slope is not None else np.median(self.first.examples) >= 0
        first, second = Condition.upper_half(self.first), Condition.upper_half(self.second)
        sides = [first, second.opposite if second_lowers_it else second]
        return sides if own > 0 else [side.opposite for side in sides]


def combinations_of(one: Ingredient, other: Ingredient) -> list[Combination]:
    """Their ratio, if one can be a divisor, and each given the other, if they are correlated."""
    found = []
    divisors = [each for each in (one, other) if np.mean(each.examples < 0) <= _MOST_NEGATIVE_DIVISORS]
    if divisors:
        divisor = min(divisors, key=lambda each: (np.mean(each.examples <= 0), -each.examples[len(each.examples) // 2]))
        found.append(Combination(other if divisor is one else one, divisor))
    correlation = float(one.standardised @ other.standardised) / len(one.numbers)
    if abs(correlation) >= _LEAST_CORRELATION:
        for first, second in ((one, other), (other, one)):
            if slope := float(f"{_slope(first, second):.2g}"):
                found.append(Combination(first, second, slope))
    return found


def _slope(first: Ingredient, second: Ingredient) -> float:
    """Of the regression of the first on the second, with the tails pulled in."""
    both = ~np.isnan(first.numbers) & ~np.isnan(second.numbers)
    covariance = np.cov(first.standardised[both], second.standardised[both])
    return float(covariance[0, 1] / max(covariance[1, 1], 1e-12) * first.spread / second.spread)


class Amounts:
    """The combinations of pairs of amounts. They do not depend on the outcomes, so every fold uses the same."""

    def __init__(self) -> None:
        self._by_pair: dict[tuple[str, str], list[Combination]] = {}

    def among(self, amounts: Sequence[Ingredient]) -> list[Combination]:
        found = []
        for one, other in combinations(sorted(amounts, key=lambda each: each.name), 2):
            if (one.name, other.name) not in self._by_pair:
                self._by_pair[one.name, other.name] = combinations_of(one, other)
            found += self._by_pair[one.name, other.name]
        return found


def binned(several: Sequence[Combination], outcomes: Outcomes, limits: Constraints) -> list[Candidate]:
    """As `develop` would bin them. Those that cannot be split are left out."""
    asked = [(each, to_join) for each in several if (to_join := each.to_join(outcomes, limits))]
    solutions = coarse_classes([to_join for _, to_join in asked], "exact")
    found = (each.candidate(to_join.counts, solved) for (each, to_join), solved in zip(asked, solutions, strict=True))
    return [candidate for candidate in found if candidate]


def most_promising(tried: Sequence[Combination], fit: Logit, count: int) -> list[Combination]:
    """By the score test of their WoE on rough classes."""
    outcomes = fit.outcomes
    bad_rate = np.average(outcomes.bad, weights=outcomes.weight)
    is_bad = outcomes.bad.astype(np.uint8) * np.uint8(_ROUGH_CLASSES)

    def rough_risk(combination: Combination) -> np.ndarray:
        cell = (combination.rough_classes[outcomes.positions] + is_bad).astype(np.intp)
        goods, bads = np.bincount(cell, outcomes.weight, 2 * _ROUGH_CLASSES).reshape(2, -1)
        odds = (bads / bad_rate + _PRIOR_BADS / bad_rate) / (goods / (1 - bad_rate) + _PRIOR_BADS / bad_rate)
        return np.asarray(np.tile(np.log(odds), 2).astype(np.float32).take(cell))

    z_scores: list[float] = []
    for start in range(0, len(tried), _AT_ONCE):
        z_scores += fit.rough_z_scores(
            np.array([rough_risk(each) for each in tried[start : start + _AT_ONCE]])
        ).tolist()
    best = np.argsort(-np.round(z_scores, 3), kind="stable")[:count]
    return [tried[position] for position in best if z_scores[position] > 0]
