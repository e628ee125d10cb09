"""Splits and folds are stratified and seeded, and keep a customer together."""

import numpy as np
import pandas as pd
import pytest
from helpers import counted, logistic_frame

import scorecard_kit as sk
from scorecard_kit.data.partition import lottery_numbers


def with_target(values):
    return pd.DataFrame({"x": range(len(values)), "status": values})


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


def test_a_named_month_between_short_numbers_has_the_day_first():
    days = pd.date_range("2023-01-01", "2024-07-06")
    sample = sk.Sample(
        pd.DataFrame({"day": days.strftime("%d-%b-%y"), "bad": np.arange(len(days)) % 2}), "bad", date="day"
    )
    assert [part.rows for part in sample.split_by_date("01-Jul-24")] == [len(days) - 6, 6]


@pytest.mark.parametrize("rows", [40, 300_000])
@pytest.mark.parametrize("rows_per_customer", [1, 3])
def test_folds_are_those_of_sorting_every_lottery_number(rows, rows_per_customer):
    bad = np.random.default_rng(0).random(rows) < 0.3
    frame = pd.DataFrame({"bad": bad, "customer": np.arange(rows) // rows_per_customer})
    sample = sk.Sample(frame, "bad", id="customer")
    batch = sample.in_memory()
    numbers, folds = lottery_numbers(batch.key, 5, "folds"), sample.folds(7, seed=5).part_of(batch)
    for side in (batch.ever_bad, ~batch.ever_bad):
        distinct, rank = np.unique(numbers[side], return_inverse=True)
        firsts = np.round(np.arange(1, 7) / 7 * len(distinct))
        assert np.array_equal(folds[side], np.searchsorted(firsts, rank, side="right"))


@pytest.mark.parametrize("rows", [2000, 100_000])
@pytest.mark.parametrize("side", [0, 1])
def test_a_side_that_is_split_again_with_the_same_seed_has_its_shares(rows, side):
    frame = pd.DataFrame({"customer": np.arange(rows), "bad": np.arange(rows) % 5 == 0})
    first = sk.Sample(frame, "bad", id="customer").split(0.3)[side]
    for sample in (first, sk.Sample(first.frame, "bad", id="customer")):
        for half in sample.split(0.5):
            assert (half.rows, half.bads) == (first.rows / 2, first.bads / 2)
