"""Approval rates by group, and the points for age. A pass is one figure within one threshold, and no clearance."""

from collections.abc import Iterator, Sequence

import pandas as pd

from scorecard_kit.checks.chance import judged_beyond_chance, with_doubt
from scorecard_kit.checks.check import check
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, Finding, Status, not_tested
from scorecard_kit.core.named_bins import named_groups
from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.core.wording import joined, say
from scorecard_kit.validation.fairness.figures import FairnessFigures
from scorecard_kit.validation.fairness.impact import Rate, impact
from scorecard_kit.validation.fairness.points import AgePoints

REFERENCE, NO_FLAG = "reference", "no flag"


def _level(table: pd.DataFrame, policy: Policy) -> float:
    """The reference is picked for its rate, so every pair of groups counts as a test."""
    tested = table.groupby("column")["tested"].sum()
    return policy["significance"] / max(int((tested * (tested - 1) // 2).sum()), 1)


def _judged(figures: Figures, policy: Policy, level: float) -> Status:
    # Negated, since larger is worse there. A ratio alone never fails a card: it may have a justification.
    ratio, limit = round(figures["impact_ratio"], 12), policy["fairness"]["min_impact_ratio"]
    return judged_beyond_chance(-ratio, -limit, float("inf"), figures["p_value"], level)[1]


def _surely_below(row: Figures, table: pd.DataFrame, policy: Policy, level: float) -> str:
    """A small reference must not hide a gap from a large group, so a doubtful group is held against the others too."""
    others = table[(table["column"] == row["column"]) & table["tested"] & (table["approval_rate"] > 0)]
    own = Rate(row["approval_rate"], row["effective_decisions"])
    for other in rows_of(others):
        figures = impact(own, Rate(other["approval_rate"], other["effective_decisions"]))
        if _judged(figures, policy, level) == WARN:
            return say("fairness.surely_below", group=named_groups(other["group"]), ratio=figures["impact_ratio"])
    return ""


def _status(row: Figures, table: pd.DataFrame, policy: Policy, level: float) -> Status:
    status = _judged(row, policy, level)
    return WARN if status == INCONCLUSIVE and _surely_below(row, table, policy, level) else status


def group_statuses(table: pd.DataFrame, policy: Policy) -> list[str]:
    """As in the findings, but without the word "pass", which beside a group of people would read as clearance."""
    level, statuses = _level(table, policy), []
    for row in rows_of(table):
        if not row["tested"]:
            statuses.append(str(NOT_TESTED))
        elif row["group"] == row["reference"]:
            statuses.append(REFERENCE)
        else:
            status = _status(row, table, policy, level)
            statuses.append(NO_FLAG if status == PASS else status)
    return statuses


@check()
def impact_ratio(fairness: FairnessFigures, policy: Policy) -> Iterator[Finding]:
    """For each column: every group below the threshold, or else the lowest; and the groups too small to test."""
    table, limits, sample = fairness.table, policy["fairness"], fairness.sample
    level = _level(table, policy)
    message: str
    for column, reason in fairness.ungrouped.items():
        yield not_tested("impact_ratio", say("fairness.ungrouped", reason=reason), column, sample)
    for column in table["column"].unique():
        groups = table[table["column"] == column]
        caveats = [*_reference_behind(groups, policy, level, sample), *_unequally_scored(groups, policy, level, sample)]
        yield from caveats
        if not groups["tested"].any():
            message = say("fairness.nothing_to_compare", rows=limits["min_group_rows"])
            yield not_tested("impact_ratio", message, column, sample)
            continue
        compared = rows_of(groups[groups["p_value"].notna()].sort_values("impact_ratio", kind="stable"))
        below = [row for row in compared if _status(row, table, policy, level) != PASS]
        for row in below or ([] if caveats else compared[:1]):
            status = _status(row, table, policy, level)
            ending: str = say("fairness.no_clearance") if status == PASS else _behind_the_gap(fairness, row)
            if _judged(row, policy, level) == INCONCLUSIVE:
                ending = joined([_surely_below(row, table, policy, level), ending])
            message = with_doubt(joined([say("fairness.impact", **_shown(row)), ending]), status, row["p_value"], level)
            value, limit = row["impact_ratio"], limits["min_impact_ratio"]
            yield Finding("impact_ratio", column, value, limit, status, message, sample, row["group"])
        if small := groups.loc[~groups["tested"], "group"].tolist():
            message = say("fairness.small_groups", groups=named_groups(*small), rows=limits["min_group_rows"])
            yield not_tested("impact_ratio", message, column, sample)


def _reference_behind(groups: pd.DataFrame, policy: Policy, level: float, sample: str) -> Iterator[Finding]:
    """A reference that the analyst named must not hide a gap against itself."""
    large = groups[groups["effective_decisions"] >= policy["fairness"]["min_group_rows"]].assign(tested=True)
    for row in rows_of(large[large["group"] == large["reference"]]):
        if gap := _surely_below(row, large, policy, level):
            behind = say("fairness.reference_is_behind", group=named_groups(row["group"]), column=row["column"])
            message = joined([behind, gap])
            ratio, limit = row["approval_rate"] / large["approval_rate"].max(), policy["fairness"]["min_impact_ratio"]
            yield Finding("impact_ratio", row["column"], ratio, limit, WARN, message, sample, row["group"])


def _unequally_scored(groups: pd.DataFrame, policy: Policy, level: float, sample: str) -> Iterator[Finding]:
    """To have no score is mostly to be declined, so the shares scored are held to the same ratio."""
    rows = groups["rows"] + groups["unscored_rows"]
    scored = groups.assign(approval_rate=groups["rows"] / rows, effective_decisions=rows)
    scored = scored[rows >= policy["fairness"]["min_group_rows"]].assign(tested=True)
    for row in rows_of(scored[scored["unscored_rows"] > 0]):
        if _surely_below(row, scored, policy, level):
            own, best = row["approval_rate"], scored["approval_rate"].max()
            names = {"group": named_groups(row["group"]), "column": row["column"]}
            message = say("fairness.unequally_scored", **names, share=1 - own, other=1 - best)
            limit = policy["fairness"]["min_impact_ratio"]
            yield Finding("impact_ratio", row["column"], own / best, limit, WARN, message, sample, row["group"])


def _shown(row: Figures) -> Figures:
    keys = ("column", "group", "reference", "approval_rate", "impact_ratio", "impact_low", "impact_high")
    return {key: named_groups(row[key]) if key in ("group", "reference") else row[key] for key in keys}


def _behind_the_gap(fairness: FairnessFigures, row: Figures) -> str:
    gaps = fairness.gaps
    own = gaps[(gaps["column"] == row["column"]) & (gaps["group"] == row["group"])]
    if own.empty or not row["standardised_difference"] < 0:
        return ""
    points = own["points_gap"]
    return say("fairness.behind", variable=own["variable"].iloc[0], points=abs(points.iloc[0]), gap=abs(points.sum()))


@check()
def elderly_points(age_points: Sequence[AgePoints], policy: Policy) -> Iterator[Finding]:
    """The points are what they are, so chance plays no part."""
    age = policy["fairness"]["elderly_age"]
    for each in age_points:
        if each.untested:
            yield not_tested("elderly_points", each.untested, each.column)
        elif each.shortfall > 0:
            values = {"older": each.older, "younger": each.younger, "variables": ", ".join(each.variables)}
            message = say("fairness.elderly_lose", points=each.shortfall, **values)
            yield Finding("elderly_points", each.column, each.shortfall, 0, FAIL, message)
        else:
            message = joined([say("fairness.elderly_lose_nothing", age=age), say("fairness.no_clearance")])
            yield Finding("elderly_points", each.column, 0, 0, PASS, message)
