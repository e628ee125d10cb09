"""The migration of workbooks of releases 0.1.0 and 0.2.0, which store no identity with their findings.

Their findings can only be told apart by their English sentences, so this is the one place that reads those.
"""

import re
from collections.abc import Callable, Hashable

from scorecard_kit.core.named_bins import with_intervals
from scorecard_kit.render.excel.typed_entries import ListedFinding

_SUBJECT = re.compile(
    "|".join(
        [
            r"(?<=[Tt]he )(?:test|development)\b|out-of-time",  # a sample
            r"(?<![\d.,])(?:19|20)\d\d(?:-?[QHW]\d+|(?:-\d\d)*)\b",  # a period, such as 2024-03 or 2024Q1
            r"(?<!\w)'[^']*'",  # a quoted name
            r"^Bin .+?(?= has [\d,]+ rows?\b| in development, but)",  # one bin, or two that change places
            r"(?<=with that of ).+?(?=, which)|(?<=^A copy of ).+?(?=: their)",  # another variable
            r"(?<=\d with ).+?(?= rests on )|(?<=protected column ).+?(?= is -?\d)",
        ]
    )
)
_FIGURE = re.compile(r"[-+<]?\d[\d,.]*(?:e[-+]?\d+)?")


def _same_words(finding: ListedFinding) -> Hashable:
    return finding.row.check, finding.row.variable, finding.row.message


def _same_subject(finding: ListedFinding) -> Hashable:
    return finding.row.check, finding.row.variable, frozenset(_SUBJECT.findall(str(finding.row.message)))


def _same_but_for_figures(finding: ListedFinding) -> Hashable:
    return _same_subject(finding), _FIGURE.sub("#", str(finding.row.message))


def likenesses_of_text(may_be_reworded: bool) -> list[Callable[[ListedFinding], Hashable]]:
    """The ways to match such a finding with one of today's, closest first."""
    likenesses: list[Callable[[ListedFinding], Hashable]] = [_same_words, _same_but_for_figures]
    if may_be_reworded:
        likenesses.append(_same_subject)
    return [way for likeness in likenesses for way in (likeness, _with_intervals(likeness))]


def _with_intervals(likeness: Callable[[ListedFinding], Hashable]) -> Callable[[ListedFinding], Hashable]:
    """Those releases named a bin by its interval."""
    return lambda found: likeness(found._replace(row=found.row._replace(message=with_intervals(found.row.message))))
