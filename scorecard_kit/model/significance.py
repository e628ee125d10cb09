"""Score and Wald tests for a variable, plain, robust or calibrated for out-of-fold WoE."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from scorecard_kit.binning.encoding import Encoding
from scorecard_kit.data.batch import combine, sum_by_customer
from scorecard_kit.model.columns import DesignBatch, Sums, Term
from scorecard_kit.model.derivatives import residuals, weighted_products
from scorecard_kit.model.design import Design, all_columns, blocks_of
from scorecard_kit.model.logit import LogitFit


class Evidence(NamedTuple):
    """`statistic` is a chi-square; on out-of-fold WoE it is a z, positive where the WoE points the right way."""

    statistic: float
    p_value: float
    df: int
    expected_sign: bool

    @property
    def sort_key(self) -> tuple[float, float]:
        """A sort key that puts the strongest first, even among p-values of 0. It is rounded so that copies tie."""
        return float(f"{self.p_value:.9g}"), -float(f"{self.statistic:.9g}")


def evidence(design: Design, variable: str, chi_square: float, df: int, expected_sign: bool) -> Evidence:
    from scipy.special import chdtrc

    chi_square = max(float(chi_square), 0.0)
    if design.folds is None:
        return Evidence(chi_square, float(chdtrc(df, chi_square)), df, expected_sign)
    z = math.sqrt(chi_square) * (1 if expected_sign else -1)
    return Evidence(
        z, out_of_fold_p_value(z, design.degrees_of_freedom[variable], design.folds.count), df, expected_sign
    )


@lru_cache(maxsize=4096)  # IV, KS and BSS/WSS each ask for the same
def out_of_fold_p_value(z: float, degrees_of_freedom: int, folds: int) -> float:
    """The chance of a z this large from the out-of-fold WoE of pure noise.

    Each pair of folds enters z twice, since each helps to make the other's WoE, so z is not normal. With d degrees
    of freedom and K folds it is (m A - B) / sqrt(m² A + B), where m = K - 1, A is chi-square on d (what the folds
    agree on) and B is chi-square on d m (what they differ on). The result is P(A > the A that gives z), averaged
    over B.
    """
    from scipy.special import chdtrc

    m = folds - 1
    b, weights = _chi_square_grid(degrees_of_freedom * m)
    # With u = sqrt(m² A + B), the formula for z is the quadratic u² - z m u - K B = 0.
    u = (z * m + np.sqrt((z * m) ** 2 + 4 * folds * b)) / 2
    a = np.maximum(u**2 - b, 0) / m**2
    return float(min(weights @ chdtrc(degrees_of_freedom, a), 1.0))


@cache
def _chi_square_grid(df: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights that average a function over a chi-square distribution."""
    from scipy.special import chdtri, ndtr

    normal = np.linspace(-6, 6, 121)
    density = np.exp(-(normal**2) / 2)
    return chdtri(df, ndtr(normal)), density / density.sum()


def wald_test(fit: LogitFit, variable: str) -> Evidence:
    """The test that the variable's coefficients in this fit are all zero."""
    positions = fit.positions(variable)
    params = fit.params[positions]
    chi_square = chi_square_of(params, fit.covariance[np.ix_(positions, positions)])
    return evidence(fit.design, variable, chi_square, len(positions), bool(params[0] < 0))


def chi_square_of(vector: np.ndarray, variance: np.ndarray) -> float:
    """v' V⁻¹ v, in which a direction without variance counts for nothing."""
    if len(vector) == 1:
        return float(vector[0] ** 2 / variance[0, 0]) if variance[0, 0] > 0 else 0.0
    return float(vector @ np.linalg.pinv(variance, hermitian=True) @ vector)


def score_tests(fit: LogitFit, variables: Sequence[str]) -> dict[str, Evidence]:
    """Rao's test for adding each variable to the fit, all from the one fit. Collinear variables are left out."""
    return score_tests_together([(fit, variables)])[0]


