"""The one list of checks, which `develop`, `validate`, `monitor` and `review_shortlist` all run."""

import pandas as pd

from scorecard_kit.checks import (
    business_logic,
    columns,
    comparisons,
    discovered,
    fairness,
    final_card,
    grades,
    leakage,
    leaking_inputs,
    maturity,
    model,
    performance,
    redundancy,
    samples,
    selection,
    shortlist,
    stability,
    strength,
)
from scorecard_kit.checks.check import DECLARED
from scorecard_kit.checks.evidence import Evidence
from scorecard_kit.checks.flattered import with_seen_passes_marked, without_flattered_passes
from scorecard_kit.checks.groups import comparisons_of
from scorecard_kit.checks.one_fault import Judged, is_fault, one_for_each_fault, without_repeats
from scorecard_kit.core.findings import Finding, findings_table
from scorecard_kit.core.stopping import stop_if_unwanted

# Findings of one status are listed in this order, and within a module in the order of its functions.
_MODULES = (
    maturity,
    shortlist,
    samples,
    leakage,
    leaking_inputs,
    redundancy,
    stability,
    business_logic,
    fairness,
    discovered,
    columns,
    strength,
    selection,
    model,
    performance,
    comparisons,
    final_card,
    grades,
)
CHECKS = [check for module in _MODULES for check in DECLARED if check.function.__module__ == module.__name__]


def run_checks(evidence: Evidence) -> pd.DataFrame:
    """The findings of every check whose inputs exist, worst first."""
    inputs = vars(evidence)
    findings: list[Finding] = []
    for check in CHECKS:
        stop_if_unwanted()
        found = check.run(inputs)
        # A review gives each variable a verdict, so it keeps each variable's passes.
        findings += found if evidence.review else check.in_brief(found)

    compared = list(evidence.periods or ())
    if evidence.validation:
        compared += comparisons_of(evidence.validation, evidence.policy)
    all_judged: list[Judged] = []
    for check in CHECKS:
        if check.takes_a_comparison:
            judged = [
                Judged(comparison, finding._replace(sample=comparison.sample, group=comparison.group.label))
                for comparison in compared
                for finding in final_card.allowing_for_shift(check, inputs, comparison)
                # A card can miss on the rows that it was fitted on, but a match there is no evidence.
                if is_fault(finding) or not comparison.is_fitted
            ]
            findings += one_for_each_fault(judged)
            all_judged += judged
    findings = without_repeats(findings, all_judged, comparisons.EXPLAINED_BY)
    return findings_table(with_seen_passes_marked(without_flattered_passes(findings)))
