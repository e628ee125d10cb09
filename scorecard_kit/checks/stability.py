"""Do a variable's distribution and its order of risk hold on other samples and over time?"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from scorecard_kit.binning.variable import BinnedVariable, count_bins
from scorecard_kit.checks.performance import psi_finding
from scorecard_kit.checks.policy import SAMPLE_NAMES, Policy
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.dates import period_unit, periods
from scorecard_kit.selection import Selection

_LEAST_EXPECTED = 5  # bads, and goods, in each of two bins before their order is tested


def drift_findings(check: str, run: Selection, where: str, policy: Policy) -> Iterator[Finding]:
    """From a run of `selection.stability`. `where` may use {period}."""
    for name, row in run.table.iterrows():
        if math.isnan(row["statistic"]):
            yield not_tested(check, "There are no dates that span several periods.", name)
        else:
            yield psi_finding(check, name, row["statistic"], row["p_value"], where.format(period=row["where"]), policy)


def counts_by_period(samples: Mapping[str, Sample], variable: BinnedVariable) -> dict[str, Counts]:
    """Over all the samples that have dates."""
    held = [rows for sample in samples.values() if (rows := sample.in_memory()).date is not None]
    if not held:
        return {}
    unit = period_unit(np.concatenate([rows.date for rows in held if rows.date is not None]))
    size = len(variable.bins)
    found: dict[str, list[Counts]] = {}
    for rows in held:
        assert rows.date is not None
        period, labels = periods(rows.date, unit)
        cells = period * size + variable.bins.assign(rows.frame[variable.bins.variable])
        counts = Counts.tally(cells, len(labels) * size, rows.bad, rows.weight)
        for place, label in enumerate(labels[:-1]):
            found[label] = [*found.get(label, []), counts[place * size : (place + 1) * size]]
    return {label: Counts.add(found[label]) for label in sorted(found)} if len(found) > 1 else {}


def reversal_finding(
    check: str, variable: BinnedVariable, compared: Mapping[str, Counts], repetition: float, policy: Policy
) -> Finding:
    """Fails where the WoE as a whole points the wrong way, and warns where two bins change places, beyond chance."""
    from scipy.special import ndtr

    name, woe, level = variable.bins.variable, variable.woe, policy["significance"]
    if not compared:
        lacks = "are no dates that span several periods" if check == "woe_order_period" else "is no hold-out sample"
        return not_tested(check, f"There {lacks}.", name)
    whole, pairs = [(0.0, "")], [(0.0, "", 0, 0)]
    for where, all_counts in compared.items():
        # A bin that was empty in development, as that of unseen levels is, has no place in the order to lose.
        counts = Counts(all_counts.sums * (variable.counts.rows > 0))
        total = counts.total
        if total.pure or not total.rows:
            continue
        variance = float(total.bad_rate * (1 - total.bad_rate) * total.design_effect) * repetition
        centred = woe - counts.share @ woe
        if (spread := counts.count @ centred**2) > 1e-12:
            whole.append((float(counts.bads @ centred / math.sqrt(variance * spread)), where))
        large = np.flatnonzero(counts.share * min(total.bad_rows, total.good_rows) >= _LEAST_EXPECTED).tolist()
        for safer, riskier in ((i, j) for i in large for j in large if woe[i] > woe[j]):
            both = counts[[safer, riskier]]
            pooled = both.total
            if not pooled.pure:
                error = math.sqrt(
                    pooled.bad_rate * (1 - pooled.bad_rate) * pooled.design_effect * repetition * (1 / both.count).sum()
                )
                pairs.append((float(both.bad_rate[0] - both.bad_rate[1]) / error, where, safer, riskier))
    (z, where), tests = max(whole), max(len(whole) - 1, 1)
    if (p_value := float(ndtr(-z)) * tests) < level:
        return Finding(check, name, z, math.nan, FAIL, f"Its WoE points the wrong way {where} (p-value {p_value:.2g}).")
    (z, where, safer, riskier), labels = max(pairs), variable.bins.labels
    if (p_value := float(ndtr(-z)) * max(len(pairs) - 1, 1)) < level:
        message = (
            f"Bin {labels[safer]} is safer than {labels[riskier]} in development, but riskier {where} (p-value "
            f"{p_value:.2g})."
        )
        return Finding(check, name, z, math.nan, WARN, message)
    return Finding(check, name, z, math.nan, PASS, "No two bins change their order of risk beyond chance.")


def order_findings(samples: Mapping[str, Sample], variable: BinnedVariable, policy: Policy) -> tuple[Finding, Finding]:
    """On the hold-outs, and over time."""
    repetition = max(sample.rows / sample.customers for sample in samples.values())
    by_sample = {
        f"on the {SAMPLE_NAMES[name]} sample": count_bins(sample, variable.bins)
        for name, sample in samples.items()
        if name != "development"
    }
    by_period = {f"in {label}": counts for label, counts in counts_by_period(samples, variable).items()}
    return (
        reversal_finding("woe_order", variable, by_sample, repetition, policy),
        reversal_finding("woe_order_period", variable, by_period, repetition, policy),
    )
