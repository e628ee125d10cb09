import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame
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
