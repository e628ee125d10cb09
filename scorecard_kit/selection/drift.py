"""Does a variable's distribution hold over time, or in another sample?"""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.variable import count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, psi, psi_p_value
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.long_tails import expected_counts
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.io.dates import period_unit, periods
from scorecard_kit.selection.inputs import CannotJudgeError, Fitting, Inputs
from scorecard_kit.selection.result import (
    Selection,
    figures_table,
    needs_rows,
    verdict,
)

_BASELINE_SHARE = 0.2


@needs_rows()
def stability(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    other: Sample | None = None,
    threshold: float = 0.25,
    max_p_value: float = 0.01,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Drop a variable whose PSI is above `threshold` and beyond chance.

    PSI is against `other`, or else the largest of any later period against the earliest fifth of the sample.
    `details["psi"]` has every comparison. With neither `other` nor dates, nothing is tested and nothing is dropped.
    """
    check_number("threshold", threshold, 0)
    check_number("max_p_value", max_p_value, 0, 1)
    inputs = Inputs.of(sample, binning, variables, fitting).in_sample()
    if other is not None:
        check_sample(other, "other")
    repetition = max(each.rows / each.customers for each in (sample, other or sample))
    time = None if other is not None else later_periods(sample)
    untested = "Not tested: give other=, or a sample whose dates span several periods."

    rows, reasons, shifts, selected = {}, {}, {}, []
    for name in inputs.each("Comparing"):
        try:
            bins = inputs.classes(name)
        except CannotJudgeError as reason:
            reasons[name] = str(reason)
            continue
        if other is not None:
            baseline, compared = count_bins(sample, bins), {"the other sample": count_bins(other, bins)}
        elif time is not None:
            baseline, compared = count_by_period(sample, bins, *time)
        else:
            reasons[name] = untested
            selected.append(name)
            continue
        expected = {where: expected_counts(bins, baseline, counts, repetition) for where, counts in compared.items()}
        shifts[name] = {where: psi(expected[where], counts) for where, counts in compared.items()}
        chance = {
            where: min(psi_p_value(expected[where], counts, repetition) * len(compared), 1)
            for where, counts in compared.items()
        }
        # A thin period has a large PSI by chance, and must not hide a real shift in another.
        worst = max(compared, key=lambda where: (chance[where] <= max_p_value, shifts[name][where]))
        value, real = shifts[name][worst], chance[worst] <= max_p_value
        rows[name] = {"statistic": value, "p_value": chance[worst], "where": worst}
        ending = "" if value <= threshold else f", above {threshold:g}" if real else ", which could be chance"
        reasons[name] = f"PSI {value:.3f} in {worst}{ending}."
        selected += [name] * (value <= threshold or not real)
    order = sorted(rows, key=lambda name: shifts[name][str(rows[name]["where"])])
    return verdict(
        "stability",
        inputs,
        figures_table(rows, ["statistic", "p_value", "where"]),
        order,
        [name for name in order or selected if name in selected],
        reasons,
        {"other": other, "threshold": threshold, "max_p_value": max_p_value},
        untested * (other is None and time is None),
        details={"psi": pd.DataFrame.from_dict(shifts, orient="index").rename_axis("variable")},
    )


def later_periods(sample: Sample) -> tuple[np.ndarray, list[str]] | None:
    """Each row's place, and the later periods' names. The earliest periods are place 0, and undated rows are last."""
    dates = sample.in_memory().date
    if dates is None or np.isnat(dates).all():
        return None
    period, labels = periods(dates, period_unit(dates))
    rows = np.bincount(period, minlength=len(labels))[:-1]
    last_early = min(int(np.searchsorted(np.cumsum(rows), _BASELINE_SHARE * rows.sum())), len(rows) - 2)
    return (np.maximum(period - last_early, 0), labels[last_early + 1 : -1]) if len(rows) > 1 else None


def count_by_period(
    sample: Sample, bins: Bins, place: np.ndarray, labels: list[str]
) -> tuple[Counts, dict[str, Counts]]:
    rows, size = sample.in_memory(), len(bins)
    counts = Counts.tally(
        place * size + bins.assign(rows.frame[bins.variable]), (len(labels) + 2) * size, rows.bad, rows.weight
    )
    return counts[:size], {label: counts[k * size : (k + 1) * size] for k, label in enumerate(labels, start=1)}
