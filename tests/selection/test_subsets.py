"""The search over subsets."""

from itertools import combinations

import pandas as pd
import pytest
from helpers import logistic_frame
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale

import scorecard_kit as sk
from scorecard_kit import selection


def test_each_subsets_auc_equals_scikit_learns(simulated):
    sample, x, y, folds = simulated
    model, x = LogisticRegression(C=100, tol=1e-8), pd.DataFrame(scale(x), columns=x.columns)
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
