"""Does the score hold on other rows? These checks run on each hold-out, and on each monitored period."""

import math
from collections.abc import Iterator

from scorecard_kit.checks.check import check, judged, on_sample, sample_name
from scorecard_kit.checks.evidence import Comparison, ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.psi import psi_finding
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.samples import DEVELOPMENT
from scorecard_kit.validation.discrimination import drop_p_value
from scorecard_kit.validation.measurements import Measurements


def of_samples(validation: Measurements, policy: Policy) -> Iterator[Comparison]:
    performance, baseline_sample = rows_by_name(validation.performance), validation.baseline_sample
    before = performance[baseline_sample] if baseline_sample else validation.baseline.discrimination
    for name, figures in performance.items():
        variables = validation.stability[validation.stability["sample"] == name]
        is_fitted = name == validation.fitted_on
        yield Comparison(
            where=on_sample(name),
            subject=say("findings.sample_as_subject", sample=sample_name(name)),
            figures=figures,
            before=None if name == baseline_sample else before,
            before_where=_where_the_baseline_is(validation),
            significance=policy["significance"],
            variables=variables if len(variables) and not is_fitted else None,
            grades=None if is_fitted else validation.grades[validation.grades["sample"] == name],
            is_fitted=is_fitted,
        )


def _where_the_baseline_is(validation: Measurements) -> Text:
    if validation.baseline_sample not in (None, DEVELOPMENT):
        return on_sample(validation.baseline_sample)
    if validation.baseline_sample is None and DEVELOPMENT in validation.performance.index:
        return say("findings.when_the_card_was_made")  # the sample given as development is not the card's own
    return say("findings.in_development")


@check(all_passed=say("findings.no_gini_drops"))
def gini_drop(comparison: Comparison, policy: Policy) -> Iterator[Finding]:
    before, after, level = comparison.before, comparison.figures, comparison.significance
    if before is None or not comparison.has_outcomes:
        return
    if math.isnan(after["gini_error"]):
        yield not_tested("gini_drop", say("findings.too_few_outcomes", where=comparison.where))
        return
    warn, fail = policy["performance"]["gini_drop_warn"], policy["performance"]["gini_drop_fail"]
    drop = (before["gini"] - after["gini"]) / before["gini"] if before["gini"] > 0 else math.nan
    threshold, status = judged(drop, warn, fail)
    message = say(
        "findings.gini_goes",
        before=before["gini"],
        before_where=comparison.before_where,
        after=after["gini"],
        where=comparison.where,
    )
    # Some drop is usual, since development flatters. So a failure must be surely more than the drop that warns.
    if status != PASS and not drop_p_value(before, after, allowed=warn * before["gini"]) < level:
        p_value = drop_p_value(before, after)
        threshold, status = warn, WARN if p_value < level or status == FAIL else PASS
        if not p_value < level:
            message = joined([message, say("findings.drop_could_be_chance", p_value=p_value, level=level)])
    yield Finding("gini_drop", "", drop, threshold, status, message)


@check(all_passed=say("findings.no_calibration_gaps"))
def calibration(comparison: Comparison, policy: Policy) -> Iterator[Finding]:
    if not comparison.has_pds:
        return
    limits, figures = policy["performance"], comparison.figures
    bad_rate, mean_pd, p_value = figures["bad_rate"], figures["mean_pd"], figures["calibration_p_value"]
    gap = abs(bad_rate / mean_pd - 1) if mean_pd else math.inf
    significant = p_value < comparison.significance
    threshold, status = judged(gap, limits["calibration_warn"], limits["calibration_fail"], significant)
    message = say("findings.bad_rate_against_pd", rows=comparison.subject, bad_rate=bad_rate, mean_pd=mean_pd)
    if status == PASS and gap > threshold:
        message = joined([message, say("findings.gap_within_chance", p_value=p_value)])
    # A shifted card, or someone else's, can miss on its development rows too.
    if status != PASS or not comparison.is_fitted:
        yield Finding("calibration", "", gap, threshold, status, message)
    if bads := figures["bads_at_zero_pd"]:
        yield Finding("zero_pd", "", bads, 0, FAIL, say("findings.bads_at_zero_pd", bads=bads, where=comparison.where))


@check()
def grade_calibration(comparison: Comparison, policy: Policy) -> Iterator[Finding]:
    if comparison.grades is None or not comparison.has_pds:
        return
    tested = comparison.grades.dropna(subset="jeffreys_p_value")
    level = comparison.significance / max(len(tested), 1)
    is_material = tested["bad_rate"] > tested["pd"] * (1 + policy["performance"]["calibration_warn"])
    too_low = list(tested.loc[(tested["jeffreys_p_value"] < level) & is_material, "grade"])
    message = say("findings.no_grade_too_low", where=comparison.where)
    if too_low:
        message = say(
            "findings.grades_too_low",
            where=comparison.where,
            count=len(too_low),
            tested=len(tested),
            grades=", ".join(too_low),
        )
    yield Finding("grade_calibration", "", tested["jeffreys_p_value"].min(), level, WARN if too_low else PASS, message)


@check(all_passed=say("findings.no_score_shifts"))
def score_psi(comparison: Comparison, policy: Policy, validation: Measurements | None = None) -> Iterator[Finding]:
    if comparison.before is None:
        return
    if validation and validation.gains["band"].nunique() == 1:
        yield not_tested("score_psi", say("findings.one_band"))
    else:
        psi, significant = comparison.figures["psi"], comparison.figures["psi_p_value"] < comparison.significance
        yield psi_finding("score_psi", "", psi, significant, comparison.where, policy)


@check(all_passed=say("findings.no_variable_shifts"))
def variable_psi(comparison: Comparison, policy: Policy, review: ShortlistFigures | None = None) -> Iterator[Finding]:
    """The variables that have shifted, or else the largest PSI. A review has `shortlist_psi` instead."""
    if comparison.before is None or comparison.variables is None or review:
        return
    findings = []
    for row in rows_of(comparison.variables.sort_values("psi", ascending=False)):
        significant = row["psi_p_value"] < comparison.significance
        findings.append(psi_finding("variable_psi", row["variable"], row["psi"], significant, comparison.where, policy))
    if shifted := [finding for finding in findings if finding.status != PASS]:
        yield from shifted
    else:
        largest = findings[0]
        message = joined([say("findings.largest_psi", variable=largest.variable), largest.message])
        yield largest._replace(variable="", message=message)


@check(all_passed=say("findings.few_unseen"))
def unseen_values(comparison: Comparison, policy: Policy) -> Iterator[Finding]:
    if comparison.variables is None:
        return
    by_chance = comparison.unseen_by_chance
    for row in rows_of(comparison.variables.sort_values("psi", ascending=False)):
        name, share = row["variable"], row["unseen_rows"] / comparison.figures["rows"]
        if by_chance is None and not share:
            continue
        most = policy["stability"]["max_unseen_share"] + (by_chance[name] if by_chance else 0)
        message = say("findings.unseen_values", rows=row["unseen_rows"], where=comparison.where)
        yield Finding("unseen_values", name, share, most, PASS if share <= most else WARN, message)
