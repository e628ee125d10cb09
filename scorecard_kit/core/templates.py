"""The TOML files in templates/, and a bank's own changes to them."""

import copy
import tomllib
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.storage import FilePath

_TYPE_NAMES = {str: "text", bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "a table"}


def shipped_text(name: str) -> str:
    return (resources.files("scorecard_kit_templates") / f"{name}.toml").read_text(encoding="utf-8")


def shipped_template(name: str) -> dict[str, Any]:
    """The caller's own, to change."""
    return copy.deepcopy(_parsed(shipped_text(name)))


@cache
def _parsed(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def read_toml(path: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ScorecardError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise ScorecardError(f"{str(path)!r} is not valid TOML in UTF-8: {error}. Correct it.") from error


def overlay(base: dict[str, Any], changes: dict[str, Any], source: str, prefix: str = "") -> dict[str, Any]:
    """`base` with `changes` on top. Every changed key must exist in `base`, with the same kind of value."""
    merged = dict(base)
    for key, value in changes.items():
        if key not in base:
            raise ScorecardError(f"{source} has the key {prefix + key!r}, which is not known. {suggestion(key, base)}")
        wanted = _TYPE_NAMES[type(base[key])]
        if _TYPE_NAMES.get(type(value)) != wanted:
            raise ScorecardError(f"{source} has {prefix + key} = {value!r}. Give {wanted}.")
        merged[key] = overlay(base[key], value, source, f"{prefix}{key}.") if isinstance(value, dict) else value
    return merged
