"""Dates that are stored as numbers: days as SAS and Excel count them, or Unix time."""

import re

import numpy as np

from scorecard_kit.core.names import words_of

# From about 1990 to 2040, by the date_format that reads them.
_RANGES = {
    "sas": (10_950, 29_300),
    "excel": (32_800, 51_200),
    "seconds": (6.3e8, 2.2e9),
    "milliseconds": (6.3e11, 2.2e12),
}
_BIRTHS = {"sas": (-18_000, 20_000), "excel": (3_600, 42_000)}
_EPOCHS = {"sas": np.datetime64("1960-01-01"), "excel": np.datetime64("1899-12-30")}
_NEARLY_ALL = 0.9  # old loans, and stand-ins such as 0 or 9999-12-31, lie outside
_LONGEST_WINDOW, _FEWEST_DAYS, _FEWEST_MONTHS = 3_660, 50, 6

_DATE_WORD = re.compile(
    r"(?!(?:up|candi|man|vali|consoli|liqui)date$)\w*dat(?:e|um)|date\w*|\w{0,6}dte?|fecha|d|day|ts|time|timestamp"
    r"|opened|issued|booked|closed|started|applied|originated|created|disbursed"
)
_BIRTH_WORD = re.compile(r"dob|birth(?:date|day|dt)?|born")
_AMOUNT_WORD = re.compile(
    r"amount|amt|income|inc|salary|wage|pay|paid|balance|bal|limit|value|price|cost|debt|spend|total|sum|revenue"
    r"|turnover|days|age|since|count|number|num|mileage|km"
)


def day_count_format(name: str, values: np.ndarray, rows: np.ndarray) -> str | None:
    """How a column counts time, if its distinct `values`, with their `rows`, are dates and not amounts."""
    words = words_of(name)
    # The last word that says anything decides: "last_pay_date" is a date, and "open_date_balance" an amount.
    telling = [word for word in words if _DATE_WORD.fullmatch(word) or _AMOUNT_WORD.fullmatch(word)]
    to_date = "to date" in " ".join(words) or "days" in words
    if (
        len(values) < 3
        or to_date
        or (telling and _AMOUNT_WORD.fullmatch(telling[-1]) and words[0] not in ("date", "dt"))
    ):
        return None
    is_birth = any(map(_BIRTH_WORD.fullmatch, words)) and np.ptp(values) > _LONGEST_WINDOW
    for date_format, (low, high) in [*_RANGES.items(), *(_BIRTHS.items() if is_birth else ())]:
        inside = (low <= values) & (values <= high)
        if rows[inside].sum() < _NEARLY_ALL * rows[values != 0].sum():
            continue
        if telling or is_birth or _spread_like_dates(values[inside], rows[inside], date_format):
            return date_format
    return None


def _spread_like_dates(values: np.ndarray, rows: np.ndarray, date_format: str) -> bool:
    """Without a name to go by: the starts or ends of months, or days that fill a window of a few years."""
    if date_format not in _EPOCHS or (values != np.round(values)).any():
        return False
    days = _EPOCHS[date_format] + values.astype("timedelta64[D]")
    if len(days) >= _FEWEST_MONTHS and any((day == day.astype("datetime64[M]")).all() for day in (days, days + 1)):
        return True
    first, lower, upper, last = values[
        np.searchsorted(np.cumsum(rows), np.array([0.01, 0.25, 0.75, 0.99]) * rows.sum())
    ]
    # Amounts thin out toward both ends, and favour round numbers. The middle half of a bell spans 0.29 of this range.
    even = upper - lower >= 0.35 * (last - first)
    round_numbers = rows[values % 5 == 0].sum() > 0.5 * rows.sum()
    return bool(len(values) >= _FEWEST_DAYS and last - first <= _LONGEST_WINDOW and even and not round_numbers)
