"""Fixtures for the tests of the model."""

import pytest
from helpers import (
    logistic_frame,
)


@pytest.fixture
def frame():
    frame = logistic_frame(2000, {"a": 1, "b": -0.6, "c": 0.4})
    return frame.assign(c=frame["c"] + 0.5 * frame["a"])
