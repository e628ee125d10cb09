"""A card holds what was forced in, and otherwise only variables that a validator would accept."""

import numpy as np
import pytest
from helpers import loans_frame, logistic_frame, read_shared, short_list_frame

import scorecard_kit as sk
from scorecard_kit.selection import backward, bidirectional, forward


def test_forcing_a_weak_variable_into_german_keeps_the_card():
    dev, test = sk.Sample(read_shared("data/german.csv"), "creditability", bad="bad").split(0.3, seed=1)
    usual, forced = (sk.develop(dev, test, solver="exact", force_in=names) for names in ([], ["job"]))
    assert set(forced.scorecard.variables) == {*usual.scorecard.variables, "job"}
    assert forced.validation.performance.at["test", "gini"] > usual.validation.performance.at["test", "gini"] - 0.03


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_forcing_in_noise_gives_the_usual_card_and_the_noise(seed):
    sample = sk.Sample(loans_frame(10_000, seed, noise=0), "bad")
    usual = sk.develop(sample, solver="exact").scorecard.variables
    assert set(sk.develop(sample, solver="exact", force_in=["noise"]).scorecard.variables) == {*usual, "noise"}


def test_a_forced_variable_keeps_two_bins_that_chance_could_explain():
    frame = logistic_frame(4000, {"x": 1}).sort_values(["bad", "x"], ignore_index=True)
    frame["flag"] = (frame.index % 2 == 0) | (frame.index == 1)
    sample = sk.Sample(frame, "bad")
    assert sk.fit_binning(sample)["flag"].bins.regular == 1
    result = sk.develop(sample, force_in=["flag"], variables=["flag"])
    assert result.binning["flag"].bins.regular == 2


@pytest.mark.slow
def test_noise_seldom_enters_from_a_short_list_and_nothing_stays_above_five_percent():
    with_noise = 0
    for seed in range(30):
        sample = sk.Sample(short_list_frame(seed), "bad")
        result = sk.develop(sample, solver="exact")
        with_noise += any(name.startswith("noise") for name in result.scorecard.variables)
        assert result.selections["bidirectional"].settings["p_enter"] <= 0.05
        assert result.model.coefficients["p_value"][1:].max() <= 0.05
        again = backward(sample, result.binning, variables=result.scorecard.variables, p_stay=0.05)
        assert set(again.selected) == set(result.scorecard.variables)
    assert with_noise <= 11  # 7 are expected at five tests of 5%


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_review_drops_nothing_that_develop_chose(seed):
    sample = sk.Sample(short_list_frame(seed), "bad")
    chosen = sk.develop(sample, solver="exact").scorecard.variables
    review = sk.review_shortlist(sample, chosen, solver="exact", resamples=0, shuffles=99)
    assert "drop" not in set(review.verdicts["verdict"])


def test_the_final_fit_drops_what_forward_selection_left_behind():
    frame = logistic_frame(6000, {"a": 0.8, "b": 0.8}, seed=5)
    frame["proxy"] = frame["a"] + frame["b"] + 1.1 * np.random.default_rng(1).normal(size=6000)
    result = sk.develop(sk.Sample(frame, "bad"), solver="exact", direction="forward")
    assert "proxy" in result.selections["forward"].selected
    assert set(result.scorecard.variables) == {"a", "b"}
    assert result.funnel.at["proxy", "stage"] == "final fit"


def test_a_higher_level_that_was_asked_for_holds_in_the_final_fit():
    results = (sk.develop(sk.Sample(short_list_frame(seed), "bad"), solver="exact", p_enter=0.5) for seed in range(5))
    assert any(result.model.coefficients["p_value"][1:].max() > 0.05 for result in results)


def wide(columns, rows):
    return sk.Sample(logistic_frame(rows, {"signal": 4} | {f"n{i}": 0 for i in range(columns - 1)}, 1, -0.3), "bad")


@pytest.mark.parametrize("columns", [80, 18])
def test_backward_selection_refuses_more_candidates_than_a_full_model_can_hold(columns):
    with pytest.raises(sk.ScorecardError, match=f"{columns} candidates are too many for 50 rows"):
        backward(wide(columns, 50))


@pytest.mark.slow
def test_develop_and_screen_go_on_without_the_backward_run(tmp_path):
    frame = logistic_frame(400, {"signal": 1.8} | {f"n{i}": 0 for i in range(150)}, intercept=-3.6)
    sample = sk.Sample(frame, "bad")
    result = sk.develop(sample, solver="exact")
    assert result.scorecard.variables[0] == "signal"
    assert "backward" not in result.selections
    assert result.findings.set_index("check").at["backward", "status"] == "not tested"
    result.to_excel(tmp_path / "pack.xlsx")
    with pytest.raises(sk.ScorecardError, match="too many"):
        sk.develop(sample, solver="exact", direction="backward")
    with pytest.warns(sk.ScorecardWarning, match="no vote"):
        assert list(sk.screen(sample, methods=["forward", "backward"]).selections) == ["forward"]


@pytest.mark.parametrize(
    ("method", "other"), [(forward, "backward"), (backward, "forward"), (bidirectional, "forward")]
)
def test_a_method_refuses_another_direction(method, other):
    with pytest.raises(sk.ScorecardError, match=f"direction={other!r}"):
        method(sk.Sample(logistic_frame(200, {"x": 1}), "bad"), direction=other)


def test_a_copy_in_another_unit_never_enters_beside_its_original():
    sample = sk.Sample(logistic_frame(30_000, {"x": 1}).eval("scaled = 0.3 * x"), "bad")
    result = bidirectional(sample, sk.fit_binning(sample, solver="exact"))
    assert result.selected == ["x"]
    assert result.table.at["scaled", "reason"].startswith("Collinear with x")


def test_a_variable_that_gives_the_outcome_away_is_left_out_and_named():
    frame = loans_frame(6000, seed=0)
    frame["recovered"] = np.where((frame["bad"] == 1) & (frame.index % 2 == 0), 100.0 + frame.index, 0)
    result = sk.develop(sk.Sample(frame, "bad"), solver="exact")
    assert result.funnel.at["recovered", "stage"] == "leakage"
    assert "It was left out" in result.findings.query("variable == 'recovered'")["message"].iloc[0]
