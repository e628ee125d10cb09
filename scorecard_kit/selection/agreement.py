"""Which methods chose which variables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.selection.result import Selection

_SAME_RANKING = ("discriminating_power", "anova_f", "pearson")


def by_label(selections: Sequence[Selection] | Mapping[str, Selection]) -> dict[str, Selection]:
    """Selections under their own keys, or under their method's name, numbered where it repeats."""
    if isinstance(selections, Selection):
        selections = [selections]
    items = list(selections.values() if isinstance(selections, Mapping) else selections)
    if not items or not all(isinstance(item, Selection) for item in items):
        raise ScorecardError("Give a list of the results of selection methods, as in compare([power, steps]).")
    if isinstance(selections, Mapping):
        return dict(selections)
    return dict(zip(numbered([item.method for item in items]), items, strict=True))


def numbered(methods: Sequence[str]) -> list[str]:
    repeats = [methods[: place + 1].count(method) for place, method in enumerate(methods)]
    return [method + (f"_{n}" if n > 1 else "") for method, n in zip(methods, repeats, strict=True)]


def voters(labelled: Mapping[str, Selection]) -> list[list[str]]:
    """The labels behind each vote. Methods that must rank alike share one, and one that judged nothing has none."""
    groups: dict[object, list[str]] = {}
    for label, run in labelled.items():
        if run.table["rank"].notna().any():
            groups.setdefault((run.basis,) if run.method in _SAME_RANKING else label, []).append(label)
    return list(groups.values())


def compare(selections: Sequence[Selection] | Mapping[str, Selection]) -> pd.DataFrame:
    """A row for each variable, most votes first: True or False under each method, `votes`, then `<method>_rank`.

    BSS/WSS, ANOVA's F and Pearson's correlation have one vote between them, which half of them must give.
    `attrs["voters"]` lists the methods behind each vote.
    """
    labelled = by_label(selections)
    names = pd.Index(dict.fromkeys(name for each in labelled.values() for name in each.table.index), name="variable")
    matrix = pd.DataFrame({label: names.isin(each.selected) for label, each in labelled.items()}, index=names)
    ranks = pd.DataFrame({f"{label}_rank": each.table["rank"] for label, each in labelled.items()}, index=names)
    votes = sum((matrix[group].mean(axis="columns") >= 0.5 for group in voters(labelled)), pd.Series(0, names))
    order = pd.DataFrame({"votes": -votes, "rank": ranks.mean(axis="columns")}).sort_values(["votes", "rank"]).index
    table = pd.concat([matrix, votes.rename("votes"), ranks], axis="columns").loc[order]
    table.attrs["voters"] = voters(labelled)
    return table
