"""Do a variable's distribution and its order of risk hold on other samples and over time?

A large sample is checked on its draw.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.keep_order import order_findings
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.chance import FAILURE_MARGIN
from scorecard_kit.checks.check import check, on_sample
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.psi import psi_finding
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.dates import period_unit, periods
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import say
from scorecard_kit.data.effective_size import Repeats, customer_inflation
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.selection import stability

_LEAST_EXPECTED = 5  # bads, and goods, in each of two bins before their order is tested


class _Rows(NamedTuple):
    """A hold-out or a period: its counts by bin, and their inflation by repeated customers."""

    counts: Counts
    inflation: float


class _Reversal(NamedTuple):
    """A test that the order of risk is the opposite of development's: of the whole WoE, or of two bins."""

    z: float = 0.0
    where: str = ""
    safer_bin: int = 0
    riskier_bin: int = 0


@check(all_passed=say("findings.no_period_shifts"))
def period_psi(samples: Samples, binning: Binning, joint_variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    level = policy["significance"] / max(len(joint_variables), 1)  # the p-values allow for the periods already
    run = stability(samples.development.drawn(), binning, variables=joint_variables, max_p_value=level)
    for name, worst in rows_by_name(run.table).items():
        if math.isnan(worst["statistic"]):
            yield not_tested("period_psi", say("findings.no_periods"), name)
        else:
            where = say("findings.against_earliest_periods", period=worst["where"])
            yield psi_finding("period_psi", name, worst["statistic"], worst["p_value"], level, where, policy)


@check()
def shortlist_psi(review: ShortlistFigures, joint_variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    """A review has a finding for each listed variable, in its model or not."""
    if not review.hold_out_drift:
        yield from (not_tested("variable_psi", say("findings.no_hold_out"), name) for name in joint_variables)
    for hold_out, run in review.hold_out_drift.items():
        for name, shift in rows_by_name(run.table).items():
            if math.isnan(shift["statistic"]):
                yield not_tested("variable_psi", shift["reason"], name)
            else:
                level = policy["significance"] / len(review.hold_out_drift) / len(joint_variables)
                where = on_sample(hold_out)
                finding = psi_finding("variable_psi", name, shift["statistic"], shift["p_value"], level, where, policy)
                yield finding._replace(sample=hold_out)


@check(all_passed=say("findings.no_reversals_on_hold_outs"))
def woe_order(samples: Samples, binning: Binning, joint_variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    for name in joint_variables:
        variable = binning[name]
        compared: dict[str, _Rows] = {
            on_sample(label): _Rows(count_bins(sample.drawn(), variable.bins), customer_inflation(sample.drawn()))
            for label, sample in samples.hold_outs.items()
        }
        if compared:
            yield _reversal_finding("woe_order", variable, compared, policy["significance"] / len(joint_variables))
        else:
            yield not_tested("woe_order", say("findings.no_hold_out"), name)


@check(all_passed=say("findings.no_reversals_in_periods"))
def woe_order_period(
    samples: Samples, binning: Binning, joint_variables: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    for name in joint_variables:
        by_period = _counts_by_period(samples, binning[name])
        if len(by_period) > 1:
            level = policy["significance"] / len(joint_variables)
            yield _reversal_finding("woe_order_period", binning[name], by_period, level)
        else:
            yield not_tested("woe_order_period", say("findings.no_periods"), name)


@check(all_passed=say("bins.order_kept"))
def keep_order(samples: Samples, binning: Binning, variables: Sequence[str]) -> Iterator[Finding]:
    """The solver meets the constraint, but bins that were set by hand or fitted on other rows may not."""
    for name in variables:
        if name in binning:
            for finding in order_findings(samples.development, binning[name]):
                yield finding._replace(sample=DEVELOPMENT)


def _counts_by_period(samples: Samples, variable: BinnedVariable) -> dict[str, _Rows]:
    """Over all the samples that have dates. The keys are phrases, such as "in 2024-03"."""
    batches = [sample.drawn().in_memory() for sample in samples.values()]
    dated = [(batch, batch.date) for batch in batches if batch.date is not None]
    if not dated:
        return {}
    unit, bin_count = period_unit(np.concatenate([dates for _, dates in dated])), len(variable.bins)
    parts, repeats = defaultdict(list), defaultdict(list)
    for batch, dates in dated:
        period, labels = periods(dates, unit)
        cells = period * bin_count + variable.bins.assign(batch.column(variable.bins.variable))
        counts = Counts.tally(cells, len(labels) * bin_count, batch.bad, batch.weight)
        for place, label in enumerate(labels[:-1]):  # the last is that of the rows without a date
            parts[label].append(counts[place * bin_count : (place + 1) * bin_count])
            repeats[label].append(Repeats(1, 1) if batch.customer is None else Repeats.of(batch, period == place))
    return {
        say("findings.in_period", period=label): _Rows(
            Counts.add(parts[label]), max(each.inflation for each in repeats[label])
        )
        for label in sorted(parts)
    }


def _reversal_finding(
    check_name: str, variable: BinnedVariable, compared: Mapping[str, _Rows], level: float
) -> Finding:
    """Fails where the WoE as a whole points the wrong way, and warns where two bins change places, beyond chance."""
    name = variable.bins.variable
    of_woe: list[_Reversal] = []
    of_pairs: list[_Reversal] = []
    for where, (all_counts, inflation) in compared.items():
        # A bin that was empty in development, as that of unseen levels is, has no place in the order to lose.
        counts = Counts(all_counts.sums * (variable.counts.rows > 0))
        if counts.total.rows and not counts.total.pure:
            of_woe += _whole_reversal(variable.woe, counts, inflation, where)
            of_pairs += _pair_reversals(variable.woe, counts, inflation, where)

    worst, p_value = _worst(of_woe)
    if p_value < level:
        message = say("findings.woe_reversed", where=worst.where, p_value=p_value)
        return Finding(check_name, name, worst.z, math.nan, FAIL if p_value < level / FAILURE_MARGIN else WARN, message)
    worst, p_value = _worst(of_pairs)
    if p_value < level:
        safer, riskier = named_bins(variable.bins, [worst.safer_bin]), named_bins(variable.bins, [worst.riskier_bin])
        message = say("findings.bins_reversed", safer=safer, riskier=riskier, where=worst.where, p_value=p_value)
        return Finding(check_name, name, worst.z, math.nan, WARN, message)
    return Finding(check_name, name, worst.z, math.nan, PASS, say("findings.no_reversal"))


def _worst(reversals: Sequence[_Reversal]) -> tuple[_Reversal, float]:
    """With its p-value, multiplied by the number of tests."""
    worst = max([_Reversal(), *reversals])
    return worst, float(ndtr(-worst.z)) * max(len(reversals), 1)


def _variance_of_an_outcome(total: Counts, inflation: float) -> float:
    return float(total.bad_rate * (1 - total.bad_rate) * total.design_effect) * inflation


def _whole_reversal(woe: np.ndarray, counts: Counts, inflation: float, where: str) -> Iterator[_Reversal]:
    centred = woe - counts.share @ woe
    spread = counts.count @ centred**2
    if spread > 1e-12:
        error = math.sqrt(_variance_of_an_outcome(counts.total, inflation) * spread)
        yield _Reversal(float(counts.bads @ centred / error), where)


def _pair_reversals(woe: np.ndarray, counts: Counts, inflation: float, where: str) -> Iterator[_Reversal]:
    rarer_outcome = min(counts.total.bad_rows, counts.total.good_rows)
    large_bins = np.flatnonzero(counts.share * rarer_outcome >= _LEAST_EXPECTED).tolist()
    for safer in large_bins:
        for riskier in large_bins:
            both = counts[[safer, riskier]]
            if woe[safer] > woe[riskier] and not both.total.pure:
                error = math.sqrt(_variance_of_an_outcome(both.total, inflation) * (1 / both.count).sum())
                yield _Reversal(float(both.bad_rate[0] - both.bad_rate[1]) / error, where, safer, riskier)
