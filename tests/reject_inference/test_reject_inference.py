import numpy as np
import pandas as pd
import pytest
from helpers import as_frame, card_of, fold_of_rows, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit import reject_inference

METHODS = [getattr(reject_inference, name) for name in reject_inference.__all__]


@pytest.fixture(scope="module")
def applicants():
    frame = logistic_frame(5000, {"a": 0.9, "b": 0.6})
    declined = frame["a"] + np.random.default_rng(1).normal(size=5000) > 1
    accepts = sk.Sample(frame[~declined], "bad")
    return accepts, frame[declined].drop(columns="bad"), card_of(accepts)


def inferred(sample):
    return sample.frame[sample.frame["(known weight)"] == 0]


def test_hard_cutoff(applicants):
    _, rejects, card = applicants
    rows = inferred(reject_inference.hard_cutoff(*applicants, cutoff=510))
    assert (rows["bad"] == "1").tolist() == (card.score(rejects)["score"] < 510).tolist()
    rows = inferred(reject_inference.hard_cutoff(*applicants))
    assert (rows["bad"] == "1").mean() == pytest.approx(card.score(rejects)["pd"].mean(), abs=0.03)


def test_a_fuzzy_reject_is_one_applicant(applicants):
    accepts, rejects, card = applicants
    sample, risk = reject_inference.fuzzy_augmentation(*applicants, odds_factor=2), card.score(rejects)["pd"].to_numpy()
    weights = inferred(sample).groupby("bad")["(weight)"]
    np.testing.assert_allclose(weights.get_group("1").to_numpy() / weights.get_group("0"), 2 * risk / (1 - risk))
    assert sample.customers == accepts.rows + len(rejects) == pytest.approx(sample.totals.count)
    assert pd.Series(fold_of_rows(sample)).groupby(sample.frame["(applicant)"]).nunique().max() == 1
    assert not set.intersection(*(set(side.frame["(applicant)"]) for side in sample.split()))
    assert (
        sk.fit_model(sample, sk.fit_binning(sample, solver="exact")).statistics["standard_errors"]
        == "robust, by customer"
    )


def test_parcelling_and_reweighting_by_band(applicants):
    accepts, rejects, card = applicants
    rate = accepts.bad_rate
    rows = inferred(reject_inference.parcelling(*applicants, bands=1, odds_factor=3))
    assert (rows["bad"] == "1").mean() == pytest.approx(3 * rate / (3 * rate + 1 - rate), abs=1 / len(rejects))
    rows = reject_inference.reweighting(*applicants, bands=4).frame
    scores, declined = card.score(rows)["score"], card.score(rejects)["score"]
    bands = scores.groupby(rows["(weight)"].round(9)).agg(["min", "size"]).sort_values("min")
    in_band = np.bincount(np.digitize(declined, bands["min"].iloc[1:]))
    np.testing.assert_allclose(bands.index, (bands["size"] + in_band) / bands["size"])


@pytest.mark.parametrize("method", METHODS)
def test_the_pack_shows_assumptions_and_known_outcomes(method, applicants, tmp_path):
    sample = method(*applicants)
    result = sk.develop(*sample.split(), solver="exact")
    result.to_excel(tmp_path / "pack.xlsx")
    tables, known = read_tables(tmp_path / "pack.xlsx"), result.samples["test"].frame.query("`(known weight)` > 0")
    alone = sk.validate(result.scorecard, test=sk.Sample(known[["a", "b", "bad"]], "bad")).performance
    assert as_frame(tables["known_performance"])["Gini"][1] == pytest.approx(alone["gini"].item())
    total = as_frame(tables["inferred_bad_rates"]).iloc[-1]
    assert total["Inferred bad rate"] > total["Known bad rate"]
    assert dict(map(tuple, tables["assumptions"]))["Declined rows"] == len(applicants[1])
    assert "repeated_customers" not in set(result.findings.query("status == 'warn'")["check"])
    assert sk.replay(tmp_path / "pack.xlsx", sample.frame).same


def test_what_the_rejects_lack_is_named(applicants):
    accepts, rejects, card = applicants
    with pytest.raises(sk.ScorecardError, match="no column 'b'"):
        reject_inference.parcelling(accepts, rejects[["a"]], card)
    with pytest.raises(sk.ScorecardError, match="reject_weight="):
        reject_inference.parcelling(sk.Sample(accepts.frame.assign(w=2), "bad", weight="w"), rejects, card)
