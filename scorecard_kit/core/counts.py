"""Goods and bads by bin or by score, and the formulas that need nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

FIELDS = ("goods", "bads", "good_rows", "bad_rows", "good_squares", "bad_squares")
_FEW_EXPECTED = 5
_GOODS, _BADS, _GOOD_ROWS, _BAD_ROWS, _GOOD_SQUARES, _BAD_SQUARES = range(len(FIELDS))


@dataclass(frozen=True, eq=False)
class Counts:
    """For goods and for bads: the sum of weights, the rows, and the sum of squared weights. They add over batches."""

    sums: np.ndarray  # FIELDS along the first axis

    @classmethod
    def tally(cls, index: np.ndarray, size: int, bad: np.ndarray, weight: np.ndarray | None) -> "Counts":
        """Count rows into `size` bins, where `index` has each row's bin."""
        # One pass counts both outcomes: the goods' cells come first, then the bads'. A narrow type is faster.
        narrow = np.min_scalar_type(2 * size).type if size < 2**15 else np.intp
        cell = index.astype(narrow) + bad.astype(narrow) * narrow(size)
        rows = np.bincount(cell, minlength=2 * size).astype(float)
        if weight is None:
            return cls(np.tile(rows, 3).reshape(len(FIELDS), size))
        weights = np.bincount(cell, weights=weight, minlength=2 * size)
        squares = np.bincount(cell, weights=weight**2, minlength=2 * size)
        return cls(np.concatenate([weights, rows, squares]).reshape(len(FIELDS), size))

    @classmethod
    def add(cls, parts: Iterable["Counts"]) -> "Counts":
        return cls(np.sum([counts.sums for counts in parts], axis=0))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.sums + other.sums)

    def __len__(self) -> int:
        return int(self.sums.shape[1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and np.array_equal(self.sums, other.sums)

    def close_to(self, other: "Counts") -> bool:
        """The same rows, with weights that differ by a constant factor at most."""
        if not (np.array_equal(self.good_rows, other.good_rows) and np.array_equal(self.bad_rows, other.bad_rows)):
            return False
        shares = np.array([self.goods, self.bads]) / self.count.sum()
        other_shares = np.array([other.goods, other.bads]) / other.count.sum()
        return np.allclose(shares, other_shares, rtol=1e-9, atol=1e-15)

    def __getitem__(self, index: Any) -> "Counts":
        return Counts(self.sums[:, index])

    def with_bads_weighted(self, weight: float) -> "Counts":
        """The counts as they would be if each bad row's weight were multiplied by `weight`."""
        factors = {"bads": weight, "bad_squares": weight**2}
        return Counts(self.sums * np.array([factors.get(field, 1.0) for field in FIELDS])[:, None])

    def regroup(self, group: np.ndarray, size: int) -> "Counts":
        """Add the bins up into `size` groups, where `group` has each bin's group."""
        cells = size * np.arange(len(FIELDS))[:, None] + group
        sums = np.bincount(cells.ravel(), weights=self.sums.ravel(), minlength=len(FIELDS) * size)
        return Counts(sums.astype(float, copy=False).reshape(len(FIELDS), size))

    @property
    def total(self) -> "Counts":
        return Counts(self.sums.sum(axis=1))

    def _field(self, position: int) -> np.ndarray:
        sums: np.ndarray = self.sums[position]
        return sums

    @property
    def goods(self) -> np.ndarray:
        """The sum of the goods' weights."""
        return self._field(_GOODS)

    @property
    def bads(self) -> np.ndarray:
        """The sum of the bads' weights."""
        return self._field(_BADS)

    @property
    def good_rows(self) -> np.ndarray:
        return self._field(_GOOD_ROWS)

    @property
    def bad_rows(self) -> np.ndarray:
        return self._field(_BAD_ROWS)

    @property
    def good_squares(self) -> np.ndarray:
        """The sum of the goods' squared weights."""
        return self._field(_GOOD_SQUARES)

    @property
    def bad_squares(self) -> np.ndarray:
        """The sum of the bads' squared weights."""
        return self._field(_BAD_SQUARES)

    @property
    def count(self) -> np.ndarray:
        """The sum of all weights."""
        count: np.ndarray = self.goods + self.bads
        return count

    @property
    def rows(self) -> np.ndarray:
        rows: np.ndarray = self.good_rows + self.bad_rows
        return rows

    @property
    def squared_weights(self) -> np.ndarray:
        squares: np.ndarray = self.good_squares + self.bad_squares
        return squares

    @property
    def share(self) -> np.ndarray:
        return ratio(self.count, self.count.sum())

    @property
    def bad_rate(self) -> np.ndarray:
        return ratio(self.bads, self.count)

    @property
    def pure(self) -> np.ndarray:
        """Has rows, but of one outcome only."""
        is_pure: np.ndarray = (self.good_rows == 0) != (self.bad_rows == 0)
        return is_pure

    @property
    def design_effect(self) -> np.ndarray:
        """The variance of the weighted bad rate over its variance if the weights were counts. 1 without weights."""
        rate = self.bad_rate
        return ratio(self.good_squares * rate**2 + self.bad_squares * (1 - rate) ** 2, self.count * rate * (1 - rate))


@dataclass(frozen=True, eq=False)
class Frequencies:
    """How many rows fall in each bin, whatever their outcome, which is all that stability needs."""

    count: np.ndarray  # the sum of weights
    rows: np.ndarray
    squared_weights: np.ndarray

    @classmethod
    def tally(cls, index: np.ndarray, size: int, weight: np.ndarray | None) -> "Frequencies":
        rows = np.bincount(index, minlength=size).astype(float)
        if weight is None:
            return cls(rows, rows, rows)
        return cls(np.bincount(index, weight, size), rows, np.bincount(index, weight**2, size))

    def __add__(self, other: "Frequencies") -> "Frequencies":
        return Frequencies(
            self.count + other.count, self.rows + other.rows, self.squared_weights + other.squared_weights
        )

    @property
    def share(self) -> np.ndarray:
        return ratio(self.count, self.count.sum())


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """Division that gives NaN, quietly, for 0 / 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: np.ndarray = np.true_divide(top, bottom)
    return quotient


@dataclass(frozen=True, eq=False)
class ByValue:
    """Counts by distinct value, ascending. They add over batches."""

    values: np.ndarray
    counts: Counts

    def __add__(self, other: "ByValue") -> "ByValue":
        values = np.concatenate([self.values, other.values])
        counts = Counts(np.hstack([self.counts.sums, other.counts.sums]))
        return ByValue(*merge_ties(values, counts))


def count_by_value(parts: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray | None]]) -> tuple[np.ndarray, Counts]:
    """The distinct values, ascending, and their counts, from batches of (value, bad, weight)."""
    values = []
    sums = []
    for value, bad, weight in parts:
        distinct, index = np.unique(value, return_inverse=True)
        values.append(distinct)
        sums.append(Counts.tally(index, len(distinct), bad, weight).sums)
    if len(values) == 1:
        return values[0], Counts(sums[0])
    return merge_ties(np.concatenate(values), Counts(np.concatenate(sums, axis=1)))


def merge_ties(values: np.ndarray, counts: Counts) -> tuple[np.ndarray, Counts]:
    """Sort by value, and add up the counts of equal values."""
    distinct, index = np.unique(values, return_inverse=True)
    return distinct, counts.regroup(index, len(distinct))


def weight_of_evidence(counts: Counts, total: Counts | None = None) -> np.ndarray:
    """ln(share of goods / share of bads).

    A bin that lacks one outcome is topped up, at the overall bad rate, until it holds half a row of that
    outcome. So its WoE is finite and has the sign of its rows. An empty bin has WoE 0.
    """
    total = counts.total if total is None else total
    good_share = ratio(counts.goods, total.goods)
    bad_share = ratio(counts.bads, total.bads)
    with np.errstate(divide="ignore", invalid="ignore"):
        top_up_for_goods = np.where(counts.good_rows == 0, 0.5 / total.good_rows, 0.0)
        top_up = np.where(counts.bad_rows == 0, 0.5 / total.bad_rows, top_up_for_goods)
        woe: np.ndarray = np.log((good_share + top_up) / (bad_share + top_up))
    return woe


def share_gap(counts: Counts, total: Counts | None = None) -> np.ndarray:
    """Share of goods minus share of bads."""
    total = counts.total if total is None else total
    gap: np.ndarray = ratio(counts.goods, total.goods) - ratio(counts.bads, total.bads)
    return gap


def information_values(counts: Counts, total: Counts | None = None) -> np.ndarray:
    """Each bin's part of the IV: (share of goods - share of bads) * WoE."""
    terms: np.ndarray = share_gap(counts, total) * weight_of_evidence(counts, total)
    return terms


def gini(counts: Counts) -> float:
    """2 * AUC - 1 for counts ordered from riskiest to safest. A tie counts half."""
    riskier_bads = np.cumsum(counts.bads) - counts.bads / 2
    return float(2 * ratio(counts.goods @ riskier_bads, counts.goods.sum() * counts.bads.sum()) - 1)


def ks_gaps(counts: Counts) -> np.ndarray:
    """Cumulative share of bads minus cumulative share of goods, in the order given."""
    return -np.cumsum(share_gap(counts))


def ks(counts: Counts) -> float:
    return float(np.abs(ks_gaps(counts)).max())


def stability_terms(expected: Counts | Frequencies, actual: Counts | Frequencies) -> np.ndarray:
    """Each bin's part of the PSI: (actual share - expected share) * ln(actual share / expected share).

    A bin that is empty on one side only counts there as half a row, but never as more than on the other side.
    """
    before, after = expected.share, actual.share
    before_floored = np.where(before > 0, before, np.minimum(0.5 / expected.rows.sum(), after))
    after_floored = np.where(after > 0, after, np.minimum(0.5 / actual.rows.sum(), before))
    terms = (after_floored - before_floored) * np.log(ratio(after_floored, before_floored))
    return np.where((before > 0) | (after > 0), terms, 0.0)


def psi(expected: Counts | Frequencies, actual: Counts | Frequencies) -> float:
    return float(stability_terms(expected, actual).sum())


def effective_size(counts: Counts | Frequencies, inflation: float = 1.0) -> float:
    """Kish's number of equal, independent rows, divided by the inflation from repeated customers."""
    return float(counts.count.sum() ** 2 / counts.squared_weights.sum() / inflation)


def psi_p_value(
    expected: Counts | Frequencies,
    actual: Counts | Frequencies,
    expected_inflation: float = 1.0,
    actual_inflation: float = 1.0,
) -> float:
    """The chance of a PSI this large between two samples of one population.

    PSI / (1/n + 1/m) is then about chi-square on bins - 1, for each side's effective size. That is far too bold where
    a bin expects under five rows, and the likelihood-ratio test must then agree.
    """
    from scipy.special import chdtrc, rel_entr  # slow to import, and scoring does not need it

    in_use = (expected.rows > 0) | (actual.rows > 0)
    degrees_of_freedom = int(in_use.sum()) - 1
    if degrees_of_freedom == 0:
        return 1.0
    n, m = effective_size(expected, expected_inflation), effective_size(actual, actual_inflation)
    statistic = psi(expected, actual) / (1 / n + 1 / m)
    before, after = expected.share[in_use], actual.share[in_use]
    pooled = (n * before + m * after) / (n + m)
    if pooled.min() * min(n, m) < _FEW_EXPECTED:
        statistic = min(statistic, 2 * (n * rel_entr(before, pooled).sum() + m * rel_entr(after, pooled).sum()))
    return float(chdtrc(degrees_of_freedom, max(statistic, 0.0)))


def gini_within(groups: Iterable[Counts]) -> float:
    """Gini over the pairs of a good and a bad from the same group. Each group is ordered from riskiest to safest.

    Out-of-fold scores need this: across folds, equal values differ a little, and always against their outcome.
    """
    all_pairs = []
    weighted_ginis = []
    for group in groups:
        pairs = float(group.goods.sum() * group.bads.sum())
        if pairs:
            all_pairs.append(pairs)
            weighted_ginis.append(pairs * gini(group))
    return float(ratio(sum(weighted_ginis), sum(all_pairs)))
