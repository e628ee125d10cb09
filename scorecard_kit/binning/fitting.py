"""fit_binning: the best bins for each variable under the analyst's constraints."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack, get_args

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.coarse_classes import Solution, ToJoin, coarse_classes, obstacles
from scorecard_kit.binning.constraints import Constraints, Limits
from scorecard_kit.binning.counting import count_ahead, count_all
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.fine_classes import MAX_LEVELS, FineClasses, declared_bins, fine_classes, levels_of
from scorecard_kit.binning.fold_bins import classes_to_search
from scorecard_kit.binning.keep_order import check_several_periods, counts_to_keep_order
from scorecard_kit.binning.solving import SOLVERS, Solver
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.wording import say
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample, check_sample

ExpectedTrend = Literal["ascending", "descending"]
EXPECTED_DIRECTIONS: tuple[ExpectedTrend, ...] = get_args(ExpectedTrend)


def fit_binning(
    sample: Sample,
    *,
    variables: Sequence[str] | None = None,
    solver: Solver = "optbinning",
    constraints: Mapping[str, Mapping[str, Any]] | None = None,
    expected: Mapping[str, ExpectedTrend] | None = None,
    **limits: Unpack[Limits],
) -> Binning:
    """Bin each variable for the largest information value (IV) that its constraints allow.

        WoE of a bin = ln(share of goods / share of bads)
        IV = sum over the bins of (share of goods - share of bads) * WoE

    A variable that cannot be split keeps one regular bin, with a note and a finding that name the constraint in
    the way. It is an error if that is a constraint given for this variable, if `min_bins` cannot be reached, or
    if the constraints given for all variables let none be split.

    Args:
        sample: The development sample.
        variables: The columns to bin. By default every candidate.
        solver: "optbinning", or "exact" for the built-in dynamic programme, which is much faster.
        constraints: Limits for single variables: `{"age": {"trend": "descending", "max_bins": 4}}`.
        expected: "ascending" or "descending" by variable. It is the trend, unless a constraint names another.
        **limits: Limits for all variables, by the names in `Constraints`: `max_bins=6, min_bin_share=0.05`.

    Returns:
        The bins with their counts. Columns that cannot be binned, such as dates, are in its `skipped`.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(sample, variables=["age"], solver="exact", max_bins=3, trend="descending")
        >>> binning["age"].bins.regular, binning["age"].trend
        (3, 'descending')
    """
    return bin_variables(sample, variables, solver, constraints, expected, limits)


def bin_variables(
    sample: Sample,
    variables: Sequence[str] | None,
    solver: Solver,
    constraints: Mapping[str, Mapping[str, Any]] | None,
    expected: Mapping[str, ExpectedTrend] | None,
    limits: Mapping[str, Any],
    folds: Folds | None = None,
) -> Binning:
    """The work of `fit_binning`. Its pass over the rows also makes the counts that these `folds` will need."""
    check_sample(sample)
    check_choice("solver", solver, SOLVERS)
    shared = Constraints().changed(limits)
    given_by_variable = _checked_constraints(sample, constraints)
    applied = {name: shared.changed(given_by_variable.get(name, {})) for name in sample.candidates(variables)}
    for name, direction in expected_directions(sample, expected).items():
        if name in applied and sample.kinds[name] == "numeric" and applied[name].trend in ("auto", "monotone"):
            applied[name] = applied[name].changed({"trend": direction})

    classes, skipped = _fine_classes_of_all(sample, applied)
    fine_bins = [fine.bins for fine in classes.values()]
    if folds is not None:
        in_folds = [classes_to_search(sample, bins, applied[bins.variable]).bins for bins in fine_bins]
        count_ahead(sample, {None: fine_bins, sample.folds(folds.count, folds.seed): in_folds})
    fine_counts = dict(zip(classes, count_all(sample, fine_bins), strict=True))
    by_period = counts_to_keep_order(sample, [fine.bins for name, fine in classes.items() if applied[name].keep_order])
    check_several_periods(sample, by_period)

    solved: dict[tuple[Bins, Constraints, Solver], Solution] = sample.cached("solutions", dict)
    unsolved = {
        (fine.bins, applied[name], solver): ToJoin(fine, fine_counts[name], applied[name], by_period.get(fine.bins, ()))
        for name, fine in classes.items()
        if (fine.bins, applied[name], solver) not in solved
    }
    solved.update(zip(unsolved, coarse_classes(list(unsolved.values()), solver), strict=True))
    binned = {}
    blocked_by_shared_limits = []
    for name, fine in classes.items():
        solution = solved[fine.bins, applied[name], solver]
        in_the_way = [] if solution.starts else obstacles(solution, fine.bins.kind)
        note = _why_not_split(solution, in_the_way)
        if solution.feasible and applied[name].max_bins == 1:
            in_the_way = []  # one bin was asked for
        if not solution.feasible or set(in_the_way) & set(given_by_variable.get(name, {})):
            raise _cannot_bin(name, note)
        if set(in_the_way) & set(limits):
            blocked_by_shared_limits.append(name)
        binned[name] = solution.variable(fine.bins, fine_counts[name], note)
    if blocked_by_shared_limits and all(variable.bins.regular <= 1 for variable in binned.values()):
        first = blocked_by_shared_limits[0]
        raise _cannot_bin(first, binned[first].note)
    return Binning(binned, skipped)


def _checked_constraints(
    sample: Sample, constraints: Mapping[str, Mapping[str, Any]] | None
) -> dict[str, Mapping[str, Any]]:
    """The limits for single variables, by each variable's name in the sample."""
    by_variable = {sample.candidates([name])[0]: options for name, options in (constraints or {}).items()}
    for name, options in by_variable.items():
        if not isinstance(options, Mapping):
            raise ScorecardError(f"constraints for {name!r} is {options!r}. Give a mapping, as in {{'max_bins': 4}}.")
        if sample.kinds[name] == "categorical" and options.get("trend", "auto") not in ("auto", "none"):
            raise ScorecardError(f"{name!r} is categorical, so it has no trend. Order its levels with groups= instead.")
    return by_variable


