"""The bins of the variables in use, and the candidates that a reader would not expect to be missing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import as_searched
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.checks.business_logic import p_value_of_broken_trend, trend_name
from scorecard_kit.checks.check import check
from scorecard_kit.checks.evidence import SelectionRecord, ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.findings import INCONCLUSIVE, WARN, Finding, not_tested
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.wording import joined, key_of, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import information_value


@check()
def left_out_as_giveaways(selection: SelectionRecord) -> Iterator[Finding]:
    for finding in selection.given_away:
        yield finding._replace(status=WARN, message=joined([finding.message, say("findings.was_left_out")]))


@check()
def bins(
    binning: Binning,
    variables: Sequence[str],
    policy: Policy,
    review: ShortlistFigures | None = None,
    card: Scorecard | None = None,
) -> Iterator[Finding]:
    """Outside a review, an override is examined even if its variable did not reach the card."""
    overridden = [] if review else [entry.variable for entry in binning.override_log]
    for name in dict.fromkeys([*variables, *overridden]):
        for finding in binning.findings_on(name, card.characteristics.get(name) if card else None):
            level = policy["significance"] / max(len(variables), 1)
            if finding.check == "trend" and p_value_of_broken_trend(binning[name]) >= level:
                doubt = joined([finding.message, say("variables.within_chance")])
                yield finding._replace(sample=DEVELOPMENT, status=INCONCLUSIVE, message=doubt)
            else:
                yield finding._replace(sample=DEVELOPMENT)


@check()
def hand_bins_without_power(
    development: Sample,
    binning: Binning,
    model: Model,
    policy: Policy,
    folds: Folds | None = None,
    review: ShortlistFigures | None = None,
) -> Iterator[Finding]:
    """Bins that were chosen with the outcome in view can make noise look strong. The search in the folds cannot."""
    if review:  # it holds each variable against shuffled targets instead
        return
    overridden, limit = {entry.variable for entry in binning.override_log}, policy["model"]["max_p_value"]
    for name in model.variables:
        if name not in overridden or not (binning[name].solver == BY_HAND or binning[name].edited_from_search):
            continue
        try:
            p_value = _p_value_of_search(development, binning[name], folds or Folds())
        except ScorecardError as error:
            yield not_tested("hand_bins_power", str(error), name)
            continue
        if p_value > limit:
            message = say("bins.no_power_when_automatic", p_value=p_value)
            yield Finding("hand_bins_power", name, p_value, limit, WARN, message, DEVELOPMENT)


def _p_value_of_search(sample: Sample, variable: BinnedVariable, folds: Folds) -> float:
    name, unmerged = variable.bins.variable, replace(variable.bins, missing_and_special_bins=())
    automatic = Binning({name: replace(as_searched(variable), bins=unmerged, hand_points=())}).recount(sample)
    run = information_value(sample, automatic, variables=[name], folds=folds.count, seed=folds.seed)
    return float(run.table["p_value"].fillna(1.0).iloc[0])


@check()
def unexpected_exits(selection: SelectionRecord) -> Iterator[Finding]:
    for name, leaving in selection.exits.items():
        if key_of(leaving.reason) == "selection.separation":
            message = joined([leaving.reason, say("findings.separating_left_out")])
            yield Finding("separation", name, math.nan, math.nan, WARN, message, DEVELOPMENT)
        elif name in selection.expected and leaving.stage == "binning":
            expectation = say("findings.expected_and_left_out", expected=trend_name(selection.expected[name]))
            yield Finding(
                "direction", name, math.nan, math.nan, WARN, joined([expectation, leaving.reason]), DEVELOPMENT
            )
    if selection.backward_was_skipped:
        yield not_tested("backward", say("findings.no_backward"))
