"""fit_model agrees with statsmodels, and says what it leaves out."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import scorecard_kit as sk
from scorecard_kit.core.wording import key_of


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


def test_a_copy_is_reported_and_not_fitted(frame):
    with pytest.warns(sk.ScorecardWarning, match="copy: Collinear with a"):
        model, _ = fit_on_woe(frame.assign(copy=frame["a"]))
    assert (model.variables, list(model.left_out)) == (["a", "b", "c"], ["copy"])


def test_the_reasons_for_leaving_out_woe_can_be_translated(frame):
    # Beside a, which it is mostly made of, the riskier bins of the blend are the safer ones.
    frame = frame.assign(copy=frame["a"], constant=1, blend=frame["a"] + 0.5 * frame["b"]).drop(columns="b")
    with pytest.warns(sk.ScorecardWarning, match="Left out of the model"):
        model, _ = fit_on_woe(frame)
    assert {name: key_of(reason) for name, reason in model.left_out.items()} == {
        "copy": "model.collinear_with_one",
        "constant": "model.constant_woe",
        "blend": "model.wrong_sign",
    }


def test_the_reasons_for_leaving_out_raw_values_can_be_translated(frame):
    frame = frame.assign(
        total=frame["a"] + frame["b"],
        constant=1,
        endless=frame["a"].where(frame.index > 0, np.inf),
        town=[f"town {row % 60}" for row in frame.index],
    )
    with pytest.warns(sk.ScorecardWarning, match="town: Has 60 levels, and on raw values the limit is 50"):
        model = sk.fit_model(sk.Sample(frame, "bad"))
    assert {name: key_of(reason) for name, reason in model.left_out.items()} == {
        "total": "model.collinear_with_several",
        "constant": "model.does_not_vary",
        "endless": "model.infinite_values",
        "town": "model.too_many_levels",
    }
