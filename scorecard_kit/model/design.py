"""The columns that a logistic regression sees: WoE, or raw values with indicators."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import Encoding, Folds, encode_all
from scorecard_kit.binning.variable import cells
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.batch import sum_by_customer
from scorecard_kit.data.rows import Summary
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.model.columns import Columns, DesignBatch, Term
from scorecard_kit.model.raw_terms import raw_terms

_COLLINEAR = 1e-10  # the share of a column's variance that the others must leave unexplained
_DESIGNS_KEPT = 3
LARGE = 100_000  # rows, from which passes are worth saving


@dataclass(frozen=True, eq=False)
class Design:
    """Columns for some variables. Raw columns are held standardised, as (value - centre) / scale."""

    kept: Columns
    definitions: list[Term]
    columns: Mapping[str, list[int]]  # by variable
    rows: int
    scarcer_rows: int  # the bads, or the goods if they are fewer
    bad_rate: float
    robust: bool  # weights differ or customers repeat, so variances must be sandwiches
    repeats: bool
    is_large: bool
    unusable: Mapping[str, str] = field(default_factory=dict)  # the variables without columns, and why
    on_woe: bool = False
    folds: Folds | None = None  # set where the WoE is out of fold
    freedom: Mapping[str, int] = field(default_factory=dict)  # of each variable's WoE
    known: dict[Hashable, Any] = field(default_factory=dict)  # fits and tests, which stepwise runs share

    @classmethod
    def of_terms(
        cls, sample: Sample, by_variable: Mapping[str, list[Term]], split: Folds | None = None, **facts: Any
    ) -> "Design":
        """`split` gives each row a fold."""
        terms = [term for own in by_variable.values() for term in own]
        numbers = iter(range(len(terms)))
        return cls(
            kept=Columns.of(sample, terms, sample.folds(split.count, split.seed) if split else None),
            definitions=terms,
            columns={variable: [next(numbers) for _ in own] for variable, own in by_variable.items()},
            rows=sample.rows,
            scarcer_rows=min(sample.bads, sample.rows - sample.bads),
            bad_rate=sample.bad_rate,
            robust=sample.needs_robust_tests,
            repeats=sample.customers < sample.rows,
            is_large=sample.rows > LARGE or sample.streamed_from is not None,
            **facts,
        )

    @classmethod
    def of_arrays(cls, sample: Sample, variable: str, arrays: Sequence[np.ndarray]) -> "Design":
        """One variable, from columns that vary and have a value for every row of a sample in memory."""

        def term(values: np.ndarray) -> Term:
            return Term(variable, object(), sample.target, lambda *_: (values - values.mean()) / values.std())

        return cls.of_terms(sample, {variable: list(map(term, arrays))})

    @property
    def terms(self) -> list[str]:
        return [term.name for term in self.definitions]

    def summarise(self, summary: Callable[[DesignBatch], Summary], columns: Sequence[int]) -> Summary:
        """One pass, over the intercept and these columns. As in `Sample.summarise`, `summary` must stand alone."""
        return self.kept.summarise(summary, [self.definitions[column] for column in columns])

    @cached_property
    def repetition(self) -> float:
        """How many rows carry the information of one independent row; 1 unless customers repeat."""
        bad_rate = self.bad_rate

        def squares(batch: DesignBatch) -> np.ndarray:
            residual = batch.weight * (batch.bad - bad_rate)
            return np.array([(part**2).sum() for part in (sum_by_customer(residual, batch.customer), residual)])

        return max(float(np.divide(*self.summarise(squares, []))), 1.0) if self.repeats else 1.0

    @cached_property
    def moments(self) -> np.ndarray:
        """The weighted mean product of each pair of columns, the intercept first."""
        return (
            self.summarise(lambda batch: weighted_products(batch.x, batch.weight), range(len(self.definitions)))
            / self.rows
        )

    @cached_property
    def correlation(self) -> np.ndarray:
        """Weighted Pearson correlations between the columns."""
        mean = self.moments[0, 1:] / self.moments[0, 0]
        products = self.moments[1:, 1:] / self.moments[0, 0] - np.outer(mean, mean)
        spread = np.sqrt(np.diag(products))
        return np.clip(products / np.outer(spread, spread), -1, 1)

    def new_columns(self, variable: str, beside: Sequence[int]) -> list[int]:
        """The variable's columns that are not combinations of `beside` and of each other."""
        kept: list[int] = []
        for column in self.columns[variable]:
            others = [*beside, *kept]
            overlap = self.correlation[others, column]
            if 1 - overlap @ np.linalg.solve(self.correlation[np.ix_(others, others)], overlap) > _COLLINEAR:
                kept.append(column)
        return kept

    def independent_columns(self, variables: Sequence[str]) -> dict[str, list[int]]:
        """For each variable in turn, the columns that add something. A collinear variable has none."""
        everything = [column for variable in variables for column in self.columns[variable]]
        try:
            pivots = np.diag(np.linalg.cholesky(self.correlation[np.ix_(everything, everything)])) ** 2
            if (pivots > _COLLINEAR).all():
                return {variable: self.columns[variable] for variable in variables}
        except np.linalg.LinAlgError:
            pass
        chosen: dict[str, list[int]] = {}
        for variable in variables:
            chosen[variable] = self.new_columns(variable, [column for kept in chosen.values() for column in kept])
        return chosen

    def collinear_reason(self, variable: str, others: Sequence[str]) -> str:
        overlap = {
            other: np.abs(self.correlation[np.ix_(self.columns[variable], self.columns[other])]).max()
            for other in others
        }
        partner = max(overlap, key=overlap.__getitem__)
        alone = not self.new_columns(variable, self.independent_columns([partner])[partner])
        return f"Collinear with {partner}{'' if alone else ' and others together'}: it adds no information."

    def vif(self, columns: Mapping[str, list[int]]) -> dict[str, float]:
        """Variance inflation by variable: 1 / (1 - R²), and for several columns the generalised VIF per column."""
        everything = [column for own in columns.values() for column in own]
        correlation = self.correlation[np.ix_(everything, everything)]
        inverse, inflation, start = np.linalg.inv(correlation), {}, 0
        for variable, own in columns.items():
            block = slice(start, start + len(own))
            inflation[variable] = float(
                np.linalg.det(correlation[block, block] @ inverse[block, block]) ** (1 / len(own))
            )
            start = block.stop
        return inflation


