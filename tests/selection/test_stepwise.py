"""Stepwise regression against SAS, R and statsmodels, and on awkward data."""

from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import counted, logistic_frame, read_shared

import scorecard_kit as sk
from scorecard_kit.core.wording import key_of
from scorecard_kit.selection import stepwise
from scorecard_kit.selection.inputs import Fitting
from scorecard_kit.selection.stepwise_selection import StepwiseOptions

DIRECTIONS = ["forward", "backward", "bidirectional"]


def estimates(result, digits):
    return result.details["coefficients"]["estimate"].round(digits).to_dict()


def score_test(frame, target, present, added):
    """From statsmodels, fully converged. Two of the reference's score statistics differ from it in the last digit."""
    fit = sm.GLM(frame[target], sm.add_constant(frame[present]), sm.families.Binomial()).fit(tol=1e-14)
    return fit.score_test(exog_extra=frame[[added]].to_numpy())[0][0]


def test_remission_as_in_sas():
    frame = read_shared("reference/remission.csv")
    result = stepwise(sk.Sample(frame, "remiss"), p_enter=0.30, p_stay=0.35)
    assert result.selected == ["li", "temp", "cell"]
    assert result.steps["statistic"].tolist() == pytest.approx([7.9311, 1.2591, 1.4700], abs=1e-4)
    assert result.steps["statistic"].iloc[2] == pytest.approx(
        score_test(frame, "remiss", ["li", "temp"], "cell"), rel=1e-8
    )
    assert estimates(result, 4) == {"intercept": 67.6339, "li": 3.8671, "temp": -82.0738, "cell": 9.6522}


def test_a_proxy_enters_and_is_removed():
    frame = read_shared("reference/proxy.csv")
    result = stepwise(sk.Sample(frame, "bad"), p_enter=0.05, p_stay=0.05)
    assert result.steps[["action", "variable"]].to_numpy().tolist() == [
        ["enter", "proxy"],
        ["enter", "b"],
        ["enter", "a"],
        ["remove", "proxy"],
    ]
    assert result.steps["statistic"].tolist()[:3] == pytest.approx([83.51913, 10.17256, 16.60537], abs=2e-5)
    assert result.steps["statistic"].iloc[2] == pytest.approx(score_test(frame, "bad", ["proxy", "b"], "a"), rel=1e-8)
    assert round(result.steps["statistic"].iloc[3], 6) == 0.144268
    assert estimates(result, 6) == {"intercept": -0.994380, "a": 0.679953, "b": 0.913988}


def test_birthwt_as_in_r():
    sample = sk.Sample(read_shared("reference/birthwt.csv"), "low", categorical=["race", "ftv"])
    result = stepwise(sample, direction="backward", criterion="aic")
    assert result.steps[["variable", "df"]].to_numpy().tolist() == [["ftv", 2], ["age", 1]]
    assert [round(aic, 4) for aic in (*result.details["start"]["aic"], *result.steps["aic"])] == [
        217.4755,
        214.8337,
        213.8516,
    ]


@pytest.mark.parametrize("direction", ["forward", "bidirectional"])
def test_hmeq_by_aic_as_in_r(hmeq_complete, direction):
    result = stepwise(sk.Sample(hmeq_complete, "BAD"), direction=direction, criterion="aic")
    assert result.selected == ["DELINQ", "DEBTINC", "DEROG", "CLAGE", "NINQ", "CLNO", "LOAN"]
    assert round(result.steps["aic"].iloc[-1], 4) == 1603.0809


def test_hmeq_backward_by_bic_as_in_r(hmeq_complete):
    result = stepwise(sk.Sample(hmeq_complete, "BAD"), direction="backward", criterion="bic")
    assert result.steps["variable"].tolist() == ["REASON", "MORTDUE", "VALUE", "YOJ", "LOAN", "CLNO"]
    assert round(result.steps["bic"].iloc[-1], 4) == 1646.7856


def test_the_trail_matches_statsmodels():
    frame = logistic_frame(1500, {"a": 0.9, "b": 0.5, "c": 0.3})
    steps = stepwise(sk.Sample(frame, "bad")).steps
    first = sm.GLM(frame["bad"], sm.add_constant(frame[["a"]]), sm.families.Binomial()).fit()
    for name, column in (("b", "p_value"), ("c", "runner_up_value")):
        assert steps.at[2, column] == pytest.approx(first.score_test(exog_extra=frame[[name]].to_numpy())[1][0])
    assert (steps.at[2, "variable"], steps.at[2, "runner_up"]) == ("b", "c")
    assert steps.at[1, "aic"] == pytest.approx(first.aic)


