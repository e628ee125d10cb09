"""What each column of a sample holds, and whether it can be a variable at all."""

import math
import re
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np
import pandas as pd

from scorecard_kit.core.dates import look_like_dates
from scorecard_kit.core.errors import listing
from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.core.values import as_numbers, distinct_numbers, distinct_texts, level_key, level_text, number_text
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.batch import RowBatch
from scorecard_kit.data.day_counts import day_count_format
from scorecard_kit.data.rows import Rows
from scorecard_kit.data.sample import Sample

_ID_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|key|uuid)$|^id[\W_]|^unnamed: \d+$|^index$)|[a-z](?:Id|ID)$")
# Nines that may end in 5 to 8, as 98 and 99999999 do; eights or sevens; small negatives; and the limits of old fields.
_CODE_LIKE = re.compile(r"-?9+[5-9](?:\.9+)?|9{4,}\d|-?8{3,}|-?7{3,}|-?1{4,}|-[1789]|255|32767|65535|2147483647|365243")
_FURTHEST_CODES = 10  # at each end of the range
_LONG_CODE = 9990
_ROWS_OF_A_CODE = 5
_MANY_LEVELS = 50
_ROWS_FOR_A_BAD_RATE = 30
_EARLIEST_MONTH = 190001  # January 1900, written as a number
_FIGURES = ("distinct", "missing_share", "special_share", "minimum", "maximum")


@dataclass
class _Profile:
    """A row of the table of profiles."""

    type: str
    distinct: float = math.nan
    missing_share: float = math.nan
    special_share: float = math.nan
    minimum: float = math.nan
    maximum: float = math.nan
    whole_numbers: bool = False
    unusable: str = ""
    caution: str = ""
    looks_like: Literal["id", "date", ""] = ""

    def rule_out(self, reason: str, looks_like: Literal["id", "date", ""] = "") -> None:
        self.unusable = reason
        self.looks_like = looks_like


def profile_columns(sample: Rows[RowBatch]) -> pd.DataFrame:
    """A row for each candidate. A streamed sample is profiled on its subsample.

    `unusable` says why a column cannot be a variable, and `looks_like` is "id" or "date" where that is the reason.
    `caution` says what to look at. Each is blank if there is nothing to say.
    """
    if isinstance(sample, Sample) and sample.streamed_from:
        sample = sample.drawn()
    rows = sample.in_memory()
    row_shares = sample.relative_weights(rows) / sample.rows

    def profile(name: str) -> _Profile:
        kind = sample.kinds[name]
        if kind == "numeric":
            return _profile_numbers(rows.column(name), sample, row_shares)
        if kind == "unsupported":
            return _Profile(kind, unusable=unbinnable_reason(kind))
        return _profile_levels(rows.column(name), sample, row_shares)

    names = list(sample.kinds)
    profiles = in_parallel(profile, names, sample.rows)
    index = pd.Index(names, name="variable")
    table = pd.DataFrame(list(map(vars, profiles)), index=index, columns=[field.name for field in fields(_Profile)])
    # As objects, so that the sentences keep their keys.
    table["unusable"] = pd.Series([profile.unusable for profile in profiles], index=index, dtype=object)
    table["caution"] = pd.Series([profile.caution for profile in profiles], index=index, dtype=object)
    return table.astype({**dict.fromkeys(_FIGURES, float), "whole_numbers": bool})


def unbinnable_reason(kind: str) -> Text:
    return say("columns.date") if kind == "date" else say("columns.unsupported")


def _lack_of_variation(distinct_values: int, has_missing: bool) -> str:
    """Blank if the column varies. Missing counts as a value."""
    if distinct_values > 1 or (distinct_values == 1 and has_missing):
        return ""
    return say("columns.always_missing") if has_missing else say("columns.constant")


def _profile_numbers(column: pd.Series, sample: Rows[RowBatch], row_shares: np.ndarray) -> _Profile:
    name = str(column.name)
    numbers, special_rows = as_numbers(column, sample.special_codes.get(name, ()))
    is_special = np.logical_or.reduce([np.zeros(len(numbers), dtype=bool), *special_rows])
    is_missing = np.isnan(numbers) & ~is_special
    values, rows = distinct_numbers(numbers)

    profile = _Profile("numeric", len(values), row_shares[is_missing].sum(), row_shares[is_special].sum())
    if len(values):  # through text, so that a float32's 0.7 is 0.7
        profile.minimum = float(level_text(values[0]))
        profile.maximum = float(level_text(values[-1]))
        profile.whole_numbers = _are_whole(values[:100]) and _are_whole(values)
    if codes := likely_codes(values, rows):
        profile.caution = say("columns.likely_codes", codes=", ".join(map(number_text, codes)))

    codes_in_use = sum(1 for code_rows in special_rows if code_rows.any())
    if reason := _lack_of_variation(len(values) + codes_in_use, bool(is_missing.any())):
        profile.rule_out(reason)
    elif day_count_format(name, values, rows):
        profile.rule_out(joined([say("columns.date"), say("columns.may_be_no_date")]), "date")
    elif len(values) > 2 and profile.whole_numbers:
        if _is_identifier(name, values, int(rows.sum())):
            profile.rule_out(say("columns.identifier"), "id")
        elif _spell_dates(values):
            profile.rule_out(say("columns.date"), "date")
    return profile


def _are_whole(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and (values == np.round(values)).all())


