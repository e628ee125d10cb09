"""Declaring a sample's roles."""

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk


def with_target(values):
    return pd.DataFrame({"x": range(len(values)), "status": values})


@pytest.mark.parametrize(("weight", "shown"), [(-1, "-1"), (np.nan, "missing"), (np.inf, "inf")])
def test_a_bad_weight_is_an_error(weight, shown):
    with pytest.raises(sk.ScorecardError, match=f"'w' is {shown} in row 2 of 3"):
        sk.Sample(with_target([0, 1, 0]).assign(w=[1, weight, 1]), "status", weight="w")


def test_rows_of_zero_weight_are_excluded_and_counted():
    sample = sk.Sample(with_target([0, 1, 0]).assign(w=[1, 2, 0]), "status", weight="w")
    assert (sample.rows, sample.exclusions["zero_weight"], sample.bad_rate) == (2, 1, pytest.approx(2 / 3))


def test_names_are_checked():
    frame = with_target([0, 1])
    assert sk.Sample(frame, " STATUS").target == "status"
    with pytest.raises(sk.ScorecardError, match="no column 'stats'.*Did you mean 'status'"):
        sk.Sample(frame, "stats")
    with pytest.raises(sk.ScorecardError, match="both target= and weight="):
        sk.Sample(frame, "status", weight="status")
    with pytest.raises(sk.ScorecardError, match="Several columns are named 'x'"):
        sk.Sample(pd.concat([frame, frame["x"]], axis=1), "status")
    with pytest.raises(sk.ScorecardError, match="role 'target'"):
        sk.fit_binning(sk.Sample(frame, "status"), variables=["status"])


def test_later_edits_to_the_frame_do_not_reach_the_sample():
    frame = with_target([0, 1, 0])
    sample = sk.Sample(frame, "status")
    frame.loc[0, "x"] = 99
    assert sample.frame["x"].tolist() == [0, 1, 2]
