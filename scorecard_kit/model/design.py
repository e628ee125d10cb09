"""The columns that a logistic regression sees: WoE, or raw values with indicators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import Folds, encode, fold_of_rows
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.progress import progress
from scorecard_kit.data.batch import sum_by_customer
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.model.raw_terms import Term, raw_terms

_COLLINEAR = 1e-10  # the share of a column's variance that the others must leave unexplained


@dataclass(frozen=True, eq=False)
class DesignBatch:
    x: np.ndarray
    bad: np.ndarray  # 0.0 or 1.0
    weight: np.ndarray  # with a mean of 1 over the whole sample
    customer: np.ndarray | None

    def with_intercept(self, columns: Sequence[int]) -> "DesignBatch":
        x = np.ones((len(self.bad), len(columns) + 1), order="F")
        for place, column in enumerate(columns, start=1):
            x[:, place] = self.x[:, column]
        return DesignBatch(x, self.bad, self.weight, self.customer)


@dataclass(frozen=True, eq=False)
class Design:
    """Columns for some variables. Raw columns are held standardised, as (value - centre) / scale."""

    batches: tuple[DesignBatch, ...]
    terms: list[str]
    centre: np.ndarray
    scale: np.ndarray
    columns: Mapping[str, list[int]]  # by variable
    unusable: Mapping[str, str]  # the variables without columns, and why
    robust: bool  # weights differ or customers repeat, so variances must be sandwiches
    on_woe: bool = False
    folds: Folds | None = None
    fold_of_rows: Sequence[np.ndarray] = ()  # by batch
    freedom: Mapping[str, int] = field(default_factory=dict)  # of each variable's WoE

    @classmethod
    def of_terms(cls, sample: Sample, by_variable: Mapping[str, list[Term]]) -> "Design":
        terms = [term for own in by_variable.values() for term in own]
        numbers = iter(range(len(terms)))
        batches = []
        for number, batch in enumerate(sample.batches()):
            x = np.empty((len(batch.bad), len(terms)), order="F")
            for place, term in enumerate(terms):
                x[:, place] = (term.values(number) - term.centre) / term.scale
            batches.append(DesignBatch(x, batch.bad.astype(float), sample.relative_weights(batch), batch.customer))
        return cls(
            batches=tuple(batches),
            terms=[term.name for term in terms],
            centre=np.array([term.centre for term in terms]),
            scale=np.array([term.scale for term in terms]),
            columns={variable: [next(numbers) for _ in own] for variable, own in by_variable.items()},
            unusable={},
            robust=sample.needs_robust_tests,
        )

    @classmethod
    def of_columns(cls, sample: Sample, columns: Mapping[str, np.ndarray]) -> "Design":
        """From columns that vary and have a value for every row of a sample in memory."""

        def term(name: str, values: np.ndarray) -> Term:
            return Term(name, lambda _: values, float(values.mean()), float(values.std()))

        return cls.of_terms(sample, {name: [term(name, values)] for name, values in columns.items()})

    @cached_property
    def rows(self) -> int:
        return sum(len(batch.bad) for batch in self.batches)

    @cached_property
    def bad_rate(self) -> float:
        return float(sum(batch.weight @ batch.bad for batch in self.batches) / self.rows)

    @cached_property
    def repetition(self) -> float:
        """How many rows carry the information of one independent row; 1 unless customers repeat."""
        residuals = [(batch.weight * (batch.bad - self.bad_rate), batch.customer) for batch in self.batches]
        by_customer = sum((sum_by_customer(residual, customer) ** 2).sum() for residual, customer in residuals)
        return max(float(by_customer / sum((residual**2).sum() for residual, _ in residuals)), 1.0)

    @cached_property
    def correlation(self) -> np.ndarray:
        """Weighted Pearson correlations between the columns."""
        mean = sum(batch.weight @ batch.x for batch in self.batches) / self.rows
        products = np.zeros((len(self.terms),) * 2)
        for batch in self.batches:
            for start in range(0, len(batch.bad), 50_000):  # in slices, so that no second matrix is held
                rows = slice(start, start + 50_000)
                centred = (batch.x[rows] - mean) * np.sqrt(batch.weight[rows, None])
                products += centred.T @ centred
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
        return sample.candidates([name for name in [*binning.variables, *binning.skipped] if name not in sample.roles])
    names = sample.candidates(variables)
    for name in names:
        if name not in binning and name not in binning.skipped:
            raise ScorecardError(f"{name!r} is not in the binning. Bin it with fit_binning, or leave it out.")
    return names


def build_design(
    sample: Sample, binning: Binning | None, variables: Sequence[str], folds: Folds | None = None
) -> Design:
    """WoE columns with a binning, out of fold with `folds` too; raw columns without."""
    terms, unusable, freedom = {}, {}, {}
    for name in progress(variables, "Cross-fitting" if folds else "Preparing"):
        if binning is None:
            own, reason = raw_terms(sample, name)
        else:
            own, reason, freedom[name] = _woe_terms(sample, binning, name, folds)
        if own:
            terms[name] = own
        else:
            unusable[name] = reason
    design = Design.of_terms(sample, terms)
    design = replace(design, unusable=unusable, on_woe=binning is not None, freedom=freedom)
    return replace(design, folds=folds, fold_of_rows=fold_of_rows(sample, folds)) if folds else design


def _woe_terms(sample: Sample, binning: Binning, name: str, folds: Folds | None) -> tuple[list[Term], str, int]:
    if name in binning.skipped:
        return [], binning.skipped[name], 0
    for encoding in (encode(sample, binning[name]), encode(sample, binning[name], folds)):
        if np.ptp(encoding.woe[encoding.counts.rows > 0]) < 1e-12:
            return [], binning[name].note or "Its WoE is the same for every row.", 0
    return [Term(name, encoding.column)], "", encoding.freedom
