"""The three correlations against scipy and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scorecard_kit as sk
from scorecard_kit import selection


def statistic(method, *arguments, **options):
    return method(*arguments, **options).table["statistic"]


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
