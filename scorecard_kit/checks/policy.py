"""The thresholds that findings are judged by."""

from collections.abc import Mapping
from typing import Any

from scorecard_kit.core.findings import FAIL, PASS, WARN
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import overlay, read_toml, shipped_template

Policy = dict[str, Any]
SAMPLE_NAMES = {"development": "development", "test": "test", "out_of_time": "out-of-time"}


def load_policy(policy: FilePath | Mapping[str, Any] | None = None) -> Policy:
    """templates/policy.toml, with the changes in a bank's own file or mapping."""
    if policy is None or isinstance(policy, Mapping):
        return overlay(shipped_template("policy"), dict(policy or {}), "The policy")
    return overlay(shipped_template("policy"), read_toml(policy), repr(str(policy)))


def grade(value: float, warn: float, fail: float, significant: bool = True) -> tuple[float, str]:
    """The threshold that applies, and the status, for a value where larger is worse."""
    if significant and value > fail:
        return fail, FAIL
    return warn, WARN if significant and value > warn else PASS
