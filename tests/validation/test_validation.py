import numpy as np
import pandas as pd
import pytest
from helpers import card_of, logistic_frame, read_shared, sample_of
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

import scorecard_kit as sk
from scorecard_kit.validation.axis import ScoreAxis
from scorecard_kit.validation.discrimination import discrimination
from scorecard_kit.validation.scored import Scored
from scorecard_kit.validation.scorer import NumberScorer
from scorecard_kit.validation.two_scores import TwoScores


def scored(score, bad, weight=None):
    sample = sk.Sample(
        pd.DataFrame({"score": score, "bad": bad, "w": 1.0 if weight is None else weight}), "bad", weight="w"
    )
    return Scored.of(sample, lambda frame: frame["score"].to_numpy(), ["score"])


def test_the_delong_interval_matches_proc():
    frame = read_shared("reference/aSAH.csv")
    figures = discrimination(scored(-frame["ndka"], frame["outcome"] == "Poor"))
    assert [round((1 + figures[key]) / 2, 7) for key in ("gini", "gini_low", "gini_high")] == [
        0.6119580,
        0.5012450,
        0.7226710,
    ]


def test_the_paired_delong_test_matches_proc():
    frame = read_shared("reference/aSAH.csv")
    first, other = (NumberScorer(column, ScoreAxis(higher_is_safer=False)) for column in ("wfns", "s100b"))
    test = TwoScores.on(sk.Sample(frame, "outcome", bad="Poor"), first, other).delong_test()
    assert [round(test[key], 7) for key in ("z", "p_value")] == [2.2089836, 0.0271758]


def test_gini_and_ks_handle_ties(developed, loans):
    for name, sample in zip(("development", "test", "out_of_time"), loans, strict=True):
        score, bad = developed.scorecard.score(sample.frame)["score"], sample.frame["status"] == "Bad"
        figures = developed.validation.performance.loc[name]
        assert score.duplicated().any()
        assert figures["gini"] == pytest.approx(2 * roc_auc_score(bad, -score) - 1)
        assert figures["ks"] == pytest.approx(ks_2samp(score[bad], score[~bad]).statistic)


def test_weighted_intervals_cover_the_true_value():
    from scipy.stats import norm

    covered, true_gini, true_ks = np.zeros(2), 2 * norm.cdf(1 / np.sqrt(2)) - 1, 2 * norm.cdf(0.5) - 1
    for seed in range(200):
        rng = np.random.default_rng(seed)
        bad, weight = rng.random(1500) < 0.3, rng.lognormal(0, 0.6, 1500)
        score = rng.normal(size=1500) - bad
        figures = discrimination(scored(score, bad, weight))
        covered += [
            figures[f"{key}_low"] <= true <= figures[f"{key}_high"]
            for key, true in (("gini", true_gini), ("ks", true_ks))
        ]
    assert figures["auc"] == pytest.approx(roc_auc_score(bad, -score, sample_weight=weight))
    assert 182 <= covered[0] <= 198
    assert covered[1] >= 176  # the largest of many gaps leans a little high


def test_repeating_a_customer_does_not_narrow_the_interval():
    frame = logistic_frame(500, {"x": -1})
    once = discrimination(scored(frame["x"], frame["bad"]))
    sample = sk.Sample(frame.loc[frame.index.repeat(7)].reset_index(names="id"), "bad", id="id")
    repeated = discrimination(Scored.of(sample, lambda rows: rows["x"].to_numpy(), ["x"]))
    assert repeated["gini_error"] == pytest.approx(once["gini_error"], rel=0.01)


def test_missing_values_count_in_the_psi():
    card = card_of(sample_of((1, 900, 90), (np.nan, 100, 30)))
    check = sk.validate(card, test=sample_of((1, 500, 50), (np.nan, 500, 150)))
    assert round(check.stability["psi"].item(), 4) == 0.8789
    assert round(check.performance.at["test", "psi"], 4) == 0.8789
    assert check.stability["points_shift"].item() == pytest.approx(0.4 * np.diff(card.points["points"])[0])


def test_gains_are_on_bands_fixed_at_development(developed, loans):
    gains, performance = developed.validation.gains, developed.validation.performance
    development, test = (gains[gains["sample"] == name] for name in ("development", "test"))
    assert development["band"].tolist() == test["band"].tolist()
    assert development["share"].between(0.08, 0.12).all()
    score = developed.scorecard.score(loans[1].frame)["score"]
    limits = [tuple(map(float, band[1:-1].split(", "))) for band in test["band"]]
    assert test["count"].tolist() == [((low <= score) & (score < high)).sum() for low, high in limits]
    actual, expected = test["share"].to_numpy(), development["share"].to_numpy()
    assert performance.at["test", "psi"] == pytest.approx((actual - expected) @ np.log(actual / expected))
    assert performance.at["development", "psi"] == 0


def test_periods_add_up_to_their_sample(developed):
    rows = developed.validation.periods.groupby("sample")["rows"].sum()
    assert rows.to_dict() == developed.validation.performance["rows"].to_dict()
