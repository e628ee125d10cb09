"""The rules of a stepwise search, and the level at which a variable may enter."""

from dataclasses import dataclass
from typing import Literal, get_args

from scorecard_kit.core.errors import check_choice, check_number

Direction = Literal["forward", "backward", "bidirectional"]
Criterion = Literal["p_value", "aic", "bic"]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
FALSE_DISCOVERY_RATE = 0.15
FIRST_ENTRY = 0.05
LOOSEST_LEVEL = 0.05


@dataclass(frozen=True)
class StepRules:
    direction: Direction
    criterion: Criterion
    p_enter: float
    p_stay: float
    max_variables: int | None
    max_vif: float | None
    sign_check: bool

    def __post_init__(self) -> None:
        check_choice("direction", self.direction, DIRECTIONS)
        check_choice("criterion", self.criterion, CRITERIA)
        check_number("p_enter", self.p_enter, 0, 1)
        check_number("p_stay", self.p_stay, 0, 1)
        check_number("max_variables", self.max_variables, 1, whole=True, optional=True)
        check_number("max_vif", self.max_vif, 1, optional=True)


def entry_level(place: int, tried: int) -> float:
    """The p-value at which a variable may be the `place`-th to enter, of `tried` candidates.

    These are Benjamini and Gavrilov's levels, which hold the expected share of false entrants to the false discovery
    rate. The first is stricter, so that a list of pure noise gives any model only one time in twenty.
    """
    rate = FALSE_DISCOVERY_RATE
    place = min(place, tried)
    level = FIRST_ENTRY / tried if place == 1 else place * rate / (tried + 1 - place * (1 - rate))
    return float(f"{min(level, LOOSEST_LEVEL):.2g}")