def expected_directions(sample: Sample, expected: Mapping[str, ExpectedTrend] | None) -> dict[str, ExpectedTrend]:
    """The declared directions of the bad rate, checked, by each variable's name in the sample."""
    if expected is None:
        return {}
    if not isinstance(expected, Mapping):
        raise ScorecardError(
            f"expected={expected!r} is not valid. Give each variable with its direction, as in {{'age': 'ascending'}}."
        )
    for name, direction in expected.items():
        check_choice(f"expected[{name!r}]", direction, EXPECTED_DIRECTIONS)
    return {sample.candidates([name])[0]: direction for name, direction in expected.items()}


def _fine_classes_of_all(
    sample: Sample, constraints: Mapping[str, Constraints]
) -> tuple[dict[str, FineClasses], dict[str, str]]:
    """The fine classes of each variable that can be binned, and for each of the others the reason."""
    kinds = {name: sample.kinds[name] for name in constraints}
    skipped: dict[str, str] = {name: unbinnable_reason(kind) for name, kind in kinds.items() if kind not in BINNABLE}
    levels_of(sample, [name for name, kind in kinds.items() if kind == "categorical"])  # one pass for them all
    classes = {}
    for name, limits in constraints.items():
        if name in skipped:
            continue
        fine = fine_classes(sample, declared_bins(sample, name), limits.class_count, limits.cut_rounding)
        if fine.bins.regular > MAX_LEVELS:
            skipped[name] = say("bins.too_many_levels", limit=MAX_LEVELS)
        else:
            classes[name] = fine
    return classes, skipped


def _cannot_bin(variable: str, why: str) -> ScorecardError:
    return ScorecardError(f"Cannot bin {variable!r}. {why} Relax the constraint, or set the bins with override().")


def _why_not_split(solution: Solution, in_the_way: list[str]) -> str:
    """The variable's note. It is blank if the variable was split, or if it has one value and needs no split."""
    limits = solution.problem.constraints
    classes = len(solution.problem.classes)
    if solution.starts or (solution.feasible and classes == 1):
        return ""
    goal = say("bins.goal_min_bins", min_bins=limits.min_bins) if limits.min_bins > 1 else say("bins.goal_two_bins")
    if in_the_way:
        return say("bins.no_split_meets", goal=goal, constraints=_in_words(limits, in_the_way))
    if classes == 1:
        return say("bins.one_value_gives_no_split", goal=goal)
    return say("bins.values_give_no_split", classes=classes, goal=goal)


def _in_words(limits: Constraints, names: list[str]) -> str:
    """These constraints with their values, as in "min_bads=5 and min_gap=0.1"."""
    first, *others = names
    if others:
        return say("bins.both_constraints", first=_in_words(limits, [first]), second=_in_words(limits, others))
    if first == "min_bin_share" and limits.min_bin_share is None:
        return say("bins.default_min_bin_share")
    return f"{first}={getattr(limits, first)!r}"
