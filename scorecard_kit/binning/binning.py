"""The bins of all variables: tables, WoE, overrides, saving and loading."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning import hand_made
from scorecard_kit.binning.by_period import period_table
from scorecard_kit.binning.constraints import Limits
from scorecard_kit.binning.counting import count_all
from scorecard_kit.binning.edit import BinEdit, Origin, Points, check_keys
from scorecard_kit.binning.fine_table import fine_table
from scorecard_kit.binning.overriding import overridden
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.characteristic import Characteristic
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.findings import WARN, Finding, findings_table
from scorecard_kit.core.names import as_pandas, match_name
from scorecard_kit.core.storage import FilePath, load_json, save_json
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample, check_sample

FORMAT_VERSION = 4
_PRINTED_COLUMNS = ["iv", "ks", "gini", "bins", "trend", "strength"]
_SUMMARY_COLUMNS = [*_PRINTED_COLUMNS, "type", "solver", "note"]


@dataclass(frozen=True)
class Override:
    """A change made by hand, with the labels of the bins before and after it."""

    variable: str
    reason: str
    before: str
    after: str
    iv_before: float
    iv_after: float
    limits: str = ""  # those that it was binned again under
    points: str = ""  # the bins whose points are then set by hand


@dataclass(frozen=True, repr=False)
class Binning:
    """The bins of each variable, with their development counts. `fit_binning` makes one.

    `binning[name]` is one variable, with its `bins`, `woe`, `iv` and `trend`. A binning never changes: `override`
    and `recount` return a new one.

    Attributes:
        binned: The variables, by name.
        skipped: The columns that cannot be binned, each with the reason.
        override_log: The changes made by hand, in order. `overrides` shows them as a table.

    Examples:
        >>> loans = pd.DataFrame({"age": [25] * 100 + [45] * 100, "bad": [1] * 40 + [0] * 150 + [1] * 10})
        >>> sample = sk.Sample(loans, "bad")
        >>> binning = sk.fit_binning(sample, solver="exact")
        >>> binning.table("age")["bin"].tolist()
        ['(-inf, 40)', '[40, inf)']
        >>> binning.transform(pd.DataFrame({"age": [30, 50]}))["age"].round(3).tolist()
        [-0.693, 1.099]
        >>> binning.save("bins.json")
        >>> sk.Binning.load("bins.json") == binning
        True
    """

    binned: Mapping[str, BinnedVariable]
    skipped: Mapping[str, str] = field(default_factory=dict)
    override_log: tuple[Override, ...] = ()

    @property
    def variables(self) -> list[str]:
        """The names of the variables that have bins."""
        return list(self.binned)

    @property
    def derivations(self) -> dict[str, Derivation]:
        """The variables that are worked out from raw columns."""
        return {name: each.bins.derivation for name, each in self.binned.items() if each.bins.derivation}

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
        """A row for each variable, largest IV first: iv, ks, gini, bins, trend, strength, type, solver and note."""
        index = pd.Index(self.variables, name="variable")
        rows = [variable.summary() for variable in self.binned.values()]
        table = pd.DataFrame(rows, index=index, columns=_SUMMARY_COLUMNS)
        # As objects, so that the notes can still be translated.
        table["note"] = pd.Series([variable.note for variable in self.binned.values()], index=index, dtype=object)
        return table.sort_values("iv", ascending=False, kind="stable")

    def table(self, variable: str) -> pd.DataFrame:
        """One variable's bins as a table.

        Args:
            variable: The variable's name.

        Returns:
            A row for each bin: bin, count, goods, bads, bad_rate, woe, iv, ks and share. `smoothed` flags a bin
            that lacks goods or bads.
        """
        return self[variable].table()

    @property
    def findings(self) -> pd.DataFrame:
        """Broken trends, variables left in one bin, bins that are empty, pure or thin, and unexplained overrides."""
        return findings_table(finding for name in self.binned for finding in self.findings_on(name))

    def findings_on(self, variable: str, on_card: Characteristic | None = None) -> list[Finding]:
        """The findings on one variable.

        Args:
            variable: The variable's name.
            on_card: The variable in a card that has these bins, which says whose values are treated as unseen.

        Returns:
            Its rows of `findings`, as a list.
        """
        findings = self[variable].findings(on_card)
        if any(entry.variable == variable and not entry.reason.strip() for entry in self.override_log):
            message = say("bins.override_without_reason")
            findings.append(Finding("override_reason", variable, math.nan, math.nan, WARN, message))
        return findings

    @property
    def overrides(self) -> pd.DataFrame:
        """Every override in order, with its reason and the IV that it cost."""
        log = pd.DataFrame(map(asdict, self.override_log), columns=[column.name for column in fields(Override)])
        return log.assign(iv_cost=log["iv_before"] - log["iv_after"])

    def transform(
        self, frame: pd.DataFrame, variables: Sequence[str] | None = None, *, labels: bool = False
    ) -> pd.DataFrame:
        """Replace each value with the WoE of its bin. A value that development never saw gets 0, and a warning.

        A bin whose points were set by hand gets the WoE that the model is fitted on: 0, or the variable's lowest.

        Args:
            frame: Rows with a column for each variable, or for a derived one the raw columns that it is made from.
            variables: The variables to transform. By default all of them.
            labels: Give the label of each value's bin, as a category in the bins' order, and not its WoE.

        Returns:
            A column of WoE or labels for each variable, on the frame's index.
        """
        frame = as_pandas(frame)
        columns: dict[str, Any] = {}
        unseen = {}
        for requested in self.variables if variables is None else variables:
            variable = self[requested]
            name = variable.bins.variable
            bin_numbers = variable.bins.assign(variable.bins.values_in(frame))
            if labels:
                places, distinct = pd.factorize(pd.Series(variable.bins.labels))  # a level may be named "Missing"
                columns[name] = pd.Categorical.from_codes(places[bin_numbers], distinct)
            else:
                columns[name] = variable.model_woe[bin_numbers]
            is_empty = (variable.counts.rows == 0) & (np.array(variable.set_points) == "")
            if unseen_rows := int(is_empty[bin_numbers].sum()):
                unseen[name] = unseen_rows
        if unseen and not labels:
            where = ", ".join(f"{name!r} in {rows:,} of {len(frame):,} rows" for name, rows in unseen.items())
            warnings.warn(f"Values that development never saw got WoE 0: {where}.", ScorecardWarning, stacklevel=2)
        table = pd.DataFrame(columns, index=frame.index)
        table.attrs["unseen"] = unseen
        return table

    def override(
        self,
        sample: Sample,
        variable: str,
        *,
        cuts: Sequence[float] | None = None,
        groups: Sequence[Sequence[Any]] | None = None,
        origin: Origin | None = None,
        limits: Limits | None = None,
        merge: Mapping[Any, Any] | None = None,
        points: Mapping[Any, Points] | None = None,
        reason: str = "",
    ) -> "Binning":
        """Set one variable's bins by hand. No constraint is applied to cuts or groups.

        Args:
            sample: The sample that the binning was fitted on.
            variable: The variable's name.
            cuts: Where each numeric bin starts. New cuts, groups or limits undo earlier merges and set points.
            groups: The levels of each categorical bin. None in a group stands for missing.
            origin: "automatic" if the cuts or groups are still the search's, and "edited" if they began as the
                search's. The folds then credit them with no more than the search earns.
            limits: Bin the variable again by the exact solver, under these constraints on top of its own.
            merge: "missing" or a special code, mapped to a value in the bin that it joins:
                `{"missing": 35, -8: -9}`.
            points: "missing" or a special code, mapped to "neutral" (the points of WoE 0), "worst" (the variable's
                worst points) or "own".
            reason: Why, for the log and the pack.

        Returns:
            A new binning, with the change in its `overrides`.

        Examples:
            >>> sample = sk.simulated_sample(1000)
            >>> binning = sk.fit_binning(sample, variables=["age"], solver="exact")
            >>> binning = binning.override(sample, "age", cuts=[30, 50], reason="The policy's age bands")
            >>> binning.overrides.at[0, "after"]
            '(-inf, 30) | [30, 50) | [50, inf)'
        """
        check_sample(sample)
        sample = sample.with_derived(self.derivations)
        old = self[variable]
        name = old.bins.variable
        edit = BinEdit(
            variable=name, cuts=cuts, groups=groups, origin=origin, limits=limits, merge=merge, points=points
        )
        check_keys(name, edit)
        check_counted_on(old, sample)
        new = overridden(old, sample, edit)
        set_by_hand = [f"{label}: {to}" for label, to in zip(new.bins.labels, new.set_points, strict=True) if to]
        entry = Override(
            variable=name,
            reason=str(reason or ""),
            before=hand_made.describe(old.bins),
            after=hand_made.describe(new.bins),
            iv_before=old.iv,
            iv_after=new.iv,
            limits=", ".join(f"{limit}={value!r}" for limit, value in (limits or {}).items()),
            points="; ".join(set_by_hand),
        )
        return replace(self, binned={**self.binned, name: new}, override_log=(*self.override_log, entry))

    def fine_table(self, sample: Sample, variable: str) -> pd.DataFrame:
        """The classes that a variable's bins are made of.

        Args:
            sample: The sample to count them on.
            variable: The variable's name.

        Returns:
            A row for each fine class or level: label, `low` and `high` or `level`, bin (its number), rows, count,
            goods, bads, share, bad_rate and woe. Missing values and codes that have rows follow, named in `special`.

        Examples:
            >>> sample = sk.simulated_sample(1000)
            >>> binning = sk.fit_binning(sample, variables=["age"], solver="exact")
            >>> int(binning.fine_table(sample, "age")["rows"].sum()) == sample.rows
            True
        """
        check_sample(sample)
        return fine_table(self[variable], sample.with_derived(self.derivations))

    def recount(self, sample: Sample) -> "Binning":
        """Count the same bins on another sample.

        Args:
            sample: A sample that has every binned variable.

        Returns:
            A new binning, with that sample's counts and WoE.
        """
        check_sample(sample)
        sample = sample.with_derived(self.derivations)
        all_counts = count_all(sample, [variable.bins for variable in self.binned.values()])
        binned = {
            name: replace(variable, counts=counts, rows_per_customer=sample.rows / sample.customers)
            for (name, variable), counts in zip(self.binned.items(), all_counts, strict=True)
        }
        return replace(self, binned=binned)

    def period_table(self, sample: Sample, variable: str) -> pd.DataFrame:
        """One variable's bins in each month, quarter or year: the finest that gives about 20 periods or fewer.

        Args:
            sample: Any sample that has the variable and a date column.
            variable: The variable's name.

        Returns:
            A row for each period and each bin of `table`: period, bin (its number), rows, count, bads and bad_rate.
            Rows without a date come last, as "No date".

        Examples:
            >>> sample = sk.simulated_sample(1000)
            >>> binning = sk.fit_binning(sample, variables=["age"], solver="exact")
            >>> int(binning.period_table(sample, "age")["rows"].sum()) == sample.rows
            True
        """
        check_sample(sample)
        return period_table(sample.with_derived(self.derivations), self[variable])

    def to_dict(self) -> dict[str, Any]:
        """The binning as plain data, as `save` writes it."""
        return {
            "variables": [variable.to_dict() for variable in self.binned.values()],
            "skipped": dict(self.skipped),
            "overrides": [asdict(entry) for entry in self.override_log],
        }

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the bins, their counts and the overrides as JSON.

        Args:
            path: The file to write.
            overwrite: Whether a file that is already there may be replaced.
        """
        save_json(path, "binning", FORMAT_VERSION, self.to_dict(), overwrite)

    @classmethod
    def load(cls, path: FilePath) -> "Binning":
        """Read a binning that `save` wrote, in this release or an earlier one.

        Args:
            path: The file to read.

        Returns:
            The binning as it was saved.
        """
        return cls.from_dict(load_json(path, "binning", FORMAT_VERSION))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Binning":
        """The binning that `to_dict` described."""
        binned = {variable["variable"]: BinnedVariable.from_dict(variable) for variable in stored["variables"]}
        return cls(binned, stored["skipped"], tuple(Override(**entry) for entry in stored["overrides"]))

    def _repr_html_(self) -> str:
        return as_html(f"Binning of {len(self.binned):,} variables", self.summary)

    def __repr__(self) -> str:
        return f"Binning of {len(self.binned):,} variables\n{self.summary[_PRINTED_COLUMNS].round(4)}"


def check_counted_on(variable: BinnedVariable, sample: Sample) -> None:
    """Refuse to mix the counts of two samples in one binning or one card."""
    if not variable.counts.total.close_to(sample.totals):
        total = variable.counts.total
        raise ScorecardError(
            f"{variable.bins.variable!r} was binned on {total.rows:,.0f} rows with {total.bad_rows:,.0f} bads, "
            f"and this sample has {sample.rows:,} with {sample.bads:,}, or other weights. Pass the sample that the "
            "binning was fitted on, or count the same bins on this one with binning.recount(sample)."
        )


def counted_on_known(binning: Binning, known: Sample) -> Binning:
    """The same bins with the counts of `known_outcomes`. Inferred outcomes only echo the first card."""
    return binning.recount(known) if known.history.inference else binning
