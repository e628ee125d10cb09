"""The one rule by which a figure is held against its threshold and against chance."""

from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, PASS, WARN, Finding, Status
from scorecard_kit.core.wording import joined, say

FAILURE_MARGIN = 10  # a failure must be this many times less likely by chance than a warning


def judged_beyond_chance(value: float, warn: float, fail: float, p_value: float, level: float) -> tuple[float, Status]:
    """The threshold that applies, and the status, for a value where larger is worse.

    Args:
        p_value: The chance of such a value where nothing is wrong.
        level: The policy's significance, divided by the number of tests that share it.
    """
    if not value > warn:
        return warn, PASS
    if value > fail and p_value < level / FAILURE_MARGIN:
        return fail, FAIL
    return warn, WARN if p_value < level else INCONCLUSIVE


def with_doubt(message: str, status: Status, p_value: float, level: float) -> str:
    """An inconclusive finding says why it is."""
    if status != INCONCLUSIVE:
        return message
    return joined([message, say("findings.could_be_chance", p_value=p_value, level=level)])


def finding_beyond_chance(
    name: str, value: float, limits: tuple[float, float], p_value: float, level: float, message: str, variable: str = ""
) -> Finding:
    """`limits` are the thresholds of a warning and of a failure."""
    threshold, status = judged_beyond_chance(value, *limits, p_value, level)
    return Finding(name, variable, value, threshold, status, with_doubt(message, status, p_value, level))