def candidates(sample: Sample, binning: Binning | None, variables: Sequence[str] | None) -> list[str]:
    """The variables that a call is about: those named, or else all that the binning or the sample has."""
    check_sample(sample)
    if binning is None:
        return sample.candidates(variables)
    if not isinstance(binning, Binning):
        raise ScorecardError(
            f"binning must come from fit_binning, not be a {type(binning).__name__}. Name variables with variables=."
        )
    if variables is None:
        return sample.candidates(
            [name for name in [*binning.variables, *binning.skipped] if name not in sample.roles.by_column]
        )
    names = sample.candidates(variables)
    for name in names:
        if name not in binning and name not in binning.skipped:
            raise ScorecardError(f"{name!r} is not in the binning. Bin it with fit_binning, or leave it out.")
    return names


def weighted_products(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    scaled = x * np.sqrt(weight)[:, None]
    return scaled.T @ scaled


def woe_term(encoding: Encoding) -> Term:
    bins, partition, parts = encoding.classes, encoding.partition, encoding.folds
    return Term(
        bins.variable,
        (bins, partition),
        bins.variable,
        lambda batch, fold: cells(bins, batch, fold if parts > 1 else None, parts),
        encoding.woe,
    )


def build_design(
    sample: Sample,
    binning: Binning | None,
    variables: Sequence[str],
    folds: Folds | None = None,
    split: Folds | None = None,
) -> Design:
    """WoE with a binning, out of fold with `folds` too; raw columns without. `split` is as in `Design.of_terms`."""
    if binning is None:
        terms, unusable = raw_terms(sample, variables)
        return Design.of_terms(sample, terms, split, unusable=unusable)
    binned = [binning[name] for name in variables if name not in binning.skipped]
    encodings = {
        own.classes.variable: (own, used)
        for own, used in zip(encode_all(sample, binned), encode_all(sample, binned, folds), strict=True)
    }
    varying = {name: used for name, (own, used) in encodings.items() if own.varies and used.varies}
    unusable = {
        name: binning.skipped.get(name) or binning[name].note or "Its WoE is the same for every row."
        for name in variables
        if name not in varying
    }
    recent: dict[object, Design] = sample.cached("designs", dict)
    if (key := (*varying.values(), *unusable.items(), folds, split)) not in recent:
        facts = {
            "unusable": unusable,
            "on_woe": True,
            "folds": folds,
            "freedom": {name: each.freedom for name, each in varying.items()},
        }
        recent[key] = Design.of_terms(
            sample, {name: [woe_term(each)] for name, each in varying.items()}, folds or split, **facts
        )
    for old in list(recent)[:-_DESIGNS_KEPT]:
        if old != key:
            del recent[old]
    return recent[key]
