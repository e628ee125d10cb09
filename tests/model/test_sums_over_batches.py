"""What is summed batch by batch equals what all the rows give at once."""

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk


@pytest.fixture(scope="module")
def frame():
    rows = logistic_frame(3000, {"x": 1, "y": -0.5})
    return rows.assign(x=1e6 + rows["x"].mask(rows.index % 9 == 0), w=1 + rows.index % 3)


def test_a_fit_on_raw_values_is_the_same_from_several_files(frame, tmp_path, monkeypatch):
    monkeypatch.setattr("scorecard_kit.data.sources.parquet.chunk_rows", lambda columns: 700)
    frame.to_parquet(tmp_path / "loans.parquet")
    streamed = sk.fit_model(sk.Sample.from_parquet(tmp_path / "loans.parquet", "bad", weight="w"))
    whole = sk.fit_model(sk.Sample(frame, "bad", weight="w"))
    pd.testing.assert_frame_equal(streamed.coefficients, whole.coefficients, rtol=1e-6)
    np.testing.assert_allclose(streamed.statistics["gini"], whole.statistics["gini"], atol=1e-3)
