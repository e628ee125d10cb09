"""What each column of a sample holds, and whether it can be a variable at all."""

import re
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import listing
from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.core.values import as_numbers, distinct_texts, level_key, level_text, number_text
from scorecard_kit.data.batch import RowBatch
from scorecard_kit.data.day_counts import day_count_format
from scorecard_kit.data.rows import Rows
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.dates import look_like_dates

_ID_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|key|uuid)$|^id[\W_]|^unnamed: \d+$|^index$)|[a-z](?:Id|ID)$")
# Nines that may end in 5 to 8, as 98 and 99999999 do; eights or sevens; small negatives; and the limits of old fields.
_CODE_LIKE = re.compile(r"-?9+[5-9](?:\.9+)?|9{4,}\d|-?8{3,}|-?7{3,}|-?1{4,}|-[1789]|255|32767|65535|2147483647|365243")
_FURTHEST_CODES = 10  # at each end of the range
_MANY_LEVELS = 50
_NAMES_ROWS = "An identifier: it names rows and does not describe them. If it is a code, declare it categorical."
_COLUMNS = [
    "type",
    "distinct",
    "missing_share",
    "special_share",
    "minimum",
    "maximum",
    "unusable",
    "caution",
    "looks_like",
]


def profile_columns(sample: Rows[RowBatch]) -> pd.DataFrame:
    """A row for each candidate. `unusable` says why it cannot be a variable, `caution` what to look at.

    `looks_like` is "id" or "date" where that is why it cannot.

    A streamed sample is profiled on its draw.
    """
    sample = sample.drawn() if isinstance(sample, Sample) and sample.streamed_from else sample
    rows = sample.in_memory()
    share = sample.relative_weights(rows) / sample.rows

    def of_column(name: str) -> dict[str, Any]:
        kind = sample.kinds[name]
        profile: dict[str, Any] = {"type": kind, "unusable": "", "caution": "", "looks_like": ""}
        if kind == "numeric":
            profile |= _profile_numbers(rows.frame[name], sample, share)
        elif kind == "unsupported":
            profile["unusable"] = unbinnable_reason(kind)
        else:
            profile |= _profile_levels(rows.frame[name], sample, share)
        return profile

    profiles = dict(zip(sample.kinds, in_parallel(of_column, list(sample.kinds), sample.rows), strict=True))
    table = pd.DataFrame(list(profiles.values()), index=pd.Index(profiles, name="variable"), columns=_COLUMNS)
    return table.astype(dict.fromkeys(_COLUMNS[1:6], float))


def unbinnable_reason(kind: str) -> str:
    if kind == "date":
        return "A date: later applicants would fall outside its range. Derive an age or a duration from it."
    return "Holds neither numbers nor categories. Convert it to one of them."


def _without_variation(values: int, missing: bool) -> str:
    if values + missing > 1:
        return ""
    return "Missing in every row." if missing else "Constant: every row has the same value."


