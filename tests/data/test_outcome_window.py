"""Loans that have not had the whole of their time to go bad are left out and counted."""

import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.data.outcome_window import months_later

WINDOW = {"date": "opened", "outcome_months": 12, "observed_on": "2025-06-30"}
OUTCOME = {"target": "status", "bad": "Bad", "good": "Good"}


@pytest.fixture(scope="module")
def frame():
    return sk.simulate_portfolio(2000)[["opened", "status", "utilisation"]]


@pytest.fixture(scope="module")
def is_young(frame):
    return pd.to_datetime(frame["opened"]) > "2024-06-30"


@pytest.fixture(scope="module")
def card(frame):
    return sk.develop(sk.Sample(frame, **OUTCOME, **WINDOW), solver="exact").scorecard


def immature(dates, **window):
    """Of these dates, after two old loans in the first one's spelling."""
    loans = pd.DataFrame({"opened": pd.Series(dates).take([0, *range(len(dates))]).array})
    loans["bad"] = [1] + [0] * len(dates)
    return sk.Sample(loans, "bad", **WINDOW | window).exclusions["immature"]


def test_immature_rows_are_left_out_whatever_their_outcome(frame, is_young):
    sample, by_hand = sk.Sample(frame, **OUTCOME, **WINDOW), sk.Sample(frame[~is_young], **OUTCOME, date="opened")
    pd.testing.assert_frame_equal(sample.frame, by_hand.frame)
    assert sample.exclusions == {"immature": is_young.sum(), **by_hand.exclusions}
    assert sample.rows_supplied == len(frame)
    assert f"{is_young.sum()} excluded (immature)" in repr(sample)


def test_without_a_window_nothing_mentions_it(frame):
    sample = sk.Sample(frame, **OUTCOME, date="opened")
    assert not {"immature", "outcome_months", "observed_on"} & {*sample.exclusions, *sample.declaration}


@pytest.mark.parametrize("months", [1, 6, 12, 13])
def test_months_are_added_as_pandas_adds_them(months):
    days = pd.date_range("2023-01-01", "2024-12-31").append(pd.DatetimeIndex([None]))
    expected = (days + pd.DateOffset(months=months)).to_numpy("datetime64[D]")
    np.testing.assert_array_equal(months_later(days.to_numpy("datetime64[D]"), months), expected)


@pytest.mark.parametrize(
    ("date", "months", "observed_on", "expected"),
    [
        ("2024-06-30", 12, "2025-06-30", 0),
        ("2024-06-30 23:59", 12, "2025-06-30", 0),
        ("2024-07-01", 12, "2025-06-30", 1),
        ("2024-02-29", 12, "2025-02-28", 0),
        ("2024-12-31", 6, "2025-06-30", 0),
        ("2024-12-31", 6, "2025-06-29", 1),
        ("2026-01-01", 12, "2025-06-30", 1),
    ],
)
def test_a_window_that_ends_on_the_day_of_observation_is_over(date, months, observed_on, expected):
    assert immature(["2020-01-01", date], outcome_months=months, observed_on=observed_on) == expected


@pytest.mark.parametrize(
    ("dates", "date_format"),
    [
        (["2020-01", "2024-06"], None),
        (["Jan-2020", "Jun-2024"], None),
        ([202001, 202406], None),
        (["2020M01", "2024M06"], "%YM%m"),
        (pd.PeriodIndex(["2020-01", "2024-06"], freq="M"), None),
        (pd.PeriodIndex(["2020Q1", "2024Q2"], freq="Q"), None),
    ],
)
def test_a_date_without_a_day_is_mature_once_all_of_it_is(dates, date_format):
    assert immature(dates, date_format=date_format, observed_on="2025-06-29") == 1
    assert immature(dates, date_format=date_format, observed_on="2025-06-30") == 0


def test_a_row_without_a_date_is_refused_only_if_it_would_be_used():
    loans = pd.DataFrame({"opened": ["2020-01-01", "2020-01-01", None], "bad": [1, 0, None]})
    assert sk.Sample(loans, "bad", **WINDOW).exclusions["no_outcome"] == 1
    with pytest.raises(sk.ScorecardError, match=r"'opened' is missing in .* Fill the missing dates"):
        sk.Sample(loans.fillna({"bad": 0}), "bad", **WINDOW)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"observed_on": None}, "outcome_months= needs the day"),
        ({"outcome_months": None}, "observed_on= needs the months"),
        ({"date": None}, "Name that column with date="),
        *(({"outcome_months": months}, "Give a whole number") for months in (0, -1, 1.5, "12", True)),
        *(({"observed_on": day}, "observed_on=.* is not a day") for day in ("2025-06", "01/02/2025", "today", "")),
        ({"observed_on": "2023-06-30"}, "2,000 rows that are immature under outcome_months=12 .* 0 bads and 0 goods"),
    ],
)
def test_a_window_that_cannot_be_used_is_refused(frame, change, words):
    with pytest.raises(sk.ScorecardError, match=words):
        sk.Sample(frame, **OUTCOME, **WINDOW | change)


