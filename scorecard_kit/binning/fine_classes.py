"""The classes that bins are built from. They are made without looking at the outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_kit.binning.cuts import fine_cuts
from scorecard_kit.binning.variable import count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.names import column_of
from scorecard_kit.core.values import Code, as_numbers, level_key
from scorecard_kit.data.batch import combine
from scorecard_kit.data.outcome import spelling_counts
from scorecard_kit.data.sample import Sample

SMALL_LEVEL_SHARE, SMALL_LEVEL_ROWS = 0.01, 200
MAX_LEVELS, _ROOM_FOR_CODES = 100_000, 1000
NEAR_QUANTILES = 0.1  # a rounding of the cuts that leaves the classes all but equal


@dataclass(frozen=True)
class FineClasses:
    bins: Bins
    flag_share: float  # of the regular rows, the share on the larger side of the commonest value
    rows_per_customer: float = 1.0


@dataclass(frozen=True)
class _Levels:
    """A summary that stops growing once it is past the limit."""

    rows: dict[str, int]

    def __add__(self, other: "_Levels") -> "_Levels":
        return self if len(self.rows) > MAX_LEVELS + _ROOM_FOR_CODES else _Levels(combine(self.rows, other.rows))


def levels_of(sample: Sample, variables: Sequence[str]) -> dict[str, Mapping[str, int]]:
    """The rows of every spelling of every level, blank included. One pass serves all the variables."""
    known: dict[str, Mapping[str, int]] = sample.cached("levels", dict)
    if new := [name for name in variables if name not in known]:
        found = sample.summarise(
            lambda batch: [_Levels(spelling_counts(column_of(batch.frame, name))) for name in new], new
        )
        known |= {name: levels.rows for name, levels in zip(new, found, strict=True)}
    return {name: known[name] for name in variables}


def unsplit(sample: Sample, variable: str, kind: str | None = None) -> Bins:
    """A variable as the sample declares it, before it has cuts or groups."""
    return Bins(
        variable,
        kind or sample.kinds[variable],
        special_codes=sample.special_codes.get(variable, ()),
        case_sensitive=variable in sample.roles.case_sensitive,
    )


def fine_classes(sample: Sample, like: Bins, count: int, rounding: float = NEAR_QUANTILES) -> FineClasses:
    """About `count` intervals of a numeric variable, or a class for each level of a categorical one.

    `like` gives the variable, its type and its special codes. In a large sample the intervals come from its draw.
    """
    variable, codes = like.variable, like.special_codes
    if like.kind == "categorical":
        found = FineClasses(
            replace(like, groups=tuple((level,) for level in _levels(sample, like)), missing_and_special_bins=()), 1.0
        )
    else:
        known: dict[float, FineClasses] = sample.cached(("intervals", variable, count, codes), dict)
        if rounding not in known:
            # The folds will ask for unrounded cuts, and one sort of the column serves both.
            known |= _intervals(sample.drawn(), variable, count, {rounding, 0.0}, codes)
        found = known[rounding]
    return replace(found, rows_per_customer=sample.rows / sample.customers)


def _levels(sample: Sample, like: Bins) -> list[str]:
    """The regular levels, each in its commonest spelling."""
    rows = levels_of(sample, [like.variable])[like.variable]
    spelling_of: dict[str, str] = {}
    for spelling in sorted(rows, key=lambda spelling: (-rows[spelling], spelling)):
        spelling_of.setdefault(level_key(spelling, like.case_sensitive), spelling)
    own_bins = {level_key(str(code), like.case_sensitive) for code in ("", *like.special_codes)}
    return sorted(spelling for key, spelling in spelling_of.items() if key not in own_bins)


def _intervals(
    sample: Sample, variable: str, count: int, roundings: set[float], codes: tuple[Code, ...]
) -> dict[float, FineClasses]:
    rows = sample.in_memory()
    column = column_of(rows.frame, variable)
    numbers = as_numbers(column, codes)[0]
    regular = ~np.isnan(numbers)
    numbers, finite = numbers[regular], numbers[np.isfinite(numbers)]
    if not len(finite):
        return dict.fromkeys(roundings, FineClasses(Bins(variable, "numeric", special_codes=codes), 1.0))
    if len(finite) < len(numbers):
        numbers = np.clip(numbers, finite.min(), finite.max())
    if sample.weighted and rows.weight is not None:
        values, index = np.unique(numbers, return_inverse=True)
        mass = np.bincount(index, weights=rows.weight[regular])
    else:
        values, mass = np.unique(numbers, return_counts=True)
    share = mass / mass.sum()
    commonest = int(np.argmax(np.round(share, 12)))
    flag_share = float(max(share[:commonest].sum(), share[commonest + 1 :].sum()))
    cuts = {rounding: fine_cuts(values, share, count, rounding) for rounding in roundings}
    return {
        rounding: FineClasses(Bins(variable, "numeric", cuts=own, special_codes=codes), flag_share)
        for rounding, own in cuts.items()
    }


def plain_bins(sample: Sample, variable: str, kind: str | None = None) -> Bins:
    """Bins for measures on raw values: about ten intervals, or the levels with the rare ones pooled."""
    bins = fine_classes(sample, unsplit(sample, variable, kind), 11).bins
    if bins.kind == "numeric":
        return bins
    rows = count_bins(sample, bins).rows[: bins.regular]
    rare = rows < min(SMALL_LEVEL_SHARE * sample.rows, SMALL_LEVEL_ROWS)
    pooled = tuple(bins.groups[i][0] for i in np.flatnonzero(rare))
    return replace(
        bins,
        groups=(*(bins.groups[i] for i in np.flatnonzero(~rare)), *[pooled] * bool(pooled)),
        missing_and_special_bins=(),
    )
