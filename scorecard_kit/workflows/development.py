"""What `develop` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.edit import BinEdit, with_earlier_reasons
from scorecard_kit.binning.overriding import check_no_bin_emptied
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import findings_in_brief, open_or_inconclusive
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.samples import Samples
from scorecard_kit.discovery.boosting import against_boosting
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.workflows.fairness_result import Fairness
from scorecard_kit.workflows.measuring import without_inferred_outcomes
from scorecard_kit.workflows.outputs import Report, Reported
from scorecard_kit.workflows.pack_outcomes import OutcomeResult, checked_outcomes, with_bad_definition
from scorecard_kit.workflows.recipe import Recipe
from scorecard_kit.workflows.searching import usable_variables
from scorecard_kit.workflows.settings import Settings
from scorecard_kit.workflows.strategy import Strategy
from scorecard_kit.workflows.validation import Validation


@dataclass(frozen=True, repr=False, eq=False)
class Development(Reported):
    """A scorecard with everything that led to it.

    Attributes:
        scorecard, model, binning: The card, the regression that it was scaled from, and every candidate's bins.
        validation: The card's figures on each of the `samples`.
        selections: Each screen and stepwise run, by method, in the order run.
        findings: Every check, worst first.
        funnel: Every column with its power, the stage at which it left, and why.
        profile: Every candidate's type, missing and special shares, and range.
        overlap: The customers and rows that each hold-out shares with development.
        settings, policy: Every option and threshold used, the defaults included.
        correlation: Between the WoE of the card's variables.
        binning_supplied: Whether the bins were given to `develop`, or fitted by it.
        known_validation, inferred_bad_rates: After reject inference: the card on known outcomes alone, and known
            against inferred bad rates by score band.
        strategy: With `margin` and `lgd`, the profit at each cut-off, on the last hold-out if there is one.
        fairness: With a cut-off and protected columns, what `fairness` gives on the first hold-out.
        discovery: With `discover`, what the search tried, found and kept. Its `table` is as that of `suggest`.

    Examples:
        >>> result = sk.develop(sk.simulated_sample(1000), variables=["utilisation"], solver="exact")
        >>> result.scorecard.variables
        ['utilisation']
    """

    binning: Binning
    selections: Mapping[str, Selection]
    model: Model
    scorecard: Scorecard
    validation: Validation
    findings: pd.DataFrame
    funnel: pd.DataFrame
    samples: Samples
    profile: pd.DataFrame
    overlap: pd.DataFrame
    settings: Mapping[str, Any]
    policy: Policy
    correlation: pd.DataFrame
    binning_supplied: bool
    _recipe: Recipe
    known_validation: Measurements | None
    inferred_bad_rates: pd.DataFrame | None
    strategy: Strategy | None = None
    discovery: Discovery | None = None
    fairness: Fairness | None = None

    @property
    def usable_variables(self) -> list[str]:
        """The candidates that a better model could use: none that is protected, leaks or was ruled out."""
        stages = {str(name): stage for name, stage in self.funnel["stage"].items()}
        return usable_variables(self.model, stages, self.selections, Settings.from_options(self.settings), self.policy)

    @cached_property
    def benchmark(self) -> pd.DataFrame | None:
        """By hold-out, DeLong's test of the card against gradient boosting. None without `discover` or `benchmark`.

        The boosting is fitted when this is first read, as it is for the pack.
        """
        if not (self.settings["discover"] or self.settings["benchmark"]):
            return None
        bins = [self.binning[name].bins for name in self.usable_variables]
        known = without_inferred_outcomes(self.samples)
        return against_boosting(self.scorecard, known, bins, self.settings["seed"])

    def refit(self, **changes: Any) -> "Development":
        """Develop again with some options changed. What does not depend on them is not computed again.

        Args:
            **changes: Any keyword of `develop`, such as `policy` or `test`, but not the development sample. Each
                replaces its earlier value. Only `drop` adds to it, and there None for a reason takes a variable back.

        Returns:
            What `develop` gives with all the options together. This result stays as it is.

        Examples:
            >>> first = sk.develop(sk.simulated_sample(1500), variables=["utilisation", "age"], solver="exact")
            >>> first.refit(drop={"age": "Against policy"}).scorecard.variables
            ['utilisation']
        """
        from scorecard_kit.workflows.develop import follow  # which imports this module

        return follow(self._recipe.changed(changes))

    def edited(self, *edits: BinEdit) -> "Development":
        """Develop again with these edits, each in place of its variable's earlier overrides.

        The reasons of those overrides are kept before the new one, if something of them stays.

        Args:
            *edits: From `bin_edits`, or written out. Of several for one variable, the last holds.

        Returns:
            What `develop` gives with the new `overrides`. This result stays as it is.

        Examples:
            >>> first = sk.develop(sk.simulated_sample(1500), variables=["utilisation", "age"], solver="exact")
            >>> second = first.edited(sk.bin_edits.rebin(first.binning, "age", max_bins=2, reason="Simpler"))
            >>> second.binning["age"].bins.regular
            2
        """

        def variable_of(edit: BinEdit) -> str:
            return self.samples.development.candidates([edit["variable"]])[0]

        new = {variable_of(edit): edit for edit in Settings(overrides=list(edits)).options["overrides"]}
        earlier = self._recipe.settings.options["overrides"]
        for name, edit in new.items():
            if edit.get("origin") and (cuts := edit.get("cuts")) is not None and name in self.binning:
                check_no_bin_emptied(self.binning[name].bins, cuts, self.samples.development)
            new[name] = with_earlier_reasons(edit, [each for each in earlier if variable_of(each) == name])
        kept = [edit for edit in earlier if variable_of(edit) not in new]
        return self.refit(overrides=[*kept, *new.values()])

    def to_excel(
        self,
        path: FilePath,
        *,
        template: FilePath | None = None,
        overwrite: bool = False,
        outcomes: OutcomeResult | Sequence[OutcomeResult] = (),
        **about: Unpack[AboutOptions],
    ) -> None:
        """Write the model-development pack. The file appears whole or not at all.

        Args:
            path: Ends in .xlsx.
            template: A TOML file that changes keys of templates/pack.toml, or "committee" for the committee paper.
            overwrite: Replace the file even if it is read-only, is not ours, or has additions that would be lost.
                Responses and sign-offs in an earlier pack are carried over either way.
            outcomes: Results of `sk.outcomes`, for an Outcome sheet. The sample's bad flag also fills `bad_definition`.
            about: The analyst's own text, by the names in `About`: `name=`, `purpose=`, `owner=`...

        Examples:
            >>> result = sk.develop(sk.simulated_sample(1000), variables=["utilisation"], solver="exact")
            >>> result.to_excel("pack.xlsx", name="Personal loans", owner="Credit risk")
            >>> pd.ExcelFile("pack.xlsx").sheet_names[:3]
            ['Cover', 'Summary', 'Findings']
        """
        self._report(about, outcomes).to_excel(path, template, overwrite)

    def to_word(
        self,
        path: FilePath,
        *,
        template: FilePath | None = None,
        styles: FilePath | None = None,
        overwrite: bool = False,
        outcomes: OutcomeResult | Sequence[OutcomeResult] = (),
        **about: Unpack[AboutOptions],
    ) -> None:
        """Write the pack as a Word document, without the Calculator. The file appears whole or not at all.

        Args:
            path: Ends in .docx.
            styles: Your own .docx or .dotx file, whose styles, page set-up, headers and footers are used.
            overwrite: Replace the file even if it is read-only, is not ours, or has been edited. Nothing is carried
                over from it.
            template, outcomes, about: As in `to_excel`.

        Examples:
            >>> result = sk.develop(sk.simulated_sample(1000), variables=["utilisation"], solver="exact")
            >>> result.to_word("paper.docx", template="committee", name="Personal loans")
        """
        self._report(about, outcomes).to_word(path, template, styles, overwrite)

    def _report(self, about: AboutOptions, outcomes: OutcomeResult | Sequence[OutcomeResult] = ()) -> Report:
        sample, shown = self.samples.first, checked_outcomes(outcomes)
        text = with_bad_definition(About.from_options(about, sample.columns), shown, sample)
        return Report("pack", self, text, shown)

    def _variable_table(self) -> str:
        by_variable = self.scorecard.points.groupby("variable", sort=False)["points"]
        points = by_variable.agg(fewest_points="min", most_points="max").loc[self.scorecard.variables]
        table = self.funnel.loc[points.index, ["bins", "iv", "trend"]].astype({"bins": int}).round(3).join(points)
        return table.to_string(index_names=False)

    def _heading(self) -> str:
        variables = self.scorecard.variables
        candidates = len(self.profile) + (len(self.discovery.taken) if self.discovery else 0)
        return f"Scorecard on {len(variables)} of {candidates:,} candidates: {', '.join(variables)}"

    def _repr_html_(self) -> str:
        performance = self.validation.performance[["rows", "bad_rate", "mean_pd", "gini", "ks", "psi"]]
        return as_html(self._heading(), performance, "Open findings", open_or_inconclusive(self.findings))

    def __repr__(self) -> str:
        performance = self.validation.performance[["rows", "bad_rate", "gini", "ks", "psi"]].round(4)
        parts = [
            self._heading(),
            performance.to_string(index_names=False),
            self._variable_table(),
            f"Shrinkage of the log-odds: {self.model.shrinkage:.3f}",
            *(self.strategy.answer if self.strategy else ()),
            findings_in_brief(self.findings),
        ]
        return "\n\n".join(parts)
