"""The analyst's own text for a workbook."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import match_name


@dataclass(frozen=True)
class About:
    """The analyst's own text. What is left out reads "not provided".

    `descriptions` and `rationales` are by variable: what it is, and why it belongs in the model.
    """

    name: str = ""
    version: str = ""
    purpose: str = ""
    owner: str = ""
    date: datetime.date | str = field(default_factory=datetime.date.today)
    data_source: str = ""
    bad_definition: str = ""
    limitations: str | Sequence[str] = ""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    rationales: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_options(cls, options: Mapping[str, Any], columns: Sequence[str]) -> "About":
        known = [option.name for option in fields(cls)]
        for name in options:
            if name not in known:
                raise ScorecardError(f"The pack has no text named {name!r}. {suggestion(name, known)}")
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        for option in ("descriptions", "rationales"):
            if not isinstance(texts := given.get(option, {}), Mapping):
                raise ScorecardError(
                    f"{option}={texts!r} is not valid. Give each variable with its text, as in {{'age': '...'}}."
                )
            given[option] = {
                match_name(name, columns, f"the data ({option}=)"): str(text) for name, text in texts.items()
            }
        return cls(**given)
