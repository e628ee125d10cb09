from itertools import combinations, pairwise

import numpy as np
import pytest
from statsmodels.stats.proportion import proportions_ztest

from scorecard_kit import Constraints
from scorecard_kit.binning.coarse_classes import solve
from scorecard_kit.binning.exact_solver import solve_exactly
from scorecard_kit.binning.optbinning_solver import solve_with_optbinning
from scorecard_kit.binning.problem import Problem
from scorecard_kit.core.counts import Counts

TRENDS = ["ascending", "descending", "peak", "valley", "none"]


def random_problem(seed, size):
    rng = np.random.default_rng(seed)
    rows = rng.integers(30, 200, size)
    bads = np.clip(rng.binomial(rows, rng.uniform(0.1, 0.5, size)), 3, None)
    classes = Counts(np.tile([rows - bads, bads], (3, 1)).astype(float))
    limits = Constraints(
        max_bins=int(rng.integers(3, 7)),
        min_bins=int(rng.choice([1, 1, 3])),
        min_bin_share=rng.choice([0, 0.05, 0.2]),
        min_bads=int(rng.choice([0, 10, 40])),
        min_goods=int(rng.choice([0, 60])),
        min_gap=rng.choice([0, 0, 0.05]),
        max_p_value=[None, None, 0.1][rng.integers(3)],
    )
    return Problem(classes, classes.total, limits), TRENDS[seed % 5]


def iv_if_allowed(problem, trend, starts):
    """The constraints as the manual states them, written without the solver's code."""
    limits = problem.constraints
    goods, bads = (np.add.reduceat(side, [0, *starts]) for side in (problem.classes.goods, problem.classes.bads))
    rows = goods + bads
    change = np.diff(bads / rows)
    ways = "".join("u" if step > 0 else "d" for step in change)
    never = {"ascending": "d", "descending": "u", "peak": "du", "valley": "ud", "none": "?"}[trend]
    allowed = limits.min_bins <= len(rows) <= limits.max_bins and never not in ways
    if starts:
        allowed &= rows.min() >= limits.min_bin_share * rows.sum() - 1e-9
        allowed &= bads.min() >= limits.min_bads and goods.min() >= limits.min_goods
        allowed &= np.abs(change).min() >= max(limits.min_gap - 1e-12, 1e-13)
    if allowed and limits.max_p_value:
        pairs = zip(pairwise(bads), pairwise(rows), strict=True)
        allowed = all(proportions_ztest(np.array(b), np.array(n))[1] <= limits.max_p_value for b, n in pairs)
    goods, bads = goods / goods.sum(), bads / bads.sum()
    return ((goods - bads) * np.log(goods / bads)).sum() if allowed else -np.inf


@pytest.mark.parametrize("seed", range(150))
def test_the_exact_solver_equals_brute_force(seed):
    size = 3 + seed % 6
    problem, trend = random_problem(seed, size)
    every = (starts for cuts in range(size) for starts in combinations(range(1, size), cuts))
    best, answer = max(iv_if_allowed(problem, trend, starts) for starts in every), solve_exactly(problem, trend)
    assert (-np.inf if answer is None else iv_if_allowed(problem, trend, answer)) == pytest.approx(best)


def test_the_exact_solver_is_never_below_optbinning():
    compared = 0
    for seed in range(50):
        problem, trend = random_problem(seed, 14)
        theirs = solve_with_optbinning(problem, trend)
        if theirs and (their_iv := iv_if_allowed(problem, trend, theirs)) > -np.inf:
            compared += 1
            assert iv_if_allowed(problem, trend, solve_exactly(problem, trend)) >= their_iv - 1e-12
    assert compared >= 25


@pytest.mark.parametrize("seed", range(5))
def test_joining_classes_for_optbinning_loses_nothing(seed):
    problem, trend = random_problem(seed, 40)
    problem = Problem(problem.classes, problem.total, Constraints())
    (theirs, _, solver), ours = solve(problem, trend, "optbinning"), solve_exactly(problem, trend)
    assert solver == "optbinning"
    assert problem.iv(theirs) == pytest.approx(problem.iv(ours), rel=1e-3)
