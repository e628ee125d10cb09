"""The one finding that only a workbook can make, since the analyst's text is given to `to_excel`."""

import math
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.core.findings import WARN, Finding, with_finding
from scorecard_kit.core.wording import joined, say
from scorecard_kit.options.about import About

_NAMES_SHOWN = 10


def with_missing_text(findings: pd.DataFrame, about: About, variables: Sequence[str]) -> pd.DataFrame:
    """With a warning, if the purpose or a variable's rationale was not provided."""
    sentences = []
    if not about.purpose.strip():
        sentences.append(say("documentation.no_purpose"))
    if lacking := [name for name in variables if not about.rationales.get(name, "").strip()]:
        names = ", ".join(lacking[:_NAMES_SHOWN]) + (", …" if len(lacking) > _NAMES_SHOWN else "")
        sentences.append(say("documentation.no_rationales", count=len(lacking), total=len(variables), lacking=names))
    if not sentences:
        return findings
    return with_finding(findings, Finding("documentation", "", math.nan, math.nan, WARN, joined(sentences)))
