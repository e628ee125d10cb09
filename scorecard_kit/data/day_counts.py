"""Dates that are stored as numbers: days as SAS and Excel count them, or Unix time."""

import math
import re
from typing import NamedTuple

import numpy as np

from scorecard_kit.core.names import words_of


class _Range(NamedTuple):
    date_format: str  # that reads such numbers
    low: float
    high: float


_FROM_1990_TO_2040 = (
    _Range("sas", 10_950, 29_300),
    _Range("excel", 32_800, 51_200),
    _Range("seconds", 6.3e8, 2.2e9),
    _Range("milliseconds", 6.3e11, 2.2e12),
)
_SINCE_1965 = (_Range("sas", 1_800, 29_300), _Range("excel", 23_700, 51_200))
_BIRTHS = (_Range("sas", -18_000, 20_000), _Range("excel", 3_600, 42_000))
_EPOCHS = {"sas": np.datetime64("1960-01-01"), "excel": np.datetime64("1899-12-30")}
_NEARLY_ALL = 0.9  # old loans lie outside
_LONGEST_WINDOW = 5_500  # days
_FEWEST_DAYS = 50
_FEWEST_MONTHS = 6
_LEAST_POSITIVE = math.ulp(0)
_SPAN_OF_BIRTHS = 3_660  # days

_DATE_WORD = re.compile(
    r"(?!(?:up|candi|man|vali|consoli|liqui)date$)\w*dat(?:e|um)|date\w*|\w{0,6}dte?|fecha|ts|timestamp"
)
# These name a date only where no word names an amount: "opened", and not "salary_when_opened".
_EVENT_WORD = re.compile(
    r"d|day|time|since|snapshot|opened|issued|booked|closed|started|applied|originated|created|disbursed"
)
_BIRTH_WORD = re.compile(r"dob|birth(?:date|day|dt)?|born")
_AMOUNT_WORD = re.compile(
    r"amount|amt|income|inc|salary|wage|earnings|pay|paid|balance|bal|limit|value|price|cost|fee|tuition|rent|debt"
    r"|spend|total|sum|revenue|turnover|principal|days|age|count|number|num|mileage|km|zip|zipcode|postcode|code"
)


def day_count_format(name: str, values: np.ndarray, rows: np.ndarray) -> str | None:
    """How a column counts time, if its distinct, ascending `values`, with their `rows`, are dates and not amounts."""
    words = words_of(name)
    if len(values) < 3 or _names_an_amount(words):
        return None
    names_a_date = any(map(_DATE_WORD.fullmatch, words))
    names_a_birth = any(map(_BIRTH_WORD.fullmatch, words)) and np.ptp(values) > _SPAN_OF_BIRTHS
    names_an_event = any(map(_EVENT_WORD.fullmatch, words))

    ranges = list(_FROM_1990_TO_2040)
    if names_a_birth:
        ranges += _BIRTHS
    elif names_a_date:
        ranges += _SINCE_1965
    for date_format, low, high in ranges:
        inside = _between(values, low, high)
        # Beyond these a value stands in for a date, as -1 and 9999-12-31 do.
        meant = _between(values, min(low, _LEAST_POSITIVE), 10 * high)
        if len(values[inside]) < 3 or rows[inside].sum() < _NEARLY_ALL * rows[meant].sum():
            continue
        if names_a_date or names_a_birth or (names_an_event and not _like_money(values[inside], rows[inside])):
            return date_format
        if _spread_like_dates(values[inside], rows[inside], date_format):
            return date_format
    return None


def _between(ascending: np.ndarray, low: float, high: float) -> slice:
    return slice(ascending.searchsorted(low), ascending.searchsorted(high, side="right"))


def _names_an_amount(words: list[str]) -> bool:
    """The last word that says anything decides: "last_pay_date" is a date, and "open_date_balance" an amount."""
    if "to date" in " ".join(words) or "days" in words:
        return True
    telling = [word for word in words if _DATE_WORD.fullmatch(word) or _AMOUNT_WORD.fullmatch(word)]
    return bool(telling and _AMOUNT_WORD.fullmatch(telling[-1]) and words[0] not in ("date", "dt"))


def _like_money(values: np.ndarray, rows: np.ndarray) -> bool:
    """Mostly round numbers, or with cents. A time of day has more decimals."""
    has_cents = (values != np.round(values)).any() and (np.abs(values - np.round(values, 2)) < 1e-9).all()
    return bool(has_cents or rows[values % 5 == 0].sum() > 0.5 * rows.sum())


def _spread_like_dates(values: np.ndarray, rows: np.ndarray, date_format: str) -> bool:
    """Without a name to go by: the starts or ends of months, or days that fill a window up to its end."""
    if date_format not in _EPOCHS or (values != np.round(values)).any():
        return False
    days = _EPOCHS[date_format] + values.astype("timedelta64[D]")
    if len(days) >= _FEWEST_MONTHS and (_start_months(days) or _start_months(days + 1)):
        return True
    shares = np.array([0.01, 0.25, 0.75, 0.9, 0.99])
    first, lower_quartile, upper_quartile, ninth_decile, last = values[
        np.searchsorted(np.cumsum(rows), shares * rows.sum())
    ]
    span = last - first
    # Amounts thin out toward both ends. Of this span a bell's middle half takes 0.29, and its last tenth 0.22.
    is_even = upper_quartile - lower_quartile >= 0.35 * span
    is_growing = 0 < last - ninth_decile <= 0.1 * span and rows.max() <= 0.02 * rows.sum()
    in_a_window = len(values) >= _FEWEST_DAYS and span <= _LONGEST_WINDOW
    return bool(in_a_window and (is_even or is_growing) and not _like_money(values, rows))


def _start_months(days: np.ndarray) -> bool:
    return bool((days == days.astype("datetime64[M]")).all())
