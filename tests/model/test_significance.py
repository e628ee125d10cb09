"""The tests of a variable agree with simulation and with each other."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.model.significance import out_of_fold_p_value


@pytest.mark.parametrize(("degrees_of_freedom", "folds"), [(1, 10), (7, 5), (39, 10)])
def test_the_out_of_fold_p_value_agrees_with_simulation(degrees_of_freedom, folds):
    residuals = np.random.default_rng(0).normal(size=(20_000, folds, degrees_of_freedom))
    taught = residuals.sum(axis=1, keepdims=True) - residuals
    z = (taught * residuals).sum(axis=(1, 2)) / np.sqrt((taught**2).sum(axis=(1, 2)))
    for level in (0.01, 0.05, 0.5):
        assert out_of_fold_p_value(np.quantile(z, 1 - level), degrees_of_freedom, folds) == pytest.approx(
            level, rel=0.2
        )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("cross_fit", [False, True])
def test_the_test_from_counts_is_the_score_test(weighted, cross_fit):
    frame = logistic_frame(2000, {"a": 0.2, "b": 0.1, "c": 0}).assign(w=1 + weighted * (np.arange(2000) % 7))
    sample = sk.Sample(frame, "bad", weight="w")
    binning = sk.fit_binning(sample, solver="exact")
    by_rows = sk.selection.forward(sample, binning, p_enter=0, cross_fit=cross_fit).table["p_value"]
    from_counts = sk.selection.information_value(sample, binning, cross_fit=cross_fit).table["p_value"]
    pd.testing.assert_series_equal(from_counts.sort_index(), by_rows.sort_index())
