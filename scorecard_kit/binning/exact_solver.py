"""The bins of largest IV, by dynamic programming over (phase of the trend, last bin, cuts made).

Most problems' best bins are few enough anyway, so the cuts are counted only for those that turn out to need it.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.possible_bins import Edges, PossibleBins
from scorecard_kit.binning.problem import PHASES, Phases

_DIGITS = 11  # gains are rounded so that a tie falls the same way whatever the scale of the weights
_BIN_COST = 1 / 128  # of a rounded gain. Even 100 bins cost less than 1, so it only breaks ties


class BestBins(NamedTuple):
    edges: Edges
    found: np.ndarray  # by problem. It is False, with one bin, where the constraints cannot all hold


def solve_exactly(possible: PossibleBins, trend: str) -> BestBins:
    """The best bins of each problem. Of equally good answers, the one with fewest bins."""
    phases = PHASES[trend]
    best = _best_ivs(possible, phases, count_cuts=False)
    complete = best[-1][:, possible.class_counts, possible.each, 0]  # indexed [last bin's start, problem]
    bin_counts = -complete.max(axis=0) % 1 / _BIN_COST
    within_limits = (possible.limits.min_bins <= bin_counts) & (bin_counts <= possible.most_bins)
    cut_counts = np.where(within_limits, bin_counts - 1, 0).astype(int)
    edges = _trace_back(possible, phases, best, cut_counts, complete.argmax(axis=0))
    found = np.ones(len(bin_counts), dtype=bool)
    if not within_limits.all():
        counted = _with_cuts_counted(possible.only(~within_limits), phases)
        edges[:, ~within_limits] = possible.class_counts[~within_limits]
        edges[: len(counted.edges), ~within_limits], found[~within_limits] = counted
    return BestBins(edges, found)


def _with_cuts_counted(possible: PossibleBins, phases: Phases) -> BestBins:
    best = _best_ivs(possible, phases, count_cuts=True)
    complete = best[-1][:, possible.class_counts, possible.each]  # indexed [last bin's start, problem, cuts]
    iv_by_cuts = complete.max(axis=0)
    iv_by_cuts[:, : possible.limits.min_bins - 1] = -np.inf
    cut_counts = iv_by_cuts.argmax(axis=1)
    last_starts = complete[:, possible.each, cut_counts].argmax(axis=0)
    edges = _trace_back(possible, phases, best, cut_counts, last_starts)
    return BestBins(edges, found=iv_by_cuts.max(axis=1) > -np.inf)


def _best_ivs(possible: PossibleBins, phases: Phases, count_cuts: bool) -> np.ndarray:
    """The table of the dynamic programme.

    Entry [phase, i, j, problem, k] is the largest IV of k + 1 bins that cover classes 0 to j - 1, the last starting
    at i, with the trend no further on than `phase`. Without `count_cuts`, k is 0 and stands for any number.
    """
    classes = possible.most_classes
    gains = np.round(possible.gains[:classes] * 10.0**_DIGITS)[..., None] - _BIN_COST
    best = np.full((len(phases), *gains.shape[:-1], possible.most_bins if count_cuts else 1), -np.inf)
    best[:, 0, :, :, :1] = gains[0]
    without_cut, with_cut = (np.s_[..., :-1], np.s_[..., 1:]) if count_cuts else (np.s_[...], np.s_[...])
    for cut in range(1, classes):
        from_cut = np.s_[cut, cut + 1 :]
        for phase, directions in enumerate(phases):
            before = reduce(np.maximum, (_best_before(possible, best[phase], cut, way) for way in directions))
            ivs = best[phase][from_cut]
            np.add(before[without_cut], gains[from_cut], out=ivs[with_cut])
            if phase > 0:
                np.maximum(ivs, best[phase - 1][from_cut], out=ivs, where=possible.can_turn[from_cut][..., None])
    return best


def _best_before(possible: PossibleBins, best: np.ndarray, cut: int, direction: int) -> np.ndarray:
    """For each bin that starts at this cut, the largest of `best` among the bins that it may follow."""
    starts, ends = np.arange(cut), np.arange(cut + 1, possible.most_classes + 1)
    may_follow = possible.may_follow(direction, starts[:, None], cut, ends[None, :])
    if best.shape[-1] == 1 or not possible.only_rates_matter:  # with one entry for a bin, a sort does not pay
        of_every_pair: np.ndarray = np.where(may_follow[..., None], best[:cut, cut, None], -np.inf).max(axis=0)
        return of_every_pair

    # In order of their bad rates, the bins that are allowed come first. So a running maximum answers for all.
    problem_count, most_bins = best.shape[-2:]
    order = np.argsort(direction * possible.bad_rate[:cut, cut], axis=0)
    running = np.empty((cut + 1, problem_count, most_bins))
    running[0] = -np.inf
    places = (order * best.shape[1] + cut) * problem_count + possible.each
    best.reshape(-1, most_bins).take(places, axis=0, out=running[1:], mode="clip")  # "clip" only spares a buffer
    _accumulate_maximum(running[1:])
    # Summed as bytes for speed, which is safe with at most 100 fine classes.
    allowed_count = may_follow.view(np.uint8).sum(axis=0, dtype=np.uint8).astype(np.intp)
    before: np.ndarray = running.reshape(-1, most_bins).take(allowed_count * problem_count + possible.each, axis=0)
    return before


def _accumulate_maximum(rows: np.ndarray) -> None:
    """In place. NumPy's own takes one number at a time, which is several times slower on long rows."""
    if rows[0].size < 200:
        np.maximum.accumulate(rows, axis=0, out=rows)
        return
    previous = rows[0]
    for row in rows[1:]:
        previous = np.maximum(previous, row, out=row)


def _trace_back(
    possible: PossibleBins, phases: Phases, best: np.ndarray, cut_counts: np.ndarray, last_starts: np.ndarray
) -> Edges:
    """Read the bins out of the table, from the last to the first."""
    edges = np.tile(possible.class_counts, (possible.most_bins + 1, 1))
    edges[cut_counts, possible.each] = last_starts
    phase_of = np.full(len(cut_counts), len(phases) - 1)
    starts = np.arange(possible.most_classes)[:, None]
    entry_of_cuts = np.minimum(np.arange(possible.most_bins), best.shape[-1] - 1)
    for cuts_left in range(cut_counts.max(), 0, -1):
        entry, entry_before = entry_of_cuts[cuts_left], entry_of_cuts[cuts_left - 1]
        problem = possible.each[cut_counts >= cuts_left]
        cut, end, phase = edges[cuts_left, problem], edges[cuts_left + 1, problem], phase_of[problem]
        by_phase = np.where(np.arange(len(phases))[:, None] <= phase, best[:, cut, end, problem, entry], -np.inf)
        phase = phase_of[problem] = np.where(possible.can_turn[cut, end, problem], by_phase.argmax(axis=0), phase)

        may_follow = np.zeros((len(starts), len(problem)), dtype=bool)
        for number, directions in enumerate(phases):
            for way in directions:
                may_follow |= (phase == number) & possible.may_follow(way, starts, cut, end, problem)
        iv_before = np.where(may_follow, best[phase, starts, cut, problem, entry_before], -np.inf)
        edges[cuts_left - 1, problem] = iv_before.argmax(axis=0)
    return edges
