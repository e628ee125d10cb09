"""The likelihood in batches is statsmodels' own."""

import numpy as np
import statsmodels.api as sm

import scorecard_kit as sk
from scorecard_kit.model import columns
from scorecard_kit.model.design import Design
from scorecard_kit.model.likelihood import BatchLogit


def test_the_likelihood_adds_up_over_batches(frame, monkeypatch):
    monkeypatch.setattr(columns, "_SLICE_ROWS", 77)
    values, at = frame.drop(columns="bad").select_dtypes(float).iloc[:, :2], np.array([-1, 0.3, 0.2])
    design = Design.of_arrays(sk.Sample(frame, "bad"), "both", list(values.to_numpy().T))
    ours, theirs = (
        BatchLogit(design, [0, 1]),
        sm.Logit(frame["bad"], sm.add_constant((values - values.mean()) / values.std(ddof=0))),
    )
    for part in ("loglike", "score", "hessian"):
        np.testing.assert_allclose(getattr(ours, part)(at), getattr(theirs, part)(at))
