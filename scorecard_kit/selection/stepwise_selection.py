"""Stepwise logistic regression as a selection method."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import candidates
from scorecard_kit.model.fitting import coefficient_table
from scorecard_kit.model.significance import Evidence, score_tests
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.result import Selection, figures_table, trail, verdict
from scorecard_kit.selection.stepwise_search import Search, StepRules

TEXTBOOK_LEVEL = 0.05
_TRAIL_COLUMNS = ["gini", "df", "variables", "runner_up", "runner_up_value", "reason"]


def stepwise(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    direction: str = "bidirectional",
    criterion: str = "p_value",
    p_enter: float | None = None,
    p_stay: float | None = None,
    candidates_tried: int | None = None,
    force_in: Sequence[str] = (),
    max_variables: int | None = None,
    max_vif: float | None = None,
    sign_check: bool = True,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Add and remove variables one at a time, on WoE with a binning and on raw values without.

    `details["coefficients"]` is the last fit and `details["start"]` the AIC, BIC and Gini before the first step.

    Args:
        direction: "forward", "backward" or "bidirectional".
        criterion: "p_value" as SAS does it (score test to enter, Wald test to stay, stop when a model would
            repeat), or "aic" or "bic" as R's `step` does.
        p_enter, p_stay: By default 0.05 in sample. Out of fold, the default allows for the number of candidates,
            so that few entrants are noise however long the list, and is at most 0.05. `p_stay` follows `p_enter`
            unless given.
        candidates_tried: For that default: how many candidates there were before any screen on the outcome.
        force_in: Variables that enter first and never leave.
        max_variables, max_vif: Limits on the model's size and on any variable's variance inflation.
        sign_check: On WoE, keep out a variable that would reward its riskier bins.
        cross_fit: On WoE, select on out-of-fold WoE with a one-sided test, so that noise is not found
            significant. False gives the textbook run.
    """
    check_number("candidates_tried", candidates_tried, 1, whole=True, optional=True)
    level = TEXTBOOK_LEVEL if p_enter is None else p_enter
    rules = StepRules(
        direction, criterion, level, level if p_stay is None else p_stay, max_variables, max_vif, sign_check
    )
    forced = candidates(sample, binning, force_in)
    names = list(dict.fromkeys([*candidates(sample, binning, variables), *forced]))
    inputs = Inputs.of(sample, binning, names, fitting)
    separating = [name for name in names if binning is not None and name in binning and binning[name].separates]
    design = inputs.design()
    if p_enter is None and inputs.folds and criterion == "p_value":
        tried = max(max(candidates_tried or 0, len(design.columns)) - len(forced), 1)
        level = Search(design, names, forced, rules, separating).automatic_level(tried)
        rules = replace(rules, p_enter=level, p_stay=level if p_stay is None else p_stay)
    search = Search(design, names, forced, rules, separating)
    note = search.run()
    if search.firth:
        note += " A forced variable separates goods from bads, so the fits are Firth's."

    model, start = search.model, search.start
    steps = trail(search.trail, _TRAIL_COLUMNS)
    staying = {name: search.test_to_stay(name) for name in model.variables}
    waiting = score_tests(model, search.outside)
    selected = sorted(staying, key=lambda name: staying[name].weakness) if direction == "backward" else model.variables
    order = [*selected, *sorted(waiting, key=lambda name: waiting[name].weakness)]
    reasons = {name: _reason(name, search, steps, waiting.get(name)) for name in names}
    rows = {name: test._asdict() for name, test in (staying | waiting).items()}
    figures = figures_table(rows, ["statistic", "p_value", "df"])
    before = {
        "variables": len(start.variables),
        "aic": start.criterion("aic"),
        "bic": start.criterion("bic"),
        "gini": start.gini,
    }
    details = {"coefficients": coefficient_table(model), "start": pd.DataFrame([before])}
    settings = asdict(rules) | {"force_in": forced}
    return verdict(direction, inputs, figures, order, selected, reasons, settings, note, steps=steps, details=details)


def _reason(name: str, search: Search, steps: pd.DataFrame, to_enter: Evidence | None) -> str:
    own, rules = steps[steps["variable"] == name], search.rules
    if name in search.forced:
        return "Forced in."
    if name in search.model.columns:
        return f"Entered at step {own.index[-1]}." if len(own) else "Never removed."
    if name in search.barred:
        return search.barred[name]
    if len(own):
        return f"Removed at step {own.index[-1]}. {own['reason'].iloc[-1]}"
    if to_enter is None:
        return search.design.collinear_reason(name, search.model.variables)
    if name in search.refused:
        return search.refused[name]
    if search.check_signs and not to_enter.expected_sign:
        return "Adds nothing to the selected variables: beside them it has the wrong sign."
    if rules.criterion == "p_value" and to_enter.p_value > rules.p_enter:
        return f"Adds too little to the selected variables: p-value {to_enter.p_value:.3g}, above {rules.p_enter:g}."
    if search.full:
        return f"The model already has the most variables allowed, {rules.max_variables}."
    if rules.criterion == "p_value":
        return "The steps began to repeat before its turn."
    return f"It would not lower the {rules.criterion.upper()}."


def _going(direction: str, options: dict[str, Any]) -> dict[str, Any]:
    if (asked := options.get("direction", direction)) != direction:
        raise ScorecardError(
            f"{direction} cannot run with direction={asked!r}. Leave direction= out, or give it to stepwise."
        )
    return options | {"direction": direction}


def forward(
    sample: Sample, binning: Binning | None = None, *, variables: Sequence[str] | None = None, **options: Any
) -> Selection:
    """`stepwise` from no variables, adding only."""
    return stepwise(sample, binning, variables=variables, **_going("forward", options))


def backward(
    sample: Sample, binning: Binning | None = None, *, variables: Sequence[str] | None = None, **options: Any
) -> Selection:
    """`stepwise` from all variables, removing only."""
    return stepwise(sample, binning, variables=variables, **_going("backward", options))


def bidirectional(
    sample: Sample, binning: Binning | None = None, *, variables: Sequence[str] | None = None, **options: Any
) -> Selection:
    """`stepwise` from no variables, adding and removing."""
    return stepwise(sample, binning, variables=variables, **_going("bidirectional", options))
