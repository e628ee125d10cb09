import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.binning.finer_classes import finer_classes


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(0)
    amount = rng.choice([np.nan, -1, *range(100)], 3000)
    level = rng.choice(["a", "A", "b", "c", "d", "", "n/k"], 3000)
    frame = pd.DataFrame({"amount": amount, "level": level, "bad": rng.random(3000) < 0.1 + 0.3 * (amount > 50)})
    sample = sk.Sample(frame, "bad", special_codes={"amount": [-1], "level": ["n/k"]})
    sk.fit_binning(sample, solver="exact")
    return sample


@pytest.mark.parametrize(
    ("bins", "are_unions"),
    [
        (sk.Bins("amount", "numeric", cuts=(50,), special_codes=(-1,)), True),
        (sk.Bins("amount", "numeric", cuts=(50,), special_codes=(-1,), missing_and_special_bins=(0, 2)), True),
        (sk.Bins("amount", "numeric", cuts=(50,), special_codes=(-1,), closed_above=(0,)), False),
        (sk.Bins("amount", "numeric", cuts=(50.5,), special_codes=(-1,)), False),
        (sk.Bins("amount", "numeric", cuts=(50,)), False),
        (sk.Bins("level", "categorical", groups=(("a", "c"), ("b", "d")), special_codes=("n/k",)), None),
        (sk.Bins("level", "categorical", groups=(("a",), ("b", "d")), special_codes=("n/k",)), False),
        (sk.Bins("level", "categorical", groups=(("a", "c"), ("A", "b", "d")), case_sensitive=True), False),
    ],
)
def test_each_rows_class_gives_its_bin(sample, bins, are_unions):
    classes, bin_of_class = finer_classes(sample, bins)
    column = sample.frame[bins.variable]
    assert np.array_equal(bin_of_class[classes.assign(column)], bins.assign(column))
    assert are_unions in (None, classes != bins)


def test_fitted_bins_are_unions_of_their_classes(sample):
    for variable in sk.fit_binning(sample, solver="exact", max_bins=2, min_standard_errors=0).binned.values():
        classes, bin_of_class = finer_classes(sample, variable.bins)
        column = sample.frame[classes.variable]
        assert len(classes) > len(variable.bins)
        assert np.array_equal(bin_of_class[classes.assign(column)], variable.bins.assign(column))
