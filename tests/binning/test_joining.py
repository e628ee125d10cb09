"""Neighbouring bins that hardly differ are joined, unless the analyst made them."""

from itertools import pairwise

import numpy as np
import pytest
from helpers import (
    logistic_frame,
)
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
