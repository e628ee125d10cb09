"""The one shape that every selection method returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.display import as_html
from scorecard_kit.core.wording import Text, joined
from scorecard_kit.selection.inputs import Basis, Inputs
from scorecard_kit.selection.reasons import NO_NOTE

COMMON_COLUMNS = ["statistic", "p_value", "rank", "selected", "reason"]
STEP_COLUMNS = ["action", "variable", "statistic", "p_value", "aic", "bic"]


def _no_steps() -> pd.DataFrame:
    return pd.DataFrame(columns=STEP_COLUMNS)


@dataclass(frozen=True, repr=False, eq=False)
class Selection:
    """What a method made of the candidates.

    Attributes:
        method: The method's name in `METHODS`.
        table: A row for every candidate: statistic, p_value, rank, selected, reason, then the method's own columns.
        selected: The names kept, best or first entered first.
        settings: The arguments that repeat the run: `METHODS[method](sample, binning, **settings)`.
        steps: The trail of an iterative method.
        note: Why an iterative method stopped, and anything else to know about the run.
        details: Further tables, by name.
        basis: "raw values", "in-sample WoE" or "out-of-fold WoE".
        rows_used: Fewer than the sample's where the method drew from it, as `note` then says.

    Examples:
        >>> result = sk.selection.ks(sk.simulated_sample(1000), variables=["utilisation", "contact_hour"])
        >>> result.selected
        ['utilisation']
        >>> print(result.table.at["contact_hour", "reason"])
        KS 0.1298 could be chance: p-value 0.0873, above 0.05.
    """

    method: str
    table: pd.DataFrame
    selected: list[str]
    settings: Mapping[str, Any]
    steps: pd.DataFrame = field(default_factory=_no_steps)
    note: Text = NO_NOTE
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    basis: Basis = "raw values"
    rows_used: int = 0

    @property
    def _heading(self) -> str:
        return f"{self.method}: {len(self.selected):,} of {len(self.table):,} variables selected. {self.note}".strip()

    def _repr_html_(self) -> str:
        return as_html(self._heading, self.table)

    def __repr__(self) -> str:
        table = self.table[COMMON_COLUMNS].to_string(max_rows=60, float_format="{:.4g}".format)
        return f"{self._heading}\n{table}"


def build_selection(
    method: str,
    inputs: Inputs,
    figures: pd.DataFrame,
    *,
    order: Sequence[str],
    selected: Sequence[str],
    reasons: Mapping[str, Text],
    settings: Mapping[str, Any],
    note: Text = NO_NOTE,
    steps: pd.DataFrame | None = None,
    details: Mapping[str, pd.DataFrame] | None = None,
) -> Selection:
    """A method's result. Its table ranks the variables in `order`, and then lists those that could not be judged.

    A name that `order` repeats keeps its first place.
    """
    ranking = list(dict.fromkeys(order))
    names = pd.Index(list(dict.fromkeys([*ranking, *inputs.names])), name="variable", dtype=object)
    figures = figures.reindex(names)
    common = figures.reindex(columns=["statistic", "p_value"]).astype(float)
    common["rank"] = pd.Series(range(1, len(ranking) + 1), index=ranking, dtype=float).reindex(names)
    common["selected"] = names.isin(selected)
    common["reason"] = pd.Series([reasons[name] for name in names], index=names, dtype=object)
    return Selection(
        method=method,
        table=pd.concat([common, figures.drop(columns=COMMON_COLUMNS, errors="ignore")], axis="columns"),
        selected=list(selected),
        settings=inputs.settings | dict(settings),
        steps=_no_steps() if steps is None else steps,
        note=joined([note, inputs.note]),
        details=details or {},
        basis=inputs.basis,
        rows_used=inputs.sample.rows,
    )


def steps_table(steps: Sequence[Mapping[str, Any]], extra_columns: Sequence[str] = ()) -> pd.DataFrame:
    """The trail of an iterative method, numbered from 1."""
    index = pd.RangeIndex(1, len(steps) + 1, name="step")
    table = pd.DataFrame(list(steps), columns=[*STEP_COLUMNS, *extra_columns], index=index)
    if "reason" in extra_columns:
        table["reason"] = pd.Series([step["reason"] for step in steps], index=index, dtype=object)
    return table


def figures_table(rows: Mapping[str, Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A table by variable that has its columns even when it has no rows."""
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), dtype=object), columns=list(columns))
    return table if len(table) else table.astype(np.float64)
