"""The classes that bins are built from. They are made without looking at the outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.cuts import fine_cuts
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.values import Code, as_numbers, distinct_numbers, level_key
from scorecard_kit.data.batch import Batch, combine
from scorecard_kit.data.outcome import spelling_counts
from scorecard_kit.data.sample import Sample

# A level is small if it is below both of these.
SMALL_LEVEL_SHARE = 0.01
SMALL_LEVEL_ROWS = 200
MAX_LEVELS = 100_000
_ROOM_FOR_CODES = 1000  # blanks and special codes are counted with the levels, and are outside MAX_LEVELS
NEAR_QUANTILES = 0.1  # a rounding of the cuts that leaves the classes all but equal


@dataclass(frozen=True)
class FineClasses:
    bins: Bins
    rows_per_customer: float = 1.0


@dataclass(frozen=True)
class _LevelRows:
    """The rows of each level. They add over batches, until there are too many levels to bin."""

    rows: dict[str, int]

    def __add__(self, other: "_LevelRows") -> "_LevelRows":
        if len(self.rows) > MAX_LEVELS + _ROOM_FOR_CODES:
            return self
        return _LevelRows(combine(self.rows, other.rows))


def levels_of(sample: Sample, variables: Sequence[str]) -> dict[str, Mapping[str, int]]:
    """The rows of every spelling of every level, blank included. One pass serves all the variables, and is cached."""
    cached: dict[str, Mapping[str, int]] = sample.cached("levels", dict)
    new = [name for name in variables if name not in cached]

    def count_levels(batch: Batch) -> list[_LevelRows]:
        return [_LevelRows(spelling_counts(batch.column(name))) for name in new]

    if new:
        for name, levels in zip(new, sample.summarise(count_levels, new), strict=True):
            cached[name] = levels.rows
    return {name: cached[name] for name in variables}


def declared_bins(sample: Sample, variable: str, kind: str | None = None) -> Bins:
    """A variable as the sample declares it, before it has cuts or groups."""
    return Bins(
        variable,
        kind or sample.kinds[variable],
        special_codes=sample.special_codes.get(variable, ()),
        case_sensitive=variable in sample.roles.case_sensitive,
        derivation=sample.derivations.get(variable),
    )


def fine_classes(sample: Sample, like: Bins, count: int, rounding: float = NEAR_QUANTILES) -> FineClasses:
    """About `count` intervals of a numeric variable, or a class for each level of a categorical one.

    `like` gives the variable, its type and its special codes. A large sample's intervals come from a subsample.
    """
    rows_per_customer = sample.rows / sample.customers
    if like.kind == "categorical":
        groups = tuple((level,) for level in _regular_levels(sample, like))
        return FineClasses(replace(like, groups=groups, missing_and_special_bins=()), rows_per_customer)
    by_rounding: dict[float, Bins] = sample.cached(("intervals", like.variable, count, like.special_codes), dict)
    if rounding not in by_rounding:
        # The folds will ask for unrounded cuts, and one sort of the column serves both.
        by_rounding |= _intervals(sample.drawn(), like.variable, count, {rounding, 0.0}, like.special_codes)
    bins = by_rounding[rounding]
    return FineClasses(replace(bins, derivation=like.derivation) if like.derivation else bins, rows_per_customer)


def _regular_levels(sample: Sample, like: Bins) -> list[str]:
    """The levels other than blanks and special codes, each in its commonest spelling."""
    rows = levels_of(sample, [like.variable])[like.variable]
    spelling_of: dict[str, str] = {}
    for spelling in sorted(rows, key=lambda spelling: (-rows[spelling], spelling)):
        spelling_of.setdefault(level_key(spelling, like.case_sensitive), spelling)
    missing_and_special = {level_key(str(code), like.case_sensitive) for code in ("", *like.special_codes)}
    return sorted(spelling for key, spelling in spelling_of.items() if key not in missing_and_special)


def _intervals(
    sample: Sample, variable: str, count: int, roundings: set[float], codes: tuple[Code, ...]
) -> dict[float, Bins]:
    """A numeric variable's fine classes, for each of these roundings of the cuts."""
    values, share = _distinct_values(sample, variable, codes)
    all_cuts = fine_cuts(values, share, count, roundings)
    return {rounding: Bins(variable, "numeric", cuts=cuts, special_codes=codes) for rounding, cuts in all_cuts.items()}


def _distinct_values(sample: Sample, variable: str, codes: tuple[Code, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The regular values in order, and the share of each. An infinity counts as the nearest finite value."""
    batch = sample.in_memory()
    numbers = as_numbers(batch.column(variable), codes)[0]
    is_finite = np.isfinite(numbers)
    if not is_finite.any():
        return np.array([]), np.array([])
    if np.isinf(numbers).any():
        numbers = np.clip(numbers, numbers[is_finite].min(), numbers[is_finite].max())
    if sample.weighted and batch.weight is not None:
        is_regular = ~np.isnan(numbers)
        values, index = np.unique(numbers[is_regular], return_inverse=True)
        weights = np.bincount(index, weights=batch.weight[is_regular])
    else:
        values, weights = distinct_numbers(numbers)
    return values, weights / weights.sum()


def plain_bins(sample: Sample, variable: str, kind: str | None = None) -> Bins:
    """Bins for measures on raw values: about ten intervals, or the levels with the rare ones pooled."""
    bins = fine_classes(sample, declared_bins(sample, variable, kind), 11).bins
    if bins.kind == "numeric":
        return bins
    rows = count_bins(sample, bins).rows[: bins.regular]
    rare = rows < min(SMALL_LEVEL_SHARE * sample.rows, SMALL_LEVEL_ROWS)
    groups = [bins.groups[position] for position in np.flatnonzero(~rare)]
    if rare.any():
        groups.append(tuple(bins.groups[position][0] for position in np.flatnonzero(rare)))
    return replace(bins, groups=tuple(groups), missing_and_special_bins=())
