"""Selection methods with their options, as analysts write them down."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.names import as_list
from scorecard_kit.selection import METHODS, stepwise


def read_stages(stages: Any) -> list[dict[str, Any]]:
    """Each stage as plain data, `{"method": name, **options}`, so that it can be stored and run again."""
    read = [_read_stage(stage) for stage in ([stages] if isinstance(stages, Mapping) else as_list(stages))]
    if not read:
        raise ScorecardError("The list of selection methods is empty. Name at least one, as in ['information_value'].")
    return read


def _read_stage(stage: Any) -> dict[str, Any]:
    method, options = stage, {}
    if isinstance(stage, Mapping):
        options = dict(stage)
        method = options.pop("method", None)
    elif isinstance(stage, tuple | list) and len(stage) == 2 and isinstance(stage[1], Mapping):
        method, options = stage[0], dict(stage[1])
    elif isinstance(stage, partial):
        method, options = stage.func, dict(stage.keywords)
    name = method.__name__ if method in (stepwise, *METHODS.values()) else method
    if name == "stepwise":
        name = options.pop("direction", "bidirectional")
    if not isinstance(name, str) or name not in METHODS:
        raise ScorecardError(f"{name!r} is not a selection method. {suggestion(name, METHODS)}")
    return {"method": name, **options}
