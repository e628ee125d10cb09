"""The bins of largest IV, by dynamic programming over (bins used, phase of the trend, last bin)."""

import numpy as np

from scorecard_kit.binning.problem import Problem, Starts

_DIGITS = 11  # gains are rounded so that a tie falls the same way whatever the scale of the weights


def solve_exactly(problem: Problem, trend: str) -> Starts | None:
    """The best bins, or None if the constraints cannot all hold. Of equally good answers, the one with fewest bins."""
    limits, end = problem.constraints, len(problem.classes)
    gains, phases = np.round(problem.gains * 10.0**_DIGITS), problem.phases(trend)

    # best[k][phase, i, j]: the largest IV of k + 1 bins that cover classes 0 to j - 1, the last starting at i,
    # with the trend no further on than `phase`.
    first = np.full((len(phases), *gains.shape), -np.inf)
    first[:, 0] = gains[0]
    best = [first]
    while len(best) < limits.max_bins and np.isfinite(best[-1]).any():
        before = [
            np.where(step, iv[:, :, None], -np.inf).max(axis=0) for step, iv in zip(phases, best[-1], strict=True)
        ]
        best.append(np.maximum.accumulate(np.array(before) + gains, axis=0))

    totals = np.array([layer[-1, :, end].max() for layer in best])
    totals[: limits.min_bins - 1] = -np.inf
    used = int(np.argmax(totals))
    if totals[used] == -np.inf:
        return None

    starts, phase = [], len(phases) - 1
    start = int(np.argmax(best[used][phase, :, end]))
    for layer in range(used, 0, -1):
        starts.append(start)
        phase = int(np.argmax(best[layer][: phase + 1, start, end]))
        earlier = np.where(phases[phase][:, start, end], best[layer - 1][phase, :, start], -np.inf)
        start, end = int(np.argmax(earlier)), start
    return tuple(reversed(starts))
