"""fit_binning: the best bins for each variable under the analyst's constraints."""

from collections.abc import Mapping, Sequence
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.coarse_classes import SOLVERS, Solution, coarse_classes, obstacles
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fine_classes import MAX_LEVELS, fine_classes, levels_of, unsplit
from scorecard_kit.binning.variable import count_all
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.progress import progress
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample, check_sample

EXPECTED_DIRECTIONS = ("ascending", "descending")


def fit_binning(
    sample: Sample,
    *,
    variables: Sequence[str] | None = None,
    solver: str = "optbinning",
    constraints: Mapping[str, Mapping[str, Any]] | None = None,
    expected: Mapping[str, str] | None = None,
    **limits: Any,
) -> Binning:
    """Bin each variable for the largest IV that its constraints allow.

    A variable that cannot be split keeps one regular bin, with a note and a finding that name the constraint in
    the way. It is an error if that is a constraint given for this variable, if `min_bins` cannot be reached, or
    if the constraints given for all variables let none be split.

    Args:
        solver: "optbinning", or "exact" for the built-in dynamic programme, which is much faster.
        constraints: Limits for single variables: `{"age": {"trend": "descending", "max_bins": 4}}`.
        expected: "ascending" or "descending" by variable. It is the trend, unless a constraint names another.
        limits: Limits for all variables, by the names in `Constraints`: `max_bins=6, min_bin_share=0.05`.
    """
    check_sample(sample)
    check_choice("solver", solver, SOLVERS)
    shared = Constraints().changed(limits)
    own = {sample.candidates([name])[0]: options for name, options in (constraints or {}).items()}
    for name, options in own.items():
        if not isinstance(options, Mapping):
            raise ScorecardError(f"constraints for {name!r} is {options!r}. Give a mapping, as in {{'max_bins': 4}}.")
        if sample.kinds[name] == "categorical" and options.get("trend", "auto") not in ("auto", "none"):
            raise ScorecardError(f"{name!r} is categorical, so it has no trend. Order its levels with groups= instead.")
    applied = {name: shared.changed(own.get(name, {})) for name in sample.candidates(variables)}
    for name, direction in expected_directions(sample, expected).items():
        if name in applied and sample.kinds[name] == "numeric" and applied[name].trend in ("auto", "monotone"):
            applied[name] = applied[name].changed({"trend": direction})

    skipped = {name: unbinnable_reason(sample.kinds[name]) for name in applied if sample.kinds[name] not in BINNABLE}
    levels_of(sample, [name for name in applied if sample.kinds[name] == "categorical"])
    classes = {
        name: fine_classes(sample, unsplit(sample, name), limited.class_count, limited.cut_rounding)
        for name, limited in applied.items()
        if name not in skipped
    }
    for name in [name for name, fine in classes.items() if fine.bins.regular > MAX_LEVELS]:
        skipped[name] = f"It has more levels than can be binned: the limit is {MAX_LEVELS:,}. Group them first."
        del classes[name]
    counted = dict(zip(classes, count_all(sample, [fine.bins for fine in classes.values()]), strict=True))

    binned, blocked = {}, []
    for name in progress(classes, "Binning"):
        fine, fine_counts = classes[name], counted[name]
        solution = coarse_classes(fine, fine_counts, applied[name], solver)
        in_the_way = [] if solution.starts else obstacles(solution, fine.bins.kind)
        note = _why_not_split(solution, in_the_way)
        if solution.feasible and applied[name].max_bins == 1:
            in_the_way = []  # one bin was asked for
        if not solution.feasible or set(in_the_way) & set(own.get(name, {})):
            raise _cannot_bin(name, note)
        if set(in_the_way) & set(limits):
            blocked.append(_cannot_bin(name, note))
        binned[name] = solution.variable(fine.bins, fine_counts, note)
    if blocked and all(variable.bins.regular <= 1 for variable in binned.values()):
        raise blocked[0]
    return Binning(binned, skipped)


def expected_directions(sample: Sample, expected: Mapping[str, str] | None) -> dict[str, str]:
    """The declared directions of the bad rate, checked, by each variable's own name."""
    if not isinstance(expected, Mapping | None):
        raise ScorecardError(
            f"expected={expected!r} is not valid. Give each variable with its direction, as in {{'age': 'ascending'}}."
        )
    for name, direction in (expected or {}).items():
        check_choice(f"expected[{name!r}]", direction, EXPECTED_DIRECTIONS)
    return {sample.candidates([name])[0]: direction for name, direction in (expected or {}).items()}


def _cannot_bin(variable: str, why: str) -> ScorecardError:
    return ScorecardError(f"Cannot bin {variable!r}. {why} Relax the constraint, or set the bins with override().")


def _why_not_split(solution: Solution, in_the_way: list[str]) -> str:
    limits, classes = solution.problem.constraints, len(solution.problem.classes)
    if solution.starts or (solution.feasible and classes == 1):
        return ""
    goal = f"min_bins={limits.min_bins} bins" if limits.min_bins > 1 else "two or more bins"
    if not in_the_way:
        return f"Its {classes} distinct value{'s' * (classes != 1)} or classes do not give {goal} that differ in risk."
    named = [f"{name}={getattr(limits, name)!r}" for name in in_the_way]
    stated = " and ".join(text.replace("min_bin_share=None", "the default min_bin_share") for text in named)
    return f"No split into {goal} meets {stated}."
