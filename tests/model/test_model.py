import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import card_of, logistic_frame, read_shared, sample_of
from statsmodels.stats.outliers_influence import variance_inflation_factor

import scorecard_kit as sk
from scorecard_kit.model import columns
from scorecard_kit.model.design import Design
from scorecard_kit.model.likelihood import BatchLogit


@pytest.fixture
def frame():
    frame = logistic_frame(2000, {"a": 1, "b": -0.6, "c": 0.4})
    return frame.assign(c=frame["c"] + 0.5 * frame["a"])


def fit_on_woe(frame, **roles):
    sample = sk.Sample(frame, "bad", **roles)
    binning = sk.fit_binning(sample, solver="exact")
    return sk.fit_model(sample, binning, shrink=False), sm.add_constant(binning.transform(frame))


def test_the_fit_equals_statsmodels_logit(frame):
    model, x = fit_on_woe(frame)
    expected = sm.Logit(frame["bad"], x).fit(disp=False)
    theirs = np.column_stack([expected.params, expected.bse, expected.pvalues, expected.conf_int()])
    np.testing.assert_allclose(
        model.coefficients[["estimate", "std_error", "p_value", "ci_low", "ci_high"]], theirs, rtol=1e-7
    )
    np.testing.assert_allclose(
        model.coefficients["vif"][1:], [variance_inflation_factor(x.to_numpy(), i) for i in (1, 2, 3)]
    )
    assert [model.statistics[key] for key in ("aic", "bic", "pseudo_r_squared")] == pytest.approx(
        [expected.aic, expected.bic, expected.prsquared]
    )
    without = sm.Logit(frame["bad"], x.drop(columns="b")).fit(disp=False)
    assert model.contributions.at["b", "deviance_lost"] == pytest.approx(2 * (expected.llf - without.llf))


def test_weights_give_the_robust_errors_of_glm(frame):
    weights = np.random.default_rng(0).uniform(1, 30, len(frame))
    model, x = fit_on_woe(frame.assign(w=weights), weight="w")
    expected = sm.GLM(frame["bad"], x, sm.families.Binomial(), var_weights=weights).fit(cov_type="HC0", tol=1e-12)
    np.testing.assert_allclose(
        model.coefficients[["estimate", "std_error"]], np.column_stack([expected.params, expected.bse]), rtol=1e-6
    )


def test_repeated_customers_give_clustered_errors(frame):
    frame = frame.loc[frame.index.repeat(frame.index % 4 + 1)].reset_index(names="customer")
    model, x = fit_on_woe(frame, id="customer")
    clusters = {"groups": frame["customer"], "use_correction": False}
    expected = sm.Logit(frame["bad"], x).fit(disp=False, cov_type="cluster", cov_kwds=clusters)
    np.testing.assert_allclose(model.coefficients["std_error"], expected.bse, rtol=1e-6)


def test_the_likelihood_adds_up_over_batches(frame, monkeypatch):
    monkeypatch.setattr(columns, "_SLICE_ROWS", 77)
    values, at = frame.drop(columns="bad").select_dtypes(float).iloc[:, :2], np.array([-1, 0.3, 0.2])
    design = Design.of_arrays(sk.Sample(frame, "bad"), "both", list(values.to_numpy().T))
    ours, theirs = (
        BatchLogit(design, [0, 1]),
        sm.Logit(frame["bad"], sm.add_constant((values - values.mean()) / values.std(ddof=0))),
    )
    for part in ("loglike", "score", "hessian"):
        np.testing.assert_allclose(getattr(ours, part)(at), getattr(theirs, part)(at))


def test_heavy_tails_are_not_taken_for_separation():
    frame = logistic_frame(3000, {"x": 1}, intercept=-4)
    frame.loc[0] = [1e5, 1]
    expected = sm.Logit(frame["bad"][1:], sm.add_constant(frame["x"][1:])).fit(disp=False).params
    np.testing.assert_allclose(sk.fit_model(sk.Sample(frame, "bad")).coefficients["estimate"], expected, rtol=1e-5)


def test_case_17_a_copy_is_reported_and_not_fitted(frame):
    with pytest.warns(sk.ScorecardWarning, match="copy: Collinear with a"):
        model, _ = fit_on_woe(frame.assign(copy=frame["a"]))
    assert (model.variables, list(model.left_out)) == (["a", "b", "c"], ["copy"])


@pytest.mark.parametrize("groups", [[(0, 950, 95), (1, 50, 50)], [(0, 900, 0), (1, 100, 100)]])
def test_case_18_separation_is_an_error(groups):
    sample = sk.Sample(sample_of(*groups).frame.assign(a=np.random.default_rng(0).normal(size=1000)), "bad")
    with pytest.raises(sk.ScorecardError, match="Separation on 'x'"):
        sk.fit_model(sample, variables=["a", "x"])


