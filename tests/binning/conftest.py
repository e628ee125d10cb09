"""Fixtures for the tests of binning."""

import pytest

import scorecard_kit as sk


@pytest.fixture(params=["optbinning", "exact"])
def fit(request):
    return lambda sample, **options: sk.fit_binning(sample, solver=request.param, **options)


@pytest.fixture
def zigzag():
    """Value, rows and bads, with a bad rate that turns three times."""
    return [(1, 200, 10), (2, 200, 40), (3, 200, 20), (4, 200, 60), (5, 200, 30)]
