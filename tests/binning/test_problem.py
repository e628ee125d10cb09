"""The default limits on a bin's size hide no signal, and leave no bin thin."""

import numpy as np
import pytest
from helpers import logistic_frame, sample_of

import scorecard_kit as sk


@pytest.mark.parametrize("errors", [0, 2])
def test_the_target_itself_has_the_largest_iv(fit, errors):
    frame = logistic_frame(2000, {"strong": 3})
    frame["leak"] = frame["bad"].where(frame.index >= errors, 1 - frame["bad"])
    summary = fit(sk.Sample(frame, "bad"), min_bads=50).summary
    assert summary.index[0] == "leak"
    assert summary.at["leak", "gini"] > 0.99


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes")])
def test_a_rare_flag_stays(fit, values):
    summary = fit(sample_of((values[0], 9700, 485), (values[1], 300, 150))).summary.loc["x"]
    assert (summary["bins"], round(summary["iv"], 4)) == (2, 0.6484)
    assert fit(sample_of((values[0], 19900, 995), (values[1], 100, 50))).summary.at["x", "bins"] == 2


def test_a_mostly_missing_variable_is_still_split(fit):
    known = [(value, 100, 2 + 6 * value) for value in range(8)]
    assert fit(sample_of((np.nan, 9200, 900), *known)).summary.at["x", "bins"] >= 5


def test_no_automatic_bin_is_thin_where_few_rows_have_a_value():
    sample = sample_of((None, 20_000, 4000), (0, 130, 60), (1, 40, 22), (2, 15, 10))
    assert sk.fit_binning(sample).table("x")["count"].min() >= 30


@pytest.mark.parametrize("values", [(-1, 0, 1), ("down", "same", "up")])
@pytest.mark.parametrize("other_rows", [40, 190, 201, 280])
def test_a_rare_value_stays_whatever_lies_on_the_other_side_of_the_commonest(fit, values, other_rows):
    other, commonest, rare = values
    sample = sample_of((other, other_rows, other_rows // 25), (commonest, 19_600, 980), (rare, 200, 100))
    table = fit(sample).table("x")
    assert table.loc[table["bad_rate"] == 0.5, "count"].tolist() == [200]


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes")])
@pytest.mark.parametrize(("rows", "bads", "weight_of_flag", "bins"), [(100, 92, 0.05, 2), (12, 6, 5, 1)])
def test_a_flag_needs_twenty_rows_whatever_they_weigh(fit, values, rows, bads, weight_of_flag, bins):
    frame = sample_of((values[0], 9900, 300), (values[1], rows, bads)).frame
    frame["weight"] = np.where(frame["x"] == values[1], weight_of_flag, 1)
    assert fit(sk.Sample(frame, "bad", weight="weight")).summary.at["x", "bins"] == bins
