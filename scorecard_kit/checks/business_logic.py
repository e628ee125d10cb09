"""Does a variable make sense, and is it fair to use?"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.counts import information_values
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection import business_rules


def direction_findings(
    sample: Sample, binning: Binning, names: Sequence[str], expected: Mapping[str, str]
) -> Iterator[Finding]:
    result = business_rules(sample, variables=names, expected=expected)
    for name in names:
        wanted, row, trend = result.settings["expected"].get(name), result.table.loc[name], binning[name].trend
        if wanted is None or math.isnan(row["statistic"]):
            yield not_tested(
                "direction", "No expected direction was declared." if wanted is None else row["reason"], name
            )
        elif row["contradicted"]:
            yield Finding("direction", name, row["statistic"], 0, FAIL, row["reason"])
        elif trend not in (wanted, "flat", "categorical"):
            shape = "irregular" if trend == "none" else trend
            yield Finding(
                "direction",
                name,
                row["statistic"],
                0,
                WARN,
                f"The trend of its bins is {shape}, not {wanted} as expected.",
            )
        else:
            yield Finding(
                "direction",
                name,
                row["statistic"],
                0,
                PASS,
                f"The data do not contradict the expected {wanted} bad rate.",
            )


def missing_finding(variable: BinnedVariable, policy: Policy) -> Finding:
    limit, home, counts = policy["sense"]["max_missing_iv_share"], variable.bins.missing_bin, variable.counts
    share = 0.0
    if home >= variable.bins.regular and counts.rows[home] and variable.iv > 0:
        apart = counts.regroup((np.arange(len(counts)) == home).astype(int), 2)
        share = min(float(information_values(apart).sum()) / variable.iv, 1.0)
    message = f"Whether it is missing accounts for {share:.0%} of its IV."
    if share > limit:
        message += " A change in how it is collected would change the scores."
    return Finding("missing_dependence", variable.bins.variable, share, limit, WARN if share > limit else PASS, message)


def protected_findings(
    sample: Sample, names: Sequence[str], protected: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    limit, rows = policy["sense"]["proxy_correlation"], sample.in_memory()
    groups = {}
    for column in protected:
        # A protected column is often an ignored one, so it is classed here and not by the sample.
        own = Sample(
            pd.DataFrame({"x": rows.frame[column].array, "bad": rows.bad}),
            "bad",
            bad=True,
            categorical=["x"] * (column in sample.roles.categorical),
        )
        bins = plain_bins(own, "x", "numeric" if own.kinds["x"] == "numeric" else "categorical")
        groups[column] = (index := bins.assign(rows.frame[column])), index < bins.regular
    for name in names:
        if not protected:
            yield not_tested("protected", "No column was declared protected.", name)
        elif name in protected:
            yield Finding("protected", name, 1, limit, FAIL, "It is a protected column.")
        else:
            classes, weight = plain_bins(sample, name).assign(rows.frame[name]), sample.relative_weights(rows)
            closeness = {
                column: maximal_correlation(classes[known], index[known], weight[known])
                for column, (index, known) in groups.items()
            }
            nearest = max(closeness, key=closeness.__getitem__)
            value = closeness[nearest]
            message = (
                f"{'A close proxy: its' if value > limit else 'Its'} correlation with the protected column {nearest} "
                f"is {value:.2f}."
            )
            yield Finding("protected", name, value, limit, WARN if value > limit else PASS, message)


def maximal_correlation(a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> float:
    """The largest correlation that any scoring of two sets of classes can reach."""
    table = pd.Series(weight).groupby([a, b]).sum().unstack(fill_value=0).to_numpy() if len(a) else np.ones((1, 1))
    if min(table.shape) < 2:
        return 0.0
    return float(np.linalg.svd(table / np.sqrt(np.outer(table.sum(axis=1), table.sum(axis=0))), compute_uv=False)[1])