def _is_identifier(name: str, values: np.ndarray, rows: int) -> bool:
    # n measurements within a range r tie about n^2 / 2r times or more; ten expected ties and none seen is no chance.
    never_ties = len(values) == rows and rows**2 / (2 * float(values[-1] - values[0] + 1)) >= 10
    return never_ties or (len(values) > _MANY_LEVELS and _ID_NAME.search(name) is not None)


def _spell_dates(values: np.ndarray) -> bool:
    """As 202401 and 20240131 do. About 200 of the sorted values are looked at."""
    if values[0] < _EARLIEST_MONTH:
        return False
    return look_like_dates([number_text(value) for value in values[:: len(values) // 200 + 1]])


def likely_codes(values: np.ndarray, rows: np.ndarray) -> list[float]:
    """Customary codes, such as -999 or 98, that recur and stand apart from all the other sorted `values`."""
    positions = range(len(values))
    at_the_ends = [position for position in positions[:_FURTHEST_CODES] if values[position] < 0]
    at_the_ends += [position for position in positions[-_FURTHEST_CODES:] if values[position] > 0]
    suspects = [position for position in at_the_ends if _CODE_LIKE.fullmatch(level_text(values[position]))]
    if not suspects:
        return []
    amounts = np.delete(values, suspects)
    if len(amounts) < 2:
        return []
    rows_by_suspect = {float(level_text(values[position])): rows[position] for position in suspects}
    return [suspect for suspect, count in rows_by_suspect.items() if _is_a_code(suspect, count, amounts)]


def _is_a_code(suspect: float, rows: int, amounts: np.ndarray) -> bool:
    if len(amounts) >= 3 and any((np.append(amounts, suspect) % step == 0).all() for step in (5, 6)):
        return False  # one more step of a scale, as 96 is among terms of 12, 24 and 36
    low, high = amounts[0], amounts[-1]
    # A few whole numbers, such as -1, 0 and 1, are a scale and not amounts with a code.
    least_gap = 0 if len(amounts) >= 5 else 10
    # Beyond a filled range, as 99 is beyond ages up to 69, a smaller gap shows it.
    times_the_highest = 1.4 if len(amounts) >= 30 else 2
    stands_apart = suspect < min(-least_gap, 2 * low) or suspect > times_the_highest * abs(high) + least_gap
    recurs = rows >= _ROWS_OF_A_CODE
    if abs(suspect) < _LONG_CODE:
        return bool(recurs and stands_apart)
    # Amounts have a long tail, so a long code need only lie beyond it; and far out, one row shows it.
    return bool(stands_apart or (recurs and not low <= suspect <= high))


def _profile_levels(column: pd.Series, sample: Rows[RowBatch], row_shares: np.ndarray) -> _Profile:
    name = str(column.name)
    case_sensitive = name in sample.roles.case_sensitive
    is_declared_categorical = name in sample.roles.categorical

    by_text = _rows_and_share_by_text(column, row_shares)
    spellings = by_text.drop("").sort_values("rows", ascending=False, kind="stable")
    keys = pd.Index([level_key(text, case_sensitive) for text in spellings.index], dtype=object)
    # Each level goes by its commonest spelling.
    level_rows = spellings["rows"].groupby(keys, sort=False).sum().set_axis(spellings.index[~keys.duplicated()])
    codes = [level_key(str(code), case_sensitive) for code in sample.special_codes.get(name, ())]
    profile = _Profile(
        sample.kinds[name],
        distinct=len(level_rows),
        missing_share=by_text["share"][""],
        special_share=spellings["share"][keys.isin(codes)].sum(),
    )

    has_many_levels = len(level_rows) > _MANY_LEVELS
    if sample.kinds[name] == "date":
        profile.rule_out(say("columns.date"), "date")
    elif reason := _lack_of_variation(len(level_rows), bool(by_text["rows"][""])):
        profile.rule_out(reason)
    elif has_many_levels and len(level_rows) > 0.95 * level_rows.sum():
        profile.rule_out(say("columns.free_text"), "id")
    elif has_many_levels and _ID_NAME.search(name) and not is_declared_categorical:
        profile.rule_out(say("columns.identifier"), "id")
    elif has_many_levels and level_rows[level_rows >= _ROWS_FOR_A_BAD_RATE].sum() < 0.05 * level_rows.sum():
        profile.rule_out(say("columns.too_many_levels", levels=len(level_rows)))
    else:
        about_numbers = "" if is_declared_categorical else _caution_about_numbers(level_rows)
        profile.caution = joined([about_numbers, _caution_about_case(spellings.index, keys)]) or ""
    return profile


def _rows_and_share_by_text(column: pd.Series, row_shares: np.ndarray) -> pd.DataFrame:
    """The blank text, for missing, is always among them."""
    positions, texts = distinct_texts(column)
    rows = np.bincount(positions, minlength=len(texts))
    shares = np.bincount(positions, row_shares, len(texts))
    return pd.DataFrame({"rows": rows, "share": shares}).groupby(np.array(texts, dtype=object), sort=False).sum()


def _caution_about_numbers(level_rows: pd.Series) -> str:
    numbers, unreadable = parse_numbers(list(level_rows.index))
    if unreadable.any() and level_rows[~np.isnan(numbers)].sum() >= 0.9 * level_rows.sum():
        return say("columns.mostly_numbers", level=level_rows.index[unreadable][0])
    return ""


def _caution_about_case(spellings: pd.Index, keys: pd.Index) -> str:
    if not keys.has_duplicates:
        return ""
    first_shared_key = keys[keys.duplicated()][0]
    return say("columns.differ_by_case", levels=listing(spellings[keys == first_shared_key]))
