"""The search: forward selection among ratios, rules and suppressors, on the card's residuals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.discovery.amounts import Amounts, Combination, binned, most_promising
from scorecard_kit.discovery.candidate import RATIO, RULE, SUPPRESSOR, Candidate, Kind
from scorecard_kit.discovery.conditions import Condition, splits_of
from scorecard_kit.discovery.ingredients import Ingredient, normal_scores, risk_of
from scorecard_kit.discovery.residuals import Logit, Outcomes
from scorecard_kit.discovery.rules import rules_of, strongest_crossings

LEVEL = 0.01  # for each kind, the chance of passing the gate where there is nothing, by Bonferroni's bound
MOST_FOUND = 12
_MOST_SCANS = 3
_SHORTLIST = 20  # of the combinations of amounts, and of the crossings
# How many variables are paired: as many as keep the pairs times the rows within `_WORK`.
_FEWEST_PAIRED, _MOST_PAIRED, _WORK = 16, 48, 10_000_000
_IMITATED_AT_THE_GATE = 3
_CLEAR_Z = 2.5
_NEEDED_Z = 3.0  # for the largest of four tests
_IF_SAFE_CELL, _IF_REVERSING = 0.9, 0.7  # the share of its chi-square by which such a rule is ranked
_CLEAR_CHI_SQUARE = 30  # which the best bins of noise reach less than once in a thousand
_FEWEST_TRIED = 1000  # fewer count as this many, or the bar would be next to nothing


class Found(NamedTuple):
    """`p_value` allows for the number tried."""

    candidate: Candidate
    chi_square: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Search:
    """What stays the same in every fold.

    Attributes:
        ingredients: By name, the variables that may be combined.
        card: By variable of the card, its log-odds on each row.
        limits: For the bins of what is found.
        directions: By variable, whether risk must rise (1) or fall (-1) with it.
    """

    ingredients: Mapping[str, Ingredient]
    card: Mapping[str, np.ndarray]
    limits: Constraints
    directions: Mapping[str, int]
    amounts: Amounts = field(default_factory=Amounts)

    def card_columns(self, positions: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(positions)), *(each[positions] for each in self.card.values())])

    def has_standing(self, name: str) -> bool:
        """Whether a variable is in the card, or clearly goes with the outcome by itself."""
        return name in self.card or self.ingredients[name].chi_square_alone > _CLEAR_CHI_SQUARE

    def is_safer(self, side: Condition, outcomes: Outcomes) -> bool:
        """By the card's points for that variable or, if it has none, by a bad rate that is lower beyond chance."""
        rows, weight = side.rows[outcomes.positions], outcomes.weight
        if rows.all() or not rows.any():
            return False
        if side.ingredient.name in self.card:
            log_odds = self.card[side.ingredient.name][outcomes.positions]
            return bool(np.average(log_odds[rows], weights=weight[rows]) < np.average(log_odds, weights=weight) - 1e-9)
        on_nothing = Logit.fit(outcomes, np.ones((len(rows), 1)))
        return bool(on_nothing.z_scores(rows[None].astype(float))[0] < -2)

    def scan(self, outcomes: Outcomes, share_of_rows: float = 1.0) -> "Scan":
        """The search on these rows.

        A real effect's chi-square grows with the rows, so a fold with `share_of_rows` needs that share of it.
        """
        on_card = Logit.fit(outcomes, self.card_columns(outcomes.positions))
        in_order = self._most_promising_first(on_card)
        paired = int(np.clip(math.sqrt(2 * _WORK / len(outcomes.bad) * share_of_rows), _FEWEST_PAIRED, _MOST_PAIRED))
        for_rules = in_order[:paired]
        combinations = self.amounts.among([each for each in in_order if each.is_amount][:paired])
        splits = np.array([len(splits_of(each)) for each in for_rules])
        ratios = sum(each.slope is None for each in combinations)
        tried: dict[Kind, int] = {
            "ratio": ratios,
            "rule": 4 * (int(splits.sum() ** 2 - splits @ splits) // 2),  # each pair of splits makes four cells
            "suppressor": len(combinations) - ratios,
        }

        return Scan(self, on_card, combinations, for_rules, tried, share_of_rows)

    def _most_promising_first(self, on_card: Logit) -> list[Ingredient]:
        """In turn: the next of the card, the strongest other alone, and the strongest other beside the card."""
        positions = on_card.outcomes.positions

        def beside_the_card(ingredient: Ingredient) -> float:
            classes = ingredient.classes[positions]
            variance = np.bincount(classes, on_card.variance)
            chi_square = (np.bincount(classes, on_card.residual) ** 2 / (variance + 1)).sum()
            return round(float(chi_square - np.count_nonzero(variance)), 6)

        in_card = sorted(self.card.keys() & self.ingredients.keys(), key=lambda name: (-self.card[name].std(), name))
        others = [each for name, each in self.ingredients.items() if name not in self.card]
        rankings = (
            [self.ingredients[name] for name in in_card],
            sorted(others, key=lambda each: -beside_the_card(each)),
            sorted(others, key=lambda each: -round(each.variable.iv, 9)),
        )
        places: dict[Ingredient, float] = {}
        for ranking, pace in zip(rankings, (1, 3, 3), strict=True):
            for place, ingredient in enumerate(ranking):
                places[ingredient] = min(place * pace, places.get(ingredient, math.inf))
        return sorted(places, key=places.__getitem__)


@dataclass(frozen=True, eq=False)
class Scan:
    """One run of the search, on the pairs that it has settled on."""

    search: Search
    on_card: Logit
    combinations: Sequence[Combination]
    for_rules: Sequence[Ingredient]
    tried: Mapping[Kind, int]
    share_of_rows: float

    def kinds_with_evidence(self) -> tuple[Kind, ...]:
        """The gate. Every kind, if a candidate is beyond chance even against the best that single variables can do."""
        on_card = self.on_card
        additive = self._additive(on_card)
        if self._passing(self._shortlist(additive), additive, strictly=True):
            return (RATIO, RULE, SUPPRESSOR)
        # Single variables can imitate a difference, and the log of a ratio. These count if they need neither's help,
        # or bring in a variable that the card lacks. They are no evidence for a rule.
        for each in most_promising(self.combinations, on_card, _IMITATED_AT_THE_GATE):
            is_clear = self._passing(self._binned([each], on_card), on_card, strictly=True)
            if is_clear and (self._is_enough(each, on_card) or self._has_hidden_input(each, on_card)):
                return (RATIO, SUPPRESSOR)
        return ()

    def forward_selection(self, kinds: Sequence[Kind], most: int = MOST_FOUND) -> list[Found]:
        fit = self.on_card
        found: list[Found] = []
        for _ in range(_MOST_SCANS):
            shortlist, found_before = [each for each in self._shortlist(fit) if each.kind in kinds], len(found)
            while len(found) < most and (passing := self._passing(shortlist, fit, strictly=False)):
                best, *others = passing
                found.append(best)
                fit = fit.with_column(best.candidate.column(fit.outcomes.positions))
                shortlist = [each.candidate for each in others]
            if len(found) in (found_before, most):
                break
        return found

    def _additive(self, on_card: Logit) -> Logit:
        """The card with what more bins and more variables would add."""
        outcomes = on_card.outcomes
        columns = []
        for each in self.for_rules:
            terms = [term[outcomes.positions] for term in each.smooth_terms]
            if each.name not in self.search.card:
                # It may have left because no monotone bins follow it, so a bend counts as well as its own bins.
                risk = risk_of(outcomes.counts(each.own_bin, len(each.variable.bins)))
                terms.append(risk[each.own_bin[outcomes.positions]])
                if not _any_matters(np.array(terms), on_card):
                    continue
            columns += terms
        return Logit.fit(outcomes, np.column_stack([on_card.x, *columns]), on_card.params)

    def _is_enough(self, combination: Combination, on_card: Logit) -> bool:
        """Whether its two inputs add nothing, straight or curved, once it has taken their place in the card."""
        own, *inputs = (
            normal_scores(values)[on_card.outcomes.positions]
            for values in (combination.values(), combination.first.numbers, combination.second.numbers)
        )
        replaced = [1 + list(self.search.card).index(name) for name in combination.inputs if name in self.search.card]
        fit = Logit.fit(on_card.outcomes, np.column_stack([np.delete(on_card.x, replaced, axis=1), own]))
        return bool(np.abs(fit.z_scores(np.array([*inputs, *np.square(inputs)]))).max() < _NEEDED_Z)

    def _has_hidden_input(self, combination: Combination, on_card: Logit) -> bool:
        """Whether an input that is not in the card has a clear and mostly straight effect beside it."""
        bar = chdtri(1, LEVEL / max(len(self.search.ingredients), _FEWEST_TRIED))
        for each in (combination.first, combination.second):
            if each.name not in self.search.card:
                scores = normal_scores(each.numbers)[on_card.outcomes.positions]
                (straight,) = on_card.z_scores(scores[None]) ** 2
                (curved,) = on_card.with_column(scores).z_scores(scores[None] ** 2) ** 2
                if straight > max(bar, 4 * curved):
                    return True
        return False

    def _binned(self, combinations: Sequence[Combination], fit: Logit) -> list[Candidate]:
        return list(filter(self._goes_as_expected, binned(combinations, fit.outcomes, self.search.limits)))

    def _shortlist(self, fit: Logit) -> list[Candidate]:
        shortlist = self._binned(most_promising(self.combinations, fit, _SHORTLIST), fit)
        for crossing in strongest_crossings(self.for_rules, fit, _SHORTLIST):
            shortlist += filter(self._goes_as_expected, rules_of(crossing, fit.outcomes, self.search.limits))
        return shortlist

    def _goes_as_expected(self, candidate: Candidate) -> bool:
        expected = self.search.directions
        return all(expected.get(name, direction) == direction for name, direction in candidate.directions.items())

    def _passing(self, shortlist: Sequence[Candidate], fit: Logit, *, strictly: bool) -> list[Found]:
        """The surest first. Each must point the same way beside the card as alone, so that its WoE means what it says.

        Past the gate, the bar for variables with standing falls to the best that chance is expected to reach among so
        many, which is about 2 ln(tried).
        """
        if not shortlist:
            return []
        columns = np.array([each.column(fit.outcomes.positions) for each in shortlist])
        best = np.argsort(-np.round(fit.rough_z_scores(columns), 3), kind="stable")[: 2 * _SHORTLIST]
        shortlist, columns = [shortlist[position] for position in best], columns[best]
        margins = {}
        for candidate, z in zip(shortlist, fit.z_scores(columns), strict=True):
            chi_square = round(max(float(z), 0.0) ** 2, 6)
            # A variable that says nothing alone was paired for its residuals, as the luckiest of all that there are.
            unproven = sum(not self.search.has_standing(name) for name in candidate.inputs)
            tried = self.tried[candidate.kind] * (len(self.search.ingredients) / len(self.for_rules)) ** unproven
            degrees_of_freedom = candidate.degrees_of_freedom
            if strictly or unproven:
                bar = chdtri(degrees_of_freedom, LEVEL / max(tried, _FEWEST_TRIED))
            else:  # bins that must follow a trend use about half of their freedom, and only one sign counts
                bar = chdtri((degrees_of_freedom + 1) / 2, 2 / max(tried, _FEWEST_TRIED))
            if chi_square > self.share_of_rows * bar:
                p_value = -math.expm1(-tried * float(chdtrc(degrees_of_freedom, chi_square)))
                margins[Found(candidate, chi_square, p_value)] = chi_square * self._plainness(candidate) - bar
        return sorted(margins, key=lambda found: -margins[found])

    def _plainness(self, candidate: Candidate) -> float:
        """A crossing's four cells fit much alike. The one to prefer names the risk, and reverses neither variable."""
        if candidate.kind != RULE:
            return 1.0
        if any(self.search.is_safer(side, self.on_card.outcomes) for side in candidate.penalised):
            return _IF_REVERSING
        return 1.0 if candidate.names_the_risk else _IF_SAFE_CELL


def _any_matters(terms: np.ndarray, fit: Logit) -> bool:
    """Whether one of these rows of values would add to the fit, or their curvature would."""
    curved = [terms[1] ** 2] if len(terms) > 2 else []
    return bool(np.abs(fit.rough_z_scores(np.array([*terms, *curved]))).max() > _CLEAR_Z)
