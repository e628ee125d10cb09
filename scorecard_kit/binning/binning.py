"""The bins of all variables: tables, WoE, overrides, saving and loading."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import pandas as pd

from scorecard_kit.binning import hand_made
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable, count_all, count_bins
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.findings import WARN, Finding, findings_table
from scorecard_kit.core.names import as_pandas, column_of, match_name
from scorecard_kit.core.storage import FilePath, load_json, save_json
from scorecard_kit.data.sample import Sample, check_sample

FORMAT_VERSION = 2
_SUMMARY_COLUMNS = ["iv", "ks", "gini", "bins", "trend", "strength", "type", "solver", "note"]


@dataclass(frozen=True)
class Override:
    variable: str
    reason: str
    before: str
    after: str
    iv_before: float
    iv_after: float


@dataclass(frozen=True, repr=False)
class Binning:
    """Bins with their development counts. `binning[name]` is one variable's."""

    binned: Mapping[str, BinnedVariable]
    skipped: Mapping[str, str] = field(default_factory=dict)  # columns that cannot be binned, and why
    override_log: tuple[Override, ...] = ()

    @property
    def variables(self) -> list[str]:
        return list(self.binned)

    def __contains__(self, variable: object) -> bool:
        return variable in self.binned

    def __getitem__(self, variable: str) -> BinnedVariable:
        if variable in self.binned:
            return self.binned[variable]
        name = match_name(variable, [*self.binned, *self.skipped], "the binning")
        if name in self.skipped:
            raise ScorecardError(f"Column {name!r} has no bins. {self.skipped[name]}")
        return self.binned[name]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each variable, largest IV first."""
        rows = [variable.summary() for variable in self.binned.values()]
        table = pd.DataFrame(rows, index=pd.Index(self.variables, name="variable"), columns=_SUMMARY_COLUMNS)
        return table.sort_values("iv", ascending=False, kind="stable")

    def table(self, variable: str) -> pd.DataFrame:
        """A row for each bin. `smoothed` flags a bin that lacks goods or bads."""
        return self[variable].table()

    @property
    def findings(self) -> pd.DataFrame:
        """Broken trends, variables left in one bin, bins that are empty, pure or thin, and unexplained overrides."""
        return findings_table(finding for name in self.binned for finding in self.findings_on(name))

    def findings_on(self, variable: str) -> list[Finding]:
        found = self[variable].findings()
        if any(entry.variable == variable and not entry.reason.strip() for entry in self.override_log):
            message = "Its bins were changed by hand without a reason. Give the override one, with reason=."
            found.append(Finding("override_reason", variable, math.nan, math.nan, WARN, message))
        return found

    @property
    def overrides(self) -> pd.DataFrame:
        """Every override in order, with its reason and the IV that it cost."""
        log = pd.DataFrame(map(asdict, self.override_log), columns=[column.name for column in fields(Override)])
        return log.assign(iv_cost=log["iv_before"] - log["iv_after"])

    def transform(self, frame: pd.DataFrame, variables: Sequence[str] | None = None) -> pd.DataFrame:
        """Each variable's WoE, on the frame's index. A value that development never saw gets 0, and a warning."""
        frame, woe, unseen = as_pandas(frame), {}, {}
        for variable in map(self.__getitem__, self.variables if variables is None else variables):
            name = variable.bins.variable
            index = variable.bins.assign(column_of(frame, name))
            woe[name] = variable.woe[index]
            if rows := int((variable.counts.rows == 0)[index].sum()):
                unseen[name] = rows
        if unseen:
            where = ", ".join(f"{name!r} in {rows:,} of {len(frame):,} rows" for name, rows in unseen.items())
            warnings.warn(f"Values that development never saw got WoE 0: {where}.", ScorecardWarning, stacklevel=2)
        table = pd.DataFrame(woe, index=frame.index)
        table.attrs["unseen"] = unseen
        return table

    def override(
        self,
        sample: Sample,
        variable: str,
        *,
        cuts: Sequence[float] | None = None,
        groups: Sequence[Sequence[Any]] | None = None,
        merge: Mapping[Any, Any] | None = None,
        reason: str = "",
    ) -> "Binning":
        """A new binning with this variable's bins made by hand. No constraint is applied to them.

        Args:
            cuts: Where each numeric bin starts. New cuts or groups undo earlier merges.
            groups: The levels of each categorical bin. None in a group stands for missing.
            merge: "missing" or a special code, mapped to a value in the bin that it joins:
                `{"missing": 35, -8: -9}`.
            reason: Why, for the log and the pack.
        """
        check_sample(sample)
        old = self[variable]
        name, bins = old.bins.variable, old.bins
        if (cuts is not None and groups is not None) or (cuts is None and groups is None and merge is None):
            raise ScorecardError(f"To override {name!r}, give cuts= or groups= (not both), or merge=.")
        check_counted_on(old, sample)
        if cuts is not None:
            bins = hand_made.with_cuts(bins, cuts)
        if groups is not None:
            bins = hand_made.with_groups(bins, groups, sample)
        if merge is not None:
            bins = hand_made.with_merges(bins, merge)
        new = replace(old, bins=bins, counts=count_bins(sample, bins))
        if cuts is not None or groups is not None:
            new = replace(new, solver=BY_HAND, note="", rare_levels=())
        entry = Override(
            name, str(reason or ""), hand_made.describe(old.bins), hand_made.describe(bins), old.iv, new.iv
        )
        return replace(self, binned={**self.binned, name: new}, override_log=(*self.override_log, entry))

    def recount(self, sample: Sample) -> "Binning":
        """The same bins, with counts and WoE from another sample."""
        check_sample(sample)
        counted = count_all(sample, [old.bins for old in self.binned.values()])
        binned = {
            name: replace(old, counts=counts, rows_per_customer=sample.rows / sample.customers)
            for (name, old), counts in zip(self.binned.items(), counted, strict=True)
        }
        return replace(self, binned=binned)

    def to_dict(self) -> dict[str, Any]:
        return {
            "variables": [variable.to_dict() for variable in self.binned.values()],
            "skipped": dict(self.skipped),
            "overrides": [asdict(entry) for entry in self.override_log],
        }

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        save_json(path, "binning", FORMAT_VERSION, self.to_dict(), overwrite)

    @classmethod
    def load(cls, path: FilePath) -> "Binning":
        return cls.from_dict(load_json(path, "binning", FORMAT_VERSION))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Binning":
        binned = {variable["variable"]: BinnedVariable.from_dict(variable) for variable in stored["variables"]}
        return cls(binned, stored["skipped"], tuple(Override(**entry) for entry in stored["overrides"]))

    def _repr_html_(self) -> str:
        return as_html(f"Binning of {len(self.binned):,} variables", self.summary)

    def __repr__(self) -> str:
        return f"Binning of {len(self.binned):,} variables\n{self.summary[_SUMMARY_COLUMNS[:6]].round(4)}"


def check_counted_on(variable: BinnedVariable, sample: Sample) -> None:
    """Refuse to mix the counts of two samples in one binning or one card."""
    if not variable.counts.total.close_to(sample.totals):
        total = variable.counts.total
        raise ScorecardError(
            f"{variable.bins.variable!r} was binned on {total.rows:,.0f} rows with {total.bad_rows:,.0f} bads, "
            "and this "
            f"sample has {sample.rows:,} with {sample.bads:,}, or other weights. Pass the sample that the binning "
            "was fitted on, or count the same bins on this one with binning.recount(sample)."
        )
