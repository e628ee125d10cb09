import numpy as np
import pandas as pd
import pytest
from helpers import counted, logistic_frame

import scorecard_kit as sk
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.io.dates import as_dates


def with_target(values):
    return pd.DataFrame({"x": range(len(values)), "status": values})


@pytest.mark.parametrize("blank", [None, np.nan, " ", "", "NA"])
def test_case_15_rows_without_an_outcome_are_excluded_and_counted(blank):
    sample = sk.Sample(with_target([1, 0, 0, blank, blank]), "status")
    assert (sample.rows, sample.bads, sample.exclusions["no_outcome"]) == (3, 1, 2)


@pytest.mark.parametrize(
    ("values", "labels", "message"),
    [
        ([0, 0, 1, 2], {}, r"3 values: '0' \(2\), '1' \(1\), '2' \(1\).*bad= and good="),
        (["G", "B", "I"], {"bad": "B"}, "bad= and good="),
        ([0, 0, 0], {}, r"1 value: '0' \(3\)"),
        ([1, 2, 2], {}, r"'2' \(2\), '1' \(1\).*bad="),
        (["Y", "N", "N"], {}, r"'N' \(2\), 'Y' \(1\).*bad="),
        (["Y", "N"], {"bad": "Yes"}, "bad='Yes' is not among them"),
        (["Y", "N"], {"bad": "Y", "good": "Y"}, "both bad= and good="),
        (["Y", "N"], {"bad": ["Y", "N"]}, "All are given as one outcome"),
        ([None, None], {}, "missing in every row"),
    ],
)
def test_case_15_which_is_bad_is_never_guessed(values, labels, message):
    with pytest.raises(sk.ScorecardError, match=f"'status'.*{message}"):
        sk.Sample(with_target(values), "status", **labels)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([True, False, False], {}),
        (["1.0", "0", "0.0"], {}),
        ([0, 1, 1], {"bad": 0}),
        ([2, 1, 1], {"bad": "2"}),
        ([2.0, 1.0, 1.0], {"good": 1}),
        ([True, False, False], {"bad": True}),
        ([" Bad", "Good ", "Good"], {"bad": "Bad"}),
    ],
)
def test_any_two_labels(values, labels):
    assert sk.Sample(with_target(values), "status", **labels).in_memory().bad.tolist() == [True, False, False]


def test_indeterminates_are_excluded_and_counted():
    sample = sk.Sample(with_target(["G", "B", "I", "W", "G"]), "status", bad=["B", "W"], good="G")
    assert (sample.rows, sample.bads, sample.exclusions["indeterminate"]) == (4, 2, 1)


@pytest.mark.parametrize(("weight", "shown"), [(-1, "-1"), (np.nan, "missing"), (np.inf, "inf")])
def test_case_9_a_bad_weight_is_an_error(weight, shown):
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


def test_the_split_is_stratified_seeded_and_complete():
    sample = sk.Sample(counted((1, 1000, 100)), "bad")
    dev, test = sample.split(0.3, seed=4)
    assert (test.rows, test.bads, dev.rows, dev.bads) == (300, 30, 700, 70)
    assert sorted([*dev.frame.index, *test.frame.index]) == list(range(1000))
    assert test.frame.index.equals(sample.split(0.3, seed=4)[1].frame.index)
    assert len(test.frame.index.intersection(sample.split(0.3, seed=5)[1].frame.index)) < 130


def test_a_customer_stays_on_one_side_whatever_the_row_order():
    rng = np.random.default_rng(0)
    frame = logistic_frame(3000, {"x": 1}).assign(customer=rng.integers(0, 600, 3000))
    dev, test = sk.Sample(frame, "bad", id="customer").split(0.3, seed=1)
    assert not set(dev.frame["customer"]) & set(test.frame["customer"])
    shuffled = frame.sample(frac=1, random_state=1).astype({"customer": str})
    assert set(sk.Sample(shuffled, "bad", id="customer").split(0.3, seed=1)[1].frame.index) == set(test.frame.index)


