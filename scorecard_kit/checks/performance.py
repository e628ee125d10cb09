"""Does the card hold on rows that it was not built on?"""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from scorecard_kit.checks.policy import SAMPLE_NAMES, Policy, grade
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.validation.discrimination import drop_p_value
from scorecard_kit.validation.validate import Validation

_NEED_A_HOLD_OUT = ("gini_drop", "calibration", "grade_calibration", "score_psi", "variable_psi")


def performance_findings(validation: Validation, policy: Policy) -> Iterator[Finding]:
    performance, least = validation.performance, policy["performance"]["min_gini"]
    for name, gini in performance["gini"].items():
        message = f"Gini is {gini:.3f} on the {SAMPLE_NAMES[name]} sample."
        yield Finding("gini", "", gini, least, PASS if gini >= least else FAIL, message)
    index, most = performance["herfindahl"].iloc[0], policy["performance"]["max_herfindahl"]
    message = f"Herfindahl's index of the grades is {index:.3f}, as if there were {1 / index:.1f} of equal size."
    yield Finding("concentration", "", index, most, PASS if index <= most else WARN, message)
    for name, test in validation.existing.tail(1).iterrows():
        worse = test["difference"] < 0 and test["p_value"] < policy["significance"]
        message = (
            f"On the {SAMPLE_NAMES[name]} sample Gini is {test['gini']:.3f}, against {test['other_gini']:.3f} for the "
            f"existing score (DeLong's p-value {test['p_value']:.2g})."
        )
        yield Finding("existing_score", "", test["difference"], 0, WARN if worse else PASS, message)
    hold_outs = [name for name in performance.index if name != "development"]
    if not hold_outs:
        yield from (not_tested(check, "There is no hold-out sample.") for check in _NEED_A_HOLD_OUT)
    if "out_of_time" not in hold_outs:
        yield not_tested(
            "out_of_time", "There is no out-of-time sample, so nothing shows that the card holds later on."
        )
    for name in hold_outs:
        where = f"the {SAMPLE_NAMES[name]} sample"
        yield drop_finding(performance.loc["development"], performance.loc[name], f"on {where}", policy)
        yield calibration_finding(performance.loc[name], where, policy)
        yield grades_finding(validation.grades[validation.grades["sample"] == name], f"on {where}", policy)
        yield from _stability(validation, name, policy)


def drop_finding(before: Mapping[str, float], after: Mapping[str, float], where: str, policy: Policy) -> Finding:
    limits = policy["performance"]
    if math.isnan(after["gini_error"]):
        return not_tested("gini_drop", f"There are too few bads or goods {where}.")
    drop = (before["gini"] - after["gini"]) / before["gini"] if before["gini"] > 0 else math.nan
    chance = drop_p_value(before, after)
    # Some drop is usual, since development flatters. So a failure must be surely more than the drop that warns.
    threshold, status = grade(drop, limits["gini_drop_warn"], limits["gini_drop_fail"])
    message = f"Gini goes from {before['gini']:.3f} in development to {after['gini']:.3f} {where}."
    if (
        status != PASS
        and not drop_p_value(before, after, limits["gini_drop_warn"] * before["gini"]) < policy["significance"]
    ):
        real = chance < policy["significance"]
        threshold, status = limits["gini_drop_warn"], WARN if real or status == FAIL else PASS
        message += f" That could be chance: its p-value of {chance:.2g} is above {policy['significance']:.2g}." * (
            not real
        )
    return Finding("gini_drop", "", drop, threshold, status, message)


def grades_finding(grades: pd.DataFrame, where: str, policy: Policy) -> Finding:
    tested = grades.dropna(subset="jeffreys_p_value")
    level = policy["significance"] / max(len(tested), 1)
    material = tested["bad_rate"] > tested["pd"] * (1 + policy["performance"]["calibration_warn"])
    low = tested.loc[(tested["jeffreys_p_value"] < level) & material, "grade"]
    message = f"No grade's PD is too low {where}, by Jeffreys' test."
    if len(low):
        message = (
            f"By Jeffreys' test the PD is too low {where} in {len(low)} of {len(tested)} grades: {', '.join(low)}."
        )
    return Finding(
        "grade_calibration", "", tested["jeffreys_p_value"].min(), level, WARN if len(low) else PASS, message
    )


def calibration_finding(figures: pd.Series, where: str, policy: Policy) -> Finding:
    limits, p_value = policy["performance"], figures["calibration_p_value"]
    gap = abs(figures["bad_rate"] / figures["mean_pd"] - 1)
    threshold, status = grade(
        gap, limits["calibration_warn"], limits["calibration_fail"], p_value < policy["significance"]
    )
    message = (
        f"{where[0].upper()}{where[1:]} is {figures['bad_rate']:.2%} bad against a mean PD of {figures['mean_pd']:.2%}."
    )
    if status == PASS and gap > threshold:
        message += f" The gap is within chance (p-value {p_value:.2g})."
    return Finding("calibration", "", gap, threshold, status, message)


def psi_finding(check: str, variable: str, psi: float, p_value: float, where: str, policy: Policy) -> Finding:
    limits = policy["stability"]
    threshold, status = grade(psi, limits["psi_warn"], limits["psi_fail"], p_value < policy["significance"])
    chance = " Samples of this size could show that by chance." if status == PASS and psi > threshold else ""
    return Finding(check, variable, psi, threshold, status, f"PSI is {psi:.3f} {where}.{chance}")


def _stability(validation: Validation, name: str, policy: Policy) -> Iterator[Finding]:
    figures, where = validation.performance.loc[name], f"on the {SAMPLE_NAMES[name]} sample"
    yield psi_finding("score_psi", "", figures["psi"], figures["psi_p_value"], where, policy)
    variables = validation.stability[validation.stability["sample"] == name].sort_values("psi", ascending=False)
    found = [
        psi_finding("variable_psi", row.variable, row.psi, row.psi_p_value, where, policy)
        for row in variables.itertuples()
    ]
    shifted = [finding for finding in found if finding.status != PASS]
    yield from shifted or [
        found[0]._replace(variable="", message=f"The largest is that of {found[0].variable}. {found[0].message}")
    ]

    most = policy["stability"]["max_unseen_share"]
    for row in variables[variables["unseen_rows"] > 0].itertuples():
        share = row.unseen_rows / figures["rows"]
        message = (
            f"{row.unseen_rows:,} of the rows {where} have a value that development never saw, or too seldom, "
            "and got points by policy."
        )
        yield Finding("unseen_values", row.variable, share, most, PASS if share <= most else WARN, message)
