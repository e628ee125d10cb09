"""Samples that several methods are tested on."""

import numpy as np
import pandas as pd
import pytest
from helpers import fold_of_rows, logistic_frame
from sklearn.model_selection import PredefinedSplit

import scorecard_kit as sk


@pytest.fixture(scope="session")
def simulated():
    """A sample, its inputs, its outcome, and its five validation folds for scikit-learn."""
    frame = logistic_frame(2500, {"a": 1, "b": 0.6, "c": 0.35, "d": 0, "e": 0}, seed=4)
    frame = frame.assign(d=frame["d"] + frame["a"], c=frame["c"].round()).round(2)
    sample = sk.Sample(frame, "bad")
    return sample, frame.drop(columns="bad"), frame["bad"], PredefinedSplit(fold_of_rows(sample) % 5)


@pytest.fixture(scope="session")
def flawed():
    """Sparse, nearly constant and copied columns, and three repeated rows."""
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
    return sk.Sample(pd.concat([frame, frame[:3]], ignore_index=True), "bad")
