"""The Findings sheet, and the findings in brief for a summary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from scorecard_kit.core.findings import (
    FAIL,
    INCONCLUSIVE,
    NOT_TESTED,
    PASS,
    WARN,
    outcomes_look_unfinished,
)
from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.core.wording import key_of, say
from scorecard_kit.report.document import Answer, Block, Paragraph, Section, Table
from scorecard_kit.report.finding_identity import FindingIdentity, identity_of
from scorecard_kit.report.kinds import in_unit, in_unit_as_text
from scorecard_kit.report.score_tables import plain_band
from scorecard_kit.report.section import section
from scorecard_kit.report.statuses import worst
from scorecard_kit.report.template import Template

_FINDINGS_IN_SUMMARY = 12
_USUAL_STEP = "next_steps.when_inconclusive"  # said once, above the table

# The tables share the sheet's columns, and the header of the first is on every page, so they start alike.
TYPED_COLUMNS = ("finding_owner", "due_date", "response")
OPEN_COLUMNS = ("finding_id", "sample", "value", "status", "message", "evidence", *TYPED_COLUMNS)
LISTED_COLUMNS = (*OPEN_COLUMNS[:5], "check", "threshold", "unit", "variable")
_PASSED_COLUMNS = OPEN_COLUMNS[:5]
_WIDEST = {"finding_id": 20, "check": 20, "sample": 13.5, "value": 14.5, "unit": 13, "message": 53, "evidence": 14}
_WIDEST |= {"finding_owner": 8, "due_date": 11, "response": 12}
_FEWEST_IN_ONE_ROW = 3  # passes of one check, each for another variable


@section("findings")
def all_findings(template: Template, findings: pd.DataFrame) -> Section:
    found = rows_of(findings)
    not_passed = _not_passed([row for row in found if row["status"] != PASS], template)
    blocks: list[Block | None] = [
        Answer(verdict(findings, template), worst_status(findings)),
        not_passed,
        _passed([row for row in found if row["status"] == PASS], template),
        _listed(found, template),
    ]
    return template.section("findings", blocks, frozen_columns=1, main=not_passed)


def worst_status(findings: pd.DataFrame) -> str:
    """Blank if there are no findings."""
    return worst(set(findings["status"]))


def table_of_findings(key: str, rows: Sequence[Figures], columns: Sequence[str], template: Template) -> Table:
    """With the kinds and widths at which a sheet of findings prints legibly. A row may lack some of the columns."""
    frame = pd.DataFrame([[row.get(column) for column in columns] for row in rows], columns=list(columns), dtype=object)
    kinds = dict.fromkeys(TYPED_COLUMNS, "entry") | {"variable": "text"}
    if "threshold" not in columns:  # the value is then in words, with its unit and limit
        kinds["value"] = "label"
    headings = {"threshold": template.heading("finding_limit")}
    return template.table(key, frame, kinds=kinds, headings=headings, widest=_WIDEST)


def _not_passed(found: Sequence[Figures], template: Template) -> Table:
    rows = [
        {**_on_the_sheet(row, template), "value": _with_unit(row, template), "message": _in_full(row, template)}
        for row in found
    ]
    # Programs look for this table, so it has a row even when there is nothing to list.
    table = table_of_findings("findings", rows or [{"message": template.say("none_to_answer")}], OPEN_COLUMNS, template)
    if any(key_of(finding["next_step"]) == _USUAL_STEP for finding in found):
        usual_step = template.say("step_if_inconclusive", step=template.translated(say(_USUAL_STEP)))
        table = replace(table, note=f"{table.note} {usual_step}".strip())
    return replace(table, identities=list(map(_identity, found)))


def _with_unit(finding: Figures, template: Template, with_name: bool = True) -> str:
    """The value, its unit and its limit, a line each, which leaves the sentence room on the page."""
    value, limit = (in_unit_as_text(finding[key], finding["unit"]) for key in ("value", "threshold"))
    lines = [
        value,
        template.name(finding["unit"]) if with_name else "",
        limit and template.say("limit_is", limit=limit),
    ]
    return "\n".join(filter(None, lines))


def _with_subject(finding: Figures, template: Template) -> str:
    """Led by its check, unless the sentence names that anyway, and by its variable."""
    check, message = template.name(finding["check"]), template.translated(finding["message"])
    subject = ", ".join(filter(None, ["" if check.lower() in message.lower() else check, finding["variable"]]))
    return ": ".join(filter(None, [subject, message]))


def _in_full(finding: Figures, template: Template) -> str:
    text = _with_subject(finding, template)
    if not finding["next_step"] or key_of(finding["next_step"]) == _USUAL_STEP:
        return text
    return f"{text}\n{template.heading('next_step')}: {template.translated(finding['next_step'])}"


def _passed(found: Sequence[Figures], template: Template) -> Table | None:
    """A review's passes of one check for many variables share a row."""
    alike = defaultdict(list)
    for finding in found:
        row = {**_on_the_sheet(finding, template), "value": _with_unit(finding, template, with_name=False)}
        row["message"] = _with_subject(finding, template)
        alike[row["check"], row["sample"], bool(row["variable"])].append(row)
    rows: list[Figures] = []
    for (check, sample, is_of_a_variable), group in alike.items():
        if is_of_a_variable and len(group) >= _FEWEST_IN_ONE_ROW:
            names = template.listed([row["variable"] for row in group])
            message = f"{check}: {template.say('passed_for', variables=names)}"
            rows.append({"sample": sample, "status": PASS, "message": message})
        else:
            rows += group
    return table_of_findings("findings_passed", rows, _PASSED_COLUMNS, template) if rows else None


def _listed(found: Sequence[Figures], template: Template) -> Table:
    """Every finding with one fact to a cell, for programs and for the next run."""
    rows = [_on_the_sheet(finding, template) for finding in found]
    table = table_of_findings("findings_all", rows, LISTED_COLUMNS, template)
    return replace(table, printed=False, identities=list(map(_identity, found)))


def _identity(row: Figures) -> FindingIdentity:
    return identity_of(row["check"], row["variable"], row["message"], row["sample"], row["group"])


def _on_the_sheet(finding: Figures, template: Template) -> Figures:
    place = ", ".join(
        filter(None, [template.name(finding["sample"]), plain_band(finding["group"], template, of_variable=True)])
    )
    return {
        "finding_id": finding["id"],
        "check": template.name(finding["check"]),
        "variable": finding["variable"],
        "sample": place[:1].upper() + place[1:],
        "value": in_unit(finding["value"], finding["unit"]),
        "threshold": in_unit(finding["threshold"], finding["unit"]),
        "unit": template.name(finding["unit"]),
        "status": finding["status"],
        "message": finding["message"],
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
