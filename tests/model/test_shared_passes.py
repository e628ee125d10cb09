"""A large sample's models share their passes. Here 6,000 rows count as large, and 900 of them guide the passes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from passes import counting_passes
from sklearn.metrics import roc_auc_score

import scorecard_kit as sk
from scorecard_kit.model import build_design, design, known_fits, shrinkage
from scorecard_kit.model.approximation import Approximation
from scorecard_kit.selection.stepwise_forecast import Forecast

ROLES = {"plain": {}, "weighted": {"weight": "weight"}, "repeated": {"id": "customer"}}


def count_as_large(monkeypatch):
    monkeypatch.setattr(design, "LARGE", 1000)
    monkeypatch.setattr(build_design, "LARGE", 1000)
    monkeypatch.setattr(shrinkage, "LARGE", 1000)
    monkeypatch.setattr(known_fits, "_GOODS_DRAWN", 600)
    monkeypatch.setattr(known_fits, "_BADS_DRAWN", 300)


def loans(rows=6000, effects=(0.9, -0.6, 0.4, 0.3, 0.15, 0, 0), seed=0):
    """`proxy` enters first and has to leave again, and `copy` is collinear."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, len(effects))) + 0.4 * rng.normal(size=(rows, 1))
    frame = pd.DataFrame(x).add_prefix("x")
    frame["proxy"] = x[:, 0] - x[:, 1] + 0.6 * rng.normal(size=rows)
    frame["copy"] = frame["x2"]
    frame["level"] = rng.choice(list("abc"), rows)
    log_odds = x @ effects + 0.4 * (frame["level"] == "a") - 1.8
    frame["bad"] = rng.random(rows) < 1 / (1 + np.exp(-log_odds))
    return frame.assign(weight=rng.uniform(1, 4, rows), customer=np.arange(rows) // 2)


def sample_of(roles, frame=None):
    ignored = [name for name in ("weight", "customer") if name not in roles.values()]
    return sk.Sample(loans() if frame is None else frame, "bad", ignore=ignored, **roles)


def stepwise(roles, on_woe, frame=None, **options):
    sample = sample_of(roles, frame)
    return sk.selection.stepwise(sample, sk.fit_binning(sample, solver="exact") if on_woe else None, **options)


def assert_same_run(ours, expected):
    assert ours.selected == expected.selected
    words = ["action", "variable", "runner_up"]
    pd.testing.assert_frame_equal(ours.steps[words], expected.steps[words])
    assert ours.steps["statistic"].tolist() == pytest.approx(expected.steps["statistic"].tolist(), rel=2e-4, abs=1e-6)
    assert ours.steps["aic"].tolist() == pytest.approx(expected.steps["aic"].tolist(), abs=1e-6)
    assert ours.steps["gini"].tolist() == pytest.approx(expected.steps["gini"].tolist(), abs=1e-3)
    pd.testing.assert_series_equal(ours.table["statistic"], expected.table["statistic"], rtol=2e-4, atol=1e-6)


@pytest.mark.parametrize("roles", ROLES)
@pytest.mark.parametrize("on_woe", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"direction": "forward"},
        {"direction": "backward"},
        {"direction": "bidirectional", "force_in": ["x5", "x3"]},
        {"direction": "backward", "max_variables": 2, "max_vif": 2},
        {"direction": "bidirectional", "criterion": "bic"},
    ],
)
def test_the_search_is_that_of_fitting_each_model_alone(roles, on_woe, options, monkeypatch):
    alone = stepwise(ROLES[roles], on_woe, **options)
    count_as_large(monkeypatch)
    assert_same_run(stepwise(ROLES[roles], on_woe, **options), alone)


