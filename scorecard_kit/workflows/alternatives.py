"""Less discriminatory alternatives: the card without each variable, or with a near substitute for it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.known_outcomes import KNOWN_WEIGHT
from scorecard_kit.model.estimating import estimate
from scorecard_kit.model.fitting import Model
from scorecard_kit.validation.fairness.groups import Groups
from scorecard_kit.validation.fairness.points import points_by_variable
from scorecard_kit.validation.fairness.table import Decisions

COLUMNS = [
    *("column", "removed", "added", "group", "impact_ratio", "impact_change", "gini", "gini_change"),
    *("approval_rate", "refitted", "variables"),
]


class Alternative(NamedTuple):
    removed: str
    added: str
    variables: list[str]
    scores: np.ndarray  # on the rows that are measured; higher is safer
    refitted: bool


def struck_out(card: Scorecard, frame: pd.DataFrame) -> Iterator[Alternative]:
    """Without the development sample nothing can be fitted, so the other variables keep their points."""
    points = points_by_variable(card, frame)
    for removed in card.variables:
        if kept := [name for name in card.variables if name != removed]:
            yield Alternative(removed, "", kept, card.scaling.sign * np.sum([points[name] for name in kept], 0), False)


@dataclass(frozen=True, eq=False)
class Refits:
    """A card's model, and the candidates that may stand in for its variables."""

    model: Model
    candidates: Sequence[str]

    def alternatives(self, frame: pd.DataFrame, min_correlation: float) -> Iterator[Alternative]:
        """Substitutes and points are chosen on development alone. `frame` is only scored."""
        model, binning = self.model, self.model.binning
        assert binning is not None
        assert model.fit != "raw"
        substitutes = self._substitutes(frame, min_correlation)
        numbers = {name: _assign(binning[name].bins, frame) for name in (*model.variables, *substitutes.values())}
        for removed in model.variables:
            kept = [name for name in model.variables if name != removed]
            trials = {"": kept} if kept else {}
            if removed in substitutes:
                trials[substitutes[removed]] = [*kept, substitutes[removed]]
            for added, names in trials.items():
                effects = estimate(model.sample, binning, names, (), model.fit, None).effects
                if effects is not None and (not added or added in effects.by_bin):
                    risk = np.sum([by_bin[numbers[name]] for name, by_bin in effects.by_bin.items()], axis=0)
                    yield Alternative(removed, added, list(effects.by_bin), -risk, True)

    def _substitutes(self, frame: pd.DataFrame, min_correlation: float) -> dict[str, str]:
        """For each variable, the candidate outside the card whose WoE is closest to its own, if that is close."""
        binning, used = self.model.binning, self.model.variables
        assert binning is not None
        at_hand = {str(column).casefold() for column in frame.columns}
        others = [
            name
            for name in self.candidates
            if name not in used and all(each.name.casefold() in at_hand for each in binning[name].bins.inputs)
        ]
        development = self.model.sample.drawn()
        rows = development.in_memory()
        weight = development.relative_weights(rows) / len(rows)

        def standardised(name: str) -> np.ndarray:
            woe = binning[name].woe_of(rows.frame)
            centred = woe - weight @ woe
            spread = np.sqrt(weight @ centred**2)
            return np.asarray(centred / spread if spread > 1e-12 else np.zeros(len(woe)))

        if not others:
            return {}
        of_used = np.array([standardised(name) * weight for name in used])
        correlations = np.array([of_used @ standardised(name) for name in others]).T
        closest = zip(used, correlations, strict=True)
        return {name: others[int(row.argmax())] for name, row in closest if row.max() >= min_correlation}


def _assign(bins: Bins, frame: pd.DataFrame) -> np.ndarray:
    return bins.assign(bins.values_in(frame))


def approved_at_rate(scores: np.ndarray, weight: np.ndarray, rate: float) -> np.ndarray:
    """Each row's chance of approval. Those who tie at the cut-off share what is left, so that the rate is exact."""
    _, place = np.unique(-scores.round(9), return_inverse=True)
    at_score = np.bincount(place, weight)
    safer = np.cumsum(at_score) - at_score
    return np.asarray(np.clip((rate * weight.sum() - safer) / at_score, 0, 1)[place])


def gini_of(scores: np.ndarray, decisions: Decisions) -> float:
    """On the rows that have a score and a known outcome."""
    rows, scored = decisions.rows, decisions.scored
    weight = rows.column(KNOWN_WEIGHT).to_numpy(dtype=float) if KNOWN_WEIGHT in rows.table.names else decisions.weight
    distinct, place = np.unique(scores[scored].round(9), return_inverse=True)
    return gini(Counts.tally(place, len(distinct), rows.bad[scored], weight[scored]))


def alternatives_table(
    alternatives: Iterable[Alternative], decisions: Decisions, all_groups: Sequence[Groups], table: pd.DataFrame
) -> pd.DataFrame:
    """By column, the most unequal first: each alternative with its lowest impact ratio, the highest first.

    The lowest is taken afresh over all the tested groups, since helping one group can harm another.
    """
    compared = table[table["p_value"].notna()]
    lowest_now = compared.groupby("column")["impact_ratio"].min().sort_values(kind="stable")
    if lowest_now.empty:
        return pd.DataFrame(columns=COLUMNS)
    weight, gini_now = decisions.weight, gini_of(decisions.scores, decisions)
    groups_of = {groups.column: groups for groups in all_groups if groups.column in lowest_now}
    numbers = {column: groups.of_rows(decisions.rows.frame) for column, groups in groups_of.items()}
    found = []
    for each in alternatives:
        approved = approved_at_rate(each.scores, weight, decisions.approval_rate)
        power, rate = gini_of(each.scores, decisions), np.average(approved, weights=weight)
        for column, groups in groups_of.items():
            tested = table.loc[(table["column"] == column) & table["tested"], "group"]
            group, ratio = _lowest_ratio(groups, list(tested), numbers[column], approved, weight)
            impact = (group, ratio, ratio - lowest_now[column])
            found.append(
                (
                    column,
                    each.removed,
                    each.added,
                    *impact,
                    power,
                    power - gini_now,
                    rate,
                    each.refitted,
                    each.variables,
                )
            )
    listed: pd.DataFrame = pd.DataFrame(found, columns=COLUMNS).sort_values(["impact_ratio", "gini"], ascending=False)
    by_column: list[pd.DataFrame] = [listed[listed["column"] == str(column)] for column in lowest_now.index]
    return pd.concat(by_column, ignore_index=True)


def _lowest_ratio(
    groups: Groups, tested: list[str], numbers: np.ndarray, approved: np.ndarray, weight: np.ndarray
) -> tuple[str, float]:
    members = {label: numbers == groups.labels.index(label) for label in tested}
    rates = pd.Series({label: np.average(approved[rows], weights=weight[rows]) for label, rows in members.items()})
    reference = str(rates.idxmax()) if groups.reference is None else groups.labels[groups.reference]
    others = rates.drop(reference)
    return str(others.idxmin()), float(others.min() / rates[reference]) if rates[reference] else np.nan
