"""An edit of one variable's bins, as plain data."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required, get_args

from typing_extensions import TypedDict  # pydantic cannot read typing's own before Python 3.12

from scorecard_kit.binning.constraints import Limits
from scorecard_kit.core.errors import ScorecardError, check_choice

Points = Literal["neutral", "worst", "own"]
Origin = Literal["automatic", "edited"]


class BinEdit(TypedDict, total=False):
    """The arguments of `Binning.override`, and an entry of `overrides=`. The functions of `bin_edits` make one.

    Attributes:
        variable: The variable's name.
        cuts: Where each numeric bin starts.
        groups: The levels of each categorical bin.
        origin: "automatic" if the cuts or groups are still the search's, and "edited" if they began as the search's.
            Without it they count as fixed beforehand.
        limits: Constraints to bin the variable again under. With `origin`, those of the search that it names.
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
    origin: Origin | None
    limits: Limits | None
    merge: Mapping[Any, Any] | None
    points: Mapping[Any, Points] | None
    reason: str


def check_keys(variable: str, edit: Mapping[str, Any]) -> None:
    """An edit must change something, and may set the regular bins in one way only."""
    given = {key for key, value in edit.items() if value is not None}
    ways = given & {"cuts", "groups", "limits"}
    if "origin" in given:
        check_choice(f"origin of {variable!r}", edit["origin"], get_args(Origin))
        ways -= {"limits"}
        if not ways:
            raise ScorecardError(f"origin= says where the cuts or groups of {variable!r} came from. Give them too.")
    if "limits" in ways and len(ways) > 1:
        raise ScorecardError(f"limits= bins {variable!r} again automatically, so leave out cuts= and groups=.")
    if len(ways) > 1 or not (ways or given & {"merge", "points"}):
        raise ScorecardError(f"To override {variable!r}, give cuts= or groups= (not both), limits=, merge= or points=.")


def with_earlier_reasons(edit: BinEdit, earlier: Sequence[BinEdit]) -> BinEdit:
    """The reasons of the edits that it replaces come first, if something of them stays.

    An edit without a reason gets none, so that the finding on that stands.
    """
    kept = [reason for each in earlier if (reason := each.get("reason", "").strip()) and _stays(each, edit)]
    if not kept or not edit.get("reason", "").strip():
        return edit
    parts = {part.rstrip("."): None for reason in [*kept, edit["reason"]] for part in reason.strip().split("; ")}
    return {**edit, "reason": "; ".join(parts)}


def _stays(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> bool:
    """Whether both set points, merges, limits or regular bins. A later edit restates what it keeps of these."""

    def parts(edit: Mapping[str, Any]) -> set[str]:
        given = {key for key in ("points", "merge", "limits") if edit.get(key)}
        has_bins = edit.get("cuts") is not None or edit.get("groups") is not None
        return given | {"bins"} if has_bins and edit.get("origin") != "automatic" else given

    return bool(parts(earlier) & parts(later))
