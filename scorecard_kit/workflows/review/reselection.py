"""Would each variable be chosen again, from other rows?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.coarse_classes import Solution, ToJoin, coarse_classes
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.cross_fit import cross_fit_together
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.fine_classes import fine_classes
from scorecard_kit.binning.fold_bins import merged_grouping
from scorecard_kit.binning.hand_made import renumbered
from scorecard_kit.binning.keep_order import counts_to_keep_order
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.progress import progress
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.data.draws import at_most, bootstrap_counts
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import forget_fits
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.stepwise_rules import DIRECTIONS, StepRules
from scorecard_kit.selection.stepwise_search import TooManyCandidatesError
from scorecard_kit.selection.stepwise_selection import TEXTBOOK_LEVEL, run_search
from scorecard_kit.workflows.screen import USUAL_METHODS

MAX_ROWS, RIVALS, FOLDS = 50_000, 30, 5
_MOST_IN_STEPWISE = 50
_CELLS_AT_ONCE = 32_000_000  # of the resamples that are held together
_USUAL_RULES = StepRules("bidirectional", "p_value", TEXTBOOK_LEVEL, TEXTBOOK_LEVEL, None, None, sign_check=True)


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
    sample, rng = at_most(sample, MAX_ROWS, seed), np.random.default_rng(seed)
    rows, chosen = sample.in_memory(), pd.Series(0.0, pd.Index(pool, name="variable"))
    at_once = max(_CELLS_AT_ONCE // (sample.rows * len(sample.columns)), 1)
    for first in progress(range(0, resamples, at_once), "Selecting again", "step"):
        all_times = [bootstrap_counts(rows, rng) for _ in range(min(at_once, resamples - first))]
        drawn = [sample.take(times > 0, times * sample.relative_weights(rows)) for times in all_times]
        for selected in _selected(drawn, binning, pool, max(len(strongest_first), 1), seed):
            chosen[selected] += 1
    return chosen / resamples


def _selected(resamples: Sequence[Sample], binning: Binning, pool: list[str], tried: int, seed: int) -> list[list[str]]:
    """What stepwise picks in each. All of them are binned together, which is much quicker."""
    by_hand = Binning({name: binning[name] for name in pool if binning[name].solver == BY_HAND})
    searched = [binning[name] for name in pool if name not in by_hand]
    work = 4 * resamples[0].rows  # each step reads many columns, so threads pay from fewer rows than usual
    to_join = in_parallel(lambda resample: [_to_join(variable, resample) for variable in searched], resamples, work)
    solutions = iter(coarse_classes(list(chain.from_iterable(to_join)), "exact"))
    binnings = {}
    for resample, asked in zip(resamples, to_join, strict=True):
        rebinned = {
            variable.bins.variable: _rebinned(variable, resample, each, next(solutions))
            for variable, each in zip(searched, asked, strict=True)
        }
        binnings[resample] = Binning({**rebinned, **by_hand.recount(resample).binned})
    cross_fit_together(
        [(resample, list(bins.binned.values())) for resample, bins in binnings.items()], Folds(FOLDS, seed)
    )

    def select(resample: Sample) -> list[str]:
        inputs = Inputs.of(resample, binnings[resample], pool, {"folds": FOLDS, "seed": seed})
        search = run_search(inputs, [], _USUAL_RULES, candidates_tried=tried)
        forget_fits(resample)
        return search.model.variables

    return in_parallel(select, resamples, work)


def _to_join(variable: BinnedVariable, sample: Sample) -> ToJoin:
    fine = fine_classes(sample, variable.bins, variable.constraints.class_count, rounding=0.0)
    by_period = counts_to_keep_order(sample, [fine.bins])[fine.bins] if variable.constraints.keep_order else []
    return ToJoin(fine, count_bins(sample, fine.bins), variable.constraints, by_period)


def _rebinned(variable: BinnedVariable, sample: Sample, joined: ToJoin, solution: Solution) -> BinnedVariable:
    """Under the same constraints. Where these rows cannot meet them, it has one bin and is not picked."""
    classes, counts = joined.fine.bins, joined.counts
    rebinned = solution.variable(classes, counts)
    if variable.has_merges:
        grouping = merged_grouping(solution.grouping(classes), variable.bins, classes, counts)
        numbers = renumbered(grouping[list(classes.missing_and_special_bins)].tolist(), rebinned.bins.regular)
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
