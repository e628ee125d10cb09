"""What the ranking methods share: measure each variable, rank by the figure, and keep what a rule allows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.reasons import NO_NOTE, CannotJudgeError
from scorecard_kit.selection.result import Selection, build_selection, figures_table

Measure = Callable[[Inputs, str], dict[str, float]]  # one variable's figures, by column
SIGNIFICANCE = 0.05


class Ranking(Fitting, total=False):
    """What to keep of the ranked variables. All that are given must hold; with none, the method's default does."""

    top: int | None
    threshold: float | None
    max_p_value: float | None


@dataclass(frozen=True)
class Rule:
    """Which ranked variables to keep. All the limits that are given must hold."""

    top: int | None = None
    threshold: float | None = None
    max_p_value: float | None = None

    def __post_init__(self) -> None:
        check_number("top", self.top, 1, whole=True, optional=True)
        check_number("threshold", self.threshold, optional=True)
        check_number("max_p_value", self.max_p_value, 0, 1, optional=True)

    def or_else(self, *, threshold: float | None = None, max_p_value: float | None = None) -> "Rule":
        """This rule, or the method's default if the analyst gave none."""
        return self if self != Rule() else Rule(threshold=threshold, max_p_value=max_p_value)


class MeasureName(NamedTuple):
    """What the reasons call a statistic. `capitalised` starts a sentence, and an abbreviation needs none."""

    plain: Text
    capitalised: Text | None = None


def ranking_inputs(
    sample: Sample, binning: Binning | None, variables: Sequence[str] | None, options: Mapping[str, Any]
) -> tuple[Inputs, Rule]:
    fitting = dict(options)
    rule = Rule(fitting.pop("top", None), fitting.pop("threshold", None), fitting.pop("max_p_value", None))
    return Inputs.of(sample, binning, variables, fitting), rule


def measure_each(
    inputs: Inputs, measure: Measure, extra_columns: Sequence[str] = ()
) -> tuple[pd.DataFrame, dict[str, Text]]:
    """The figures of each variable, and the reason for each that has none.

    Out of fold, the column `in_sample` has the textbook figure. On WoE, a measure without a test gets the score test.
    """
    # Encode all the variables now, or each would take its own pass over the rows.
    inputs.in_sample().encodings()
    inputs.encodings()

    rows = {}
    unjudged = {}
    for name in progress(inputs.names, "Measuring"):
        try:
            rows[name] = measure(inputs, name)
            if inputs.folds:
                rows[name]["in_sample"] = measure(inputs.in_sample(), name)["statistic"]
        except CannotJudgeError as error:
            unjudged[name] = error.reason

    columns = ["statistic", "p_value", *extra_columns]
    if inputs.folds:
        columns.append("in_sample")
    figures = figures_table(rows, columns)
    if inputs.binning is not None and figures["p_value"].isna().all():
        figures["p_value"] = inputs.woe_p_values()
    return figures, unjudged


def ranked(
    method: str,
    inputs: Inputs,
    figures: pd.DataFrame,
    unjudged: Mapping[str, Text],
    rule: Rule,
    measure: MeasureName,
    *,
    settings: Mapping[str, Any] | None = None,
    note: Text = NO_NOTE,
) -> Selection:
    """Rank by the size of `figures["statistic"]`, and keep what the rule allows. A statistic of 0 is never kept."""
    figures = figures.reindex(columns=list(dict.fromkeys(["statistic", "p_value", *figures.columns])))
    statistics = figures["statistic"].astype(float)
    # Rounded, so that copies tie and keep the order of the columns.
    sizes = statistics.abs().dropna().map(lambda size: float(f"{size:.11g}"))
    order = list(sizes.sort_values(ascending=False, kind="stable").index)

    not_computed = say("selection.not_computed", measure=measure.plain)
    reasons = {name: unjudged.get(name, not_computed) for name in inputs.names}
    selected: list[str] = []
    for name in order:
        figure = _figure_in_words(inputs, measure, statistics[name])
        p_value = figures["p_value"][name]
        if sizes[name] == 0:
            reasons[name] = say("selection.no_power_out_of_fold") if inputs.folds else say("selection.no_power")
        elif rule.threshold is not None and sizes[name] < rule.threshold:
            reasons[name] = say("selection.below_threshold", figure=figure, threshold=rule.threshold)
        elif rule.max_p_value is not None and not p_value <= rule.max_p_value:  # a p-value of NaN fails too
            reasons[name] = say("selection.could_be_chance", figure=figure, p_value=p_value, limit=rule.max_p_value)
        elif rule.top is not None and len(selected) >= rule.top:
            reasons[name] = say("selection.outside_top", figure=figure, top=rule.top)
        else:
            reasons[name] = say("selection.meets_rule", figure=figure)
            selected.append(name)
    settings = asdict(rule) | dict(settings or {})
    return build_selection(
        method, inputs, figures, order=order, selected=selected, reasons=reasons, settings=settings, note=note
    )


def _figure_in_words(inputs: Inputs, measure: MeasureName, value: float) -> Text:
    called = measure.capitalised or measure.plain
    if inputs.folds:
        return say("selection.figure_out_of_fold", measure=called, value=value)
    return say("selection.figure", measure=called, value=value)