def score_tests_together(wanted: Sequence[tuple[LogitFit, Sequence[str]]]) -> list[dict[str, Evidence]]:
    """`score_tests` for several fits of one design, in the same passes over the rows."""
    design = wanted[0][0].design
    cached: dict[Hashable, dict[str, Evidence]] = design.cached("score tests", dict)
    keys = [_cache_key(fit, variables) for fit, variables in wanted]
    new = {key: _Entrants.of(*each) for key, each in zip(keys, wanted, strict=True) if key not in cached}
    cached.update({key: {} for key, entrants in new.items() if not entrants.columns})
    new = {key: entrants for key, entrants in new.items() if entrants.columns}
    if new:
        sums = design.summarise_together([entrants.plain_sums() for entrants in new.values()])
        all_scores = [_Scores.of(entrants, *each) for entrants, each in zip(new.values(), sums, strict=True)]
        robust = [None] * len(new)
        if design.robust:
            robust = design.summarise_together([scores.robust_sums() for scores in all_scores])
        cached.update({key: scores.tests(each) for key, scores, each in zip(new, all_scores, robust, strict=True)})
    return [cached[key] for key in keys]


def are_tested(fit: LogitFit, variables: Sequence[str]) -> bool:
    """Whether `score_tests` would need no pass."""
    cached: dict[Hashable, dict[str, Evidence]] = fit.design.cached("score tests", dict)
    return _cache_key(fit, variables) in cached


def _cache_key(fit: LogitFit, variables: Sequence[str]) -> Hashable:
    return frozenset(fit.used) if fit.design.is_large else tuple(fit.used), fit.firth, tuple(variables)


@dataclass(frozen=True, eq=False)
class _Entrants:
    """The candidates for entering one fit. In each batch the fit's columns come first, and then theirs."""

    fit: LogitFit
    columns: dict[str, list[int]]

    @classmethod
    def of(cls, fit: LogitFit, variables: Sequence[str]) -> "_Entrants":
        return cls(fit, fit.design.new_columns_of_each(variables, fit.used))

    @property
    def terms(self) -> Sequence[Term]:
        return self.fit.design.terms_of([*self.fit.used, *all_columns(self.columns)])

    @property
    def blocks(self) -> list[slice]:
        return list(blocks_of(self.columns).values())

    def plain_sums(self) -> Sums:
        return Sums(partial(_plain_sums, self.fit.params, self.blocks), self.terms)


def _plain_sums(
    params: np.ndarray, blocks: Sequence[slice], batch: DesignBatch
) -> tuple[np.ndarray, np.ndarray, Sequence[np.ndarray]]:
    in_model, outside = batch.x[:, : len(params)], batch.x[:, len(params) :]
    residual, variance = residuals(batch, in_model @ params)
    with_model = np.dot(outside.T, in_model * variance[:, None])
    return np.dot(residual, batch.x), with_model, _squares(outside, blocks, variance)


@dataclass(frozen=True, eq=False)
class _Scores:
    """`explained` is the regression of each candidate column on the fit's. Only what that leaves can add to the fit."""

    entrants: _Entrants
    explained: np.ndarray
    scores: np.ndarray
    classical_variances: list[np.ndarray]

    @classmethod
    def of(
        cls, entrants: _Entrants, gradient: np.ndarray, with_model: np.ndarray, own_information: Sequence[np.ndarray]
    ) -> "_Scores":
        size = len(entrants.fit.params)
        explained = np.linalg.solve(entrants.fit.information, with_model.T)
        variances = [
            own - with_model[block] @ explained[:, block]
            for own, block in zip(own_information, entrants.blocks, strict=True)
        ]
        return cls(entrants, explained, gradient[size:] - gradient[:size] @ explained, variances)

    def robust_sums(self) -> Sums:
        entrants = self.entrants
        return Sums(partial(_robust_sums, entrants.fit.params, entrants.blocks, self.explained), entrants.terms)

    def tests(self, robust_sums: "_RobustSums | None") -> dict[str, Evidence]:
        fit, blocks = self.entrants.fit, self.entrants.blocks
        robust_variances = robust_sums and _robust_variances(robust_sums)
        tests = {}
        for number, (name, columns) in enumerate(self.entrants.columns.items()):
            score, classical_variance = self.scores[blocks[number]], self.classical_variances[number]
            variances = robust_variances[number] if robust_variances else [classical_variance]
            chi_square = min(chi_square_of(score, variance) for variance in variances)
            tests[name] = evidence(fit.design, name, chi_square, len(columns), bool(score[0] < 0))
            if len(columns) == 1 and classical_variance[0, 0] > 0:
                slope = score[0] / classical_variance[0, 0]
                fit.next_steps[columns[0]] = np.append(
                    fit.params - self.explained[:, blocks[number].start] * slope, slope
                )
        return tests


