"""The bins of largest IV, by dynamic programming over (bins used, phase of the trend, last bin)."""

from functools import reduce

import numpy as np

from scorecard_kit.binning.problem import PHASES, Phases, Problem, Starts

_DIGITS = 11  # gains are rounded so that a tie falls the same way whatever the scale of the weights


def solve_exactly(problem: Problem, trend: str) -> Starts | None:
    """The best bins, or None if the constraints cannot all hold. Of equally good answers, the one with fewest bins."""
    phases = PHASES[trend]
    best = _best_ivs(problem, phases)
    iv_by_cuts = np.array([layer[-1, :, len(problem.classes)].max() for layer in best])
    iv_by_cuts[: problem.constraints.min_bins - 1] = -np.inf
    cut_count = int(np.argmax(iv_by_cuts))
    if iv_by_cuts[cut_count] == -np.inf:
        return None
    return _trace_back(problem, phases, best, cut_count)


def _best_ivs(problem: Problem, phases: Phases) -> list[np.ndarray]:
    """The table of the dynamic programme, with a layer for each number of cuts.

    Entry [k][phase, i, j] is the largest IV of k + 1 bins that cover classes 0 to j - 1, the last starting at i,
    with the trend no further on than `phase`.
    """
    gains = np.round(problem.gains * 10.0**_DIGITS)
    one_bin = np.full((len(phases), *gains.shape), -np.inf)
    one_bin[:, 0] = gains[0]
    best = [one_bin]
    while len(best) < problem.constraints.max_bins and np.isfinite(best[-1]).any():
        layer = np.empty_like(one_bin)
        for phase, directions in enumerate(phases):
            before = reduce(np.maximum, (problem.best_before(best[-1][phase], direction) for direction in directions))
            layer[phase] = before + gains
            if phase > 0:
                np.maximum(layer[phase], layer[phase - 1], out=layer[phase], where=problem.can_turn)
        best.append(layer)
    return best


def _trace_back(problem: Problem, phases: Phases, best: list[np.ndarray], cut_count: int) -> Starts:
    """Read the bins out of the table, from the last to the first."""
    phase = len(phases) - 1
    end = len(problem.classes)
    start = int(np.argmax(best[cut_count][phase, :, end]))
    starts = []
    for cuts_left in range(cut_count, 0, -1):
        starts.append(start)
        if problem.can_turn[start, end]:
            phase = int(np.argmax(best[cuts_left][: phase + 1, start, end]))
        may_precede = reduce(np.logical_or, (problem.steps[direction][:, start, end] for direction in phases[phase]))
        iv_before = np.where(may_precede, best[cuts_left - 1][phase, :, start], -np.inf)
        start, end = int(np.argmax(iv_before)), start
    return tuple(reversed(starts))
