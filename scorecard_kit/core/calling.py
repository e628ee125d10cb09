"""Calling a function with the inputs that its parameters name, as checks and report sections are called."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any


def arguments_for(function: Callable[..., Any], available: Mapping[str, Any]) -> dict[str, Any] | None:
    """The inputs that the function names, or None if it lacks one that it needs.

    An input that is None does not exist. A parameter with a default is one that the function can do without.
    """
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if available.get(name) is not None:
            arguments[name] = available[name]
        elif parameter.default is inspect.Parameter.empty:
            return None
    return arguments
