"""The thresholds that findings are judged by."""

from collections.abc import Mapping
from typing import Any

from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import overlay, read_toml, shipped_template

Policy = dict[str, Any]


def load_policy(policy: FilePath | Mapping[str, Any] | None = None) -> Policy:
    """templates/policy.toml, with the changes in a bank's own file or mapping."""
    if policy is None or isinstance(policy, Mapping):
        return overlay(shipped_template("policy"), dict(policy or {}), "The policy")
    return overlay(shipped_template("policy"), read_toml(policy), repr(str(policy)))
