"""A hold-out that repeats development flatters the score, so what it shows is no pass.

One that was only looked at keeps its passes, each with a caution.
"""

from collections.abc import Sequence

from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN, Finding
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.samples import TEST

_FLATTERED = ("gini", "gini_drop", "calibration_slope", "band_calibration", "grade_calibration", "existing_score")


def without_flattered_passes(findings: Sequence[Finding]) -> list[Finding]:
    repeating = set()
    for finding in findings:
        if finding.check in ("shared_customers", "copied_rows") and finding.status == FAIL:
            repeating.add(finding.sample)
        elif finding.check == "repeated_customers" and finding.status == WARN and finding.variable:
            repeating.add(TEST)  # a random split cannot have kept the customers of an undeclared id together
    return [
        finding._replace(status=NOT_TESTED, message=joined([say("findings.hold_out_repeats"), finding.message]))
        if finding.status == PASS and finding.check in _FLATTERED and finding.sample in repeating - {""}
        else finding
        for finding in findings
    ]


def with_seen_passes_marked(findings: Sequence[Finding]) -> list[Finding]:
    seen = {finding.sample for finding in findings if finding.check == "hold_out_seen"}
    return [
        finding._replace(message=joined([finding.message, say("findings.may_flatter_as_seen")]))
        if finding.status == PASS and finding.check in _FLATTERED and finding.sample in seen
        else finding
        for finding in findings
    ]
