"""The first page of the monitoring workbook."""

import math
from collections.abc import Mapping

import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import OPEN, open_or_inconclusive
from scorecard_kit.core.tables import rows_of
from scorecard_kit.options.about import About
from scorecard_kit.report.charts.trends import against_development, gini_by_period
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Headlines, Paragraph, Section, Table
from scorecard_kit.report.in_brief import some_names
from scorecard_kit.report.score_tables import unprinted
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.findings import open_findings, verdict
from scorecard_kit.report.sections.stability import score_psi_chart
from scorecard_kit.report.statuses import Place, Statuses, worst
from scorecard_kit.report.template import Template
from scorecard_kit.validation.monitored import Monitored

_FIGURES = ["sample", "rows", "mean_score", "psi", "bad_rate", "mean_pd", "gini", "ks"]
_FINDINGS_SHOWN, _VARIABLES_NAMED = 3, 12


@section("monitoring_summary")
def overview(
    template: Template,
    about: About,
    overall: pd.Series,
    periods: pd.DataFrame,
    development: Mapping[str, float],
    findings: pd.DataFrame,
    policy: Policy,
    monitored: Monitored,
) -> Section:
    both = pd.DataFrame([{"sample": "development", **development}, {"sample": "new_rows", **overall}])
    figures = [*_FIGURES, "approval_rate"] if "cutoff" in development else _FIGURES
    in_full = [block for block in open_findings(findings, template) if isinstance(block, Table)]
    table = template.table("monitoring_overall", both.reindex(columns=figures), named=["sample"])
    blocks = [
        _verdict(overall, findings, template),
        _headlines(overall, periods, development, Statuses.of(findings, template)),
        _trends(periods.assign(sample="new"), development, policy, template),
        _worst_findings(findings, template),
        _identity(monitored, overall, development, template),
        *unprinted([table, *in_full], template),
    ]
    fill = {"name": str(about.name) or monitored.card_file or template.say("unnamed")}
    return template.section("monitoring_summary", blocks, fill, portrait=True, one_page=True, logo=True)


def _verdict(overall: pd.Series, findings: pd.DataFrame, template: Template) -> Answer:
    status = worst(set(findings["status"]) & set(OPEN))
    sentences = [template.say(f"monitoring_{status or 'none_open'}"), verdict(findings, template)]
    if "gini" not in overall:
        sentences.append(template.say("monitoring_without_outcomes"))
    return Answer(" ".join(sentences), status)


def _headlines(
    overall: pd.Series, periods: pd.DataFrame, development: Mapping[str, float], statuses: Statuses
) -> Headlines:
    template = statuses.template

    def headline(key: str, kind: str, note: str, *checks: str) -> Table:
        return statuses.headline(f"new_{key}", template.heading(key), overall[key], kind, note, checks, Place("new"))

    note = template.say("psi_of_all_rows")
    if len(periods) > 1 and periods["psi"].notna().any():
        (highest,) = rows_of(periods.nlargest(1, "psi"))
        note = template.say("psi_peak", psi=highest["psi"], period=highest["period"])
    figures = [headline("psi", "four", note, "score_psi")]
    if "cutoff" in development:
        note = template.say("was_approved", rate=development["approval_rate"], cutoff=development["cutoff"])
        figures.append(headline("approval_rate", "percent", note, "approval_rate"))
    else:
        figures.append(headline("mean_score", "one", template.say("was_mean_score", score=development["mean_score"])))
    if "gini" not in overall:
        return Headlines([*figures, headline("rows", "integer", template.say("no_outcomes_yet"))])
    figures.append(headline("gini", "three", template.say("was_gini", gini=development["gini"]), "gini", "gini_drop"))
    note = template.say("was_bad_rate", rate=development["bad_rate"])
    if not math.isnan(overall["mean_pd"]):
        note = template.say("against_mean_pd", mean_pd=overall["mean_pd"])
    return Headlines([*figures, headline("bad_rate", "fine_percent", note, "calibration")])


def _trends(periods: pd.DataFrame, development: Mapping[str, float], policy: Policy, template: Template) -> Block:
    if len(periods) < 2:
        return Paragraph(template.say("no_trends"))
    charts: list[Chart] = [score_psi_chart(periods, policy, template)]
    if "gini" in periods:
        charts.append(gini_by_period(periods, development["gini"], template))
    else:
        charts.append(against_development(periods, "mean_score", development["mean_score"], "General", template))
    return Charts(charts, "tall")


def _worst_findings(findings: pd.DataFrame, template: Template) -> Table | None:
    still_open = open_or_inconclusive(findings)
    if still_open.empty:
        return None
    shown = still_open.head(_FINDINGS_SHOWN)
    messages = [
        ": ".join(filter(None, [row["variable"], template.translated(row["message"])])) for row in rows_of(shown)
    ]
    fill = {"shown": len(shown), "count": len(still_open)}
    return template.table("monitoring_worst", shown[["status"]].assign(message=messages), fill=fill)


def _identity(monitored: Monitored, overall: pd.Series, development: Mapping[str, float], template: Template) -> Table:
    rows = [template.say("monitored", rows=int(overall["rows"]), known=int(overall.get("known_rows", 0)))]
    if overall["immature_rows"]:
        rows.append(template.say("immature_rows", rows=int(overall["immature_rows"])))
    if overall["excluded_rows"]:
        rows.append(template.say("rows_removed_by_rules", rows=int(overall["excluded_rows"])))
    dates = template.name("none declared")
    if monitored.dates:
        dates = template.say("days_covered", first=monitored.dates[0], last=monitored.dates[-1])
    facts = {
        "card_file": monitored.card_file,
        "card_checksum": monitored.checksum,
        "card_variables": some_names(monitored.variables, _VARIABLES_NAMED, template),
        "card_development": template.say("card_size", rows=development["rows"], bad_rate=development["bad_rate"]),
        "data_file": monitored.data_file,
        "data_rows": " ".join(rows),
        "data_dates": dates,
        "data_fingerprint": template.say("digest_of_bins", digest=monitored.fingerprint),
        "run_on": monitored.run_on.isoformat(),
    }
    return template.facts("monitoring_identity", {key: fact for key, fact in facts.items() if fact})
