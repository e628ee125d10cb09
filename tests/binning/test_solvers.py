from itertools import combinations, pairwise

import numpy as np
import pytest
from sklearn.isotonic import isotonic_regression
from statsmodels.stats.proportion import proportions_ztest

from scorecard_kit import Constraints
from scorecard_kit.binning import exact_solver, solving
from scorecard_kit.binning.optbinning_solver import solve_with_optbinning
from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import PHASES, Problem
from scorecard_kit.binning.solving import Question, solve_all
from scorecard_kit.binning.turn_bound import best_with_one_turn, log_likelihoods
from scorecard_kit.core.counts import Counts

TRENDS = ["ascending", "descending", "peak", "valley", "none"]


def solve_exactly(problem, trend):
    possible = PossibleBins([problem])
    edges, found = exact_solver.solve_exactly(possible, trend)
    return possible.starts_of(edges)[0] if found[0] else None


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


@pytest.mark.parametrize("trend", TRENDS)
@pytest.mark.parametrize("limits", [{"max_bins": 4}, {"min_bins": 3, "max_bins": 6}, {"max_p_value": 0.3}])
def test_ties_fall_the_same_way_whether_or_not_the_cuts_are_counted(trend, limits):
    rng, problems = np.random.default_rng(0), []
    for size in rng.integers(1, 25, 300):
        bads = rng.choice([0, 10, 20, 30, 40, 50], size)  # classes repeat, so that many answers tie
        classes = Counts(np.tile([100 - bads, bads], (3, 1)).astype(float))
        total = classes.total + Counts(np.full(6, 10.0))
        problems.append(Problem(classes, total, Constraints(**limits), min_turn_share=0.1))
    possible = PossibleBins(problems)
    edges, found = exact_solver.solve_exactly(possible, trend)
    counted = exact_solver._with_cuts_counted(possible, PHASES[trend])
    assert np.array_equal(found, counted.found)
    assert possible.starts_of(edges) == possible.starts_of(counted.edges)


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
    problem = Problem(problem.classes, problem.total, Constraints(min_standard_errors=0))
    (theirs,), ours = solve_all([Question(problem, trend)], "optbinning"), solve_exactly(problem, trend)
    assert theirs.solver == "optbinning"
    possible = PossibleBins([problem, problem])
    their_iv, our_iv = possible.iv(possible.edges_of([theirs.starts, ours]))
    assert their_iv == pytest.approx(our_iv, rel=1e-3)


@pytest.mark.parametrize("trend", ["auto", *TRENDS])
@pytest.mark.parametrize("limits", [Constraints(), Constraints(max_p_value=0.2), Constraints(min_bins=3, min_gap=0.03)])
def test_problems_of_any_size_get_the_same_bins_together_as_alone(trend, limits, monkeypatch):
    questions = []
    for seed in range(24):
        classes = random_problem(seed, 1 + seed % 13)[0].classes
        questions.append(Question(Problem(classes, classes.total, limits, min_turn_share=0.1), trend))
    together = solve_all(questions, "exact")
    monkeypatch.setattr(solving, "_CELLS_AT_ONCE", 1)
    assert together == solve_all(questions, "exact")
    assert len({answer.starts for answer in together}) > 3


@pytest.mark.parametrize("seed", range(20))
def test_the_bound_on_a_turn_is_the_best_pair_of_isotonic_regressions(seed):
    problems = [random_problem(seed, size)[0] for size in (2 + seed % 7, 12)]
    for problem, bound in zip(problems, best_with_one_turn(PossibleBins(problems)), strict=True):
        classes = problem.classes

        def fitted(part, rising):
            rate = isotonic_regression(part.bad_rate, sample_weight=part.count, increasing=rising)
            return part.bads @ np.log(rate) + part.goods @ np.log(1 - rate)

        by_turn = [
            fitted(classes[:turn], rising) + fitted(classes[turn:], not rising)
            for turn in range(1, len(classes))
            for rising in (True, False)
        ]
        assert bound == pytest.approx(max(by_turn))
        assert bound <= log_likelihoods(classes).sum() + 1e-9
