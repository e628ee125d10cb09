"""The monitoring workbook."""

import pandas as pd

from scorecard_kit.core.storage import FilePath
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.carry_over import carry_over
from scorecard_kit.render.excel.earlier_workbook import check_workbook
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.contents import MonitoringResults
from scorecard_kit.report.document import Block, Chart, Charts, Paragraph, Series, Sheet, Table
from scorecard_kit.report.sections.calibration import FIGURES, grade_blocks
from scorecard_kit.report.sections.front import findings_sheet, open_findings, verdict
from scorecard_kit.report.sections.reproduction import settings_table
from scorecard_kit.report.sections.stability import variable_grids
from scorecard_kit.report.template import Template

_RANKING = ["known_rows", "bad_rows", "gini", "gini_low", "gini_high", "gini_drop_p_value", "ks", "ks_low", "ks_high"]


def write_monitoring(
    results: MonitoringResults, path: FilePath, template: Template, about: About, overwrite: bool
) -> None:
    typed = check_workbook(path, "monitoring", template, overwrite)
    name = str(about.name) or template.say("unnamed")
    formulas = {
        template.heading(key): template["formulas"][key]
        for key in ("psi", "gini", "ks", "brier", "hosmer_lemeshow", "slope", "jeffreys_p_value")
    }
    thresholds = {key: results.policy[key] for key in ("significance", "performance", "stability")}
    sheets = [
        _summary(results, name, template),
        findings_sheet(results.findings, template),
        _stability(results, template),
        _performance(results, template),
        template.sheet(
            "monitoring_method",
            [settings_table("thresholds", thresholds, template), template.facts("formulas", formulas)],
            portrait=True,
        ),
    ]
    sheets, properties = carry_over(typed, sheets, template)
    write_workbook(path, sheets, template, name, properties)


def _by_period(key: str, figures: list[str], results: MonitoringResults, template: Template) -> Table:
    rows = pd.DataFrame([*results.periods.to_dict("records"), {**results.overall, "period": template.name("all")}])
    return template.table(key, rows[["period", *figures]], total=True)


def _over_time(table: Table, figures: list[str], title: str, number_format: str, template: Template) -> Chart:
    series = [Series(template.heading(figure), "period", figure, table) for figure in figures]
    return Chart(
        template.say(title), template.heading("period"), template.heading(figures[0]), series, y_format=number_format
    )


def _summary(results: MonitoringResults, name: str, template: Template) -> Sheet:
    overall = results.overall
    figures = ["rows", "mean_score", "psi", "bad_rate", "mean_pd", "gini", "ks"]
    beside = pd.DataFrame(
        [{"sample": "development", **results.development}, {"sample": "new_rows", **overall}]
    ).reindex(columns=["sample", *figures])
    story = template.say("monitored", rows=int(overall["rows"]), known=int(overall.get("known_rows", 0)))
    blocks = [
        Paragraph(f"{story}\n{verdict(results.findings, template)}"),
        template.table("monitoring_overall", beside, named=["sample"]),
        *open_findings(results.findings, template),
    ]
    return template.sheet("monitoring_summary", blocks, {"name": name}, portrait=True, one_page=True, logo=True)


def _stability(results: MonitoringResults, template: Template) -> Sheet:
    score = _by_period("score_psi", ["rows", "mean_score", "psi", "psi_p_value"], results, template)
    blocks: list[Block] = [score]
    if len(results.periods):
        blocks.append(Charts([_over_time(score, ["psi"], "psi_chart", "0.000", template)]))
    blocks.append(template.table("monitoring_variables", results.stability))
    for key, figure in (("psi_by_period", "psi"), ("shift_by_period", "points_shift")) if len(results.periods) else ():
        blocks += variable_grids(key, results.period_stability, "period", figure, template, "new")
    none = Paragraph(template.say("no_open_findings"), template["table"]["new_levels"]["title"])
    return template.sheet(
        "stability",
        [*blocks, template.table("new_levels", results.new_levels) if len(results.new_levels) else none],
        portrait=True,
    )


def _performance(results: MonitoringResults, template: Template) -> Sheet:
    if "gini" not in results.overall:
        return template.sheet("monitoring_performance", [Paragraph(template.say("no_outcomes"))], portrait=True)
    ranking = _by_period("monitoring_ranking", _RANKING, results, template)
    blocks: list[Block] = [ranking]
    if len(results.periods):
        blocks.append(Charts([_over_time(ranking, ["gini", "ks"], "gini_chart", "0.00", template)]))
    if results.overall["mean_pd"] > 0:
        calibration = _by_period("monitoring_calibration", FIGURES, results, template)
        over_time = [_over_time(calibration, ["bad_rate", "mean_pd"], "bad_rate_chart", "0%", template)] * bool(
            len(results.periods)
        )
        chart, grades, line = grade_blocks(results.grades.assign(sample="new"), template)
        blocks += [calibration, Charts([*over_time, *chart.charts]), *grades, line]
    return template.sheet("monitoring_performance", blocks, portrait=True)
