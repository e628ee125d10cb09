"""The record of where each column left, and why."""

import copy
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.checks.evidence import Exit
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.stopping import stop_if_unwanted
from scorecard_kit.core.tables import Figures, rows_by_name
from scorecard_kit.core.wording import say
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample

IN_MODEL, DECLARED = "in model", "declared"


class NothingQualifiesError(ScorecardError):
    """Every candidate has left."""


class Funnel:
    def __init__(self, sample: Sample, forced: Sequence[str], why_forced: Mapping[str, str] | None = None) -> None:
        self.forced = list(forced)
        self.why_forced = {name: say("funnel.forced_in_because", why=why) for name, why in (why_forced or {}).items()}
        self.remaining = list(sample.variables)
        self.why_kept: Mapping[str, str] = {}
        reason_of = {
            "ignored": say("funnel.ignored"),
            "weight": say("funnel.weight"),
            "id": say("funnel.id"),
            "date": say("funnel.date"),
        }
        self.exits = {
            name: Exit(DECLARED, reason_of[role]) for name, role in sample.roles.by_column.items() if role != "target"
        }

    def drop(self, stage: str, reasons: Mapping[str, str], *, even_if_forced: bool = False) -> None:
        """Take variables out. It is an error if none is left."""
        stop_if_unwanted()
        for name in self.remaining:
            if name in reasons and name not in self.forced:
                self.exits[name] = Exit(stage, reasons[name])
            elif name in reasons and even_if_forced:
                raise ScorecardError(
                    f"{name!r} is forced in but cannot be used. {reasons[name]} Take it out of force_in=."
                )
        self.remaining = [name for name in self.remaining if name not in self.exits]
        if not self.remaining:
            raise NothingQualifiesError(self._why_nothing_is_left())

    def keep(self, stage: str, run: selection.Selection) -> None:
        """Take out what a method did not select, and put the rest in its order."""
        reasons = dict(zip(run.table.index, run.table["reason"], strict=True))
        self.drop(stage, {name: reasons[name] for name in run.table.index[~run.table["selected"]]})
        self.remaining = [name for name in dict.fromkeys(run.selected + self.remaining) if name in self.remaining]
        self.why_kept = {
            name: reasons[name] if name in run.selected else say("funnel.forced_in") for name in self.remaining
        }

    def with_added(self, why_kept: Mapping[str, str]) -> "Funnel":
        """A copy, with these variables among those that remain."""
        funnel = copy.copy(self)
        funnel.remaining = [*self.remaining, *why_kept]
        funnel.why_kept = {**self.why_kept, **why_kept}
        funnel.exits = dict(self.exits)
        return funnel

    def _why_nothing_is_left(self) -> str:
        tried = {name: leaving for name, leaving in self.exits.items() if leaving.stage != DECLARED}
        history = "The sample has no candidate columns."
        if tried:
            by_stage = Counter(leaving.stage for leaving in tried.values())
            counts = ", ".join(f"{count:,} at {stage}" for stage, count in by_stage.items())
            last_three = " ".join(f"{name}: {tried[name].reason}" for name in list(tried)[-3:])
            history = f"Candidates left as follows: {counts}. {last_three}"
        return f"No variable qualifies for a scorecard. {history} Supply other columns or more rows, or use force_in=."

    def table(self, sample: Sample, binning: Binning, fitting: Mapping[str, Any]) -> pd.DataFrame:
        """A row for every column but the target: those in the model, then the others, last to leave first.

        After reject inference, the figures are those of the known outcomes.
        """
        sample = known_outcomes(sample)
        binning = counted_on_known(binning, sample)
        why_kept = {**self.why_kept, **self.why_forced}
        places = {name: Exit(IN_MODEL, why_kept[name]) for name in self.remaining} | self.exits
        measured = [name for name in binning.variables if name in sample.variables and places[name].stage != DECLARED]
        stages = pd.Series({name: place.stage for name, place in places.items()})
        reasons = pd.Series({name: place.reason for name, place in places.items()}, dtype=object)
        table = pd.DataFrame({"stage": stages, "reason": reasons}).join(_power(sample, binning, measured, fitting))
        table["type"] = pd.Series(sample.kinds, dtype=object)

        stages_in_order = dict.fromkeys([*(leaving.stage for leaving in self.exits.values()), IN_MODEL])
        lateness = table["stage"].map({stage: place for place, stage in enumerate(stages_in_order)})
        order = pd.DataFrame({"lateness": lateness, "iv": table["iv"]}).sort_values(["lateness", "iv"], ascending=False)
        return table.loc[order.index].rename_axis("variable")


def _power(sample: Sample, binning: Binning, names: list[str], fitting: Mapping[str, Any]) -> pd.DataFrame:
    """A variable's figures depend on no other, so a refit measures only those whose bins have changed."""
    if sample.customers < sample.rows:  # their tests are then made together, which moves the last digits
        return _measured(sample, binning, names, fitting)
    cached: dict[Hashable, Figures] = sample.cached(("power", *fitting.values()), dict)
    keys = {
        name: (each.bins, each.constraints, each.solver, each.hand_points, each.edited_from_search)
        for name, each in binning.binned.items()
    }
    if new := [name for name in names if keys[name] not in cached]:
        cached.update({keys[name]: row for name, row in rows_by_name(_measured(sample, binning, new, fitting)).items()})
    return pd.DataFrame([cached[keys[name]] for name in names], names)


def _measured(sample: Sample, binning: Binning, names: list[str], fitting: Mapping[str, Any]) -> pd.DataFrame:
    """Each candidate's IV, KS, Gini and BSS/WSS in sample, and out of fold if `fitting` cross-fits."""
    ratio = selection.discriminating_power(sample, binning, variables=names, cross_fit=False).table
    table = binning.summary.loc[names, ["iv", "ks", "gini", "bins", "trend", "strength"]].join(
        ratio[["bss", "wss", "statistic", "explained_variance"]].rename(columns={"statistic": "power"})
    )
    if fitting["cross_fit"]:
        iv = selection.information_value(sample, binning, variables=names, **fitting).table
        ks = selection.ks(sample, binning, variables=names, **fitting).table
        ratio = selection.discriminating_power(sample, binning, variables=names, **fitting).table
        table["iv_out_of_fold"], table["p_value_out_of_fold"] = iv["statistic"], iv["p_value"]
        table["ks_out_of_fold"], table["gini_out_of_fold"] = ks["statistic"], ks["gini"]
        table["power_out_of_fold"] = ratio["statistic"]
    return table
