"""Do the variables repeat each other?"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from scorecard_kit.checks.policy import Policy, grade
from scorecard_kit.core.findings import PASS, WARN, Finding
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.redundancy import correlations


def correlation_findings(
    correlation: pd.DataFrame, strongest_first: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    """Of a correlated pair, the weaker takes the finding."""
    limits = policy["redundancy"]
    for place, name in enumerate(strongest_first):
        beside = correlation[name][list(strongest_first[:place])].abs()
        value = float(beside.max()) if place else 0.0
        threshold, status = grade(value, limits["correlation_warn"], limits["correlation_fail"])
        message = "It is the strongest, so it repeats no stronger variable."
        if value > 1 - 1e-9:
            message = f"A copy of {beside.idxmax()}: their WoE is the same in every row."
        elif place:
            message = (
                f"Its WoE has a correlation of {value:.2f} with that of {beside.idxmax()}, which is at least as strong."
            )
        yield Finding("correlation", name, value, threshold, status, message)


def fragile_correlations(sample: Sample, strongest_first: Sequence[str], policy: Policy) -> Iterator[Finding]:
    """Correlations between raw values that a few rows make."""
    limits, weight = policy["redundancy"], sample.relative_weights(sample.in_memory())
    columns = Inputs.of(
        sample, None, [name for name in strongest_first if sample.kinds[name] == "numeric"], {}
    ).numbers()[0]
    matrix, found = correlations(columns, sample), False
    for first, second in combinations(columns, 2):
        whole = matrix.at[first, second]
        if not abs(whole) >= limits["raw_correlation"]:
            continue
        known = columns[[first, second]].notna().all(axis="columns").to_numpy()
        pair, weights = columns[[first, second]].to_numpy()[known], weight[known]
        for removed in range(1, min(int(limits["few_rows"]), len(pair) // 10) + 1):
            pull = np.sign(whole) * weights * (pair - np.average(pair, axis=0, weights=weights)).prod(axis=1)
            pair, weights = np.delete(pair, pull.argmax(), axis=0), np.delete(weights, pull.argmax())
            covariance = np.cov(pair.T, aweights=weights)
            rest = (
                covariance[0, 1] / math.sqrt(covariance[0, 0] * covariance[1, 1]) if np.diag(covariance).all() else 0.0
            )
            if (lost := float(np.sign(whole) * (whole - rest))) >= limits["correlation_lost"]:
                rows = "one row" if removed == 1 else f"{removed} rows"
                message = (
                    f"Its raw correlation of {whole:.2f} with {first} rests on {rows}; the others give {rest:.2f}."
                )
                yield Finding("fragile_correlation", second, lost, limits["correlation_lost"], WARN, message)
                found = True
                break
    if not found:
        yield Finding(
            "fragile_correlation",
            "",
            0,
            limits["correlation_lost"],
            PASS,
            "No large raw correlation rests on a few rows.",
        )
