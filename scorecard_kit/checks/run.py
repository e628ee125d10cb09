"""The one list of checks, which `develop`, `validate`, `monitor` and `review_shortlist` all run."""

import pandas as pd

from scorecard_kit.checks import (
    business_logic,
    columns,
    comparisons,
    leakage,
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
from scorecard_kit.core.findings import Finding, findings_table

# Findings of one status are listed in this order, and within a module in the order of its functions.
_MODULES = (
    shortlist,
    samples,
    leakage,
    redundancy,
    stability,
    business_logic,
    columns,
    strength,
    selection,
    model,
    performance,
    comparisons,
)
CHECKS = [check for module in _MODULES for check in DECLARED if check.function.__module__ == module.__name__]


def run_checks(evidence: Evidence) -> pd.DataFrame:
    """The findings of every check whose inputs exist, worst first."""
    inputs = vars(evidence)
    findings: list[Finding] = []
    for check in CHECKS:
        found = check.run(inputs)
        # A review gives each variable a verdict, so it keeps each variable's passes.
        findings += found if evidence.review else check.in_brief(found)

    comparing = [check for check in CHECKS if check.takes_a_comparison]
    if evidence.validation:
        for comparison in comparisons.of_samples(evidence.validation, evidence.policy):
            for check in comparing:
                findings += check.run(inputs | {"comparison": comparison})
    if evidence.periods:
        for check in comparing:
            by_period = (check.run(inputs | {"comparison": period}) for period in evidence.periods)
            findings += check.in_brief([finding for found in by_period for finding in found])
    return findings_table(findings)
