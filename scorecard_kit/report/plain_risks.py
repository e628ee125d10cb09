"""The findings as a few risks, in words that a committee knows."""

import pandas as pd

from scorecard_kit.core.findings import NOT_TESTED, open_or_inconclusive
from scorecard_kit.core.tables import Figures, rows_by_name
from scorecard_kit.report.document import Block
from scorecard_kit.report.in_brief import has_hold_out, sentences, some_names, with_status
from scorecard_kit.report.statuses import worst
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_CHECKS_BY_RISK = {
    "outcomes": "outcome_window",
    "hindsight": "leakage giveaway disguise suspicious_iv separation",
    "overlap": "shared_customers copied_rows sample_overlap repeated_customers",
    "seen": "hold_out_seen",
    "fairness": "protected elderly_points impact_ratio protected_name",
    "ranking": "gini segment_gini",
    "decline": "gini_drop out_of_time",
    "level": "calibration default_rate zero_pd",
    "spread": "calibration_slope grade_calibration band_calibration",
    "grades": "grade_order grade_separation concentration grade_migration",
    "existing": "existing_score",
    "shift": "score_psi variable_psi period_psi approval_rate unseen_values",
    "evidence": "sample_size bads_per_variable thin_bin pure_bin empty_bin",
    "coverage": "unscored_rows excluded_rows exclusion_rule",
    "logic": "coefficient_sign direction trend turning_trend reversed_input blank_rewarded woe_order woe_order_period "
    "keep_order",
    "variables": "noise coefficient_significance power hold_out_power contribution correlation vif single_bin "
    "fragile_correlation variable_checks joint_checks backward hand_bins_power",
    "inputs": "column_values usable missing_dependence",
    "record": "documentation override_reason",
}
_RISK_OF = {check: risk for risk, checks in _CHECKS_BY_RISK.items() for check in checks.split()}
_RISKS_SHOWN, _VARIABLES_NAMED = 6, 3


def main_risks(findings: pd.DataFrame, validation: Measurements, template: Template) -> Block:
    """Worst first, as the findings are. What was not tested is a risk too."""
    findings = findings.assign(risk=[_RISK_OF.get(check, "other") for check in findings["check"]])
    risks = [
        _risk(str(risk), alike, validation, template)
        for risk, alike in open_or_inconclusive(findings).groupby("risk", sort=False)
    ]
    rows, others = risks[:_RISKS_SHOWN], risks[_RISKS_SHOWN:]
    if others:
        names = template.listed([row["risk"] for row in others])
        status = worst([row["status"] for row in others])
        rows.append(_row("further", status, template.say("risk_further", risks=names), template))
    if not has_hold_out(validation):
        rows.insert(0, _row("untried", NOT_TESTED, template.say("risk_untried"), template))
    if untested := findings.loc[findings["status"] == NOT_TESTED, "risk"].unique().tolist():
        questions = "; ".join(template.say(f"risk_{risk}_untested") for risk in untested)
        rows.append(_row("gaps", NOT_TESTED, template.say("risk_gaps", risks=questions), template))
    if not rows:
        return template.in_place_of("committee_risks", template.say("committee_no_risks"))
    labelled = [{"risk": with_status(row["status"], row["risk"], template), "message": row["message"]} for row in rows]
    headings = {"risk": template.heading("committee_risk"), "message": template.heading("committee_meaning")}
    return template.table("committee_risks", pd.DataFrame(labelled, dtype=object), headings=headings)


def _row(risk: str, status: str, message: str, template: Template) -> Figures:
    return {"risk": template.name(f"risk_{risk}"), "status": status, "message": message}


def _risk(risk: str, alike: pd.DataFrame, validation: Measurements, template: Template) -> Figures:
    status = worst(alike["status"].tolist())
    worst_ones = alike[alike["status"] == status]
    texts = [template.say(f"risk_{risk}")]
    of_a_sample = worst_ones[(worst_ones["check"] == "calibration") & (worst_ones["group"] == "")]
    by_sample = rows_by_name(validation.performance)
    if names := [name for name in by_sample if name in of_a_sample["sample"].tolist()]:
        texts.append(template.say("risk_level_seen", sample=template.name(names[-1]).lower(), **by_sample[names[-1]]))
    if variables := [name for name in worst_ones["variable"].unique() if name]:
        texts.append(template.say("risk_concerns", variables=some_names(variables, _VARIABLES_NAMED, template)))
    return _row(risk, status, sentences(*texts), template)
