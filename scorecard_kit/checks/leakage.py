"""Does a variable give the outcome away in part of its range, or stand for a date or an id?"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.check import check
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples

_LEAST_ROWS = 30


@check(all_passed=say("findings.no_giveaways"))
def giveaway(binning: Binning, variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    for name in variables:
        yield giveaway_finding(binning[name], policy)


@check(all_passed=say("findings.no_disguises"))
def disguise(samples: Samples, variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    for name in variables:
        yield disguise_finding(samples.development.drawn(), name, policy)


def giveaway_finding(variable: BinnedVariable, policy: Policy) -> Finding:
    """Leakage that covers only some of the bads, as when a field is filled in after default."""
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
    in_those_bins = say("findings.rows_in_bins", bins="; ".join(np.array(variable.bins.labels)[all_but_bad]))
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
    classes = plain_bins(sample, name).assign(rows.frame[name])

    with_date = math.nan if rows.date is None else _correlation_ratio(classes, pd.Series(rows.date))
    if with_date >= limit:
        message = say("findings.date_in_disguise", column=roles.date, correlation=with_date)
        return Finding("disguise", name, with_date, limit, FAIL, message)

    with_id = _correlation_ratio(classes, _in_id_order(rows.frame[roles.id])) if roles.id else math.nan
    if with_id >= limit:
        message = say("findings.id_in_disguise", column=roles.id, correlation=with_id)
        return Finding("disguise", name, with_id, limit, FAIL, message)

    with_order = _correlation_ratio(classes, pd.Series(np.arange(len(classes))))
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
