"""Candidates that are a rule on two variables, found from two-way sums of the residuals."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.possible_bins import DEFAULT_MIN_SHARE
from scorecard_kit.core.bins import THIN_ROWS
from scorecard_kit.core.wording import say
from scorecard_kit.discovery.candidate import RULE, Candidate
from scorecard_kit.discovery.conditions import Condition, splits_of
from scorecard_kit.discovery.ingredients import Ingredient, risk_of
from scorecard_kit.discovery.residuals import Logit, Outcomes


class Crossing(NamedTuple):
    """Two conditions, and the chi-square of their interaction: what the four cells show beyond the two alone."""

    chi_square: float
    first: Condition
    second: Condition


def strongest_crossings(ingredients: Sequence[Ingredient], fit: Logit, count: int) -> list[Crossing]:
    """The best crossing of each pair of variables, for the `count` best pairs."""
    splits = {each: splits_of(each) for each in ingredients}
    classes = {each: each.classes[fit.outcomes.positions].astype(np.intp) for each in ingredients}
    crossings = []
    for first, second in combinations([each for each in ingredients if len(splits[each])], 2):
        shape = len(first.bins), len(second.bins)
        cell = classes[first] * shape[1] + classes[second]
        residual, variance = (
            _four_cells(np.bincount(cell, values, shape[0] * shape[1]).reshape(shape), splits[first], splits[second])
            for values in (fit.residual, fit.variance)
        )
        variance = variance + 1  # a cell with next to no rows then shows nothing
        shift = residual / variance
        chi_square = (shift[0] - shift[1] - shift[2] + shift[3]) ** 2 / (1 / variance).sum(axis=0)
        row, column = np.unravel_index(np.round(chi_square, 6).argmax(), chi_square.shape)
        conditions = Condition(first, splits[first][row] > 0), Condition(second, splits[second][column] > 0)
        crossings.append(Crossing(round(float(chi_square[row, column]), 6), *conditions))
    return sorted(crossings, key=lambda crossing: -crossing.chi_square)[:count]


def _four_cells(table: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of splits, the table's sums where both hold, the first alone, the second alone, and neither."""
    return np.array([rows @ table @ columns.T for rows, columns in product((first, 1 - first), (second, 1 - second))])


def rules_of(crossing: Crossing, outcomes: Outcomes, limits: Constraints) -> Iterator[Candidate]:
    """Each of the four cells that is large enough to be a bin. Beside the two variables they say much the same."""
    least_share = DEFAULT_MIN_SHARE if limits.min_bin_share is None else limits.min_bin_share
    for first, second in product(
        (crossing.first, crossing.first.opposite), (crossing.second, crossing.second.opposite)
    ):
        classes = (first.rows & second.rows).astype(np.uint8)
        counts = outcomes.counts(classes, 2)
        is_large = counts.rows.min() >= THIN_ROWS and counts.share.min() >= least_share
        is_mixed = counts.bad_rows.min() >= limits.min_bads and counts.good_rows.min() >= limits.min_goods
        if is_large and is_mixed and first.is_readable and second.is_readable:
            yield _rule(first, second, classes, risk_of(counts))


def _rule(first: Condition, second: Condition, classes: np.ndarray, risk: np.ndarray) -> Candidate:
    names = first.ingredient.name, second.ingredient.name
    meaning = reason = say("discovery.both", first=first.in_words(), second=second.in_words())
    sign = 1
    if risk[1] < risk[0]:  # it is those who miss a safe rule that lose points
        sign = -1
        reason = say("discovery.either", first=first.opposite.in_words(), second=second.opposite.in_words())
    return Candidate(
        kind=RULE,
        name="_and_".join(names),
        inputs=names,
        expression=f"CASE WHEN {first.expression()} AND {second.expression()} THEN 1 ELSE 0 END",
        meaning=meaning,
        reason=reason,
        classes=classes,
        risk=risk,
        degrees_of_freedom=1,
        directions={each.ingredient.name: sign * each.direction for each in (first, second) if each.direction},
        penalised=[first, second] if sign > 0 else [first.opposite, second.opposite],
    )
