"""The columns that a logistic regression sees: WoE, or raw values with indicators."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

from scorecard_kit.binning.encoding import Folds
from scorecard_kit.core.threads import collected_in_parallel
from scorecard_kit.core.wording import say
from scorecard_kit.data.batch import Gathered, Summary, combined, sum_by_customer
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.columns import Columns, DesignBatch, Sums, Term, placed
from scorecard_kit.model.derivatives import Ranking, weighted_products
from scorecard_kit.model.known_fits import KnownFits

_COLLINEAR = 1e-10  # the share of a column's variance that the others must leave unexplained
MOST_CELLS_KEPT = 5_000_000  # of a matrix that is built once for many passes
LARGE = 100_000  # rows, from which passes are worth saving

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Design:
    """Columns for some variables. Raw columns are held standardised, as (value - centre) / scale."""

    stored: Columns
    definitions: list[Term]
    columns: Mapping[str, list[int]]  # by variable: the numbers of its columns
    rows: int
    scarcer_rows: int  # the bads, or the goods if they are fewer
    bad_rate: float
    robust: bool  # weights differ or customers repeat, so variances must be sandwiches
    repeats: bool  # some customer has several rows
    is_large: bool
    known: KnownFits | None  # of a large sample
    matrices: dict[Hashable, list[DesignBatch]]  # of a small sample's last two designs, shared by them all
    unusable: Mapping[str, str]  # the variables without columns, and why
    on_woe: bool
    folds: Folds | None  # set where the WoE is out of fold
    degrees_of_freedom: Mapping[str, int]  # the degrees of freedom of each variable's WoE
    _cache: dict[Hashable, object] = field(default_factory=dict)

    @classmethod
    def of_terms(
        cls,
        sample: Sample,
        by_variable: Mapping[str, list[Term]],
        split: Folds | None = None,
        *,
        unusable: Mapping[str, str] | None = None,
        on_woe: bool = False,
        folds: Folds | None = None,
        degrees_of_freedom: Mapping[str, int] | None = None,
        reads_any_rows: bool = True,
    ) -> "Design":
        """`split` gives each row a fold, whether or not the terms are out of fold.

        `reads_any_rows` says that the terms can be read from a draw of the sample too.
        """
        has_draw = is_large(sample) and reads_any_rows
        all_terms: list[Term] = []
        columns = {}
        for variable, terms in by_variable.items():
            columns[variable] = list(range(len(all_terms), len(all_terms) + len(terms)))
            all_terms += terms
        return cls(
            stored=Columns.of(sample, all_terms, sample.folds(split.count, split.seed) if split else None),
            definitions=all_terms,
            columns=columns,
            rows=sample.rows,
            scarcer_rows=min(sample.bads, sample.rows - sample.bads),
            bad_rate=sample.bad_rate,
            robust=sample.needs_robust_tests,
            repeats=sample.customers < sample.rows,
            is_large=is_large(sample),
            known=sample.cached("known fits", lambda: KnownFits(sample)) if has_draw else None,
            matrices=sample.cached("matrices", dict),
            unusable=unusable or {},
            on_woe=on_woe,
            folds=folds,
            degrees_of_freedom=degrees_of_freedom or {},
        )

    @classmethod
    def of_arrays(cls, sample: Sample, variable: str, arrays: Sequence[np.ndarray]) -> "Design":
        """One variable, from columns that vary and have a value for every row of a sample in memory."""

        def term(values: np.ndarray) -> Term:
            return Term(
                name=variable,
                key=object(),
                source=sample.target,
                read=lambda batch, fold: (values - values.mean()) / values.std(),
            )

        return cls.of_terms(sample, {variable: list(map(term, arrays))}, reads_any_rows=False)

    @property
    def terms(self) -> list[str]:
        return [term.name for term in self.definitions]

    @property
    def fold_count(self) -> int:
        return self.folds.count if self.folds else 1

    def cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Stepwise runs ask for the same fits and tests, so those are kept with the design."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(Result, self._cache[key])

    def forget(self) -> None:
        """The cached fits refer to the design, and that cycle would hold its rows until the next full collection."""
        self._cache.clear()

    def summarise(self, summary: Callable[[DesignBatch], Summary], columns: Sequence[int]) -> Summary:
        """One pass over the intercept and these columns. Spark is sent `summary`, so it must not refer to a design."""
        return cast(Summary, self._one_pass([Sums(summary, self.terms_of(columns))])[0])

    def _one_pass(self, wanted: Sequence[Sums]) -> list[Any]:
        if self.is_large or self.rows * len(self.definitions) > MOST_CELLS_KEPT:
            return self.stored.summarise_together(wanted)
        summaries = placed(wanted, self.definitions)

        def summarise_slice(batch: DesignBatch) -> list[Any]:
            return [summary(batch.with_columns(columns)) for summary, columns in summaries]

        return cast(list[Any], collected_in_parallel(combined, summarise_slice, self._slices(), self.rows))

    def _slices(self) -> list[DesignBatch]:
        """Copying a column of these is several times faster than looking up its values again."""
        key = tuple(self.definitions)
        if key not in self.matrices:
            for old_key in list(self.matrices)[:-1]:
                del self.matrices[old_key]
            self.matrices[key] = self.stored.summarise(lambda batch: Gathered([batch]), self.definitions).parts
        return self.matrices[key]

    def summarise_together(self, wanted: Sequence[Sums], with_moments: bool = False) -> list[Any]:
        """In one pass. `with_moments` has it find those too, if it reads every column anyway."""
        reads_all = with_moments and any(len(sums.terms) == len(self.definitions) for sums in wanted)
        if self.known is None or not reads_all or self.known.moments_of(self.definitions) is not None:
            return self._one_pass(wanted)
        *sums, products = self.stored.summarise_together([*wanted, Sums(_products, self.definitions)])
        self.known.keep_moments(self.definitions, products / self.rows)
        return sums

    def terms_of(self, columns: Sequence[int]) -> tuple[Term, ...]:
        return tuple(self.definitions[column] for column in columns)

    def drawn(self, terms: Sequence[Term]) -> DesignBatch:
        """A few thousand rows of a large sample, which stand for all."""
        assert self.known is not None
        return self.known.drawn(terms, self.stored.partition)

    def negligible_step(self, needs_variances: bool = True) -> float:
        """A change of the coefficients so small that it needs no further pass over the rows.

        It leaves them off by about its square, their variances by about itself, and the likelihood by its cube.
        """
        if self.rows <= LARGE:
            return 1e-10 if needs_variances else 1e-5
        if not needs_variances:
            return 1e-3
        return 1e-4 if self.folds else 1e-5  # out of fold, only p-values are printed

    @property
    def ranker(self) -> Callable[[DesignBatch, np.ndarray], Ranking]:
        """Ranks a batch by its log-odds. On a large sample every pass does so, which spares Gini one of its own."""
        return partial(Ranking.of, folds=self.fold_count, exact=self.rows <= LARGE)

    @cached_property
    def repetition(self) -> float:
        """How many rows carry the information of one independent row; 1 unless customers repeat."""
        if not self.repeats:
            return 1.0
        bad_rate = self.bad_rate

        def squared_residuals(batch: DesignBatch) -> np.ndarray:
            residual = batch.weight * (batch.bad - bad_rate)
            return np.array([(sum_by_customer(residual, batch.customer) ** 2).sum(), (residual**2).sum()])

        by_customer, by_row = self.summarise(squared_residuals, [])
        return max(float(by_customer / by_row), 1.0)

    @cached_property
    def moments(self) -> np.ndarray:
        """The weighted mean product of each pair of columns, the intercept first."""
        moments = self.known.moments_of(self.definitions) if self.known else None
        if moments is None:
            moments = self.summarise(_products, range(len(self.definitions))) / self.rows
            if self.known:
                self.known.keep_moments(self.definitions, moments)
        return moments

    @cached_property
    def correlation(self) -> np.ndarray:
        """Weighted Pearson correlations between the columns."""
        mean = self.moments[0, 1:] / self.moments[0, 0]
        covariance = self.moments[1:, 1:] / self.moments[0, 0] - np.outer(mean, mean)
        deviation = np.sqrt(np.diag(covariance))
        correlation: np.ndarray = np.clip(covariance / np.outer(deviation, deviation), -1, 1)
        return correlation

    def new_columns(self, variable: str, beside: Sequence[int]) -> list[int]:
        """The variable's columns that are not combinations of `beside` and of each other."""
        new: list[int] = []
        for column in self.columns[variable]:
            others = [*beside, *new]
            with_others = self.correlation[others, column]
            r_squared = with_others @ np.linalg.solve(self.correlation[np.ix_(others, others)], with_others)
            if 1 - r_squared > _COLLINEAR:
                new.append(column)
        return new

    def new_columns_of_each(self, variables: Sequence[str], beside: Sequence[int]) -> dict[str, list[int]]:
        """`new_columns` of each variable that has any. One solve settles all those that have a single column."""
        r_squared = np.zeros(len(self.definitions))
        if beside:  # the correlations take time in the square of the columns, so they are not asked for in vain
            with_others = self.correlation[list(beside)]
            r_squared = (with_others * np.linalg.solve(with_others[:, list(beside)], with_others)).sum(axis=0)
        found = {}
        for name in variables:
            columns = self.columns[name]
            if len(columns) > 1:
                found[name] = self.new_columns(name, beside)
            elif 1 - r_squared[columns[0]] > _COLLINEAR:
                found[name] = columns
        return {name: columns for name, columns in found.items() if columns}

    def independent_columns(self, variables: Sequence[str]) -> dict[str, list[int]]:
        """For each variable in turn, the columns that add something. A collinear variable has none."""
        if self._are_independent([column for variable in variables for column in self.columns[variable]]):
            return {variable: self.columns[variable] for variable in variables}
        independent: dict[str, list[int]] = {}
        for variable in variables:
            independent[variable] = self.new_columns(variable, all_columns(independent))
        return independent

    def _are_independent(self, columns: list[int]) -> bool:
        """The usual case, which one factorisation settles."""
        if not columns:
            return True
        try:
            pivots = np.diag(np.linalg.cholesky(self.correlation[np.ix_(columns, columns)])) ** 2
        except np.linalg.LinAlgError:
            return False
        return bool((pivots > _COLLINEAR).all())

    def collinear_reason(self, variable: str, others: Sequence[str]) -> str:
        """Why a collinear variable is left out, naming the one of `others` that it is most correlated with."""

        def correlation_with(other: str) -> float:
            return float(np.abs(self.correlation[np.ix_(self.columns[variable], self.columns[other])]).max())

        partner = max(others, key=correlation_with)
        if self.new_columns(variable, self.independent_columns([partner])[partner]):
            return say("model.collinear_with_several", variable=partner)
        return say("model.collinear_with_one", variable=partner)

    def vif(self, columns: Mapping[str, list[int]]) -> dict[str, float]:
        """Variance inflation by variable: 1 / (1 - R²), and for several columns the generalised VIF per column."""
        used = all_columns(columns)
        correlation = self.correlation[np.ix_(used, used)]
        inverse = np.linalg.inv(correlation)
        inflation = {}
        for variable, block in blocks_of(columns).items():
            generalised = np.linalg.det(correlation[block, block] @ inverse[block, block])
            inflation[variable] = float(generalised ** (1 / len(columns[variable])))
        return inflation


def _products(batch: DesignBatch) -> np.ndarray:
    return weighted_products(batch.x, batch.weight)


def all_columns(by_variable: Mapping[str, list[int]]) -> list[int]:
    return [column for columns in by_variable.values() for column in columns]


def blocks_of(by_variable: Mapping[str, list[int]]) -> dict[str, slice]:
    """Where each variable's columns stand in `all_columns`."""
    blocks = {}
    start = 0
    for variable, columns in by_variable.items():
        blocks[variable] = slice(start, start + len(columns))
        start += len(columns)
    return blocks


def is_large(sample: Sample) -> bool:
    return sample.rows > LARGE or sample.streamed_from is not None
