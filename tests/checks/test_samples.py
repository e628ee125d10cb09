"""Ids that repeat, and rows that are copies."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame, read_shared

import scorecard_kit as sk

AMOUNTS = {f"x{place}": 0.5 for place in range(10)}


def copied_rows(development, test):
    findings = sk.validate(sk.ScoreColumn(development.variables[0], higher_is_safer=False), development, test).findings
    return findings.query("check == 'copied_rows'")["status"].item()


@pytest.mark.slow
@pytest.mark.parametrize("ignore", [[], ["customer_id"]])
def test_an_id_that_repeats_is_found_even_if_ignored(ignore):
    frame = logistic_frame(600, {"a": 0.8}).rename_axis("customer_id").reset_index()
    sample = sk.Sample(pd.concat([frame] * 3), "bad", ignore=ignore)
    developed = sk.develop(sample, solver="exact")
    review = sk.review_shortlist(sample, ["a"], resamples=0, shuffles=99, solver="exact")
    for result in (developed, sk.validate(developed.scorecard, sample), review):
        found = result.findings.query("check == 'repeated_customers' and variable == 'customer_id'")
        assert found[["value", "status"]].to_numpy().tolist() == [[3, "warn"]]


def test_dormant_accounts_are_no_copies():
    frame = logistic_frame(4000, AMOUNTS)
    frame.loc[:299, list(AMOUNTS)] = 0.0
    development, test = sk.Sample(frame, "bad").split()
    assert copied_rows(development, test) == "pass"
    assert copied_rows(development, sk.Sample(pd.concat([test.frame, development.frame[-200:]]), "bad")) == "warn"


@pytest.mark.parametrize("effects", [AMOUNTS, {"a": 0.5, "b": 0.5}])
def test_a_file_of_doubles_does_not_excuse_its_copies(effects):
    assert copied_rows(*sk.Sample(pd.concat([logistic_frame(1500, effects)] * 2), "bad").split()) == "fail"


def test_identical_rows_of_different_customers_are_no_copies():
    frame = logistic_frame(1000, AMOUNTS)
    ours, theirs = (sk.Sample(frame.assign(id=np.arange(1000) + start), "bad", id="id") for start in (0, 1000))
    assert (copied_rows(ours, theirs), copied_rows(ours, ours)) == ("pass", "fail")


@pytest.mark.slow
def test_taiwans_dormant_customers_are_no_copies():
    frame = read_shared("data/taiwan.csv").drop(columns=["ID", "SEX", "EDUCATION", "MARRIAGE", "AGE"])
    assert copied_rows(*sk.Sample(frame, "default.payment.next.month").split()) == "pass"
