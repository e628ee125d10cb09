"""A column with many rare levels, such as an employer's name, shows new ones in every sample without any drift."""

import numpy as np

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, Frequencies, ratio

# A bin with fewer levels than this, in all or for each customer of the sample, has no tail to speak of.
_FEWEST_LEVELS = 10
_FEWEST_LEVELS_PER_CUSTOMER = 0.005
_UNSEEN_BIN = -1


def tail_shares(bins: Bins, baseline: Counts, repetition: float = 1.0) -> np.ndarray:
    """By bin, the share of all rows that could have a new level in another sample of the same population.

    That is the share of customers who are alone in their level (Good and Turing's estimate). A card does not store
    each level's rows, but there are no more such customers than there are levels.
    """
    levels = np.zeros(len(bins))
    # A baseline that has unseen values is not the sample that the levels came from, and needs no estimate.
    if bins.kind != "categorical" or baseline.rows[_UNSEEN_BIN]:
        return levels
    levels[: bins.regular] = [len(group) for group in bins.groups]
    customers = baseline.rows / repetition
    has_tail = (levels >= max(_FEWEST_LEVELS, _FEWEST_LEVELS_PER_CUSTOMER * customers.sum())) & (customers > 0)
    return np.where(has_tail, baseline.share * np.minimum(ratio(levels, customers), 1), 0.0)


def expected_counts(bins: Bins, baseline: Counts, actual: Counts | Frequencies, repetition: float = 1.0) -> Counts:
    """The baseline for a PSI: as much of its tail as explains `actual`'s unseen values is counted as unseen too."""
    tails = tail_shares(bins, baseline, repetition)
    if not tails.any() or not actual.rows[_UNSEEN_BIN]:
        return baseline
    explained = tails * min(actual.share[_UNSEEN_BIN] / tails.sum(), 1)
    moved = baseline.sums * np.minimum(np.nan_to_num(ratio(explained, baseline.share)), 1)
    sums = baseline.sums - moved
    sums[:, _UNSEEN_BIN] = moved.sum(axis=1)
    return Counts(sums)
