"""What the profile says of a column."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.values import distinct_numbers
from scorecard_kit.core.wording import Translations, catalogue
from scorecard_kit.data.profile import profile_columns

RNG = np.random.default_rng


@pytest.fixture(scope="module")
def frame():
    return logistic_frame(3000, {"x": 1, "y": 0.6})


def day_counts(first, rows=3000):
    days = first + RNG(0).integers(0, 730, rows)
    days[0] -= 13_000  # one loan from before 1990
    return days


def test_undeclared_codes_draw_a_caution():
    frame = logistic_frame(500, {"age": 1, "balance": 1})
    frame["age"] = np.where(np.arange(500) < 20, -999, (frame["age"] * 10 + 50).round())
    frame["balance"] = (frame["balance"] * 5).round()
    cautions = profile_columns(sk.Sample(frame, "bad"))["caution"]
    assert "-999" in cautions["age"]
    assert cautions["balance"] == ""


def test_likely_codes_are_suggested_by_init_and_the_findings(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, coded = RNG(0), np.arange(len(frame)) < 20
    columns = {
        "late": np.where(coded, np.resize([96, 98], len(frame)), rng.integers(0, 16, len(frame))),
        "cards": np.where(coded, 99, rng.integers(0, 3, len(frame))),
        "amount": np.where(coded, 99_999_999, rng.lognormal(9, 2, len(frame)).round()),
        "age": rng.integers(18, 100, len(frame)),
        "term": rng.choice([6, 12, 18, 24, 36, 96], len(frame)),
        "months": np.where(coded, 999, rng.integers(0, 600, len(frame))),
        "change": rng.integers(-9, 10, len(frame)),
        "opened": day_counts(23_000),
    }
    frame.assign(**columns).to_csv("loans.csv", index=False)
    assert main(["init", "loans.csv", "--target", "bad"]) == 0
    text = (tmp_path / "model.toml").read_text()
    for line in ('"late" = [96, 98]', '"cards" = [99]', '"amount" = [99999999]', 'date_format = "sas"'):
        assert f"# {line}" in text
    findings = sk.develop(sk.Sample(frame.assign(**columns), "bad"), solver="exact").findings
    assert set(findings["variable"][findings["check"] == "column_values"]) == {"late", "cards", "amount", "months"}


def test_reasons_and_cautions_keep_their_keys_for_translation():
    rows = np.arange(400)
    columns = {
        "constant": 1,
        "empty": np.nan,
        "loan_id": rows,
        "name": [f"name {row}" for row in rows],
        "town": [f"town {row % 100}" for row in rows],
        "opened": "2024-01-31",
        "tags": [[row] for row in rows],
        "app_date": 45_000 + rows % 90,
        "age": np.where(rows < 20, -999, 20 + rows % 40),
        "cards": np.where(rows < 4, "many", (rows % 3).astype(str)),
        "housing": np.resize(["Own", "own", "Rent"], 400),
    }
    profile = profile_columns(sk.Sample(pd.DataFrame({**columns, "bad": rows % 2}), "bad"))
    translations = Translations({english: f"<{key}>" for key, english in catalogue().items() if "columns." in key})
    shown = [translations.apply(row.unusable or row.caution) for row in profile.itertuples()]
    assert shown == [
        "<columns.constant>",
        "<columns.always_missing>",
        "<columns.identifier>",
        "<columns.free_text>",
        "<columns.too_many_levels>",
        "<columns.date>",
        "<columns.unsupported>",
        "<columns.date> <columns.may_be_no_date>",
        "<columns.likely_codes>",
        "<columns.mostly_numbers>",
        "<columns.differ_by_case>",
    ]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [0, 1, 2, 500])
def test_distinct_numbers_are_numpys(size, dtype):
    choices = np.array([np.nan, -np.inf, -0.0, 0.0, 0.7, 3, np.inf], dtype)
    numbers = np.random.default_rng(size).choice(choices, size)
    expected = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    assert [part.tolist() for part in distinct_numbers(numbers)] == [part.tolist() for part in expected]
