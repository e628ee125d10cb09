"""A scaled card gives the model's PDs, and the policy's points to what development never saw."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import card_of, sample_of

import scorecard_kit as sk


def test_points_reproduce_the_model(frame):
    sample = sk.Sample(frame, "bad")
    binning = sk.fit_binning(sample, solver="exact")
    model = sk.fit_model(sample, binning, shrink=False)
    x = sm.add_constant(binning.transform(frame))
    log_odds = x.to_numpy() @ model.coefficients["estimate"].to_numpy()
    scored = sk.scale(model, base_score=700, base_odds=30, pdo=40, decimals=8).score(frame)
    np.testing.assert_allclose(scored["pd"], 1 / (1 + np.exp(-log_odds)), rtol=1e-7)
    np.testing.assert_allclose(scored["score"], 700 + 40 * np.log2(np.exp(-log_odds) / 30))
    assert [sk.scale(model, pdo=pdo).scaling.decimals for pdo in (20, 10, 2, 0.5)] == [0, 0, 1, 2]


def test_unseen_values_get_neutral_points_and_are_reported():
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


def test_a_missing_value_that_development_never_had_is_neutral():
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
