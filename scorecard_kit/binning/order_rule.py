"""The rule of `keep_order`: when a period breaks the order of risk of two neighbouring bins.

In a period with enough rows, any reversal counts. In a thin one, only a reversal beyond chance does. Thinness goes by
the period and the cut and not by the two bins, or else the solver would escape the rule by making its bins small.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from scorecard_kit.core.bins import THIN_ROWS
from scorecard_kit.core.counts import Counts, ratio

FEWEST_OF_EACH_OUTCOME = 30  # rows in a period
_BEYOND_CHANCE = NormalDist().inv_cdf(0.95)
_DIGITS = 12  # keeps the scale of the weights from breaking a tie


def thin_at_cuts(period: Counts) -> np.ndarray:
    """For each edge of these classes, the two outer ones included: whether the period has too few rows to judge it."""
    rows_before = _running(period).rows
    total = period.total
    few_outcomes = min(total.bad_rows, total.good_rows) < FEWEST_OF_EACH_OUTCOME
    thin: np.ndarray = few_outcomes | (np.minimum(rows_before, total.rows - rows_before) < THIN_ROWS)
    return thin


def breaks_order(overall: Counts, period: Counts, start: np.ndarray, cut: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For each pair of neighbours, of classes [start, cut) and [cut, end): whether this period breaks their order.

    Args:
        overall: The counts of the classes on all rows, which set the order.
        period: Their counts in one period.
    """
    overall_rates, spans = spans_of(overall).bad_rate, spans_of(period)
    direction = _direction(overall_rates[start, cut], overall_rates[cut, end])
    rates = spans.bad_rate
    change = _direction(rates[start, cut], rates[cut, end])
    is_reversed = change == -direction
    is_thin = thin_at_cuts(period)[cut]

    # A bin without rows would leave the order of the bins on either side of it untested.
    broken: np.ndarray = ~is_thin & (is_reversed | np.isnan(change))
    doubtful = np.flatnonzero(is_thin & is_reversed)
    first = Counts(spans.sums[:, start[doubtful], cut[doubtful]])
    second = Counts(spans.sums[:, cut[doubtful], end[doubtful]])
    broken[doubtful] = _differ_beyond_chance(first, second)
    broken |= is_thin & _sides_reversed(overall_rates, spans)[cut]
    return broken


def _sides_reversed(overall_rates: np.ndarray, spans: Counts) -> np.ndarray:
    """For each edge: whether all the rows before it and all those after it change places, beyond chance.

    A thin period can run the wrong way as a whole, and yet have too few rows to show it in any two bins.
    """
    before, after = Counts(spans.sums[:, 0, :]), Counts(spans.sums[:, :, -1])
    direction = _direction(overall_rates[0, :], overall_rates[:, -1])
    is_reversed: np.ndarray = _direction(before.bad_rate, after.bad_rate) * direction < 0
    is_reversed &= _differ_beyond_chance(before, after)
    return is_reversed


def _differ_beyond_chance(first: Counts, second: Counts) -> np.ndarray:
    """The pooled test of two proportions, with Yates's correction and the variance that sampling weights imply."""
    pair = first + second
    inverse_rows = pair.design_effect * (ratio(1, first.count) + ratio(1, second.count))
    gap = np.abs(second.bad_rate - first.bad_rate) - inverse_rows / 2
    beyond_chance: np.ndarray = gap > _BEYOND_CHANCE * np.sqrt(pair.bad_rate * (1 - pair.bad_rate) * inverse_rows)
    return beyond_chance


def _direction(first_rate: np.ndarray, second_rate: np.ndarray) -> np.ndarray:
    """1 for a rise, -1 for a fall, 0 for a tie, and NaN where either has no rows."""
    direction: np.ndarray = np.sign(np.round(second_rate - first_rate, _DIGITS))
    return direction


def _running(classes: Counts) -> Counts:
    return Counts(np.insert(np.cumsum(classes.sums, axis=1), 0, 0, axis=1))


def spans_of(classes: Counts) -> Counts:
    """The counts of every possible bin. They are indexed [i, j], for the bin made of classes i to j - 1."""
    running = _running(classes).sums
    spans = running[:, None, :] - running[:, :, None]
    return Counts(np.maximum(spans, 0, out=spans))


def neighbours_in_order(overall: Counts, by_period: Sequence[Counts]) -> np.ndarray:
    """Indexed [h, i, j]: whether the bins of classes [h, i) and [i, j) keep their order in every period."""
    edges = np.arange(len(overall) + 1)
    rising = edges[:, None] < edges
    start, cut, end = np.nonzero(rising[:, :, None] & rising[None, :, :])
    for period in by_period:
        kept = ~breaks_order(overall, period, start, cut, end)
        start, cut, end = start[kept], cut[kept], end[kept]
    in_order = np.zeros((len(edges),) * 3, dtype=bool)
    in_order[start, cut, end] = True
    return in_order
