"""Chi-square, mutual information and AUC against scipy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from helpers import fold_of_rows, out_of_fold_woe
from scipy import stats
from scipy.special import expit
from sklearn.metrics import mutual_info_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

import scorecard_kit as sk
from scorecard_kit import selection


def statistic(method, *arguments, **options):
    return method(*arguments, **options).table["statistic"]


def test_chi_square_and_mutual_information_equal_the_textbook_figures(hmeq):
    sample, job = sk.Sample(hmeq, "BAD"), hmeq["JOB"].fillna("")
    table, row = pd.crosstab(job, hmeq["BAD"]), selection.chi_square(sample).table.loc["JOB"]
    assert tuple(row[["statistic", "p_value", "df"]]) == pytest.approx(stats.chi2_contingency(table)[:3])
    assert row["cramers_v"] == pytest.approx(stats.contingency.association(table))
    assert statistic(selection.mutual_information, sample)["JOB"] == pytest.approx(mutual_info_score(job, hmeq["BAD"]))


def test_the_auc_of_a_tree_and_of_bins_is_out_of_fold(simulated):
    sample, x, y, _ = simulated
    fold, tree = fold_of_rows(sample), DecisionTreeClassifier(max_depth=3, min_weight_fraction_leaf=0.02)
    binning = sk.fit_binning(sample, solver="exact")
    by_tree = cross_val_predict(tree, x[["c"]], y, cv=PredefinedSplit(fold), method="predict_proba")[:, 1]
    by_bins = expit(
        np.log(y.mean() / (1 - y.mean())) - out_of_fold_woe(sample, binning["c"])[fold, np.arange(len(fold))]
    )
    for risk, given in ((by_tree, None), (by_bins, binning)):
        row = selection.auc(sample, given).table.loc["c"]
        assert row["statistic"] == pytest.approx(
            np.mean([roc_auc_score(y[fold == k], risk[fold == k]) for k in range(10)]), abs=1e-3
        )
        assert row["rmse"] == pytest.approx(np.sqrt(np.mean((y - risk) ** 2)), abs=1e-4)
