"""The Fairness sheet."""

from dataclasses import replace

import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import OPEN, WORST_FIRST
from scorecard_kit.core.tables import rows_of
from scorecard_kit.report.charts.fairness import approval_by_group
from scorecard_kit.report.document import Answer, Block, Charts, Paragraph, Section, Styled, Table
from scorecard_kit.report.score_tables import plain_band, unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.statuses import Statuses
from scorecard_kit.report.template import Template
from scorecard_kit.validation.fairness.figures import FairnessFigures

_VARIABLES_SHOWN, _ALTERNATIVES_SHOWN = 4, 5
_MOST_GROUPS_CHARTED = 25
_KINDS = {
    **dict.fromkeys(["impact_ratio", "impact_low", "impact_high", "impact_change", "gini_change"], "three"),
    **dict.fromkeys(["standardised_difference", "points_gap", "score_gap"], "two"),
    "group_status": "word",
}
_APPROVAL = ["column", "group", "rows", "approval_rate", "impact_ratio", "impact_low", "impact_high"]
_OUTCOMES = ["standardised_difference", "goods_declined", "gini", "bad_rate", "mean_pd", "calibration_p_value"]


@section("fairness")
def groups_at_the_cutoff(
    template: Template, fairness: FairnessFigures, policy: Policy, findings: pd.DataFrame
) -> Section:
    table, limits = fairness.table, policy["fairness"]
    notes = Paragraph(" ".join(map(template.translated, fairness.notes)), template.heading("fairness_limits"))
    age = _age(fairness, template, limits["elderly_age"])
    sample = template.name(fairness.sample or "supplied").lower()
    intro = {"cutoff": fairness.cutoff, "approval_rate": fairness.approval_rate, "sample": sample}
    answer = _answer(table, Statuses.of(findings, template))
    if table.empty:
        return template.section("fairness", [answer, age, notes], intro, portrait=True)
    # A group with no flag gets no colour, which would read as clearance.
    statuses = [template.status(each) if each in WORST_FIRST else template.name(each) for each in table["status"]]
    approval = table[_APPROVAL].assign(group_status=pd.Series(statuses, dtype=object))
    fill = {"ratio": limits["min_impact_ratio"], "rows": limits["min_group_rows"]}
    outcomes = table[["column", "group", *_OUTCOMES]].dropna(axis="columns", how="all")
    ratios = [
        Styled(row["impact_ratio"], shade=row["status"] if row["status"] in OPEN else "") for row in rows_of(table)
    ]
    shaded = approval.assign(impact_ratio=pd.Series(ratios, dtype=object))
    of_groups = [
        template.table("group_approval", shaded, fill=fill, kinds=_KINDS, grouped=True),
        template.table("group_outcomes", outcomes, kinds=_KINDS, grouped=True),
        *_gaps(fairness, template),
    ]
    first, *others = (_with_plain_groups(each, template) for each in of_groups)
    blocks: list[Block | None] = [
        answer,
        first,
        Charts([approval_by_group(fairness, template)], "low") if len(table) <= _MOST_GROUPS_CHARTED else None,
        age,
        notes,
        _alternatives(fairness, template),
        *others,
        *unprinted(of_groups, template),
    ]
    return template.section("fairness", blocks, intro, portrait=True)


def _with_plain_groups(table: Table, template: Template) -> Table:
    place = table.position("group")
    rows = [[*row[:place], plain_band(row[place], template, of_variable=True), *row[place + 1 :]] for row in table.rows]
    return replace(table, name=f"{table.name}_shown", rows=rows)


def _answer(table: pd.DataFrame, statuses: Statuses) -> Answer:
    """It names no pass, which would read as clearance."""
    template = statuses.template
    compared = [row for row in rows_of(table) if row["tested"] and row["group"] != row["reference"]]
    sentence = template.say("no_groups_compared")
    if compared:
        lowest = min(compared, key=lambda row: row["impact_ratio"])
        figures = {key: lowest[key] for key in ("column", "approval_rate", "impact_ratio")}
        groups = {key: plain_band(lowest[key], template, of_variable=True) for key in ("group", "reference")}
        sentence = template.say("lowest_impact", **figures, **groups)
    return statuses.answer([sentence], ["impact_ratio", "elderly_points"], with_passes=False)


def _gaps(fairness: FairnessFigures, template: Template) -> list[Table]:
    rows = []
    for (column, group), gaps in fairness.gaps.groupby(["column", "group"], sort=False):
        largest = gaps.sort_values("points_gap", key=abs, ascending=False, kind="stable")
        parts = list(zip(largest["variable"], largest["points_gap"], strict=True))
        if len(parts) > _VARIABLES_SHOWN + 1:
            rest = sum(points for _, points in parts[_VARIABLES_SHOWN:])
            parts[_VARIABLES_SHOWN:] = [(template.name("all_others"), rest)]
        parts.append((template.name("whole_gap"), gaps["points_gap"].sum()))
        rows += [(f"{column}: {group}", *part) for part in parts]
    if not rows:
        return []
    shown = pd.DataFrame(rows, columns=["group", "variable", "points_gap"])
    return [template.table("group_gaps", shown, kinds=_KINDS, grouped=True)]


def _alternatives(fairness: FairnessFigures, template: Template) -> Table | None:
    if fairness.alternatives.empty:
        return None
    best = fairness.alternatives.groupby("column", sort=False).head(_ALTERNATIVES_SHOWN)
    changes = [
        template.say(
            "with_substitute" if row["added"] else "without_variable", removed=row["removed"], added=row["added"]
        )
        for row in rows_of(best)
    ]
    shown = best.assign(alternative=changes)
    shown = shown[["column", "alternative", "impact_ratio", "impact_change", "gini", "gini_change"]]
    fill = {"method": template.say("refitted" if best["refitted"].all() else "struck_out"), "gini": fairness.gini}
    headings = {"impact_ratio": template.heading("lowest_impact_ratio")}
    return template.table("group_alternatives", shown, fill=fill, headings=headings, kinds=_KINDS, grouped=True)


def _age(fairness: FairnessFigures, template: Template, age: float) -> Paragraph | None:
    lines = [
        template.translated(each.untested)
        or template.say("elderly_shortfall", column=each.column, age=age, points=each.shortfall)
        for each in fairness.age_points
    ]
    return Paragraph(" ".join(lines), template.name("elderly_points")) if lines else None
