"""The marker that declares an option, and what can be read from a declaration.

A declaration is a TypedDict or a dataclass whose fields are `Annotated[type, Option(...)]`. The keywords of a
function, the keys of a settings file, the flags and the labels in a pack are all made from it.
"""

import copy
import dataclasses
import inspect
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from typing_extensions import is_typeddict

from scorecard_kit.core.errors import check_choice, check_number
from scorecard_kit.core.names import as_list

Class = TypeVar("Class", bound=type)


@dataclass(frozen=True, eq=False)
class Option:
    """All that there is to say about an option, besides its name and its type.

    Attributes:
        help: What it does, for `--help` and for `help()`.
        label: Its words on the Reproduction sheet.
        default: Its value when it is not given. A field of a dataclass has its own.
        automatic: None means that the value follows from the data.
        low, high, exclusive: The range of a number, as in `check_number`.
        table: Its table in a settings file, where the options of one declaration are in several.
        flag: Its flag, where that is not its name; or False for none.
        opposite: The flag that turns it off. An option that is on by default has "no-" and its name.
        metavar: What stands for its value in `--help`.
        repeats: Its flag takes one item, which may hold commas, and is repeated for more.
    """

    help: str = ""
    _: KW_ONLY
    label: str = ""
    default: Any = None
    automatic: bool = False
    low: float = -math.inf
    high: float = math.inf
    exclusive: bool = False
    table: str = ""
    flag: str | bool = True
    opposite: str = ""
    metavar: str = ""
    repeats: bool = False


@dataclass(frozen=True, eq=False)
class Field:
    """One option of a declaration."""

    name: str
    annotation: Any
    option: Option

    def default(self) -> Any:
        return copy.copy(self.option.default)

    @property
    def main_type(self) -> Any:
        """The first of the types that it may have."""
        return alternatives(self.annotation)[0]

    @property
    def is_number_or_choice(self) -> bool:
        kinds = alternatives(self.annotation)
        return len(kinds) == 1 and (kinds[0] in (int, float, bool) or get_origin(kinds[0]) is Literal)

    def check_range(self, value: object, called: str = "") -> None:
        """Refuse a number or a choice that is not allowed. An error names it as `called`, or else by its name."""
        if not self.is_number_or_choice or (value is None and NoneType in get_args(self.annotation)):
            return
        called, kind, option = called or self.name, self.main_type, self.option
        if kind in (int, float):
            check_number(called, value, option.low, option.high, whole=kind is int, exclusive=option.exclusive)
        else:
            check_choice(called, value, (True, False) if kind is bool else get_args(kind))


@cache
def _fields_of(declaration: type) -> tuple[Field, ...]:
    defaults = {}
    if dataclasses.is_dataclass(declaration):
        defaults = {field.name: field.default for field in dataclasses.fields(declaration)}
    fields = []
    for name, hint in get_type_hints(declaration, include_extras=True).items():
        annotation, option = get_args(hint) if get_origin(hint) is Annotated else (hint, Option())
        fields.append(Field(name, annotation, replace(option, default=defaults.get(name, option.default))))
    return tuple(fields)


def fields_of(*declarations: type) -> dict[str, Field]:
    """By name, in the order declared."""
    return {field.name: field for declaration in declarations for field in _fields_of(declaration)}


def defaults_of(declaration: type) -> dict[str, Any]:
    """A field that is a declaration itself gives its own defaults."""
    return {
        name: defaults_of(field.annotation) if is_typeddict(field.annotation) else field.default()
        for name, field in fields_of(declaration).items()
    }


def with_fields_of(declaration: type) -> Callable[[Class], Class]:
    """Give a class an attribute for each option, with its default and its help. It goes under `@dataclass`."""

    def add_fields(cls: Class) -> Class:
        fields = fields_of(declaration)
        cls.__annotations__ = {name: field.annotation for name, field in fields.items()}
        for name, field in fields.items():
            if isinstance(field.option.default, list | dict):
                setattr(cls, name, dataclasses.field(default_factory=field.default))
            else:
                setattr(cls, name, field.option.default)
        cls.__doc__ = with_attributes(cls.__doc__, declaration)
        return cls

    return add_fields


def with_attributes(docstring: str | None, declaration: type) -> str:
    """A docstring with each option's help and default added."""
    fields = fields_of(declaration).values()
    lines = [f"    {field.name}: {field.option.help} Default: {field.option.default!r}." for field in fields]
    return "\n".join([inspect.cleandoc(docstring or ""), "", "Attributes:", *lines])


def alternatives(annotation: Any) -> list[Any]:
    """The types of a union, without None. Any other type is its only alternative."""
    kinds = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    return [kind for kind in kinds if kind is not NoneType]


def as_declared(value: Any, annotation: Any) -> Any:
    """A value from Python as plain data: a NumPy number as a number, and a tuple, an Index or one item as a list.

    What does not fit the type is returned as it is, for the check to refuse.
    """
    if isinstance(value, np.generic):
        value = value.item()
    kinds = alternatives(annotation)
    by_origin = {get_origin(kind): get_args(kind) for kind in kinds}
    if value is None:
        return None
    if isinstance(value, Mapping) and is_typeddict(kinds[0]):
        hints = get_type_hints(kinds[0])
        return {key: as_declared(item, hints.get(key)) for key, item in value.items()}
    if isinstance(value, Mapping | pd.Series) and Mapping in by_origin:
        key_type, item_type = by_origin[Mapping]
        return {as_declared(key, key_type): as_declared(item, item_type) for key, item in value.items()}
    is_a_list = len(kinds) == 1 or pd.api.types.is_list_like(value)
    if Sequence in by_origin and is_a_list and not isinstance(value, Mapping | pd.DataFrame):
        (item_type,) = by_origin[Sequence]
        return [as_declared(item, item_type) for item in as_list(value)]
    # A frame's columns may be labelled by numbers, and a version may be one.
    is_a_name = isinstance(value, Real | os.PathLike) and not isinstance(value, bool)
    if is_a_name and str in kinds and float not in kinds and type(value) not in kinds:
        return str(value)
    return value
