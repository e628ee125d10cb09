"""The sheets of a shortlist's review that hold its evidence, with each breach shaded as its finding judged it."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.findings import OPEN, WORST_FIRST
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import rows_of
from scorecard_kit.model.fitting import Model
from scorecard_kit.report.document import Answer, Block, Section, Styled, Table
from scorecard_kit.report.in_brief import some_names
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.correlation import correlation_tables
from scorecard_kit.report.sections.findings import worst_status
from scorecard_kit.report.sections.selection import agreement_table
from scorecard_kit.report.template import Template, continued
from scorecard_kit.selection import Selection

_CHARACTERS_ACROSS, _NARROWEST_COLUMN, _WIDEST_COLUMN = 100, 14, 26  # of the columns of statuses
_PSIS_ACROSS = 8
_NAMED_IN_AN_ANSWER = 8
_MEASURES = ("iv", "ks", "gini", "power")
_ON_OTHER_ROWS = [
    *("variable", "iv", "iv_out_of_fold", "noise_iv", "noise_p_value"),
    *("gini", "gini_out_of_fold", "gini_test", "gini_out_of_time"),
]
_IN_ONE_MODEL = ["variable", "estimate", "vif", "cluster", "gini_gain", "joint_p_value"]
# The check that judges each column, with its sample where it has several.
_JUDGED_BY = {
    "iv_out_of_fold": ("power", ""),
    "noise_p_value": ("noise", ""),
    "gini_test": ("hold_out_power", "test"),
    "gini_out_of_time": ("hold_out_power", "out_of_time"),
    "estimate": ("coefficient_sign", ""),
    "vif": ("vif", ""),
    "joint_p_value": ("contribution", ""),
}


def _answer(findings: pd.DataFrame, checks: Collection[str], template: Template) -> Answer | None:
    """Each of these checks that did not pass, by its status and with its variables."""
    found = findings[findings["check"].isin(checks)]
    if found.empty:
        return None
    sentences = []
    for status in WORST_FIRST[:-1]:
        of_status = found[found["status"] == status]
        named = [_check_in_words(str(check), rows, template) for check, rows in of_status.groupby("check", sort=False)]
        if named:
            sentences.append(f"{template.name(status)}: {'; '.join(named)}.")
    if not sentences:
        sentences.append(
            template.say("these_passed", checks=template.listed(list(map(template.name, found["check"].unique()))))
        )
    return Answer(" ".join(sentences), worst_status(found))


def _check_in_words(check: str, findings: pd.DataFrame, template: Template) -> str:
    variables = [name for name in findings["variable"].unique() if name]
    named = some_names(variables, _NAMED_IN_AN_ANSWER, template)
    return f"{template.name(check)} ({named})" if named else template.name(check)


def _shaded(figures: pd.DataFrame, findings: pd.DataFrame, judged_by: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """With each open finding's figure shaded, and the row's worst such status in words."""
    status_of = {}
    for found in reversed(rows_of(findings[findings["status"].isin(OPEN)])):  # so that the worst stays
        for sample in (found["sample"], ""):
            status_of[found["variable"], found["check"], sample] = found["status"]
    rows = rows_of(figures)
    for row in rows:
        statuses = {key: status_of.get((row["variable"], *judged_by[key])) for key in judged_by if key in row}
        breaches = {key: status for key, status in statuses.items() if status}
        row |= {key: Styled(row[key], shade=status) for key, status in breaches.items()}
        row["status"] = min(breaches.values(), key=WORST_FIRST.index, default=None)
    has_breach = any(row["status"] for row in rows)
    return pd.DataFrame(rows, columns=[*figures.columns, "status"] if has_breach else figures.columns, dtype=object)


@section("checks")
def checks_by_variable(template: Template, verdicts: pd.DataFrame, findings: pd.DataFrame) -> Section:
    names = list(verdicts.index)
    worst = findings[findings["variable"].isin(names)].drop_duplicates(["check", "variable"])  # they come worst first
    status_of = {(row["check"], row["variable"]): template.status(row["status"]) for row in rows_of(worst)}
    checks = list(worst["check"].unique())
    # The tables share the sheet's columns, so any of them may hold the longest name.
    across = _CHARACTERS_ACROSS // min(max(_NARROWEST_COLUMN, *map(len, names)), _WIDEST_COLUMN)
    tables = []
    for start in range(0, len(names), across):
        headings = {f"variable_{place}": name for place, name in enumerate(names[start : start + across])}
        statuses = {key: [status_of.get((check, name)) for check in checks] for key, name in headings.items()}
        frame, kinds = pd.DataFrame({"check": checks, **statuses}), dict.fromkeys(headings, "word")
        tables.append(
            template.table("checks", frame, headings=headings, kinds=kinds, named=["check"], suffix=f"_{start + 1}")
        )
    return template.section("checks", tables, portrait=True)


@section("power")
def power_of_variables(
    template: Template,
    power: pd.DataFrame,
    binning: Binning,
    settings: Mapping[str, Any],
    findings: pd.DataFrame,
    model: Model | None = None,
) -> Section | None:
    if power.empty:
        return None
    rows = power.reset_index()
    on_other_rows = _shaded(rows.filter(_ON_OTHER_ROWS), findings, _JUDGED_BY)
    blocks = [
        _answer(findings, [check for check, _ in _JUDGED_BY.values()], template),
        template.table("other_rows", on_other_rows, fill={"shuffles": settings["shuffles"]}),
        None if model is None else template.table("joint", _shaded(rows[_IN_ONE_MODEL], findings, _JUDGED_BY)),
        _intervals(rows, len(binning.variables), template),
    ]
    return template.section("power", blocks)


def _intervals(power: pd.DataFrame, candidates: int, template: Template) -> Table:
    headings, kinds = {}, {}
    for measure in _MEASURES:
        for figure in ("low", "high", "rank"):
            headings[f"{measure}_{figure}"] = template.heading(figure)
            kinds[f"{measure}_{figure}"] = "integer" if figure == "rank" else KINDS[measure]
    columns = [column for column in power.columns if column in ("variable", *_MEASURES, *headings)]
    return template.table("intervals", power[columns], fill={"candidates": candidates}, headings=headings, kinds=kinds)


@section("redundancy")
def redundancy(
    template: Template, correlation: pd.DataFrame, stability: pd.DataFrame, findings: pd.DataFrame
) -> Section | None:
    if stability.index.empty:
        return None
    answer = _answer(findings, ("correlation", "fragile_correlation", "variable_psi", "period_psi"), template)
    blocks = [answer, *correlation_tables(correlation, template), *_shifts(stability, findings, template)]
    return template.section("redundancy", blocks, portrait=True)


def _shifts(stability: pd.DataFrame, findings: pd.DataFrame, template: Template) -> Iterator[Block]:
    if not len(stability.columns):
        yield template.in_place_of("shortlist_psi", template.name("not tested"))
    of_shifts = _by_column(findings, stability)
    for start in range(0, len(stability.columns), _PSIS_ACROSS):
        keys = list(stability.columns[start : start + _PSIS_ACROSS])
        shaded = _shaded(stability[keys].reset_index(), of_shifts, {key: ("psi", key) for key in keys})
        yield template.table("shortlist_psi", shaded, kinds=dict.fromkeys(keys, "four"), suffix=continued(start))


def _by_column(findings: pd.DataFrame, stability: pd.DataFrame) -> pd.DataFrame:
    """The open findings on PSI, each with the column that holds its figure as its sample."""
    rows = []
    for row in rows_of(findings[findings["check"].isin(["variable_psi", "period_psi"])]):
        if row["status"] in OPEN and row["variable"] in stability.index:
            psis = stability.loc[row["variable"]]
            rows += [{**row, "sample": key} for key in psis.index[psis == row["value"]]]
    return pd.DataFrame(rows, columns=findings.columns).assign(check="psi")


@section("alternatives")
def alternatives(
    template: Template,
    verdicts: pd.DataFrame,
    challenge: pd.DataFrame,
    left_out: pd.DataFrame,
    frequency: pd.Series,
    selections: Mapping[str, Selection],
    settings: Mapping[str, Any],
    findings: pd.DataFrame,
    challenger: Scorecard | None = None,
) -> Section:
    blocks = [
        _answer(findings, ("challenger", "left_out", "chosen_again"), template),
        _challenge(challenge, challenger, findings, template),
    ]
    if len(left_out):
        gains = _shaded(left_out.reset_index(), findings, {"gini_gain": ("left_out", "")})
        blocks.append(template.table("left_out", gains))
    if len(frequency):
        picked = frequency.sort_values(ascending=False, kind="stable").rename("frequency").reset_index()
        is_listed = picked["variable"].isin(verdicts.index)
        rows = picked.assign(listed=[template.name("yes" if listed else "no") for listed in is_listed])
        rows = _shaded(rows[is_listed | (picked["frequency"] > 0)], findings, {"frequency": ("chosen_again", "")})
        blocks.append(template.table("frequency", rows, fill={"resamples": settings["resamples"]}))
    return template.section("alternatives", [*blocks, agreement_table(selections, template)], portrait=True)


def _challenge(
    challenge: pd.DataFrame, challenger: Scorecard | None, findings: pd.DataFrame, template: Template
) -> Block:
    if challenger is None or challenge.empty:
        return template.in_place_of("challenge", template.say("no_challenge"))
    headings = {"gini": template.heading("challenger_gini"), "other_gini": template.heading("shortlist_gini")}
    fill = {"names": template.listed(challenger.variables)}
    status_of = {row["sample"]: row["status"] for row in rows_of(findings[findings["check"] == "challenger"])}
    rows = challenge.assign(status=challenge.index.map(status_of)).reset_index()
    return template.table("challenge", rows, fill=fill, headings=headings, named=["sample"])
