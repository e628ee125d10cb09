"""The verdict that follows from a variable's findings."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN
from scorecard_kit.core.wording import joined, say


def verdict_table(names: Sequence[str], findings: pd.DataFrame) -> pd.DataFrame:
    """Drop on any failure, review on any warning, and otherwise keep. The reasons end with what is inconclusive."""
    rows = [_verdict_with_reasons(findings[findings["variable"] == name]) for name in names]
    return pd.DataFrame(rows, pd.Index(names, name="variable"), ["verdict", "reasons"], dtype=object)


def _verdict_with_reasons(findings: pd.DataFrame) -> tuple[str, str]:
    count = Counter(findings["status"])
    doubts = list(dict.fromkeys(findings.loc[findings["status"] == INCONCLUSIVE, "message"]))
    if doubts:
        doubts.insert(0, say("review.inconclusive"))
    if count[FAIL] or count[WARN]:
        faults = dict.fromkeys(findings.loc[findings["status"].isin([FAIL, WARN]), "message"])
        return "drop" if count[FAIL] else "review", joined([*faults, *doubts])
    if doubts:
        return "keep", joined([say("review.no_warnings", checks=count[PASS] + count[INCONCLUSIVE]), *doubts])
    if count[NOT_TESTED]:
        return "keep", say("review.passed_all_tested", passed=count[PASS], untested=count[NOT_TESTED])
    return "keep", say("review.passed_all", passed=count[PASS])
