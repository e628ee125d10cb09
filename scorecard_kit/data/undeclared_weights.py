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
_MOST_STRATA_OF_BADS, _TIMES_HEAVIER = 5, 3
_NEARLY_ALL, _MOST = 0.9, 0.5


def check_no_undeclared_weight(sample: Sample, profile: pd.DataFrame, variables: Sequence[str]) -> None:
    """`variables` are those that the analyst has put in the model by name, and so are no weights."""
    for name, evidence in undeclared_weights(sample, profile).items():
        if name not in variables:
            raise ScorecardError(
                f"Column {name!r} is {evidence}. Is it the sampling weight? If so, declare it with weight={name!r}: "
                "without it every PD would be wrong. If not, name it in ignore=, or in force_in= to model on it."
            )


def undeclared_weights(sample: Sample, profile: pd.DataFrame) -> dict[str, str]:
    """Columns that are all but constant for bads and larger for goods, or part the two under a weight's name."""
    if sample.roles.weight is not None:
        return {}
    found, rows = {}, sample.drawn().in_memory()
    for name in profile.index[(profile["minimum"] >= 0) & (profile["distinct"] > 1)]:
        values = as_numbers(rows.frame[name], sample.special_codes.get(name, ()))[0]
        positive = values > 0  # a few weights may be zero or blank
        of_bads, of_goods = values[positive & rows.bad], values[positive & ~rows.bad]
        if len(of_bads) < _NEARLY_ALL * rows.bad.sum() or len(of_goods) < _NEARLY_ALL * (~rows.bad).sum():
            continue
        larger, smaller = (of_goods > of_bads.max()).mean(), (of_goods < of_bads.min()).mean()
        heavier = of_goods.mean() >= _TIMES_HEAVIER * of_bads.mean()
        by_shape = larger >= _NEARLY_ALL and (
            np.ptp(of_bads) == 0 or (heavier and len(np.unique(of_bads)) <= _MOST_STRATA_OF_BADS)
        )
        named = any(map(_WEIGHT_WORD.fullmatch, words_of(name))) or words_of(name) == ["freq"]
        if by_shape or (named and (max(larger, smaller) >= _MOST or heavier)):
            found[name] = f"{_span(of_bads)} for bads and {_span(of_goods)} for goods"
    return found


def _span(values: np.ndarray) -> str:
    low, high = values.min(), values.max()
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"
