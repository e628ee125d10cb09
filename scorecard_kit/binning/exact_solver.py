"""The bins of largest IV, by dynamic programming over (bins used, phase of the trend, last bin)."""

from functools import reduce

import numpy as np

from scorecard_kit.binning.problem import PHASES, Problem, Starts

_DIGITS = 11  # gains are rounded so that a tie falls the same way whatever the scale of the weights


def solve_exactly(problem: Problem, trend: str) -> Starts | None:
    """The best bins, or None if the constraints cannot all hold. Of equally good answers, the one with fewest bins."""
    limits, end = problem.constraints, len(problem.classes)
    gains, phases = np.round(problem.gains * 10.0**_DIGITS), PHASES[trend]

    # best[k][phase, i, j]: the largest IV of k + 1 bins that cover classes 0 to j - 1, the last starting at i,
    # with the trend no further on than `phase`.
    first = np.full((len(phases), *gains.shape), -np.inf)
    first[:, 0] = gains[0]
    best = [first]
    while len(best) < limits.max_bins and np.isfinite(best[-1]).any():
        layer = np.empty_like(first)
        for phase, ways in enumerate(phases):
            before = reduce(np.maximum, (problem.best_before(best[-1][phase], way) for way in ways))
            layer[phase] = before + gains
            if phase:
                np.maximum(layer[phase], layer[phase - 1], out=layer[phase], where=problem.can_turn)
        best.append(layer)

    totals = np.array([layer[-1, :, end].max() for layer in best])
    totals[: limits.min_bins - 1] = -np.inf
    used = int(np.argmax(totals))
    if totals[used] == -np.inf:
        return None

    starts, phase = [], len(phases) - 1
    start = int(np.argmax(best[used][phase, :, end]))
    for bins in range(used, 0, -1):
        starts.append(start)
        if problem.can_turn[start, end]:
            phase = int(np.argmax(best[bins][: phase + 1, start, end]))
        allowed = reduce(np.logical_or, (problem.steps[way][:, start, end] for way in phases[phase]))
        earlier = np.where(allowed, best[bins - 1][phase, :, start], -np.inf)
        start, end = int(np.argmax(earlier)), start
    return tuple(reversed(starts))
