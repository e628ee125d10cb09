"""The part of `develop` that ends in the model. A refit keeps it if nothing that it read has changed."""

import copy
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import Finding
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.undeclared_weights import check_no_undeclared_weight
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.build_design import forget_fits
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.selection import Selection
from scorecard_kit.workflows.card_bins import bin_candidates, folds_of_selection, solved_for_card
from scorecard_kit.workflows.chain import level_to_stay, select
from scorecard_kit.workflows.declared import declared_candidates
from scorecard_kit.workflows.discovering import Fitted, with_discoveries
from scorecard_kit.workflows.final_fit import final_fit
from scorecard_kit.workflows.leaks import drop_leaks
from scorecard_kit.workflows.settings import Settings


class _NotedOptions(Mapping[str, Any]):
    """Options that note which of them are read, so that no list of those has to be kept up by hand."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self.read: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        self.read[name] = copy.deepcopy(self._options[name])
        return self._options[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._options)

    def __len__(self) -> int:
        return len(self._options)


@dataclass(frozen=True, eq=False)
class Modelling:
    """The model and the way to it, on the development sample alone.

    Attributes:
        candidates: The variables that were left after the binning.
        given_away: A finding for each variable that left because it gave the outcome away for some rows.
        options_read, limits, policy, supplied_bins: All that it depends on, besides the sample.
    """

    fitted: Fitted
    profile: pd.DataFrame
    candidates: list[str]
    given_away: list[Finding]
    selections: dict[str, Selection]
    discovery: Discovery | None
    options_read: Mapping[str, Any]
    limits: Mapping[str, Any]
    policy: Policy
    supplied_bins: Binning | None

    def holds_for(self, supplied_bins: Binning | None, settings: Settings, policy: Policy) -> bool:
        """Whether `build_model` would give the same again, on the same sample."""
        same_options = settings.pick(*self.options_read) == self.options_read and settings.limits == self.limits
        # Two mappings are equal in any order, but the card's variables follow this one.
        same_order = list(settings.options["force_in"]) == list(self.options_read["force_in"])
        return same_options and same_order and policy == self.policy and supplied_bins is self.supplied_bins


def build_model(
    sample: Sample, supplied_bins: Binning | None, settings: Settings, policy: Policy, screened: Collection[str] = ()
) -> Modelling:
    """Check the data, bin, select, fit, and search if asked to.

    Supplied bins stay as they are, except that the chosen solver bins those of `screened` that reach the card.
    """
    noted = _NotedOptions(settings.options)
    settings = copy.copy(settings)
    settings.options = cast(DevelopOptions, noted)
    known = known_outcomes(sample)
    forget_fits(sample)
    forget_fits(known)

    funnel = declared_candidates(sample, settings)
    if folds := folds_of_selection(sample, settings):
        sample.ask_ahead(sample.fold_search(folds.count, folds.seed).request)
    profile = sample.cached("profile", lambda: profile_columns(sample)).copy()
    check_no_undeclared_weight(sample, profile, funnel.forced)
    funnel.drop("data checks", {str(name): reason for name, reason in profile["unusable"].items() if reason})
    binning = bin_candidates(sample, supplied_bins, funnel, settings)
    candidates = list(funnel.remaining)
    known_bins = counted_on_known(binning, known)
    given_away = drop_leaks(known, known_bins, funnel, policy, candidates)
    selections = select(known, known_bins, funnel, settings)
    if unsolved := [name for name in funnel.remaining if supplied_bins is None or name in screened]:
        binning = solved_for_card(binning, sample, unsolved, settings)
    fitted = Fitted(*final_fit(sample, binning, funnel, settings, level_to_stay(selections, settings)), funnel)
    discovery = None
    if settings.options["discover"]:
        fitted, discovery = with_discoveries(fitted, binning, selections, settings, policy, supplied_bins is not None)
    return Modelling(
        fitted=fitted,
        profile=profile,
        candidates=candidates,
        given_away=given_away,
        selections=selections,
        discovery=discovery,
        options_read=noted.read,
        limits=settings.limits,
        policy=copy.deepcopy(policy),
        supplied_bins=supplied_bins,
    )
