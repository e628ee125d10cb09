"""Reading the target: which rows are bad, which good, and which have no usable outcome."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.core.numbers import MISSING_WORDS, parse_numbers
from scorecard_kit.core.values import distinct_texts, level_text, match_levels


@dataclass(frozen=True, eq=False)
class Outcome:
    bad: np.ndarray
    good: np.ndarray
    missing: np.ndarray
    bad_labels: list[str]
    good_labels: list[str]
    indeterminate_labels: list[str]


def read_outcome(column: pd.Series, bad: Any, good: Any) -> Outcome:
    """Only 0/1 and False/True say by themselves which is bad."""
    positions, texts = distinct_texts(column)
    named = {level_text(label) for label in as_list(bad) + as_list(good)}
    texts = ["" if text.lower() in MISSING_WORDS and text not in named else text for text in texts]
    numbers, unreadable = parse_numbers(texts)
    if not unreadable.any() and np.isin(numbers[~np.isnan(numbers)], (0, 1)).all():
        texts = [text if np.isnan(number) else level_text(number) for text, number in zip(texts, numbers, strict=True)]
    rows = pd.Series(np.bincount(positions, minlength=len(texts))).groupby(texts).sum().drop("")
    rows = rows.sort_values(ascending=False, kind="stable")
    labels = list(rows.index)
    shown = ", ".join(f"{label!r} ({count:,})" for label, count in rows.head(8).items())
    has = f"Target {column.name!r} has {len(labels):,} value{'s' * (len(labels) != 1)}: {shown}"
    has += ", ..." if len(labels) > 8 else "."

    if not labels:
        raise ScorecardError(f"Target {column.name!r} is missing in every row. Give rows whose outcome is known.")
    if len(labels) == 1:
        raise ScorecardError(f"{has} A sample needs both goods and bads; check the target column and any filter.")
    if len(labels) > 2 and (bad is None or good is None):
        raise ScorecardError(
            f"{has} Say which are which with bad= and good=; the others are then excluded and counted."
        )
    if bad is None and good is None:
        if set(labels) != {"0", "1"}:
            raise ScorecardError(f"{has} Say which one is bad with bad=.")
        bad = 1

    def find(option: str, wanted: Any) -> list[str]:
        found = match_levels(as_list(wanted), labels, str(column.name))
        if wanted is not None and (not len(found) or (found < 0).any()):
            absent = as_list(wanted)[int(np.argmin(found))] if len(found) else wanted
            raise ScorecardError(f"{has} {option}={absent!r} is not among them. Give the label as it is spelled there.")
        return [labels[position] for position in found]

    bad_labels, good_labels = find("bad", bad), find("good", good)
    if both := set(bad_labels) & set(good_labels):
        raise ScorecardError(f"{has} {min(both)!r} is given in both bad= and good=. Put it in one.")
    others = [label for label in labels if label not in bad_labels + good_labels]
    if not (bad_labels and good_labels):
        if not others:
            raise ScorecardError(f"{has} All are given as one outcome. Name only the bad ones in bad=.")
        bad_labels, good_labels, others = bad_labels or others, good_labels or others, []

    def rows_with(wanted: list[str]) -> np.ndarray:
        return np.array([text in wanted for text in texts])[positions]

    return Outcome(rows_with(bad_labels), rows_with(good_labels), rows_with([""]), bad_labels, good_labels, others)
