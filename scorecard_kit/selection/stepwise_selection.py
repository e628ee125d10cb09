"""Stepwise logistic regression as a selection method."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.threads import one_blas_thread
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import candidates
from scorecard_kit.model.fitting import coefficient_table
from scorecard_kit.model.logit import LogitFit
from scorecard_kit.model.significance import score_tests
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.result import Selection, build_selection, figures_table, steps_table
from scorecard_kit.selection.stepwise_reasons import search_note, variable_reason
from scorecard_kit.selection.stepwise_rules import Criterion, Direction, StepRules
from scorecard_kit.selection.stepwise_search import Move, Search

TEXTBOOK_LEVEL = 0.05
_EXTRA_STEP_COLUMNS = ["gini", "df", "variables", "runner_up", "runner_up_value", "reason"]


class StepwiseOptions(Fitting, total=False):
    """The options of `stepwise`, apart from its direction."""

    criterion: Criterion
    p_enter: float | None
    p_stay: float | None
    candidates_tried: int | None
    force_in: Sequence[str]
    max_variables: int | None
    max_vif: float | None
    sign_check: bool


@one_blas_thread()
def stepwise(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    direction: Direction = "bidirectional",
    criterion: Criterion = "p_value",
    p_enter: float | None = None,
    p_stay: float | None = None,
    candidates_tried: int | None = None,
    force_in: Sequence[str] = (),
    max_variables: int | None = None,
    max_vif: float | None = None,
    sign_check: bool = True,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Add variables to a logistic regression, and remove them, one at a time.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        direction: "forward", "backward" or "bidirectional".
        criterion: "p_value" as SAS does it (score test to enter, Wald test to stay, stop when a model would
            repeat), or "aic" or "bic" as R's `step` does.
        p_enter: The largest p-value that enters. By default 0.05 in sample. Out of fold, the default allows for the
            number of candidates, so that few entrants are noise however long the list, and is at most 0.05.
        p_stay: The largest p-value that stays. By default `p_enter`.
        candidates_tried: For the default `p_enter`: how many candidates there were before any screen on the outcome.
        force_in: Variables that enter first and never leave.
        max_variables: The most variables that the model may have.
        max_vif: The largest variance inflation that any variable may have.
        sign_check: On WoE, keep out a variable that would reward its riskier bins.
        **fitting: `cross_fit`, `folds` and `seed`. On WoE, `cross_fit` selects on out-of-fold WoE with a one-sided
            test, so that noise is not found significant. False gives the textbook run.

    Returns:
        The variables, each with its test to stay or to enter, and the trail in `steps`. `details["coefficients"]` is
        the last fit, and `details["start"]` the AIC, BIC and Gini before the first step.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(sample, solver="exact")
        >>> result = sk.selection.stepwise(sample, binning, variables=["months_since_arrears", "housing", "region"])
        >>> result.steps[["action", "variable"]].to_numpy().tolist()
        [['enter', 'months_since_arrears'], ['enter', 'housing']]
    """
    check_number("candidates_tried", candidates_tried, 1, whole=True, optional=True)
    level = TEXTBOOK_LEVEL if p_enter is None else p_enter
    rules = StepRules(
        direction=direction,
        criterion=criterion,
        p_enter=level,
        p_stay=level if p_stay is None else p_stay,
        max_variables=max_variables,
        max_vif=max_vif,
        sign_check=sign_check,
    )
    forced = candidates(sample, binning, force_in)
    names = list(dict.fromkeys([*candidates(sample, binning, variables), *forced]))
    inputs = Inputs.of(sample, binning, names, fitting)
    return _as_selection(run_search(inputs, forced, rules, p_enter, p_stay, candidates_tried), inputs)


