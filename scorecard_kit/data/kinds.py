"""Deciding whether a column holds numbers, categories or dates."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit.core.numbers import MISSING_WORDS, Readings, parse_numbers
from scorecard_kit.core.values import as_code, as_numbers, distinct_texts, has_number_type
from scorecard_kit.data.dates import look_like_dates

BINNABLE = ("numeric", "categorical")
# A leading zero, or more digits than a float holds, marks a code and not an amount.
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")


def spelled_as_codes(texts: Sequence[str]) -> bool:
    return any(map(CODE.fullmatch, texts))


def kind_of(column: pd.Series, special_codes: Sequence[object] = ()) -> str:
    """One of "numeric", "categorical", "date" and "unsupported", from the values and not from their pandas type."""
    if has_number_type(column):
        return "numeric"
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    if column.dtype.kind in "mc":
        return "unsupported"
    try:
        texts = distinct_texts(column)[1]
    except (TypeError, NotImplementedError):  # lists, dicts and the like
        return "unsupported"
    codes = [as_code(code, "numeric") for code in special_codes]
    texts = [text for text in dict.fromkeys(texts) if text and text not in codes]
    numbers, unreadable = parse_numbers(texts)
    distinct_numbers = int((~np.isnan(numbers)).sum())
    if not unreadable.any():
        only_words = not distinct_numbers and len(set(map(str.lower, texts)) & MISSING_WORDS) > 1
        return "categorical" if only_words or spelled_as_codes(texts) else "numeric"
    if look_like_dates(texts):
        return "date"
    if spelled_as_codes(texts) or not Readings.of(texts).mostly_numbers:
        return "categorical"
    as_numbers(column, codes)  # raises if there is stray text or an unclear mark, naming the first
    return "numeric"
