"""Counting a sample's goods and bads in bins, with as few passes over its rows as will do."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.sample import Sample

_Wanted = tuple[Bins, Partition | None]


def count_all(sample: Sample, several: Sequence[Bins], folds: Partition | None = None) -> list[Counts]:
    """The counts of each set of bins, in one pass. With `folds`, they run through each fold's bins in turn."""
    count_ahead(sample, {folds: several})
    return [_counted(sample, folds)[bins] for bins in several]


def count_bins(sample: Sample, bins: Bins) -> Counts:
    return count_all(sample, [bins])[0]


def count_ahead(sample: Sample, wanted: Mapping[Partition | None, Sequence[Bins]]) -> None:
    """Make, in one pass, the counts that `count_all` will be asked for: some by fold and some not."""
    new: dict[str, list[_Wanted]] = defaultdict(list)
    for folds, several in wanted.items():
        for bins in dict.fromkeys(several):
            if bins not in _counted(sample, folds):
                new[bins.variable].append((bins, folds))
    if not new:
        return
    partitions = [folds for folds in wanted if folds]

    def count_batch(batch: Batch) -> list[list[Counts]]:
        fold_of_rows = {folds: folds.part_of(batch) for folds in partitions}

        def count(name: str) -> list[Counts]:
            column, counts = batch.column(name), []
            assigned = {bins: bins.assign(column) for bins in {bins for bins, _ in new[name]}}
            for bins, folds in new[name]:
                cell, size = assigned[bins], len(bins)
                if folds:
                    cell, size = within_folds(cell, size, fold_of_rows[folds], folds.parts), size * folds.parts
                counts.append(Counts.tally(cell, size, batch.bad, batch.weight))
            return counts

        return in_parallel(count, list(new), len(batch))

    finest: dict[str, Bins] = sample.cached("finest classes", dict)
    for name, all_counts in zip(new, sample.summarise(count_batch, list(new)), strict=True):
        for (bins, folds), counts in zip(new[name], all_counts, strict=True):
            _counted(sample, folds)[bins] = counts
            if folds is None and (name not in finest or len(bins) > len(finest[name])):
                finest[name] = bins


def finest_counted(sample: Sample, variable: str) -> Bins | None:
    """Of the variable's bins that have been counted on this sample, those that tell the most values apart."""
    finest: dict[str, Bins] = sample.cached("finest classes", dict)
    return finest.get(variable)


def _counted(sample: Sample, folds: Partition | None) -> dict[Bins, Counts]:
    return sample.cached(("counts", folds), dict)


def cells(bins: Bins, batch: Batch, fold: np.ndarray | None, fold_count: int) -> np.ndarray:
    """Each row's bin, or its bin within its fold."""
    bin_number = bins.assign(batch.column(bins.variable))
    return bin_number if fold is None else within_folds(bin_number, len(bins), fold, fold_count)


def within_folds(bin_number: np.ndarray, bin_count: int, fold: np.ndarray, fold_count: int) -> np.ndarray:
    smallest_type = np.min_scalar_type(fold_count * bin_count).type  # these are kept for every row
    cell: np.ndarray = fold.astype(smallest_type) * smallest_type(bin_count) + bin_number
    return cell
