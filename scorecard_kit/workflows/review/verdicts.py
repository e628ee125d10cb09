"""The verdict that follows from a variable's findings."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN, still_open
from scorecard_kit.core.wording import joined, say


def verdict_table(names: Sequence[str], findings: pd.DataFrame) -> pd.DataFrame:
    """Drop on any failure, review on any warning, and otherwise keep."""
    rows = [_verdict_with_reasons(findings[findings["variable"] == name]) for name in names]
    return pd.DataFrame(rows, pd.Index(names, name="variable"), ["verdict", "reasons"], dtype=object)


def _verdict_with_reasons(findings: pd.DataFrame) -> tuple[str, str]:
    count = Counter(findings["status"])
    if count[FAIL] or count[WARN]:
        return "drop" if count[FAIL] else "review", joined(dict.fromkeys(still_open(findings)["message"]))
    if count[NOT_TESTED]:
        return "keep", say("review.passed_all_tested", passed=count[PASS], untested=count[NOT_TESTED])
    return "keep", say("review.passed_all", passed=count[PASS])
