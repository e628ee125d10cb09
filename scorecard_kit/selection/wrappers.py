"""Greedy searches over sets of variables, judged by the cross-validated AUC of a logistic regression."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_choice, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import MAX_ROWS, Matrix
from scorecard_kit.selection.result import Selection, build_selection, steps_table

MIN_GAIN = 0.001
AUC_OF_CHANCE = 0.5


class CrossValidation:
    """The held-out AUC of any set of a matrix's variables. Each set is fitted once."""

    def __init__(self, matrix: Matrix) -> None:
        self.splits = list(matrix.splits())
        self._known: dict[tuple[str, ...], float] = {}

    def auc(self, names: Sequence[str]) -> float:
        key = tuple(sorted(names))
        if key not in self._known:
            by_fold = [test.auc(test.x @ train.logistic(key)) for train, test in self.splits]
            self._known[key] = round(float(np.mean(by_fold)), 9)
        return self._known[key]

    def gain(self, name: str, selected: Sequence[str]) -> float:
        """What this variable adds to the AUC of the other selected ones."""
        others = [other for other in selected if other != name]
        return round(self.auc([*others, name]) - self.auc(others), 9)


def check_size_options(count: int | None, min_gain: float) -> None:
    check_number("count", count, 1, whole=True, optional=True)
    check_number("min_gain", min_gain, 0, 1)


def sequential(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    direction: Literal["forward", "backward"] = "forward",
    count: int | None = None,
    min_gain: float = MIN_GAIN,
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Add or remove one variable at a time, whichever is best for the cross-validated AUC.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        direction: "forward" adds to no variables, and "backward" removes from all.
        count: Stop at this many variables.
        min_gain: Without `count`, a variable must add this much AUC.
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with what each adds to the AUC of those selected as `statistic`. `steps` has the `auc` after
        each step.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.sequential(sample, variables=["age", "utilisation", "contact_hour"], count=1).selected
        ['utilisation']
    """
    check_choice("direction", direction, ("forward", "backward"))
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    check_size_options(count, min_gain)
    matrix = Matrix.of(inputs)
    validation = CrossValidation(matrix)
    search = _add_in_turn if direction == "forward" else _remove_in_turn
    # A variable that adds nothing is never worth keeping, even at a min_gain of 0.
    selected, steps = search(validation, matrix.names, count, max(min_gain, 1e-9))

    gains = {name: validation.gain(name, selected) for name in matrix.names}
    best_first = sorted(gains, key=lambda name: -gains[name])
    if direction == "backward":
        selected = [name for name in best_first if name in selected]
    reasons = dict(matrix.unusable)
    for name, gain in gains.items():
        if name in selected:
            reasons[name] = say("selection.adds_auc", gain=gain)
        else:
            reasons[name] = say("selection.would_add_auc", gain=gain)
    return build_selection(
        "sequential",
        inputs,
        pd.Series(gains, dtype=float).to_frame("statistic"),
        order=selected + best_first,
        selected=selected,
        reasons=reasons,
        settings={"direction": direction, "count": count, "min_gain": min_gain},
        note=say("selection.cross_validated_auc", auc=validation.auc(selected)),
        steps=steps,
    )


def _add_in_turn(
    validation: CrossValidation, names: Sequence[str], count: int | None, min_gain: float
) -> tuple[list[str], pd.DataFrame]:
    selected: list[str] = []
    steps = []
    for _ in progress(names, "Sequential search", "step"):
        if count is not None and len(selected) >= count:
            break
        gains = {name: validation.gain(name, selected) for name in names if name not in selected}
        best = max(gains, key=lambda name: gains[name])
        if count is None and gains[best] < min_gain:
            break
        selected.append(best)
        steps.append({"action": "enter", "variable": best, "statistic": gains[best], "auc": validation.auc(selected)})
    return selected, steps_table(steps, ["auc"])


def _remove_in_turn(
    validation: CrossValidation, names: Sequence[str], count: int | None, min_gain: float
) -> tuple[list[str], pd.DataFrame]:
    selected = list(names)
    steps = []
    for _ in progress(names, "Sequential search", "step"):
        if count is not None and len(selected) <= count:
            break
        gains = {name: validation.gain(name, selected) for name in selected}
        worst = min(reversed(gains), key=lambda name: gains[name])  # of two that tie, the later goes
        if count is None and gains[worst] >= min_gain:
            break
        selected.remove(worst)
        steps.append(
            {"action": "remove", "variable": worst, "statistic": gains[worst], "auc": validation.auc(selected)}
        )
    return selected, steps_table(steps, ["auc"])


class _Elimination(NamedTuple):
    """A variable as it leaves, and the last model that had it."""

    variable: str
    slopes: np.ndarray
    sizes: dict[str, float]  # of each variable's coefficient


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

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        count: How many variables to keep. Without it, the elimination is repeated in each fold, and the size with
            the largest held-out AUC less `min_gain` for each variable is taken.
        min_gain: The AUC that each further variable must earn.
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, last removed first. `statistic` is the coefficient's size when it left or at the end. Without
        `count`, `details["auc"]` has the held-out AUC of each size.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.rfe(sample, variables=["age", "utilisation", "contact_hour"], count=2).selected
        ['utilisation', 'age']
    """
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows)
    check_size_options(count, min_gain)
    matrix = Matrix.of(inputs)
    validation = CrossValidation(matrix)
    details = {}
    size = count
    if size is None:
        auc = _auc_by_size(validation)
        details["auc"] = pd.DataFrame({"auc": auc}).rename_axis("variables")
        size = int(np.round(auc - min_gain * np.arange(len(auc)), 9).argmax())

    eliminations = _eliminate_all(matrix)
    removals = max(len(eliminations) - size, 0)
    order = [elimination.variable for elimination in reversed(eliminations)]
    selected = order[:size]
    sizes = {}
    steps = []
    reasons = dict(matrix.unusable)
    for step, elimination in enumerate(eliminations[:removals], start=1):
        name = elimination.variable
        sizes[name] = elimination.sizes[name]
        steps.append({"action": "remove", "variable": name, "statistic": sizes[name]})
        reasons[name] = say("selection.removed_at_step", step=step)
    for name in selected:
        sizes[name] = eliminations[removals].sizes[name]  # in the model of just the selected variables
        reasons[name] = say("selection.among_the_last", count=len(selected))
    return build_selection(
        "rfe",
        inputs,
        pd.Series(sizes, dtype=float).to_frame("statistic"),
        order=order,
        selected=selected,
        reasons=reasons,
        settings={"count": count, "min_gain": min_gain},
        steps=steps_table(steps),
        details=details,
    )


def _eliminate_all(matrix: Matrix) -> list[_Elimination]:
    remaining = matrix.names
    eliminations = []
    while remaining:
        slopes = matrix.logistic(remaining)
        sizes = matrix.coefficient_sizes(slopes)
        weakest = min(reversed(remaining), key=lambda name: round(sizes[name], 7))  # of two that tie, the later goes
        remaining.remove(weakest)
        eliminations.append(_Elimination(weakest, slopes, sizes))
    return eliminations


def _auc_by_size(validation: CrossValidation) -> np.ndarray:
    """The mean held-out AUC with no variable, one, two and so on, when each fold does its own elimination."""
    by_fold = []
    for train, test in validation.splits:
        largest_first = [test.auc(test.x @ elimination.slopes) for elimination in _eliminate_all(train)]
        by_fold.append([AUC_OF_CHANCE, *reversed(largest_first)])
    return np.asarray(np.mean(by_fold, axis=0))
