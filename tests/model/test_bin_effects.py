"""A fit by bin finds the penalised maximum, and keeps the order of the WoE."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame, read_tables
from scipy.optimize import minimize

import scorecard_kit as sk
from scorecard_kit.model.bin_effects import PRIOR_SPREAD


@pytest.fixture(scope="module")
def overlapping():
    """Two variables that share part of their range, so that one coefficient each fits badly."""
    frame = logistic_frame(3000, {"a": 1, "b": 0.4})
    sample = sk.Sample(frame.assign(b=frame["b"] + 2 * frame["a"].clip(lower=0)), "bad")
    return sample, sk.fit_binning(sample, solver="exact", max_bins=5)


def log_odds(model, frame):
    parts = (effects[model.binning[name].bins.assign(frame[name])] for name, effects in model.effects.by_bin.items())
    return model.effects.intercept + sum(parts)


def test_a_fit_by_bin_equals_a_general_optimiser(overlapping):
    sample, binning = overlapping
    frame, woe = sample.frame, binning.transform(sample.frame)
    slopes = sk.fit_model(sample, binning).coefficients["estimate"]
    levels = {name: pd.get_dummies(woe[name]).astype(float) for name in woe}
    x = np.hstack(list(levels.values()))
    prior = np.concatenate([slopes[name] * own.columns for name, own in levels.items()])
    falls = np.delete(-np.diff(np.eye(len(prior)), axis=0), levels["a"].shape[1] - 1, axis=0)

    def loss(params):
        z = params[0] + x @ params[1:]
        return (np.logaddexp(0, z) - frame["bad"] * z).sum() + ((params[1:] - prior) ** 2).sum() / 2 / PRIOR_SPREAD**2

    order = {"type": "ineq", "fun": lambda params: falls @ params[1:]}
    best = minimize(loss, [slopes["intercept"], *prior], constraints=order, method="SLSQP", tol=1e-12).x
    np.testing.assert_allclose(
        log_odds(sk.fit_model(sample, binning, fit="bins", shrink=False), frame), best[0] + x @ best[1:], atol=1e-3
    )


@pytest.mark.slow
def test_points_keep_the_order_of_the_woe_and_fit_better(hmeq, tmp_path):
    sample = sk.Sample(hmeq, "BAD")
    by_bin, on_woe = (sk.develop(sample, solver="exact", fit=fit) for fit in ("bins", "woe"))
    assert by_bin.scorecard.variables == on_woe.scorecard.variables
    for _, rows in by_bin.scorecard.points.groupby("variable"):
        assert rows.sort_values("woe")["points"].is_monotonic_increasing
    figures = [each.validation.performance.loc["development"] for each in (by_bin, on_woe)]
    assert figures[0]["gini"] > figures[1]["gini"]
    assert figures[0]["mean_pd"] == pytest.approx(sample.bad_rate, rel=0.03)
    by_bin.scorecard.save(tmp_path / "card.json")
    assert sk.Scorecard.load(tmp_path / "card.json") == by_bin.scorecard
    by_bin.to_excel(tmp_path / "pack.xlsx")
    assert "own log-odds" in pd.read_excel(tmp_path / "pack.xlsx", "Model", engine="openpyxl").to_csv()
    assert read_tables(tmp_path / "pack.xlsx")["points"][1][2] == by_bin.scorecard.points["points"][0]


def test_the_scale_of_the_weights_changes_nothing(overlapping):
    frame = overlapping[0].frame.assign(w=lambda rows: np.where(rows["bad"], 1.0, 4.0))
    samples = [sk.Sample(frame.assign(w=frame["w"] * factor), "bad", weight="w") for factor in (1, 250)]
    first, second = (sk.fit_model(each, sk.fit_binning(each, solver="exact"), fit="bins") for each in samples)
    np.testing.assert_allclose(log_odds(first, frame), log_odds(second, frame), atol=1e-6)
