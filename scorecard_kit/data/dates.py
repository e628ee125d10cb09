"""Reading dates without guessing whether the day or the month comes first."""

import datetime
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import MISSING_WORDS, parse_numbers
from scorecard_kit.core.values import distinct_texts, first_row

_TIME_OF_DAY = r"(?i)[ T:]\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d{2}:?\d{2}))?$"
# Each spelling: its shape once separators are hyphens, and its format.
_UNAMBIGUOUS = [
    (r"\d{4}-\d{1,2}-\d{1,2}", "%Y-%m-%d"),
    (r"\d{4}-\d{1,2}", "%Y-%m"),
    (r"\d{1,2}-\d{4}", "%m-%Y"),
    (r"(?:19|20)\d{6}", "%Y%m%d"),
    (r"(?:19|20)\d{4}", "%Y%m"),
    (r"\d{1,2}[A-Za-z]{3}\d{4}", "%d%b%Y"),
    *(
        spelling
        for name, month in ((r"[A-Za-z]{3}", "%b"), (r"[A-Za-z]{4,9}", "%B"))
        for spelling in (
            (rf"{name}-\d{{4}}", f"{month}-%Y"),
            (rf"{name}-\d{{2}}", f"{month}-%y"),
            (rf"\d{{1,2}}-{name}-\d{{4}}", f"%d-{month}-%Y"),
            (rf"\d{{1,2}}-{name}-\d{{2}}", f"%d-{month}-%y"),
            (rf"{name}-\d{{1,2}}-\d{{4}}", f"{month}-%d-%Y"),
        )
    ),
]
_EPOCHS = {"excel": "1899-12-30", "sas": "1960-01-01"}  # for dates held as a count of days
_DAY_FIRST = [(r"\d{1,2}-\d{1,2}-\d{4}", "%d-%m-%Y"), (r"\d{1,2}-\d{1,2}-\d{2}", "%d-%m-%y")]
_MONTH_FIRST = [(shape, spelling.replace("%d-%m", "%m-%d")) for shape, spelling in _DAY_FIRST]


def _parse(texts: Sequence[str], spellings: Sequence[tuple[str, str]]) -> np.ndarray:
    days = pd.Series(texts, dtype=object).str.replace(_TIME_OF_DAY, "", regex=True)
    days = days.str.replace(r"[/., ]+", "-", regex=True)
    dates = np.full(len(days), np.datetime64("NaT", "D"))
    for shape, spelling in spellings:
        fits = days.str.fullmatch(shape).to_numpy(dtype=bool)
        if fits.any():
            dates[fits] = pd.to_datetime(days[fits], format=spelling, errors="coerce").to_numpy("datetime64[D]")
    return dates


def look_like_dates(texts: Sequence[str]) -> bool:
    """Whether at least nine in ten of these distinct values are dates, in either order of day and month."""
    probe = [text for text in texts[:200] if text.lower() not in MISSING_WORDS]
    return bool(probe) and any(
        np.isnat(_parse(probe, _UNAMBIGUOUS + order)).mean() <= 0.1 for order in (_DAY_FIRST, _MONTH_FIRST)
    )


def as_dates(column: pd.Series, date_format: str | None = None, day_first: bool | None = None) -> np.ndarray:
    """A column as days; missing dates are NaT. `day_first` is for a part of a column whose order is known."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind == "M":
        return pd.DatetimeIndex(column).tz_localize(None).to_numpy("datetime64[D]")
    positions, texts = distinct_texts(column)
    present = np.array([text.lower() not in MISSING_WORDS for text in texts])
    if date_format in _EPOCHS:
        days = parse_numbers(texts)[0]
        days = np.floor(np.where(np.abs(days) < 200_000, days, np.nan))
        readings = [np.datetime64(_EPOCHS[date_format]) + days.astype("timedelta64[D]")]
    elif date_format:
        parsed = pd.to_datetime(pd.Series(texts, dtype=object), format=date_format, errors="coerce")
        readings = [pd.DatetimeIndex(parsed).tz_localize(None).to_numpy("datetime64[D]")]
    else:
        orders = [_DAY_FIRST, _MONTH_FIRST] if day_first is None else [_DAY_FIRST if day_first else _MONTH_FIRST]
        readings = [_parse(texts, _UNAMBIGUOUS + order) for order in orders]
    readings.sort(key=lambda dates: int(np.isnat(dates).sum()))
    best, other = readings[0], readings[-1]
    if (unreadable := np.isnat(best) & present).any():
        raise ScorecardError(
            f"Date column {column.name!r} has {texts[int(np.argmax(unreadable))]!r} in "
            f"{first_row(column, unreadable[positions])}, which cannot be read as a date. "
            "Correct it, or give the spelling, as in date_format='%d/%m/%Y', or 'excel' or 'sas' for a count of days."
        )
    if not (np.isnat(other) & present).any() and (differs := (best != other) & present).any():
        raise ScorecardError(
            f"Date column {column.name!r} has {texts[int(np.argmax(differs))]!r}, and no value shows whether the day "
            "or the month comes first. Say which, as in date_format='%d/%m/%Y' or date_format='%m/%d/%Y'."
        )
    return best[positions]


def spelled_days(column: pd.Series) -> list[str]:
    """The distinct days of a column of text, without their times."""
    if column.dtype.kind == "M":
        return []
    return list(pd.Series(distinct_texts(column)[1], dtype=object).str.replace(_TIME_OF_DAY, "", regex=True).unique())


def is_day_first(name: str, texts: Sequence[str]) -> bool:
    """From all the distinct days of a column. It is an error if they do not settle it."""
    return np.array_equal(
        as_dates(pd.Series(texts, dtype=object, name=name)), _parse(texts, _UNAMBIGUOUS + _DAY_FIRST), equal_nan=True
    )


def whole_days(texts: Sequence[str]) -> np.ndarray | None:
    """The dates, if every text is missing or a day with its month and year, in a way that leaves no doubt."""
    known = pd.Series([text for text in texts if text.lower() not in MISSING_WORDS], dtype=object)
    days = known.str.replace(r"[ T]00:00(?::00(?:\.0+)?)?$", "", regex=True)
    if (
        known.empty
        or not days.str.fullmatch(r"\w+[-/. ]+\w+[-/., ]+\w+|\d\d?[A-Za-z]{3}\d{4}").all()
        or not days.str.contains(r"\d{4}|[A-Za-z]|/").all()
    ):
        return None
    try:
        return as_dates(pd.Series(texts, dtype=object))
    except ScorecardError:
        return None


def as_day(value: str | datetime.date) -> np.datetime64:
    """One date that the user typed."""
    day = _parse([str(value).strip()], _UNAMBIGUOUS)[0]
    if np.isnat(day):
        raise ScorecardError(f"{value!r} is not a date that can be read in one way only. Write it as 2024-01-31.")
    return day


def period_unit(dates: np.ndarray) -> str:
    """Months, quarters or years: the finest that gives a table of about 20 periods or fewer."""
    days = dates[~np.isnat(dates)]
    months = int(np.ptp(days.astype("datetime64[M]")).astype(int)) + 1 if len(days) else 0
    return "M" if months <= 18 else "Q" if months <= 60 else "Y"


def periods(dates: np.ndarray, unit: str) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of period names, which is in time order and ends with "No date"."""
    positions, distinct = pd.factorize(pd.DatetimeIndex(dates).to_period(unit), sort=True)
    return np.where(positions < 0, len(distinct), positions), [*map(str, distinct), "No date"]
