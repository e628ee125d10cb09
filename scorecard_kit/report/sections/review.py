"""The sections that only a shortlist's review has."""

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, open_or_inconclusive, still_open
from scorecard_kit.core.tables import rows_of
from scorecard_kit.core.wording import joined
from scorecard_kit.data.samples import Samples
from scorecard_kit.options.about import About
from scorecard_kit.report.document import Block, Paragraph, Section, Styled, Table
from scorecard_kit.report.in_brief import some_names
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.binning import bin_tables
from scorecard_kit.report.sections.findings import open_findings, verdict
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_STATUS_OF_VERDICT = {"drop": FAIL, "review": WARN, "keep": PASS}
_VERDICTS_ON_A_PAGE, _REASONS_ON_A_PAGE = 25, 30
_LEFT_OUT_NAMED = 8


@section("conclusion")
def conclusion(
    template: Template,
    about: About,
    verdicts: pd.DataFrame,
    findings: pd.DataFrame,
    samples: Samples,
    profile: pd.DataFrame,
    validation: Measurements | None = None,
) -> Section:
    sample, words = samples.development, verdicts["verdict"].tolist()
    story = template.say("reviewed", count=len(words), **{word: words.count(word) for word in _STATUS_OF_VERDICT})
    story += " " + template.say("reviewed_on", rows=sample.rows, bads=sample.bads, candidates=len(profile))
    if validation is not None:
        ginis = validation.performance["gini"]
        last_sample = template.name(ginis.index[-1]).lower()
        story += "\n" + template.say("shortlist_gini", gini=ginis.iloc[-1], sample=last_sample)
    if names := _worth_adding(findings):
        story += " " + template.say("left_on_the_table", names=some_names(names, _LEFT_OUT_NAMED, template))
    story += "\n" + verdict(findings, template)
    if checks := _never_tested(findings, template):
        story += " " + template.say("not_tested_checks", checks=template.listed(checks))

    unresolved = still_open(findings)
    table = _verdict_table(verdicts, unresolved, template)
    blocks: list[Block] = [Paragraph(story), table]
    if more := len(verdicts) - len(table.rows):
        blocks.append(Paragraph(template.say("more_verdicts", count=more)))
    shown = open_or_inconclusive(findings)
    is_said_above = shown["variable"].isin(verdicts.index) | (shown["check"] == "left_out")
    blocks += open_findings(shown[~is_said_above | (shown["status"] == INCONCLUSIVE)], template, "other_findings")
    fill = {"name": str(about.name) or template.say("unnamed")}
    return template.section("conclusion", blocks, fill, portrait=True, one_page=True)


def _worth_adding(findings: pd.DataFrame) -> list[str]:
    missed = rows_of(findings[(findings["check"] == "left_out") & (findings["status"] == WARN)])
    return [f"{row['variable']} ({row['value']:.4f})" for row in missed]


def _never_tested(findings: pd.DataFrame, template: Template) -> list[str]:
    tested = set(findings.loc[findings["status"] != NOT_TESTED, "check"])
    return [template.name(check) for check in findings["check"].unique() if check not in {*tested, "joint_checks"}]


def _verdict_table(verdicts: pd.DataFrame, unresolved: pd.DataFrame, template: Template) -> Table:
    """Worst first, with as many verdicts and reasons as fit on the page."""
    worst_first = list(_STATUS_OF_VERDICT)
    rows = sorted(rows_of(verdicts.reset_index()), key=lambda row: worst_first.index(row["verdict"]))
    rows = rows[:_VERDICTS_ON_A_PAGE]
    most_reasons = max(_REASONS_ON_A_PAGE // len(rows), 1)
    for row in rows:
        reasons = list(dict.fromkeys(unresolved.loc[unresolved["variable"] == row["variable"], "message"]))
        if (more := len(reasons) - most_reasons) > 0:
            row["reasons"] = joined([*reasons[:most_reasons], template.say("more_reasons", count=more)])
        row["verdict"] = Styled(template.name(row["verdict"]), "status", _STATUS_OF_VERDICT[row["verdict"]])
    return template.table("verdicts", pd.DataFrame(rows, dtype=object))


@section("binning", only_in="review")
def bins_of_shortlist(
    template: Template, about: About, power: pd.DataFrame, binning: Binning, validation: Measurements | None = None
) -> Section | None:
    tables = bin_tables(power.index, binning, validation, about, template)
    return template.section("binning", tables, portrait=True) if tables else None
