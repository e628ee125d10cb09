"""The keys of a settings file, and the check of their types."""

import datetime
from typing import Any

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import read_toml

FORMAT_VERSION = 1
ANY_NAME = "<name>"

# A type, a tuple of alternatives, a list of one schema for its items, or a dict of keys.
_NUMBER, _VALUE = (float,), (str, float, bool)
_LABELS, _TEXTS = (*_VALUE, [_VALUE]), {ANY_NAME: str}
_LIMITS = {
    **dict.fromkeys(("max_bins", "min_bins", "min_bads", "min_goods", "fine_classes"), int),
    **dict.fromkeys(("min_bin_share", "min_gap", "max_p_value", "rare_level_share"), _NUMBER),
    **dict.fromkeys(("min_standard_errors", "min_turn_share", "cut_rounding"), _NUMBER),
    "trend": str,
}
SCHEMA: dict[str, Any] = {
    "version": int,
    "data": {
        **dict.fromkeys(("file", "test_file", "out_of_time_file", "sheet", "encoding", "separator", "decimal"), str),
        "header_row": int,
        "stream": bool,
        "text": [str],
        "skip_rows": [int],
        "keep_rows": ([int], str),
    },
    "sample": {
        **dict.fromkeys(("target", "weight", "id", "date", "date_format"), str),
        **dict.fromkeys(("bad", "good"), _LABELS),
        **{key: [str] for key in ("ignore", "categorical", "numeric", "case_sensitive", "protected")},
        "special_codes": ([_VALUE], {ANY_NAME: [_VALUE]}),
    },
    "split": {"test": _NUMBER, "seed": int, "out_of_time": (str, datetime.date)},
    "binning": {**_LIMITS, "solver": str, "edits": str, "constraints": {ANY_NAME: _LIMITS}},
    "overrides": [
        {"variable": str, "cuts": [_NUMBER], "groups": [[_VALUE]], "merge": {ANY_NAME: _VALUE}, "reason": str}
    ],
    "selection": {
        **{key: [str] for key in ("variables", "force_in")},
        **dict.fromkeys(("min_iv", "max_correlation", "p_enter", "p_stay", "max_vif"), _NUMBER),
        **dict.fromkeys(("max_candidates", "max_variables", "folds", "seed"), int),
        **dict.fromkeys(("direction", "criterion"), str),
        "cross_fit": bool,
        "expected": _TEXTS,
        "chain": [(str, dict)],
    },
    "scorecard": {
        **dict.fromkeys(("base_score", "base_odds", "pdo"), _NUMBER),
        **dict.fromkeys(("fit", "unseen", "out"), str),
        "shrink": bool,
        "min_log_odds_gap": _NUMBER,
        "decimals": int,
        "reasons": _TEXTS,
    },
    "validation": {
        **dict.fromkeys(("segment", "existing_score"), str),
        "existing_higher_is_safer": bool,
        "grades": ({ANY_NAME: _NUMBER}, [{"grade": _VALUE, "max_pd": _NUMBER, "pd": _NUMBER}]),
        "policy": (str, dict),
    },
    "pack": {
        **dict.fromkeys(("out", "template", "name", "purpose", "owner", "data_source", "bad_definition"), str),
        "version": (str, int),
        "date": (str, datetime.date),
        "limitations": (str, [str]),
        **dict.fromkeys(("descriptions", "rationales"), _TEXTS),
    },
}
_WORDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    datetime.date: "a date",
}
_WORDS |= {list: "a list in brackets", dict: "a table"}


def read_project_file(path: FilePath) -> dict[str, Any]:
    settings, source = read_toml(path), repr(str(path))
    version = settings.get("version", 1)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ScorecardError(
            f"{source} has version = {version}, and this scorecard_kit reads up to {FORMAT_VERSION}. Upgrade "
            "scorecard_kit."
        )
    _check(settings, SCHEMA, "", source)
    for table, key in (("data", "file"), ("sample", "target")):
        if key not in settings.get(table, {}):
            raise ScorecardError(f'{source} lacks {table}.{key}. Add {key} = "..." under [{table}].')
    data = settings["data"]
    if data.get("skip_rows") and data.keys() & {"test_file", "out_of_time_file"}:
        raise ScorecardError(
            f"{source} has data.skip_rows and several files, in which those rows may be applicants. Delete the rows "
            "from the files instead."
        )
    return settings


def _check(value: Any, schema: Any, key: str, source: str) -> None:
    choices = schema if isinstance(schema, tuple) else (schema,)
    by_type = {choice if isinstance(choice, type) else type(choice): choice for choice in choices}
    fitting = by_type.get(type(value), by_type.get(float) if type(value) is int else None)
    if fitting is None:
        raise ScorecardError(f"{source} has {key} = {value!r}. Give {' or '.join(_WORDS[kind] for kind in by_type)}.")
    for place, item in enumerate(value if isinstance(fitting, list) else (), start=1):
        _check(item, fitting[0], f"{key}[{place}]", source)
    for name, item in value.items() if isinstance(fitting, dict) else ():
        inner = f"{key}.{name}".lstrip(".")
        if name not in fitting and ANY_NAME not in fitting:
            homes = [table for table, keys in SCHEMA.items() if isinstance(keys, dict) and name in keys]
            hint = f"It belongs under [{homes[0]}]." if homes else suggestion(name, fitting)
            raise ScorecardError(f"{source} has the key {inner!r}, which is not known. {hint}")
        _check(item, fitting.get(name, fitting.get(ANY_NAME)), inner, source)
