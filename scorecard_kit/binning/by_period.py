"""The counts of a variable's bins in each period."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.binning.counting import cells
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.dates import period_unit, periods
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.sample import Sample

NO_DATE = "No date"


class ByPeriod(NamedTuple):
    counts: dict[str, Counts]  # of the periods that have rows, in time order, and then `NO_DATE` if any row lacks one

    @property
    def dated(self) -> dict[str, Counts]:
        return {label: counts for label, counts in self.counts.items() if label != NO_DATE}


def count_by_period(sample: Sample, several: Sequence[Bins], folds: Partition | None = None) -> list[ByPeriod]:
    """As `count_all`, for each month, quarter or year."""
    if not sample.roles.date:
        raise ScorecardError("The sample has no date column, so it has no periods. Declare one with date=.")
    cached: dict[Bins, ByPeriod] = sample.cached(("counts by period", folds), dict)
    new = [bins for bins in dict.fromkeys(several) if bins not in cached]
    unit = period_unit(sample.date_range)
    fold_count = folds.parts if folds else 1

    def count_batch(batch: Batch) -> list[dict[str, Counts]]:
        assert batch.date is not None
        period, labels = periods(batch.date, unit)
        in_use = np.flatnonzero(np.bincount(period)).tolist()
        fold = folds.part_of(batch) if folds else None

        def count(bins: Bins) -> dict[str, Counts]:
            size = fold_count * len(bins)
            cell = period * size + cells(bins, batch, fold, fold_count)
            counts = Counts.tally(cell, len(labels) * size, batch.bad, batch.weight)
            return {labels[place]: counts[place * size : (place + 1) * size] for place in in_use}

        return [count(bins) for bins in new]

    if new:
        for bins, by_label in zip(new, sample.summarise(count_batch, [bins.variable for bins in new]), strict=True):
            cached[bins] = ByPeriod(dict(sorted(by_label.items())))  # digits come before `NO_DATE`
    return [cached[bins] for bins in several]


def rows_by_period(dates: np.ndarray | None) -> list[np.ndarray]:
    """The positions of each period's rows. Those without a date are in none."""
    if dates is None:
        return []
    period, labels = periods(dates, period_unit(dates))
    return [np.flatnonzero(period == place) for place in range(len(labels) - 1)]


def period_counts(sample: Sample, variable: BinnedVariable) -> Counts:
    """The counts behind `period_table`, one for each of its rows."""
    (by_period,) = count_by_period(sample, [variable.bins])
    return Counts(np.hstack([counts[variable.shown].sums for counts in by_period.counts.values()]))


def period_table(sample: Sample, variable: BinnedVariable) -> pd.DataFrame:
    """A row for each period and each bin that is `shown`."""
    (by_period,) = count_by_period(sample, [variable.bins])
    bin_numbers = np.flatnonzero(variable.shown)
    counts = period_counts(sample, variable)
    return pd.DataFrame(
        {
            "period": np.repeat(list(by_period.counts), len(bin_numbers)),
            "bin": np.tile(bin_numbers, len(by_period.counts)),
            "rows": counts.rows.astype(int),
            "count": counts.count,
            "bads": counts.bads,
            "bad_rate": counts.bad_rate,
        }
    )
