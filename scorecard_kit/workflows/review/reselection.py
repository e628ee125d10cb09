"""Would each variable be chosen again, from other rows?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.coarse_classes import ToJoin, coarse_classes
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.cross_fit import merged_grouping
from scorecard_kit.binning.fine_classes import fine_classes
from scorecard_kit.binning.hand_made import renumbered
from scorecard_kit.binning.keep_order import counts_to_keep_order
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.progress import progress
from scorecard_kit.data.draws import at_most, bootstrap_counts
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.stepwise_search import DIRECTIONS, TooManyCandidatesError
from scorecard_kit.workflows.screen import USUAL_METHODS

MAX_ROWS, RIVALS, FOLDS = 50_000, 30, 5
_MOST_IN_STEPWISE = 50


def selection_frequency(
    sample: Sample, binning: Binning, names: Sequence[str], strongest_first: Sequence[str], resamples: int, seed: int
) -> pd.Series:
    """The share of bootstrap samples in which bidirectional stepwise picks each variable, binned anew each time.

    The listed variables compete with the strongest others. A row drawn twice has twice the weight, so that it cannot
    be in two folds.
    """
    if not names or not resamples:
        return pd.Series(dtype=float)
    pool = [*names, *[name for name in strongest_first if name not in names][:RIVALS]]
    by_hand = Binning({name: binning[name] for name in pool if binning[name].solver == BY_HAND})
    sample, rng = at_most(sample, MAX_ROWS, seed), np.random.default_rng(seed)
    rows, chosen = sample.in_memory(), pd.Series(0.0, pd.Index(pool, name="variable"))
    for _ in progress(range(resamples), "Selecting again", "sample"):
        times = bootstrap_counts(rows, rng)
        resample = sample.take(times > 0, times * sample.relative_weights(rows))
        fitted = {name: _rebinned(binning[name], resample) for name in pool if name not in by_hand}
        bins = Binning({**fitted, **by_hand.recount(resample).binned})
        options: dict[str, Any] = {"candidates_tried": max(len(strongest_first), 1), "folds": FOLDS, "seed": seed}
        chosen[selection.bidirectional(resample, bins, variables=pool, **options).selected] += 1
    return chosen / resamples


def _rebinned(variable: BinnedVariable, sample: Sample) -> BinnedVariable:
    """Under the same constraints. Where these rows cannot meet them, it has one bin and is not picked."""
    fine = fine_classes(sample, variable.bins, variable.constraints.class_count, rounding=0.0)
    counts = count_bins(sample, fine.bins)
    by_period = counts_to_keep_order(sample, [fine.bins])[fine.bins] if variable.constraints.keep_order else []
    solution = coarse_classes([ToJoin(fine, counts, variable.constraints, by_period)], "exact")[0]
    rebinned = solution.variable(fine.bins, counts)
    if variable.has_merges:
        grouping = merged_grouping(solution.grouping(fine.bins), variable.bins, fine.bins, counts)
        numbers = renumbered(grouping[list(fine.bins.missing_and_special_bins)].tolist(), rebinned.bins.regular)
        bins = replace(rebinned.bins, missing_and_special_bins=numbers)
        rebinned = replace(rebinned, bins=bins, counts=count_bins(sample, bins))
    return replace(rebinned, hand_points=variable.hand_points)


def usual_selections(
    sample: Sample, binning: Binning, listed: Sequence[str], strongest_first: Sequence[str], seed: int
) -> dict[str, selection.Selection]:
    """What each of the usual methods chooses among the listed variables and the strongest others."""
    pool = [name for place, name in enumerate(strongest_first) if place < _MOST_IN_STEPWISE or name in listed]
    runs = {}
    for method in progress([*USUAL_METHODS, "bayesian_logistic"], "Selecting", "method"):
        options = {"candidates_tried": max(len(strongest_first), 1)} if method in DIRECTIONS else {}
        with suppress(TooManyCandidatesError):  # backward then has no vote
            runs[method] = selection.METHODS[method](sample, binning, variables=pool, seed=seed, **options)
    return runs
