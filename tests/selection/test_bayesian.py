"""The Bayesian logistic regression."""

import numpy as np
from helpers import logistic_frame
from sklearn.preprocessing import scale

import scorecard_kit as sk
from scorecard_kit import selection


def test_the_credible_interval_is_close_to_that_of_the_exact_posterior():
    frame = logistic_frame(400, {"x": 0.5}).assign(x=lambda rows: scale(rows["x"]))
    intercept, slope = np.meshgrid(np.linspace(-2.5, -0.5, 81), np.linspace(-0.4, 1.2, 321))
    z = intercept[..., None] + slope[..., None] * frame["x"].to_numpy()
    log_density = (
        (frame["bad"].to_numpy() * z - np.logaddexp(0, z)).sum(axis=2) - (slope / 0.3) ** 2 / 2 - intercept**2 / 200
    )
    density = np.exp(log_density - log_density.max()).sum(axis=1)
    exact = np.interp([0.025, 0.5, 0.975], (np.cumsum(density) - density / 2) / density.sum(), slope[:, 0])
    row = selection.bayesian_logistic(sk.Sample(frame, "bad"), prior_spread=0.3).table.loc["x"]
    np.testing.assert_allclose(row[["ci_low", "estimate", "ci_high"]].astype(float), exact, atol=0.01)


def test_of_two_near_copies_only_one_is_fitted():
    frame = logistic_frame(2000, {"x": 1, "twin": 0})
    result = selection.bayesian_logistic(sk.Sample(frame.assign(twin=frame["x"] + 0.1 * frame["twin"]), "bad"))
    (kept,) = result.selected
    (left_out,) = {"x", "twin"} - {kept}
    assert result.table.at[left_out, "reason"] == f"Nearly a copy of {kept}, which is at least as strong."
