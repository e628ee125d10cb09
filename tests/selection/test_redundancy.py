"""The correlation filter and VIF."""

import numpy as np
import pytest
from helpers import logistic_frame
from statsmodels.stats.outliers_influence import variance_inflation_factor

import scorecard_kit as sk
from scorecard_kit import selection


def test_the_correlation_filter_keeps_the_stronger_and_names_it():
    frame = logistic_frame(3000, {"signal": 1, "other": 0.5, "echo": 0})
    frame["echo"] = frame["signal"] + 0.4 * frame["echo"]
    sample = sk.Sample(frame, "bad")
    result = sk.selection.correlation_filter(sample, sk.fit_binning(sample, solver="exact"))
    assert result.selected == ["signal", "other"]
    assert result.table.at["echo", "partner"] == "signal"


def test_kendall_refuses_weights_that_it_cannot_honour():
    frame = logistic_frame(1000, {"a": 1, "b": 0}).assign(w=np.arange(1000) % 2 + 1)
    with pytest.raises(sk.ScorecardError, match="cannot use weights"):
        selection.correlation_filter(sk.Sample(frame, "bad", weight="w"), correlation="kendall")


def test_vif_equals_statsmodels_and_the_largest_goes(simulated):
    sample, x, *_ = simulated
    theirs = [variance_inflation_factor(x.assign(one=1).to_numpy(), place) for place in range(5)]
    result = selection.vif(sample, threshold=1.5)
    np.testing.assert_allclose(result.table.loc[list(x), "initial"], theirs)
    assert result.steps["variable"].tolist() == [x.columns[np.argmax(theirs)]]
