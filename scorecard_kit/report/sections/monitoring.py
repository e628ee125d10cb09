"""The monitoring workbook's sheets behind its first page."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.tables import rows_of
from scorecard_kit.report.charts.trends import bad_rate_by_period, gini_by_period
from scorecard_kit.report.document import Answer, Block, Charts, Section, Table
from scorecard_kit.report.psi_map import psi_maps, variable_grids
from scorecard_kit.report.score_tables import unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.sections import calibration
from scorecard_kit.report.sections.discrimination import GINI_CHECKS
from scorecard_kit.report.sections.reproduction import formulas_table, settings_table
from scorecard_kit.report.sections.stability import (
    APPROVAL_FIGURES,
    SCORE_CHECKS,
    SCORE_FIGURES,
    VARIABLE_CHECKS,
    score_psi_chart,
    stability_answer,
)
from scorecard_kit.report.statuses import Place, Statuses, places_of
from scorecard_kit.report.template import Template, continued
from scorecard_kit.report.thresholds import applied_thresholds

_RANKING = ["known_rows", "bad_rows", "gini", "gini_low", "gini_high", "gini_drop_p_value", "ks", "ks_low", "ks_high"]
_FORMULAS = ("psi", "gini", "ks", "brier", "hosmer_lemeshow", "slope", "jeffreys_p_value", "binomial_p_value")
_GRADES_ACROSS = 8


@section("stability", only_in="monitoring")
def drift(
    template: Template,
    overall: pd.Series,
    periods: pd.DataFrame,
    stability: pd.DataFrame,
    period_stability: pd.DataFrame,
    new_levels: pd.DataFrame,
    migration: pd.DataFrame,
    findings: pd.DataFrame,
    policy: Policy,
) -> Section:
    figures = [*SCORE_FIGURES, *(figure for figure in APPROVAL_FIGURES if figure in overall)]
    statuses, dated = Statuses.of(findings, template), periods.assign(sample="new")
    whole = pd.DataFrame({"sample": ["new"], "psi": [overall["psi"]]})
    blocks: list[Block] = [stability_answer(whole, stability.assign(sample="new"), dated, statuses)]
    detail = []
    if len(periods) > 1:
        blocks.append(Charts([score_psi_chart(dated, policy, template)]))
    if len(periods):
        blocks += psi_maps(dated, period_stability.assign(sample="new"), policy, statuses)
    variables = template.table("monitoring_variables", stability)
    blocks.append(statuses.shade(variables, places_of(stability, "new"), VARIABLE_CHECKS))
    blocks.append(_by_period("score_psi", figures, SCORE_CHECKS, overall, periods, statuses))
    if len(periods):
        blocks += variable_grids("shift_by_period", period_stability, "period", "points_shift", statuses, "new")
        detail = unprinted(
            variable_grids("psi_by_period", period_stability, "period", "psi", statuses, "new"), template
        )
    if len(new_levels):
        blocks.append(template.table("new_levels", new_levels))
    else:
        blocks.append(template.in_place_of("new_levels", template.say("no_open_findings")))
    return template.section("stability", [*blocks, *_migration_tables(migration, template), *detail], portrait=True)


def _migration_tables(migration: pd.DataFrame, template: Template) -> Iterator[Table]:
    # The columns go by position, since a grade may have any name.
    names = {f"to_{place}": str(grade) for place, grade in enumerate(migration.columns[1:])}
    for start in range(0, len(names), _GRADES_ACROSS):
        shown = list(names)[start : start + _GRADES_ACROSS]
        rows = migration.set_axis(["count", *names], axis=1)[["count", *shown]].reset_index()
        kinds = dict.fromkeys(shown, "percent")
        yield template.table("migration", rows, headings=names, kinds=kinds, suffix=continued(start))


@section("monitoring_performance")
def performance(
    template: Template,
    overall: pd.Series,
    periods: pd.DataFrame,
    grades: pd.DataFrame,
    development: Mapping[str, float],
    findings: pd.DataFrame,
) -> Section:
    if "gini" not in overall:
        return template.section("monitoring_performance", [Answer(template.say("no_outcomes"))], portrait=True)
    statuses, dated = Statuses.of(findings, template), periods.assign(sample="new")
    has_pds, grades = overall["mean_pd"] > 0, grades.assign(sample="new")
    sentences = [template.say("gini_now", gini=overall["gini"], before=development["gini"])]
    if has_pds:
        sentences.append(template.say("bad_rate_against_pd", bad_rate=overall["bad_rate"], mean_pd=overall["mean_pd"]))
        sentences.append(calibration.widest_miss(grades, template))
    blocks: list[Block] = [statuses.answer(sentences, ["gini", "gini_drop", "woe_order", *calibration.CHECKS])]
    if len(periods) > 1:
        blocks.append(
            Charts([gini_by_period(dated, development["gini"], template), bad_rate_by_period(dated, template)])
        )
    if has_pds:
        blocks += calibration.grade_blocks(grades, statuses)
    blocks.append(_by_period("monitoring_ranking", _RANKING, GINI_CHECKS, overall, periods, statuses))
    if has_pds:
        figures, checks = calibration.FIGURES, calibration.CHECKS_BY_FIGURE
        blocks.append(_by_period("monitoring_calibration", figures, checks, overall, periods, statuses))
        blocks += calibration.grade_detail(grades, template)
    return template.section("monitoring_performance", blocks, portrait=True)


@section("monitoring_method")
def method(template: Template, policy: Policy, findings: pd.DataFrame) -> Section:
    thresholds = applied_thresholds(policy, findings)
    blocks = [settings_table("thresholds", thresholds, template), formulas_table(_FORMULAS, template)]
    return template.section("monitoring_method", blocks, portrait=True)


def _by_period(
    key: str,
    figures: Sequence[str],
    checks: Mapping[str, Sequence[str]],
    overall: pd.Series,
    periods: pd.DataFrame,
    statuses: Statuses,
) -> Table:
    template = statuses.template
    of_periods = periods.drop(columns=calibration.OF_WHOLE_SAMPLES, errors="ignore")
    rows = pd.DataFrame([*rows_of(of_periods), {**overall, "period": template.name("all")}])
    table = template.table(key, rows[["period", *figures]], total=True)
    return statuses.shade(table, [*places_of(periods, "new"), Place("new")], checks)
