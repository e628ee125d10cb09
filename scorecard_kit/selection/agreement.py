"""Which methods chose which variables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.selection.result import Selection


def by_label(selections: Sequence[Selection] | Mapping[str, Selection]) -> dict[str, Selection]:
    """Selections under their own keys, or under their method's name, numbered where it repeats."""
    if isinstance(selections, Selection):
        selections = [selections]
    items = list(selections.values() if isinstance(selections, Mapping) else selections)
    if not items or not all(isinstance(item, Selection) for item in items):
        raise ScorecardError("Give a list of the results of selection methods, as in compare([power, steps]).")
    if isinstance(selections, Mapping):
        return dict(selections)
    methods = [item.method for item in items]
    repeats = [methods[: place + 1].count(method) for place, method in enumerate(methods)]
    return {item.method + (f"_{n}" if n > 1 else ""): item for item, n in zip(items, repeats, strict=True)}


def compare(selections: Sequence[Selection] | Mapping[str, Selection]) -> pd.DataFrame:
    """A row for each variable and a column for each method: True where the method selected it."""
    labelled = by_label(selections)
    names = pd.Index(dict.fromkeys(name for each in labelled.values() for name in each.table.index), name="variable")
    matrix = pd.DataFrame({label: names.isin(each.selected) for label, each in labelled.items()}, index=names)
    return matrix.loc[matrix.sum(axis="columns").sort_values(ascending=False, kind="stable").index]
