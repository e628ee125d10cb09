"""A few rows never set a card's best or worst points."""

import numpy as np
import pandas as pd
import pytest
from helpers import (
    card_of,
    loans_frame,
    logistic_frame,
    read_shared,
    sample_of,
)

import scorecard_kit as sk


def points_of(card, variable):
    return card.points[card.points["variable"] == variable].set_index("bin")


@pytest.mark.slow
@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize(("value", "label"), [(np.nan, "Missing"), (-99, "Special -99")])
def test_one_blank_is_neutral_and_counts_as_unseen(outcome, value, label):
    frame = loans_frame(10_000, seed=1)
    frame.loc[frame.index[frame["bad"] == outcome][0], "x0"] = value
    card = sk.develop(sk.Sample(frame, "bad", special_codes=[-99]), solver="exact").scorecard
    assert points_of(card, "x0").at[label, "points"] == points_of(card, "x1").at["Missing", "points"]
    with pytest.warns(sk.ScorecardWarning, match="'x0' in 10,000 of 10,000 rows"):
        outage = card.score(frame.assign(x0=value))
    assert outage.attrs["unseen"] == {"x0": 10_000}
    assert outage["pd"].mean() == pytest.approx(frame["bad"].mean(), rel=0.1)


def test_lending_clubs_lone_blank_is_neutral():
    frame = read_shared("data/lending_club_2018.csv.gz")[["pct_tl_nvr_dlq", "grade", "loan_status"]]
    table = points_of(card_of(sk.Sample(frame, "loan_status")), "pct_tl_nvr_dlq")
    solid = table.loc[table["count"] >= 30, "points"]
    assert 0 < table.at["Missing", "count"] < 30
    assert solid.min() <= table.at["Missing", "points"] < solid.max()


@pytest.mark.parametrize("fit", ["woe", "bins"])
@pytest.mark.parametrize(("rows", "bads"), [(29, 0), (29, 4), (29, 6), (25, 25)])
def test_a_thin_bin_lies_between_neutral_and_the_lowest_solid_bin(rows, bads, fit):
    sample = sample_of((1, 2000, 100), (2, 2000, 600), (None, rows, bads), special_codes=[-9])
    points = points_of(sk.scale(sk.fit_model(sample, sk.fit_binning(sample), fit=fit), decimals=4), "x")["points"]
    neutral, lowest = points["Special -9"], points["[2, inf)"]
    assert lowest <= points["Missing"] <= neutral
    assert (points["Missing"] == neutral) == (bads < 5)
    assert (points["Missing"] == lowest) == (bads == 25)


def test_thirty_rows_set_their_own_points():
    table = points_of(card_of(sample_of((1, 2000, 200), (2, 2000, 600), (None, 30, 1))), "x")
    assert table["points"].idxmax() == "Missing"
    assert not table.at["Missing", "by_policy"]


def test_a_thin_bin_follows_the_policy_for_unseen_values():
    sample, blank = sample_of((1, 2000, 100), (2, 2000, 600), (None, 3, 0)), pd.DataFrame({"x": [None]})
    worst = points_of(sk.develop(sample, unseen="worst").scorecard, "x")["points"]
    assert worst["Missing"] == worst["[2, inf)"]
    strict = sk.develop(sample, unseen="error")  # the development rows themselves are still measured
    assert strict.validation.performance.at["development", "rows"] == 4003
    with pytest.raises(sk.ScorecardError, match="too seldom"):
        strict.scorecard.score(blank)


def test_a_field_that_is_next_to_never_filled_sets_no_points():
    frame = loans_frame(5000, seed=0).assign(note=np.nan)
    frame.loc[[*frame.index[frame["bad"] == 1][:6], *frame.index[frame["bad"] == 0][:2]], "note"] = range(8)
    assert sk.develop(sk.Sample(frame, "bad"), solver="exact").funnel.at["note", "stage"] == "binning"


@pytest.mark.parametrize("outcome", [0, 1])
def test_one_blank_customer_is_thin_however_many_rows_they_have(outcome):
    customers = logistic_frame(500, {"x": 1.5}).rename_axis("customer").reset_index()
    customers.loc[customers.index[customers["bad"] == outcome][0], "x"] = np.nan
    card = card_of(sk.Sample(customers.loc[customers.index.repeat(36)], "bad", id="customer"))
    blank, solid = card.points.iloc[-1], card.points["points"].iloc[:-1]
    assert blank["by_policy"]
    assert solid.min() <= blank["points"] < solid.max()
