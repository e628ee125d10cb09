"""The one table shape for the outcome of any check."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

PASS, WARN, FAIL, NOT_TESTED = "pass", "warn", "fail", "not tested"
WORST_FIRST = (FAIL, WARN, NOT_TESTED, PASS)


class Finding(NamedTuple):
    check: str
    variable: str  # blank where the check is about the sample or the whole model
    value: float
    threshold: float
    status: str
    message: str


def not_tested(check: str, message: str, variable: str = "") -> Finding:
    return Finding(check, variable, math.nan, math.nan, NOT_TESTED, message)


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    ordered = sorted(findings, key=lambda finding: WORST_FIRST.index(finding.status))
    return pd.DataFrame(ordered, columns=list(Finding._fields)).astype({"value": float, "threshold": float})


def condensed(findings: Iterable[Finding], all_passed: str) -> list[Finding]:
    """One check's findings on many variables: those that are open, or else one row for them all."""
    found = list(findings)
    if still_open := [finding for finding in found if finding.status in (WARN, FAIL)]:
        return still_open
    passed = [finding for finding in found if finding.status == PASS]
    if not passed:
        return [finding._replace(variable="") for finding in found[:1]]
    return [max(passed, key=lambda finding: finding.value)._replace(variable="", message=all_passed)]
