"""Does a variable's distribution hold over time, or in another sample?"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, psi, psi_p_value
from scorecard_kit.core.dates import period_unit, periods
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.long_tails import expected_counts
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.effective_size import Repeats, customer_inflation
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.reasons import NO_NOTE, CannotJudgeError
from scorecard_kit.selection.result import Selection, build_selection, figures_table
from scorecard_kit.selection.streaming import needs_rows

_BASELINE_SHARE = 0.2
_NOT_TESTED = say("selection.stability_not_tested")


class LaterPeriods(NamedTuple):
    """The periods to compare with the earliest ones, which are the baseline."""

    period_of_row: np.ndarray  # 0 for the baseline, from 1 for the later periods, and undated rows last
    labels: list[str]  # of the later periods


class _Shift(NamedTuple):
    """How far one variable has moved from the baseline, in one period or in the other sample."""

    where: str
    psi: float
    p_value: float
    beyond_chance: bool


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
    """Drop a variable whose population stability index (PSI) is above `threshold` and beyond chance.

    PSI = sum over bins of (actual share - expected share) * ln(actual share / expected share). It is against `other`,
    or else the largest of any later period against the earliest fifth of the sample. With neither `other` nor dates,
    nothing is tested and nothing is dropped.

    Args:
        sample: The development rows.
        binning: The bins to use. Without one, deciles or levels.
        variables: The candidates. By default, all of them.
        other: A second sample to compare with.
        threshold: The largest PSI that is kept in any case.
        max_p_value: A larger PSI is dropped only if its p-value is at most this.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, steadiest first, with the worst PSI as `statistic` and `where` it arose. `details["psi"]` has
        every comparison.

    Examples:
        >>> earlier, later = sk.simulated_sample(1000).split_by_date("2024-01-01")
        >>> result = sk.selection.stability(earlier, other=later, variables=["housing", "channel"])
        >>> result.table["statistic"].round(2).to_dict()
        {'housing': 0.01, 'channel': 0.06}
    """
    check_number("threshold", threshold, 0)
    check_number("max_p_value", max_p_value, 0, 1)
    inputs = Inputs.of(sample, binning, variables, fitting).in_sample()
    if other is not None:
        check_sample(other, "other")
    against = later_periods(sample) if other is None else other

    inflations = [] if against is None else _inflations(sample, against)

    reasons: dict[str, Text] = {}
    untested = []
    all_psi = {}
    worst: dict[str, _Shift] = {}
    for name in progress(inputs.names, "Comparing"):
        try:
            bins = inputs.classes(name)
        except CannotJudgeError as error:
            reasons[name] = error.reason
            continue
        if against is None:
            reasons[name] = _NOT_TESTED
            untested.append(name)
            continue
        baseline, compared = _count_both_sides(sample, bins, against)
        shifts = _shifts(bins, baseline, compared, inflations, max_p_value)
        all_psi[name] = {shift.where: shift.psi for shift in shifts}
        # A thin period has a large PSI by chance, and must not hide a real shift in another.
        worst[name] = max(shifts, key=lambda shift: (shift.beyond_chance, shift.psi))
        reasons[name] = _reason(worst[name], threshold)

    order = sorted(worst, key=lambda name: worst[name].psi)
    steady = [name for name in order if worst[name].psi <= threshold or not worst[name].beyond_chance]
    rows = {
        name: {"statistic": shift.psi, "p_value": shift.p_value, "where": shift.where} for name, shift in worst.items()
    }
    return build_selection(
        "stability",
        inputs,
        figures_table(rows, ["statistic", "p_value", "where"]),
        order=order,
        selected=steady + untested,
        reasons=reasons,
        settings={"other": other, "threshold": threshold, "max_p_value": max_p_value},
        note=_NOT_TESTED if against is None else NO_NOTE,
        details={"psi": pd.DataFrame.from_dict(all_psi, orient="index").rename_axis("variable")},
    )


def later_periods(sample: Sample) -> LaterPeriods | None:
    """None unless the sample's dates span several periods."""
    dates = sample.in_memory().date
    if dates is None or np.isnat(dates).all():
        return None
    period_of_row, labels = periods(dates, period_unit(dates))
    dated_labels = labels[:-1]  # the last is for rows without a date
    if len(dated_labels) < 2:
        return None
    rows = np.bincount(period_of_row)[: len(dated_labels)]
    baseline_end = int(np.searchsorted(np.cumsum(rows), _BASELINE_SHARE * rows.sum()))
    baseline_end = min(baseline_end, len(dated_labels) - 2)  # leave at least one period to compare
    return LaterPeriods(np.maximum(period_of_row - baseline_end, 0), dated_labels[baseline_end + 1 :])


def _inflations(sample: Sample, against: Sample | LaterPeriods) -> list[float]:
    """By repeated customers: the baseline's, and then that of each period or sample that is compared with it."""
    if isinstance(against, Sample):
        return [customer_inflation(sample), customer_inflation(against)]
    rows = sample.in_memory()
    return [Repeats.of(rows, against.period_of_row == period).inflation for period in range(len(against.labels) + 1)]


def _count_both_sides(sample: Sample, bins: Bins, against: Sample | LaterPeriods) -> tuple[Counts, dict[str, Counts]]:
    """The baseline's counts by bin, and those of each period or sample that is compared with it."""
    if isinstance(against, Sample):
        return count_bins(sample, bins), {say("selection.other_sample"): count_bins(against, bins)}
    rows = sample.in_memory()
    size = len(bins)
    cell = against.period_of_row * size + bins.assign(rows.column(bins.variable))
    period_count = len(against.labels) + 2  # with the baseline and the undated rows
    counts = Counts.tally(cell, period_count * size, rows.bad, rows.weight)
    later = {label: counts[period * size : (period + 1) * size] for period, label in enumerate(against.labels, start=1)}
    return counts[:size], later


def _shifts(
    bins: Bins, baseline: Counts, compared: Mapping[str, Counts], inflations: Sequence[float], max_p_value: float
) -> list[_Shift]:
    shifts = []
    of_baseline, *of_compared = inflations
    for (where, counts), inflation in zip(compared.items(), of_compared, strict=True):
        expected = expected_counts(bins, baseline, counts, of_baseline)
        # Bonferroni's correction, since the worst of several periods is reported.
        p_value = min(psi_p_value(expected, counts, of_baseline, inflation) * len(compared), 1)
        shifts.append(_Shift(where, psi(expected, counts), p_value, beyond_chance=p_value <= max_p_value))
    return shifts


def _reason(shift: _Shift, threshold: float) -> Text:
    if shift.psi <= threshold:
        return say("selection.psi", psi=shift.psi, where=shift.where)
    if shift.beyond_chance:
        return say("selection.psi_above", psi=shift.psi, where=shift.where, threshold=threshold)
    return say("selection.psi_could_be_chance", psi=shift.psi, where=shift.where)
