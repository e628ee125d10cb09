"""A column of sampling weights that was not declared. It looks like a leak, and every PD is wrong without it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import words_of
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.sample import Sample

_WEIGHT_WORD = re.compile(r"(?:samp|sample|sampling|obs|case)?(?:weights?|wgt|wght|wt)|w|peso|poids|gewicht")
_MOST_STRATA_OF_BADS = 5
_TIMES_HEAVIER = 3
_NEARLY_ALL = 0.9
_MOST = 0.5


def check_no_undeclared_weight(sample: Sample, profile: pd.DataFrame, variables: Sequence[str]) -> None:
    """`variables` are those that the analyst has put in the model by name, and so are no weights."""
    evidence = sample.cached(("undeclared weights", *profile.index), lambda: undeclared_weights(sample, profile))
    if suspects := [name for name in evidence if name not in variables]:
        name = suspects[0]
        raise ScorecardError(
            f"Column {name!r} is {evidence[name]}. Is it the sampling weight? If so, declare it with weight={name!r}: "
            "without it every PD would be wrong. If not, name it in ignore=, or in force_in= to model on it."
        )


def undeclared_weights(sample: Sample, profile: pd.DataFrame) -> dict[str, str]:
    """The columns that look like sampling weights, each with its range among bads and among goods."""
    if sample.roles.weight is not None:
        return {}
    rows = sample.drawn().in_memory()
    bad_rows, good_rows = np.flatnonzero(rows.bad), np.flatnonzero(~rows.bad)
    evidence = {}
    for name in profile.index[(profile["minimum"] >= 0) & (profile["distinct"] > 1)]:
        values = as_numbers(rows.column(name), sample.special_codes.get(name, ())).numbers
        # A few weights may be zero or blank.
        of_bads, of_goods = (side.compress(side > 0) for side in (values.take(bad_rows), values.take(good_rows)))
        if len(of_bads) < _NEARLY_ALL * len(bad_rows) or len(of_goods) < _NEARLY_ALL * len(good_rows):
            continue
        if _looks_like_a_weight(name, of_bads, of_goods):
            evidence[name] = f"{_span(of_bads)} for bads and {_span(of_goods)} for goods"
    return evidence


def _looks_like_a_weight(name: str, of_bads: np.ndarray, of_goods: np.ndarray) -> bool:
    """It is all but constant for bads and larger for goods, or it has a weight's name and sets the two apart."""
    share_above_bads = (of_goods > of_bads.max()).mean()
    share_below_bads = (of_goods < of_bads.min()).mean()
    goods_are_heavier = of_goods.mean() >= _TIMES_HEAVIER * of_bads.mean()
    if share_above_bads >= _NEARLY_ALL:
        strata_of_bads = len(np.unique(of_bads))
        if np.ptp(of_bads) == 0 or (goods_are_heavier and strata_of_bads <= _MOST_STRATA_OF_BADS):
            return True
    words = words_of(name)
    has_a_weights_name = any(map(_WEIGHT_WORD.fullmatch, words)) or words == ["freq"]
    return bool(has_a_weights_name and (max(share_above_bads, share_below_bads) >= _MOST or goods_are_heavier))


def _span(values: np.ndarray) -> str:
    low, high = values.min(), values.max()
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"
