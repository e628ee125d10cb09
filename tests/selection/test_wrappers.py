"""Sequential search and recursive elimination against scikit-learn."""

import pandas as pd
from sklearn.feature_selection import RFE, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from scorecard_kit import selection


def test_sequential_selects_as_scikit_learn_does(simulated):
    sample, x, y, folds = simulated
    model, x = LogisticRegression(C=100, tol=1e-8), pd.DataFrame(scale(x), columns=x.columns)
    for direction in ("forward", "backward"):
        theirs = SequentialFeatureSelector(
            model, n_features_to_select=2, direction=direction, scoring="roc_auc", cv=folds
        )
        assert sorted(selection.sequential(sample, direction=direction, count=2).selected) == list(
            theirs.fit(x, y).get_feature_names_out()
        )


def test_rfe_ranks_as_scikit_learn_does(simulated):
    sample, x, y, _ = simulated
    model, x = LogisticRegression(C=100, tol=1e-8), pd.DataFrame(scale(x), columns=x.columns)
    ranks = RFE(model, n_features_to_select=1).fit(x, y).ranking_
    assert selection.rfe(sample, count=1).table.loc[list(x), "rank"].tolist() == ranks.tolist()
