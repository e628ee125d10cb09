"""Is a variable too strong to have been known before the outcome?"""

from collections.abc import Iterator, Sequence

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.check import check
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.counts import information_values
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding
from scorecard_kit.core.wording import joined, say


def _source_of_strength(variable: BinnedVariable) -> str:
    """A sentence on the bin that gives much of the IV, if one stands out."""
    by_bin = information_values(variable.counts)
    largest = int(np.argmax(by_bin))
    is_one_of_two = variable.shown.sum() < 3 and largest < variable.bins.regular
    if by_bin[largest] < 0.45 * by_bin.sum() or is_one_of_two:
        return ""
    return say("findings.source_of_iv", bin=variable.bins.labels[largest], bad_rate=variable.counts.bad_rate[largest])


def leaks(binning: Binning, names: Sequence[str], policy: Policy) -> dict[str, str]:
    """The variables that are too strong, each with the evidence."""
    limits = policy["leakage"]
    evidence: dict[str, str] = {}
    for name in names:
        summary = binning[name].summary()
        if summary["gini"] >= limits["gini"] or summary["iv"] >= limits["iv"]:
            strength = say("findings.too_strong", gini=summary["gini"], iv=summary["iv"])
            evidence[name] = joined([strength, _source_of_strength(binning[name])])
    return evidence


@check()
def leakage(
    binning: Binning,
    candidates: Sequence[str],
    variables: Sequence[str],
    policy: Policy,
    review: ShortlistFigures | None = None,
) -> Iterator[Finding]:
    """A review judges its shortlist, and the other workflows every candidate that has bins."""
    screened = variables if review else [name for name in candidates if name in binning]
    limits, leaking = policy["leakage"], leaks(binning, screened, policy)
    for name, evidence in leaking.items():
        value, limit, unit = binning[name].iv, limits["iv"], "IV"
        if value < limit:
            value, limit, unit = binning[name].summary()["gini"], limits["gini"], "Gini"
        if name in variables:
            message = joined([evidence, say("findings.in_use_all_the_same")])
            yield Finding("leakage", name, value, limit, FAIL, message, unit=unit)
        else:
            yield Finding(
                "leakage", name, value, limit, WARN, joined([evidence, say("findings.was_left_out")]), unit=unit
            )
    for name in variables:
        variable = binning[name]
        if name not in leaking and variable.iv > limits["suspicious_iv"]:
            strength = say("findings.very_strong", iv=variable.iv)
            message = joined([strength, _source_of_strength(variable), say("findings.confirm_known")])
            yield Finding("suspicious_iv", name, variable.iv, limits["suspicious_iv"], WARN, message)
    if screened and not leaking:
        largest = max(binning[name].iv for name in screened)
        yield Finding("leakage", "", largest, limits["iv"], PASS, say("findings.no_leaks"))
