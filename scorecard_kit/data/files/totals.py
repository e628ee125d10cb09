"""Telling by arithmetic that a row is a total or an average of the rows above it, whatever its label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from scorecard_kit.core.values import number_text

_LONGEST_RUN = 1000  # of rows that a subtotal adds up; a sum from the first row may be of any number
_MOST_COMPARED = 50  # columns


@dataclass
class _Earlier:
    """What is kept of a column's earlier pieces."""

    total: float = 0.0
    count: int = 0
    last: np.ndarray = field(default_factory=lambda: np.array([]))


class Totals:
    """Takes a file's amounts piece by piece, and answers for the rows of the latest piece."""

    def __init__(self) -> None:
        self._earlier: dict[int, _Earlier] = {}
        self._with_latest: dict[int, _Earlier] = {}
        self.amounts: Mapping[int, np.ndarray] = {}

    def add(self, amounts: Mapping[int, np.ndarray]) -> None:
        """By column, NaN where a cell holds no number."""
        self._earlier, self.amounts = dict(self._with_latest), amounts
        for column, values in amounts.items():
            earlier, known = self._earlier.setdefault(column, _Earlier()), np.isfinite(values)
            self._with_latest[column] = _Earlier(
                earlier.total + float(np.sum(values, where=known, dtype=float)),
                earlier.count + int(known.sum()),
                self._above(column, len(values)),
            )

    def _above(self, column: int, row: int) -> np.ndarray:
        own = self.amounts[column][max(row - _LONGEST_RUN, 0) : row]
        values = np.concatenate([self._earlier[column].last, own])[-_LONGEST_RUN:]
        return np.where(np.isfinite(values), values, np.nan)

    def _from_the_first_row(self, column: int, row: int) -> tuple[float, int]:
        """The sum and the count of all the amounts above."""
        rest, whole = self.amounts[column][row:], self._with_latest[column]
        known = np.isfinite(rest)
        return whole.total - float(np.sum(rest, where=known, dtype=float)), whole.count - int(known.sum())

    def _filled(self, row: int) -> dict[int, float]:
        """Zero is the sum of too many things to show anything."""
        cells = ((column, float(values[row])) for column, values in self.amounts.items())
        return dict(
            islice(((column, value) for column, value in cells if value and np.isfinite(value)), _MOST_COMPARED)
        )

    def is_grand_total(self, column: int, row: int) -> bool:
        """One column is proof enough where the amount dwarfs the many that it adds up."""
        value, above = float(self.amounts[column][row]), np.nan_to_num(self._above(column, row))
        if np.count_nonzero(above) < 10 or not 1.5 * np.abs(above).max() < abs(value) < np.inf:
            return False
        if _digits(value) < 4 and np.count_nonzero(above) < _LONGEST_RUN / 10:  # a short number may match by chance
            return False
        total = self._from_the_first_row(column, row)[0]
        # Subtotals above it double the sum. The rows may be printed with fewer decimals than were added up.
        slack = max(_last_place(value) / 2, 1e-5 * abs(value))
        return min(abs(value - total), abs(value - total / 2)) <= slack

    def adds_up_a_run(self, column: int, row: int) -> bool:
        """In this one column, which may well be chance."""
        return bool(self._matching_runs(column, row)[1:].any())

    def _matching_runs(self, column: int, row: int) -> np.ndarray:
        """Whether the amount is the sum of the one, the two, ... rows directly above it."""
        value, matches = float(self.amounts[column][row]), np.zeros(_LONGEST_RUN, dtype=bool)
        above = np.nan_to_num(self._above(column, row))[::-1]
        slack = 0 if value.is_integer() or _digits(value) < 5 else 2 * _last_place(value)  # for rounded rows
        close = np.abs(np.cumsum(above) - value) <= slack + 1e-9 * abs(value)
        matches[: len(above)] = close & (np.cumsum(above != 0) > 1)
        return matches

    def is_subtotal(self, row: int, is_unusual: bool) -> bool:
        """Most of its amounts add up one run of rows. It takes more to doubt a row with no label and no gap."""
        filled = self._filled(row)
        if not filled:
            return False
        matches = np.array([self._matching_runs(column, row) for column in filled])
        if not is_unusual:
            matches[:, :2] = False  # 1, 2, 3 is a series
        best = matches[:, matches.sum(axis=0).argmax()]
        matched = {column: value for (column, value), adds_up in zip(filled.items(), best, strict=True) if adds_up}
        values = set(matched.values())
        # Short and round amounts add up by chance.
        are_exact = sum(_digits(value) - 1 for value in values) >= 4
        if not is_unusual:
            return bool(best.mean() > 0.5 and len(values) > 1 and are_exact)
        tops_its_column = any(
            len(number_text(abs(value))) >= 3 and abs(value) > np.nanmax(np.abs(self._above(column, row)))
            for column, value in matched.items()
        )
        return bool(best.mean() >= 0.5 and (are_exact or (best.mean() > 0.5 and (len(values) > 1 or tops_its_column))))

    def sums_up_the_table(self, row: int, is_unusual: bool) -> bool:
        """Most of its amounts are the sum or the mean of all those above, to more places than chance would give."""
        filled, matched, chance = self._filled(row), 0, 1.0
        for column, value in filled.items():
            total, count = self._from_the_first_row(column, row)
            above, step = self._above(column, row), _last_place(value)
            above = above[~np.isnan(above)]
            if len(above) < 3 or not np.ptp(above):
                continue
            if min(abs(value - total), abs(value - total / count)) <= step / 2 + 1e-9 * abs(value):
                matched += 1
                # An amount that other rows have too, as the middle of a series does, shows little.
                chance *= min(max(step / np.ptp(above), float(np.mean(above == value)), 1e-6), 1)
        return matched >= len(filled) / 2 and chance < (1e-2 if is_unusual else 1e-5)


def _digits(value: float) -> int:
    """The significant ones."""
    return len(number_text(abs(value)).replace(".", "").strip("0"))


def _last_place(value: float) -> float:
    """0.01 for 12.34, and 1 for a whole number."""
    return 10.0 ** -len(number_text(value).partition(".")[2])
