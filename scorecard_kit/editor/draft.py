"""The edits so far. Their reasons are kept apart, so that typing one fits nothing again and is not undone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeVar

from scorecard_kit.editor.changes import Changes

Decision = Literal["force_in", "drop", ""]  # blank leaves the variable to the selection
Value = TypeVar("Value")


class Subject(NamedTuple):
    """What a reason is given for."""

    variable: str
    kind: str  # "bins", "force_in" or "drop"; or "automatic" or "release", which take back what was on record


@dataclass(frozen=True)
class Draft:
    """How the model differs from the one that was opened.

    Attributes:
        bins: As in `Changes`, without reasons.
        last: The variable of the edit that made this draft.
        questions: For each subject, the numbers of the questions that its reason answers. The last is on the page.
    """

    bins: Mapping[str, Mapping[str, Any] | None] = field(default_factory=dict)
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    last: str = field(default="", compare=False)
    questions: Mapping[Subject, tuple[int, ...]] = field(default_factory=dict, compare=False)

    @property
    def key(self) -> str:
        """The same for drafts that give the same card."""
        return repr((self.bins, self.decisions))

    def with_bins(self, variable: str, edit: Mapping[str, Any] | None, *, as_opened: bool = False) -> "Draft":
        return replace(self, bins=_with(self.bins, variable, edit, as_opened), last=variable)

    def with_decision(self, variable: str, decision: Decision, *, as_opened: bool) -> "Draft":
        return replace(self, decisions=_with(self.decisions, variable, decision, as_opened), last=variable)

    @property
    def subjects(self) -> list[Subject]:
        return list(self.questions)

    def changes(self, reason: Callable[[Subject], str], seen: Sequence[str], columns: Sequence[str]) -> Changes:
        def listed(kind: Decision) -> dict[str, str | None]:
            return {name: reason(Subject(name, kind)) if to == kind else None for name, to in self.decisions.items()}

        def why(kind: str) -> dict[str, str]:
            return {subject.variable: reason(subject) for subject in self.subjects if subject.kind == kind}

        bins = {name: edit and {**edit, "reason": reason(Subject(name, "bins"))} for name, edit in self.bins.items()}
        return Changes(bins, listed("force_in"), listed("drop"), tuple(seen), columns, why("automatic"), why("release"))


def _with(entries: Mapping[str, Value], name: str, value: Value, leave_out: bool) -> dict[str, Value]:
    if leave_out:
        return {other: each for other, each in entries.items() if other != name}
    return {**entries, name: value}
