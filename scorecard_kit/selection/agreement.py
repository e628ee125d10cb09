"""Which methods chose which variables."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.selection.result import Selection

_SAME_RANKING = ("discriminating_power", "anova_f", "pearson")
# These keep noise as readily as anything else, so they can only speak against a variable.
FILTERS = (
    "business_rules",
    "missing_rate",
    "near_constant",
    "duplicates",
    "stability",
    "correlation_filter",
    "vif",
    "clustering",
    "pca",
)


def by_label(selections: Sequence[Selection] | Mapping[str, Selection]) -> dict[str, Selection]:
    """Selections under their own keys, or under their method's name, numbered where it repeats."""
    if isinstance(selections, Selection):
        selections = [selections]
    runs = list(selections.values() if isinstance(selections, Mapping) else selections)
    if not runs or not all(isinstance(run, Selection) for run in runs):
        raise ScorecardError("Give a list of the results of selection methods, as in compare([power, steps]).")
    if isinstance(selections, Mapping):
        return dict(selections)
    return dict(zip(numbered([run.method for run in runs]), runs, strict=True))


def numbered(methods: Sequence[str]) -> list[str]:
    """A label for each method: "ks" the first time, then "ks_2" and so on."""
    times_seen: Counter[str] = Counter()
    labels = []
    for method in methods:
        times_seen[method] += 1
        labels.append(method if times_seen[method] == 1 else f"{method}_{times_seen[method]}")
    return labels


def voters(selections: Mapping[str, Selection]) -> list[list[str]]:
    """The labels behind each vote. Methods that must rank alike share one.

    A filter has none, nor has a method that judged nothing.
    """
    labels_by_vote: dict[tuple[str, str], list[str]] = {}
    for label, run in selections.items():
        if run.method not in FILTERS and run.table["rank"].notna().any():
            vote = ("shared", run.basis) if run.method in _SAME_RANKING else ("single", label)
            labels_by_vote.setdefault(vote, []).append(label)
    return list(labels_by_vote.values())


def compare(selections: Sequence[Selection] | Mapping[str, Selection]) -> pd.DataFrame:
    """Set the results of several methods side by side, and count their votes for each variable.

    BSS/WSS, ANOVA's F and Pearson's correlation have one vote between them, which half of them must give.
    A filter, which does not ask whether a variable predicts, has no vote. Each one that drops a variable is a veto.

    Args:
        selections: The results, as a list or by label.

    Returns:
        A row for each variable, most votes first: True or False under each method, `votes`, `vetoes`, then
        `<method>_rank`.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> runs = [sk.selection.ks(sample, top=2), sk.selection.pearson(sample, top=1)]
        >>> sk.selection.compare(runs)["votes"].head(2).to_dict()
        {'months_since_arrears': 2, 'utilisation': 1}
    """
    runs = by_label(selections)
    names = pd.Index(list(dict.fromkeys(name for run in runs.values() for name in run.table.index)), name="variable")
    selected = pd.DataFrame({label: names.isin(run.selected) for label, run in runs.items()}, index=names)
    ranks = pd.DataFrame({f"{label}_rank": run.table["rank"] for label, run in runs.items()}, index=names)
    votes = pd.Series(0, names)
    for labels in voters(runs):
        votes += selected[labels].mean(axis="columns") >= 0.5
    vetoes = pd.Series(0, names)
    for label, run in runs.items():
        if run.method in FILTERS:
            vetoes += names.isin(run.table.index) & ~selected[label]
    voting_ranks = ranks[[f"{label}_rank" for labels in voters(runs) for label in labels]]
    order = pd.DataFrame({"votes": -votes, "vetoes": vetoes, "rank": voting_ranks.mean(axis="columns")})
    table = pd.concat([selected, votes.rename("votes"), vetoes.rename("vetoes"), ranks], axis="columns")
    return table.loc[order.sort_values(list(order.columns)).index]
