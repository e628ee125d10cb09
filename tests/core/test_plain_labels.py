"""Bins as people say them."""

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.core.plain_labels import plain_labels


@pytest.mark.parametrize(
    ("bins", "lowest", "labels"),
    [
        ({"cuts": (2, 9)}, None, ["Under 2", "2 to under 9", "9 or more", "Missing"]),
        ({"cuts": (1, 2, 3)}, 0, ["0", "1", "2", "3 or more", "Missing"]),
        ({"cuts": (1, 2)}, -4, ["Under 1", "1", "2 or more", "Missing"]),
        ({"cuts": (1, 2)}, None, ["Under 1", "1 to under 2", "2 or more", "Missing"]),
        (
            {"cuts": (2, 9), "closed_above": (0, 1)},
            None,
            ["2 or less", "Over 2 up to and including 9", "Over 9", "Missing"],
        ),
        (
            {"cuts": (3.8e-05, 25000.5)},
            None,
            ["Under 0.000038", "0.000038 to under 25,000.5", "25,000.5 or more", "Missing"],
        ),
        ({"cuts": (2019,), "missing_and_special_bins": (1,)}, None, ["Under 2019", "2019 or more, or Missing"]),
        ({"special_codes": (-9,)}, None, ["Any amount", "Missing", "Special -9"]),
    ],
)
def test_intervals(bins, lowest, labels):
    assert plain_labels(sk.Bins("x", "numeric", **bins), lowest) == labels


def test_a_bin_called_by_a_whole_number_holds_that_one_alone():
    rng, numbers, called = np.random.default_rng(0), pd.Series(range(30)), 0
    for _ in range(200):
        cuts = np.unique(rng.integers(0, 24, 5) / 2)
        closed = np.flatnonzero(rng.random(len(cuts)) < 0.5)
        bins = sk.Bins("x", "numeric", cuts=tuple(cuts.tolist()), closed_above=tuple(closed.tolist()))
        for place, label in enumerate(plain_labels(bins, 0)[: len(cuts)]):
            held = numbers[bins.assign(numbers) == place].tolist()
            assert label.isdigit() == (len(held) == 1)
            if label.isdigit():
                assert held == [int(label)]
                called += 1
    assert called > 100
