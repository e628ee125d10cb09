"""Is a variable too strong to have been known before the outcome?"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import chndtr

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.chance import judged_beyond_chance
from scorecard_kit.checks.check import check
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.leakage import giveaway_finding, is_too_strong
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.counts import information_values
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, PASS, WARN, Finding
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT


def iv_by_chance(sample: Sample) -> float:
    """The IV that chance gives for each degree of freedom: IV divided by it is about chi-square."""
    total = sample.totals
    by_rows = total.bad_squares / total.bads**2 + total.good_squares / total.goods**2
    return float(by_rows * sample.rows / sample.customers)


def _source_of_strength(variable: BinnedVariable) -> str:
    """A sentence on the bin that gives much of the IV, if one stands out."""
    by_bin = information_values(variable.counts)
    largest = int(np.argmax(by_bin))
    is_one_of_two = variable.shown.sum() < 3 and largest < variable.bins.regular
    if by_bin[largest] < 0.45 * by_bin.sum() or is_one_of_two:
        return ""
    named = named_bins(variable.bins, [largest])
    return say("findings.source_of_iv", bin=named, bad_rate=variable.counts.bad_rate[largest])


def leaks(binning: Binning, names: Sequence[str], policy: Policy) -> dict[str, str]:
    """The variables that are too strong, each with the evidence."""
    evidence: dict[str, str] = {}
    for name in names:
        if is_too_strong(binning[name], policy):
            summary = binning[name].summary()
            strength = say("findings.too_strong", gini=summary["gini"], iv=summary["iv"])
            evidence[name] = joined([strength, _source_of_strength(binning[name])])
    return evidence


@check()
def leakage(
    development: Sample,
    binning: Binning,
    candidates: Sequence[str],
    variables: Sequence[str],
    policy: Policy,
    review: ShortlistFigures | None = None,
) -> Iterator[Finding]:
    """A review judges its shortlist, and the other workflows every candidate that has bins."""
    binning = counted_on_known(binning, development)
    screened = variables if review else [name for name in candidates if name in binning]
    limits, leaking = policy["leakage"], leaks(binning, screened, policy)
    for name, evidence in leaking.items():
        value, limit, unit = binning[name].iv, limits["iv"], "IV"
        if value < limit:
            value, limit, unit = binning[name].summary()["gini"], limits["gini"], "Gini"
        if name in variables:
            message = joined([evidence, say("findings.in_use_all_the_same")])
            yield Finding("leakage", name, value, limit, FAIL, message, DEVELOPMENT, unit=unit)
        else:
            message = joined([evidence, say("findings.was_left_out")])
            yield Finding("leakage", name, value, limit, WARN, message, DEVELOPMENT, unit=unit)

    strong = [name for name in variables if name not in leaking and binning[name].iv > limits["suspicious_iv"]]
    for name in strong:
        yield _suspicious_iv(binning[name], development, limits["suspicious_iv"], policy["significance"] / len(strong))

    partial_leaks = (giveaway_finding(binning[name], policy, development).status == FAIL for name in screened)
    if screened and not leaking and not any(partial_leaks):
        largest = max(binning[name].iv for name in screened)
        yield Finding("leakage", "", largest, limits["iv"], PASS, say("findings.no_leaks"), DEVELOPMENT)


def _suspicious_iv(variable: BinnedVariable, sample: Sample, limit: float, level: float) -> Finding:
    unit, degrees_of_freedom = iv_by_chance(sample), max(int((variable.counts.rows > 0).sum()) - 1, 1)
    p_value = 1 - float(chndtr(variable.iv / unit, degrees_of_freedom, limit / unit))
    _, status = judged_beyond_chance(variable.iv, limit, math.inf, p_value, level)
    sentences = [say("findings.very_strong", iv=variable.iv), _source_of_strength(variable)]
    if status == INCONCLUSIVE:
        sentences.append(say("variables.iv_within_chance", limit=limit))
    message = joined([*sentences, say("findings.confirm_known")])
    return Finding("suspicious_iv", variable.bins.variable, variable.iv, limit, status, message, DEVELOPMENT)