@pytest.mark.parametrize("direction", ["backward", "bidirectional"])
def test_a_wrong_forecast_and_a_poor_start_change_nothing(direction, monkeypatch):
    alone = stepwise({}, True, direction=direction)
    count_as_large(monkeypatch)
    rng, test, score = np.random.default_rng(0), Forecast._test, Approximation.score
    monkeypatch.setattr(Forecast, "_test", lambda *given: test(*given)._replace(p_value=rng.random() / 20))
    monkeypatch.setattr(Approximation, "score", lambda *given: 1.5 * score(*given))
    assert_same_run(stepwise({}, True, direction=direction), alone)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_variable_that_separates_is_kept_out(direction, monkeypatch):
    frame = loans().assign(leak=lambda rows: rows["bad"] * (rows["x6"] > 1.5).astype(float))
    alone = stepwise({}, False, frame, direction=direction)
    count_as_large(monkeypatch)
    ours = stepwise({}, False, frame, direction=direction)
    assert "leak" not in ours.selected
    assert_same_run(ours, alone)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_fit_and_what_each_variable_adds_are_statsmodels(weighted, monkeypatch):
    count_as_large(monkeypatch)
    frame, names = loans(), ["x0", "x1", "x2", "x3", "level"]
    sample = sample_of(ROLES["weighted" if weighted else "plain"])
    binning = sk.fit_binning(sample, solver="exact")
    model = sk.fit_model(sample, binning, variables=names)
    weight = frame["weight"] / frame["weight"].mean() if weighted else np.ones(len(frame))
    woe = sm.add_constant(pd.DataFrame({name: binning[name].woe_of(frame) for name in names}))

    def fitted(columns):
        glm = sm.GLM(frame["bad"].astype(float), columns, sm.families.Binomial(), var_weights=weight)
        fit = glm.fit(tol=1e-12, cov_type="HC0" if weighted else "nonrobust")
        return fit, 2 * roc_auc_score(frame["bad"], fit.fittedvalues, sample_weight=weight) - 1

    whole, gini = fitted(woe)
    assert model.coefficients["estimate"].tolist() == pytest.approx(whole.params.tolist(), abs=1e-9)
    assert model.coefficients["std_error"].tolist() == pytest.approx(whole.bse.tolist(), rel=2e-5)
    for name in names:
        without, its_gini = fitted(woe.drop(columns=name))
        assert model.contributions.at[name, "deviance_lost"] == pytest.approx(
            without.deviance - whole.deviance, abs=1e-4
        )
        assert model.contributions.at[name, "gini_lost"] == pytest.approx(gini - its_gini, abs=5e-4)


def test_a_refit_of_a_large_sample_is_a_new_development_to_the_last_digit(monkeypatch):
    count_as_large(monkeypatch)
    refitted = sk.develop(sample_of(ROLES["weighted"]), solver="exact", folds=5).refit(drop={"x1": "Why"}, folds=10)
    afresh = sk.develop(sample_of(ROLES["weighted"]), solver="exact", drop={"x1": "Why"})
    assert refitted.scorecard == afresh.scorecard
    pd.testing.assert_frame_equal(refitted.model.coefficients, afresh.model.coefficients, check_exact=True)


def streamed(frame, folder):
    frame.to_parquet(folder / "loans.parquet")
    return sk.Sample.from_parquet(folder / "loans.parquet", "bad")


def test_a_streamed_development_reads_the_data_five_times_and_its_pack_never(tmp_path):
    sides = streamed(loans()[["x0", "x1", "x2", "x5", "bad"]], tmp_path).split()
    with counting_passes() as passes:
        sk.develop(*sides, solver="exact").to_excel(tmp_path / "pack.xlsx")
    assert passes.over_data == 5


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_more_steps_take_no_more_passes(direction, tmp_path, monkeypatch):
    monkeypatch.setattr(design, "LARGE", 1000)
    effects = [*np.linspace(0.8, 0.3, 10), *[0] * 10]
    sample = streamed(loans(10_000, effects).filter(regex=r"^x\d+$|bad"), tmp_path)
    binning = sk.fit_binning(sample, solver="exact")
    with counting_passes() as passes:
        run = sk.selection.stepwise(sample, binning, direction=direction)
    assert len(run.steps) >= 8
    assert passes.over_codes <= 10


def test_a_model_does_not_depend_on_what_was_fitted_before(monkeypatch):
    count_as_large(monkeypatch)

    def card_of(sample):
        return sk.scale(sk.fit_model(sample, sk.fit_binning(sample, solver="exact"), variables=["x0", "x1", "x3"]))

    used = sample_of({})
    binning = sk.fit_binning(used, solver="exact")
    sk.selection.backward(used, binning)
    sk.fit_model(used, binning, variables=["x0", "x1", "x2", "x3"])
    assert card_of(used) == card_of(sample_of({}))


def test_a_draw_that_was_asked_ahead_does_not_hide_a_later_derived_variable(tmp_path):
    sample = streamed(loans(), tmp_path)
    derivations = sample.read_expressions({"twice": "2 * x0"})
    side, _ = sample.split()
    side.draw_ahead()
    derived = side.with_derived(derivations)
    derived.summarise(len, [])
    assert sk.fit_binning(derived, variables=["twice"], solver="exact")["twice"].iv > 0.1


def test_a_rare_strong_flag_takes_few_passes(tmp_path, monkeypatch):
    monkeypatch.setattr(design, "LARGE", 1000)
    frame = loans(40_000)[["x0", "x1", "x2", "x3", "bad"]]
    frame["flag"] = np.random.default_rng(1).random(len(frame)) < np.where(frame["bad"], 0.01, 0.0005)
    sample = streamed(frame.assign(bad=frame["bad"] & ((frame.index % 5 == 0) | frame["flag"])), tmp_path)
    binning = sk.fit_binning(sample, solver="exact")
    with counting_passes() as passes:
        run = sk.selection.forward(sample, binning)
    assert "flag" in run.selected
    assert passes.over_codes <= 14