def test_a_split_among_the_immature_rows_says_where_they_went(frame):
    with pytest.raises(sk.ScorecardError, match="in the mature rows"):
        sk.Sample(frame, **OUTCOME, **WINDOW).split_by_date("2024-09-01")


@pytest.mark.parametrize(
    "day", [datetime.date(2025, 6, 30), pd.Timestamp("2025-06-30 18:00"), np.datetime64("2025-06-30"), "30 Jun 2025"]
)
def test_the_declaration_is_plain_data(frame, day):
    sample = sk.Sample(frame, **OUTCOME, date="opened", outcome_months=np.int64(12), observed_on=day)
    assert json.loads(json.dumps(sample.declaration)).items() >= WINDOW.items()


def test_files_and_streams_leave_out_the_same_rows(frame, tmp_path):
    frame.to_parquet(tmp_path / "loans.parquet")
    frame.to_csv(tmp_path / "loans.csv", index=False)
    held = sk.Sample(frame, **OUTCOME, **WINDOW)
    for sample in (
        sk.Sample.from_parquet(tmp_path / "loans.parquet", **OUTCOME, **WINDOW),
        sk.Sample.from_file(tmp_path / "loans.csv", **OUTCOME, **WINDOW),
    ):
        assert (sample.exclusions, sample.rows, sample.bads) == (held.exclusions, held.rows, held.bads)
    with pytest.raises(sk.ScorecardError, match="2,000 rows that are immature"):
        sk.Sample.from_parquet(tmp_path / "loans.parquet", **OUTCOME, **WINDOW | {"outcome_months": 60})


@pytest.mark.xdist_group("spark")
def test_spark_leaves_out_the_same_rows(frame, spark, tmp_path):
    frame.astype({"opened": str}).to_parquet(tmp_path / "loans.parquet")
    sample = sk.Sample.from_spark(spark.read.parquet(str(tmp_path / "loans.parquet")), **OUTCOME, **WINDOW)
    held = sk.Sample(frame, **OUTCOME, **WINDOW)
    assert (sample.exclusions, sample.rows, sample.bads) == (held.exclusions, held.rows, held.bads)


@pytest.mark.slow
def test_the_pack_counts_them_and_replays(frame, is_young, tmp_path):
    sk.develop(sk.Sample(frame, **OUTCOME, **WINDOW), solver="exact").to_excel(tmp_path / "pack.xlsx")
    rows = [
        [cell for cell in row if cell is not None]
        for row in openpyxl.load_workbook(tmp_path / "pack.xlsx")["Data"].values
    ]
    assert ["Less: outcome window not ended", is_young.sum()] in rows
    assert sk.replay(tmp_path / "pack.xlsx", frame).same


def test_rejects_need_no_window(frame, card):
    accepts, rejects = sk.Sample(frame, **OUTCOME, **WINDOW), frame[["utilisation"]][:100]
    assert sk.reject_inference.hard_cutoff(accepts, rejects, card, cutoff=500).rows == accepts.rows + 100


def test_in_monitoring_they_count_for_stability_and_not_for_performance(frame, is_young, card):
    result = sk.monitor(card, frame, **OUTCOME, **WINDOW)
    without_outcomes, mature = sk.monitor(card, frame), sk.monitor(card, frame[~is_young], **OUTCOME)
    assert result.overall[["rows", "psi"]].equals(without_outcomes.overall[["rows", "psi"]])
    assert result.overall[["known_rows", "gini", "bad_rate"]].equals(mature.overall[["known_rows", "gini", "bad_rate"]])
    assert result.periods["bad_rate"].isna().tolist() == [False] * 6 + [True] * 2


@pytest.mark.parametrize("kind", [object, "category"])
def test_monitoring_runs_without_outcomes_until_a_row_is_mature(frame, is_young, card, kind):
    result = sk.monitor(card, frame[is_young].astype({"status": kind}), **OUTCOME, **WINDOW)
    assert result.overall["rows"] == is_young.sum()
    assert "gini" not in result.overall


def test_monitoring_refuses_half_a_window(frame, card):
    with pytest.raises(sk.ScorecardError, match="needs the day"):
        sk.monitor(card, frame, date="opened", outcome_months=12)
