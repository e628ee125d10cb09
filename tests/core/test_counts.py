"""Sums of weights by bin, and how they are saved."""

import numpy as np
import pytest

from scorecard_kit.core.counts import Counts
from scorecard_kit.core.storage import counts_from_dict, counts_to_dict

BINS = np.array([0, 0, 0, 1])
IS_BAD = np.array([False, False, True, True])
WEIGHTS = np.array([2.0, 3.0, 4.0, 5.0])


def test_each_sum_is_read_by_its_name():
    counts = Counts.tally(BINS, 2, IS_BAD, WEIGHTS)
    assert counts.goods.tolist() == [5, 0]
    assert counts.bads.tolist() == [4, 5]
    assert counts.good_rows.tolist() == [2, 0]
    assert counts.bad_rows.tolist() == [1, 1]
    assert counts.good_squares.tolist() == [13, 0]
    assert counts.bad_squares.tolist() == [16, 25]
    assert counts.squared_weights.tolist() == [29, 25]


@pytest.mark.parametrize(("weights", "fields_saved"), [(None, 2), (WEIGHTS, 6)], ids=["unweighted", "weighted"])
def test_counts_are_saved_without_repeats_and_read_back_whole(weights, fields_saved):
    counts = Counts.tally(BINS, 2, IS_BAD, weights)
    stored = counts_to_dict(counts)
    assert len(stored) == fields_saved
    assert counts_from_dict(stored) == counts
