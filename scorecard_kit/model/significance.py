"""Score and Wald tests for a variable, plain, robust or calibrated for out-of-fold WoE."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scorecard_kit.data.batch import sum_by_customer
from scorecard_kit.model.design import Design, DesignBatch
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
    from scorecard_kit.model.likelihood import residuals

    design = fit.design
    columns = {name: own for name in variables if (own := design.new_columns(name, fit.used))}
    fitted = [(batch, *residuals(batch, batch.x @ fit.params)) for batch in fit.batches()]

    # One product gives every column's score and its overlap with the model.
    products: Any = sum(
        whole.x.T @ np.column_stack([residual, batch.x * variance[:, None]])
        for whole, (batch, residual, variance) in zip(design.batches, fitted, strict=True)
    )
    overlap = products[:, 1:]
    explained = np.linalg.solve(fit.information, overlap.T)
    scores = products[:, 0] - sum(residual @ batch.x for batch, residual, _ in fitted) @ explained

    tests = {}
    for name, own in columns.items():
        if design.robust:
            variances = _robust_variances(design, fitted, own, explained[:, own])
        else:
            parts = ((whole.x[:, own], v) for whole, (_, _, v) in zip(design.batches, fitted, strict=True))
            variances = (sum(x.T @ (x * v[:, None]) for x, v in parts) - overlap[own] @ explained[:, own],)
        chi_square = min(_quadratic(scores[own], variance) for variance in variances)
        tests[name] = evidence(design, name, chi_square, len(own), bool(scores[own[0]] < 0))
    return tests


def _robust_variances(
    design: Design, fitted: list[tuple[DesignBatch, np.ndarray, np.ndarray]], own: list[int], explained: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Two estimates of the score's variance under weights or repeated customers; the test takes the larger.

    The sandwich is right in large samples but far too small for a bin that happens to have no bads. The pooled
    estimate, which spreads the residual variance over all rows, has no such blind spot.
    """
    sandwich, together, apart = (np.zeros((len(own),) * 2) for _ in range(3))
    moments = np.zeros(4)
    for whole, (batch, residual, variance) in zip(design.batches, fitted, strict=True):
        unexplained, spread = whole.x[:, own] - batch.x @ explained, np.sqrt(variance)
        observed = sum_by_customer(unexplained * residual[:, None], batch.customer)
        by_row = unexplained * spread[:, None]
        by_customer = sum_by_customer(by_row, batch.customer)
        sandwich += observed.T @ observed
        together += by_customer.T @ by_customer
        apart += by_row.T @ by_row
        grouped = (sum_by_customer(part, batch.customer) for part in (residual, spread))
        moments += [part @ part for part in (residual, spread, *grouped)]
    dispersion, pairs = moments[0] / moments[1], moments[3] - moments[1]
    within_customer = np.clip((moments[2] - moments[0]) / (dispersion * pairs), 0, 1) if pairs > 1e-9 else 0.0
    return sandwich, dispersion * (within_customer * together + (1 - within_customer) * apart)
