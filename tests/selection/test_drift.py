"""Stability over time and against another sample."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit import selection


def statistic(method, *arguments, **options):
    return method(*arguments, **options).table["statistic"]


def test_a_drifting_variable_goes_and_without_dates_nothing_is_tested():
    frame = logistic_frame(6000, {"steady": 1, "drifts": 0.5}).assign(
        day=np.repeat(pd.date_range("2024-01", periods=6, freq="MS"), 1000)
    )
    frame["drifts"] = (frame["drifts"] + (frame.index >= 5000) > 0).astype(int)
    sample = sk.Sample(frame, "bad", date="day")
    result, (early, late) = selection.stability(sample), sample.split_by_date("2024-06-01")
    assert (result.selected, result.table.at["drifts", "where"]) == (["steady"], "2024-06")
    before, after = (part.frame["drifts"].value_counts(normalize=True) for part in (early, late))
    assert statistic(selection.stability, early, other=late)["drifts"] == pytest.approx(
        ((after - before) * np.log(after / before)).sum()
    )
    untested = selection.stability(sk.Sample(frame.drop(columns="day"), "bad"))
    assert untested.table["reason"].str.startswith("Not tested").all()
    assert selection.compare([untested])["votes"].sum() == 0
