"""What an analyst changed in the editor, and the options of `develop` that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.names import as_list
from scorecard_kit.core.values import level_text


@dataclass(frozen=True)
class Changes:
    """Each names a variable as the sample spells it. What is not named stays as it is.

    Attributes:
        bins: The one `BinEdit` that replaces all of a variable's overrides. None is back to automatic.
        force_in, drop: The reason, or None to take the variable out of the list. Putting a variable in one list takes
            it out of the other.
        hold_outs_seen: Those that were looked at. They add to any that are recorded.
        columns: The sample's. Without them, two columns whose names differ only by case are taken for one.
        why_automatic, why_released: Why its recorded overrides, or its place in a list, are taken back.

    Examples:
        >>> Changes(drop={"age": "Against policy"}).applied_to({"force_in": ["AGE"]})
        {'force_in': [], 'overrides': [], 'drop': {'age': 'Against policy'}, 'hold_outs_seen': []}
    """

    bins: Mapping[str, Mapping[str, Any] | None] = field(default_factory=dict)
    force_in: Mapping[str, str | None] = field(default_factory=dict)
    drop: Mapping[str, str | None] = field(default_factory=dict)
    hold_outs_seen: Sequence[str] = ()
    columns: Sequence[str] = ()
    why_automatic: Mapping[str, str] = field(default_factory=dict)
    why_released: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in _added(self.force_in):
            if any(self.means(other, name) for other in _added(self.drop)):
                raise ScorecardError(f"{name!r} is both added to the card and dropped. Choose one.")
        for name, edit in self.bins.items():
            if edit is not None and not self.means(edit.get("variable", name), name):
                raise ScorecardError(f"The edit under {name!r} is of {edit['variable']!r}. Put it under that name.")

    def means(self, spelling: str, variable: str) -> bool:
        """Whether `develop` takes this spelling for the variable."""
        if spelling == variable:
            return True
        is_alike = level_text(spelling).casefold() == level_text(variable).casefold()
        return is_alike and not (spelling in self.columns and variable in self.columns)

    def check_reasons(self) -> None:
        """Refuse an edit that has no reason."""
        bins = [(name, edit.get("reason")) for name, edit in self.bins.items() if edit is not None]
        reasons = [*bins, *_added(self.force_in).items(), *_added(self.drop).items()]
        reasons += [*self.why_automatic.items(), *self.why_released.items()]
        if lacking := list(dict.fromkeys(name for name, reason in reasons if not (reason or "").strip())):
            raise ScorecardError(f"No reason is given for the change to {listing(lacking)}. Give one, and save again.")

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options of `develop` that the saved file will give. The four that can change are always among them."""
        return {
            **options,
            "overrides": self._overrides(options.get("overrides") or []),
            "force_in": self._forced(options.get("force_in")),
            "drop": self._reasons(options.get("drop") or {}, self.drop, self.force_in),
            "hold_outs_seen": list(dict.fromkeys([*as_list(options.get("hold_outs_seen")), *self.hold_outs_seen])),
        }

    def edit_of(self, variable: str) -> dict[str, Any] | None:
        """Its edit as it reads back from a file, with the variable first and the reason last."""
        edit = self.bins[variable]
        if edit is None:
            return None
        given = {key: _plain(value) for key, value in edit.items() if value is not None}
        return {"variable": variable, **dict(sorted(given.items(), key=lambda item: item[0] == "reason"))}

    def places_of(self, variable: str, overrides: Sequence[Mapping[str, Any]]) -> list[int]:
        """The positions of its overrides."""
        return [place for place, override in enumerate(overrides) if self.means(override["variable"], variable)]

    def _overrides(self, earlier: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        """An edit stands where the variable's first override stood, or else last."""
        overrides = list(earlier)
        for name in self.bins:
            places, edit = self.places_of(name, overrides), self.edit_of(name)
            overrides = [override for place, override in enumerate(overrides) if place not in places]
            if edit is not None:
                overrides.insert(places[0] if places else len(overrides), edit)
        return overrides

    def _forced(self, earlier: Any) -> list[str] | dict[str, str]:
        """A list stays a list until a variable is added. Its entries then have a blank reason."""
        if isinstance(earlier, Mapping):
            return self._reasons(earlier, self.force_in, self.drop) or []
        reasons = self._reasons(dict.fromkeys(as_list(earlier), ""), self.force_in, self.drop)
        return reasons if _added(self.force_in) else [name for name in as_list(earlier) if name in reasons]

    def _reasons(
        self, earlier: Mapping[str, str], changed: Mapping[str, str | None], opposite: Mapping[str, str | None]
    ) -> dict[str, str]:
        """A variable that is there already keeps its place and its spelling."""
        reasons = dict(earlier)
        for name, reason in {**dict.fromkeys(_added(opposite)), **changed}.items():
            spellings = [spelling for spelling in reasons if self.means(spelling, name)]
            if reason is None:
                reasons = {spelling: why for spelling, why in reasons.items() if spelling not in spellings}
            else:
                reasons |= dict.fromkeys(spellings or [name], reason)
        return reasons


def _added(reasons: Mapping[str, str | None]) -> dict[str, str]:
    return {name: reason for name, reason in reasons.items() if reason is not None}


def _plain(value: Any) -> Any:
    """With tuples as lists, NumPy's values as Python's, and keys as text."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
