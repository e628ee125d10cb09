"""The record of where each column left, and why."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.sample import Sample

IN_MODEL = "in model"
_ROLES = {"ignored": "Ignored on request.", "weight": "The weight.", "id": "The customer id.", "date": "The date."}


class NothingQualifiesError(ScorecardError):
    """Every candidate has left."""


class Funnel:
    def __init__(self, sample: Sample, forced: Sequence[str]) -> None:
        self.forced = list(forced)
        self.remaining = list(sample.variables)
        self.why_kept: dict[str, str] = {}
        self.exits = {
            name: ("declared", _ROLES[role]) for name, role in sample.roles.by_column.items() if role != "target"
        }

    def drop(self, stage: str, reasons: Mapping[str, str], *, even_if_forced: bool = False) -> None:
        """Take variables out. It is an error if none is left."""
        leaving = [name for name in self.remaining if name in reasons and (even_if_forced or name not in self.forced)]
        for name in leaving:
            if name in self.forced:
                raise ScorecardError(
                    f"{name!r} is forced in but cannot be used. {reasons[name]} Take it out of force_in=."
                )
            self.exits[name] = (stage, reasons[name])
        self.remaining = [name for name in self.remaining if name not in self.exits]
        if not self.remaining:
            raise NothingQualifiesError(self._nothing_left())

    def keep(self, stage: str, result: selection.Selection) -> None:
        """Take out what a method did not select, and put the rest in its order."""
        reasons = result.table["reason"]
        self.drop(stage, reasons[~result.table["selected"]].to_dict())
        self.remaining = [name for name in dict.fromkeys(result.selected + self.remaining) if name in self.remaining]
        self.why_kept = {name: reasons[name] if name in result.selected else "Forced in." for name in self.remaining}

    def _nothing_left(self) -> str:
        tried = {name: exit for name, exit in self.exits.items() if exit[0] != "declared"}
        stages = pd.Series([stage for stage, _ in tried.values()], dtype=object).value_counts(sort=False)
        counted = ", ".join(f"{count:,} at {stage}" for stage, count in stages.items())
        last = " ".join(f"{name}: {reason}" for name, (_, reason) in list(tried.items())[-3:])
        history = f"Candidates left as follows: {counted}. {last}" if tried else "The sample has no candidate columns."
        return f"No variable qualifies for a scorecard. {history} Supply other columns or more rows, or use force_in=."

    def table(self, sample: Sample, binning: Binning, fitting: Mapping[str, Any]) -> pd.DataFrame:
        """A row for every column but the target: those in the model, then the others, last to leave first."""
        names = [
            name
            for name in binning.variables
            if name in sample.variables and self.exits.get(name, ("",))[0] != "declared"
        ]
        table = binning.summary.loc[names, ["iv", "ks", "gini", "bins", "trend", "strength"]]
        power = selection.discriminating_power(sample, binning, variables=names, cross_fit=False).table
        table = table.join(
            power[["bss", "wss", "statistic", "explained_variance"]].rename(columns={"statistic": "power"})
        )
        if fitting["cross_fit"]:
            for method, columns in (
                (selection.information_value, {"statistic": "iv", "p_value": "p_value"}),
                (selection.ks, {"statistic": "ks", "gini": "gini"}),
                (selection.discriminating_power, {"statistic": "power"}),
            ):
                figures = method(sample, binning, variables=names, **fitting).table
                table = table.join(figures[list(columns)].rename(columns=columns).add_suffix("_out_of_fold"))

        kept = {name: (IN_MODEL, self.why_kept[name]) for name in self.remaining}
        exits = pd.DataFrame.from_dict(kept | self.exits, orient="index", columns=["stage", "reason"])
        table = exits.join(table).assign(type=pd.Series(sample.kinds, dtype=object))
        lateness = {
            stage: place for place, stage in enumerate(dict.fromkeys(stage for stage, _ in self.exits.values()))
        }
        order = pd.DataFrame({"stage": table["stage"].map(lateness).fillna(len(lateness)), "iv": table["iv"]})
        return table.loc[order.sort_values(["stage", "iv"], ascending=False).index].rename_axis("variable")
