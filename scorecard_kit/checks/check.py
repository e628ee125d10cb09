"""What makes a function a check, and what the checks share."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from scorecard_kit.core.calling import arguments_for
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, PASS, WARN, Finding, Status
from scorecard_kit.core.wording import Text, say

CheckFunction = TypeVar("CheckFunction", bound=Callable[..., Iterable[Finding]])


@dataclass(frozen=True)
class Check:
    function: Callable[..., Iterable[Finding]]
    all_passed: Text | None

    @property
    def takes_a_comparison(self) -> bool:
        return "comparison" in inspect.signature(self.function).parameters

    def run(self, inputs: Mapping[str, Any]) -> list[Finding]:
        """Nothing, if an input that it needs does not exist."""
        arguments = arguments_for(self.function, inputs)
        return [] if arguments is None else list(self.function(**arguments))

    def in_brief(self, findings: list[Finding]) -> list[Finding]:
        """Of its findings on many variables or periods: those that are open, or else one row for them all."""
        if self.all_passed is None:
            return findings
        if failed_or_warned := [finding for finding in findings if finding.status in (WARN, FAIL)]:
            return failed_or_warned
        if inconclusive := [finding for finding in findings if finding.status == INCONCLUSIVE]:
            return inconclusive
        passed = [finding for finding in findings if finding.status == PASS]
        if not passed:
            return [finding._replace(variable="") for finding in findings[:1]]
        largest = max(passed, key=lambda finding: finding.value)
        return [largest._replace(variable="", message=self.all_passed)]


DECLARED: list[Check] = []


def check(all_passed: Text | None = None) -> Callable[[CheckFunction], CheckFunction]:
    """Declare a check. Its parameters name the fields of `Evidence` that it needs, and it runs when they exist.

    One that takes `comparison` runs for each sample, period and segment.

    Args:
        all_passed: The message of the one row that stands for many passes.
    """

    def declare(function: CheckFunction) -> CheckFunction:
        DECLARED.append(Check(function, all_passed))
        return function

    return declare


def judged(value: float, warn: float, fail: float) -> tuple[float, Status]:
    """The threshold that applies, and the status, for a value where larger is worse."""
    if value > fail:
        return fail, FAIL
    if value > warn:
        return warn, WARN
    return warn, PASS


def sample_name(sample: str) -> Text:
    names = {
        "development": say("findings.development"),
        "test": say("findings.test"),
        "out_of_time": say("findings.out_of_time"),
    }
    return names[sample]


def on_sample(sample: str) -> Text:
    return say("findings.on_sample", sample=sample_name(sample))
