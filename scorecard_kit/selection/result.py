"""The one shape that every selection method returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import check_number
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs, draw_note

Method = TypeVar("Method", bound=Callable[..., "Selection"])
STEP_COLUMNS = ["action", "variable", "statistic", "p_value", "aic", "bic"]


@dataclass(frozen=True, repr=False, eq=False)
class Selection:
    """What a method made of the candidates.

    Attributes:
        table: A row for every candidate: statistic, p_value, rank, selected, reason, then the method's own columns.
        selected: The names kept, best or first entered first.
        steps: The trail of an iterative method.
        settings: The arguments that repeat the run: `METHODS[method](sample, binning, **settings)`.
        note: Why an iterative method stopped, and anything else to know about the run.
        details: Further tables, by name.
        basis: "raw values", "in-sample WoE" or "out-of-fold WoE".
        rows_used: Fewer than the sample's where the method drew from it, as `note` then says.
    """

    method: str
    table: pd.DataFrame
    selected: list[str]
    settings: Mapping[str, Any]
    steps: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=STEP_COLUMNS))
    note: str = ""
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    basis: str = "raw values"
    rows_used: int = 0

    def _repr_html_(self) -> str:
        return as_html(repr(self).partition("\n")[0], self.table)

    def __repr__(self) -> str:
        heading = f"{self.method}: {len(self.selected):,} of {len(self.table):,} variables selected. {self.note}"
        return f"{heading.strip()}\n{self.table.iloc[:, :5].to_string(max_rows=60, float_format='{:.4g}'.format)}"


def verdict(
    method: str,
    inputs: Inputs,
    figures: pd.DataFrame,
    order: Sequence[str],
    selected: Sequence[str],
    reasons: Mapping[str, str],
    settings: Mapping[str, Any],
    note: str = "",
    **extras: Any,
) -> Selection:
    """A method's result: the variables in `order`, ranked so, and then those that could not be judged."""
    names = pd.Index(list(dict.fromkeys([*order, *inputs.names])), name="variable", dtype=object)
    own = figures.reindex(names)
    common = own.reindex(columns=["statistic", "p_value"]).astype(float)
    common["rank"] = pd.Series(range(1, len(order) + 1), index=list(order), dtype=float).reindex(names)
    common["selected"] = names.isin(selected)
    common["reason"] = [reasons[name] for name in names]
    table = pd.concat([common, own.drop(columns=common.columns, errors="ignore")], axis="columns")
    extras |= {"note": f"{note} {inputs.note}".strip(), "basis": inputs.basis, "rows_used": inputs.sample.rows}
    return Selection(method, table, list(selected), inputs.settings | dict(settings), **extras)


def needs_rows(
    unless: Callable[[Sample, Any, Mapping[str, Any]], bool] = lambda *_: False,
) -> Callable[[Method], Method]:
    """For a method that needs its rows in memory: on a streamed sample it runs on the draw, and its result says so.

    `unless` takes the sample, the binning and the options, and tells the cases that stream after all.
    """

    def decorate(method: Method) -> Method:
        @wraps(method)
        def on_rows(sample: Sample, binning: Binning | None = None, **options: Any) -> Selection:
            if not (isinstance(sample, Sample) and sample.streamed_from) or unless(sample, binning, options):
                return method(sample, binning, **options)
            result = method(sample.drawn(), binning, **options)
            return replace(result, note=f"{result.note} {draw_note(sample.drawn(), sample)}".strip())

        return cast(Method, on_rows)

    return decorate


def on_woe(sample: Sample, binning: Any, options: Mapping[str, Any]) -> bool:
    return binning is not None


def trail(steps: Sequence[Mapping[str, Any]], own_columns: Sequence[str] = ()) -> pd.DataFrame:
    index = pd.RangeIndex(1, len(steps) + 1, name="step")
    return pd.DataFrame(list(steps), columns=[*STEP_COLUMNS, *own_columns], index=index)


class Ranking(Fitting, total=False):
    """What to keep of the ranked variables. All that are given must hold; with none, the method's default does."""

    top: int | None
    threshold: float | None
    max_p_value: float | None


@dataclass(frozen=True)
class Rule:
    """Which ranked variables to keep. All the parts that are given must hold."""

    top: int | None = None
    threshold: float | None = None
    max_p_value: float | None = None

    def __post_init__(self) -> None:
        check_number("top", self.top, 1, whole=True, optional=True)
        check_number("threshold", self.threshold, optional=True)
        check_number("max_p_value", self.max_p_value, 0, 1, optional=True)

    def or_else(self, *, threshold: float | None = None, max_p_value: float | None = None) -> "Rule":
        """This rule, or the method's default if the analyst gave none."""
        return self if self != Rule() else Rule(None, threshold, max_p_value)


def ranking_inputs(
    sample: Sample, binning: Binning | None, variables: Sequence[str] | None, options: Mapping[str, Any]
) -> tuple[Inputs, Rule]:
    fitting = dict(options)
    rule = Rule(*(fitting.pop(part, None) for part in ("top", "threshold", "max_p_value")))
    return Inputs.of(sample, binning, variables, fitting), rule


def ranked(
    method: str,
    inputs: Inputs,
    figures: pd.DataFrame,
    unjudged: Mapping[str, str],
    rule: Rule,
    *,
    measure: str,
    settings: Mapping[str, Any] | None = None,
    **extras: Any,
) -> Selection:
    """Rank by the size of `figures.statistic`, and keep what the rule allows. A statistic of 0 is never kept."""
    figures = figures.reindex(columns=list(dict.fromkeys(["statistic", "p_value", *figures.columns])))
    # Rounded, so that copies tie and keep the order of the columns.
    strength = figures["statistic"].astype(float).abs().dropna().map(lambda size: float(f"{size:.11g}"))
    order = list(strength.sort_values(ascending=False, kind="stable").index)
    reasons = {name: unjudged.get(name, f"Its {measure} cannot be computed.") for name in inputs.names}
    selected: list[str] = []
    for name in order:
        size, p_value = strength[name], figures.at[name, "p_value"]
        has = (
            f"{measure[0].upper()}{measure[1:]} "
            f"{figures.at[name, 'statistic']:.4g}{' out of fold' * bool(inputs.folds)}"
        )
        if size == 0:
            reasons[name] = (
                f"No power{' out of fold: what its bins learn does not hold on other rows' * bool(inputs.folds)}."
            )
        elif rule.threshold is not None and size < rule.threshold:
            reasons[name] = f"{has} is below {rule.threshold:g}."
        elif rule.max_p_value is not None and not p_value <= rule.max_p_value:
            reasons[name] = f"{has} could be chance: p-value {p_value:.3g}, above {rule.max_p_value:g}."
        elif rule.top is not None and len(selected) >= rule.top:
            reasons[name] = f"{has} is outside the top {rule.top}."
        else:
            selected.append(name)
            reasons[name] = f"{has}."
    return verdict(method, inputs, figures, order, selected, reasons, vars(rule) | dict(settings or {}), **extras)


def figures_table(rows: Mapping[str, Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A table by variable that has its columns even when it has no rows."""
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), dtype=object), columns=list(columns))
    return table if len(table) else table.astype(np.float64)
