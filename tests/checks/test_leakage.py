import numpy as np
import pandas as pd
import pytest
from helpers import card_of, logistic_frame, read_shared, sample_of

import scorecard_kit as sk
from scorecard_kit.checks.leakage import disguise_finding, giveaway_finding
from scorecard_kit.checks.policy import load_policy


def giveaway(*groups):
    return giveaway_finding(sk.fit_binning(sample_of(*groups), solver="exact")["x"], load_policy())


def test_a_field_that_is_blank_only_for_goods_gives_the_outcome_away():
    finding = giveaway((np.nan, 1200, 0), (1, 400, 100), (2, 400, 160))
    assert finding.status == "fail"
    assert finding.message == "Likely leakage: rows where it is missing hold 69% of the goods and 0 bads."


def test_blanks_that_are_merely_safer_do_not():
    assert giveaway((np.nan, 1200, 30), (1, 400, 100), (2, 400, 160)).status == "pass"


def test_a_variable_that_follows_the_id_is_the_id_in_disguise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"customer": rng.permutation(1000), "bad": rng.random(1000) < 0.2})
    frame = frame.assign(serial=frame["customer"] * 3.5, amount=rng.normal(size=1000))
    sample = sk.Sample(frame, "bad", id="customer")
    assert disguise_finding(sample, "serial", load_policy()).message.startswith(
        "An id in disguise: it follows customer"
    )
    assert disguise_finding(sample, "amount", load_policy()).status == "pass"


def with_leak(kind, rows=6000, intercept=-3.0):
    frame, rng = logistic_frame(rows, {"a": 0.6, "b": 0.5}, 1, intercept), np.random.default_rng(2)
    bad, chance = frame["bad"] == 1, rng.random(rows)
    leaks = {
        "flag": (chance < np.where(bad, 0.6, 0.002)).astype(int),
        "recoveries": np.where(bad & (chance < 0.5), rng.lognormal(6, 1, rows), 0.0),
        "days late": np.where(bad & (chance < 0.5), 90, 0) + rng.uniform(0, 89, rows),
    }
    return sk.Sample(frame.assign(leak=leaks[kind]), "bad")


def on_leaks(findings):
    found = findings[findings["check"].isin(["leakage", "giveaway"])]
    return set(zip(found["variable"], found["status"], strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["flag", "recoveries", "days late"])
def test_a_partial_leak_is_left_out_and_named_with_no_pass_beside_it(kind):
    sample = with_leak(kind)
    result = sk.develop(sample, solver="exact")
    assert result.funnel.at["leak", "stage"] == "leakage"
    assert on_leaks(result.findings) == {("leak", "warn")}
    assert on_leaks(sk.validate(card_of(sample), sample).findings) == {("leak", "fail")}
    review = sk.review_shortlist(sample, ["a", "leak"], resamples=0, shuffles=99, solver="exact")
    assert on_leaks(review.findings) == {("leak", "fail"), ("a", "pass")}


def test_a_leak_that_is_narrower_than_a_bin_is_found():
    sample = with_leak("days late", 20_000, -5.0)
    variable = sk.fit_binning(sample, variables=["leak"], solver="exact", min_bin_share=0.05)["leak"]
    assert giveaway_finding(variable, load_policy()).status == "pass"
    assert giveaway_finding(variable, load_policy(), sample).status == "fail"


def test_a_lopsided_bin_with_a_quarter_of_the_bads_only_warns():
    assert giveaway((np.nan, 104, 100), (1, 3000, 100), (2, 2800, 210)).status == "warn"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"), [("hmeq.csv", "BAD"), ("polish.csv.gz", "class"), ("india_companies.csv.gz", "Default")]
)
def test_strong_variables_of_the_public_files_are_no_leaks(name, target):
    sample = sk.Sample(read_shared(f"data/{name}"), target)
    binning = sk.fit_binning(sample, solver="exact")
    assert "fail" not in {giveaway_finding(each, load_policy(), sample).status for each in binning.binned.values()}
