"""How values are shown: the format of each figure, safe text, and the room that each takes."""

import datetime
import math
import re
import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.report.document import Entry, Formula, Link, Styled

NUMBER_FORMATS = {
    "integer": "#,##0",
    "fraction_count": "#,##0.00",
    "percent": "0.0%",
    "fine_percent": "0.00%",
    "one": "#,##0.0",
    "two": "#,##0.00",
    "three": "0.000",
    "four": "0.0000",
    "six": "0.000000",
    "p_value": '[<0.0001]"<0.0001";0.0000',
    "scientific": "0.000E+00",
    "plain": "General",
    "setting": "General",  # a number in a column of text
    "date": "yyyy-mm-dd",
    **{f"shade {depth}": "0.00" for depth in range(3)},
    "right": "General",  # a word that stands in for a number
}
TEXT_KINDS = ("label", "text", "word", "status", "entry")
# The same figure has the same format on every sheet. A key that is not here is a label.
_KEYS = {
    "integer": "bad_rows bins cluster copied_rows df distinct known_rows number rank rows rows_left_out "
    "shared_customers step unseen_rows variables votes",
    "count": "bads count goods inferred_count known_count",
    "percent": "approval_rate bads_declined cumulative_bads cumulative_goods cumulative_share "
    "existing_approval_rate frequency goods_declined missing_share share special_share swap_in_share "
    "swap_out_share",
    "fine_percent": "bad_rate existing_bad_rate explained_variance inferred_bad_rate known_bad_rate mean_pd pd "
    "swap_in_bad_rate swap_out_bad_rate",
    "one": "aic bic hosmer_lemeshow mean_score",
    "two": "deviance_lost largest_difference lift mean_difference mean_points points_rebuilt points_shift "
    "statistic unrounded_points vif z",
    "three": "auc divergence gini gini_drop gini_high gini_low gini_out_of_fold gini_out_of_time gini_test "
    "herfindahl intercept ks ks_high ks_low ks_out_of_fold other_gini slope",
    "four": "brier ci_high ci_low difference estimate factor gini_gain gini_lost gini_unrounded iv iv_after "
    "iv_before iv_cost iv_out_of_fold iv_rebuilt log_odds noise_iv offset power power_out_of_fold psi "
    "std_error woe woe_rebuilt",
    "p_value": "binomial_p_value calibration_p_value gini_drop_p_value hosmer_lemeshow_p_value jeffreys_p_value "
    "joint_p_value noise_p_value p_value p_value_out_of_fold psi_p_value",
    "amount": "bss maximum minimum threshold value wss",
    "plain": "base_odds base_score cutoff existing_cutoff lowest_score pdo points score",
    "text": "contents fingerprint formula message note rationale reason reasons unusable wording",
    "word": "action agrees code flag grade period sign strength trend type",
    "status": "status",
    "entry": "response",
}
KINDS = {key: kind for kind, keys in _KEYS.items() for key in keys.split()}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_CELL_LIMIT = 32_767


def safe_text(text: str) -> str:
    """Text that a workbook can hold, with characters that XML forbids spelled out."""
    spelled = _NOT_IN_XML.sub(lambda match: f"<U+{ord(match[0]):04X}>", text.replace("\r\n", "\n"))
    return spelled if len(spelled) <= _CELL_LIMIT else spelled[: _CELL_LIMIT - 1] + "…"


def resolve(value: Any, kind: str) -> tuple[Any, str]:
    """A plain Python value, None for a blank, and the kind that it is shown in."""
    if isinstance(value, Styled):
        value, kind = value.value, value.kind
    if isinstance(value, Formula | Entry):
        return value, kind
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return safe_text(value) or None, kind if kind in TEXT_KINDS or kind.startswith("status ") else "right"
    if value is None or value is pd.NA or value != value:
        return None, kind
    if kind == "entry":
        return value, kind
    if isinstance(value, datetime.date):
        return value, "date"
    if not isinstance(value, int | float):
        return value, kind
    if math.isinf(value):
        return "infinite" if value > 0 else "minus infinite", "right"
    if abs(value) >= 1e12 or (kind == "amount" and 0 < abs(value) < 1e-3):
        return value, "scientific"
    if kind == "amount":
        return value, "integer" if value == round(value) or abs(value) >= 1e4 else "two" if abs(value) >= 10 else "four"
    return value, "setting" if kind in TEXT_KINDS else kind


def shown(value: Any, kind: str) -> str:
    """About what Excel will display, for measuring."""
    if value is None:
        return ""
    if isinstance(value, Formula | Entry):
        return value.looks_like if isinstance(value, Formula) else str(value.value or "")
    if isinstance(value, str | Link):
        return value.text if isinstance(value, Link) else value
    if not isinstance(value, int | float) or kind in ("scientific", "p_value"):
        return "0" * (7 if kind == "p_value" else 10)
    pattern = "General" if kind == "entry" else NUMBER_FORMATS[kind]
    if pattern == "General":
        return f"{value:.10g}"
    decimals = len(pattern.rstrip("%").partition(".")[2])
    return f"{value:,.{decimals}{'%' if pattern.endswith('%') else 'f'}}"


@lru_cache(maxsize=65_536)
def text_width(text: str) -> float:
    """In Excel's column-width units, a little generous."""
    return 0.93 * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in " .,:;'!|()[]iljtfI":
        return 0.55
    if character in "mwMW%@" or unicodedata.east_asian_width(character) in "WF":
        return 1.5 if character.isascii() else 2.0
    return 1.2 if character.isupper() else 1.0


def lines_needed(text: str, width: float) -> int:
    room, lines = max(width - 1.5, 1), 0
    for paragraph in text.split("\n"):
        lines, used = lines + 1, 0.0
        for word in paragraph.split(" ") if text_width(paragraph) > room else ():
            size = text_width(word)
            if used and used + size > room:
                lines, used = lines + 1, 0.0
            whole_lines = math.ceil(size / room) - 1 if size else 0
            lines, used = lines + whole_lines, used + size - whole_lines * room + text_width(" ")
    return lines
