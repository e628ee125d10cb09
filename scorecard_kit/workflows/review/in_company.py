"""What a variable adds beside the others, whatever it shows alone.

A credit limit may say nothing until the balance is known. Its WoE is then flat or points the wrong way, so this looks
at classes that were made without the outcome.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.core.counts import count_by_value, gini_within
from scorecard_kit.data.batch import Batch, sum_by_customer
from scorecard_kit.data.sample import Sample

_FOLDS, _MOST_STEPS = 5, 25
_RIDGE = 0.1  # keeps a class of one outcome finite


def company_table(
    sample: Sample, binning: Binning, names: Sequence[str], company: Sequence[str], seed: int
) -> pd.DataFrame:
    """By variable: the out-of-fold Gini that its classes add to the WoE of the company, and the score test of them."""
    sample = sample.drawn()
    rows = sample.in_memory()
    weight, fold = sample.relative_weights(rows), sample.folds(_FOLDS, seed).part_of(rows)
    woe = {name: binning[name].woe_of(rows.frame) for name in company}
    figures = {}
    for name in names:
        others = np.column_stack([np.ones(len(rows)), *(woe[other] for other in company if other != name)])
        assigned = plain_bins(sample, name).assign(rows.column(name))
        classes = (assigned[:, None] == np.unique(assigned)[1:]).astype(float)
        if others.shape[1] > 1 and classes.size:
            with_it = _out_of_fold_gini(np.hstack([others, classes]), rows.bad, weight, fold)
            gain = with_it - _out_of_fold_gini(others, rows.bad, weight, fold)
            figures[name] = gain, score_test(others, classes, rows, weight)
    return pd.DataFrame(list(figures.values()), list(figures), ["company_gain", "company_p_value"], dtype=float)


def _coefficients(columns: np.ndarray, bad: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """A logit by Newton's method. The first column is the intercept's."""
    penalty = _RIDGE * np.diag(np.arange(columns.shape[1]) > 0)
    coefficients = np.zeros(columns.shape[1])
    for _ in range(_MOST_STEPS):
        risk = expit(columns @ coefficients)
        gradient = columns.T @ (weight * (bad - risk)) - penalty @ coefficients
        step = np.linalg.lstsq((columns.T * (weight * risk * (1 - risk))) @ columns + penalty, gradient, rcond=None)[0]
        coefficients += step
        if np.abs(step).max() < 1e-4:
            break
    return coefficients


def _out_of_fold_gini(columns: np.ndarray, bad: np.ndarray, weight: np.ndarray, fold: np.ndarray) -> float:
    by_fold = []
    for number in np.unique(fold):
        held = fold == number
        safety = -columns[held] @ _coefficients(columns[~held], bad[~held], weight[~held])
        by_fold.append(count_by_value([(safety, bad[held], weight[held])])[1])
    return gini_within(by_fold)


def score_test(others: np.ndarray, added: np.ndarray, rows: Batch, weight: np.ndarray) -> float:
    """The p-value of adding columns to a logit. Its variance allows for weights and for repeated customers."""
    risk = expit(others @ _coefficients(others, rows.bad, weight))
    root = np.sqrt(weight * risk * (1 - risk))[:, None]
    unexplained = added - others @ np.linalg.lstsq(others * root, added * root, rcond=None)[0]
    scores = unexplained * (weight * (rows.bad - risk))[:, None]
    total = scores.sum(axis=0)
    # The variance is the null's: that of the residuals is far too small in a class that happens to have no bads.
    variance = (unexplained.T * (weight**2 * risk * (1 - risk))) @ unexplained
    repetition = max(float((sum_by_customer(scores, rows.customer) ** 2).sum() / (scores**2).sum()), 1.0)
    solved, _, degrees_of_freedom, _ = np.linalg.lstsq(variance * repetition, total, rcond=1e-10)
    return float(chdtrc(degrees_of_freedom, total @ solved)) if degrees_of_freedom else 1.0
