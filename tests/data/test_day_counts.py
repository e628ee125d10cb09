"""A count of days is a date, and an amount in the same range is not."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.data.profile import profile_columns

RNG = np.random.default_rng


@pytest.fixture(scope="module")
def frame():
    return logistic_frame(3000, {"x": 1, "y": 0.6})


def day_counts(first, rows=3000):
    days = first + RNG(0).integers(0, 730, rows)
    days[0] -= 13_000  # one loan from before 1990
    return days


@pytest.mark.slow
@pytest.mark.parametrize("first", [23_000, 44_900], ids=["sas", "excel"])
@pytest.mark.parametrize("name", ["open_date", "AppDt", "booked", "last_pay_date", "v17"])
def test_a_count_of_days_is_set_aside_as_a_date(frame, first, name):
    dated = frame.sort_values("y").assign(**{name: np.sort(day_counts(first))}).drop(columns="y")
    funnel = sk.develop(sk.Sample(dated, "bad"), solver="exact").funnel
    assert funnel.at[name, "stage"] == "data checks"
    assert funnel.at[name, "reason"].startswith("A date")


@pytest.mark.parametrize(
    ("name", "values", "is_date"),
    [
        ("cohort", (pd.date_range("2022-01", periods=30, freq="MS") - pd.Timestamp("1960")).days.repeat(100), True),
        ("dob", RNG(0).integers(-5000, 15_000, 3000), True),
        ("created_ts", RNG(0).integers(1.6e9, 1.7e9, 3000), True),
        ("app_date", np.where(np.arange(3000) < 450, -1, day_counts(23_000)), True),
        ("app_date", np.where(np.arange(3000) < 450, 2_958_465, day_counts(44_900)), True),
        ("first_credit_line_date", RNG(0).integers(5000, 23_000, 3000), True),
        ("customer_since", RNG(0).integers(42_000, 45_000, 3000), True),
        ("orig", 45_000 - RNG(0).exponential(400, 3000).round(), True),
        ("v12", RNG(0).integers(18_600, 23_000, 3000), True),
        ("snapshot", RNG(0).uniform(44_000, 45_000, 3000), True),
        ("amount_disbursed", RNG(0).normal(19_000, 3000, 3000).round(), False),
        ("disbursed", RNG(0).normal(19_000, 3000, 3000).round(-2), False),
        ("income_at_time_of_application", RNG(0).normal(42_000, 3000, 3000).round(2), False),
        ("zip", RNG(0).integers(33_000, 35_000, 3000), False),
        ("v1", RNG(0).normal(42_000, 600, 3000).round(), False),
        ("v2", RNG(0).lognormal(10, 0.15, 3000).round(), False),
        ("v3", RNG(0).integers(200, 230, 3000) * 100, False),
        ("salary", RNG(0).integers(40_000, 43_000, 3000), False),
        ("paid_to_date", RNG(0).integers(12_000, 28_000, 3000), False),
        ("days_since_open_date", RNG(0).integers(11_000, 14_000, 3000), False),
        ("last_update", RNG(0).normal(20_000, 2000, 3000).round(), False),
    ],
)
def test_amounts_in_the_range_of_dates_stay(frame, name, values, is_date):
    profile = profile_columns(sk.Sample(frame.assign(**{name: np.asarray(values)}), "bad"))
    assert profile.at[name, "unusable"].startswith("A date") == is_date
