"""PDs hold on new applicants."""

from contextlib import suppress

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import calibration_slope, fold_of_rows, loans_frame, logistic_frame, out_of_fold_woe, read_shared
from sklearn.model_selection import StratifiedKFold

import scorecard_kit as sk
from scorecard_kit.core.applicants import expected_scores
from scorecard_kit.workflows.funnel import NothingQualifiesError


@pytest.fixture(scope="module")
def new_loans():
    return loans_frame(60_000, seed=1000)


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "seeds"), [(1600, 12), (10_000, 4)], ids=["80 bads", "500 bads"])
@pytest.mark.parametrize("fit", ["woe", "bins"])
def test_the_hold_out_slope_is_near_one(rows, seeds, fit, new_loans):
    cards = []
    for seed in range(seeds):
        with suppress(NothingQualifiesError):
            cards.append(sk.develop(sk.Sample(loans_frame(rows, seed), "bad"), solver="exact", fit=fit).scorecard)
    assert len(cards) >= 0.9 * seeds  # 80 bads now and then prove no variable
    assert np.mean([calibration_slope(card, new_loans) for card in cards]) == pytest.approx(1, abs=0.12)
    risks = [expected_scores(card, new_loans)["pd"] for card in cards]
    safest = [risk <= risk.quantile(0.2) for risk in risks]
    misses = [new_loans["bad"][rows].mean() / risk[rows].mean() for risk, rows in zip(risks, safest, strict=True)]
    assert np.mean(misses) < 1.4


@pytest.mark.slow
def test_the_hold_out_slope_on_german_is_near_one():
    frame = read_shared("data/german.csv")
    frame["bad"] = frame.pop("creditability") == "bad"
    slopes = [
        calibration_slope(sk.develop(sk.Sample(frame.iloc[train], "bad"), solver="exact").scorecard, frame.iloc[test])
        for train, test in StratifiedKFold(5, shuffle=True, random_state=3).split(frame, frame["bad"])
    ]
    assert np.mean(slopes) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_factor_and_the_intercept_equal_statsmodels(weighted):
    frame = logistic_frame(1500, {"a": 0.7, "b": 0.4}, seed=2)
    frame["w"] = np.random.default_rng(0).uniform(1, 4, len(frame)) if weighted else 1.0
    sample = sk.Sample(frame, "bad", weight="w")
    binning = sk.fit_binning(sample, solver="exact")
    model, woe = sk.fit_model(sample, binning), binning.transform(frame)

    def fit(x, **options):
        return sm.GLM(frame["bad"], x, sm.families.Binomial(), var_weights=frame["w"], **options).fit(tol=1e-12).params

    plain = fit(sm.add_constant(woe))
    np.testing.assert_allclose(model.coefficients["estimate"], plain, rtol=1e-6)
    own_fold = (fold_of_rows(sample), np.arange(len(frame)))
    out_of_fold = sum(plain[name] * out_of_fold_woe(sample, binning[name])[own_fold] for name in woe)
    factor = fit(sm.add_constant(out_of_fold)).iloc[1]
    assert model.shrinkage == pytest.approx(factor, rel=1e-6)
    assert factor < 0.95

    offset = factor * woe @ plain[["a", "b"]]
    log_odds = fit(np.ones(len(frame)), offset=offset).iloc[0] + offset
    np.testing.assert_allclose(sk.scale(model, decimals=8).score(frame)["pd"], 1 / (1 + np.exp(-log_odds)), rtol=1e-5)


def test_shrinkage_can_be_switched_off_and_leaves_the_ranking():
    frame = loans_frame(4000, seed=1)
    sample = sk.Sample(frame, "bad")
    binning = sk.fit_binning(sample, solver="exact")
    shrunk, plain = (sk.fit_model(sample, binning, shrink=shrink) for shrink in (True, False))
    assert plain.shrinkage == sk.fit_model(sample, binning, cross_fit=False).shrinkage == 1 > shrunk.shrinkage
    scores = [sk.scale(model, decimals=8).score(frame)["score"] for model in (shrunk, plain)]
    assert np.corrcoef(*scores)[0, 1] == pytest.approx(1, abs=1e-12)


def test_the_textbook_run_neither_shrinks_nor_joins():
    sample = sk.Sample(loans_frame(6000, seed=2), "bad")
    result = sk.develop(sample, solver="exact", cross_fit=False)
    assert result.model.shrinkage == 1
    assert result.binning == sk.fit_binning(sample, solver="exact")
    assert (result.settings["shrink"], result.settings["min_log_odds_gap"]) == (False, 0)


def test_a_card_of_noise_is_nearly_flat_and_never_upside_down():
    sample = sk.Sample(logistic_frame(1000, dict.fromkeys("abcd", 0), seed=4), "bad")
    model = sk.fit_model(sample, sk.fit_binning(sample, solver="exact", min_bins=2))
    assert 0.1 <= model.shrinkage < 0.5
