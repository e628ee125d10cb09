"""fit_binning keeps to its options, and names the constraint that it cannot meet."""

import numpy as np
import pytest
from helpers import (
    counted,
    logistic_frame,
    sample_of,
)
from statsmodels.stats.proportion import proportions_ztest

import scorecard_kit as sk


def test_every_constraint_holds(fit):
    sample = sk.Sample(logistic_frame(4000, {"x": 1, "y": -0.6}), "bad")
    binning = fit(
        sample,
        max_bins=5,
        min_bin_share=0.1,
        min_bads=40,
        min_gap=0.04,
        max_p_value=0.01,
        constraints={"y": {"max_bins": 3}},
    )
    for name, most in (("x", 5), ("y", 3)):
        table = binning.table(name)
        assert 2 < len(table) <= most
        assert table["share"].min() >= 0.1
        assert table["bads"].min() >= 40
        assert table["bad_rate"].diff().abs().min() >= 0.04
        pairs = (table.iloc[i : i + 2] for i in range(len(table) - 1))
        assert max(proportions_ztest(pair["bads"], pair["count"])[1] for pair in pairs) <= 0.01


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"min_bins": 4, "trend": "ascending"}, "min_bins=4.*trend='ascending'"),
        ({"min_bin_share": 0.45}, "min_bin_share=0.45"),
        ({"min_bin_share": 0.6}, "min_bin_share=0.6"),
        ({"min_bads": 100}, "min_bads=100"),
        ({"min_bins": 6}, "5 distinct values.*min_bins=6"),
        ({"min_bins": 4, "max_bins": 3}, "min_bins=4.*max_bins=3"),
        ({"constraints": {"x": {"min_gap": 0.5}}}, "min_gap=0.5"),
    ],
)
def test_impossible_constraints_are_named(zigzag, fit, options, named):
    with pytest.raises(sk.ScorecardError, match=f"'x'.*{named}"):
        fit(sample_of(*zigzag), **options)


def test_a_variable_that_a_shared_limit_leaves_whole_says_so(zigzag, fit):
    frame = counted(*zigzag).assign(flag=np.arange(1000) % 50 == 0)
    binning = fit(sk.Sample(frame, "bad"), min_bin_share=0.05)
    assert "min_bin_share=0.05" in binning.summary.at["flag", "note"]
    assert binning.findings[["check", "variable"]].to_numpy().tolist() == [["single_bin", "flag"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_bin": 3}, "Did you mean 'max_bins'"),
        ({"min_bin_share": 5}, "at most 1"),
        ({"trend": "up"}, "'ascending'"),
        ({"solver": "cp"}, "'exact'"),
    ],
)
def test_options_are_checked(zigzag, options, message):
    with pytest.raises(sk.ScorecardError, match=message):
        sk.fit_binning(sample_of(*zigzag), **options)


def test_optbinning_solves_by_default_with_and_without_weights():
    frame = logistic_frame(2000, {"x": 1})
    for weight in (None, "w"):
        sample = sk.Sample(frame.assign(w=1 + 9 * (1 - frame["bad"])), "bad", weight=weight)
        assert sk.fit_binning(sample, variables=["x"]).summary.at["x", "solver"] == "optbinning"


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