def test_sampling_weights_do_not_make_noise_significant():
    entered = 0
    for seed in range(200):
        frame = logistic_frame(400, {"x": 0}, seed, intercept=0)
        entered += len(
            stepwise(
                sk.Sample(frame.assign(w=np.where(frame["bad"], 5, 50)), "bad", weight="w"), direction="forward"
            ).selected
        )
    assert 3 <= entered <= 18


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("criterion", ["p_value", "aic"])
@pytest.mark.parametrize(("factor", "binned"), [(0.3, False), (1, False), (1, True)])
def test_one_of_a_collinear_pair_stays(direction, criterion, factor, binned):
    frame = logistic_frame(1000, {"x": 1, "z": 0.6})
    sample = sk.Sample(frame.assign(copy=factor * frame["x"]), "bad")
    result = stepwise(
        sample, sk.fit_binning(sample, solver="exact") if binned else None, direction=direction, criterion=criterion
    )
    assert sorted(result.selected) == ["x", "z"]
    assert result.table.at["copy", "reason"].startswith("Collinear with x:")
    assert result.steps["p_value"].notna().all()


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_separation_is_reported(direction):
    frame = counted((0, 950, 95), (1, 50, 50))
    frame["other"] = frame["bad"] + np.random.default_rng(0).normal(size=1000)
    result = stepwise(sk.Sample(frame, "bad"), direction=direction)
    assert result.selected == ["other"]
    assert result.table.at["x", "reason"].startswith("Separation")
    assert key_of(result.table.at["x", "reason"]) == "selection.separation"


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_noise_gives_an_empty_selection_with_its_reason(direction):
    sample = sk.Sample(logistic_frame(1000, dict.fromkeys("abc", 0), seed=2), "bad")
    for binning in (None, sk.fit_binning(sample, solver="exact")):
        result = stepwise(sample, binning, direction=direction)
        assert result.selected == []
        assert result.note
        assert result.table["reason"].str.len().min() > 10


def test_it_stops_when_a_model_would_repeat():
    result = stepwise(sk.Sample(logistic_frame(1000, {"a": 1, "b": 0, "c": 0}), "bad"), p_enter=0.99, p_stay=0.001)
    assert result.selected == ["a"]
    assert result.steps["action"].tolist() == ["enter", "enter", "remove"]
    assert "repeat" in result.note


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("criterion", ["p_value", "bic"])
def test_forced_variables_and_limits(direction, criterion):
    frame = logistic_frame(6000, {"a": 1, "b": 0.7, "c": 0.4, "noise": 0})
    rules = {"direction": direction, "criterion": criterion}
    limited = stepwise(sk.Sample(frame, "bad"), variables=list("abc"), force_in=["noise"], max_variables=3, **rules)
    assert sorted(limited.selected) == ["a", "b", "noise"]
    tangled = sk.Sample(frame.assign(b=frame["a"] + 0.2 * frame["b"]), "bad")
    assert {"a", "b"} <= set(stepwise(tangled, **rules).selected)
    assert len({"a", "b"} & set(stepwise(tangled, max_vif=5, **rules).selected)) == 1


def suppressor_sample():
    """`echo` predicts on its own, through `main`, but beside `main` it works the other way."""
    frame = logistic_frame(8000, {"main": 1.2, "echo": -0.6})
    return sk.Sample(frame.assign(echo=frame["main"] + 0.6 * frame["echo"]), "bad")


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("cross_fit", [True, False])
def test_no_variable_stays_with_the_wrong_sign(direction, cross_fit):
    sample = suppressor_sample()
    binning = sk.fit_binning(sample, solver="exact")
    result = stepwise(sample, binning, direction=direction, cross_fit=cross_fit)
    assert result.selected == ["main"]
    assert "sign" in result.table.at["echo", "reason"]
    forced = stepwise(sample, binning, direction=direction, cross_fit=cross_fit, force_in=["echo"])
    assert set(forced.selected) == {"echo", "main"}


def test_the_sign_check_is_repeated_on_the_final_fit():
    sample = suppressor_sample()
    binning = sk.fit_binning(sample, solver="exact")
    assert len(stepwise(sample, binning, cross_fit=False, sign_check=False).selected) == 2
    with pytest.warns(sk.ScorecardWarning, match="echo: Wrong sign"):
        assert sk.fit_model(sample, binning).variables == ["main"]
    with pytest.raises(sk.ScorecardError, match="'echo' is forced in.*wrong sign.*force_in=, leave out 'main'"):
        sk.develop(sample, force_in=["echo"])
    with pytest.raises(sk.ScorecardError, match="'echo' is forced in.*wrong sign"):
        sk.fit_model(sample, binning, force_in=["echo", "main"])


def test_raw_values_keep_rows_with_missing_values(hmeq):
    result = stepwise(sk.Sample(hmeq, "BAD"), variables=["DEBTINC"])
    x = pd.DataFrame({"value": hmeq["DEBTINC"].fillna(hmeq["DEBTINC"].mean()), "missing": hmeq["DEBTINC"].isna() * 1.0})
    expected = sm.Logit(hmeq["BAD"], sm.add_constant(x)).fit(disp=False)
    np.testing.assert_allclose(result.details["coefficients"]["estimate"], expected.params)
    assert result.steps.at[1, "df"] == 2


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_shared_missing_pattern_is_credited_once(direction):
    frame = logistic_frame(3000, {"noise": 0, "signal": 1})
    frame.loc[(frame.index % 4 == 0) & (frame["bad"] == 1) | (frame.index % 20 == 0), ["noise", "signal"]] = np.nan
    assert stepwise(sk.Sample(frame, "bad"), direction=direction).selected == ["signal"]


def test_the_three_directions_declare_the_options_of_stepwise():
    not_options = ("sample", "binning", "variables", "direction", "fitting", "return")
    options = {name: kind for name, kind in get_type_hints(stepwise).items() if name not in not_options}
    assert get_type_hints(StepwiseOptions) == get_type_hints(Fitting) | options
