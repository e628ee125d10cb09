"""What the analyst left unsaid. Only a workbook can tell, since the analyst's text is given to `to_excel`."""

import math
import warnings
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.core.errors import ScorecardWarning, listing
from scorecard_kit.core.findings import WARN, Finding, with_finding
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.samples import Samples
from scorecard_kit.options.about import GOVERNANCE, LONG_TEXTS, About, entries
from scorecard_kit.report.template import Template

_NAMES_SHOWN = 10
_SHEETS_FOR_GOVERNANCE = {"governance", "cover", "committee"}


def governance_lacking(about: About, samples: Samples | None, template: Template) -> list[str]:
    """By their headings. A section without a text is one that the bank's template asks for."""
    lacking = [name for name in GOVERNANCE if name != "sections" and not about.has(name)]
    if "outcome_window" in lacking and samples is not None and samples.first.roles.outcome_months:
        lacking.remove("outcome_window")  # the Data sheet states it
    return [*map(template.heading, lacking), *(title for title, text in about.sections.items() if not entries(text))]


def with_missing_text(
    findings: pd.DataFrame, about: About, variables: Sequence[str], governance: Sequence[str]
) -> pd.DataFrame:
    """With one warning, if the purpose, a variable's rationale or some of the `governance` was not provided."""
    sentences = []
    if not about.has("purpose"):
        sentences.append(say("documentation.no_purpose"))
    if lacking := [name for name in variables if not about.rationales.get(name, "").strip()]:
        names = ", ".join(lacking[:_NAMES_SHOWN]) + (", …" if len(lacking) > _NAMES_SHOWN else "")
        sentences.append(say("documentation.no_rationales", count=len(lacking), total=len(variables), lacking=names))
    if governance:
        sentences.append(say("documentation.no_governance", lacking=", ".join(governance)))
    if not sentences:
        return findings
    return with_finding(findings, Finding("documentation", "", math.nan, math.nan, WARN, joined(sentences)))


def warn_of_text_without_a_sheet(about: About, template: Template) -> None:
    given = [name for name in LONG_TEXTS if about.has(name)]
    if given and not _SHEETS_FOR_GOVERNANCE & set(template["sheets"]):
        warnings.warn(
            f'The template has no sheet for {listing(given)}, which is left out. Add "governance" to its sheets.',
            ScorecardWarning,
            stacklevel=2,
        )
