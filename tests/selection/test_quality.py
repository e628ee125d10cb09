"""Missing values and near-constants."""

import pytest

from scorecard_kit import selection


def dropped(method, sample, **options):
    return set(sample.variables) - set(method(sample, **options).selected)


def test_a_mostly_missing_variable_goes(flawed):
    assert dropped(selection.missing_rate, flawed) == {"sparse", "same_gaps"}


def test_a_near_constant_goes_unless_it_predicts(flawed):
    assert dropped(selection.near_constant, flawed) == {"rare"}
    share = selection.near_constant(flawed).table.at["rare", "statistic"]
    assert share == pytest.approx(1 - flawed.frame["rare"].mean())


def test_a_low_variance_goes_even_if_it_predicts(flawed):
    assert dropped(selection.near_constant, flawed, min_variance=0.5) == {"rare", "rare_and_risky"}
