"""Does each variable carry its weight, and could it be noise?"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.coarse_classes import coarse_classes
from scorecard_kit.binning.fine_classes import fine_classes
from scorecard_kit.binning.variable import BY_HAND
from scorecard_kit.checks.policy import SAMPLE_NAMES, Policy, grade
from scorecard_kit.core.counts import Counts, gini, information_values, ks, merge_ties, weight_of_evidence
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.core.progress import progress
from scorecard_kit.data.draws import bootstrap_counts, shuffled_rows
from scorecard_kit.data.sample import Sample
from scorecard_kit.validation.discrimination import discrimination, drop_p_value
from scorecard_kit.validation.scored import Scored

MEASURES = ("iv", "ks", "gini", "power")
INTERVAL_RESAMPLES = 200


def _measures(counts: Counts) -> list[float]:
    woe = weight_of_evidence(counts)
    by_risk = merge_ties(woe, counts)[1]
    centred = woe - counts.share @ woe
    between = float((counts.bads @ centred) ** 2 * (1 / counts.bads.sum() + 1 / counts.goods.sum()))
    within = float(counts.count @ centred**2) - between
    power = between / within if within > 1e-9 * between else np.inf if between > 0 else 0.0
    return [float(information_values(counts).sum()), ks(by_risk), gini(by_risk), power]


def power_table(
    samples: Mapping[str, Sample], binning: Binning, names: Sequence[str], rivals: Sequence[str], seed: int
) -> pd.DataFrame:
    """Each measure with its 95% bootstrap interval on fixed bins and its rank; then out of fold and on hold-outs."""
    sample = samples["development"]
    rows, rng = sample.in_memory(), np.random.default_rng(seed)
    everyone = pd.DataFrame([_measures(binning[name].counts) for name in rivals], list(rivals), list(MEASURES))
    cells = {name: binning[name].bins.assign(rows.frame[name]) for name in names}
    draws: dict[str, list[list[float]]] = {name: [] for name in names}
    for _ in progress(range(INTERVAL_RESAMPLES), "Intervals", "sample"):
        picked = np.repeat(np.arange(len(rows.bad)), bootstrap_counts(rows, rng))
        bad, weight = rows.bad[picked], None if rows.weight is None else rows.weight[picked]
        for name in names:
            draws[name].append(_measures(Counts.tally(cells[name][picked], len(binning[name].bins), bad, weight)))

    table = pd.DataFrame(index=pd.Index(names, name="variable", dtype=object))
    for place, measure in enumerate(MEASURES):
        table[measure] = everyone[measure].reindex(names)
        for end, share in (("low", 0.025), ("high", 0.975)):
            table[f"{measure}_{end}"] = [
                np.quantile(np.array(draws[name])[:, place], share, method="nearest") for name in names
            ]
        table[f"{measure}_rank"] = everyone[measure].round(12).rank(ascending=False, method="min").reindex(names)
    table["iv_out_of_fold"] = selection.information_value(sample, binning, variables=names, seed=seed).table[
        "statistic"
    ]
    table["gini_out_of_fold"] = selection.ks(sample, binning, variables=names, seed=seed).table["gini"]
    for label, each in samples.items():
        figures = [discrimination(Scored.of(each, binning[name].woe_of, [name])) for name in names]
        if label != "development":
            table[f"gini_{label}"] = [found["gini"] for found in figures]
        table[f"gini_error_{label}"] = [found["gini_error"] for found in figures]
    return table


def noise_table(sample: Sample, binning: Binning, names: Sequence[str], shuffles: int, seed: int) -> pd.DataFrame:
    """The IV that the same binning finds for shuffled targets: its 95th percentile, and the chance of one as large."""
    rows, figures = sample.in_memory(), {}
    for name in progress(names, "Shuffling"):
        variable, rng = binning[name], np.random.default_rng(seed)
        limits, by_hand = variable.constraints, variable.solver == BY_HAND
        if by_hand:  # whoever made them saw the outcome, so noise gets the same freedom
            freedom = {"trend": "none"} if variable.trend == "none" else {}
            limits = limits.changed({"max_bins": min(max(variable.bins.regular, limits.min_bins), 100), **freedom})
        fine = fine_classes(sample, variable.bins, limits.class_count, limits.cut_rounding)
        classes, own, null = fine.bins.assign(rows.frame[name]), variable.bins.assign(rows.frame[name]), []
        for _ in range(shuffles):
            donor = shuffled_rows(rows, rng)
            outcome = rows.bad[donor], None if rows.weight is None else rows.weight[donor]
            counts = Counts.tally(classes, len(fine.bins), *outcome)
            found = [counts.regroup(coarse_classes(fine, counts, limits, "exact").grouping(fine.bins), len(counts))]
            found += [Counts.tally(own, len(variable.bins), *outcome) for _ in range(by_hand)]
            null.append(max(information_values(each).sum() for each in found))
        as_large = int((np.array(null) >= variable.iv - 1e-12).sum())
        figures[name] = (np.quantile(null, 0.95), (1 + as_large) / (1 + shuffles))
    return pd.DataFrame(list(figures.values()), list(figures), ["noise_iv", "noise_p_value"], dtype=float)


def power_findings(power: pd.DataFrame, hold_outs: Sequence[str], policy: Policy) -> Iterator[Finding]:
    limits = policy["power"]
    for name, row in power.iterrows():
        weak = row["iv_out_of_fold"] < limits["min_iv"]
        message = (
            f"Its IV is {row['iv']:.3f} in sample and {row['iv_out_of_fold']:.3f} out of "
            f"fold{', which is weak' * bool(weak)}."
        )
        yield Finding("power", name, row["iv_out_of_fold"], limits["min_iv"], WARN if weak else PASS, message)

        threshold, status = grade(row["noise_p_value"], limits["noise_warn"], limits["noise_fail"])
        message = (
            f"{'It could be noise: its' if status != PASS else 'Its'} IV is {row['iv']:.3f}, and one shuffled target "
            "in twenty "
            f"gives {row['noise_iv']:.3f} or more."
        )
        if status == FAIL and row.get("joint_p_value", 1.0) <= policy["model"]["max_p_value"]:
            status, message = WARN, f"{message} Yet beside the other variables it adds beyond chance, out of fold."
        yield Finding("noise", name, row["noise_p_value"], threshold, status, message)

        if not hold_outs:
            yield not_tested("hold_out_power", "There is no hold-out sample.", name)
        for label in hold_outs:
            before, after = row["gini"], row[f"gini_{label}"]
            kept = after / before if before else 1.0
            chance = drop_p_value(
                {"gini": before, "gini_error": row["gini_error_development"]},
                {"gini": after, "gini_error": row[f"gini_error_{label}"]},
            )
            lost = kept < limits["min_hold_out_share"] and chance < policy["significance"]
            message = (
                f"Its Gini goes from {before:.3f} in development to {after:.3f} on the {SAMPLE_NAMES[label]} sample."
            )
            if kept < limits["min_hold_out_share"] and not lost:
                message += " That could be chance."
            yield Finding("hold_out_power", name, kept, limits["min_hold_out_share"], WARN if lost else PASS, message)
