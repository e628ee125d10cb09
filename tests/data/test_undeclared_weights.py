"""A column that looks like a sampling weight draws a question."""

import numpy as np
import pytest
from helpers import logistic_frame

import scorecard_kit as sk

RNG = np.random.default_rng


@pytest.fixture(scope="module")
def frame():
    return logistic_frame(3000, {"x": 1, "y": 0.6})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "of_bads", "of_goods"),
    [
        ("k", [1], [30]),
        ("k", [1], [10, 20, 37.5]),
        ("k", [0.2], [5.5]),
        ("k", [1, 1.2], [25, 30, 40]),
        ("k", [1], RNG(0).uniform(20, 40, 999)),
        ("k", [1], [0, *[30] * 99]),
        ("SAMP_WT", [1, 2, 12], [10, 20, 40]),
    ],
)
def test_an_undeclared_weight_is_a_question(frame, name, of_bads, of_goods):
    weights = np.where(frame["bad"], RNG(0).choice(of_bads, len(frame)), RNG(1).choice(of_goods, len(frame)))
    weighted = frame.assign(**{name: weights})
    for run in (sk.develop, lambda sample: sk.review_shortlist(sample, ["x"])):
        with pytest.raises(sk.ScorecardError, match=f"weight={name!r}.*ignore="):
            run(sk.Sample(weighted, "bad"))
    card = sk.develop(sk.Sample(weighted, "bad", weight=name), solver="exact").scorecard
    true_rate = np.average(frame["bad"], weights=weights)
    assert np.average(card.score(frame)["pd"], weights=weights) == pytest.approx(true_rate, rel=0.03)
    assert sk.develop(sk.Sample(weighted, "bad", ignore=[name]), solver="exact").scorecard.variables == ["x", "y"]


def test_a_copy_of_the_target_is_a_leak_and_a_body_weight_a_variable(frame):
    others = {"copy": 1 + frame["bad"], "weight": (75 + 10 * frame["y"]).round()}
    others["payment_freq"] = np.where(RNG(0).random(len(frame)) < 0.4 + 0.15 * frame["bad"], 1, 4)
    funnel = sk.develop(sk.Sample(frame.drop(columns="y").assign(**others), "bad"), solver="exact").funnel
    assert funnel.loc[list(others), "stage"].tolist() == ["leakage", "in model", "in model"]
