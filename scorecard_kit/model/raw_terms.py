"""Raw variables as regression terms, with no row dropped for a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from scorecard_kit.binning.counting import count_all
from scorecard_kit.binning.fine_classes import declared_bins, fine_classes, levels_of
from scorecard_kit.core.bins import THIN_ROWS, Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.core.values import as_numbers
from scorecard_kit.core.wording import say
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.columns import Term

MAX_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Moments:
    """A variable's mean and spread among goods and among bads. They add over batches without losing digits."""

    rows: int  # that have a value
    sizes: np.ndarray  # the weight of goods and of bads
    offset: float  # one of the values, so that a large mean costs no digits
    means: np.ndarray  # less the offset
    squares: np.ndarray  # about those means

    @classmethod
    def of(cls, values: np.ndarray, by_class: np.ndarray, rows: int) -> "Moments":
        """`by_class` has each value's weight among goods and among bads."""
        offset = float(values[len(values) // 2])
        sizes = by_class.sum(axis=1)
        with np.errstate(invalid="ignore"):  # an infinite value gives NaN, which callers report
            means = by_class @ (values - offset) / np.where(sizes > 0, sizes, 1)
            return cls(rows, sizes, offset, means, (by_class * (values - offset - means[:, None]) ** 2).sum(axis=1))

    def __add__(self, other: "Moments") -> "Moments":
        with np.errstate(invalid="ignore"):
            sizes = self.sizes + other.sizes
            gap = other.offset - self.offset + other.means - self.means
            share = other.sizes / np.where(sizes > 0, sizes, 1)
            squares = self.squares + other.squares + gap**2 * self.sizes * share
            return Moments(self.rows + other.rows, sizes, self.offset, self.means + gap * share, squares)

    @property
    def mean(self) -> float:
        return self.offset + float(self.sizes @ self.means / self.sizes.sum())

    @property
    def between(self) -> float:
        """The sum of squares between goods and bads."""
        return float(self.sizes.prod() / self.sizes.sum() * np.diff(self.means)[0] ** 2)

    @property
    def within(self) -> float:
        """The sum of squares within goods and within bads."""
        return float(self.squares.sum())

    @property
    def standard_deviation(self) -> float:
        return float(((self.between + self.within) / self.sizes.sum()) ** 0.5)


def raw_values(bins: Bins, batch: Batch) -> np.ndarray:
    """Numbers, or the number of a level's bin. Missing values and special codes are NaN."""
    if bins.kind == "numeric":
        return as_numbers(batch.column(bins.variable), bins.special_codes)[0].astype(float, copy=False)
    level = bins.assign(batch.column(bins.variable))
    return np.where(level < bins.regular, level, np.nan)


def raw_bins(sample: Sample, variables: Sequence[str]) -> dict[str, Bins]:
    """One interval for a number, and a bin for each level of a category."""
    levels_of(sample, [name for name in variables if sample.kinds[name] == "categorical"])
    bins = {}
    for name in variables:
        if sample.kinds[name] == "numeric":
            bins[name] = declared_bins(sample, name)
        elif sample.kinds[name] == "categorical":
            bins[name] = fine_classes(sample, declared_bins(sample, name), 2).bins
    return bins


def raw_moments(sample: Sample, several: Sequence[Bins]) -> list[Moments | None]:
    """The moments of each variable's `raw_values`, in one pass; None where no row has a value."""
    cached: dict[Bins, Moments | None] = sample.cached("moments", dict)
    new = [bins for bins in several if bins not in cached]
    mean_weight = sample.mean_weight

    def moments_of_batch(batch: Batch) -> list[Moments | None]:
        by_class = np.array([~batch.bad, batch.bad]) * batch.relative_weights(mean_weight)

        def moments_of(bins: Bins) -> Moments | None:
            values = raw_values(bins, batch)
            present = ~np.isnan(values)
            if not present.any():
                return None
            # A row without a value borrows one, and has no weight.
            filled = np.where(present, values, values[present.argmax()])
            return Moments.of(filled, by_class * present, int(present.sum()))

        return in_parallel(moments_of, new, len(batch.bad))

    if new:
        cached.update(zip(new, sample.summarise(moments_of_batch, [bins.variable for bins in new]), strict=True))
    return [cached[bins] for bins in several]


def raw_terms(sample: Sample, variables: Sequence[str]) -> tuple[dict[str, list[Term]], dict[str, str]]:
    """Each variable's terms, and for those without any the reason.

    A number is a term, with the mean standing in for missing and special values, which each get an indicator.
    A category has an indicator for each level but the commonest. A thin level that lacks goods or bads has no
    finite coefficient, so its rows stay with the mean or the commonest level.
    """
    all_bins = raw_bins(sample, variables)
    unusable: dict[str, str] = {}
    usable = []
    for name in dict.fromkeys(variables):
        if name not in all_bins:
            unusable[name] = unbinnable_reason(sample.kinds[name])
        elif all_bins[name].regular > MAX_LEVELS:
            unusable[name] = say("model.too_many_levels", levels=all_bins[name].regular, limit=MAX_LEVELS)
        else:
            usable.append(all_bins[name])

    numeric = [bins for bins in usable if bins.kind == "numeric"]
    all_moments = dict(zip(numeric, raw_moments(sample, numeric), strict=True))
    by_variable = {}
    for bins, counts in zip(usable, count_all(sample, usable), strict=True):
        moments = all_moments.get(bins)
        if moments and not np.isfinite(moments.within):
            unusable[bins.variable] = say("model.infinite_values")
        elif terms := _terms_of(bins, counts, moments):
            by_variable[bins.variable] = terms
        else:
            unusable[bins.variable] = say("model.does_not_vary")
    return by_variable, {name: unusable[name] for name in variables if name in unusable}


def _terms_of(bins: Bins, counts: Counts, moments: Moments | None) -> list[Term]:
    terms = []
    reference_bin = int(np.argmax(counts.rows))  # the bin without an indicator
    if moments and moments.standard_deviation > 0:
        terms.append(_value_term(bins, moments.mean, moments.standard_deviation))
        reference_bin = 0
    thin_and_pure = counts.pure & (counts.rows < THIN_ROWS)
    for bin_number in np.flatnonzero((counts.rows > 0) & ~thin_and_pure).tolist():
        if bin_number != reference_bin:
            terms.append(_indicator_term(bins, bin_number))
    return terms


def _value_term(bins: Bins, centre: float, scale: float) -> Term:
    return Term(
        name=bins.variable,
        key=(bins, "values"),
        source=bins.variable,
        read=partial(_standardised, bins, centre, scale),
        centre=centre,
        scale=scale,
    )


def _indicator_term(bins: Bins, bin_number: int) -> Term:
    label = "Present" if bins.kind == "numeric" and bin_number == 0 else bins.labels[bin_number]
    return Term(
        name=f"{bins.variable}: {label}",
        key=(bins, None),
        source=bins.variable,
        read=partial(_bin_numbers, bins),
        table=np.eye(len(bins))[bin_number],
    )


def _standardised(bins: Bins, centre: float, scale: float, batch: Batch, fold: np.ndarray) -> np.ndarray:
    values = raw_values(bins, batch)
    return np.where(np.isnan(values), 0.0, (values - centre) / scale)


def _bin_numbers(bins: Bins, batch: Batch, fold: np.ndarray) -> np.ndarray:
    return bins.assign(batch.column(bins.variable))
