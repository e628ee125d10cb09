"""LASSO: a logistic regression whose penalty sets weak coefficients to zero."""

import warnings
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import MAX_ROWS, Matrix
from scorecard_kit.selection.result import Selection, build_selection, figures_table

_PATH_STEPS = 25
_PATH_RANGE = 1e-3  # the smallest penalty over the largest
_MAX_NEWTON_STEPS = 100


def lasso(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    penalty: float | None = None,
    C: float | None = None,
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Fit a logistic regression with an L1 penalty, and keep the variables whose coefficient is not zero.

    It minimises mean log-loss + penalty * sum of |coefficient|, on standardised inputs.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        penalty: By default the largest whose cross-validated loss is within one standard error of the best.
        C: scikit-learn's way to give the penalty: 1 / (penalty * rows).
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with the size of the standardised `coefficient` as `statistic`, and the penalty that each
        `enters_at`. `details` has the coefficients by penalty in "path", the penalty used as the one cell of
        "chosen_penalty", and the cross-validation, if there was one, in "loss".

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.lasso(sample, variables=["age", "utilisation", "region"], penalty=0.02).selected
        ['utilisation', 'age']
    """
    check_number("penalty", penalty, 0, optional=True, exclusive=True)
    check_number("C", C, 0, optional=True, exclusive=True)
    if penalty and C:
        raise ScorecardError("penalty= and C= say the same thing. Give one of them.")
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    matrix = Matrix.of(inputs)

    chosen_penalty = 1 / (C * sample.rows) if C else penalty
    penalties = _penalties_to_try(matrix, chosen_penalty)
    slopes_by_penalty = _fit_path(matrix, penalties)[:, 1:]  # without the intercept
    path = pd.DataFrame(slopes_by_penalty, pd.Index(penalties, name="penalty"), matrix.terms)
    details = {"path": path}
    if chosen_penalty is None:
        chosen_penalty, details["loss"] = _cross_validate(matrix, penalties)
    details["chosen_penalty"] = pd.DataFrame({"penalty": [float(chosen_penalty)]})

    slopes = slopes_by_penalty[list(penalties).index(chosen_penalty)]
    sizes = matrix.coefficient_sizes(slopes)
    rows = {}
    reasons = dict(matrix.unusable)
    for name, columns in matrix.columns.items():
        enters_at = penalties[slopes_by_penalty[:, columns].any(axis=1)].max(initial=0)
        rows[name] = {"statistic": sizes[name], "coefficient": slopes[columns[0]], "enters_at": enters_at}
        reasons[name] = say("selection.lasso_kept", size=sizes[name]) if sizes[name] else say("selection.lasso_zero")
    order = sorted(rows, key=lambda name: (-round(sizes[name], 9), -rows[name]["enters_at"]))
    return build_selection(
        "lasso",
        inputs,
        figures_table(rows, ["statistic", "coefficient", "enters_at"]),
        order=order,
        selected=[name for name in order if sizes[name]],
        reasons=reasons,
        settings={"penalty": penalty, "C": C},
        note=say("selection.lasso_penalty", penalty=chosen_penalty),
        details=details,
    )


def _penalties_to_try(matrix: Matrix, given: float | None) -> np.ndarray:
    """A falling grid from the penalty at which every coefficient is still zero, with the given one in its place."""
    gradient_at_zero = (matrix.weight * matrix.bad) @ matrix.x / len(matrix.x)
    largest = float(np.abs(gradient_at_zero).max(initial=1e-9)) * (1 + 1e-9)
    grid = np.geomspace(largest, largest * _PATH_RANGE, _PATH_STEPS)
    return np.unique(np.append(grid, given or largest))[::-1]


def _cross_validate(matrix: Matrix, penalties: np.ndarray) -> tuple[float, pd.DataFrame]:
    """The largest penalty whose held-out loss is within one standard error of the best, and the loss at each."""
    by_fold = []
    for train, test in progress(list(matrix.splits()), "LASSO", "fold"):
        by_fold.append([_log_loss(test, params) for params in _fit_path(train, penalties)])
    losses = np.array(by_fold)
    mean_loss = losses.mean(axis=0)
    # Each fold is compared with itself at the best penalty, since folds differ far more than penalties do.
    excess = losses - losses[:, [mean_loss.argmin()]]
    std_error = excess.std(axis=0, ddof=1) / np.sqrt(len(losses))
    table = pd.DataFrame({"log_loss": mean_loss, "std_error": std_error}, pd.Index(penalties, name="penalty"))
    return float(penalties[np.argmax(excess.mean(axis=0) <= std_error)]), table


def _log_odds(matrix: Matrix, params: np.ndarray) -> np.ndarray:
    """Here and below, `params` is the intercept followed by the slopes."""
    return np.asarray(params[0] + matrix.x @ params[1:])


def _log_loss(matrix: Matrix, params: np.ndarray) -> float:
    log_odds = _log_odds(matrix, params)
    losses = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - matrix.bad * log_odds
    return float(matrix.weight @ losses / matrix.weight.sum())


def _penalised_loss(matrix: Matrix, params: np.ndarray, penalty: float) -> float:
    return _log_loss(matrix, params) + penalty * float(np.abs(params[1:]).sum())


def _fit_path(matrix: Matrix, penalties: np.ndarray) -> np.ndarray:
    """A row of intercept and slopes for each penalty. Each fit starts from the one before."""
    from scipy.special import logit

    weight = matrix.weight / matrix.weight.sum()
    params = np.zeros(1 + len(matrix.terms))
    params[0] = logit(weight @ matrix.bad)
    path = []
    for penalty in penalties:
        if matrix.terms:
            params = _fit(matrix, weight, penalty, params)
        path.append(params)
    return np.array(path)


def _fit(matrix: Matrix, weight: np.ndarray, penalty: float, params: np.ndarray) -> np.ndarray:
    """Newton's method from `params`, halving any step that would raise the loss."""
    for _ in range(_MAX_NEWTON_STEPS):
        step = _newton_step(matrix, weight, penalty, params)
        loss_to_beat = _penalised_loss(matrix, params, penalty) + 1e-12
        while _penalised_loss(matrix, params + step, penalty) > loss_to_beat:
            step /= 2
        params = params + step
        if np.abs(step).max() < 1e-3:  # the next would be about its square
            break
    return params


def _newton_step(matrix: Matrix, weight: np.ndarray, penalty: float, params: np.ndarray) -> np.ndarray:
    """The change in `params` that minimises the penalty plus the quadratic approximation to the log-loss.

    That is a least-squares LASSO. scikit-learn solves it many times faster than its logistic solvers would, and
    centring the columns keeps the intercept out of the penalty.
    """
    from scipy.special import expit

    x = matrix.x
    slopes = params[1:]
    risk = expit(_log_odds(matrix, params))
    variance = weight * np.maximum(risk * (1 - risk), 1e-6)
    residual = weight * (matrix.bad - risk)
    means = variance @ x / variance.sum()
    scaled = x - means
    scaled *= np.sqrt(variance)[:, None]
    gram = scaled.T @ scaled
    target = gram @ slopes + residual @ x - residual.sum() * means

    change = _least_squares_lasso(gram, target, penalty, slopes, matrix.negative_slopes_only) - slopes
    return np.array([residual.sum() / variance.sum() - means @ change, *change])


def _least_squares_lasso(
    gram: np.ndarray, target: np.ndarray, penalty: float, start: np.ndarray, negative_only: bool
) -> np.ndarray:
    """The slopes b that minimise b @ gram @ b / 2 - target @ b + penalty * sum of |b|."""
    from sklearn.linear_model import lasso_path

    # A square root of the Gram matrix stands in for the rows, so the cost does not grow with them.
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    roots = np.sqrt(np.maximum(eigenvalues, 1e-12))
    x = eigenvectors.T * roots[:, None]
    y = eigenvectors.T @ target / roots
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # where it has not converged, the next Newton step takes up what is left
        # scikit-learn can hold slopes positive but not negative, so it solves for their negatives.
        _, negated, _ = lasso_path(
            x, -y, alphas=[penalty / len(x)], coef_init=-start, positive=negative_only, tol=1e-10, precompute=False
        )
    slopes = -negated[:, 0]
    return np.where(np.abs(slopes) < 1e-7, 0.0, slopes)
