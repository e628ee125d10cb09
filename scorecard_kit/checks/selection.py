"""The bins of the variables in use, and the candidates that a reader would not expect to be missing."""

import math
from collections.abc import Iterator, Sequence

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.business_logic import p_value_of_broken_trend, trend_name
from scorecard_kit.checks.check import check
from scorecard_kit.checks.evidence import SelectionRecord, ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import INCONCLUSIVE, WARN, Finding, not_tested
from scorecard_kit.core.wording import joined, key_of, say
from scorecard_kit.data.samples import DEVELOPMENT


@check()
def left_out_as_giveaways(selection: SelectionRecord) -> Iterator[Finding]:
    for finding in selection.given_away:
        yield finding._replace(status=WARN, message=joined([finding.message, say("findings.was_left_out")]))


@check()
def bins(
    binning: Binning, variables: Sequence[str], policy: Policy, review: ShortlistFigures | None = None
) -> Iterator[Finding]:
    """Outside a review, an override is examined even if its variable did not reach the card."""
    overridden = [] if review else [entry.variable for entry in binning.override_log]
    for name in dict.fromkeys([*variables, *overridden]):
        for finding in binning.findings_on(name):
            level = policy["significance"] / max(len(variables), 1)
            if finding.check == "trend" and p_value_of_broken_trend(binning[name]) >= level:
                doubt = joined([finding.message, say("variables.within_chance")])
                yield finding._replace(sample=DEVELOPMENT, status=INCONCLUSIVE, message=doubt)
            else:
                yield finding._replace(sample=DEVELOPMENT)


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