def run_search(
    inputs: Inputs,
    forced: Sequence[str],
    rules: StepRules,
    p_enter: float | None = None,
    p_stay: float | None = None,
    candidates_tried: int | None = None,
) -> Search:
    """`stepwise` without its tables. The levels are those that were asked for, and the others are found here."""
    names, binning, design = inputs.names, inputs.binning, inputs.design()
    separating = [name for name in names if binning is not None and name in binning and binning[name].separates]
    if p_enter is None and inputs.folds and rules.criterion == "p_value":
        competing = max(candidates_tried or 0, len(design.columns)) - len(forced)
        level = Search(design, names, forced, rules, separating).automatic_level(max(competing, 1))
        rules = replace(rules, p_enter=level, p_stay=level if p_stay is None else p_stay)
    search = Search(design, names, forced, rules, separating)
    search.run()
    return search


def _as_selection(search: Search, inputs: Inputs) -> Selection:
    model = search.model
    to_stay = {name: search.test_to_stay(name) for name in model.variables}
    to_enter = score_tests(model, search.outside)
    if search.rules.direction == "backward":
        selected = sorted(to_stay, key=lambda name: to_stay[name].sort_key)
    else:
        selected = model.variables  # in the order that they entered
    rows = {name: test._asdict() for name, test in (to_stay | to_enter).items()}
    return build_selection(
        search.rules.direction,
        inputs,
        figures_table(rows, ["statistic", "p_value", "df"]),
        order=[*selected, *sorted(to_enter, key=lambda name: to_enter[name].sort_key)],
        selected=selected,
        reasons={name: variable_reason(search, name, to_enter.get(name)) for name in inputs.names},
        settings=asdict(search.rules) | {"force_in": search.forced},
        note=search_note(search),
        steps=steps_table([_step(move) for move in search.moves], _EXTRA_STEP_COLUMNS),
        details={"coefficients": coefficient_table(model), "start": pd.DataFrame([_fit_figures(search.start)])},
    )


def _fit_figures(fit: LogitFit) -> dict[str, float]:
    return {"variables": len(fit.variables), "aic": fit.criterion("aic"), "bic": fit.criterion("bic"), "gini": fit.gini}


def _step(move: Move) -> dict[str, object]:
    return {
        "action": move.action,
        "variable": move.variable,
        "statistic": move.evidence.statistic,
        "p_value": move.evidence.p_value,
        "df": move.evidence.df,
        **_fit_figures(move.fit),
        "runner_up": move.runner_up.variable,
        "runner_up_value": move.runner_up.value,
        "reason": move.reason,
    }


def forward(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[StepwiseOptions],
) -> Selection:
    """Run `stepwise` from no variables, adding only.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: Those of `stepwise`.

    Returns:
        As `stepwise`, with the variables in the order that they entered.

    Examples:
        >>> sk.selection.forward(sk.simulated_sample(1000), variables=["age", "utilisation", "region"]).selected
        ['utilisation', 'age']
    """
    return stepwise(sample, binning, variables=variables, **_with_direction("forward", options))


def backward(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[StepwiseOptions],
) -> Selection:
    """Run `stepwise` from all the variables, removing only.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: Those of `stepwise`.

    Returns:
        As `stepwise`, with the most significant variable first.

    Raises:
        ScorecardError: There are too many candidates to fit them all at once.

    Examples:
        >>> result = sk.selection.backward(sk.simulated_sample(1000), variables=["age", "utilisation", "region"])
        >>> list(result.steps["variable"])
        ['region']
    """
    return stepwise(sample, binning, variables=variables, **_with_direction("backward", options))


def bidirectional(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[StepwiseOptions],
) -> Selection:
    """Run `stepwise` from no variables, adding and removing.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: Those of `stepwise`.

    Returns:
        As `stepwise`, with the variables in the order that they entered.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.bidirectional(sample, variables=["age", "utilisation"], criterion="bic").selected
        ['age', 'utilisation']
    """
    return stepwise(sample, binning, variables=variables, **_with_direction("bidirectional", options))


def _with_direction(direction: Direction, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options may name the direction too, since a result's `settings` do and must repeat the run."""
    asked = options.get("direction", direction)
    if asked != direction:
        raise ScorecardError(
            f"{direction} cannot run with direction={asked!r}. Leave direction= out, or give it to stepwise."
        )
    return {**options, "direction": direction}
