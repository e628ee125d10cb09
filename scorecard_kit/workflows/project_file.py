"""Reading a settings file, and checking its keys and their types."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.option import Field
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import read_toml
from scorecard_kit.options.checking import find_fault, keys_within
from scorecard_kit.options.tables import MODEL_TABLES, TABLES, TOP_KEYS, model_fields

FORMAT_VERSION = 1


def read_project_file(path: FilePath) -> dict[str, Any]:
    settings = read_toml(path)
    check_settings(settings, repr(str(path)))
    return settings


def develop_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `develop` that a file states. Those that the editor changes are there even when empty."""
    options: dict[str, Any] = {"overrides": settings.get("overrides", []), "drop": {}, "hold_outs_seen": []}
    for table in MODEL_TABLES:
        fields = model_fields(table)
        options |= {key: value for key, value in settings.get(table, {}).items() if key in fields}
    options["force_in"] = options.get("force_in") or []
    return copy.deepcopy(options)


def check_settings(settings: Mapping[str, Any], source: str) -> None:
    """`source` is how an error names the file."""
    version = settings.get("version", 1)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ScorecardError(
            f"{source} has version = {version}, and this scorecard_kit reads up to {FORMAT_VERSION}. Upgrade "
            "scorecard_kit."
        )
    for name, value in settings.items():
        if name in TABLES:
            _check_table(name, value, source)
        elif name in TOP_KEYS:
            _check_value(TOP_KEYS[name], value, name, source)
        else:
            raise _unknown_key("", name, [*TOP_KEYS, *TABLES], source)
    for table, key in (("data", "file"), ("sample", "target")):
        if key not in settings.get(table, {}):
            raise ScorecardError(f'{source} lacks {table}.{key}. Add {key} = "..." under [{table}].')
    data = settings["data"]
    if data.get("skip_rows") and data.keys() & {"test_file", "out_of_time_file"}:
        raise ScorecardError(
            f"{source} has data.skip_rows and several files, in which those rows may be applicants. Delete the rows "
            "from the files instead."
        )


def _check_table(table: str, keys: object, source: str) -> None:
    if not isinstance(keys, Mapping):
        raise ScorecardError(f"{source} has {table} = {keys!r}. Give a table.")
    for name, value in keys.items():
        if name not in TABLES[table]:
            raise _unknown_key(table, name, TABLES[table], source)
        _check_value(TABLES[table][name], value, f"{table}.{name}", source)


def _check_value(field: Field, value: Any, key: str, source: str) -> None:
    fault = find_fault(value, field.annotation)
    if fault is None:
        return
    for step in fault.place:
        key += f"[{step + 1}]" if isinstance(step, int) else f".{step}"
    if fault.unknown_key is not None:
        raise _unknown_key(key, fault.unknown_key, keys_within(field.annotation), source)
    if fault.missing_key is not None:
        raise ScorecardError(f'{source} lacks {key}.{fault.missing_key}. Add {fault.missing_key} = "..." there.')
    raise ScorecardError(f"{source} has {key} = {fault.value!r}. Give {' or '.join(fault.wanted)}.")


def _unknown_key(parent: str, name: str, known: Iterable[str], source: str) -> ScorecardError:
    tables_with_it = [table for table, fields in TABLES.items() if name in fields]
    remedy = f"It belongs under [{tables_with_it[0]}]." if tables_with_it else suggestion(name, known)
    key = f"{parent}.{name}" if parent else name
    return ScorecardError(f"{source} has the key {key!r}, which is not known. {remedy}")
