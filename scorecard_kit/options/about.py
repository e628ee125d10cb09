"""The analyst's own text for a workbook."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Required, Unpack

from typing_extensions import TypedDict

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import match_name
from scorecard_kit.core.option import Option, fields_of, with_fields_of
from scorecard_kit.options.checking import checked


class Change(TypedDict, total=False):
    """A row of the change history."""

    version: str
    date: str | datetime.date | datetime.datetime
    change: Required[str]
    by: str


class Monitored(TypedDict, total=False):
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
        str | Sequence[Monitored | str] | None,
        Option("What is watched, as a text or with measure, frequency, trigger and action.", default="", flag=False),
    ]
    sections: Annotated[
        Mapping[str, str | Sequence[str]] | None,
        Option("By heading: a text of the bank's own, or its paragraphs.", default={}, flag=False),
    ]


@dataclass(frozen=True)
@with_fields_of(AboutOptions)
class About:
    """The analyst's own text. What is left out reads "not provided"."""

    if TYPE_CHECKING:

        def __init__(self, **about: Unpack[AboutOptions]) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    def __post_init__(self) -> None:
        if self.date is None:
            object.__setattr__(self, "date", datetime.date.today())

    @classmethod
    def from_options(cls, options: Mapping[str, Any], columns: Sequence[str]) -> "About":
        """Checked, and with each variable spelled as in `columns`."""
        fields = fields_of(AboutOptions)
        for name in options:
            if name not in fields:
                raise ScorecardError(f"The pack has no text named {name!r}. {suggestion(name, fields)}")
        given = {name: checked(fields[name], value) for name, value in options.items() if value is not None}
        for option in ("descriptions", "rationales"):
            place, texts = f"the data ({option}=)", given.get(option, {})
            given[option] = {match_name(variable, columns, place): text for variable, text in texts.items()}
        return cls(**given)
