"""Score and Wald tests for a variable, plain, robust or calibrated for out-of-fold WoE."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scorecard_kit.binning.cross_fit import Encoding
from scorecard_kit.data.batch import sum_by_customer
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import residuals
from scorecard_kit.model.design import Design
from scorecard_kit.model.logit import LogitFit


class Evidence(NamedTuple):
    """`statistic` is a chi-square; on out-of-fold WoE it is a z, positive where the WoE points the right way."""

    statistic: float
    p_value: float
    df: int
    expected_sign: bool

    @property
    def weakness(self) -> tuple[float, float]:
        """Sorts the strongest first, also where p-values have run out of digits. Copies tie."""
        return float(f"{self.p_value:.9g}"), -float(f"{self.statistic:.9g}")


def evidence(design: Design, variable: str, chi_square: float, df: int, expected_sign: bool) -> Evidence:
    from scipy.special import chdtrc

    chi_square = max(float(chi_square), 0.0)
    if design.folds is None:
        return Evidence(chi_square, float(chdtrc(df, chi_square)), df, expected_sign)
    z = math.sqrt(chi_square) * (1 if expected_sign else -1)
    return Evidence(z, out_of_fold_p_value(z, design.freedom[variable], design.folds.count), df, expected_sign)


def out_of_fold_p_value(z: float, freedom: int, folds: int) -> float:
    """The chance of a z this large from the out-of-fold WoE of pure noise.

    Each pair of folds enters z twice, once as teacher and once as pupil, so z is not normal. With d free bad
    rates and K folds it is (m A - B) / sqrt(m² A + B), where m = K - 1, A is chi-square on d (what the folds
    agree on) and B is chi-square on d m (what they differ on). This is P(A > the A that gives z), over B.
    """
    from scipy.special import chdtrc

    m, (differ, weights) = folds - 1, _chi_square_grid(freedom * (folds - 1))
    # With u = sqrt(m² A + B), the formula for z is the quadratic u² - z m u - K B = 0.
    u = (z * m + np.sqrt((z * m) ** 2 + 4 * folds * differ)) / 2
    return float(min(weights @ chdtrc(freedom, np.maximum(u**2 - differ, 0) / m**2), 1.0))


@cache
def _chi_square_grid(df: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights that average a function over a chi-square distribution."""
    from scipy.special import chdtri, ndtr

    normal = np.linspace(-6, 6, 121)
    density = np.exp(-(normal**2) / 2)
    return chdtri(df, ndtr(normal)), density / density.sum()


def wald_test(fit: LogitFit, variable: str) -> Evidence:
    own = fit.positions(variable)
    params, covariance = fit.params[own], fit.covariance[np.ix_(own, own)]
    return evidence(fit.design, variable, _quadratic(params, covariance), len(own), bool(params[0] < 0))


def _quadratic(vector: np.ndarray, variance: np.ndarray) -> float:
    if len(vector) == 1:
        return float(vector[0] ** 2 / variance[0, 0]) if variance[0, 0] > 0 else 0.0
    return float(vector @ np.linalg.pinv(variance, hermitian=True) @ vector)


def score_tests(fit: LogitFit, variables: Sequence[str]) -> dict[str, Evidence]:
    """Rao's test for adding each variable to the fit, all from the one fit. Collinear variables are left out."""
    if (key := ("tests", tuple(fit.used), fit.firth, tuple(variables))) not in fit.design.known:
        fit.design.known[key] = _score_tests(fit, variables)
    return fit.design.known[key]


