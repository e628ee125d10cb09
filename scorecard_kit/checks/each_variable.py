"""The checks that `develop` and `review_shortlist` both make of each variable in use."""

from collections.abc import Mapping, Sequence

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.business_logic import direction_findings, missing_finding, protected_findings
from scorecard_kit.checks.leakage import disguise_finding, giveaway_finding
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.redundancy import correlation_findings, fragile_correlations
from scorecard_kit.checks.stability import drift_findings, order_findings
from scorecard_kit.core.findings import Finding, condensed
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection import correlation_filter, stability

_ALL_PASSED = {
    "giveaway": "In no variable in use does being missing, or any bin, give the outcome away.",
    "disguise": "No variable is an id or a date in disguise.",
    "correlation": "No two variables repeat each other.",
    "fragile_correlation": "No large raw correlation rests on a few rows.",
    "period_psi": "No variable shifts between the periods of development beyond the limit and beyond chance.",
    "woe_order": "No bins change their order of risk on a hold-out beyond chance.",
    "woe_order_period": "No bins change their order of risk in any period beyond chance.",
    "direction": "No declared direction is contradicted.",
    "missing_dependence": "No variable rests mainly on being missing.",
    "protected": "No variable is a protected column or a close proxy for one.",
}


def too_good_findings(sample: Sample, binning: Binning, name: str, policy: Policy) -> list[Finding]:
    return [giveaway_finding(binning[name], policy), disguise_finding(sample.drawn(), name, policy)]


def soundness_findings(
    samples: Mapping[str, Sample],
    binning: Binning,
    names: Sequence[str],
    expected: Mapping[str, str],
    protected: Sequence[str],
    policy: Policy,
) -> list[Finding]:
    """Redundancy, stability over time and sense. On a large sample, all but the correlation of WoE use its draw."""
    sample = samples["development"]
    correlated = correlation_filter(sample, binning, variables=names, cross_fit=False)
    strongest_first = list(correlated.table["rank"].dropna().index)
    samples = {name: each.drawn() for name, each in samples.items()}
    sample = samples["development"]
    drift = stability(sample, binning, variables=names, max_p_value=policy["significance"])
    return [
        *correlation_findings(correlated.details["correlation"], strongest_first, policy),
        *fragile_correlations(sample, strongest_first, policy),
        *drift_findings("period_psi", drift, "in {period} against the earliest periods", policy),
        *(finding for name in names for finding in order_findings(samples, binning[name], policy)),
        *direction_findings(sample, binning, names, expected),
        *(missing_finding(binning[name], policy) for name in names),
        *protected_findings(sample, names, protected, policy),
    ]


def in_brief(findings: Sequence[Finding]) -> list[Finding]:
    """The same with one row for each check that every variable passed."""
    return [
        row
        for check, passed in _ALL_PASSED.items()
        for row in condensed((f for f in findings if f.check == check), passed)
    ]
