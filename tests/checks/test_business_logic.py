"""Blanks that are rewarded, trends that turn, and protected traits."""

import numpy as np
import pytest
from helpers import card_of, counted, logistic_frame, sample_of
from statsmodels.stats.proportion import proportions_ztest

import scorecard_kit as sk
from scorecard_kit.checks.business_logic import _p_value_of_gap
from scorecard_kit.checks.column_names import is_named_like_an_id, protected_trait_in

VALLEY = (1, 1000, 300), (2, 1000, 100), (3, 1000, 280)


def statuses(result, check):
    found = result.findings[result.findings["check"] == check]
    return dict(zip(found["variable"], found["status"], strict=True))


@pytest.mark.parametrize(("bads", "expected"), [(20, {"x": "warn"}), (46, {"x": "warn"}), (80, {"": "pass"})])
def test_a_blank_that_outscores_every_answer(bads, expected):
    sample = sample_of((np.nan, 500, bads), (1, 1000, 100), (2, 1000, 250))
    assert statuses(sk.validate(card_of(sample), sample), "blank_rewarded") == expected


def test_two_bins_are_compared_as_statsmodels_does():
    variable = sk.fit_binning(sample_of((np.nan, 500, 35), (1, 1000, 100), (2, 1000, 250)), solver="exact")["x"]
    assert _p_value_of_gap(variable, 0, 2) == pytest.approx(proportions_ztest([100, 35], [1000, 500])[1])


@pytest.mark.slow
def test_hmeq_rewards_a_blank_job(hmeq):
    result = sk.develop(sk.Sample(hmeq, "BAD"), solver="exact")
    assert statuses(result, "blank_rewarded")["JOB"] == "warn"
    assert {"DEBTINC", "DELINQ"} <= set(result.scorecard.variables)


def test_a_valley_warns_unless_it_was_asked_for():
    sample = sample_of(*VALLEY)
    result = sk.develop(sample, solver="exact")
    assert statuses(result, "turning_trend") == {"x": "warn"}
    assert statuses(sk.validate(result.scorecard, sample), "turning_trend") == {"x": "warn"}
    assert statuses(sk.develop(sample, solver="exact", trend="valley"), "turning_trend") == {"": "pass"}


def test_a_turn_within_chance_is_inconclusive():
    card = card_of(sample_of((1, 1000, 100), (2, 1000, 200), (3, 1000, 300)))
    later = sample_of((1, 1000, 100), (2, 1000, 250), (3, 1000, 240))
    assert statuses(sk.validate(card, later), "turning_trend") == {"x": "inconclusive"}


def test_an_undeclared_gender_in_the_card_warns():
    frame = counted(("F", 1000, 100), ("M", 1000, 200)).rename(columns={"x": "gender"})
    result = sk.develop(sk.Sample(frame, "bad"), solver="exact")
    assert statuses(result, "protected_name") == {"gender": "warn"}
    assert statuses(sk.validate(result.scorecard, test=sk.Sample(frame, "bad")), "protected_name") == {"gender": "warn"}
    declared = sk.validate(result.scorecard, sk.Sample(frame, "bad", protected=["gender"]))
    assert (statuses(declared, "protected_name"), statuses(declared, "protected")) == ({}, {"gender": "fail"})


def test_the_pass_says_that_it_tests_proxies_only():
    sample = sk.Sample(logistic_frame(1500, {"a": 0.8, "sex": 0}), "bad", protected=["sex"])
    (message,) = sk.develop(sample, solver="exact").findings.query("check == 'protected'")["message"]
    assert "proxies only" in message


def test_traits_are_found_by_whole_words():
    traits = "SEX CODE_GENDER Customer1MaritalStatus maritalstatus Género estado_civil Staatsangehörigkeit 性别"
    others = "age Essex trace_count grace_period embrace car_colour autopay_disabled civil_servant country"
    assert all(map(protected_trait_in, traits.split()))
    assert not any(map(protected_trait_in, others.split()))


def test_ids_are_found_by_whole_words():
    assert all(map(is_named_like_an_id, ["customer", "loan_id", "CustomerKey", "account_no", "clientid"]))
    assert not any(map(is_named_like_an_id, ["paid", "customer_age", "account_balance", "2"]))


@pytest.mark.parametrize(("scale", "status"), [(1, "inconclusive"), (30, "warn")])
def test_a_broken_trend_warns_only_beyond_chance(scale, status):
    rows = [(value, 200 * scale, bads * scale) for value, bads in enumerate([10, 30, 22, 60, 50, 90])]
    sample = sample_of(*rows)
    by_hand = sk.fit_binning(sample, solver="exact").override(sample, "x", cuts=[1, 2, 3, 4, 5])
    assert statuses(sk.develop(sample, binning=by_hand), "trend") == {"x": status}
