"""IV, KS and BSS/WSS against independent computations."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame
from scipy import stats

import scorecard_kit as sk

POWER = ["bss", "wss", "statistic", "explained_variance"]


def test_raw_values_match_scipy_and_count_the_rows_left_out(hmeq):
    sample, known = sk.Sample(hmeq, "BAD"), hmeq.dropna(subset="YOJ")
    classes = [rows["YOJ"] for _, rows in known.groupby("BAD")]
    power = sk.selection.discriminating_power(sample).table
    assert power.at["YOJ", "statistic"] * (len(known) - 2) == pytest.approx(stats.f_oneway(*classes).statistic)
    assert power.at["YOJ", "p_value"] == pytest.approx(stats.f_oneway(*classes).pvalue)
    assert power.at["YOJ", "rows_left_out"] == len(hmeq) - len(known)
    assert "Pass a binning" in power.at["JOB", "reason"]
    assert sk.selection.ks(sample).table.at["YOJ", "statistic"] == pytest.approx(stats.ks_2samp(*classes).statistic)


def test_a_large_offset_changes_nothing():
    frame = logistic_frame(2000, {"x": 1}).assign(x=lambda f: (f["x"] * 8).round() / 8)
    before, after = (
        sk.selection.discriminating_power(sk.Sample(f, "bad")).table[POWER]
        for f in (frame, frame.assign(x=frame["x"] + 1e9))
    )
    pd.testing.assert_frame_equal(before, after, rtol=1e-9)


def test_whole_weights_equal_repeated_rows():
    frame = logistic_frame(500, {"x": 0.4}, intercept=0).assign(w=np.arange(500) % 3 + 1)
    repeated = sk.Sample(frame.loc[frame.index.repeat(frame["w"])], "bad", ignore=["w"])
    for method in (sk.selection.discriminating_power, sk.selection.ks, sk.selection.information_value):
        weighted = method(sk.Sample(frame, "bad", weight="w")).table.at["x", "statistic"]
        assert weighted == pytest.approx(method(repeated).table.at["x", "statistic"])


def test_on_woe_the_textbook_figures_are_those_of_the_transformed_rows(hmeq):
    sample = sk.Sample(hmeq, "BAD")
    binning = sk.fit_binning(sample, solver="exact")
    woe = sk.Sample(binning.transform(hmeq).assign(BAD=hmeq["BAD"]), "BAD")
    on_bins = sk.selection.discriminating_power(sample, binning, cross_fit=False, top=3)
    pd.testing.assert_frame_equal(on_bins.table[POWER], sk.selection.discriminating_power(woe).table[POWER])
    assert on_bins.selected == list(on_bins.table.index[:3])
    for method, column in ((sk.selection.information_value, "iv"), (sk.selection.ks, "ks")):
        assert method(sample, binning, cross_fit=False).table["statistic"].to_dict() == pytest.approx(
            binning.summary[column].to_dict()
        )
