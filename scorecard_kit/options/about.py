"""The analyst's own text for a workbook."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import match_name
from scorecard_kit.core.option import Option, fields_of, with_fields_of
from scorecard_kit.options.checking import checked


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
        for option, texts in given.items():
            if isinstance(texts, Mapping):
                place = f"the data ({option}=)"
                given[option] = {match_name(variable, columns, place): text for variable, text in texts.items()}
        return cls(**given)
