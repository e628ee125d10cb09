"""The analyst's own text for a workbook."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Required, Unpack

from typing_extensions import TypedDict

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import match_name
from scorecard_kit.core.option import Option, fields_of, with_fields_of
from scorecard_kit.options.checking import checked

LONG_TEXTS = ("assumptions", "limits_of_use", "change_history", "monitoring_plan", "sections")
GOVERNANCE = ("model_id", "status", "population", "outcome_window", *LONG_TEXTS)


class Change(TypedDict, total=False):
    """A row of the change history."""

    version: str | int
    date: str | datetime.date | datetime.datetime
    by: str
    change: Required[str]


class PlannedMeasure(TypedDict, total=False):
    """A row of the monitoring plan."""

    measure: Required[str]
    frequency: str
    trigger: str
    action: str


class AboutOptions(TypedDict, total=False):
    """The keywords of `to_excel` that give the analyst's text. None is the same as leaving one out."""

    name: Annotated[str | None, Option("The model's name.", default="")]
    version: Annotated[str | int | None, Option("The model's version.", default="")]
    purpose: Annotated[str | None, Option("What the model is for.", default="")]
    owner: Annotated[str | None, Option("Who answers for the model.", default="")]
    date: Annotated[
        str | datetime.date | datetime.datetime | None,
        Option("The date of the workbook. By default today.", flag="pack-date", metavar="DATE"),
    ]
    data_source: Annotated[str | None, Option("Where the loans came from.", default="")]
    bad_definition: Annotated[str | None, Option("What counts as bad.", default="")]
    limitations: Annotated[
        str | Sequence[str] | None, Option("A known limitation of the model.", default="", repeats=True)
    ]
    descriptions: Annotated[Mapping[str, str] | None, Option("By variable: what it is.", default={}, flag=False)]
    rationales: Annotated[
        Mapping[str, str] | None, Option("By variable: why it belongs in the model.", default={}, flag=False)
    ]
    model_id: Annotated[str | int | None, Option("The model's id in the bank's inventory.", default="")]
    status: Annotated[str | None, Option("Where the model stands, such as draft or in use.", default="")]
    population: Annotated[str | None, Option("The applicants or accounts that the model is for.", default="")]
    outcome_window: Annotated[str | None, Option("In words: how long a loan has to go bad.", default="")]
    assumptions: Annotated[
        str | Sequence[str] | None, Option("An assumption that the model rests on.", default="", repeats=True)
    ]
    limits_of_use: Annotated[
        str | Sequence[str] | None, Option("A limit on what the model may be used for.", default="", repeats=True)
    ]
    change_history: Annotated[
        str | Sequence[Change | str] | None,
        Option("Each change, as a text or with version, date, change and by.", default="", flag=False),
    ]
    monitoring_plan: Annotated[
        str | Sequence[PlannedMeasure | str] | None,
        Option("What is watched, as a text or with measure, frequency, trigger and action.", default="", flag=False),
    ]
    sections: Annotated[
        Mapping[str, str | Sequence[str]] | None,
        Option("By heading: a text of the bank's own, or its paragraphs.", default={}, flag=False),
    ]


@dataclass(frozen=True)
@with_fields_of(AboutOptions)
class About:
    """The analyst's own text. What is left out is listed as not provided."""

    if TYPE_CHECKING:

        def __init__(self, **about: Unpack[AboutOptions]) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    def __post_init__(self) -> None:
        if self.date is None:
            object.__setattr__(self, "date", datetime.date.today())

    @classmethod
    def from_options(cls, options: Mapping[str, Any], columns: Sequence[str]) -> "About":
        """Checked, and with each variable spelled as in `columns`."""
        given = checked_text(options)
        for option in ("descriptions", "rationales"):
            place, texts = f"the data ({option}=)", given.get(option, {})
            given[option] = {match_name(variable, columns, place): text for variable, text in texts.items()}
        return cls(**given)

    def has(self, name: str) -> bool:
        """Whether this text was given, and is not blank."""
        text = getattr(self, name)
        return any(map(entries, text.values())) if isinstance(text, Mapping) else bool(entries(text))

    def over(self, standing: Mapping[str, Any]) -> "About":
        """With a template's standing text where the run gave none. Sections go by their headings."""
        filled = {name: text for name, text in standing.items() if not self.has(name)}
        sections = dict(standing.get("sections", {}))
        sections |= {
            heading: text for heading, text in self.sections.items() if entries(text) or heading not in sections
        }
        return replace(self, **filled | {"sections": sections})


def entries(text: Any) -> list[Any]:
    """The items of a list, or else the one text, without those that are blank."""

    def is_blank(item: Any) -> bool:
        return all(map(is_blank, item.values())) if isinstance(item, Mapping) else not str(item).strip()

    return [item for item in (text if isinstance(text, list | tuple) else [text]) if not is_blank(item)]


def checked_text(options: Mapping[str, Any]) -> dict[str, Any]:
    """As plain data, which reads the same after a replay record has held it."""
    fields = fields_of(AboutOptions)
    for name in options:
        if name not in fields:
            raise ScorecardError(f"The pack has no text named {name!r}. {suggestion(name, fields)}")
    given = {name: checked(fields[name], value) for name, value in options.items() if value is not None}
    if isinstance(given.get("change_history"), list):
        given["change_history"] = list(map(_as_text, given["change_history"]))
    if not all(heading.strip() for heading in given.get("sections", {})):
        raise ScorecardError("sections has a text without a heading. Give each one a heading.")
    return given


def _as_text(change: Mapping[str, Any] | str) -> dict[str, str] | str:
    if isinstance(change, str):
        return change
    return {key: str(value.date() if isinstance(value, datetime.datetime) else value) for key, value in change.items()}