def _score_tests(fit: LogitFit, variables: Sequence[str]) -> dict[str, Evidence]:
    design, params, size = fit.design, fit.params, len(fit.params)
    columns = {name: own for name in variables if (own := design.new_columns(name, fit.used))}
    if not columns:
        return {}
    ends = np.cumsum([len(own) for own in columns.values()]).tolist()
    blocks, read = (
        list(map(slice, [0, *ends], ends)),
        [*fit.used, *(column for own in columns.values() for column in own)],
    )

    def products(batch: DesignBatch) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """One product gives every column's score and its overlap with the model."""
        residual, variance = residuals(batch, batch.x[:, :size] @ params)
        weighted = batch.x[:, size:] * variance[:, None]
        return residual @ batch.x, weighted.T @ batch.x[:, :size], _squares(batch.x[:, size:], blocks, weighted)

    gradient, overlap, own_squares = design.summarise(products, read)
    explained = np.linalg.solve(fit.information, overlap.T)
    scores = gradient[size:] - gradient[:size] @ explained
    classical = [
        square - overlap[block] @ explained[:, block] for square, block in zip(own_squares, blocks, strict=True)
    ]
    variances = _robust_variances(fit, read, blocks, explained) if design.robust else [(each,) for each in classical]

    tests = {}
    for (name, own), block, plain, estimates in zip(columns.items(), blocks, classical, variances, strict=True):
        chi_square = min(_quadratic(scores[block], variance) for variance in estimates)
        tests[name] = evidence(design, name, chi_square, len(own), bool(scores[block][0] < 0))
        if len(own) == 1 and plain[0, 0] > 0:
            slope = scores[block][0] / plain[0, 0]
            fit.next_steps[own[0]] = np.append(params - explained[:, block.start] * slope, slope)
    return tests


def _squares(x: np.ndarray, blocks: Sequence[slice], other: np.ndarray | None = None) -> list[np.ndarray]:
    """Each variable's own block of x' x, or of x' other."""
    other = x if other is None else other
    if len(blocks) == x.shape[1]:
        return list(np.einsum("ij,ij->j", x, other)[:, None, None])
    return [x[:, block].T @ other[:, block] for block in blocks]


def _robust_variances(
    fit: LogitFit, read: Sequence[int], blocks: Sequence[slice], explained: np.ndarray
) -> list[tuple[np.ndarray, ...]]:
    """Two estimates of each score's variance under weights or repeated customers; the test takes the larger.

    The sandwich is right in large samples but far too small for a bin that happens to have no bads. The pooled
    estimate, which spreads the residual variance over all rows, has no such blind spot.
    """
    params, size = fit.params, len(fit.params)

    def sums(batch: DesignBatch) -> tuple[Any, ...]:
        residual, variance = residuals(batch, batch.x[:, :size] @ params)
        unexplained, spread = batch.x[:, size:] - (explained.T @ batch.x[:, :size].T).T, np.sqrt(variance)
        by_row, grouped = (
            unexplained * spread[:, None],
            [sum_by_customer(part, batch.customer) for part in (residual, spread)],
        )
        apart = _squares(by_row, blocks)
        return (
            _squares(sum_by_customer(unexplained * residual[:, None], batch.customer), blocks),
            apart if batch.customer is None else _squares(sum_by_customer(by_row, batch.customer), blocks),
            apart,
            np.array([part @ part for part in (residual, spread, *grouped)]),
        )

    *by_variable, moments = fit.design.summarise(sums, read)
    dispersion, pairs = moments[0] / moments[1], moments[3] - moments[1]
    within_customer = np.clip((moments[2] - moments[0]) / (dispersion * pairs), 0, 1) if pairs > 1e-9 else 0.0
    return [
        (sandwich, dispersion * (within_customer * together + (1 - within_customer) * apart))
        for sandwich, together, apart in zip(*by_variable, strict=True)
    ]


def lone_p_value(encoding: Encoding, weighted: bool) -> float:
    """`score_tests` for a WoE by itself, which its counts settle without a pass unless customers repeat."""
    from scipy.special import chdtrc

    counts, rate = encoding.counts, float(encoding.counts.total.bad_rate)
    centred, squared_residuals = (
        encoding.woe - counts.share @ encoding.woe,
        counts.sums[4] * rate**2 + counts.sums[5] * (1 - rate) ** 2,
    )
    variance = squared_residuals.sum() * (counts.share @ centred**2)
    if weighted:
        variance = max(variance, squared_residuals @ centred**2)
    z = -float(counts.bads @ centred) / math.sqrt(variance)
    return out_of_fold_p_value(z, encoding.freedom, encoding.folds) if encoding.partition else float(chdtrc(1, z**2))
