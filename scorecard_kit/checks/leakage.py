"""Does a variable give the outcome away in part of its range, or stand for a date or an id?"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.check import check
from scorecard_kit.checks.evidence import SelectionRecord, ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.counts import Counts, count_by_value
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.values import as_numbers
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT

_LEAST_ROWS = 30
LEAKAGE_STAGE = "leakage"


@check(all_passed=say("findings.no_giveaways"))
def giveaway(
    development: Sample,
    binning: Binning,
    variables: Sequence[str],
    policy: Policy,
    selection: SelectionRecord | None = None,
    review: ShortlistFigures | None = None,
) -> Iterator[Finding]:
    """Beside a leak there is no pass, which would read as its denial. A review's passes are of single variables."""
    binning = counted_on_known(binning, development)
    too_strong = [name for name in variables if is_too_strong(binning[name], policy)]
    some_left = selection is not None and any(leaving.stage == LEAKAGE_STAGE for leaving in selection.exits.values())
    for name in variables:
        finding = giveaway_finding(binning[name], policy, development)
        is_beside_a_leak = name in too_strong if review else bool(too_strong) or some_left
        if finding.status != PASS or not is_beside_a_leak:
            yield finding


@check(all_passed=say("findings.no_disguises"))
def disguise(development: Sample, variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    for name in variables:
        yield disguise_finding(development.drawn(), name, policy)._replace(sample=DEVELOPMENT)


def is_too_strong(variable: BinnedVariable, policy: Policy) -> bool:
    summary, limits = variable.summary(), policy["leakage"]
    return bool(summary["gini"] >= limits["gini"] or summary["iv"] >= limits["iv"])


def giveaway_finding(variable: BinnedVariable, policy: Policy, sample: Sample | None = None) -> Finding:
    """Leakage that covers only some of the bads, as when a field is filled in after default.

    Args:
        sample: The rows that it was counted on, in which to look for a leak that is narrower than a bin.
    """
    finding = _all_but_pure(variable, policy)
    if finding.status == PASS:
        finding = _mostly_bads(variable, policy, sample) or finding
    return finding._replace(sample=DEVELOPMENT)


def _mostly_bads(variable: BinnedVariable, policy: Policy, sample: Sample | None) -> Finding | None:
    """Rows that hold many of the bads and next to none of the goods. Where bads are rare, they need not be pure."""
    limits, counts, total = policy["leakage"], variable.counts, variable.counts.total
    ratio = limits["bads_to_goods"]
    marked = _is_lopsided(counts, total, ratio)
    parts = [(rows, counts[bins].total, total) for rows, bins in _missing_and_present(variable)]
    in_those_bins = say("findings.rows_in_bins", bins=named_bins(variable.bins, np.flatnonzero(marked)))
    parts.append((in_those_bins, counts[marked].total, total))
    # Even in a wider bin, such rows make a large IV. That spares most variables the sort.
    if sample is not None and variable.bins.kind == "numeric" and variable.iv > limits["suspicious_iv"]:
        parts += _lopsided_ends(variable, sample.drawn(), ratio)

    for least_share, status in ((limits["leaking_share_of_bads"], FAIL), (limits["share_of_bads"], WARN)):
        for rows, part, whole in parts:
            bads, goods = float(part.bads / whole.bads), float(part.goods / whole.goods)
            if part.rows < _LEAST_ROWS or bads < least_share or not _is_lopsided(part, whole, ratio):
                continue
            if status == FAIL:
                message = say("variables.mostly_bads", rows=rows, bads=bads, goods=goods)
                return Finding("giveaway", variable.bins.variable, bads, least_share, FAIL, message)
            possible = say("variables.may_be_a_leak", rows=rows, bads=bads, goods=goods)
            message = joined([possible, say("findings.confirm_known")])
            return Finding("giveaway", variable.bins.variable, bads, least_share, WARN, message)
    return None


def _is_lopsided(counts: Counts, total: Counts, ratio: float) -> np.ndarray:
    """Whether there are bads, and their share is at least `ratio` times the share of the goods."""
    reduced_share = counts.bads / total.bads / ratio
    lopsided: np.ndarray = (reduced_share > 0) & (reduced_share >= counts.goods / total.goods)
    return lopsided


def _lopsided_ends(variable: BinnedVariable, sample: Sample, ratio: float) -> list[tuple[Text, Counts, Counts]]:
    """At each end of the values, the widest range that is lopsided: its name, its counts and the sample's."""
    rows = sample.in_memory()
    numbers, _ = as_numbers(rows.column(variable.bins.variable), variable.bins.special_codes)
    known = ~np.isnan(numbers)
    weight = None if rows.weight is None else rows.weight[known]
    values, counts = count_by_value([(numbers[known], rows.bad[known], weight)])
    up_to = Counts(np.cumsum(counts.sums, axis=1))
    from_on = Counts(np.cumsum(counts.sums[:, ::-1], axis=1)[:, ::-1])
    ends = []
    if len(low := np.flatnonzero(_is_lopsided(up_to, sample.totals, ratio))):
        ends.append((say("variables.rows_up_to", value=values[low[-1]]), up_to[low[-1]], sample.totals))
    if len(high := np.flatnonzero(_is_lopsided(from_on, sample.totals, ratio))):
        ends.append((say("variables.rows_from", value=values[high[0]]), from_on[high[0]], sample.totals))
    return ends


def _all_but_pure(variable: BinnedVariable, policy: Policy) -> Finding:
    limit, least_share = policy["leakage"]["bad_rate"], policy["leakage"]["share_of_bads"]
    name, counts, total = variable.bins.variable, variable.counts, variable.counts.total

    missing_or_not = _missing_and_present(variable)
    for rows, bins in missing_or_not:
        side = counts[bins].total
        expected_bads = side.count / total.count * total.bad_rows
        has_almost_no_bads = expected_bads >= _LEAST_ROWS and side.bad_rows <= (1 - limit) * expected_bads
        if side.goods >= total.goods / 2 and has_almost_no_bads:
            message = say("findings.all_but_good", rows=rows, share=side.goods / total.goods, bads=side.bad_rows)
            return Finding("giveaway", name, float(1 - side.bad_rate), limit, FAIL, message)

    all_but_bad = np.nan_to_num(counts.bad_rate) >= limit
    in_those_bins = say("findings.rows_in_bins", bins=named_bins(variable.bins, np.flatnonzero(all_but_bad)))
    worst = 0.0
    for rows, bins in [*missing_or_not, (in_those_bins, all_but_bad)]:
        side = counts[bins].total
        if side.rows >= _LEAST_ROWS and side.bads >= least_share * total.bads:
            worst = max(worst, float(side.bad_rate))
            if worst >= limit:
                message = say("findings.all_but_bad", rows=rows, bad_rate=worst, share=side.bads / total.bads)
                return Finding("giveaway", name, worst, limit, FAIL, message)
    return Finding("giveaway", name, worst, limit, PASS, say("findings.no_giveaway"))


def _missing_and_present(variable: BinnedVariable) -> list[tuple[Text, np.ndarray]]:
    """The name and the bins of each of the two sides, if missing values have a bin of their own."""
    bins = variable.bins
    if bins.missing_bin < bins.regular or not variable.counts.rows[bins.missing_bin]:
        return []
    is_missing = np.arange(len(bins)) == bins.missing_bin
    return [(say("findings.rows_where_missing"), is_missing), (say("findings.rows_where_present"), ~is_missing)]


def disguise_finding(sample: Sample, name: str, policy: Policy) -> Finding:
    limit, roles, rows = policy["leakage"]["date_correlation"], sample.roles, sample.in_memory()
    classes = plain_bins(sample, name).assign(rows.column(name))

    with_date = math.nan if rows.date is None else _correlation_ratio(classes, pd.Series(rows.date))
    if with_date >= limit:
        message = say("findings.date_in_disguise", column=roles.date, correlation=with_date)
        return Finding("disguise", name, with_date, limit, FAIL, message)

    with_id = _correlation_ratio(classes, _in_id_order(rows.column(roles.id))) if roles.id else math.nan
    if with_id >= limit:
        # Only a warning: where ids are given out in order, a customer's tenure follows them too.
        follows = say("findings.id_in_disguise", column=roles.id, correlation=with_id)
        return Finding("disguise", name, with_id, limit, WARN, joined([follows, say("variables.unless_tenure")]))

    with_order = sample.cached(
        ("follows the rows", name), lambda: _correlation_ratio(classes, pd.Series(np.arange(len(classes))))
    )
    if with_order >= limit:
        message = joined([say("findings.follows_the_rows"), say("findings.unless_sorted_by_it")])
        return Finding("disguise", name, with_order, limit, WARN, message)
    return Finding("disguise", name, np.fmax(with_date, with_order), limit, PASS, say("findings.no_disguise"))


def _correlation_ratio(classes: np.ndarray, values: pd.Series) -> float:
    """The square root of the share of the ranks' variance that lies between the classes."""
    ranks = values.rank()
    spread = ranks.var(ddof=0)
    if not spread > 0:
        return 0.0
    class_means = ranks.groupby(classes).transform("mean")[ranks.notna()]
    return math.sqrt(class_means.var(ddof=0) / spread)


def _in_id_order(ids: pd.Series) -> pd.Series:
    comparable = ids if ids.dtype.kind in "iuf" else ids.astype(str)
    return pd.Series(comparable.rank().to_numpy(dtype=float, na_value=np.nan))
