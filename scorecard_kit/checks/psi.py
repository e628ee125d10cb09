"""A PSI as a finding."""

from scorecard_kit.checks.chance import judged_beyond_chance, with_doubt
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import Finding
from scorecard_kit.core.wording import say


def psi_finding(
    check: str, variable: str, psi: float, p_value: float, level: float, where: str, policy: Policy
) -> Finding:
    limits = policy["stability"]
    threshold, status = judged_beyond_chance(psi, limits["psi_warn"], limits["psi_fail"], p_value, level)
    message = with_doubt(say("findings.psi", psi=psi, where=where), status, p_value, level)
    return Finding(check, variable, psi, threshold, status, message)
