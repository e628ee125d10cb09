import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import logistic_frame
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import scorecard_kit as sk

EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": "Weights are sampling weights: a weight of 2 is not two rows.",
}


@pytest.mark.filterwarnings("ignore::scorecard_kit.ScorecardWarning", "ignore:No features were selected")
@parametrize_with_checks(
    [sk.WoETransformer(solver="exact"), sk.VariableSelector(), sk.ScorecardClassifier(solver="exact")],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def loans():
    frame = logistic_frame(2500, {"a": 1, "kind": 0.7, "noise": 0})
    frame = frame.assign(
        kind=pd.cut(frame["kind"], [-9, -0.5, 0.5, 9], labels=["x", "y", "z"]).astype(object),
        a=frame["a"].mask(frame["noise"] > 1.5),
    )
    return (
        frame.drop(columns="bad").set_axis(frame.index + 100),
        frame["bad"].to_numpy(),
        np.where(frame["bad"], 1.0, 3.0),
    )


def test_a_pipeline_with_weights_and_pandas_output(loans):
    x, y, weight = loans
    steps = sk.VariableSelector("forward"), sk.WoETransformer(max_bins=4), LogisticRegression()
    pipeline = make_pipeline(*steps).set_output(transform="pandas")
    pipeline.fit(x, y, **{f"{name}__sample_weight": weight for name in pipeline.named_steps})
    binning = sk.fit_binning(
        sk.Sample(x.assign(bad=y, w=weight), "bad", weight="w"), variables=["a", "kind"], max_bins=4
    )
    pd.testing.assert_frame_equal(
        pipeline[:-1].transform(x[x.columns[::-1]]), binning.transform(x), check_column_type=False
    )
    assert cross_val_score(pipeline, x, y, cv=3, scoring="roc_auc").min() > 0.7


def test_the_classifier_is_develop_and_can_be_searched(loans):
    x, y, weight = loans
    search = GridSearchCV(
        sk.ScorecardClassifier(solver="exact"), {"max_variables": [1, 2]}, cv=2, scoring="roc_auc"
    ).fit(x, y, sample_weight=weight)
    card = sk.develop(
        sk.Sample(x.assign(bad=y, w=weight), "bad", weight="w"), solver="exact", max_variables=2
    ).scorecard
    assert search.best_estimator_.scorecard_ == card
    np.testing.assert_array_equal(search.predict_proba(x)[:, 1], card.score(x)["pd"])


def test_which_label_is_bad_is_not_guessed(loans):
    x, y = loans[0], np.where(loans[1], "bad", "good")
    unsure, told = (sk.ScorecardClassifier(solver="exact", bad=bad).fit(x, y) for bad in (None, "bad"))
    np.testing.assert_array_equal(told.predict_proba(x)[:, 0], told.scorecard_.score(x)["pd"])
    np.testing.assert_allclose(unsure.predict_proba(x), told.predict_proba(x), atol=0.05)
    with pytest.raises(sk.ScorecardError, match="Say which is bad"):
        _ = unsure.scorecard_


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize("last", [sk.WoETransformer, sk.ScorecardClassifier])
def test_a_pipeline_fits_when_its_selector_drops_a_declared_column(loans, last, output):
    x, y, _ = loans
    x = x.assign(a=x["a"].fillna(-99), branch=np.arange(len(x)) % 3)
    roles = {"categorical": ["Branch"], "case_sensitive": ["branch"], "special_codes": {"noise": [0], "a": [-99]}}
    selector = sk.VariableSelector("forward", **roles).set_output(transform=output)
    fitted = make_pipeline(selector, last(solver="exact", **roles)).fit(x, y)[-1]
    parts = fitted.binning_ if last is sk.WoETransformer else fitted.scorecard_.characteristics
    assert list(fitted.feature_names_in_) == ["a", "kind"]
    assert parts["a"].bins.special_codes == (-99,)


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
def test_a_pipeline_fits_with_a_warning_where_nothing_says_that_a_column_was_dropped(loans, selector):
    x, y = loans[0].rename(columns={"a": "income", "noise": "income_cd"}), loans[1]
    with pytest.warns(sk.ScorecardWarning, match="'income_cd'"):
        fitted = make_pipeline(selector, sk.WoETransformer(categorical=["income_cd"])).fit(x, y)
    assert list(fitted[-1].feature_names_in_) == ["income", "kind"]


def test_a_declared_name_is_refused_where_an_array_has_lost_the_names(loans):
    x, y = loans[0].rename(columns={"a": "debt_ratio"}), loans[1]
    with pytest.raises(sk.ScorecardError, match="no column 'debt_ratio'"):
        sk.WoETransformer(special_codes={"debt_ratio": [0]}).fit(x[["debt_ratio"]].to_numpy(), y)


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


def test_selecting_by_stability_takes_a_date_or_refuses(loans):
    x, y, _ = loans
    month = np.arange(len(x)) // 500
    dated = x.assign(noise=x["noise"] + 3 * (month == 4))
    dated.insert(0, "opened", [f"01/{number + 1:02d}/2024" for number in month])
    selector = sk.VariableSelector("stability", date="opened", date_format="%d/%m/%Y")
    assert list(selector.fit_transform(dated, y).columns) == ["a", "kind"]

    later = sk.Sample(dated.assign(bad=y)[month == 4], "bad")
    against = sk.VariableSelector("stability", {"other": later}).fit(x[month < 4], y[month < 4])
    assert list(against.get_feature_names_out()) == ["a", "kind"]
    for unable, rows in ((sk.VariableSelector("stability"), dated), (selector, dated.assign(opened="01/01/2024"))):
        with pytest.raises(sk.ScorecardError, match="nothing to compare. Give date="):
            unable.fit(rows, y)


def test_optbinnings_bins_carry_over(hmeq):
    from optbinning import BinningProcess

    names = ["DEBTINC", "JOB", "DELINQ"]
    frame = hmeq.assign(
        DELINQ=hmeq["DELINQ"].mask(hmeq.index % 20 == 0, -9).mask(hmeq.index % 20 == 1, -8),
        JOB=hmeq["JOB"].astype(object),
    )
    limits = {"JOB": {"cat_cutoff": 0.05}, "DELINQ": {"special_codes": [-9, -8]}}
    process = BinningProcess(names, binning_fit_params=limits).fit(frame[names], frame["BAD"])
    sample = sk.Sample(frame, "BAD")
    binning = sk.from_optbinning(process, sample)
    theirs = process.transform(frame[names], metric_missing="empirical", metric_special="empirical")
    np.testing.assert_allclose(binning.transform(frame), theirs, atol=1e-9)
    assert set(sk.develop(sample, binning=binning).scorecard.variables) == set(names)
    with pytest.raises(sk.ScorecardError, match="fitted BinningProcess"):
        sk.from_optbinning(BinningProcess(names), sample)


def test_the_classifier_reads_formatted_numbers_in_predicting_as_in_fitting():
    frame = logistic_frame(2000, {"rate": 1})
    percent = frame[["rate"]].map("{:.1%}".format)
    model = sk.ScorecardClassifier(solver="exact").fit(percent, frame["bad"])
    np.testing.assert_allclose(model.predict_proba(percent), model.predict_proba(frame[["rate"]].round(3)))
