"""The methods that grow a random forest."""

import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance

import scorecard_kit as sk
from scorecard_kit import selection


def statistic(method, *arguments, **options):
    return method(*arguments, **options).table["statistic"]


@pytest.mark.slow
def test_forest_importances_follow_scikit_learn_and_shap(simulated):
    import shap

    sample, x, y, folds = simulated
    forest = RandomForestClassifier(100, max_depth=6, min_samples_leaf=20, random_state=1)
    losses = [
        permutation_importance(
            forest.fit(x.iloc[a], y[a]), x.iloc[b], y[b], scoring="roc_auc", n_repeats=2, random_state=0
        )
        for a, b in folds.split()
    ]
    ours = statistic(selection.permutation_importance, sample)[list(x)]
    np.testing.assert_allclose(ours, np.mean([loss.importances_mean for loss in losses], axis=0), atol=0.02)

    shuffled = np.hstack([x, *(x.sample(frac=1, random_state=seed) for seed in (1, 2))])
    forest.fit(shuffled, y)
    np.testing.assert_allclose(
        statistic(selection.tree_importance, sample)[list(x)], forest.feature_importances_[:5], atol=0.06
    )
    values = np.abs(shap.TreeExplainer(forest).shap_values(shuffled[:500])[:, :5, 1]).mean(axis=0)
    np.testing.assert_allclose(statistic(selection.shap, sample)[list(x)], values, atol=0.015)


def test_boruta_decides_by_the_binomial_test(simulated):
    table = selection.boruta(simulated[0], rounds=10, trees=20).table
    expected = [stats.binomtest(round(share * 10), 10, alternative="greater").pvalue for share in table["statistic"]]
    np.testing.assert_allclose(table["p_value"], expected)
    assert table.at["a", "decision"] == "confirmed" != table.at["e", "decision"]


def test_shap_says_how_to_install_it(simulated, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(sk.ScorecardError, match=r"pip install 'scorecard-kit\[shap\]'"):
        sk.selection.shap(simulated[0])
