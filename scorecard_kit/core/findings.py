"""The one table shape for the outcome of any check."""

import math
from collections.abc import Iterable
from typing import Final, Literal, NamedTuple

import pandas as pd

from scorecard_kit.core.tables import rows_of

Status = Literal["pass", "warn", "fail", "inconclusive", "not tested"]
PASS: Final = "pass"
WARN: Final = "warn"
FAIL: Final = "fail"
INCONCLUSIVE: Final = "inconclusive"  # past its threshold, by no more than chance could give
NOT_TESTED: Final = "not tested"
WORST_FIRST = (FAIL, WARN, INCONCLUSIVE, NOT_TESTED, PASS)


class Finding(NamedTuple):
    check: str
    variable: str  # blank where the check is about the sample or the whole model
    value: float
    threshold: float
    status: Status
    message: str  # a `Text`, which keeps its key and values until it is shown
    sample: str = ""  # "development", "test", "out_of_time" or "new"; blank where it is about several or none
    group: str = ""  # the period or segment, where it is about one


def not_tested(check: str, message: str, variable: str = "", sample: str = "") -> Finding:
    return Finding(check, variable, math.nan, math.nan, NOT_TESTED, message, sample)


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """Worst first, and otherwise in the order given."""
    ordered = sorted(findings, key=lambda finding: WORST_FIRST.index(finding.status))
    table = pd.DataFrame(ordered, columns=list(Finding._fields)).astype({"value": float, "threshold": float})
    return table.assign(message=pd.Series([finding.message for finding in ordered], dtype=object))


def still_open(findings: pd.DataFrame) -> pd.DataFrame:
    """The failures and the warnings."""
    return findings[findings["status"].isin([FAIL, WARN])]


def any_failed(findings: pd.DataFrame) -> bool:
    return bool((findings["status"] == FAIL).any())


def as_lines(findings: pd.DataFrame, labels: dict[str, str] | None = None) -> list[str]:
    """For a terminal. `labels` replaces the words for the statuses."""
    lines = []
    for row in rows_of(findings):
        status = (labels or {}).get(row["status"], row["status"].title())
        lines.append(": ".join(part for part in (status, row["variable"], row["message"]) if part))
    return lines


def findings_in_brief(findings: pd.DataFrame) -> str:
    """How many failed and how many warn, and then each of those on a line."""
    failed, warned = ((findings["status"] == status).sum() for status in (FAIL, WARN))
    lines = as_lines(still_open(findings), {FAIL: "Failed", WARN: "Warning"})
    return "\n  ".join([f"Findings: {failed} failed, {warned} with a warning", *lines])
