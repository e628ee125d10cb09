"""optbinning as a solver on counts: two weighted rows for each fine class, so its cost does not grow with the rows."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import Problem, Starts
from scorecard_kit.core.collector import collector_paused
from scorecard_kit.core.process_settings import shared_by_threads

_SCALE = 1000  # optbinning truncates counts to integers
_MAX_CLASSES = 30  # beyond this it takes seconds for each variable
_SECONDS = 600  # far more than it needs, so that the machine's speed never decides a cut
_PARAMETERS = {
    # CP-SAT would take over Ctrl-C, and afterwards set the system's default in place of Python's handler.
    "catch_sigint_signal": False,
    # On so small a model these steps take longer than the search that they prepare. The optimum is proved all the same.
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "max_presolve_iterations": 1,
    "linearization_level": 0,
}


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

    with collector_paused():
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
    with _with_our_parameters():
        solver.fit(np.tile(ranks, 2), np.repeat([0, 1], len(ranks)), sample_weight=np.concatenate([goods, bads]))
    if solver.status != "OPTIMAL":
        return None
    return tuple(int(split + 0.5) for split in solver.splits)


@shared_by_threads
def _with_our_parameters() -> Iterator[None]:
    """optbinning has no options for CP-SAT's parameters, so its module is given a solver that has ours."""
    from optbinning.binning import cp

    cp_model = cp.cp_model

    def new_solver() -> Any:
        solver = cp_model.CpSolver()
        for name, value in _PARAMETERS.items():
            setattr(solver.parameters, name, value)
        return solver

    cp.cp_model = SimpleNamespace(**vars(cp_model) | {"CpSolver": new_solver})
    yield
    cp.cp_model = cp_model


def _min_weight(min_rows: int, weights: np.ndarray, rows: np.ndarray) -> int | None:
    """A floor on one outcome's rows, restated as a floor on their weight. It is exact if those rows weigh the same."""
    min_weight = max(int((min_rows - 0.5) * weights.sum() / max(rows.sum(), 1)) + 1, 1)
    return min_weight if min_rows and min_weight > weights.min() else None  # every class may meet it already
