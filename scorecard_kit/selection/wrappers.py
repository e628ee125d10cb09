"""Searches over sets of variables, judged by the cross-validated AUC of a logistic regression."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_choice, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import Matrix
from scorecard_kit.selection.result import (
    Selection,
    trail,
    verdict,
)

MAX_ROWS = 20_000
MIN_GAIN = 0.001
_ROUNDS = 4


def _prepare(inputs: Inputs, count: int | None, min_gain: float) -> tuple[Matrix, Callable[[Sequence[str]], float]]:
    """The matrix, and the mean held-out AUC of any set of its variables."""
    check_number("count", count, 1, whole=True, optional=True)
    check_number("min_gain", min_gain, 0, 1)
    matrix = Matrix.of(inputs)
    splits = list(matrix.splits())

    @cache
    def score(names: tuple[str, ...]) -> float:
        return round(float(np.mean([test.auc(test.x @ train.logistic(names)) for train, test in splits])), 9)

    return matrix, lambda names: score(tuple(sorted(names)))


def sequential(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    direction: str = "forward",
    count: int | None = None,
    min_gain: float = MIN_GAIN,
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Add, or with `direction="backward"` remove, the variable that is best for the AUC, until there are `count`.

    Without `count`, a variable must be worth `min_gain` of AUC. `statistic` is its worth beside those selected.
    """
    check_choice("direction", direction, ("forward", "backward"))
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    matrix, score = _prepare(inputs, count, min_gain)
    adding = direction == "forward"
    chosen, steps = [] if adding else matrix.names, []

    def worth(name: str) -> float:
        others = [other for other in chosen if other != name]
        return round(score([*others, name]) - score(others), 9)

    for _ in progress(matrix.names, "Sequential search", "step"):
        name = (
            max((n for n in matrix.names if n not in chosen), key=worth) if adding else min(reversed(chosen), key=worth)
        )
        wanted = worth(name) >= max(min_gain, 1e-9) if count is None else len(chosen) < count + (not adding)
        if wanted != adding:
            break
        step = {"action": "enter" if adding else "remove", "variable": name, "statistic": worth(name)}
        chosen = [*chosen, name] if adding else [other for other in chosen if other != name]
        steps.append(step | {"auc": score(chosen)})

    gains = {name: worth(name) for name in matrix.names}
    best_first = sorted(gains, key=lambda name: -gains[name])
    chosen = chosen if adding else [name for name in best_first if name in chosen]
    reasons = matrix.unusable | {
        name: f"{'Adds' if name in chosen else 'Not chosen: it would add'} {gain:.4f} to the AUC of the others."
        for name, gain in gains.items()
    }
    return verdict(
        "sequential",
        inputs,
        pd.Series(gains, dtype=float).to_frame("statistic"),
        list(dict.fromkeys(chosen + best_first)),
        chosen,
        reasons,
        {"direction": direction, "count": count, "min_gain": min_gain},
        f"The cross-validated AUC is {score(chosen):.4f}.",
        steps=trail(steps, ["auc"]),
    )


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
    """Try every subset, of `count` variables if given, or `max_subsets` random ones where there are more.

    The best has the largest AUC less `min_gain` for each variable. Random subsets come in four rounds, each leaning
    toward the best so far. `statistic` is the best AUC with a variable less the best without it, and
    `details["subsets"]` lists those tried.
    """
    from math import comb

    check_number("max_subsets", max_subsets, _ROUNDS, whole=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    matrix, score = _prepare(inputs, count, min_gain)
    names, rng = matrix.names, np.random.default_rng(inputs.seed)
    sizes = [min(count, len(names))] if count else range(len(names) + 1)

    def best_first(subsets: Any) -> list[tuple[str, ...]]:
        return sorted(dict.fromkeys(subsets), key=lambda subset: (min_gain * len(subset) - score(subset), len(subset)))

    exhaustive = sum(comb(len(names), size) for size in sizes) <= max_subsets
    if exhaustive:
        tried = best_first(subset for size in sizes for subset in combinations(names, size))
    else:
        tried, chance = [], np.full(len(names), 0.5)
        for _ in progress(range(_ROUNDS), "Subset search", "round"):
            draws = rng.random((max_subsets // _ROUNDS, len(names))) / chance
            limits = np.sort(draws)[:, [sizes[0] - 1]] if count else 1
            tried = best_first([*tried, *(tuple(names[i] for i in np.flatnonzero(row)) for row in draws <= limits)])
            leaders = tried[: max(max_subsets // 25, 1)]
            chance = np.clip([np.mean([name in subset for subset in leaders]) for name in names], 0.1, 0.9)

    gains = {
        name: max((score(s) for s in tried if name in s), default=np.nan)
        - max((score(s) for s in tried if name not in s), default=0.5)
        for name in names
    }
    figures = pd.Series(gains, dtype=float).sort_values(ascending=False, kind="stable").to_frame("statistic")
    chosen = [name for name in figures.index if name in tried[0]]
    reasons = matrix.unusable | {name: f"{'In' if name in chosen else 'Not in'} the best subset." for name in names}
    subsets = pd.DataFrame(
        {"variables": list(map(list, tried)), "count": list(map(len, tried)), "auc": list(map(score, tried))}
    )
    note = (
        f"The best of {'all ' * exhaustive}{len(tried):,} {'random ' * (not exhaustive)}subsets has a cross-validated "
        f"AUC of {score(chosen):.4f}."
    )
    order, settings = (
        list(dict.fromkeys([*chosen, *figures.index])),
        {"count": count, "max_subsets": max_subsets, "min_gain": min_gain},
    )
    return verdict(
        "subset_search", inputs, figures, order, chosen, reasons, settings, note, details={"subsets": subsets}
    )


def rfe(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    count: int | None = None,
    min_gain: float = MIN_GAIN,
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Recursive elimination: remove the variable with the smallest standardised coefficient, until `count` are left.

    Without `count`, the elimination is repeated in each fold, and the size with the largest held-out AUC less
    `min_gain` for each variable is taken. `statistic` is the coefficient's size when it left or at the end.
    """
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    matrix, _ = _prepare(inputs, count, min_gain)
    size, details = count, {}
    if size is None:
        by_fold = [
            [0.5, *reversed([test.auc(test.x @ slopes) for _, slopes in _eliminate(train)])]
            for train, test in matrix.splits()
        ]
        details["auc"] = pd.DataFrame({"auc": np.mean(by_fold, axis=0)}).rename_axis("variables")
        size = int((details["auc"]["auc"] - min_gain * details["auc"].index).round(9).argmax())
    path = list(_eliminate(matrix))
    removed, left = path[: max(len(path) - size, 0)], path[max(len(path) - size, 0) :]
    sizes = {name: matrix.by_variable(slopes)[name] for name, slopes in removed}
    steps = [{"action": "remove", "variable": name, "statistic": value} for name, value in sizes.items()]
    chosen = [name for name, _ in reversed(left)]
    reasons = matrix.unusable | {name: f"Removed at step {step}." for step, name in enumerate(sizes, start=1)}
    reasons |= dict.fromkeys(chosen, f"Among the last {len(chosen)}.")
    figures = pd.Series(sizes | {name: matrix.by_variable(left[0][1])[name] for name in chosen}, dtype=float).to_frame(
        "statistic"
    )
    order, settings = [name for name, _ in reversed(path)], {"count": count, "min_gain": min_gain}
    return verdict("rfe", inputs, figures, order, chosen, reasons, settings, steps=trail(steps), details=details)


def _eliminate(matrix: Matrix) -> Iterator[tuple[str, np.ndarray]]:
    """Each variable as it leaves, with the slopes of the last model that had it."""
    names = matrix.names
    while names:
        slopes = matrix.logistic(names)
        sizes = matrix.by_variable(slopes)
        names.remove(weakest := min(reversed(names), key=lambda name: round(sizes[name], 7)))
        yield weakest, slopes
