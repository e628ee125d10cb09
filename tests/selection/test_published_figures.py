"""Figures that others have published for public data sets."""

import numpy as np
import pandas as pd
import pytest
from helpers import read_shared, shared
from scipy import stats
from sklearn.decomposition import PCA

import scorecard_kit as sk
from scorecard_kit import selection

CATEGORIES = [f"fea_{number}" for number in (1, 3, 5, 6, 7, 9)]
NUMBERS = ["OVD_t1", "OVD_t2", "OVD_t3", "OVD_sum", "pay_normal", "prod_code", "new_balance", "highest_balance"]
NUMBERS += [f"fea_{number}" for number in (2, 4, 8, 10, 11)]


PUBLISHED = {
    "DELINQ": "1.673869e+02 2.046390e+03 8.179620e-02 7.561147e-02",
    "DEROG": "7.631552e+01 1.075363e+03 7.096719e-02 6.626458e-02",
    "DEBTINC": "1.021754e+04 2.042693e+05 5.001997e-02 4.763716e-02",
    "NINQ": "1.284786e+02 8.063615e+03 1.593312e-02 1.568324e-02",
    "CLAGE": "2.901643e+05 2.295566e+07 1.264021e-02 1.248243e-02",
    "YOJ": "8.607138e+02 1.996412e+05 4.311304e-03 4.292797e-03",
    "LOAN": "4.556161e+08 4.464636e+11 1.020500e-03 1.019460e-03",
    "VALUE": "5.168612e+09 1.014004e+13 5.097232e-04 5.094635e-04",
    "MORTDUE": "1.005756e+09 6.935675e+12 1.450121e-04 1.449910e-04",
    "CLNO": "3.172226e+01 3.020103e+05 1.050370e-04 1.050260e-04",
    "REASON": "1.433814e-02 7.126318e+02 2.011999e-05 2.011958e-05",
}
POWER = ["bss", "wss", "statistic", "explained_variance"]


@pytest.fixture(scope="module")
def kaggle():
    frame = read_shared("data/kaggle_customers.csv").merge(read_shared("data/kaggle_payments.csv"), on="id")
    return frame.fillna({"highest_balance": frame["new_balance"], "fea_2": 0})[["id", "label", *NUMBERS, *CATEGORIES]]


def statistic(method, *arguments, **options):
    return method(*arguments, **options).table["statistic"]


def test_the_published_hmeq_discriminating_power(hmeq_complete):
    table = sk.selection.discriminating_power(sk.Sample(hmeq_complete, "BAD")).table
    assert [(name, " ".join(f"{value:.6e}" for value in row)) for name, row in table[POWER].iterrows()] == list(
        PUBLISHED.items()
    )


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