def test_firth_matches_logistf():
    model = sk.fit_model(sk.Sample(read_shared("reference/endometrial.csv"), "HG"), separation="firth")
    assert model.coefficients["estimate"].round(5).tolist() == [3.77456, 2.92927, -0.03475, -2.60416]
    assert model.statistics["separation"]


def test_points_reproduce_the_model(frame):
    model, x = fit_on_woe(frame)
    log_odds = x.to_numpy() @ model.coefficients["estimate"].to_numpy()
    scored = sk.scale(model, base_score=700, base_odds=30, pdo=40, decimals=8).score(frame)
    np.testing.assert_allclose(scored["pd"], 1 / (1 + np.exp(-log_odds)), rtol=1e-7)
    np.testing.assert_allclose(scored["score"], 700 + 40 * np.log2(np.exp(-log_odds) / 30))
    assert [sk.scale(model, pdo=pdo).scaling.decimals for pdo in (20, 10, 2, 0.5)] == [0, 0, 1, 2]


def test_case_12_unseen_values_get_neutral_points_and_are_reported():
    sample = sample_of(("own", 500, 25), ("rent", 400, 100), (None, 100, 40))
    card, applicants = card_of(sample, shrink=False, decimals=6), pd.DataFrame({"x": ["boat", "own", "boat"]})
    with pytest.warns(sk.ScorecardWarning, match="'x' in 2 of 3 rows"):
        scored = card.score(applicants)
    assert scored["pd"][0] == pytest.approx(sample.bad_rate)
    assert scored["score"][0] == card.points.set_index("bin").at["Unseen", "points"]
    assert scored.attrs["unseen"] == {"x": 2}
    with pytest.warns(sk.ScorecardWarning, match="worst points"):
        assert card_of(sample, shrink=False, unseen="worst", decimals=6).score(applicants)["pd"][0] == pytest.approx(
            0.4
        )
    with pytest.raises(sk.ScorecardError, match="'x' has 'boat' in row 1"):
        card_of(sample, unseen="error").score(applicants)


def test_case_12_a_missing_value_that_development_never_had_is_neutral():
    sample = sample_of((1, 500, 25), (2, 500, 125))
    card, missing = card_of(sample, shrink=False, decimals=6), pd.DataFrame({"x": [None]})
    with pytest.warns(sk.ScorecardWarning, match="neutral"):
        assert card.score(missing)["pd"][0] == pytest.approx(0.15)
    assert card.points.set_index("bin").at["Missing", "by_policy"]
    with pytest.warns(sk.ScorecardWarning, match="WoE 0"):
        assert sk.fit_binning(sample).transform(missing)["x"][0] == 0


def test_scoring_is_by_name_and_keeps_the_index(frame):
    card = card_of(sk.Sample(frame, "bad"))
    applicants = frame.head(3).set_axis(["p", "q", "p"])
    scored = card.score(applicants, points=True)
    assert scored.index.tolist() == ["p", "q", "p"]
    assert scored.filter(like="_points").sum(axis=1).tolist() == scored["score"].tolist()
    assert list(card.score(frame.head(0))) == ["score", "pd"]
    with pytest.raises(sk.ScorecardError, match="no column 'b'"):
        card.score(frame.drop(columns="b"))
    with pytest.raises(sk.ScorecardError, match="'a'.*row 2 of 3 is 'high'"):
        card.score(applicants.assign(a=[1, "high", 2]))


def test_reasons_are_the_largest_losses_against_the_mean(frame):
    card = card_of(sk.Sample(frame, "bad"))
    points = card.score(frame, points=True).filter(like="_points")
    lost, reasons = points.mean() - points, card.reasons(frame, top=2)
    losing = lost.max(axis=1) > 0
    assert (reasons["reason_1"] + "_points")[losing].tolist() == lost.idxmax(axis=1)[losing].tolist()
    np.testing.assert_allclose(reasons["points_lost_1"][losing], lost.max(axis=1)[losing])
    assert reasons["reason_1"][~losing].isna().all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not a whole JSON file"),
        (lambda text: text.replace('"pdo": 20', '"pdo": 25'), "changed after it was saved"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "version 99.*Upgrade"),
        (lambda text: "[]", "not a saved scorecard"),
    ],
)
def test_a_spoilt_card_is_refused(frame, tmp_path, spoil, message):
    path = tmp_path / "card.json"
    card_of(sk.Sample(frame, "bad")).save(path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(sk.ScorecardError, match=message):
        sk.Scorecard.load(path)
