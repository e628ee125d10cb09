"""Which label is bad is never guessed."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk


def with_target(values):
    return pd.DataFrame({"x": range(len(values)), "status": values})


@pytest.fixture(scope="module")
def frame():
    return logistic_frame(3000, {"x": 1, "y": 0.6})


def arrears(clean):
    return pd.DataFrame({"x": range(100), "status": [clean] * 80 + ["30 DPD"] * 12 + ["90 DPD"] * 8})


@pytest.mark.parametrize("blank", [None, np.nan, " ", "", "NA"])
def test_rows_without_an_outcome_are_excluded_and_counted(blank):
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
def test_which_is_bad_is_never_guessed(values, labels, message):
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


@pytest.mark.parametrize("spell", [int, bool, str])
def test_a_target_of_mostly_ones_must_say_which_is_bad(frame, spell):
    turned = frame.assign(bad=(1 - frame["bad"]).map(spell)).rename(columns={"bad": "outcome"})
    with pytest.raises(sk.ScorecardError, match="of its rows are 1.*bad=0"):
        sk.Sample(turned, "outcome")
    assert sk.Sample(turned, "outcome", bad=0).bads == frame["bad"].sum()
    assert sk.Sample(turned, "outcome", bad=1).bads == (1 - frame["bad"]).sum()


@pytest.mark.parametrize("name", ["good", "IS_GOOD", "paid", "fullyPaid", "loan repaid", "no_default", "goodflag"])
def test_a_target_named_for_the_goods_must_say_which_is_bad(frame, name):
    with pytest.raises(sk.ScorecardError, match="name suggests.*bad="):
        sk.Sample(frame.rename(columns={"bad": name}), name)


@pytest.mark.parametrize(
    "name", ["unpaid", "not.fully.paid", "good_bad", "default", "non_performing", "failed_to_repay", "y2"]
)
def test_other_names_ask_nothing(frame, name):
    assert sk.Sample(frame.rename(columns={"bad": name}), name).bads == frame["bad"].sum()


def test_an_estimator_predicts_either_way_up_but_gives_no_doubtful_card(frame):
    model = sk.ScorecardClassifier(solver="exact").fit(frame[["x"]], 1 - frame["bad"])
    assert model.predict_proba(frame[["x"]])[:, 1].mean() == pytest.approx(1 - frame["bad"].mean(), abs=0.01)
    with pytest.raises(sk.ScorecardError, match="bad="):
        model.scorecard_  # noqa: B018


@pytest.mark.parametrize("clean", ["None", "-", "N/A", None])
def test_a_label_that_reads_as_missing_may_be_the_good_one(clean):
    with pytest.raises(sk.ScorecardError, match=r"\(80\), which may mean.*good="):
        sk.Sample(arrears(clean), "status", bad="90 DPD")


@pytest.mark.parametrize("middle", ["1", "Paid late", "Non-accrual", "Late not charged off"])
def test_a_label_of_arrears_is_never_taken_for_good(middle):
    with pytest.raises(sk.ScorecardError, match="good="):
        sk.Sample(arrears("None").replace("30 DPD", middle), "status", bad="90 DPD")


def test_none_can_be_named_as_good():
    sample = sk.Sample(arrears("None"), "status", bad="90 DPD", good="None")
    assert (sample.rows, sample.bads, sample.exclusions["indeterminate"]) == (88, 8, 12)


def test_rows_without_an_outcome_beside_plain_labels_ask_nothing():
    labels = arrears(None).replace({"30 DPD": "Good", "90 DPD": "Bad"})
    assert sk.Sample(labels, "status", bad="Bad").exclusions["no_outcome"] == 80
