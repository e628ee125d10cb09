"""The Findings sheet, and the findings in brief for a summary."""

import pandas as pd

from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, outcomes_look_unfinished
from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.report.document import Block, Paragraph, Section
from scorecard_kit.report.finding_identity import identity_of
from scorecard_kit.report.kinds import in_unit
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

_FINDINGS_IN_SUMMARY = 12


@section("findings")
def all_findings(template: Template, findings: pd.DataFrame) -> Section:
    found = rows_of(findings)
    rows = pd.DataFrame([_on_the_sheet(row, template) for row in found], dtype=object)
    identities = [
        identity_of(row["check"], row["variable"], row["message"], row["sample"], row["group"]) for row in found
    ]
    table = template.table("findings", rows, named=["check", "unit"], identities=identities)
    return template.section("findings", [table], main=table)


def _on_the_sheet(finding: Figures, template: Template) -> Figures:
    return {
        "finding_id": finding["id"],
        "check": finding["check"],
        "variable": finding["variable"],
        "sample": ", ".join(filter(None, [template.name(finding["sample"]), template.translated(finding["group"])])),
        "value": in_unit(finding["value"], finding["unit"]),
        "threshold": in_unit(finding["threshold"], finding["unit"]),
        "unit": finding["unit"],
        "status": finding["status"],
        "message": finding["message"],
        "next_step": finding["next_step"],
        "response": None,
    }


def verdict(findings: pd.DataFrame, template: Template) -> str:
    """How many checks have each status, which failed, and whether the outcomes come first."""
    statuses = findings["status"].tolist()
    counts = template.say(
        "findings_count",
        checks=len(statuses),
        fail_count=statuses.count(FAIL),
        warn_count=statuses.count(WARN),
        inconclusive_count=statuses.count(INCONCLUSIVE),
        pass_count=statuses.count(PASS),
        not_tested_count=statuses.count(NOT_TESTED),
    )
    sentences = [counts]
    # A bank's own sentence may be older than that status.
    if INCONCLUSIVE in statuses and "{inconclusive_count" not in template["text"]["findings_count"]:
        sentences.append(template.say("inconclusive_count", count=statuses.count(INCONCLUSIVE)))
    if failed := [template.name(check) for check in findings.loc[findings["status"] == FAIL, "check"].unique()]:
        sentences.append(template.say("failed_checks", checks=template.listed(failed)))
    if outcomes_look_unfinished(findings):
        sentences.append(template.say("outcomes_first"))
    return " ".join(sentences)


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
