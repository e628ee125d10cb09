"""`keep_order` on a sample: the counts that the solver needs, and whether given bins meet it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from scorecard_kit.binning.by_period import count_by_period
from scorecard_kit.binning.order_rule import FEWEST_OF_EACH_OUTCOME, breaks_order, thin_at_cuts
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.findings import INCONCLUSIVE, PASS, WARN, Finding, not_tested
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.wording import say
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.sample import Sample


def counts_to_keep_order(
    sample: Sample, several: Sequence[Bins], folds: Partition | None = None
) -> dict[Bins, list[Counts]]:
    """For each set of bins, its counts in each period. Rows without a date are in none."""
    if not several:
        return {}
    if not sample.roles.date:
        raise ScorecardError(
            f"keep_order=True needs periods for {several[0].variable!r}, and the sample has no date column. "
            "Declare one with date=, or leave the constraint out."
        )
    counted = count_by_period(sample, several, folds)
    return {bins: list(by_period.dated.values()) for bins, by_period in zip(several, counted, strict=True)}


def check_several_periods(sample: Sample, counted: Mapping[Bins, list[Counts]]) -> None:
    """Any bins keep their order in a single period, so the constraint would promise what nothing tested."""
    if any(len(by_period) < 2 for by_period in counted.values()):
        raise ScorecardError(
            f"keep_order=True needs two periods or more, and the dates in {sample.roles.date!r} give fewer. "
            "Supply rows from more months, or leave the constraint out."
        )


def without_fold(by_period: Sequence[Counts], fold: int, fold_count: int) -> list[Counts]:
    """From each period's counts by fold and class, its counts by class on the other folds."""
    by_fold = [period.sums.reshape(len(period.sums), fold_count, -1) for period in by_period]
    return [Counts(np.delete(sums, fold, axis=1).sum(axis=1)) for sums in by_fold]


def breaks_declared_order(sample: Sample, variable: BinnedVariable) -> bool:
    return any(finding.status == WARN for finding in order_findings(sample, variable))


def order_findings(sample: Sample, variable: BinnedVariable) -> list[Finding]:
    """One finding on whether the bins keep their order on this sample, if `keep_order` is declared and they have one.

    Its value is the number of periods that break the order.
    """
    name = variable.bins.variable
    if not variable.constraints.keep_order or variable.bins.regular < 2:
        return []
    if not sample.roles.date:
        return [not_tested("keep_order", say("findings.no_periods"), name)]
    (by_period,) = count_by_period(sample, [variable.bins])
    if len(by_period.dated) < 2:
        return [not_tested("keep_order", say("findings.no_periods"), name)]

    overall = Counts.add(by_period.counts.values())
    in_order = _bins_in_order(variable.bins, overall)
    cuts = np.arange(1, len(in_order))
    breaches = []
    judged_periods = np.zeros(len(cuts), dtype=int)
    for label, period in by_period.dated.items():
        judged_periods += ~thin_at_cuts(period[in_order])[cuts]
        broken = cuts[breaks_order(overall[in_order], period[in_order], cuts - 1, cuts, cuts + 1)]
        if len(broken):
            breaches.append((label, in_order[broken[0] - 1], in_order[broken[0]]))

    if breaches:
        label, first, second = breaches[0]
        message = say(
            "bins.order_broken",
            count=len(breaches),
            periods=len(by_period.dated),
            period=label,
            first=named_bins(variable.bins, [first]),
            second=named_bins(variable.bins, [second]),
        )
        return [Finding("keep_order", name, len(breaches), 0, WARN, message)]
    if judged_periods.max(initial=0) < 2:
        message = say("bins.order_in_thin_periods", fewest=FEWEST_OF_EACH_OUTCOME)
        return [Finding("keep_order", name, math.nan, 0, INCONCLUSIVE, message)]
    return [Finding("keep_order", name, 0, 0, PASS, say("bins.order_kept"))]


def _bins_in_order(bins: Bins, overall: Counts) -> list[int]:
    """The regular bins that have rows: intervals as they come, and groups by their bad rate."""
    numbers: list[int] = np.flatnonzero(overall.rows[: bins.regular]).tolist()
    if bins.kind == "numeric":
        return numbers
    return sorted(numbers, key=lambda number: float(overall.bad_rate[number]))
