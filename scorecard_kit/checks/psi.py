"""The one rule by which a PSI is judged."""

from scorecard_kit.checks.check import judged
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import PASS, Finding
from scorecard_kit.core.wording import joined, say


def psi_finding(check: str, variable: str, psi: float, significant: bool, where: str, policy: Policy) -> Finding:
    limits = policy["stability"]
    threshold, status = judged(psi, limits["psi_warn"], limits["psi_fail"], significant)
    message = say("findings.psi", psi=psi, where=where)
    if status == PASS and psi > threshold:
        message = joined([message, say("findings.psi_could_be_chance")])
    return Finding(check, variable, psi, threshold, status, message)
