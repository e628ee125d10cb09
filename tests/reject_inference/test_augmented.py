"""Known and inferred outcomes can be told apart again, and unfit rejects are refused."""

import numpy as np
import pytest
from helpers import as_frame, card_of, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit import reject_inference

METHODS = [getattr(reject_inference, name) for name in reject_inference.__all__]


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_pack_shows_assumptions_and_known_outcomes(method, applicants, tmp_path):
    accepts, test = applicants[0].split()
    sample = method(accepts, applicants[1], card_of(accepts))
    result = sk.develop(sample, test, solver="exact")
    result.to_excel(tmp_path / "pack.xlsx")
    tables, known = read_tables(tmp_path / "pack.xlsx"), test.frame
    alone = sk.validate(result.scorecard, test=sk.Sample(known[["a", "b", "bad"]], "bad")).performance
    assert as_frame(tables["known_performance"])["Gini"][1] == pytest.approx(alone["gini"].item())
    total = as_frame(tables["inferred_bad_rates"]).iloc[-1]
    assert total["Inferred bad rate"] > total["Known bad rate"]
    assert dict(map(tuple, tables["assumptions"]))["Declined rows"] == len(applicants[1])
    assert "repeated_customers" not in set(result.findings.query("status == 'warn'")["check"])
    assert sk.replay(tmp_path / "pack.xlsx", sample.frame, test=applicants[0].frame).same


def test_what_the_rejects_lack_is_named(applicants):
    accepts, rejects, card = applicants
    with pytest.raises(sk.ScorecardError, match="no column 'b'"):
        reject_inference.parcelling(accepts, rejects[["a"]], card)
    with pytest.raises(sk.ScorecardError, match="reject_weight="):
        reject_inference.parcelling(sk.Sample(accepts.frame.assign(w=2), "bad", weight="w"), rejects, card)


def test_a_split_after_inference_is_refused(applicants):
    with pytest.raises(sk.ScorecardError, match="Split the accepts first"):
        reject_inference.parcelling(*applicants).split()


@pytest.mark.slow
def test_inferred_outcomes_are_no_evidence_for_noise():
    frame = logistic_frame(12_000, {"a": 0.9, "b": 0.6, "noise": 0}, seed=3)
    accepts = sk.Sample(frame[:2000], "bad")
    bins = sk.fit_binning(accepts, solver="exact").override(accepts, "noise", cuts=[-0.5, 0.5], reason="By hand")
    first_card = sk.scale(sk.fit_model(accepts, bins, force_in=["noise"], shrink=False))
    sample = reject_inference.hard_cutoff(accepts, frame[2000:].drop(columns="bad"), first_card)
    result = sk.develop(sample, binning=bins.recount(sample))
    assert sorted(result.scorecard.variables) == ["a", "b"]
    assert result.funnel.at["noise", "iv"] == pytest.approx(bins["noise"].iv)
    assert result.funnel.at["noise", "p_value_out_of_fold"] > 0.05
    assert not result.findings.query("check in ['leakage', 'giveaway'] and status != 'pass'").size
    screened = sk.screen(sample, bins.recount(sample), methods=["ks"]).selections["ks"]
    assert screened.rows_used == accepts.rows
    review = sk.review_shortlist(sample, ["a", "noise"], resamples=0, shuffles=99, solver="exact")
    assert review.verdicts.at["noise", "verdict"] != "keep"


def test_a_customer_in_a_hold_out_is_still_seen_after_inference(applicants):
    accepts, rejects, card = applicants
    named = sk.Sample(accepts.frame.assign(customer=np.arange(accepts.rows)), "bad", id="customer")
    sample = reject_inference.parcelling(named, rejects, card)
    overlap = sk.validate(card, sample, test=named.take(np.arange(500))).overlap
    assert overlap.loc["test", ["shared_customers", "copied_rows"]].tolist() == [500, 500]


def test_the_out_of_fold_gini_is_that_of_known_outcomes_however_well_the_inferred_ones_rank():
    frame = logistic_frame(6000, {"a": 0.9, "b": 0.6})
    accepts, rejects = sk.Sample(frame[:3000], "bad"), frame[3000:].drop(columns="bad")
    first = card_of(accepts)
    augmented = sk.reject_inference.fuzzy_augmentation(accepts, rejects, first, odds_factor=20)
    binning = sk.fit_binning(accepts, solver="exact").recount(augmented)
    statistics = sk.fit_model(augmented, binning).statistics
    assert statistics["gini"] < first.gini_out_of_fold - 0.02
    assert statistics["gini_out_of_fold"] == pytest.approx(first.gini_out_of_fold, abs=0.015)
