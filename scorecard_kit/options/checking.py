"""Checking a value against its declared type. pydantic finds the fault, and the words are ours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

from typing_extensions import is_typeddict

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.option import Field, alternatives, as_declared

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

# By pydantic's type of error. An alternative that is not here, such as a DataFrame, is not offered.
_WANTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "date_type": "a date",
    "list_type": "a list in brackets",
    "sequence_str": "a list in brackets",
    "dict_type": "a table",
    "mapping_type": "a table",
}
_WANTED_FOR_CLASS = {"Sequence": "a list in brackets", "Mapping": "a table"}
_IN_PYTHON = {"a table": "a mapping, as in {'name': value}", "true or false": "True or False"}

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    """What is wrong, at `place` within a value: an unknown key, a missing key, or else a value of another type."""

    place: Place
    value: Any
    wanted: Sequence[str]
    unknown_key: str | None = None
    missing_key: str | None = None


def find_fault(value: Any, annotation: Any) -> Fault | None:
    """Nothing is converted: "20" is no number, and neither is True."""
    if type(value) is str and str in alternatives(annotation):
        return None  # a plain command gives only a file's name, which is not worth importing pydantic for

    from pydantic import ValidationError

    try:
        _adapter(annotation).validate_python(value, strict=True)
    except ValidationError as error:
        return _innermost(value, error.errors())
    return None


@cache
def _adapter(annotation: Any) -> "TypeAdapter[Any]":
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(annotation, config=ConfigDict(extra="forbid", arbitrary_types_allowed=True))


def _innermost(value: Any, errors: Sequence["ErrorDetails"]) -> Fault:
    """A union gives an error for each of its types. The one that got furthest into the value is the type meant."""
    place = max((_place_of(value, error) for error in errors), key=len)
    errors_there = [error for error in errors if _place_of(value, error) == place]
    first = errors_there[0]
    if first["type"] == "extra_forbidden":
        return Fault(place[:-1], first["input"], [], unknown_key=str(first["loc"][-1]))
    if first["type"] == "missing":
        return Fault(place, first["input"], [], missing_key=str(first["loc"][-1]))
    wanted = dict.fromkeys(filter(None, map(_wanted_by, errors_there)))
    return Fault(place, first["input"], list(wanted) or ["a value of the type that its help names"])


def _place_of(value: Any, error: "ErrorDetails") -> Place:
    """The keys and positions in the error's location, without pydantic's names for the members of a union."""
    place = []
    for step in error["loc"]:
        is_key = isinstance(value, Mapping) and step in value
        if is_key or (isinstance(value, list) and isinstance(step, int)):
            place.append(step)
            value = value[step]
    return tuple(place)


def _wanted_by(error: "ErrorDetails") -> str | None:
    if error["type"] == "literal_error":
        return str(error["ctx"]["expected"])
    if error["type"] == "is_instance_of":
        return _WANTED_FOR_CLASS.get(error["ctx"]["class"])
    return _WANTED.get(error["type"])


def keys_within(annotation: Any) -> list[str]:
    """The keys of the tables that a type holds, such as the limits in `constraints`."""
    if is_typeddict(annotation):
        return list(get_type_hints(annotation))
    return [key for inner in get_args(annotation) for key in keys_within(inner)]


def checked(field: Field, value: Any, called: str = "") -> Any:
    """A keyword's value as plain data. An error names it as `called`, or else by its name."""
    called = called or field.name
    if value is None and isinstance(field.option.default, list | dict):
        return field.default()
    value = as_declared(value, field.annotation)
    if field.is_number_or_choice:
        field.check_range(value, called)
        return value
    fault = find_fault(value, field.annotation)
    if fault is None:
        return value
    where = called + "".join(f"[{step!r}]" for step in fault.place)
    if fault.unknown_key is not None:
        remedy = suggestion(fault.unknown_key, keys_within(field.annotation))
        raise ScorecardError(f"{where} has the key {fault.unknown_key!r}, which is not known. {remedy}")
    if fault.missing_key is not None:
        raise ScorecardError(f"{where}={fault.value!r} lacks the key {fault.missing_key!r}. Add it.")
    wanted = " or ".join(_IN_PYTHON.get(words, words) for words in fault.wanted)
    raise ScorecardError(f"{where}={fault.value!r} is not valid. Give {wanted}.")
