"""Cuts are round numbers, and apply exactly as printed."""

import numpy as np
import pandas as pd
import pytest
from helpers import counted, logistic_frame, sample_of
from scipy.special import expit

import scorecard_kit as sk
from scorecard_kit.binning.cuts import roundest


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        ((0.1, 0.2, 0.3), (0.2, 0.3)),
        ((0.0011, 0.0012, 0.0013), (0.0012, 0.0013)),
        ((34, 35, 36), (35, 36)),
        ((0.6, 0.7, 0.9), (0.7, 0.9)),
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_the_printed_cut_is_the_applied_cut(fit, values, cuts, dtype):
    frame = counted(*zip(values, (300,) * 3, (15, 60, 150), strict=True)).astype({"x": dtype})
    binning = fit(sk.Sample(frame, "bad"))
    assert binning.table("x")["bin"][1] == f"[{cuts[0]}, {cuts[1]})"
    for scored_as in ("float64", "float32"):
        applicants = pd.DataFrame({"x": [-np.inf, *values, np.inf]}, dtype=scored_as)
        assert binning["x"].bins.assign(applicants["x"]).tolist() == [0, 0, 1, 2, 2]


def test_infinity_in_development_falls_in_an_end_bin(fit):
    table = fit(sample_of((-np.inf, 50, 1), (1, 300, 15), (2, 300, 90), (np.inf, 50, 30))).table("x")
    assert table[["bin", "count"]].to_numpy().tolist() == [["(-inf, 2)", 350], ["[2, inf)", 350]]


def test_cuts_on_continuous_values_are_short():
    frame = logistic_frame(20_000, {"x": 1})
    cuts = sk.fit_binning(sk.Sample(frame.assign(x=frame["x"] * 1e4 + 5e4), "bad"))["x"].bins.cuts
    assert len(cuts) > 3
    assert all(cut % 100 == 0 for cut in cuts)


@pytest.mark.parametrize("common", [1, 5000, 34.81826])
@pytest.mark.parametrize("whole", [False, True])
def test_cuts_beside_a_common_value_are_round(common, whole):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(20_000) < 0.3, common, common * rng.lognormal(0, 0.6, 20_000))
    x = x.round() if whole else x
    bad = rng.random(20_000) < expit(-2 + np.sign(x - np.median(x)))
    cuts = sk.fit_binning(sk.Sample(pd.DataFrame({"x": x, "bad": bad}), "bad"), solver="exact")["x"].bins.cuts
    assert len(cuts) >= 2
    assert [float(f"{cut:.3g}") for cut in cuts] == list(cuts)


@pytest.mark.parametrize(
    ("above", "up_to", "expected"),
    [(34, 35, 35), (34.2, 41.7, 40), (-3, 2, 0), (-0.35, -0.29, -0.3), (1e-7, 1.26e-7, 1.2e-7)],
)
def test_the_roundest_number_in_a_range_has_the_fewest_digits(above, up_to, expected):
    assert roundest(above, up_to, up_to) == expected
