"""The sections that only a shortlist's review has."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, open_or_inconclusive, still_open
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import rows_of
from scorecard_kit.core.wording import joined
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About
from scorecard_kit.report.document import Block, Paragraph, Section, Styled, Table
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.binning import bin_tables
from scorecard_kit.report.sections.correlation import correlation_tables
from scorecard_kit.report.sections.findings import open_findings, verdict
from scorecard_kit.report.sections.selection import agreement_table
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements

_STATUS_OF_VERDICT = {"drop": FAIL, "review": WARN, "keep": PASS}
_VERDICTS_ON_A_PAGE, _REASONS_ON_A_PAGE = 25, 30
_LEFT_OUT_NAMED = 8
_VARIABLES_ACROSS = 8
_MEASURES = ("iv", "ks", "gini", "power")
_ON_OTHER_ROWS = [
    *("variable", "iv", "iv_out_of_fold", "noise_iv", "noise_p_value"),
    *("gini", "gini_out_of_fold", "gini_test", "gini_out_of_time"),
]
_IN_ONE_MODEL = ["variable", "estimate", "vif", "cluster", "gini_gain", "joint_p_value"]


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
    if names := _worth_adding(findings, template):
        story += " " + template.say("left_on_the_table", names=template.listed(names))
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


def _worth_adding(findings: pd.DataFrame, template: Template) -> list[str]:
    missed = rows_of(findings[(findings["check"] == "left_out") & (findings["status"] == WARN)])
    names = [f"{row['variable']} ({row['value']:.4f})" for row in missed[:_LEFT_OUT_NAMED]]
    if more := len(missed) - len(names):
        names.append(template.say("more", count=more))
    return names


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


@section("checks")
def checks_by_variable(template: Template, verdicts: pd.DataFrame, findings: pd.DataFrame) -> Section:
    names = list(verdicts.index)
    worst = findings[findings["variable"].isin(names)].drop_duplicates(["check", "variable"])  # they come worst first
    status_of = {(row["check"], row["variable"]): template.status(row["status"]) for row in rows_of(worst)}
    checks = list(worst["check"].unique())
    tables = []
    for start in range(0, len(names), _VARIABLES_ACROSS):
        headings = {f"variable_{place}": name for place, name in enumerate(names[start : start + _VARIABLES_ACROSS])}
        statuses = {key: [status_of.get((check, name)) for check in checks] for key, name in headings.items()}
        frame, kinds = pd.DataFrame({"check": checks, **statuses}), dict.fromkeys(headings, "word")
        tables.append(
            template.table("checks", frame, headings=headings, kinds=kinds, named=["check"], suffix=f"_{start + 1}")
        )
    return template.section("checks", tables, portrait=True)


@section("power")
def power_of_variables(
    template: Template, power: pd.DataFrame, binning: Binning, settings: Mapping[str, Any], model: Model | None = None
) -> Section | None:
    if power.empty:
        return None
    rows = power.reset_index()
    tables = [
        _intervals(rows, len(binning.variables), template),
        template.table("other_rows", rows.filter(_ON_OTHER_ROWS), fill={"shuffles": settings["shuffles"]}),
    ]
    if model is not None:
        tables.append(template.table("joint", rows[_IN_ONE_MODEL]))
    return template.section("power", tables)


def _intervals(power: pd.DataFrame, candidates: int, template: Template) -> Table:
    headings, kinds = {}, {}
    for measure in _MEASURES:
        for figure in ("low", "high", "rank"):
            headings[f"{measure}_{figure}"] = template.heading(figure)
            kinds[f"{measure}_{figure}"] = "integer" if figure == "rank" else KINDS[measure]
    columns = [column for column in power.columns if column in ("variable", *_MEASURES, *headings)]
    return template.table("intervals", power[columns], fill={"candidates": candidates}, headings=headings, kinds=kinds)


@section("redundancy")
def redundancy(template: Template, correlation: pd.DataFrame, stability: pd.DataFrame) -> Section | None:
    if stability.index.empty:
        return None
    shifts: Block = template.in_place_of("shortlist_psi", template.name("not tested"))
    if len(stability.columns):
        kinds = dict.fromkeys(stability.columns, "four")
        shifts = template.table("shortlist_psi", stability.reset_index(), kinds=kinds)
    return template.section("redundancy", [*correlation_tables(correlation, template), shifts], portrait=True)


@section("alternatives")
def alternatives(
    template: Template,
    verdicts: pd.DataFrame,
    challenge: pd.DataFrame,
    left_out: pd.DataFrame,
    frequency: pd.Series,
    selections: Mapping[str, Selection],
    settings: Mapping[str, Any],
    challenger: Scorecard | None = None,
) -> Section:
    blocks = [_challenge(challenge, challenger, template)]
    if len(left_out):
        blocks.append(template.table("left_out", left_out.reset_index()))
    if len(frequency):
        picked = frequency.sort_values(ascending=False, kind="stable").rename("frequency").reset_index()
        is_listed = picked["variable"].isin(verdicts.index)
        rows = picked.assign(listed=is_listed)[is_listed | (picked["frequency"] > 0)]
        blocks.append(template.table("frequency", rows, fill={"resamples": settings["resamples"]}))
    return template.section("alternatives", [*blocks, agreement_table(selections, template)], portrait=True)


def _challenge(challenge: pd.DataFrame, challenger: Scorecard | None, template: Template) -> Block:
    if challenger is None or challenge.empty:
        return template.in_place_of("challenge", template.say("no_challenge"))
    headings = {"gini": template.heading("challenger_gini"), "other_gini": template.heading("shortlist_gini")}
    fill = {"names": template.listed(challenger.variables)}
    return template.table("challenge", challenge.reset_index(), fill=fill, headings=headings, named=["sample"])


@section("binning", only_in="review")
def bins_of_shortlist(
    template: Template, about: About, power: pd.DataFrame, binning: Binning, validation: Measurements | None = None
) -> Section | None:
    tables = bin_tables(power.index, binning, validation, about, template)
    return template.section("binning", tables, portrait=True) if tables else None
