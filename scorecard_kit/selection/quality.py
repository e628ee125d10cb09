"""Is a column fit to use? Missing values and near-constants."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fine_classes import declared_bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.copies import value_codes
from scorecard_kit.selection.independence import independence_test
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.ranking import measure_each
from scorecard_kit.selection.result import Selection, build_selection
from scorecard_kit.selection.streaming import needs_rows

INFORMATIVE = 0.01  # the p-value at which a column is kept although it is over the limit


class _Share(NamedTuple):
    """A variable's share of missing rows, or of rows in one value, against the limit."""

    value: float
    threshold: float
    p_value: float
    keep_informative: bool

    @property
    def within_limit(self) -> bool:
        return not round(self.value, 12) > self.threshold

    @property
    def informative(self) -> bool:
        return self.keep_informative and self.p_value <= INFORMATIVE


@needs_rows()
def missing_rate(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.5,
    keep_informative: bool = True,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Drop a variable that is missing in more than `threshold` of the rows, unless being missing predicts.

    Args:
        sample: The development rows.
        binning: It only supplies the candidates, since the method reads raw values.
        variables: The candidates. By default, all of them.
        threshold: The largest share of missing rows that is kept in any case.
        keep_informative: Keep a larger share where the missing rows' bad rate differs from the others' at 1%.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, fullest first, with the share missing as `statistic`. `p_value` tests `bad_rate_missing`
        against `bad_rate_present`. Special codes are counted apart, in `special_share`.

    Examples:
        >>> table = sk.selection.missing_rate(sk.simulated_sample(1000), variables=["age", "income"]).table
        >>> table["statistic"].round(2).to_dict()
        {'age': 0.0, 'income': 0.07}
    """
    check_number("threshold", threshold, 0, 1)
    names = Inputs.of(sample, binning, variables, fitting).names
    inputs = Inputs.of(sample, None, names, fitting)
    figures, unjudged = measure_each(inputs, _missing, ["bad_rate_missing", "bad_rate_present", "special_share"])
    settings = {"threshold": threshold, "keep_informative": keep_informative}
    return _limit_share("missing_rate", inputs, figures, unjudged, _missing_reason, settings)


def _missing(inputs: Inputs, name: str) -> dict[str, float]:
    sample = inputs.sample
    rows = sample.in_memory()
    if sample.kinds[name] == "unsupported":
        inputs.check_binnable(name)
    bins = declared_bins(sample, name, "numeric" if sample.kinds[name] == "numeric" else "categorical")
    bin_of_row = bins.assign(rows.column(name))
    is_missing = bin_of_row == bins.missing_bin
    counts = Counts.tally(is_missing, 2, rows.bad, rows.weight)
    _, share_missing = counts.share
    bad_rate_present, bad_rate_missing = counts.bad_rate
    return {
        "statistic": share_missing,
        "p_value": independence_test(sample, is_missing).p_value if counts.rows.all() else np.nan,
        "bad_rate_missing": bad_rate_missing,
        "bad_rate_present": bad_rate_present,
        "special_share": np.average(np.isin(bin_of_row, bins.special_bins), weights=rows.weight),
    }


def _missing_reason(share: _Share) -> Text:
    if share.within_limit:
        return say("selection.missing", share=share.value)
    if share.informative:
        return say("selection.missing_predicts", share=share.value, threshold=share.threshold, p_value=share.p_value)
    return say("selection.missing_above", share=share.value, threshold=share.threshold)


@needs_rows()
def near_constant(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.95,
    min_variance: float = 0.0,
    keep_informative: bool = True,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Drop a variable whose commonest value, or bin, has more than `threshold` of the rows, unless the rest predict.

    Missing counts as a value.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        threshold: The largest share in one value that is kept in any case.
        min_variance: Also drop a variance below this, of the WoE or in the variable's own units.
        keep_informative: Keep a larger share where the variable still predicts at 1%.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, most varied first, with the commonest value's share as `statistic`, and the `variance`.

    Examples:
        >>> sk.selection.near_constant(sk.simulated_sample(1000), variables=["age", "currency"]).selected
        ['age']
    """
    check_number("threshold", threshold, 0, 1)
    check_number("min_variance", min_variance, 0)
    inputs = Inputs.of(sample, binning, variables, fitting)
    figures, dropped = measure_each(inputs, _concentration, ["variance"])
    figures = figures.drop(columns="in_sample", errors="ignore")  # a share is the same in and out of fold
    for name, variance in zip(figures.index, figures["variance"], strict=True):
        if variance < min_variance:
            dropped[name] = say("selection.low_variance", variance=variance, limit=min_variance)
    settings = {"threshold": threshold, "min_variance": min_variance, "keep_informative": keep_informative}
    return _limit_share("near_constant", inputs, figures, dropped, _one_value_reason, settings)


def _concentration(inputs: Inputs, name: str) -> dict[str, float]:
    inputs.check_binnable(name)
    sample = inputs.sample
    rows = sample.in_memory()
    binning = inputs.binning
    codes = value_codes(sample, name) if binning is None else binning[name].bins.assign(rows.column(name))
    weight_by_code = np.bincount(codes, rows.weight)
    figures: dict[str, float] = {"statistic": weight_by_code.max() / weight_by_code.sum()}
    if binning is not None:
        figures["variance"] = _variance(binning[name].model_woe[codes], sample)
    else:
        figures["p_value"] = independence_test(sample, codes == weight_by_code.argmax()).p_value
        if sample.kinds[name] == "numeric":
            figures["variance"] = _variance(inputs.raw_values(name, rows), sample)
    return figures


def _variance(values: np.ndarray, sample: Sample) -> float:
    """The weighted variance of the finite values."""
    known = np.isfinite(values)
    if not known.any():
        return np.nan
    weights = sample.relative_weights(sample.in_memory())[known]
    mean = np.average(values[known], weights=weights)
    return float(np.average((values[known] - mean) ** 2, weights=weights))


def _one_value_reason(share: _Share) -> Text:
    if share.within_limit:
        return say("selection.one_value", share=share.value)
    if share.informative:
        return say("selection.one_value_predicts", share=share.value, threshold=share.threshold, p_value=share.p_value)
    return say("selection.one_value_above", share=share.value, threshold=share.threshold)


def _limit_share(
    method: str,
    inputs: Inputs,
    figures: pd.DataFrame,
    dropped: Mapping[str, Text],
    explain: Callable[[_Share], Text],
    settings: Mapping[str, Any],
) -> Selection:
    """Of the variables not yet dropped, keep those within the threshold, and those over it that still predict."""
    order = list(figures.sort_values("statistic", kind="stable").index)
    reasons = dict(dropped)
    selected = []
    for name in order:
        if name in dropped:
            continue
        share = _Share(
            figures["statistic"][name], settings["threshold"], figures["p_value"][name], settings["keep_informative"]
        )
        reasons[name] = explain(share)
        if share.within_limit or share.informative:
            selected.append(name)
    return build_selection(method, inputs, figures, order=order, selected=selected, reasons=reasons, settings=settings)
