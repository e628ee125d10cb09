"""The columns that the search may combine."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.bins import THIN_ROWS, Bins
from scorecard_kit.core.counts import Counts, weight_of_evidence
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.sample import Sample

_FEWEST_OWN_BINS = 4  # a variable with fewer says little alone, and may say more in company
_FEWEST_VALUES_OF_AN_AMOUNT = 20
_ROWS_FOR_QUANTILES = 5000
_KNOTS = (-1, 0, 1)  # the normal scores at which a smooth effect may bend


@dataclass(frozen=True, eq=False)
class Ingredient:
    """One candidate of `develop`, on the rows of a sample in memory."""

    sample: Sample
    variable: BinnedVariable

    @property
    def name(self) -> str:
        return self.variable.bins.variable

    @property
    def is_numeric(self) -> bool:
        return self.variable.bins.kind == "numeric"

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether an expression reads it as numbers, as it may a category too."""
        from scorecard_kit.core.expressions.syntax import quoted_name  # imports sqlglot

        if self.is_numeric or self.name in self.sample.derivations:
            return self.is_numeric
        name = f"({self.name} alone)"
        return self.sample.read_expressions({name: quoted_name(self.name)})[name].kind == "numeric"

    @cached_property
    def own_bin(self) -> np.ndarray:
        return self.variable.bins.assign(self.sample.in_memory().column(self.name))

    @cached_property
    def chi_square_alone(self) -> float:
        """Pearson's, of its own bins, on the effective number of rows."""
        counts = self.variable.counts[self.variable.counts.rows > 0]
        total = counts.total
        pearson = counts.count @ (counts.bad_rate - total.bad_rate) ** 2 / (total.bad_rate * (1 - total.bad_rate))
        return float(pearson / total.design_effect / self.variable.rows_per_customer)

    @cached_property
    def bins(self) -> Bins:
        """What a rule is made of: its own bins, so that the rule reads like the card, or else about ten."""
        own = self.variable.bins
        if not self.is_numeric or self.variable.solver == BY_HAND or own.regular >= _FEWEST_OWN_BINS:
            return own
        return plain_bins(self.sample, self.name)

    @cached_property
    def classes(self) -> np.ndarray:
        if self.bins is self.variable.bins:
            return self.own_bin
        return self.bins.assign(self.sample.in_memory().column(self.name))

    @cached_property
    def has_rows(self) -> np.ndarray:
        """By each of `bins`."""
        return np.bincount(self.classes, minlength=len(self.bins)) > 0

    @cached_property
    def numbers(self) -> np.ndarray:
        """Missing where there is a blank or a special code."""
        column = self.sample.in_memory().column(self.name)
        return np.asarray(as_numbers(column, self.variable.bins.special_codes)[0], dtype=float)

    @cached_property
    def is_special(self) -> np.ndarray:
        codes = self.variable.bins.special_codes
        if not codes:
            return np.zeros(len(self.numbers), dtype=bool)
        only_codes = Bins(self.name, "numeric", special_codes=codes)
        return np.asarray(only_codes.assign(self.sample.in_memory().column(self.name)) > only_codes.missing_bin)

    @cached_property
    def examples(self) -> np.ndarray:
        return sorted_examples(self.numbers)

    @cached_property
    def is_amount(self) -> bool:
        """Flags, codes and small counts are not: a ratio of them means nothing."""
        return self.is_numeric and len(np.unique(self.examples)) >= _FEWEST_VALUES_OF_AN_AMOUNT

    def _with_tails_pulled_in(self) -> np.ndarray:
        low, high = np.quantile(self.examples, [0.01, 0.99])
        return np.asarray(np.clip(self.numbers, low, high))

    @cached_property
    def spread(self) -> float:
        return float(np.nanstd(self._with_tails_pulled_in())) or 1.0

    @cached_property
    def standardised(self) -> np.ndarray:
        """0 for a value that is no number."""
        values = self._with_tails_pulled_in()
        return np.asarray(np.nan_to_num((values - np.nanmean(values)) / self.spread))

    @cached_property
    def smooth_terms(self) -> list[np.ndarray]:
        """Columns that follow its effect within its bins, which a ratio or a rule would otherwise take credit for."""
        if not self.is_numeric or len(np.unique(self.examples)) <= 2:
            return []
        scores = normal_scores(self.numbers)
        bends = [np.maximum(scores - knot, 0) for knot in _KNOTS] if self.is_amount else []
        return [self.standardised, scores, *bends]


def sorted_examples(numbers: np.ndarray) -> np.ndarray:
    """A few thousand of the finite values, from all over the rows."""
    spaced = numbers[:: max(len(numbers) // _ROWS_FOR_QUANTILES, 1)]
    return np.sort(spaced[np.isfinite(spaced)])


def normal_scores(numbers: np.ndarray) -> np.ndarray:
    """Each value's rank as a normal deviate; 0 where it is missing."""
    examples = sorted_examples(numbers)
    values, first, count = np.unique(examples, return_index=True, return_counts=True)
    step = max(len(values) // 500, 1)
    scores = ndtri((first + count / 2) / len(examples))
    return np.asarray(np.nan_to_num(np.interp(numbers, values[::step], scores[::step])))


def risk_of(counts: Counts) -> np.ndarray:
    """Minus the WoE of each class, and 0 for one too thin to set its own points."""
    return np.where(counts.rows >= THIN_ROWS, -weight_of_evidence(counts), 0.0)
