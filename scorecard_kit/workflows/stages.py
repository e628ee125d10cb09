"""Selection methods with their options, as analysts write them down."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any, get_args, get_type_hints

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import as_list
from scorecard_kit.core.option import Field, Option, fields_of
from scorecard_kit.options.checking import checked
from scorecard_kit.selection import METHODS, stepwise
from scorecard_kit.selection.stepwise_rules import DIRECTIONS


def read_stages(stages: Any) -> list[dict[str, Any]]:
    """Each stage as plain data, `{"method": name, **options}`, so that it can be stored and run again."""
    listed = [stages] if isinstance(stages, Mapping) else as_list(stages)
    if not listed:
        raise ScorecardError("The list of selection methods is empty. Name at least one, as in ['information_value'].")
    return [_read_stage(stage) for stage in listed]


def _read_stage(stage: Any) -> dict[str, Any]:
    method, options = _method_and_options(stage)
    name = method.__name__ if method in (stepwise, *METHODS.values()) else method
    if name == "stepwise":
        name = options.pop("direction", "bidirectional")
    if not isinstance(name, str) or name not in METHODS:
        raise ScorecardError(f"{name!r} is not a selection method. {suggestion(name, METHODS)}")
    return {"method": name, **options}


def _method_and_options(stage: Any) -> tuple[Any, dict[str, Any]]:
    if isinstance(stage, Mapping):
        options = dict(stage)
        return options.pop("method", None), options
    if isinstance(stage, partial):
        return stage.func, dict(stage.keywords)
    if isinstance(stage, tuple | list) and len(stage) == 2:
        method, options = stage
        if isinstance(options, Mapping):
            return method, dict(options)
    return stage, {}


def options_of(method: str) -> dict[str, Field]:
    """The keywords that a method takes, read from its signature."""
    function = stepwise if method in DIRECTIONS else METHODS[method]
    hints = get_type_hints(function)
    fields = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            fields[name] = Field(name, hints[name], Option())
        elif parameter.kind is parameter.VAR_KEYWORD:
            fields |= fields_of(*get_args(hints[name]))  # the TypedDict in Unpack[...]
    return fields


def check_stage(stage: Mapping[str, Any], shared: Mapping[str, Field]) -> None:
    """Check the names and types of a stage's options, and the ranges of those that are declared in `shared`."""
    method = stage["method"]
    fields = options_of(method)
    for name, value in stage.items():
        if name == "method":
            continue
        if name not in fields:
            raise ScorecardError(f"The stage {method!r} has no option {name!r}. {suggestion(name, fields)}")
        checked(shared.get(name, fields[name]), value, f"In the stage {method!r}, {name}")
