"""Each method carries its assumption into the sample."""

import numpy as np
import pandas as pd
import pytest
from helpers import fold_of_rows

import scorecard_kit as sk
from scorecard_kit import reject_inference


def inferred(sample):
    return sample.frame[sample.frame["(known weight)"] == 0]


def test_a_hard_cutoff_makes_the_rejects_below_it_bad(applicants):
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
    assert (
        sk.fit_model(sample, sk.fit_binning(sample, solver="exact")).statistics["standard_errors"]
        == "robust, by customer"
    )


def test_parcelling_and_reweighting_follow_the_score_bands(applicants):
    accepts, rejects, card = applicants
    rate = accepts.bad_rate
    rows = inferred(reject_inference.parcelling(*applicants, bands=1, odds_factor=3))
    assert (rows["bad"] == "1").mean() == pytest.approx(3 * rate / (3 * rate + 1 - rate), abs=1 / len(rejects))
    rows = reject_inference.reweighting(*applicants, bands=4).frame
    scores, declined = card.score(rows)["score"], card.score(rejects)["score"]
    bands = scores.groupby(rows["(weight)"].round(9)).agg(["min", "size"]).sort_values("min")
    in_band = np.bincount(np.digitize(declined, bands["min"].iloc[1:]))
    np.testing.assert_allclose(bands.index, (bands["size"] + in_band) / bands["size"])
