"""Do the variables repeat each other?"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.check import check, judged
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import PASS, WARN, Finding
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.selection import Selection, correlation_filter
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.redundancy import correlations


def woe_correlations(sample: Sample, binning: Binning, variables: Sequence[str]) -> Selection:
    """Computed once for the checks and the pack. The table ranks the variables by strength."""
    bins = tuple((binning[name].bins, binning[name].hand_points) for name in variables)
    return sample.cached(
        ("woe correlations", bins), lambda: correlation_filter(sample, binning, variables=variables, cross_fit=False)
    )


def _strongest_first(run: Selection) -> list[str]:
    return list(run.table["rank"].dropna().index)


@check(all_passed=say("findings.no_correlations"))
def correlation(
    samples: Samples, binning: Binning, joint_variables: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    """Of a correlated pair, the weaker takes the finding."""
    limits, run = policy["redundancy"], woe_correlations(samples.development, binning, joint_variables)
    names = _strongest_first(run)
    for place, name in enumerate(names):
        size, message = 0.0, say("findings.strongest")
        if place:
            with_stronger = run.details["correlation"][name][names[:place]].abs()
            size, other = float(with_stronger.max()), with_stronger.idxmax()
            message = say("findings.correlated", correlation=size, other=other)
            if size > 1 - 1e-9:
                message = say("findings.a_copy", other=other)
        threshold, status = judged(size, limits["correlation_warn"], limits["correlation_fail"])
        yield Finding("correlation", name, size, threshold, status, message, DEVELOPMENT)


@check(all_passed=say("findings.no_fragile_correlations"))
def fragile_correlation(
    samples: Samples, binning: Binning, joint_variables: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    """Correlations between raw values that a few rows make. A large sample is checked on its draw."""
    names = _strongest_first(woe_correlations(samples.development, binning, joint_variables))
    fragile = list(_fragile_pairs(samples.development.drawn(), names, policy))
    yield from fragile
    if not fragile:
        limit = policy["redundancy"]["correlation_lost"]
        yield Finding("fragile_correlation", "", 0, limit, PASS, say("findings.no_fragile_correlations"), DEVELOPMENT)


def _fragile_pairs(sample: Sample, strongest_first: Sequence[str], policy: Policy) -> Iterator[Finding]:
    limits, weight = policy["redundancy"], sample.relative_weights(sample.in_memory())
    amounts = [name for name in strongest_first if sample.kinds[name] == "numeric"]
    columns = Inputs.of(sample, None, amounts, {}).numbers()[0]
    matrix = rows_by_name(correlations(columns, sample))
    for first, second in combinations(columns.columns, 2):
        whole = matrix[first][second]
        if not abs(whole) >= limits["raw_correlation"]:
            continue
        known = columns[[first, second]].notna().all(axis="columns").to_numpy()
        pairs, weights = columns[[first, second]].to_numpy()[known], weight[known]
        for removed in range(1, min(int(limits["few_rows"]), len(pairs) // 10) + 1):
            pull = np.sign(whole) * weights * (pairs - np.average(pairs, axis=0, weights=weights)).prod(axis=1)
            pairs, weights = np.delete(pairs, pull.argmax(), axis=0), np.delete(weights, pull.argmax())
            rest = _weighted_correlation(pairs, weights)
            lost = float(np.sign(whole) * (whole - rest))
            if lost >= limits["correlation_lost"]:
                rows = say("findings.one_row") if removed == 1 else say("findings.some_rows", count=removed)
                message = say("findings.fragile_correlation", whole=whole, other=first, rows=rows, rest=rest)
                yield Finding(
                    "fragile_correlation", second, lost, limits["correlation_lost"], WARN, message, DEVELOPMENT
                )
                break


def _weighted_correlation(pairs: np.ndarray, weights: np.ndarray) -> float:
    covariance = np.cov(pairs.T, aweights=weights)
    if not np.diag(covariance).all():
        return 0.0
    return float(covariance[0, 1] / math.sqrt(covariance[0, 0] * covariance[1, 1]))