def test_folds_are_stratified_and_keep_a_customer_together():
    frame = counted((1, 1000, 100)).assign(customer=np.arange(1000) // 4)
    sample = sk.Sample(frame, "bad", id="customer")
    folds = frame.assign(fold=sample.folds(5, seed=0).part_of(sample.in_memory()))
    assert folds.groupby("customer")["fold"].nunique().max() == 1
    assert folds.groupby("fold")["bad"].agg(["size", "sum"]).to_numpy().tolist() == [[200, 20]] * 5


def test_split_by_date():
    frame = with_target([0, 1, 0, 1]).assign(opened=["2024/1/31", "2024/2/1", "2024/3/1", "2024/10/5"])
    sample = sk.Sample(frame, "status", date="opened")
    assert [side.frame["x"].tolist() for side in sample.split_by_date("2024-03-01")] == [[0, 1], [2, 3]]
    with pytest.raises(sk.ScorecardError, match="runs from 2024-01-31 to 2024-10-05"):
        sample.split_by_date("2030-01-01")
    with pytest.raises(sk.ScorecardError, match="one way only"):
        sample.split_by_date("01/03/2024")


@pytest.mark.parametrize(
    "values",
    [
        ["2024-02-01", "2024-02-13"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/2024 10:30", "2/13/2024 1:05 PM"],
        [20240201, 20240213],
        ["01FEB2024", "13-Feb-2024"],
        ["February 1, 2024", "13 February 2024"],
        pd.to_datetime(["2024-02-01 23:00", "2024-02-13 01:00"]).tz_localize("Asia/Tokyo"),
    ],
)
def test_date_spellings(values):
    assert as_dates(pd.Series(values)).astype(str).tolist() == ["2024-02-01", "2024-02-13"]


def test_an_ambiguous_date_is_not_guessed():
    column = pd.Series(["01/02/2024", "03/04/2024"], name="opened")
    with pytest.raises(sk.ScorecardError, match="'opened' has '01/02/2024'.*date_format="):
        as_dates(column)
    assert str(as_dates(column, "%m/%d/%Y")[0]) == "2024-01-02"


def test_kinds_come_from_values():
    frame = pd.DataFrame(
        {
            "amount": ["1.5", "Missing", "2", "#N/A"],
            "country": ["NA", "DE", "NA", "FR"],
            "branch": ["01", "001", "02", "01"],
            "opened": ["2024-01-01", "2024-02-01", None, "2024-03-01"],
            "tags": [[1], [2], [], [3]],
            "bad": [0, 1, 0, 1],
        }
    )
    assert list(sk.Sample(frame, "bad").kinds.values()) == [
        "numeric",
        "categorical",
        "categorical",
        "date",
        "unsupported",
    ]


def test_case_24_stray_text_among_numbers_is_named():
    frame = logistic_frame(300, {"income": 1}).astype({"income": object})
    frame.loc[41, "income"] = "approx 500"
    with pytest.raises(sk.ScorecardError, match="'income'.*row 42 of 300 is 'approx 500'"):
        sk.Sample(frame, "bad")
    binning = sk.fit_binning(sk.Sample(frame, "bad", special_codes={"income": ["approx 500"]}), solver="exact")
    assert binning.table("income").iloc[-1][["bin", "count"]].tolist() == ["Special approx 500", 1]


def test_undeclared_codes_draw_a_caution():
    frame = logistic_frame(500, {"age": 1, "balance": 1})
    frame["age"] = np.where(np.arange(500) < 20, -999, (frame["age"] * 10 + 50).round())
    frame["balance"] = (frame["balance"] * 5).round()
    cautions = profile_columns(sk.Sample(frame, "bad"))["caution"]
    assert "-999" in cautions["age"]
    assert cautions["balance"] == ""


def test_the_fingerprint_follows_values_and_not_types():
    frame = with_target([0, 1, 0]).assign(kind=["a", None, "b"])
    original = fingerprint(sk.Sample(frame, "status"))
    assert fingerprint(sk.Sample(frame.convert_dtypes().iloc[:, ::-1], "status")) == original
    assert fingerprint(sk.Sample(frame.assign(x=[0, 1, 3]), "status")) != original


def test_a_named_month_between_short_numbers_has_the_day_first():
    days = pd.date_range("2023-01-01", "2024-07-06")
    sample = sk.Sample(
        pd.DataFrame({"day": days.strftime("%d-%b-%y"), "bad": np.arange(len(days)) % 2}), "bad", date="day"
    )
    assert [part.rows for part in sample.split_by_date("01-Jul-24")] == [len(days) - 6, 6]
