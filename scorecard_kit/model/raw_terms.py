"""Raw variables as regression terms, with no row dropped for a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from scorecard_kit.binning.fine_classes import fine_classes, levels_of, unsplit
from scorecard_kit.binning.variable import count_all
from scorecard_kit.core.bins import THIN_ROWS, Bins
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.columns import Term

MAX_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Moments:
    """Of goods and of bads, on the rows that have a value. They add over batches without losing digits."""

    rows: int
    sizes: np.ndarray
    offset: float  # one of the values, so that a large mean costs no digits
    means: np.ndarray  # less the offset
    squares: np.ndarray  # about those means

    @classmethod
    def of(cls, values: np.ndarray, by_class: np.ndarray, rows: int) -> "Moments":
        """`by_class` has each value's weight among goods and among bads."""
        offset, sizes = float(values[len(values) // 2]), by_class.sum(axis=1)
        with np.errstate(invalid="ignore"):  # an infinite value gives NaN, which callers report
            means = by_class @ (values - offset) / np.where(sizes > 0, sizes, 1)
            return cls(rows, sizes, offset, means, (by_class * (values - offset - means[:, None]) ** 2).sum(axis=1))

    def __add__(self, other: "Moments") -> "Moments":
        with np.errstate(invalid="ignore"):
            sizes, gap = self.sizes + other.sizes, other.offset - self.offset + other.means - self.means
            share = other.sizes / np.where(sizes > 0, sizes, 1)
            squares = self.squares + other.squares + gap**2 * self.sizes * share
            return Moments(self.rows + other.rows, sizes, self.offset, self.means + gap * share, squares)

    @property
    def mean(self) -> float:
        return self.offset + float(self.sizes @ self.means / self.sizes.sum())

    @property
    def between(self) -> float:
        return float(self.sizes.prod() / self.sizes.sum() * np.diff(self.means)[0] ** 2)

    @property
    def within(self) -> float:
        return float(self.squares.sum())


def raw_values(bins: Bins, batch: Batch) -> np.ndarray:
    """Numbers, or the place of a level among the regular bins. Missing values and special codes are NaN."""
    if bins.kind == "numeric":
        return as_numbers(batch.frame[bins.variable], bins.special_codes)[0].astype(float, copy=False)
    level = bins.assign(batch.frame[bins.variable])
    return np.where(level < bins.regular, level, np.nan)


def raw_bins(sample: Sample, variables: Sequence[str]) -> dict[str, Bins]:
    """One interval for a number, and a bin for each level of a category."""
    levels_of(sample, [name for name in variables if sample.kinds[name] == "categorical"])
    found = {}
    for name in variables:
        if sample.kinds[name] == "numeric":
            found[name] = unsplit(sample, name)
        elif sample.kinds[name] == "categorical":
            found[name] = fine_classes(sample, unsplit(sample, name), 2).bins
    return found


def raw_moments(sample: Sample, several: Sequence[Bins]) -> list[Moments | None]:
    """Of each variable's `raw_values`, in one pass; None where no row has one."""
    known: dict[Bins, Moments | None] = sample.cached("moments", dict)
    new, mean_weight = [bins for bins in several if bins not in known], sample.mean_weight

    def summary(batch: Batch) -> list[Moments | None]:
        by_class = np.array([~batch.bad, batch.bad]) * batch.relative_weights(mean_weight)

        def of_variable(bins: Bins) -> Moments | None:
            values = raw_values(bins, batch)
            if not (rows := int((present := ~np.isnan(values)).sum())):
                return None
            return Moments.of(np.where(present, values, values[present.argmax()]), by_class * present, rows)

        return in_parallel(of_variable, new, len(batch.bad))

    if new:
        known |= zip(new, sample.summarise(summary, [bins.variable for bins in new]), strict=True)
    return [known[bins] for bins in several]


def _standardised(bins: Bins, centre: float, scale: float, batch: Batch, _: Any) -> np.ndarray:
    values = raw_values(bins, batch)
    return np.where(np.isnan(values), 0.0, (values - centre) / scale)


def _bin_numbers(bins: Bins, batch: Batch, _: Any) -> np.ndarray:
    return bins.assign(batch.frame[bins.variable])


def raw_terms(sample: Sample, variables: Sequence[str]) -> tuple[dict[str, list[Term]], dict[str, str]]:
    """Each variable's terms, and for those without any the reason.

    A number is a term, with the mean standing in for missing and special values, which each get an indicator.
    A category has an indicator for each level but the commonest. A thin level that lacks goods or bads has no
    finite coefficient, so its rows stay with the mean or the commonest level.
    """
    every = raw_bins(sample, variables)
    unusable = {name: unbinnable_reason(sample.kinds[name]) for name in variables if name not in every}
    for name in [name for name, bins in every.items() if bins.regular > MAX_LEVELS]:
        unusable[name] = f"Has {every.pop(name).regular:,} levels, and on raw values the limit is {MAX_LEVELS}. Bin it."
    numeric = [bins for bins in every.values() if bins.kind == "numeric"]
    moments, by_variable = dict(zip(numeric, raw_moments(sample, numeric), strict=True)), {}
    for (name, bins), counts in zip(every.items(), count_all(sample, list(every.values())), strict=True):
        terms, own = [], moments.get(bins)
        if own and not np.isfinite(own.within):
            unusable[name] = "Holds infinite values, which a regression on raw values cannot use. Bin it."
            continue
        if own and (spread := ((own.between + own.within) / own.sizes.sum()) ** 0.5) > 0:
            terms.append(
                Term(
                    name, (bins, "values"), name, partial(_standardised, bins, own.mean, spread), None, own.mean, spread
                )
            )
        reference = 0 if terms else int(np.argmax(counts.rows))
        for index in np.flatnonzero((counts.rows > 0) & ~(counts.pure & (counts.rows < THIN_ROWS))):
            if index != reference:
                label = "Present" if bins.kind == "numeric" and index == 0 else bins.labels[index]
                terms.append(
                    Term(f"{name}: {label}", (bins, None), name, partial(_bin_numbers, bins), np.eye(len(bins))[index])
                )
        if terms:
            by_variable[name] = terms
        else:
            unusable[name] = "Does not vary, or only in a few rows of one outcome."
    return by_variable, {name: unusable[name] for name in variables if name in unusable}
