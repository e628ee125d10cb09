"""Is a variable too good to be true, and is the model soundly fitted?"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.leakage import giveaway_finding
from scorecard_kit.checks.policy import Policy, grade
from scorecard_kit.core.counts import information_values
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding
from scorecard_kit.model.fitting import Model


def _source_of_strength(binning: Binning, name: str) -> str:
    variable = binning[name]
    parts = information_values(variable.counts)
    largest = int(np.argmax(parts))
    if parts[largest] < 0.45 * parts.sum() or (variable.shown.sum() < 3 and largest < variable.bins.regular):
        return ""
    return (
        f" The largest part comes from the bin {variable.bins.labels[largest]}, which is "
        f"{variable.counts.bad_rate[largest]:.0%} bad."
    )


def leaks(binning: Binning, names: Sequence[str], policy: Policy) -> dict[str, str]:
    """The variables that are too strong to have been known before the outcome, each with the evidence."""
    limits, summary = policy["leakage"], binning.summary
    return {
        name: (
            f"Likely leakage: on its own it has Gini {summary.at[name, 'gini']:.2f} and IV "
            f"{summary.at[name, 'iv']:.2f}."
        )
        + _source_of_strength(binning, name)
        for name in names
        if summary.at[name, "gini"] >= limits["gini"] or summary.at[name, "iv"] >= limits["iv"]
    }


def giveaways(binning: Binning, names: Sequence[str], policy: Policy) -> dict[str, Finding]:
    """The variables that give the outcome away in part of their range."""
    findings = (giveaway_finding(binning[name], policy) for name in names)
    return {finding.variable: finding for finding in findings if finding.status == FAIL}


def leakage_findings(
    binning: Binning, screened: Sequence[str], in_use: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    limits, summary, leaking = policy["leakage"], binning.summary, leaks(binning, screened, policy)
    for name, evidence in leaking.items():
        measure = "iv" if summary.at[name, "iv"] >= limits["iv"] else "gini"
        status, action = (FAIL, "It is in use all the same.") if name in in_use else (WARN, "It was left out.")
        yield Finding("leakage", name, summary.at[name, measure], limits[measure], status, f"{evidence} {action}")
    for name in in_use:
        if name not in leaking and (iv := summary.at[name, "iv"]) > limits["suspicious_iv"]:
            message = (
                f"An IV of {iv:.2f} is very strong.{_source_of_strength(binning, name)} Confirm that it is known at "
                "the time of the decision."
            )
            yield Finding("suspicious_iv", name, iv, limits["suspicious_iv"], WARN, message)
    if not leaking:
        largest = summary.loc[list(screened), "iv"].max()
        yield Finding(
            "leakage", "", largest, limits["iv"], PASS, "No candidate is so strong that it must contain the outcome."
        )


def model_findings(model: Model, policy: Policy) -> Iterator[Finding]:
    limits, terms = policy["model"], model.coefficients.iloc[1:]
    if model.statistics["separation"]:
        message = "The variables separate goods from bads, so there is no ordinary estimate. The fit is Firth's."
        yield Finding("separation", "", math.nan, math.nan, FAIL, message)
    else:
        message = f"The fit converged in {model.statistics['iterations']} iterations, without separation."
        yield Finding("separation", "", math.nan, math.nan, PASS, message)

    wrong = terms[terms["estimate"] >= 0]
    for name, term in wrong.iterrows():
        yield Finding("coefficient_sign", name, term["estimate"], 0, FAIL, "The coefficient rewards the riskier bins.")
    if wrong.empty:
        yield Finding(
            "coefficient_sign", "", terms["estimate"].max(), 0, PASS, "Every variable gives its safer bins more points."
        )

    weak = terms[terms["p_value"] > limits["max_p_value"]]
    for name, term in weak.iterrows():
        message = f"The coefficient is not significant in the final fit: p-value {term['p_value']:.3g}."
        yield Finding("coefficient_significance", name, term["p_value"], limits["max_p_value"], WARN, message)
    if weak.empty:
        message = "Every coefficient is significant in the final fit."
        yield Finding("coefficient_significance", "", terms["p_value"].max(), limits["max_p_value"], PASS, message)

    inflated = terms[terms["vif"] > limits["vif_warn"]]
    for name, vif in inflated["vif"].items():
        message = f"A VIF of {vif:.1f}: the other variables explain {1 - 1 / vif:.0%} of it."
        yield Finding("vif", name, vif, *grade(vif, limits["vif_warn"], limits["vif_fail"]), message)
    if inflated.empty:
        yield Finding(
            "vif", "", terms["vif"].max(), limits["vif_warn"], PASS, f"The largest VIF is {terms['vif'].max():.2f}."
        )
