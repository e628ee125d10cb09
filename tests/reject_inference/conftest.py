"""Fixtures for the tests of reject inference."""

import numpy as np
import pytest
from helpers import card_of, logistic_frame

import scorecard_kit as sk


@pytest.fixture(scope="module")
def applicants():
    frame = logistic_frame(5000, {"a": 0.9, "b": 0.6})
    declined = frame["a"] + np.random.default_rng(1).normal(size=5000) > 1
    accepts = sk.Sample(frame[~declined], "bad")
    return accepts, frame[declined].drop(columns="bad"), card_of(accepts)
