"""Separation is found where it exists and nowhere else, and Firth's fit copes with it."""

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import (
    logistic_frame,
    read_shared,
    sample_of,
)

import scorecard_kit as sk


def test_heavy_tails_are_not_taken_for_separation():
    frame = logistic_frame(3000, {"x": 1}, intercept=-4)
    frame.loc[0] = [1e5, 1]
    expected = sm.Logit(frame["bad"][1:], sm.add_constant(frame["x"][1:])).fit(disp=False).params
    np.testing.assert_allclose(sk.fit_model(sk.Sample(frame, "bad")).coefficients["estimate"], expected, rtol=1e-5)


@pytest.mark.parametrize("groups", [[(0, 950, 95), (1, 50, 50)], [(0, 900, 0), (1, 100, 100)]])
def test_separation_is_an_error(groups):
    sample = sk.Sample(sample_of(*groups).frame.assign(a=np.random.default_rng(0).normal(size=1000)), "bad")
    with pytest.raises(sk.ScorecardError, match="Separation on 'x'"):
        sk.fit_model(sample, variables=["a", "x"])


def test_firth_matches_logistf():
    model = sk.fit_model(sk.Sample(read_shared("reference/endometrial.csv"), "HG"), separation="firth")
    assert model.coefficients["estimate"].round(5).tolist() == [3.77456, 2.92927, -0.03475, -2.60416]
    assert model.statistics["separation"]


@pytest.mark.parametrize(
    ("rows", "bads", "flagged", "flagged_bads"),
    [(50_000, 900, 25, 25), (130_000, 120, 1, 1), (130_000, 2400, 30, 0), (300, 90, 1, 0), (900, 0, 100, 100)],
)
def test_firth_on_a_flag_adds_half_a_row_to_each_cell(rows, bads, flagged, flagged_bads):
    model = sk.fit_model(sample_of((0, rows, bads), (1, flagged, flagged_bads)), separation="firth")
    others, of_flag = (np.log((bad + 0.5) / (n - bad + 0.5)) for n, bad in [(rows, bads), (flagged, flagged_bads)])
    np.testing.assert_allclose(model.coefficients["estimate"], [others, of_flag - others], rtol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_firth_solves_its_score_equations_where_every_row_is_separated(seed):
    frame = logistic_frame(3000, {"a": 0, "b": 0}, seed=seed)
    frame["x"] = frame["bad"].astype(int)
    model = sk.fit_model(sk.Sample(frame, "bad"), variables=["a", "b", "x"], separation="firth")
    x = sm.add_constant(frame[["a", "b", "x"]]).to_numpy()
    pd_of_row = 1 / (1 + np.exp(-x @ model.coefficients["estimate"].to_numpy()))
    scaled = x * np.sqrt(pd_of_row * (1 - pd_of_row))[:, None]
    leverage = (np.linalg.qr(scaled).Q ** 2).sum(axis=1)
    np.testing.assert_allclose((frame["x"] - pd_of_row + leverage * (0.5 - pd_of_row)) @ x, 0, atol=1e-5)


def test_develop_takes_a_forced_rare_flag_that_is_all_bad():
    frame = logistic_frame(50_000, {"a": 1}, intercept=-4).assign(flag=0)
    frame.loc[:24, ["flag", "bad"]] = 1
    result = sk.develop(sk.Sample(frame, "bad"), force_in=["flag"], solver="exact")
    assert result.model.statistics["separation"]
    points = result.scorecard.points.set_index("variable").loc["flag", "points"]
    assert points.iloc[1] < points.iloc[0] - 100
