"""The classes that bins are built from. They are made without looking at the outcome."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_kit.binning.variable import count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.names import column_of
from scorecard_kit.core.values import Code, as_numbers, distinct_texts, level_text
from scorecard_kit.data.sample import Sample

RARE_LEVEL_SHARE, RARE_LEVEL_ROWS = 0.01, 200
MAX_LEVELS, _ROOM_FOR_CODES = 100_000, 1000
_SPIKE_SHARE = 0.1  # a value this common is a class of its own
_ROUNDING_ROOM = 0.1  # how far, in classes, a cut may move to land on a round number


@dataclass(frozen=True)
class FineClasses:
    bins: Bins
    flag_share: float  # of the regular rows, the share on the larger side of the commonest value
    rows_per_customer: float = 1.0


@dataclass(frozen=True)
class _Levels:
    """A summary that stops growing once it is past the limit."""

    known: frozenset[str]

    def __add__(self, other: "_Levels") -> "_Levels":
        return self if len(self.known) > MAX_LEVELS + _ROOM_FOR_CODES else _Levels(self.known | other.known)


def levels_of(sample: Sample, variables: Sequence[str]) -> dict[str, frozenset[str]]:
    """Every level in any row, blank included. One pass serves all the variables."""
    known: dict[str, frozenset[str]] = sample.remembered("levels", dict)
    if new := [name for name in variables if name not in known]:
        found = sample.summarise(
            lambda batch: [_Levels(frozenset(distinct_texts(column_of(batch.frame, name))[1])) for name in new], new
        )
        known |= {name: levels.known for name, levels in zip(new, found, strict=True)}
    return {name: known[name] for name in variables}


def fine_classes(sample: Sample, variable: str, count: int, kind: str, codes: tuple[Code, ...]) -> FineClasses:
    """About `count` intervals of a numeric variable, or a class for each level of a categorical one.

    In a large sample the intervals come from its draw.
    """
    if kind == "categorical":
        levels = sorted(levels_of(sample, [variable])[variable] - {"", *codes})
        return FineClasses(Bins(variable, "categorical", groups=tuple((v,) for v in levels), special_codes=codes), 1.0)
    found = sample.remembered(
        ("intervals", variable, count, codes), lambda: _intervals(sample.drawn(), variable, count, codes)
    )
    return replace(found, rows_per_customer=sample.rows / sample.customers)


def _intervals(sample: Sample, variable: str, count: int, codes: tuple[Code, ...]) -> FineClasses:
    rows = sample.in_memory()
    column = column_of(rows.frame, variable)
    numbers = as_numbers(column, codes)[0]
    regular = ~np.isnan(numbers)
    numbers, finite = numbers[regular], numbers[np.isfinite(numbers)]
    if not len(finite):
        return FineClasses(Bins(variable, "numeric", special_codes=codes), 1.0)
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
    bins = Bins(variable, "numeric", cuts=_cuts(values, share, count), special_codes=codes)
    return FineClasses(bins, flag_share)


def plain_bins(sample: Sample, variable: str, kind: str | None = None) -> Bins:
    """Bins for measures on raw values: about ten intervals, or the levels with the rare ones pooled."""
    bins = fine_classes(
        sample, variable, 11, kind or sample.kinds[variable], sample.special_codes.get(variable, ())
    ).bins
    if bins.kind == "numeric":
        return bins
    rows = count_bins(sample, bins).rows[: bins.regular]
    rare = rows < min(RARE_LEVEL_SHARE * sample.rows, RARE_LEVEL_ROWS)
    pooled = tuple(bins.groups[i][0] for i in np.flatnonzero(rare))
    return replace(bins, groups=(*(bins.groups[i] for i in np.flatnonzero(~rare)), *[pooled] * bool(pooled)), homes=())


def _cuts(values: np.ndarray, share: np.ndarray, count: int) -> tuple[float, ...]:
    def value(position: int) -> float:
        return float(level_text(values[position]))  # through text, so that a float32 0.7 is 0.7

    def cut_before(position: int, first: int, last: int) -> float:
        return roundest(value(first - 1), value(last), value(position))

    if len(values) <= count:
        return tuple(cut_before(position, position, position) for position in range(1, len(values)))

    # A common value fills one class however large it is; the other values share the remaining classes.
    cap = 1 / count
    for _ in range(count):
        common = share > cap
        cap = share[~common].sum() / (count - common.sum())
        if (share > cap).sum() == common.sum():
            break
    capped = np.minimum(share, cap)
    # Where each value starts, in classes. Rounded so that the scale of the weights cannot tip a tie.
    starts = np.round((np.cumsum(capped) - capped) / capped.sum() * (count - 1), 9)

    spikes = np.flatnonzero(np.round(share, 12) >= _SPIKE_SHARE)
    fixed = [int(edge) for edge in np.union1d(spikes, spikes + 1) if 0 < edge < len(values)]
    cuts = {edge: cut_before(edge, edge, edge) for edge in fixed}
    # The two end classes are half as large as the others, because risk changes fastest in the tails.
    for target in np.arange(count - 1) + 0.5:
        after = min(int(np.searchsorted(starts, target)), len(values) - 1)
        nearest = after - int(after > 1 and target - starts[after - 1] < starts[after] - target)
        if nearest in cuts or any(abs(starts[edge] - target) < 0.5 for edge in fixed):
            continue
        first = min(int(np.searchsorted(starts, target - _ROUNDING_ROOM)), nearest)
        last = max(int(np.searchsorted(starts, target + _ROUNDING_ROOM, side="right")) - 1, nearest)
        cut = cut_before(nearest, first, last)
        cuts.setdefault(int(np.searchsorted(values, values.dtype.type(cut))), cut)
    return tuple(sorted(cuts.values()))


def roundest(above: float, up_to: float, near: float) -> float:
    """The number with the fewest digits in (above, up_to], and of several such the nearest to `near`."""
    if above < 0 <= up_to:
        return 0.0
    magnitude = math.floor(math.log10(max(abs(above), abs(up_to))))
    for exponent in range(magnitude, max(magnitude - 16, -300), -1):
        multiple = math.floor(near / 10.0**exponent)
        candidates = [float(f"{multiple + step}e{exponent}") for step in (0, 1)]
        if fitting := [number for number in candidates if above < number <= up_to]:
            return min(fitting, key=lambda number: abs(number - near))
    return near
