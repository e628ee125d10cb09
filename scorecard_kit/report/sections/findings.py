"""The Findings sheet, and the findings in brief for a summary."""

import pandas as pd

from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN
from scorecard_kit.core.tables import rows_of
from scorecard_kit.report.document import Block, Paragraph, Section
from scorecard_kit.report.finding_identity import identity_of
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

_FINDINGS_IN_SUMMARY = 12


@section("findings")
def all_findings(template: Template, findings: pd.DataFrame) -> Section:
    rows = findings[["check", "variable", "value", "threshold", "status", "message"]].assign(response=None)
    identities = [identity_of(row["check"], row["variable"], row["message"]) for row in rows_of(findings)]
    table = template.table("findings", rows, named=["check"], identities=identities)
    return template.section("findings", [table], main=table)


def verdict(findings: pd.DataFrame, template: Template) -> str:
    """How many checks have each status, and which failed."""
    statuses = findings["status"].tolist()
    counts = template.say(
        "findings_count",
        checks=len(statuses),
        fail_count=statuses.count(FAIL),
        warn_count=statuses.count(WARN),
        pass_count=statuses.count(PASS),
        not_tested_count=statuses.count(NOT_TESTED),
    )
    failed = [template.name(check) for check in findings.loc[findings["status"] == FAIL, "check"].unique()]
    if not failed:
        return counts
    return f"{counts} {template.say('failed_checks', checks=template.listed(failed))}"


def open_findings(findings: pd.DataFrame, template: Template, key: str = "open_findings") -> list[Block]:
    not_passed = findings[findings["status"] != PASS]
    if not_passed.empty:
        return [template.in_place_of(key, template.say("no_open_findings"))]
    shown = not_passed.head(_FINDINGS_IN_SUMMARY)
    messages = []
    for row in rows_of(shown):
        message = template.translated(row["message"])
        messages.append(f"{row['variable']}: {message}" if row["variable"] else message)
    blocks: list[Block] = [template.table(key, shown[["check", "status"]].assign(message=messages), named=["check"])]
    if more := len(not_passed) - len(shown):
        blocks.append(Paragraph(template.say("more_findings", count=more)))
    return blocks
