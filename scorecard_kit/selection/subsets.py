"""The search over all subsets of the variables, or over random ones where there are too many."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, compress
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import MAX_ROWS, Matrix
from scorecard_kit.selection.result import Selection, build_selection
from scorecard_kit.selection.wrappers import AUC_OF_CHANCE, MIN_GAIN, CrossValidation, check_size_options

Subset = tuple[str, ...]
_ROUNDS = 4


def subset_search(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    count: int | None = None,
    max_subsets: int = 256,
    min_gain: float = MIN_GAIN,
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep the subset with the largest cross-validated AUC, less `min_gain` for each of its variables.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        count: Try only subsets of this size.
        max_subsets: Where there are more subsets than this, try this many at random. They come in four rounds, each
            leaning toward the best so far.
        min_gain: The AUC that each further variable must earn.
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables. `statistic` is the best AUC with a variable less the best without it, and
        `details["subsets"]` lists those tried, best first.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.subset_search(sample, variables=["age", "utilisation", "contact_hour"], count=2).selected
        ['age', 'utilisation']
    """
    check_number("max_subsets", max_subsets, _ROUNDS, whole=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    check_size_options(count, min_gain)
    matrix = Matrix.of(inputs)
    validation = CrossValidation(matrix)
    names = matrix.names

    sizes = [min(count, len(names))] if count else range(len(names) + 1)
    if sum(math.comb(len(names), size) for size in sizes) <= max_subsets:
        tried = _best_first((subset for size in sizes for subset in combinations(names, size)), validation, min_gain)
        note = say("selection.best_of_all_subsets", subsets=len(tried), auc=validation.auc(tried[0]))
    else:
        tried = _random_search(validation, names, count, max_subsets, min_gain, inputs.seed)
        note = say("selection.best_of_random_subsets", subsets=len(tried), auc=validation.auc(tried[0]))
    best = tried[0]

    gains = {}
    reasons = dict(matrix.unusable)
    for name in names:
        best_with = max((validation.auc(subset) for subset in tried if name in subset), default=np.nan)
        best_without = max((validation.auc(subset) for subset in tried if name not in subset), default=AUC_OF_CHANCE)
        gains[name] = best_with - best_without
        reasons[name] = say("selection.in_best_subset") if name in best else say("selection.not_in_best_subset")
    figures = pd.Series(gains, dtype=float).sort_values(ascending=False, kind="stable").to_frame("statistic")
    selected = [name for name in figures.index if name in best]
    subsets = pd.DataFrame(
        [{"variables": list(subset), "count": len(subset), "auc": validation.auc(subset)} for subset in tried]
    )
    return build_selection(
        "subset_search",
        inputs,
        figures,
        order=[*selected, *figures.index],
        selected=selected,
        reasons=reasons,
        settings={"count": count, "max_subsets": max_subsets, "min_gain": min_gain},
        note=note,
        details={"subsets": subsets},
    )


def _best_first(subsets: Iterable[Subset], validation: CrossValidation, min_gain: float) -> list[Subset]:
    """Each distinct subset once. Of two that tie, the smaller comes first."""
    distinct = dict.fromkeys(subsets)
    return sorted(distinct, key=lambda subset: (min_gain * len(subset) - validation.auc(subset), len(subset)))


def _random_search(
    validation: CrossValidation, names: Sequence[str], count: int | None, max_subsets: int, min_gain: float, seed: int
) -> list[Subset]:
    """Random subsets, best first. After each round, a variable's chance follows how often the leaders have it."""
    rng = np.random.default_rng(seed)
    chance = np.full(len(names), 0.5)
    tried: list[Subset] = []
    for _ in progress(range(_ROUNDS), "Subset search", "round"):
        # A row for each subset. It takes the variables whose draw is at most 1, or the `count` with the lowest draws.
        draws = rng.random((max_subsets // _ROUNDS, len(names))) / chance
        limits = np.sort(draws)[:, [count - 1]] if count else 1
        subsets = [tuple(compress(names, taken)) for taken in draws <= limits]
        tried = _best_first(tried + subsets, validation, min_gain)
        leaders = tried[: max(max_subsets // 25, 1)]
        chance = np.clip([np.mean([name in subset for subset in leaders]) for name in names], 0.1, 0.9)
    return tried
