"""Candidate cuts: about equal shares of the rows, moved to numbers that a person would choose."""

import math
from collections.abc import Collection

import numpy as np

from scorecard_kit.core.values import level_text

_SPIKE_SHARE = 0.1  # a value this common is a class of its own


def fine_cuts(
    values: np.ndarray, share: np.ndarray, count: int, roundings: Collection[float]
) -> dict[float, tuple[float, ...]]:
    """Cuts for about `count` classes of these distinct values, by how many classes a cut may move to be round."""
    if len(values) <= count:
        return dict.fromkeys(roundings, tuple(_cut_before(values, position) for position in range(1, len(values))))
    starts = _class_positions(share, count)
    large = np.flatnonzero(share > _SPIKE_SHARE / 2)
    spikes = large[np.round(share[large], 12) >= _SPIKE_SHARE]
    return {rounding: _cuts(values, starts, spikes, count, rounding) for rounding in roundings}


def _cuts(values: np.ndarray, starts: np.ndarray, spikes: np.ndarray, count: int, rounding: float) -> tuple[float, ...]:
    cuts: dict[int, float] = {}  # by the position of the first value above, so that no two split the rows alike

    def add(cut: float) -> None:
        cuts.setdefault(int(values.searchsorted(values.dtype.type(cut))), cut)

    spike_edges = [int(edge) for edge in np.union1d(spikes, spikes + 1) if 0 < edge < len(values)]
    for edge in spike_edges:
        add(_cut_beside_spike(values, starts, spikes, edge, rounding))

    # The two end classes are half as large as the others, because risk changes fastest in the tails.
    for target in (np.arange(count - 1) + 0.5).tolist():
        nearest = _nearest_start(starts, target)
        beside_a_spike = nearest in spike_edges or any(abs(starts[edge] - target) < 0.5 for edge in spike_edges)
        if nearest not in cuts and not beside_a_spike:
            add(_cut_near(values, starts, nearest, target - rounding, target + rounding))
    return tuple(sorted(cuts.values()))


def _value_at(values: np.ndarray, position: int) -> float:
    if values.dtype == np.float64:
        return float(values[position]) + 0.0  # adding 0.0 turns -0.0 into 0.0
    return float(level_text(values[position]))  # through text, so that a float32 0.7 is 0.7


def _cut_before(values: np.ndarray, position: int) -> float:
    """The roundest number that separates this value from the one before it."""
    value = _value_at(values, position)
    return roundest(_value_at(values, position - 1), value, value)


def _cut_near(values: np.ndarray, starts: np.ndarray, position: int, low: float, high: float) -> float:
    """The roundest cut before this value, or before any value that starts between `low` and `high` classes."""
    first = max(min(int(starts.searchsorted(low)), position), 1)
    last = max(int(starts.searchsorted(high, side="right")) - 1, position)
    return roundest(_value_at(values, first - 1), _value_at(values, last), _value_at(values, position))


def _cut_beside_spike(values: np.ndarray, starts: np.ndarray, spikes: np.ndarray, edge: int, rounding: float) -> float:
    cut = _cut_before(values, edge)
    if float(f"{cut:.2g}") == cut:
        return cut
    # To avoid a cut such as 5001, the spike's class takes in its nearest neighbours.
    room_below = 0 if edge - 1 in spikes else 2 * rounding
    room_above = 0 if edge in spikes else 2 * rounding
    return _cut_near(values, starts, edge, starts[edge] - room_below, starts[edge] + room_above)


def _nearest_start(starts: np.ndarray, target: float) -> int:
    """The position of the value that starts nearest to `target`. No cut can come before the first value."""
    after = min(int(starts.searchsorted(target)), len(starts) - 1)
    if after > 1 and target - starts[after - 1] < starts[after] - target:
        return after - 1
    return after


def _class_positions(share: np.ndarray, count: int) -> np.ndarray:
    """Where each value starts, counted in classes. A common value fills one class however large it is."""
    cap = 1 / count
    for _ in range(count):
        common = share > cap
        cap = share[~common].sum() / (count - common.sum())
        if (share > cap).sum() == common.sum():
            break
    capped = np.minimum(share, cap)
    starts: np.ndarray = (np.cumsum(capped) - capped) / capped.sum() * (count - 1)
    return np.round(starts, 9)  # so that the scale of the weights cannot tip a tie


def roundest(above: float, up_to: float, near: float) -> float:
    """The number with the fewest digits in (above, up_to], and of several such the nearest to `near`."""
    if above < 0 <= up_to:
        return 0.0
    magnitude = math.floor(math.log10(max(abs(above), abs(up_to))))
    for exponent in range(magnitude, max(magnitude - 16, -300), -1):
        multiple = math.floor(near / 10.0**exponent)
        candidates = [float(f"{multiple + step}e{exponent}") for step in (0, 1)]
        if in_range := [number for number in candidates if above < number <= up_to]:
            return min(in_range, key=lambda number: abs(number - near))
    return near
