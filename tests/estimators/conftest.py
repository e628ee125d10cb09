"""The loans that the estimators are fitted on."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame


@pytest.fixture(scope="module")
def loans():
    frame = logistic_frame(2500, {"a": 1, "kind": 0.7, "noise": 0})
    frame = frame.assign(
        kind=pd.cut(frame["kind"], [-9, -0.5, 0.5, 9], labels=["x", "y", "z"]).astype(object),
        a=frame["a"].mask(frame["noise"] > 1.5),
    )
    return (
        frame.drop(columns="bad").set_axis(frame.index + 100),
        frame["bad"].to_numpy(),
        np.where(frame["bad"], 1.0, 3.0),
    )
