"""Bins made by hand are applied exactly as given, or refused."""

import numpy as np
import pandas as pd
import pytest
from helpers import counted, sample_of

import scorecard_kit as sk


def test_an_override_is_honoured_exactly_and_logged(zigzag):
    sample = sample_of(*zigzag)
    automatic = sk.fit_binning(sample)
    binning = automatic.override(sample, "x", cuts=[2, 3, 4, 5], reason="Policy")
    assert binning.table("x")["bads"].tolist() == [10, 40, 20, 60, 30]
    assert round(binning.summary.at["x", "iv"], 4) == 0.4449
    assert binning.findings["check"].tolist() == ["trend"]
    (entry,) = binning.overrides.to_dict("records")
    assert (entry["reason"], entry["iv_cost"]) == ("Policy", pytest.approx(automatic["x"].iv - binning["x"].iv))
    assert automatic.overrides.empty


def test_empty_and_pure_hand_made_bins_are_kept(zigzag):
    sample = sample_of(*zigzag, (6, 50, 0))
    binning = sk.fit_binning(sample).override(sample, "x", cuts=[2.2, 2.4, 6])
    table = binning.table("x")
    assert table["count"].tolist() == [400, 0, 600, 50]
    assert table["woe"][1] == 0
    assert {"empty_bin", "pure_bin"} <= set(binning.findings["check"])


def test_missing_values_and_codes_can_be_merged():
    sample = sample_of((1, 400, 20), (2, 400, 60), (np.nan, 50, 5), (-8, 60, 30), (-9, 40, 20), special_codes=[-8, -9])
    binning = sk.fit_binning(sample).override(sample, "x", merge={"missing": 2, -8: -9})
    table = binning.table("x")
    assert table[["bin", "count"]].to_numpy().tolist() == [
        ["(-inf, 2)", 400],
        ["[2, inf) or Missing", 450],
        ["Special -8 or Special -9", 100],
    ]
    assert binning.transform(pd.DataFrame({"x": [np.nan, -8]}))["x"].tolist() == table["woe"][1:].tolist()


def test_groups_may_hold_missing_and_levels_not_yet_seen():
    sample = sample_of(("a", 300, 30), ("b", 300, 60), ("c", 300, 90), (None, 100, 10))
    binning = sk.fit_binning(sample).override(sample, "x", groups=[["a", None], ["b", "c", "new"]])
    assert binning.table("x")["bin"].tolist() == ["a or Missing", "b; c; new"]


@pytest.mark.parametrize(
    ("variable", "change", "message"),
    [
        ("x", {"cuts": [3, 2]}, "rising order"),
        ("x", {"cuts": [np.nan]}, "finite"),
        ("x", {"cuts": ["2"]}, "Give numbers"),
        ("x", {}, "cuts= or groups="),
        ("x", {"merge": {5: 1}}, "only 'missing'"),
        ("home", {"cuts": [1]}, "takes groups="),
        ("home", {"groups": [["own"], ["rnet"]]}, "leave out 'rent'.*'rnet'"),
        ("home", {"groups": [["own", "rent"], ["own"]]}, "more than one place"),
        ("home", {"merge": {"missing": "boat"}}, "No bin of 'home' holds 'boat'"),
        ("hme", {"cuts": [1]}, "Did you mean 'home'"),
    ],
)
def test_a_faulty_override_is_refused(zigzag, variable, change, message):
    sample = sk.Sample(counted(*zigzag).assign(home=["own", "rent"] * 500), "bad")
    with pytest.raises(sk.ScorecardError, match=message):
        sk.fit_binning(sample, solver="exact").override(sample, variable, **change)


def test_the_log_lists_merged_codes_and_no_other_special_bin():
    groups = [("a", 300, 30), ("b", 300, 90), ("none or unknown", 50, 5), ("withheld", 50, 5)]
    sample = sample_of(*groups, special_codes={"x": ["none or unknown", "withheld"]})
    binning = sk.fit_binning(sample, solver="exact").override(sample, "x", merge={"withheld": "missing"})
    assert binning.overrides.loc[0, ["before", "after"]].tolist() == ["a | b", "a | b | Missing or Special withheld"]
