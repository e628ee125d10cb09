"""The bad rate may turn only where the evidence is plain."""

import numpy as np
import pytest
from helpers import logistic_frame, sample_of

import scorecard_kit as sk


def test_the_automatic_trend_turns_only_on_clear_evidence():
    frame = logistic_frame(3000, {f"weak_{i}": 0.15 for i in range(25)} | {"bowl": 0})
    trends = sk.fit_binning(sk.Sample(frame, "bad"), solver="exact").summary["trend"]
    assert trends.isin(["peak", "valley"]).sum() <= 1
    frame["bad"] = (np.random.default_rng(1).random(3000) < 0.1 + 0.08 * frame["bowl"] ** 2).astype(int)
    sample = sk.Sample(frame[["bowl", "bad"]], "bad")
    assert sk.fit_binning(sample).summary.at["bowl", "trend"] == "valley"
    assert sk.fit_binning(sample, trend="monotone").summary.at["bowl", "trend"] in ("ascending", "descending")


@pytest.mark.parametrize("solver", ["optbinning", "exact"])
def test_a_spike_is_no_peak_and_a_wide_peak_is(solver):
    spike = sk.fit_binning(sample_of(*((x, 400, 140 if x == 12 else 40) for x in range(25))), solver=solver).table("x")
    assert spike["share"][spike["bad_rate"].idxmax()] >= 0.1
    hill = sample_of(*((x, 400, 100 if 10 <= x < 15 else 40) for x in range(25)))
    assert sk.fit_binning(hill, solver=solver)["x"].bins.cuts == (10, 15)
