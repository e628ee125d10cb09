"""Telling by arithmetic that a row is a total or an average of other rows, whatever its label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from scorecard_kit.core.values import number_text

_LONGEST_RUN = 1000  # of rows that a subtotal adds up; a sum from the first row may be of any number
_MOST_COMPARED = 50  # columns, to bound the time that a wide table takes
DWARFS = 1.5  # times the largest other amount: a sum of many goes beyond this, and an applicant seldom does
_MANY_ROWS = 10  # an amount equals the sum of so many only by design
_VERY_MANY_ROWS = 100  # and of so many even if it is short
_FEWEST_ROWS = 3  # of fewer, the next in a series is their sum or their mean
_TELLING_DIGITS = 4  # so many agree by chance in about one row of 10,000
_ROUNDED_DIGITS = 5  # a decimal this long may be the sum of rows that are printed with fewer places
_SUM_DIGITS = 3  # shorter amounts are counts and ages, which top their column by chance
_ROUNDING = 1e-5  # relative to a sum: what printed rows lose
_FLOAT_ERROR = 1e-9  # and what adding floats does
_LEAST_SHARE = 1 / 3  # of its column's size. A total is half of it, while amounts of both signs cancel to anything
_MOST = 0.5  # of a row's amounts. The others may be averages or rates
# The chance of a match below which a last row is doubted: one that is unusual already, and one like any other.
_CHANCE_IF_UNUSUAL = 1e-2
_CHANCE_IF_USUAL = 1e-5
_LEAST_CHANCE = 1e-6  # that one column can show


@dataclass
class _RunningSums:
    """What is kept of a column's amounts so far."""

    total: float = 0.0
    count: int = 0
    nonzero: int = 0
    size: float = 0.0  # the total without signs
    last: np.ndarray = field(default_factory=lambda: np.array([]))  # the amounts of the last rows


