"""Is the model soundly fitted?"""

import math
from collections.abc import Iterator

from scorecard_kit.checks.check import check, judged
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.shortlist import needs_the_others
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding
from scorecard_kit.core.wording import joined, say
from scorecard_kit.model.fitting import Model


def _by_variable(model: Model, figure: str) -> dict[str, float]:
    without_intercept = model.coefficients[figure].iloc[1:]
    return {str(name): float(value) for name, value in without_intercept.items()}


@check()
def separation(model: Model) -> Iterator[Finding]:
    if model.statistics["separation"]:
        message = joined([say("findings.separated"), say("findings.fit_by_firth")])
        yield Finding("separation", "", math.nan, math.nan, FAIL, message)
    else:
        message = say("findings.converged", iterations=model.statistics["iterations"])
        if model.statistics["iterations"] == 1:
            message = say("findings.converged_at_once")
        yield Finding("separation", "", math.nan, math.nan, PASS, message)


@check()
def coefficient_sign(model: Model, policy: Policy, review: ShortlistFigures | None = None) -> Iterator[Finding]:
    estimates = _by_variable(model, "estimate")
    wrong = [name for name, estimate in estimates.items() if estimate >= 0]
    for name in wrong:
        in_company = needs_the_others(review, name, policy) if review else ""
        message = joined([say("findings.wrong_sign"), in_company])
        yield Finding("coefficient_sign", name, estimates[name], 0, WARN if in_company else FAIL, message)
    if not wrong:
        yield Finding("coefficient_sign", "", max(estimates.values()), 0, PASS, say("findings.right_signs"))


@check()
def coefficient_significance(model: Model, policy: Policy, review: ShortlistFigures | None = None) -> Iterator[Finding]:
    if review:  # it tests each variable's contribution out of fold instead
        return
    limit, is_out_of_fold = policy["model"]["max_p_value"], "p_value_out_of_fold" in model.coefficients
    p_values = _by_variable(model, "p_value")
    honest = _by_variable(model, "p_value_out_of_fold") if is_out_of_fold else p_values
    weak = [name for name in p_values if max(p_values[name], honest[name]) > limit]
    for name in weak:
        message = say("findings.not_significant", p_value=p_values[name])
        if p_values[name] <= limit:
            message = say("findings.not_significant_out_of_fold", p_value=honest[name], fitted=p_values[name])
        yield Finding("coefficient_significance", name, max(p_values[name], honest[name]), limit, WARN, message)
    if not weak:
        message = say("findings.all_significant_out_of_fold") if is_out_of_fold else say("findings.all_significant")
        yield Finding("coefficient_significance", "", max(*p_values.values(), *honest.values()), limit, PASS, message)


@check()
def variance_inflation(model: Model, policy: Policy) -> Iterator[Finding]:
    vifs, limits = _by_variable(model, "vif"), policy["model"]
    inflated = {name: vif for name, vif in vifs.items() if vif > limits["vif_warn"]}
    for name, vif in inflated.items():
        threshold, status = judged(vif, limits["vif_warn"], limits["vif_fail"])
        yield Finding("vif", name, vif, threshold, status, say("findings.inflated", vif=vif, explained=1 - 1 / vif))
    if not inflated:
        largest = max(vifs.values())
        yield Finding("vif", "", largest, limits["vif_warn"], PASS, say("findings.largest_vif", vif=largest))
