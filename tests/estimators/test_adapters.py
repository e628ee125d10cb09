"""The estimators pass scikit-learn's checks, and give what the public calls give."""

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


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::scorecard_kit.ScorecardWarning", "ignore:No features were selected")
@parametrize_with_checks(
    [sk.WoETransformer(solver="exact"), sk.VariableSelector(), sk.ScorecardClassifier(solver="exact")],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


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


@pytest.mark.slow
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


def test_the_classifier_reads_formatted_numbers_in_predicting_as_in_fitting():
    frame = logistic_frame(2000, {"rate": 1})
    percent = frame[["rate"]].map("{:.1%}".format)
    model = sk.ScorecardClassifier(solver="exact").fit(percent, frame["bad"])
    np.testing.assert_allclose(model.predict_proba(percent), model.predict_proba(frame[["rate"]].round(3)))
