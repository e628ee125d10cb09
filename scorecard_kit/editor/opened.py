"""The model as the editor opened it: its candidates, their automatic bins, and what was already set by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorecard_kit.binning.binning import Binning, Override
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.samples import Samples
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.draft import Decision, Draft
from scorecard_kit.workflows.declared import declared_candidates
from scorecard_kit.workflows.recipe import Recipe
from scorecard_kit.workflows.settings import Settings


class Opened:
    """A recipe, read for editing.

    Attributes:
        automatic: The bins before any override, of each variable that may be shown. Ids, free text and protected
            columns are not among them.
        in_workbook: The variables whose bins a workbook sets.
    """

    def __init__(self, recipe: Recipe, in_workbook: Sequence[str] = ()) -> None:
        self.recipe = recipe
        self.sample = recipe.sample.with_derived(recipe.binning.derivations) if recipe.binning else recipe.sample
        self.hold_outs = list(Samples(self.sample, recipe.test, recipe.out_of_time).hold_outs)
        self.columns = list(dict.fromkeys([*self.sample.columns, *self.sample.variables]))
        self.in_workbook = {self._spelt(name) for name in in_workbook}
        options = recipe.settings.options
        self.overrides: dict[str, list[Mapping[str, Any]]] = {}
        for override in options["overrides"]:
            self.overrides.setdefault(self._spelt(override["variable"]), []).append(override)
        self.decisions: dict[str, Decision] = {self._spelt(name): "force_in" for name in options["force_in"]}
        self.decisions |= {self._spelt(name): "drop" for name in options["drop"]}
        self.automatic = self._automatic_bins()
        if not self.automatic.variables:
            raise ScorecardError("No column can be binned, so there is nothing to edit. Supply other columns.")
        self._edited: dict[str, Binning] = {}

    def _spelt(self, name: str) -> str:
        return match_name(name, self.columns, "the sample")

    def _automatic_bins(self) -> Binning:
        sample, settings, supplied = self.sample, self.recipe.settings, self.recipe.binning
        profile = sample.cached("profile", lambda: profile_columns(sample))
        funnel = declared_candidates(sample, Settings.from_options(settings.given | {"drop": {}}))
        usable = [name for name in funnel.remaining if name in funnel.forced or not profile.at[name, "unusable"]]
        if supplied is not None:
            return replace(supplied, binned={name: supplied[name] for name in usable if name in supplied})
        options = settings.pick("solver", "constraints") | settings.limits
        return fit_binning(sample, variables=usable, expected=settings.directions, **options)

    def edits_of(self, draft: Draft, variable: str) -> list[Mapping[str, Any]]:
        if variable not in draft.bins:
            return self.overrides.get(variable, [])
        edit = draft.bins[variable]
        return [edit] if edit else []

    def decision_on(self, draft: Draft, variable: str) -> Decision:
        return draft.decisions.get(variable, self.decisions.get(variable, ""))

    def binning_of(self, draft: Draft, variable: str) -> Binning:
        """The variable's bins as they would enter the card. Other variables are automatic in it."""
        edits = self.edits_of(draft, variable)
        key = repr(edits)
        if key not in self._edited:
            binning = self.automatic
            for edit in edits:
                binning = binning.override(self.sample, **edit)
            self._edited[key] = binning
        return self._edited[key]

    def override_reasons(self, variable: str) -> list[str]:
        reasons = [str(override.get("reason") or "").strip() for override in self.overrides.get(variable, [])]
        return [reason for reason in dict.fromkeys(reasons) if reason]

    def decision_reason(self, variable: str) -> str:
        decision = self.decisions.get(variable)
        reasons = self.recipe.settings.given.get(decision) if decision else None
        if not isinstance(reasons, Mapping):
            return ""
        return next(str(reason) for name, reason in reasons.items() if self._spelt(name) == variable)

    def supplied_edits(self, variable: str) -> list[Override]:
        """Those made to a supplied binning before `develop` had it. The editor cannot take them back."""
        return [entry for entry in self.automatic.override_log if entry.variable == variable]

    def is_by_hand(self, draft: Draft, variable: str) -> bool:
        return bool(self.edits_of(draft, variable) or self.supplied_edits(variable))

    def recipe_with(self, changes: Changes) -> Recipe:
        return replace(self.recipe, settings=Settings.from_options(changes.applied_to(self.recipe.settings.given)))
