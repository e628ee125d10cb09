"""Default bins differ from their neighbours, turn only where it is plain, and have round cuts."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame, sample_of
from scipy.special import expit
from statsmodels.stats.proportion import proportions_ztest

import scorecard_kit as sk


def regular(result, name):
    return result.binning.table(name)[: result.binning[name].bins.regular]


@pytest.fixture(scope="module", params=["woe", "bins"])
def on_hmeq(request, hmeq):
    return sk.develop(sk.Sample(hmeq, "BAD"), fit=request.param)


def test_neighbours_differ_by_half_a_standard_error(on_hmeq):
    for name in on_hmeq.binning.variables:
        table = regular(on_hmeq, name)
        for bads, rows in zip(pairwise(table["bads"]), pairwise(table["count"]), strict=True):
            assert abs(proportions_ztest(np.array(bads), np.array(rows))[0]) >= 0.5


def test_neighbours_in_the_card_differ_by_two_points(on_hmeq):
    for part in on_hmeq.scorecard.characteristics.values():
        steps = np.abs(np.diff(part.unrounded_points[: part.bins.regular]))
        assert (steps >= 0.07 * on_hmeq.scorecard.scaling.factor - 1e-6).all()


def test_joined_bins_have_the_samples_counts(on_hmeq):
    sample = on_hmeq.samples["development"]
    assert on_hmeq.binning.recount(sample) == on_hmeq.binning != sk.fit_binning(sample)


def test_hmeqs_credit_lines_have_no_spike(on_hmeq):
    table = regular(on_hmeq, "CLNO")
    assert table["count"][table["bad_rate"].idxmin()] >= 0.1 * table["count"].sum()


@pytest.mark.parametrize("solver", ["optbinning", "exact"])
def test_a_spike_is_no_peak_and_a_wide_peak_is(solver):
    spike = sk.fit_binning(sample_of(*((x, 400, 140 if x == 12 else 40) for x in range(25))), solver=solver).table("x")
    assert spike["share"][spike["bad_rate"].idxmax()] >= 0.1
    hill = sample_of(*((x, 400, 100 if 10 <= x < 15 else 40) for x in range(25)))
    assert sk.fit_binning(hill, solver=solver)["x"].bins.cuts == (10, 15)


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


def test_no_automatic_bin_is_thin_where_few_rows_have_a_value():
    sample = sample_of((None, 20_000, 4000), (0, 130, 60), (1, 40, 22), (2, 15, 10))
    assert sk.fit_binning(sample).table("x")["count"].min() >= 30


def test_the_analysts_bins_are_never_joined():
    sample, cuts = sk.Sample(logistic_frame(5000, {"a": 0.8, "b": 0.3}), "bad"), [-1, 0, 0.01, 0.02, 1]
    override = {"variable": "b", "cuts": cuts, "reason": "Policy"}
    assert sk.develop(sample, overrides=[override], solver="exact").binning["b"].bins.cuts == tuple(cuts)
    supplied = sk.fit_binning(sample, solver="exact", min_standard_errors=0)
    assert sk.develop(sample, binning=supplied).binning == supplied
    with pytest.raises(sk.ScorecardError, match="'min_log_odds_gap' would have no effect"):
        sk.develop(sample, binning=supplied, min_log_odds_gap=0.1)


def test_joining_stops_at_min_bins():
    sample = sk.Sample(logistic_frame(20_000, {"a": 0.15}), "bad")
    assert sk.develop(sample, solver="exact", min_bins=8).binning["a"].bins.regular >= 8


@pytest.fixture(scope="module")
def peaked():
    rates = [60, 100, 130, 110, 80, 50, 30, 20]
    return sample_of(*((x, 500, bads) for x, bads in enumerate(rates)))


def test_a_declared_direction_is_the_trend(peaked):
    assert sk.develop(peaked).binning["x"].trend == "peak"
    result = sk.develop(peaked, expected={"X": "descending"})
    assert result.binning["x"].trend == "descending"
    assert result.findings.set_index("check").at["direction", "status"] == "pass"
    chain = [("business_rules", {"expected": {"x": "descending"}})]
    assert sk.develop(peaked, chain=chain).binning["x"].trend == "descending"


def test_a_constraint_outranks_a_declared_direction(peaked):
    result = sk.develop(peaked, expected={"x": "descending"}, constraints={"x": {"trend": "peak"}})
    assert result.binning["x"].trend == "peak"


def test_a_variable_that_runs_against_its_direction_is_left_out_and_named():
    sample = sk.Sample(logistic_frame(5000, {"a": 0.8, "b": 1}), "bad")
    result = sk.develop(sample, expected={"b": "descending"})
    assert result.scorecard.variables == ["a"]
    assert "Warning: b: Its bad rate was expected to be descending" in repr(result)
