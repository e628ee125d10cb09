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
