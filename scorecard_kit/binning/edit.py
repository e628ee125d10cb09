"""An edit of one variable's bins, as plain data."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required

from typing_extensions import TypedDict  # pydantic cannot read typing's own before Python 3.12

from scorecard_kit.binning.constraints import Limits
from scorecard_kit.core.errors import ScorecardError

Points = Literal["neutral", "worst", "own"]


class BinEdit(TypedDict, total=False):
    """The arguments of `Binning.override`, and an entry of `overrides=`. The functions of `bin_edits` make one.

    Attributes:
        variable: The variable's name.
        cuts: Where each numeric bin starts.
        groups: The levels of each categorical bin.
        limits: Constraints to bin the variable again under, in place of cuts or groups.
        merge: "missing" or a special code, mapped to a value in the bin that it joins.
        points: "missing" or a special code, mapped to "neutral", "worst" or "own".
        reason: Why, for the log and the pack.

    Examples:
        >>> sk.BinEdit(variable="age", cuts=[30, 50], reason="Policy")
        {'variable': 'age', 'cuts': [30, 50], 'reason': 'Policy'}
    """

    variable: Required[str]
    cuts: Sequence[float] | None
    groups: Sequence[Sequence[Any]] | None
    limits: Limits | None
    merge: Mapping[Any, Any] | None
    points: Mapping[Any, Points] | None
    reason: str


def check_keys(variable: str, edit: Mapping[str, Any]) -> None:
    """An edit must change something, and may set the regular bins in one way only."""
    given = {key for key, value in edit.items() if value is not None}
    ways = given & {"cuts", "groups", "limits"}
    if "limits" in ways and len(ways) > 1:
        raise ScorecardError(f"limits= bins {variable!r} again automatically, so leave out cuts= and groups=.")
    if len(ways) > 1 or not (ways or given & {"merge", "points"}):
        raise ScorecardError(f"To override {variable!r}, give cuts= or groups= (not both), limits=, merge= or points=.")