class Totals:
    """Takes a file's amounts piece by piece, and answers for the rows of the latest piece."""

    def __init__(self) -> None:
        self._earlier: dict[int, _RunningSums] = {}
        self._with_latest: dict[int, _RunningSums] = {}
        self.amounts: Mapping[int, np.ndarray] = {}

    def add(self, amounts: Mapping[int, np.ndarray]) -> None:
        """By column, NaN where a cell holds no number."""
        self._earlier = dict(self._with_latest)
        self.amounts = amounts
        for column, values in amounts.items():
            earlier = self._earlier.setdefault(column, _RunningSums())
            known = np.isfinite(values)
            self._with_latest[column] = _RunningSums(
                total=earlier.total + float(np.sum(values, where=known, dtype=float)),
                count=earlier.count + int(known.sum()),
                nonzero=earlier.nonzero + int(np.count_nonzero(known & (values != 0))),
                size=earlier.size + float(np.sum(np.abs(values), where=known, dtype=float)),
                last=self._above(column, len(values)),
            )

    def _above(self, column: int, row: int) -> np.ndarray:
        """The amounts of the rows directly above, as many as a subtotal may add up."""
        in_this_piece = self.amounts[column][max(row - _LONGEST_RUN, 0) : row]
        values = np.concatenate([self._earlier[column].last, in_this_piece])[-_LONGEST_RUN:]
        return np.where(np.isfinite(values), values, np.nan)

    def _from_the_first_row(self, column: int, row: int) -> tuple[float, int]:
        """The sum and the count of all the amounts above."""
        whole = self._with_latest[column]
        rest = self.amounts[column][row:]
        known = np.isfinite(rest)
        return whole.total - float(np.sum(rest, where=known, dtype=float)), whole.count - int(known.sum())

    def filled_amounts(self, row: int) -> dict[int, float]:
        """A row's amounts by column. Zero is left out, being the sum of too many things to show anything."""
        cells = ((column, float(values[row])) for column, values in self.amounts.items())
        filled = ((column, value) for column, value in cells if value and np.isfinite(value))
        return dict(islice(filled, _MOST_COMPARED))

    def is_grand_total(self, column: int, row: int) -> bool:
        """One column is proof enough where the amount dwarfs the many that it adds up."""
        value = float(self.amounts[column][row])
        above = np.nan_to_num(self._above(column, row))
        if np.count_nonzero(above) < _MANY_ROWS or not DWARFS * np.abs(above).max() < abs(value) < np.inf:
            return False
        if _digits(value) < _TELLING_DIGITS and np.count_nonzero(above) < _VERY_MANY_ROWS:
            return False
        total, _ = self._from_the_first_row(column, row)
        return _is_sum(value, total) or _is_sum(value, total / 2)  # subtotals above it double the sum

    def sums_up_the_rest(self, amounts: Mapping[int, float]) -> bool:
        """Once all the rows are in: whether most amounts of one row are the sums of all the other rows."""
        matched = {
            column: value
            for column, value in amounts.items()
            if self._with_latest[column].nonzero > _FEWEST_ROWS
            and _is_sum(value, self._with_latest[column].total - value)
        }
        adds_up_many = any(
            self._with_latest[column].nonzero > _MANY_ROWS
            and abs(value) > _LEAST_SHARE * self._with_latest[column].size
            for column, value in matched.items()
        )
        return len(matched) >= _MOST * len(amounts) and (adds_up_many or _are_exact(set(matched.values())))

    def adds_up_a_run(self, column: int, row: int) -> bool:
        """In this one column, which may well be chance."""
        return bool(self._matching_runs(column, row)[1:].any())

    def _matching_runs(self, column: int, row: int) -> np.ndarray:
        """Whether the amount is the sum of the one, the two, ... rows directly above it."""
        value = float(self.amounts[column][row])
        above = np.nan_to_num(self._above(column, row))[::-1]
        slack = 0 if value.is_integer() or _digits(value) < _ROUNDED_DIGITS else 2 * _last_place(value)
        close = np.abs(np.cumsum(above) - value) <= slack + _FLOAT_ERROR * abs(value)
        matches = np.zeros(_LONGEST_RUN, dtype=bool)
        matches[: len(above)] = close & (np.cumsum(above != 0) > 1)
        return matches

    def is_subtotal(self, row: int, is_unusual: bool) -> bool:
        """Most of its amounts add up one run of rows. It takes more to doubt a row with no label and no gap."""
        filled = self.filled_amounts(row)
        if not filled:
            return False
        matches = np.array([self._matching_runs(column, row) for column in filled])
        if not is_unusual:
            matches[:, :2] = False  # 1, 2, 3 is a series
        in_best_run = matches[:, matches.sum(axis=0).argmax()]
        matched = {
            column: value for (column, value), adds_up in zip(filled.items(), in_best_run, strict=True) if adds_up
        }
        values = set(matched.values())
        are_exact = _are_exact(values)
        share = in_best_run.mean()
        if not is_unusual:
            return bool(share > _MOST and len(values) > 1 and are_exact)
        tops_its_column = any(
            len(number_text(abs(value))) >= _SUM_DIGITS and abs(value) > np.nanmax(np.abs(self._above(column, row)))
            for column, value in matched.items()
        )
        if are_exact:
            return bool(share >= _MOST)
        return bool(share > _MOST and (len(values) > 1 or tops_its_column))

    def sums_up_the_table(self, row: int, is_unusual: bool) -> bool:
        """Most of its amounts are the sum or the mean of all those above, to more places than chance would give."""
        filled = self.filled_amounts(row)
        matched = 0
        chance = 1.0
        for column, value in filled.items():
            total, count = self._from_the_first_row(column, row)
            step = _last_place(value)
            above = self._above(column, row)
            above = above[~np.isnan(above)]
            if len(above) < _FEWEST_ROWS or not np.ptp(above):
                continue
            if min(abs(value - total), abs(value - total / count)) <= step / 2 + _FLOAT_ERROR * abs(value):
                matched += 1
                # An amount that other rows have too, as the middle of a series does, shows little.
                chance *= min(max(step / np.ptp(above), float(np.mean(above == value)), _LEAST_CHANCE), 1)
        return matched >= _MOST * len(filled) and chance < (_CHANCE_IF_UNUSUAL if is_unusual else _CHANCE_IF_USUAL)


def _is_sum(value: float, total: float) -> bool:
    """The rows may be printed with fewer decimals than were added up."""
    return abs(value - total) <= max(_last_place(value) / 2, _ROUNDING * abs(value))


def _are_exact(values: set[float]) -> bool:
    """Short and round amounts add up by chance, so the first digit of each shows nothing."""
    return sum(_digits(value) - 1 for value in values) >= _TELLING_DIGITS


def _digits(value: float) -> int:
    """The number of significant digits."""
    return len(number_text(abs(value)).replace(".", "").strip("0"))


def _last_place(value: float) -> float:
    """0.01 for 12.34, and 1 for a whole number."""
    _, _, decimals = number_text(value).partition(".")
    return 10.0 ** -len(decimals)
