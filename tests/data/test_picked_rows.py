"""A large frame's split holds row numbers. Here every frame counts as large, and every hundred rows as a block."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.data import batch, picked_rows
from scorecard_kit.data.fingerprint import fingerprint

ROLES = {"bad": "Bad", "good": "Good", "id": "customer_id", "date": "opened"}


def count_as_large(monkeypatch):
    monkeypatch.setattr(picked_rows, "MOST_CELLS_COPIED", 0)
    monkeypatch.setattr(batch, "BLOCK_ROWS", 100)


def of_every_type(index):
    numbers = np.arange(200)
    text = pd.Series(["a", "b", None, "2024-01-01"] * 50, dtype=object)
    columns = {
        "bad": numbers % 2,
        "float32": numbers.astype("float32") / 10,
        "nullable": pd.array([1, None] * 100, dtype="Int64"),
        "objects": text,
        "text": text.astype("string"),
        "category": text.astype("category"),
        "zoned": pd.date_range("2024-01-01", periods=200, tz="Europe/Berlin"),
        "days": pd.date_range("2024-01-01", periods=200),
        "flag": numbers > 50,
    }
    return pd.DataFrame(columns).set_axis(index)


@pytest.mark.parametrize("index", [range(200), range(400, 0, -2), ["a", "b"] * 100])
def test_the_rows_are_those_that_a_copy_holds(index, monkeypatch):
    def twice_split():
        return sk.Sample(of_every_type(index), "bad", derive={"twice": "2 * float32"}).split()[0].split()[1]

    copied = twice_split()
    count_as_large(monkeypatch)
    picked = twice_split()
    for name in copied.columns:
        pd.testing.assert_series_equal(picked.in_memory().column(name), copied.in_memory().column(name))
    pd.testing.assert_frame_equal(picked.derived, copied.derived)
    assert fingerprint(picked) == fingerprint(copied)
    pd.testing.assert_frame_equal(picked.frame, copied.frame)


def test_develop_gives_the_same_card_and_findings(monkeypatch):
    def developed():
        derive, exclude = {"months": "age * 12"}, {"Young": "age < 21"}
        sample = sk.Sample(sk.simulate_portfolio(4000, seed=2), "status", derive=derive, exclude=exclude, **ROLES)
        earlier, later = sample.split_by_date("2024-07-01")
        return sk.develop(*earlier.split(), later, solver="exact", segment="region", cutoff=560)

    copied = developed()
    count_as_large(monkeypatch)
    picked = developed()
    assert picked.scorecard == copied.scorecard
    pd.testing.assert_frame_equal(picked.findings, copied.findings)
    pd.testing.assert_frame_equal(picked.validation.performance, copied.validation.performance)


def test_a_split_and_a_development_do_not_copy_the_frame(monkeypatch):
    count_as_large(monkeypatch)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 100))).add_prefix("x")
    sample = sk.Sample(frame.assign(bad=frame["x0"] + frame["x1"] > 1), "bad")
    tracemalloc.start()
    sides = sample.split()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < frame.memory_usage().sum() / 5
    monkeypatch.setattr(batch, "BLOCK_ROWS", 5000)
    sk.develop(*sides, variables=["x0", "x2"], solver="exact")
    assert not any("frame" in vars(side.in_memory().table) for side in sides)


def test_a_later_edit_of_the_frame_does_not_reach_the_split(monkeypatch):
    count_as_large(monkeypatch)
    frame = of_every_type(range(200))
    development, _ = sk.Sample(frame, "bad").split()
    frame.loc[:, "float32"] = np.float32(-1)
    assert development.frame["float32"].min() >= 0


def test_a_pickled_side_holds_none_of_the_others_rows(monkeypatch):
    count_as_large(monkeypatch)
    frame = pd.DataFrame({"bad": [0, 1] * 50, "name": [f"person {number:03}" for number in range(100)]}, dtype=object)
    development, test = sk.Sample(frame, "bad").split()
    pickled = pickle.dumps(development)
    assert not any(name.encode() in pickled for name in test.frame["name"])
    pd.testing.assert_frame_equal(pickle.loads(pickled).frame, development.frame)


def test_an_error_gives_the_rows_number_in_the_sample_and_not_in_its_block(monkeypatch):
    card = sk.develop(sk.simulated_sample(1000), variables=["age"], solver="exact").scorecard
    count_as_large(monkeypatch)
    ages = pd.Series(["40"] * 1000).mask(np.arange(1000) == 777, "forty")
    with pytest.raises(sk.ScorecardError, match="row 778 of 1,000"):
        sk.validate(card, test=sk.Sample(pd.DataFrame({"age": ages, "bad": [0, 1] * 500}), "bad", ignore=["age"]))


def test_scoring_a_sample_in_blocks_copies_only_the_cards_columns(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 100))).add_prefix("x")
    sample = sk.Sample(frame.assign(bad=frame["x0"] + frame["x1"] > 1), "bad")
    model = sk.fit_model(sample, sk.fit_binning(sample, variables=["x0"], solver="exact"))
    monkeypatch.setattr(batch, "BLOCK_ROWS", 9000)
    tracemalloc.start()
    sk.scale(model)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < frame.memory_usage().sum() / 8


def test_the_limit_on_segments_is_of_the_whole_sample(monkeypatch):
    frame = pd.DataFrame({"score": np.arange(1000) % 7, "branch": np.arange(1000) // 10})
    sample = sk.Sample(frame.assign(bad=frame["score"] < 2), "bad")
    count_as_large(monkeypatch)
    with pytest.raises(sk.ScorecardError, match="'branch' has more than 50 values"):
        sk.validate(sk.ScoreColumn("score"), test=sample, segment="branch")


def test_a_review_of_a_derived_variable_is_the_same(monkeypatch):
    def reviewed():
        sample = sk.Sample(sk.simulate_portfolio(2000), "status", derive={"ratio": "credit_limit / income"}, **ROLES)
        development, test = sample.split()
        return sk.review_shortlist(development, ["ratio", "age"], test, resamples=2, shuffles=99, solver="exact")

    copied = reviewed()
    count_as_large(monkeypatch)
    picked = reviewed()
    pd.testing.assert_frame_equal(picked.power, copied.power)
    pd.testing.assert_frame_equal(picked.verdicts, copied.verdicts)
