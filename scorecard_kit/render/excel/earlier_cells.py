"""Which cells of a pack of an earlier format stand for today's, although labels and sentences have been reworded."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from scorecard_kit.core.bins import MISSING, UNSEEN
from scorecard_kit.core.plain_labels import leading_interval, only_whole_number
from scorecard_kit.core.wording import say
from scorecard_kit.report.document import Column

Row = Mapping[str, Any]

# What a later version words differently, or has more rows of.
TABLES_THAT_GROW = ("sample_settings", "settings", "thresholds", "findings", "open_findings", "applicants", "lookup")
_LED_BY_THE_OUT_OF_FOLD_ROW = ("summary_discrimination", "performance")
_USERS_NAMES = ("variable", "term", "raw_column", "level", "grade", "expression", "runner_up")
_NUMBER = re.compile(r"(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?")


def had_header(keys: Sequence[str]) -> bool:
    return list(keys) != ["item", "fact"]


def is_a_test(column: Column) -> bool:
    """The tests have been corrected since."""
    return column.kind == "p_value" or "p_value" in column.key or column.key == "hosmer_lemeshow"


def paired_rows(table: str, old: Sequence[Row], new: Sequence[Row]) -> list[tuple[Row, Row]]:
    """By their labels where those tell, and otherwise in order. A row without a partner has an empty one."""
    if table in _LED_BY_THE_OUT_OF_FOLD_ROW:
        new = new[-len(old) :]
    key = next(iter(old[0]), "") if old else ""
    by_label, labels = {row.get(key): row for row in new}, [row.get(key) for row in old]
    if len(by_label) == len(new) and len(set(labels)) == len(old):
        has_gained_facts = key == "item" and len(new) > len(old)
        if set(labels) == set(by_label) or has_gained_facts:
            return [(row, by_label[row[key]]) for row in old if row[key] in by_label]
    return list(zip_longest(old, new, fillvalue={}))


def is_wording(key: str, old: Any, new: Any) -> bool:
    """Whether the cell holds no figure, cut or name of the user's, but only our words or a formula."""
    if isinstance(old, int | float) or isinstance(new, int | float):
        return isinstance(old, str) and old.startswith("=")
    return key not in (*_USERS_NAMES, "bin") and not leading_interval(str(old))


def says_the_same(key: str, old: str, new: str) -> bool:
    if interval := leading_interval(old):
        low, high, rest = interval
        ends, codes = [edge.cut for edge in (low, high) if edge], _numbers(rest)
        only = only_whole_number(low, high, 0) if high else None  # "[1, 2)" may now be called "1"
        has_the_cuts = _numbers(new) == ends + codes or (only is not None and _numbers(new) == [only, *codes])
        return has_the_cuts and (MISSING in old) == (MISSING in new)
    return key == "bin" and _plain_label(old) == _plain_label(new)


def _numbers(label: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(label)]


def _plain_label(label: str) -> str:
    return label.replace(say("bins.any_other_value"), UNSEEN).replace(", or ", " or ")