def _profile_numbers(column: pd.Series, sample: Rows[RowBatch], share: np.ndarray) -> dict[str, Any]:
    name = str(column.name)
    numbers, special_rows = as_numbers(column, sample.special_codes.get(name, ()))
    special = np.logical_or.reduce([np.zeros(len(numbers), dtype=bool), *special_rows])
    missing = np.isnan(numbers) & ~special
    values, rows = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    looks_like = ""
    unusable = _without_variation(len(values) + sum(bool(mask.any()) for mask in special_rows), bool(missing.any()))
    if not unusable and day_count_format(name, values, rows):
        unusable = f"{unbinnable_reason('date')} If these are no counts of days, name it in force_in=."
        looks_like = "date"
    if not unusable and len(values) > 2 and np.isfinite(values).all() and (values == np.round(values)).all():
        if _is_identifier(name, values, int(rows.sum())):
            unusable = _NAMES_ROWS
            looks_like = "id"
        elif values[0] >= 190001 and look_like_dates([number_text(v) for v in values[:: len(values) // 200 + 1]]):
            unusable = unbinnable_reason("date")
            looks_like = "date"
    suspects = ", ".join(map(number_text, likely_codes(values, rows)))
    return {
        "distinct": len(values),
        "missing_share": share[missing].sum(),
        "special_share": share[special].sum(),
        "minimum": float(level_text(values[0])) if len(values) else np.nan,
        "maximum": float(level_text(values[-1])) if len(values) else np.nan,
        "unusable": unusable,
        "looks_like": looks_like,
        "caution": suspects and f"Treats {suspects} as amounts. If they are codes, declare them as special codes.",
    }


def _is_identifier(name: str, values: np.ndarray, rows: int) -> bool:
    # n measurements within a range r tie about n^2 / 2r times or more; ten expected ties and none seen is no chance.
    never_ties = len(values) == rows and rows**2 / (2 * float(values[-1] - values[0] + 1)) >= 10
    return never_ties or (len(values) > _MANY_LEVELS and _ID_NAME.search(name) is not None)


def likely_codes(values: np.ndarray, rows: np.ndarray) -> list[float]:
    """Customary codes, such as -999 or 98, that recur and stand apart from all the other values."""
    ends = [place for place in range(len(values))[:_FURTHEST_CODES] if values[place] < 0]
    ends += [place for place in range(len(values))[-_FURTHEST_CODES:] if values[place] > 0]
    suspects = [place for place in ends if _CODE_LIKE.fullmatch(level_text(values[place]))]
    others = np.delete(values, suspects)
    if len(others) < 2:
        return []
    low, high = others[0], others[-1]
    # A few whole numbers, such as -1, 0 and 1, are a scale and not amounts with a code.
    least_gap = 0 if len(others) >= 5 else 10
    codes = []
    for place in suspects:
        code, long = float(level_text(values[place])), abs(values[place]) >= 9990
        # Beyond a filled range, as 99 is beyond ages up to 69, a smaller gap shows it.
        beyond = 1.4 if len(others) >= 30 else 2
        apart = code < min(-least_gap, 2 * low) or code > beyond * abs(high) + least_gap
        if len(others) >= 3 and any((np.append(others, code) % step == 0).all() for step in (5, 6)):
            continue  # one more step of a scale, as 96 is among terms of 12, 24 and 36
        # Amounts have a long tail, so a long code need only lie beyond it; and far out, one row shows it.
        if (rows[place] >= 5 and (apart or (long and not low <= code <= high))) or (long and apart):
            codes.append(code)
    return codes


def _profile_levels(column: pd.Series, sample: Rows[RowBatch], share: np.ndarray) -> dict[str, Any]:
    name = str(column.name)
    positions, texts = distinct_texts(column)
    by_text = (
        pd.DataFrame(
            {"rows": np.bincount(positions, minlength=len(texts)), "share": np.bincount(positions, share, len(texts))}
        )
        .groupby(np.array(texts, dtype=object), sort=False)
        .sum()
    )
    spellings = by_text.drop("").sort_values("rows", ascending=False, kind="stable")
    keys = pd.Index([level_key(text, name in sample.roles.case_sensitive) for text in spellings.index], dtype=object)
    levels = spellings.groupby(keys, sort=False).sum().set_axis(spellings.index[~keys.duplicated()])
    codes = [level_key(str(code), name in sample.roles.case_sensitive) for code in sample.special_codes.get(name, ())]
    looks_like = ""
    unusable = _without_variation(len(levels), bool(by_text["rows"][""]))
    if sample.kinds[name] == "date":
        unusable = unbinnable_reason("date")
        looks_like = "date"
    elif len(levels) > _MANY_LEVELS and len(levels) > 0.95 * levels["rows"].sum():
        unusable = "An identifier or free text: nearly every row has its own value."
        looks_like = "id"
    elif len(levels) > _MANY_LEVELS and _ID_NAME.search(name) and name not in sample.roles.categorical:
        unusable = _NAMES_ROWS
        looks_like = "id"
    elif len(levels) > _MANY_LEVELS and levels["rows"][levels["rows"] >= 30].sum() < 0.05 * levels["rows"].sum():
        unusable = (
            f"Too many levels: {len(levels):,}, with too few rows in each to estimate a bad rate. Group them first."
        )
    caution = ""
    if not unusable and name not in sample.roles.categorical:
        numbers, unreadable = parse_numbers(list(levels.index))
        if unreadable.any() and levels["rows"][~np.isnan(numbers)].sum() >= 0.9 * levels["rows"].sum():
            caution = f"Mostly numbers, but binned as categories because of {levels.index[unreadable][0]!r}."
    if not unusable and keys.has_duplicates:
        twins = listing(spellings.index[keys == keys[keys.duplicated()][0]])
        caution = (
            f"{caution} The levels {twins} differ only by case, and are taken as one. If case has a meaning here, name "
            "the column in case_sensitive=."
        ).strip()
    return {
        "distinct": len(levels),
        "missing_share": by_text["share"][""],
        "special_share": spellings["share"][keys.isin(codes)].sum(),
        "unusable": unusable,
        "looks_like": looks_like,
        "caution": caution,
    }
