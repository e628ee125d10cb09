"""A PSI as a finding."""

from scorecard_kit.checks.chance import finding_beyond_chance
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import Finding
from scorecard_kit.core.wording import say


def psi_finding(
    check: str, variable: str, psi: float, p_value: float, level: float, where: str, policy: Policy
) -> Finding:
    limits = policy["stability"]
    message = say("findings.psi", psi=psi, where=where)
    return finding_beyond_chance(
        check, psi, (limits["psi_warn"], limits["psi_fail"]), p_value, level, message, variable
    )
