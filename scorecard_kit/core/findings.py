"""The one table shape for the outcome of any check.

A check's unit, its next step and its place among the others are in templates/wording/next_steps.toml.
"""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from typing import Final, Literal, NamedTuple

import pandas as pd

from scorecard_kit.core.plain_labels import INTERVAL, plain_interval
from scorecard_kit.core.tables import rows_of
from scorecard_kit.core.wording import Text, catalogue, key_of, say

Status = Literal["pass", "warn", "fail", "inconclusive", "not tested"]
PASS: Final = "pass"
WARN: Final = "warn"
FAIL: Final = "fail"
INCONCLUSIVE: Final = "inconclusive"  # past its threshold, by no more than chance could give
NOT_TESTED: Final = "not tested"
WORST_FIRST = (FAIL, WARN, INCONCLUSIVE, NOT_TESTED, PASS)
OPEN = (FAIL, WARN, INCONCLUSIVE)

_COLUMNS = ["check", "variable", "value", "threshold", "status", "message", "id", "sample", "group", "unit"]
_WORDING = "next_steps."
_OUTCOME_WINDOW = "outcome_window"
_CHECKS_OF_PDS = ("calibration", "calibration_slope", "band_calibration", "grade_calibration")
_LONGEST_NAME_IN_AN_ID = 24
_IDS_ON_A_LINE = 4


class Finding(NamedTuple):
    check: str
    variable: str  # blank where the check is about the sample or the whole model
    value: float
    threshold: float
    status: Status
    message: str  # a `Text`, which keeps its key and values until it is shown
    sample: str = ""  # "development", "test", "out_of_time" or "new"; blank where it is about several or none
    group: str = ""  # the period or segment, where it is about one
    unit: str = ""  # only where it is not the check's usual one


def not_tested(check: str, message: str, variable: str = "", sample: str = "") -> Finding:
    return Finding(check, variable, math.nan, math.nan, NOT_TESTED, message, sample)


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """Worst first, then by how much the check matters, and otherwise in the order given."""
    found = list(findings)
    table = pd.DataFrame(found, columns=list(Finding._fields)).astype({"value": float, "threshold": float})
    table = table.assign(id=_ids(found), unit=[_unit(finding) for finding in found])[_COLUMNS]
    unfinished = outcomes_look_unfinished(table)
    # As objects, so that a `Text` stays one.
    table["message"] = pd.Series([finding.message for finding in found], dtype=object)
    table["group"] = pd.Series([finding.group for finding in found], dtype=object)
    table["next_step"] = pd.Series([_next_step(finding, unfinished) for finding in found], dtype=object)
    return _in_order(table)


def with_finding(findings: pd.DataFrame, finding: Finding) -> pd.DataFrame:
    """With one more, of a check that the table does not have."""
    return _in_order(pd.concat([findings, findings_table([finding])], ignore_index=True))


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    importance = {key: place for place, key in enumerate(catalogue())}

    def rank(check: str, status: str) -> tuple[int, float]:
        if check == _OUTCOME_WINDOW and status in OPEN:  # every other figure rests on the outcomes
            return -1, WORST_FIRST.index(status)
        return WORST_FIRST.index(status), importance.get(_WORDING + check, math.inf)

    ranks = list(map(rank, table["check"], table["status"]))
    return table.iloc[sorted(range(len(table)), key=ranks.__getitem__)].reset_index(drop=True)


def _ids(findings: Sequence[Finding]) -> list[str]:
    """Such as variable-psi-age-test. Several of a kind, like a variable's thin bins, are numbered as they came."""
    ids: dict[str, None] = {}
    for finding in findings:
        check, sample = finding.check.replace("_", "-"), finding.sample.replace("_", "-")
        is_range = INTERVAL.search(finding.group)
        group = _short(plain_interval(finding.group).replace(" ", "_") if is_range else finding.group)
        stem = "-".join(part for part in (check, _short(finding.variable), sample, group) if part)
        name, number = stem, 1
        while name in ids:
            number += 1
            name = f"{stem}#{number}"
        ids[name] = None
    return list(ids)


def _short(name: str) -> str:
    """A name that has to be cut or respelled ends in a digest, so that it stays apart from those like it."""
    plain = re.sub(r"[^\w.+<>=-]+", "_", name).strip("_")
    if plain == name and len(name) <= _LONGEST_NAME_IN_AN_ID:
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:4]
    return f"{plain[: _LONGEST_NAME_IN_AN_ID - len(digest) - 1]}~{digest}"


def _unit(finding: Finding) -> str:
    if math.isnan(finding.value) and math.isnan(finding.threshold):
        return ""
    return finding.unit or catalogue().get(f"{_WORDING}{finding.check}_unit", "")


def _next_step(finding: Finding, outcomes_are_unfinished: bool) -> str:
    if finding.status == PASS:
        return ""
    by_sentence = "if_" + _first_key(finding.message).partition(".")[2]
    if finding.status == NOT_TESTED:
        names = [by_sentence, "when_not_tested"]
    elif outcomes_are_unfinished and finding.check in _CHECKS_OF_PDS:
        names = ["when_outcomes_are_unfinished"]
    elif finding.status == INCONCLUSIVE:
        names = [f"{finding.check}_inconclusive", "when_inconclusive"]
    else:
        names = [by_sentence, finding.check]
    return next((say(_WORDING + name) for name in names if _WORDING + name in catalogue()), "")


def _first_key(message: str) -> str:
    if isinstance(message, Text) and message.values.get("parts"):
        return _first_key(message.values["parts"][0])
    return key_of(message)


def still_open(findings: pd.DataFrame) -> pd.DataFrame:
    """The failures and the warnings, which are what a verdict may turn on."""
    return findings[findings["status"].isin([FAIL, WARN])]


def open_or_inconclusive(findings: pd.DataFrame) -> pd.DataFrame:
    """All that was tested and did not pass, which is what a reader is shown."""
    return findings[findings["status"].isin(OPEN)]


def any_failed(findings: pd.DataFrame) -> bool:
    return bool((findings["status"] == FAIL).any())


def outcomes_look_unfinished(findings: pd.DataFrame) -> bool:
    """Bad rates are then too low, and PDs that were fitted to them would be too."""
    return bool((open_or_inconclusive(findings)["check"] == _OUTCOME_WINDOW).any())


def as_lines(findings: pd.DataFrame, labels: dict[str, str] | None = None) -> list[str]:
    """For a terminal: a line for each failure and warning, and then one for all that are inconclusive.

    `labels` replaces the words for the statuses.
    """
    lines = []
    for row in rows_of(still_open(findings)):
        status = (labels or {}).get(row["status"], row["status"].title())
        lines.append(": ".join(part for part in (status, row["variable"], row["message"]) if part))
    if ids := findings.loc[findings["status"] == INCONCLUSIVE, "id"].tolist():
        more = f" and {len(ids) - _IDS_ON_A_LINE} more" if len(ids) > _IDS_ON_A_LINE else ""
        lines.append(f"Inconclusive: {', '.join(ids[:_IDS_ON_A_LINE])}{more}")
    return lines


def findings_in_brief(findings: pd.DataFrame) -> str:
    """How many failed and how many warn, and then the lines of those that are open."""
    failed, warned = ((findings["status"] == status).sum() for status in (FAIL, WARN))
    lines = as_lines(findings, {FAIL: "Failed", WARN: "Warning"})
    return "\n  ".join([f"Findings: {failed} failed, {warned} with a warning", *lines])
