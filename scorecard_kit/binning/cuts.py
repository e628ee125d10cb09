"""Candidate cuts: about equal shares of the rows, moved to numbers that a person would choose."""

import math

import numpy as np

from scorecard_kit.core.values import level_text

_SPIKE_SHARE = 0.1  # a value this common is a class of its own


def fine_cuts(values: np.ndarray, share: np.ndarray, count: int, rounding: float) -> tuple[float, ...]:
    """Cuts for about `count` classes of these distinct values. A cut may move by `rounding` classes to be round."""

    def value(position: int) -> float:
        return float(level_text(values[position]))  # through text, so that a float32 0.7 is 0.7

    def cut_before(position: int, first: int, last: int) -> float:
        return roundest(value(first - 1), value(last), value(position))

    if len(values) <= count:
        return tuple(cut_before(position, position, position) for position in range(1, len(values)))

    starts = _class_positions(share, count)

    def within(low: float, high: float, position: int) -> tuple[int, int]:
        """The first and last values that start between these two places, and `position` in any case."""
        first, end = int(np.searchsorted(starts, low)), int(np.searchsorted(starts, high, side="right"))
        return max(min(first, position), 1), max(end - 1, position)

    cuts: dict[int, float] = {}

    def add(cut: float) -> None:
        cuts.setdefault(int(np.searchsorted(values, values.dtype.type(cut))), cut)

    spikes = np.flatnonzero(np.round(share, 12) >= _SPIKE_SHARE)
    spike_edges = [int(edge) for edge in np.union1d(spikes, spikes + 1) if 0 < edge < len(values)]
    for edge in spike_edges:
        cut = cut_before(edge, edge, edge)
        if float(f"{cut:.2g}") != cut:  # such as 5001: the spike's class takes in its nearest neighbours instead
            below, above = (0 if side in spikes else 2 * rounding for side in (edge - 1, edge))
            cut = cut_before(edge, *within(starts[edge] - below, starts[edge] + above, edge))
        add(cut)

    # The two end classes are half as large as the others, because risk changes fastest in the tails.
    for target in np.arange(count - 1) + 0.5:
        after = min(int(np.searchsorted(starts, target)), len(values) - 1)
        nearest = after - int(after > 1 and target - starts[after - 1] < starts[after] - target)
        beside_a_spike = nearest in spike_edges or any(abs(starts[edge] - target) < 0.5 for edge in spike_edges)
        if nearest not in cuts and not beside_a_spike:
            add(cut_before(nearest, *within(target - rounding, target + rounding, nearest)))
    return tuple(sorted(cuts.values()))


def _class_positions(share: np.ndarray, count: int) -> np.ndarray:
    """Where each value starts, counted in classes. A common value fills one class however large it is."""
    cap = 1 / count
    for _ in range(count):
        common = share > cap
        cap = share[~common].sum() / (count - common.sum())
        if (share > cap).sum() == common.sum():
            break
    capped = np.minimum(share, cap)
    # Rounded so that the scale of the weights cannot tip a tie.
    return np.round((np.cumsum(capped) - capped) / capped.sum() * (count - 1), 9)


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
