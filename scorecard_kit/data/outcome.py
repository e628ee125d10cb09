"""Reading the target: which rows are bad, which good, and which have no usable outcome."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list, words_of
from scorecard_kit.core.numbers import MISSING_WORDS, parse_numbers
from scorecard_kit.core.rules import match_levels
from scorecard_kit.core.values import distinct_texts, level_text

_MOST_ONES = 0.6  # a larger share of bads is likelier to be a target the wrong way up
_GOOD_WORDS = {"good", "goods", "paid", "repaid", "paidoff", "repay", "performing", "creditworthy", "creditability"}
_GOOD_WORDS |= {"solvent", "approved", "accepted", "ontime", "nondefault", "isgood", "fullypaid"}
_BAD_WORDS = {"bad", "bads", "default", "defaulted", "defaulter", "delinquent", "late", "arrears", "chargeoff"}
_NEGATIONS = {"no", "not", "non", "never"}
_FAILURES = {"failed", "fail", "fails", "failure", "missed", "unable"}
_PLAINLY_GOOD_WORDS = _GOOD_WORDS | {"g", "n", "no", "false", "current", "fully", "in", "full", "off", "loan", "payer"}


@dataclass(frozen=True, eq=False)
class Outcome:
    label_of: Mapping[str, str]  # for each spelling in the data; blank for missing
    bad_labels: list[str]
    good_labels: list[str]
    indeterminate_labels: list[str]

    def of_rows(self, column: pd.Series) -> list[np.ndarray]:
        """Which rows are bad, which good, and which have no outcome."""
        positions, texts = distinct_texts(column)
        labels = [self.label_of.get(text, "") for text in texts]
        return [
            np.array([label in wanted for label in labels])[positions]
            for wanted in (self.bad_labels, self.good_labels, [""])
        ]


def spelling_counts(column: pd.Series) -> dict[str, int]:
    positions, texts = distinct_texts(column)
    counts: Counter[str] = Counter()
    for text, rows in zip(texts, np.bincount(positions, minlength=len(texts)).tolist(), strict=True):
        counts[text] += rows
    return dict(counts)


def doubt_that_one_is_bad(name: str, share_of_ones: float) -> str:
    """Why 1 may mean repaid in this 0/1 target, or nothing."""
    words = {re.sub(r"(?<=\w{3})(?:flag|flg|ind|loan|payer)$", "", word) for word in words_of(name)}
    says_good, says_bad, negated = (bool(words & kind) for kind in (_GOOD_WORDS, _BAD_WORDS, _NEGATIONS | _FAILURES))
    if says_good != says_bad and says_good != negated:
        return "Its name suggests that 1 is a good loan."
    if share_of_ones > _MOST_ONES:
        return f"{share_of_ones:.0%} of its rows are 1, which suggests that 1 is a good loan."
    return ""


def _blanks_may_be_good(blanks: Mapping[str, int], labels: list[str], other_label: str, other_rows: int) -> bool:
    """As among None, 30 DPD and 90 DPD, where the rows that read as missing are those without arrears."""
    if "0" in labels:
        return False
    words = words_of(other_label)
    denies_bad = len(words) == 2 and words[0] in _NEGATIONS and words[1] in _BAD_WORDS
    plainly_good = denies_bad or (bool(words) and set(words) <= _PLAINLY_GOOD_WORDS)
    return not plainly_good and ("none" in map(str.lower, blanks) or sum(blanks.values()) > other_rows)


def read_outcome(name: str, spellings: Mapping[str, int], bad: Any, good: Any) -> Outcome:
    """Only 0/1 and False/True say by themselves which is bad."""
    texts = list(spellings)
    named = {level_text(label) for label in as_list(bad) + as_list(good)}
    texts = ["" if text.lower() in MISSING_WORDS and text not in named else text for text in texts]
    numbers, unreadable = parse_numbers(texts)
    if not unreadable.any() and np.isin(numbers[~np.isnan(numbers)], (0, 1)).all():
        texts = [text if np.isnan(number) else level_text(number) for text, number in zip(texts, numbers, strict=True)]
    rows = (
        pd.Series(list(spellings.values()), dtype=int)
        .groupby(np.array(texts, dtype=object))
        .sum()
        .drop("", errors="ignore")
    )
    rows = rows.sort_values(ascending=False, kind="stable")
    labels = list(rows.index)
    shown = ", ".join(f"{label!r} ({count:,})" for label, count in rows.head(8).items())
    has = f"Target {name!r} has {len(labels):,} value{'s' * (len(labels) != 1)}: {shown}"
    has += ", ..." if len(labels) > 8 else "."

    if not labels:
        raise ScorecardError(f"Target {name!r} is missing in every row. Give rows whose outcome is known.")
    if len(labels) == 1:
        words = [spelling for spelling, text in zip(spellings, texts, strict=True) if spelling and not text]
        hint = f" If {words[0]!r} is an outcome, name it in good= or bad=." if words else ""
        raise ScorecardError(f"{has} A sample needs both goods and bads; check the target column and any filter.{hint}")
    if len(labels) > 2 and (bad is None or good is None):
        raise ScorecardError(
            f"{has} Say which are which with bad= and good=; the others are then excluded and counted."
        )
    if bad is None and good is None:
        if set(labels) != {"0", "1"}:
            raise ScorecardError(f"{has} Say which one is bad with bad=.")
        if doubt := doubt_that_one_is_bad(name, rows["1"] / rows.sum()):
            raise ScorecardError(
                f"{has} {doubt} Say which is bad: bad=0 if 1 means repaid, or bad=1 if it means defaulted."
            )
        bad = 1

    def find(option: str, wanted: Any) -> list[str]:
        found = match_levels(as_list(wanted), labels, name)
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
        blanks = {spelling: count for (spelling, count), text in zip(spellings.items(), texts, strict=True) if not text}
        if bad_labels and _blanks_may_be_good(blanks, labels, others[0], rows[others[0]]):
            spelling = max(blanks, key=blanks.__getitem__)
            remedy = f"name {spelling!r} there too" if spelling else "first fill them with a label"
            raise ScorecardError(
                f"{has} It also has {repr(spelling) if spelling else 'blanks'} ({blanks[spelling]:,}), which may mean "
                f"no outcome or no arrears. Say which labels are good with good=. If those rows are good, {remedy}."
            )
        bad_labels, good_labels, others = bad_labels or others, good_labels or others, []

    return Outcome(dict(zip(spellings, texts, strict=True)), bad_labels, good_labels, others)
