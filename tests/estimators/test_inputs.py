"""How the estimators read X, y and the columns that they declare."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

import scorecard_kit as sk


def test_which_label_is_bad_is_not_guessed(loans):
    x, y = loans[0], np.where(loans[1], "bad", "good")
    unsure, told = (sk.ScorecardClassifier(solver="exact", bad=bad).fit(x, y) for bad in (None, "bad"))
    np.testing.assert_array_equal(told.predict_proba(x)[:, 0], told.scorecard_.score(x)["pd"])
    np.testing.assert_allclose(unsure.predict_proba(x), told.predict_proba(x), atol=0.05)
    with pytest.raises(sk.ScorecardError, match="Say which is bad"):
        _ = unsure.scorecard_


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize("last", [sk.WoETransformer, sk.ScorecardClassifier])
def test_a_pipeline_fits_with_a_warning_when_its_selector_drops_a_declared_column(loans, last, output):
    x, y, _ = loans
    x = x.assign(a=x["a"].fillna(-99), branch=np.arange(len(x)) % 3)
    roles = {"categorical": ["Branch"], "case_sensitive": ["branch"], "special_codes": {"noise": [0], "a": [-99]}}
    selector = sk.VariableSelector("forward", **roles).set_output(transform=output)
    with pytest.warns(sk.ScorecardWarning, match="If an earlier step dropped that column") as caught:
        fitted = make_pipeline(selector, last(solver="exact", **roles)).fit(x, y)[-1]
    assert [warning.category for warning in caught].count(sk.ScorecardWarning) == len(roles)
    parts = fitted.binning_ if last is sk.WoETransformer else fitted.scorecard_.characteristics
    assert list(fitted.feature_names_in_) == ["a", "kind"]
    assert parts["a"].bins.special_codes == (-99,)


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [sk.WoETransformer, sk.VariableSelector, sk.ScorecardClassifier])
@pytest.mark.parametrize("option", ["special_codes", "categorical", "case_sensitive"])
def test_a_declared_column_that_is_absent_is_named_with_the_nearest(loans, estimator, option):
    x, y = loans[0].rename(columns={"a": "income"}), loans[1]
    declared = {"annual_income": [-9]} if option == "special_codes" else ["annual_income"]
    with pytest.warns(sk.ScorecardWarning, match=f"{option}=.*'annual_income'.*Did you mean 'income'"):
        estimator(**{option: declared}).fit(x, y)


@pytest.mark.parametrize(
    "selector",
    [
        make_column_transformer(("passthrough", ["income", "kind"]), verbose_feature_names_out=False).set_output(
            transform="pandas"
        ),
        sk.VariableSelector("forward").set_output(transform="polars"),
    ],
    ids=["another selector", "Polars output"],
)
def test_a_dropped_column_is_not_taken_for_one_with_a_similar_name(loans, selector):
    x, y = loans[0].rename(columns={"a": "income", "noise": "income_cd"}), loans[1]
    with pytest.warns(sk.ScorecardWarning, match="'income_cd'"):
        fitted = make_pipeline(selector, sk.WoETransformer(categorical=["income_cd"])).fit(x, y)
    assert list(fitted[-1].feature_names_in_) == ["income", "kind"]


def test_a_declared_name_is_refused_where_an_array_has_lost_the_names(loans):
    x, y = loans[0].rename(columns={"a": "debt_ratio"}), loans[1]
    with pytest.raises(sk.ScorecardError, match="no column 'debt_ratio'"):
        sk.WoETransformer(special_codes={"debt_ratio": [0]}).fit(x[["debt_ratio"]].to_numpy(), y)


@pytest.mark.slow
@pytest.mark.parametrize(
    "as_table",
    [
        pl.from_pandas,
        lambda x: pa.Table.from_pandas(x, preserve_index=False),
        lambda x: x.rename(columns={"a": 7, "kind": 3, "noise": 5}),
    ],
    ids=["Polars", "Arrow", "numbers as labels"],
)
def test_reordered_columns_are_matched_by_name(loans, as_table):
    x, y, _ = loans
    table, reordered = as_table(x), as_table(x[["noise", "kind", "a"]])
    expected = sk.WoETransformer(solver="exact").fit_transform(x, y)
    np.testing.assert_array_equal(sk.WoETransformer(solver="exact").fit(table, y).transform(reordered), expected)
    card = sk.develop(sk.Sample(x.assign(bad=y), "bad"), solver="exact").scorecard
    classifier = sk.ScorecardClassifier(solver="exact").fit(table, y)
    np.testing.assert_array_equal(classifier.predict_proba(reordered)[:, 1], card.score(x)["pd"])
    np.testing.assert_array_equal(sk.VariableSelector().fit(table, y).transform(reordered).iloc[:, 0], x["a"])


def test_a_polars_frame_with_other_columns_is_refused(loans):
    x, y = pl.from_pandas(loans[0]), loans[1]
    with pytest.raises(ValueError, match="unseen at fit time"):
        sk.WoETransformer(solver="exact").fit(x, y).transform(x.rename({"a": "b"}))
