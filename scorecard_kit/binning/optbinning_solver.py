"""optbinning as a solver on counts: two weighted rows for each fine class, so its cost does not grow with the rows."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np

from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import Problem, Starts

_SCALE = 1000  # optbinning truncates counts to integers
_MAX_CLASSES = 30  # beyond this it takes seconds for each variable
_SECONDS = 600  # far more than it needs, so that the machine's speed never decides a cut
_SOLVING = threading.Lock()


def solve_with_optbinning(problem: Problem, trend: str) -> Starts | None:
    """optbinning's bins, or None where it cannot state the problem or does not prove an optimum."""
    classes = problem.classes
    limits = problem.constraints
    row_weight = float(problem.total.count / problem.total.rows)
    weighted = not np.allclose(classes.count / row_weight, classes.rows, rtol=1e-9, atol=0)
    scale = _SCALE if weighted or classes.pure.any() else 1
    # Its p-values hold only for real counts.
    if len(classes) > _MAX_CLASSES or (scale > 1 and limits.max_p_value is not None):
        return None

    from optbinning import OptimalBinning

    # It merges pure classes away before it solves, so each gets a sliver of the outcome that it lacks.
    goods = np.maximum(np.round(classes.goods / row_weight * scale), 1)
    bads = np.maximum(np.round(classes.bads / row_weight * scale), 1)
    min_count = np.ceil(np.round(PossibleBins([problem]).min_count[0] / row_weight * scale, 6))
    min_share = (min_count - 0.5) / (goods.sum() + bads.sum())
    if min_share > 0.5:
        return None

    ranks = np.arange(len(classes), dtype=float)
    solver = OptimalBinning(
        user_splits=ranks[1:] - 0.5,
        monotonic_trend=None if trend == "none" else trend,
        min_n_bins=int(limits.min_bins) if limits.min_bins > 1 else None,
        max_n_bins=int(limits.max_bins),
        min_bin_size=min_share if min_share > 0 else None,
        min_bin_n_event=_min_weight(limits.min_bads, bads, classes.bad_rows),
        min_bin_n_nonevent=_min_weight(limits.min_goods, goods, classes.good_rows),
        min_event_rate_diff=limits.min_gap,
        max_pvalue=limits.max_p_value,
        time_limit=_SECONDS,
    )
    with _leaving_ctrl_c_to_python():
        solver.fit(np.tile(ranks, 2), np.repeat([0, 1], len(ranks)), sample_weight=np.concatenate([goods, bads]))
    if solver.status != "OPTIMAL":
        return None
    return tuple(int(split + 0.5) for split in solver.splits)


@contextmanager
def _leaving_ctrl_c_to_python() -> Iterator[None]:
    """CP-SAT takes over SIGINT while it solves, and afterwards sets the system's default in place of Python's handler.

    Only the main thread could put that back, so CP-SAT is told not to. optbinning has no option for it.
    """
    from optbinning.binning import cp

    with _SOLVING:
        cp_model = cp.cp_model

        def new_solver() -> Any:
            solver = cp_model.CpSolver()
            solver.parameters.catch_sigint_signal = False
            return solver

        cp.cp_model = SimpleNamespace(**vars(cp_model) | {"CpSolver": new_solver})
        try:
            yield
        finally:
            cp.cp_model = cp_model


def _min_weight(min_rows: int, weights: np.ndarray, rows: np.ndarray) -> int | None:
    """A floor on one outcome's rows, restated as a floor on their weight. It is exact if those rows weigh the same."""
    if not min_rows:
        return None
    return max(int((min_rows - 0.5) * weights.sum() / max(rows.sum(), 1)) + 1, 1)
