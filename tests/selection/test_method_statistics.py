"""Each method's figures against published values and independent computations."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import fold_of_rows, logistic_frame, out_of_fold_woe, read_shared, shared
from scipy import stats
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SequentialFeatureSelector
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats.outliers_influence import variance_inflation_factor

import scorecard_kit as sk
from scorecard_kit import selection

CATEGORIES = [f"fea_{number}" for number in (1, 3, 5, 6, 7, 9)]
NUMBERS = ["OVD_t1", "OVD_t2", "OVD_t3", "OVD_sum", "pay_normal", "prod_code", "new_balance", "highest_balance"]
NUMBERS += [f"fea_{number}" for number in (2, 4, 8, 10, 11)]


@pytest.fixture(scope="module")
def kaggle():
    frame = read_shared("data/kaggle_customers.csv").merge(read_shared("data/kaggle_payments.csv"), on="id")
    return frame.fillna({"highest_balance": frame["new_balance"], "fea_2": 0})[["id", "label", *NUMBERS, *CATEGORIES]]


@pytest.fixture(scope="module")
def simulated():
    frame = logistic_frame(2500, {"a": 1, "b": 0.6, "c": 0.35, "d": 0, "e": 0}, seed=4)
    frame = frame.assign(d=frame["d"] + frame["a"], c=frame["c"].round()).round(2)
    sample = sk.Sample(frame, "bad")
    return sample, frame.drop(columns="bad"), frame["bad"], PredefinedSplit(fold_of_rows(sample) % 5)


def statistic(method, *arguments, **options):
    return method(*arguments, **options).table["statistic"]


def test_the_kaggle_figures(kaggle):
    sample = sk.Sample(kaggle[["label", *NUMBERS]], "label")
    f, ks, r = (statistic(method, sample) for method in (selection.anova_f, selection.ks, selection.pearson))
    assert f.index[0] == ks.index[0] == r.index[0] == "fea_4"
    assert [f"{f[name]:#.7g}" for name in ("fea_4", "highest_balance", "new_balance")] == [
        "195.4510",
        "25.49321",
        "10.49473",
    ]
    assert [round(value, 7) for value in (ks["fea_4"], ks["fea_2"], r["fea_4"])] == [0.2393143, 0.1313571, -0.1521454]
    for rows, expected in ((kaggle, 0.7516432), (kaggle.drop(kaggle["new_balance"].idxmax()), 0.3062513)):
        pair = selection.correlation_filter(sk.Sample(rows, "label"), variables=["new_balance", "highest_balance"])
        assert round(pair.table["statistic"].iloc[1], 7) == expected
    assert {"new_balance", "highest_balance"} & set(selection.lasso(sample, C=1).selected) == {"highest_balance"}


def test_a_customer_counts_once(kaggle):
    def tested(rows, **roles):
        return selection.chi_square(sk.Sample(rows, "label", categorical=CATEGORIES, **roles), variables=CATEGORIES)

    assert len(tested(kaggle).selected) == 5
    for result in (tested(kaggle.drop_duplicates("id")), tested(kaggle, id="id")):
        assert result.selected == ["fea_3"]
        assert round(result.table.at["fea_3", "p_value"], 8) == 0.02193928


@pytest.mark.parametrize("name", ["anova_f", "spearman", "kendall", "chi_square", "mutual_information", "ks", "auc"])
def test_repeated_noise_is_not_significant(name):
    customers, rng = logistic_frame(300, {f"x{i}": 0 for i in range(40)}), np.random.default_rng(0)
    rows = customers.loc[customers.index.repeat(rng.integers(1, 15, 300))].reset_index(names="id")
    rows.iloc[:, 1:-1] += rng.normal(0, 0.2, (len(rows), 40))
    assert (selection.METHODS[name](sk.Sample(rows, "bad", id="id")).table["p_value"] <= 0.05).sum() <= 5


def test_the_titanic_figures():
    sample = sk.Sample(read_shared("data/titanic.csv"), "Survived")
    missing = selection.missing_rate(sample)
    assert missing.table.loc[["Cabin", "Age"], "statistic"].round(7).tolist() == [0.7710438, 0.1986532]
    table = pd.crosstab(sample.frame["Cabin"].isna(), sample.frame["Survived"])
    assert missing.table.at["Cabin", "p_value"] == pytest.approx(stats.chi2_contingency(table).pvalue)
    assert "being missing predicts" in missing.table.at["Cabin", "reason"]
    assert "Cabin" not in selection.missing_rate(sample, keep_informative=False).selected
    assert statistic(selection.pearson, sample)[["Pclass", "Fare"]].round(7).tolist() == [-0.3384810, 0.2573065]


def test_the_ionosphere_figures():
    frame = pd.read_csv(shared("data/ionosphere.csv"), header=None)
    sample = sk.Sample(frame, "34", bad="b")
    runs = [selection.pca(sample, share=share, standardise=unit) for unit in (False, True) for share in (0.8, 0.9)]
    assert [len(run.selected) for run in runs] == [12, 18, 12, 19]
    theirs = PCA(12).fit(frame.iloc[:, :-1])
    np.testing.assert_allclose(runs[0].details["variance"]["variance"][:12], theirs.explained_variance_)
    np.testing.assert_allclose(runs[0].details["reduced"].abs(), abs(theirs.transform(frame.iloc[:, :-1])), atol=1e-9)
    assert "1" not in selection.near_constant(sample).selected


@pytest.mark.parametrize(
    ("name", "theirs"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr), ("kendall", stats.kendalltau)]
)
def test_correlations_equal_scipy(name, theirs, simulated, hmeq):
    sample, x, y, _ = simulated
    table = selection.METHODS[name](sample).table
    for column in x:
        assert tuple(table.loc[column, ["statistic", "p_value"]]) == pytest.approx(
            tuple(theirs(x[column], y)), rel=1e-6
        )
    matrix = selection.correlation_filter(sample, correlation=name).details["correlation"]
    np.testing.assert_allclose(matrix, x.corr(name), atol=1e-12)
    if name != "spearman":  # which ranks each column once, where pandas ranks again for each pair
        gappy = selection.correlation_filter(
            sk.Sample(hmeq, "BAD"), variables=["VALUE", "MORTDUE", "DEROG"], correlation=name
        )
        np.testing.assert_allclose(gappy.details["correlation"], hmeq[["VALUE", "MORTDUE", "DEROG"]].corr(name))


@pytest.mark.parametrize("name", ["pearson", "spearman", "kendall"])
def test_whole_weights_equal_repeated_rows(name, simulated):
    frame = simulated[0].frame.round().assign(w=np.arange(2500) % 3 + 1)
    pair = (
        sk.Sample(frame, "bad", weight="w"),
        sk.Sample(frame.loc[frame.index.repeat(frame["w"])], "bad", ignore=["w"]),
    )
    pd.testing.assert_series_equal(*(statistic(selection.METHODS[name], each) for each in pair))
    pd.testing.assert_frame_equal(
        *(selection.correlation_filter(each, correlation=name).details["correlation"] for each in pair)
    )


def test_kendall_refuses_weights_that_it_cannot_honour():
    frame = logistic_frame(1000, {"a": 1, "b": 0}).assign(w=np.arange(1000) % 2 + 1)
    with pytest.raises(sk.ScorecardError, match="cannot use weights"):
        selection.correlation_filter(sk.Sample(frame, "bad", weight="w"), correlation="kendall")


def test_chi_square_and_mutual_information(hmeq):
    sample, job = sk.Sample(hmeq, "BAD"), hmeq["JOB"].fillna("")
    table, row = pd.crosstab(job, hmeq["BAD"]), selection.chi_square(sample).table.loc["JOB"]
    assert tuple(row[["statistic", "p_value", "df"]]) == pytest.approx(stats.chi2_contingency(table)[:3])
    assert row["cramers_v"] == pytest.approx(stats.contingency.association(table))
    assert statistic(selection.mutual_information, sample)["JOB"] == pytest.approx(mutual_info_score(job, hmeq["BAD"]))


def test_auc_of_a_tree_and_of_bins(simulated):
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


def test_vif_and_clusters(simulated):
    sample, x, *_ = simulated
    theirs = [variance_inflation_factor(x.assign(one=1).to_numpy(), place) for place in range(5)]
    result = selection.vif(sample, threshold=1.5)
    np.testing.assert_allclose(result.table.loc[list(x), "initial"], theirs)
    assert result.steps["variable"].tolist() == [x.columns[np.argmax(theirs)]]

    table = selection.clustering(sample).table
    assert table.groupby("cluster").size().sort_values().tolist() == [1, 1, 1, 2]
    component = PCA(1).fit_transform(scale(x[["a", "d"]]))[:, 0]
    own, nearest = np.corrcoef(component, x["a"])[0, 1] ** 2, (x.corr().loc["a", ["b", "c", "e"]] ** 2).max()
    assert table.at["a", "statistic"] == pytest.approx((1 - own) / (1 - nearest))


def test_wrappers_equal_scikit_learn(simulated):
    sample, x, y, folds = simulated
    model, x = LogisticRegression(C=100, tol=1e-8), pd.DataFrame(scale(x), columns=x.columns)
    for direction in ("forward", "backward"):
        theirs = SequentialFeatureSelector(
            model, n_features_to_select=2, direction=direction, scoring="roc_auc", cv=folds
        )
        assert sorted(selection.sequential(sample, direction=direction, count=2).selected) == list(
            theirs.fit(x, y).get_feature_names_out()
        )
    ranks = RFE(model, n_features_to_select=1).fit(x, y).ranking_
    assert selection.rfe(sample, count=1).table.loc[list(x), "rank"].tolist() == ranks.tolist()
    scores = {
        pair: cross_val_score(model, x[list(pair)], y, scoring="roc_auc", cv=folds).mean()
        for pair in combinations(x, 2)
    }
    subsets = selection.subset_search(sample, count=2).details["subsets"]
    assert dict(zip(map(tuple, subsets["variables"]), subsets["auc"], strict=True)) == pytest.approx(scores, abs=1e-4)


def test_a_random_search_finds_the_subset_among_many():
    frame = logistic_frame(2000, {"a": 1, "b": 0.8} | {f"n{i}": 0 for i in range(12)})
    result = selection.subset_search(sk.Sample(frame, "bad"), count=2, max_subsets=60)
    assert (sorted(result.selected), "random" in result.note) == (["a", "b"], True)


@pytest.mark.parametrize("strength", [0.01, 0.1, 10])
def test_lasso_equals_scikit_learn(strength, simulated):
    sample, x, y, _ = simulated
    options = {"C": strength, "solver": "saga", "l1_ratio": 1, "tol": 1e-9, "max_iter": 2000, "random_state": 0}
    theirs = LogisticRegression(**options).fit(scale(x), y).coef_[0]
    np.testing.assert_allclose(selection.lasso(sample, C=strength).table.loc[list(x), "coefficient"], theirs, atol=1e-5)


def test_laplace_against_integration():
    frame = logistic_frame(400, {"x": 0.5}).assign(x=lambda rows: scale(rows["x"]))
    intercept, slope = np.meshgrid(np.linspace(-2.5, -0.5, 81), np.linspace(-0.4, 1.2, 321))
    z = intercept[..., None] + slope[..., None] * frame["x"].to_numpy()
    log_density = (
        (frame["bad"].to_numpy() * z - np.logaddexp(0, z)).sum(axis=2) - (slope / 0.3) ** 2 / 2 - intercept**2 / 200
    )
    density = np.exp(log_density - log_density.max()).sum(axis=1)
    exact = np.interp([0.025, 0.5, 0.975], (np.cumsum(density) - density / 2) / density.sum(), slope[:, 0])
    row = selection.bayesian_logistic(sk.Sample(frame, "bad"), prior_spread=0.3).table.loc["x"]
    np.testing.assert_allclose(row[["ci_low", "estimate", "ci_high"]].astype(float), exact, atol=0.01)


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


def test_business_rules(simulated):
    result = selection.business_rules(
        simulated[0],
        include={"c": "Policy"},
        exclude={"E": "Not allowed"},
        expected={"a": "ascending", "b": "descending", "c": "descending"},
    )
    assert result.selected == ["c", "a", "d"]
    assert result.table.at["e", "reason"] == "Excluded: Not allowed."
    assert result.table.loc[["a", "b", "c"], "contradicted"].tolist() == [False, True, True]
    with pytest.raises(sk.ScorecardError, match="both include= and exclude="):
        selection.business_rules(simulated[0], include={"a": "x"}, exclude={"a": "y"})


def test_quality_filters():
    frame, rng = logistic_frame(3000, {"x": 1, "y": 0, "z": 0}), np.random.default_rng(2)
    grade = rng.choice(list("ABC"), 3000)
    frame = frame.assign(
        sparse=frame["y"].mask(frame["z"] < 1),
        same_gaps=frame["x"].mask(frame["z"] < 1),
        rare=frame["y"] > 2.2,
        rare_and_risky=frame["x"] > 2,
        grade=grade,
        relabelled=pd.Series(grade).map({"A": 7, "B": 1, "C": 4}),
        mirrored=100 - frame["x"],
    )
    sample = sk.Sample(pd.concat([frame, frame[:3]], ignore_index=True), "bad")

    def dropped(method, **options):
        return set(sample.variables) - set(method(sample, **options).selected)

    assert dropped(selection.missing_rate) == {"sparse", "same_gaps"}
    assert dropped(selection.near_constant) == {"rare"}
    assert dropped(selection.near_constant, min_variance=0.5) == {"rare", "rare_and_risky"}
    assert statistic(selection.near_constant, sample)["rare"] == pytest.approx(1 - sample.frame["rare"].mean())
    copies = selection.duplicates(sample)
    assert copies.table["copy_of"].dropna().to_dict() == {"relabelled": "grade", "mirrored": "x"}
    assert copies.details["rows"].to_numpy().tolist() == [[3000, 0], [3001, 1], [3002, 2]]


def test_stability():
    frame = logistic_frame(6000, {"steady": 1, "drifts": 0.5}).assign(
        day=np.repeat(pd.date_range("2024-01", periods=6, freq="MS"), 1000)
    )
    frame["drifts"] = (frame["drifts"] + (frame.index >= 5000) > 0).astype(int)
    sample = sk.Sample(frame, "bad", date="day")
    result, (early, late) = selection.stability(sample), sample.split_by_date("2024-06-01")
    assert (result.selected, result.table.at["drifts", "where"]) == (["steady"], "2024-06")
    before, after = (part.frame["drifts"].value_counts(normalize=True) for part in (early, late))
    assert statistic(selection.stability, early, other=late)["drifts"] == pytest.approx(
        ((after - before) * np.log(after / before)).sum()
    )
    untested = selection.stability(sk.Sample(frame.drop(columns="day"), "bad"))
    assert untested.table["reason"].str.startswith("Not tested").all()
    assert selection.compare([untested])["votes"].sum() == 0
