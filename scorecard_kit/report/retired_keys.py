"""A bank's copy of an earlier pack.toml, without the keys that have been retired since."""

import warnings
from collections.abc import Mapping
from typing import Any

from scorecard_kit.core.errors import ScorecardWarning, listing
from scorecard_kit.core.templates import shipped_template


def without_retired(changes: dict[str, Any], standard: dict[str, Any], source: str) -> dict[str, Any]:
    """Our own earlier wording goes without a word. The bank's own draws a warning."""
    if not changes:
        return changes
    lost: list[str] = []
    kept = _kept(changes, standard, shipped_template("retired"), "", lost)
    if lost:
        warnings.warn(
            f"{source} has its own wording for {listing(lost, len(lost))}, which this version no longer shows. Move it "
            "to the keys that `scorecard-kit template pack` writes, and delete these.",
            ScorecardWarning,
            stacklevel=4,
        )
    return kept


def _kept(
    changes: Mapping[str, Any], standard: Any, retired: Mapping[str, list[Any]], prefix: str, lost: list[str]
) -> dict[str, Any]:
    kept = {}
    for key, value in changes.items():
        name, today = prefix + key, standard.get(key) if isinstance(standard, dict) else None
        if isinstance(value, dict) and any(each.startswith(f"{name}.") for each in retired):
            if rest := _kept(value, today, retired, f"{name}.", lost):
                kept[key] = rest
        elif name not in retired or (today is not None and value not in retired[name]):
            kept[key] = value
        elif value not in retired[name]:
            lost.append(name)
    return kept
