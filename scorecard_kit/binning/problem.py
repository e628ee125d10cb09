"""The question that a solver answers: which fine classes start a new bin?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.core.counts import Counts

UP, DOWN = 1, -1
# The directions that the bad rate may take in each phase of a trend. Phases come in order, and any may be empty.
Phases = list[tuple[int, ...]]
PHASES: dict[str, Phases] = {
    "none": [(UP, DOWN)],
    "ascending": [(UP,)],
    "descending": [(DOWN,)],
    "peak": [(UP,), (DOWN,)],
    "valley": [(DOWN,), (UP,)],
}

Starts = tuple[int, ...]  # the first fine class of every bin but the first


class RarePool(NamedTuple):
    """The class that holds the rare levels, and the lowest bad rate that their rows are evidence for."""

    position: int
    least_bad_rate: float


@dataclass(frozen=True, eq=False)
class Problem:
    """Fine classes in order, with the constraints on joining them."""

    classes: Counts
    total: Counts  # of the whole sample, missing and special included
    constraints: Constraints
    sides: tuple[float, ...] = ()  # the weights on either side of the commonest class, which a rare flag's bin may have
    rows_per_customer: float = 1.0
    min_turn_share: float = 0.0
    rare_pool: RarePool | None = None
    by_period: Sequence[Counts] = ()  # the classes in each period, for `keep_order`
