import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame
from scipy import stats

import scorecard_kit as sk

PUBLISHED = {
    "DELINQ": "1.673869e+02 2.046390e+03 8.179620e-02 7.561147e-02",
    "DEROG": "7.631552e+01 1.075363e+03 7.096719e-02 6.626458e-02",
    "DEBTINC": "1.021754e+04 2.042693e+05 5.001997e-02 4.763716e-02",
    "NINQ": "1.284786e+02 8.063615e+03 1.593312e-02 1.568324e-02",
    "CLAGE": "2.901643e+05 2.295566e+07 1.264021e-02 1.248243e-02",
    "YOJ": "8.607138e+02 1.996412e+05 4.311304e-03 4.292797e-03",
    "LOAN": "4.556161e+08 4.464636e+11 1.020500e-03 1.019460e-03",
    "VALUE": "5.168612e+09 1.014004e+13 5.097232e-04 5.094635e-04",
    "MORTDUE": "1.005756e+09 6.935675e+12 1.450121e-04 1.449910e-04",
    "CLNO": "3.172226e+01 3.020103e+05 1.050370e-04 1.050260e-04",
    "REASON": "1.433814e-02 7.126318e+02 2.011999e-05 2.011958e-05",
}
POWER = ["bss", "wss", "statistic", "explained_variance"]


def test_the_published_hmeq_discriminating_power(hmeq_complete):
    table = sk.selection.discriminating_power(sk.Sample(hmeq_complete, "BAD")).table
    assert [(name, " ".join(f"{value:.6e}" for value in row)) for name, row in table[POWER].iterrows()] == list(
        PUBLISHED.items()
    )


def test_raw_values_match_scipy_and_count_the_rows_left_out(hmeq):
    sample, known = sk.Sample(hmeq, "BAD"), hmeq.dropna(subset="YOJ")
    classes = [rows["YOJ"] for _, rows in known.groupby("BAD")]
    power = sk.selection.discriminating_power(sample).table
    assert power.at["YOJ", "statistic"] * (len(known) - 2) == pytest.approx(stats.f_oneway(*classes).statistic)
    assert power.at["YOJ", "p_value"] == pytest.approx(stats.f_oneway(*classes).pvalue)
    assert power.at["YOJ", "rows_left_out"] == len(hmeq) - len(known)
    assert "Pass a binning" in power.at["JOB", "reason"]
    assert sk.selection.ks(sample).table.at["YOJ", "statistic"] == pytest.approx(stats.ks_2samp(*classes).statistic)


def test_case_21_a_large_offset_changes_nothing():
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


def test_the_correlation_filter_keeps_the_stronger_and_names_it():
    frame = logistic_frame(3000, {"signal": 1, "other": 0.5, "echo": 0})
    frame["echo"] = frame["signal"] + 0.4 * frame["echo"]
    sample = sk.Sample(frame, "bad")
    result = sk.selection.correlation_filter(sample, sk.fit_binning(sample, solver="exact"))
    assert result.selected == ["signal", "other"]
    assert result.table.at["echo", "partner"] == "signal"


def test_compare():
    sample = sk.Sample(logistic_frame(2000, {"a": 1, "b": 0.5, "c": 0}), "bad")
    runs = [
        sk.selection.ks(sample, top=1),
        sk.selection.ks(sample, top=2),
        sk.selection.stepwise(sample, variables=["b"]),
    ]
    matrix = sk.selection.compare(runs)
    assert matrix["votes"].to_dict() == {"a": 2, "b": 2, "c": 0}
    assert matrix.loc[["a", "b", "c"], ["ks", "ks_2", "bidirectional"]].to_numpy().tolist() == [
        [True, True, False],
        [False, True, True],
        [False] * 3,
    ]
