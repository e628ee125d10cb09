"""Clusters of variables. The components are tested with the published figures."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from scorecard_kit import selection


def test_clustering_groups_twins_and_gives_the_r_squared_ratio(simulated):
    sample, x, *_ = simulated
    table = selection.clustering(sample).table
    assert table.groupby("cluster").size().sort_values().tolist() == [1, 1, 1, 2]
    component = PCA(1).fit_transform(scale(x[["a", "d"]]))[:, 0]
    own, nearest = np.corrcoef(component, x["a"])[0, 1] ** 2, (x.corr().loc["a", ["b", "c", "e"]] ** 2).max()
    assert table.at["a", "statistic"] == pytest.approx((1 - own) / (1 - nearest))
