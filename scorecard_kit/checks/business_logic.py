"""Does a variable make sense, and is it fair to use? A large sample is checked on its draw."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.fitting import ExpectedTrend
from scorecard_kit.checks.check import check
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import information_values
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, Status, not_tested
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.selection import business_rules
from scorecard_kit.validation.measurements import Measurements


def trend_name(trend: str) -> Text:
    names = {
        "ascending": say("findings.ascending"),
        "descending": say("findings.descending"),
        "peak": say("findings.peak"),
        "valley": say("findings.valley"),
        "none": say("findings.irregular"),
    }
    return names[trend]


@check(all_passed=say("findings.no_direction_contradicted"))
def direction(
    samples: Samples,
    binning: Binning,
    joint_variables: Sequence[str],
    expected: Mapping[str, ExpectedTrend] | None = None,
) -> Iterator[Finding]:
    run = business_rules(samples.development.drawn(), variables=joint_variables, expected=expected or {})
    tests = rows_by_name(run.table)
    for name in joint_variables:
        wanted, test, trend = run.settings["expected"].get(name), tests[name], binning[name].trend
        if wanted is None:
            yield not_tested("direction", say("findings.no_direction"), name)
        elif math.isnan(test["statistic"]):
            yield not_tested("direction", test["reason"], name)
        elif test["contradicted"]:
            yield Finding("direction", name, test["statistic"], 0, FAIL, test["reason"])
        elif trend not in (wanted, "flat", "categorical"):
            message = say("findings.other_trend", trend=trend_name(trend), expected=trend_name(wanted))
            yield Finding("direction", name, test["statistic"], 0, WARN, message)
        else:
            message = say("findings.direction_holds", expected=trend_name(wanted))
            yield Finding("direction", name, test["statistic"], 0, PASS, message)


@check(all_passed=say("findings.none_rests_on_missing"))
def missing_dependence(binning: Binning, joint_variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    limit = policy["sense"]["max_missing_iv_share"]
    for name in joint_variables:
        variable = binning[name]
        counts, missing_bin = variable.counts, variable.bins.missing_bin
        share = 0.0
        if missing_bin >= variable.bins.regular and counts.rows[missing_bin] and variable.iv > 0:
            missing_or_not = counts.regroup((np.arange(len(counts)) == missing_bin).astype(int), 2)
            share = min(float(information_values(missing_or_not).sum()) / variable.iv, 1.0)
        status: Status = PASS
        message = say("findings.iv_from_missing", share=share)
        if share > limit:
            status, message = WARN, joined([message, say("findings.collection_matters")])
        yield Finding("missing_dependence", name, share, limit, status, message)


@check(all_passed=say("findings.none_protected"))
def protected_columns(
    samples: Samples, joint_variables: Sequence[str], policy: Policy, protected: Sequence[str] = ()
) -> Iterator[Finding]:
    if not protected:
        yield from (not_tested("protected", say("findings.no_protected"), name) for name in joint_variables)
        return
    limit, sample = policy["sense"]["proxy_correlation"], samples.development.drawn()
    rows = sample.in_memory()
    weight = sample.relative_weights(rows)
    group_bins = {column: _bins_of_protected(sample, column) for column in protected}
    groups = {column: bins.assign(rows.frame[column]) for column, bins in group_bins.items()}
    for name in joint_variables:
        if name in protected:
            yield Finding("protected", name, 1, limit, FAIL, say("findings.is_protected"))
            continue
        classes = plain_bins(sample, name).assign(rows.frame[name])
        closeness = {}
        for column, group in groups.items():
            known = group < group_bins[column].regular
            closeness[column] = maximal_correlation(classes[known], group[known], weight[known])
        nearest = max(closeness, key=closeness.__getitem__)
        correlation = closeness[nearest]
        if correlation > limit:
            message = say("findings.close_proxy", column=nearest, correlation=correlation)
            yield Finding("protected", name, correlation, limit, WARN, message)
        else:
            message = say("findings.no_proxy", column=nearest, correlation=correlation)
            yield Finding("protected", name, correlation, limit, PASS, message)


@check()
def protected_input(
    samples: Samples, validation: Measurements, policy: Policy, variables: Sequence[str] = ()
) -> Iterator[Finding]:
    """A column that the score reads and that has no other check, such as one that the sample ignores."""
    protected = {column.casefold() for sample in samples.values() for column in sample.roles.protected}
    for name in validation.baseline.scorer.columns:
        if name not in variables and name.casefold() in protected:
            yield Finding(
                "protected", name, 1, policy["sense"]["proxy_correlation"], FAIL, say("findings.is_protected")
            )


def _bins_of_protected(sample: Sample, column: str) -> Bins:
    """A protected column is often an ignored one, which the sample has not typed, so it gets a sample of its own."""
    rows = sample.in_memory()
    frame = pd.DataFrame({"protected": rows.frame[column].array, "bad": rows.bad})
    alone = Sample(frame, "bad", bad=True, categorical=["protected"] if column in sample.roles.categorical else [])
    return plain_bins(alone, "protected", "numeric" if alone.kinds["protected"] == "numeric" else "categorical")


def maximal_correlation(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> float:
    """The largest correlation that any scoring of two sets of classes can reach."""
    if not len(first):
        return 0.0
    table = pd.Series(weight).groupby([first, second]).sum().unstack(fill_value=0).to_numpy()
    if min(table.shape) < 2:
        return 0.0
    standardised = table / np.sqrt(np.outer(table.sum(axis=1), table.sum(axis=0)))
    return float(np.linalg.svd(standardised, compute_uv=False)[1])
