"""A column of sampling weights that was not declared. It looks like a leak, and every PD is wrong without it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import words_of
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.sample import Sample

_WEIGHT_WORD = re.compile(r"(?:samp|sample|sampling|obs|case)?(?:weights?|wgt|wght|wt)|w|freq|peso|poids|gewicht")
_MOST_STRATA = 50
_NEARLY_ALL, _MOST = 0.9, 0.5


def check_no_undeclared_weight(sample: Sample, profile: pd.DataFrame, variables: Sequence[str]) -> None:
    """`variables` are those that the analyst has put in the model by name, and so are no weights."""
    for name, evidence in undeclared_weights(sample, profile).items():
        if name not in variables:
            raise ScorecardError(
                f"Column {name!r} is {evidence}. Is it the sampling weight? If so, declare it with weight={name!r}: "
                "without it every PD would be wrong. If not, name it in ignore=."
            )


def undeclared_weights(sample: Sample, profile: pd.DataFrame) -> dict[str, str]:
    """Positive columns that are constant for bads and larger for goods, or follow the outcome under a weight's name."""
    if sample.weight is not None:
        return {}
    complete = profile[(profile["minimum"] > 0) & (profile["missing_share"] + profile["special_share"] == 0)]
    found = {}
    for name, distinct in complete["distinct"].items():
        named = any(map(_WEIGHT_WORD.fullmatch, words_of(name)))
        if distinct < 2 or not (named or distinct <= _MOST_STRATA):
            continue
        rows = sample.drawn().in_memory()
        values = as_numbers(rows.frame[name])[0]
        of_bads, of_goods = values[rows.bad], values[~rows.bad]
        larger, smaller = (of_goods > of_bads.max()).mean(), (of_goods < of_bads.min()).mean()
        by_shape = np.ptp(of_bads) == 0 and larger >= _NEARLY_ALL
        by_name = named and (max(larger, smaller) >= _MOST or np.median(of_goods) >= 3 * np.median(of_bads))
        if by_shape or by_name:
            found[name] = f"{_span(of_bads)} for bads and {_span(of_goods)} for goods"
    return found


def _span(values: np.ndarray) -> str:
    low, high = values.min(), values.max()
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"