def _squares(x: np.ndarray, blocks: Sequence[slice], weight: np.ndarray | None = None) -> Any:
    """Each variable's own block of x' W x: in a list, or along the first axis of an array."""
    weight = np.ones(len(x)) if weight is None else weight
    if len(blocks) == x.shape[1]:  # one column each, as on WoE
        return np.dot(weight, np.square(x))[:, None, None]
    return [weighted_products(x[:, block], weight) for block in blocks]


@dataclass(frozen=True, eq=False)
class _RobustSums:
    """Sums of squares, which add over batches. The lists have a matrix for each candidate.

    A figure "by customer" adds up each customer's rows before it squares them. "Observed" figures are of the
    residuals, and "expected" ones of the standard deviation that the fit gives each residual.
    """

    sandwich: list[np.ndarray]
    expected_score_by_customer: list[np.ndarray]
    expected_score_by_row: list[np.ndarray]
    observed_by_row: float
    expected_by_row: float
    observed_by_customer: float
    expected_by_customer: float

    def __add__(self, other: "_RobustSums") -> "_RobustSums":
        return _RobustSums(**combine(vars(self), vars(other)))


def _robust_variances(sums: _RobustSums) -> list[list[np.ndarray]]:
    """Two estimates of each score's variance under weights or repeated customers; the test takes the larger.

    The sandwich is right in large samples but far too small for a bin that happens to have no bads. The pooled
    estimate, which spreads the residual variance over all rows, has no such blind spot.
    """
    dispersion = sums.observed_by_row / sums.expected_by_row
    # The correlation between a customer's residuals comes from the products of the pairs of their rows.
    observed_pairs = sums.observed_by_customer - sums.observed_by_row
    expected_pairs = sums.expected_by_customer - sums.expected_by_row
    correlation = np.clip(observed_pairs / (dispersion * expected_pairs), 0, 1) if expected_pairs > 1e-9 else 0.0
    return [
        [sandwich, dispersion * (correlation * by_customer + (1 - correlation) * by_row)]
        for sandwich, by_customer, by_row in zip(
            sums.sandwich, sums.expected_score_by_customer, sums.expected_score_by_row, strict=True
        )
    ]


def _robust_sums(params: np.ndarray, blocks: Sequence[slice], explained: np.ndarray, batch: DesignBatch) -> _RobustSums:
    in_model, outside = batch.x[:, : len(params)], batch.x[:, len(params) :]
    residual, variance = residuals(batch, in_model @ params)
    deviation = np.sqrt(variance)
    unexplained = outside - np.dot(explained.T, in_model.T).T
    by_row = _squares(unexplained, blocks, variance)
    if batch.customer is None:
        by_customer, sandwich = by_row, _squares(unexplained, blocks, residual**2)
    else:
        by_customer = _squares(sum_by_customer(unexplained * deviation[:, None], batch.customer), blocks)
        sandwich = _squares(sum_by_customer(unexplained * residual[:, None], batch.customer), blocks)
    customer_residual = sum_by_customer(residual, batch.customer)
    customer_deviation = sum_by_customer(deviation, batch.customer)
    return _RobustSums(
        sandwich=sandwich,
        expected_score_by_customer=by_customer,
        expected_score_by_row=by_row,
        observed_by_row=residual @ residual,
        expected_by_row=deviation @ deviation,
        observed_by_customer=customer_residual @ customer_residual,
        expected_by_customer=customer_deviation @ customer_deviation,
    )


def p_value_from_counts(encoding: Encoding, weighted: bool) -> float:
    """The p-value of `score_tests` for one WoE alone, from its counts. It does not hold if customers repeat."""
    from scipy.special import chdtrc

    counts = encoding.counts
    bad_rate = float(counts.total.bad_rate)
    centred_woe = encoding.woe - counts.share @ encoding.woe
    squared_residuals = counts.good_squares * bad_rate**2 + counts.bad_squares * (1 - bad_rate) ** 2
    variance = squared_residuals.sum() * (counts.share @ centred_woe**2)
    if weighted:
        variance = max(variance, squared_residuals @ centred_woe**2)
    z = -float(counts.bads @ centred_woe) / math.sqrt(variance)
    if encoding.partition:
        return out_of_fold_p_value(z, encoding.degrees_of_freedom, encoding.folds)
    return float(chdtrc(1, z**2))
