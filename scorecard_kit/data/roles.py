"""Which column is the outcome, the weight, the customer and the date, and how the others are to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name, match_names

_ONE_COLUMN = ("target", "weight", "id", "date")
_LISTS_OF_COLUMNS = ("ignore", "categorical", "numeric", "protected", "case_sensitive")


@dataclass(frozen=True)
class Roles:
    """The declaration of a table of loans. The arguments of `Sample` explain each field."""

    target: str | None = None
    bad: Any = None
    good: Any = None
    weight: str | None = None
    id: str | None = None
    date: str | None = None
    date_format: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    case_sensitive: Sequence[str] = ()
    protected: Sequence[str] = ()
    numeric: Sequence[str] = ()
    special_codes: Mapping[str, Sequence[Any]] | Sequence[Any] | None = None

    def matched_to(self, columns: Sequence[str]) -> "Roles":
        """The same roles, with every name spelled as in the table. A name that is not there is an error."""
        matched: dict[str, Any] = {}
        for role in _ONE_COLUMN:
            if (name := getattr(self, role)) is not None:
                matched[role] = match_name(name, columns, f"the data ({role}=)")
        for role in _LISTS_OF_COLUMNS:
            matched[role] = tuple(match_names(getattr(self, role), columns, f"the data ({role}=)"))
        return replace(self, **matched)

    @property
    def by_column(self) -> dict[str, str]:
        """The role of each column that is no candidate: "target", "weight", "id", "date" or "ignored"."""
        roles = dict.fromkeys(self.ignore, "ignored")
        for role in _ONE_COLUMN:
            name = getattr(self, role)
            if name is None:
                continue
            if roles.get(name, "ignored") != "ignored":
                raise ScorecardError(f"Column {name!r} is given as both {roles[name]}= and {role}=. Give it one role.")
            roles[name] = role
        return roles
