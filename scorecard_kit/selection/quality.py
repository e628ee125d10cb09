"""Is a column fit to use? Missing values, near-constants and copies."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fine_classes import unsplit
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.values import as_numbers, distinct_texts, level_key
from scorecard_kit.data.fingerprint import row_hasher
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.dependence import independence_test
from scorecard_kit.selection.inputs import CONSTANT, CannotJudgeError, Fitting, Inputs
from scorecard_kit.selection.result import (
    Selection,
    figures_table,
    needs_rows,
    verdict,
)
from scorecard_kit.selection.univariate import measure_each

INFORMATIVE = 0.01  # the p-value at which a column is kept although it is over the limit


def _limit_share(
    method: str, inputs: Inputs, figures: pd.DataFrame, reasons: dict[str, str], words: tuple[str, str], **settings: Any
) -> Selection:
    """Keep the variables whose share is within the threshold, or that predict for the very reason that it is not."""
    threshold, order, selected = settings["threshold"], list(figures.sort_values("statistic", kind="stable").index), []
    for name in order:
        share, p_value = figures.loc[name, ["statistic", "p_value"]]
        over, spared = round(share, 12) > threshold, settings["keep_informative"] and p_value <= INFORMATIVE
        ending = f", above {threshold:.0%}" * bool(over) + f", but {words[1]} (p-value {p_value:.2g})" * bool(
            over and spared
        )
        if name not in reasons and (spared or not over):
            selected.append(name)
        reasons.setdefault(name, f"{share:.1%} {words[0]}{ending}.")
    return verdict(method, inputs, figures, order, selected, reasons, settings)


def _value_codes(sample: Sample, name: str) -> np.ndarray:
    """Equal numbers for equal values, rising with a numeric variable. Missing is 0."""
    column = sample.in_memory().frame[name]
    if sample.kinds[name] != "numeric":
        positions, texts = distinct_texts(column)
        levels = [level_key(text, name in sample.roles.case_sensitive) for text in texts]
        return np.unique(np.array(levels, dtype=object), return_inverse=True)[1][positions]
    codes = sample.special_codes.get(name, ())
    numbers, special_rows = as_numbers(column, codes)
    ranks = pd.factorize(numbers, sort=True)[0]
    coded = np.where(ranks < 0, 0, ranks + 1 + len(codes))
    for place, rows in enumerate(special_rows, start=1):
        coded[rows] = place
    return coded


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

    `p_value` tests the bad rate of the missing rows against the others. Special codes are counted apart.
    """
    check_number("threshold", threshold, 0, 1)
    inputs = Inputs.of(sample, None, Inputs.of(sample, binning, variables, fitting).names, fitting)
    rows = sample.in_memory()

    def measure(_: Inputs, name: str) -> dict[str, float]:
        if sample.kinds[name] == "unsupported":
            inputs.check_binnable(name)
        bins = unsplit(sample, name, "numeric" if sample.kinds[name] == "numeric" else "categorical")
        index = bins.assign(rows.frame[name])
        missing = index == bins.missing_bin
        counts = Counts.tally(missing, 2, rows.bad, rows.weight)
        return {
            "statistic": counts.share[1],
            "p_value": independence_test(sample, missing)["p_value"] if counts.rows.all() else np.nan,
            "bad_rate_missing": counts.bad_rate[1],
            "bad_rate_present": counts.bad_rate[0],
            "special_share": np.average(np.isin(index, bins.special_bins), weights=rows.weight),
        }

    figures, reasons = measure_each(inputs, measure, ["bad_rate_missing", "bad_rate_present", "special_share"])
    words = ("missing", "being missing predicts")
    return _limit_share(
        "missing_rate", inputs, figures, reasons, words, threshold=threshold, keep_informative=keep_informative
    )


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

    Also drops a variance, of WoE or in the variable's own units, below `min_variance`. Missing counts as a value.
    """
    check_number("threshold", threshold, 0, 1)
    check_number("min_variance", min_variance, 0)
    inputs, rows = Inputs.of(sample, binning, variables, fitting), sample.in_memory()

    def measure(_: Inputs, name: str) -> dict[str, float]:
        inputs.check_binnable(name)
        codes = _value_codes(sample, name) if binning is None else binning[name].bins.assign(rows.frame[name])
        mass = np.bincount(codes, rows.weight)
        figures = {"statistic": mass.max() / mass.sum()}
        if binning is None:
            figures["p_value"] = independence_test(sample, codes == mass.argmax())["p_value"]
        if binning is not None or sample.kinds[name] == "numeric":
            values = inputs.raw_values(name, rows) if binning is None else binning[name].woe[codes]
            if (known := np.isfinite(values)).any():
                weights = sample.relative_weights(rows)[known]
                figures["variance"] = np.average(
                    (values[known] - np.average(values[known], weights=weights)) ** 2, weights=weights
                )
        return figures

    figures, reasons = measure_each(inputs, measure, ["variance"])
    for name, variance in figures["variance"][figures["variance"] < min_variance].items():
        reasons[name] = f"Its variance of {variance:.3g} is below {min_variance:g}."
    settings = {"threshold": threshold, "min_variance": min_variance, "keep_informative": keep_informative}
    figures, words = figures.drop(columns="in_sample", errors="ignore"), ("in one value", "the other rows predict")
    return _limit_share("near_constant", inputs, figures, reasons, words, **settings)


@needs_rows()
def duplicates(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep the first of each set of copies. `statistic` counts a variable's copies, and `copy_of` names the one kept.

    A copy may have other labels, another unit or, with a binning, just the same rows in each bin. Identical rows are
    counted in `note` and listed in `details["rows"]`.
    """
    inputs = Inputs.of(sample, binning, variables, fitting).in_sample()
    first_with: dict[bytes, str] = {}
    original, reasons = {}, {}
    for name in inputs.each("Comparing"):
        try:
            marks = [hashlib.sha256(codes.astype(np.int32).tobytes()).digest() for codes in _patterns(inputs, name)]
        except CannotJudgeError as reason:
            reasons[name] = str(reason)
            continue
        original[name] = next((first_with[mark] for mark in marks if mark in first_with), name)
        first_with |= dict.fromkeys(marks, original[name])
        reasons[name] = "No earlier column is the same." if original[name] == name else f"A copy of {original[name]}."
    sizes = pd.Series(original, dtype=object).value_counts()
    rows = {
        name: {"statistic": sizes[first] - 1, "copy_of": None if first == name else first}
        for name, first in original.items()
    }
    kept = [name for name, first in original.items() if first == name]

    hashes = pd.Series(row_hasher(sample, inputs.names)(sample.in_memory()))
    first_row = hashes.index.to_series().groupby(hashes).transform("first")
    repeats, labels = np.flatnonzero(first_row != hashes.index), sample.in_memory().frame.index
    listed = pd.DataFrame({"row": list(labels[repeats]), "same_as": list(labels[first_row.to_numpy()[repeats]])})
    note = f"{len(repeats):,} of {sample.rows:,} rows repeat an earlier row in these variables and the outcome."
    figures, order = figures_table(rows, ["statistic", "copy_of"]), list(dict.fromkeys([*kept, *original]))
    return verdict("duplicates", inputs, figures, order, kept, reasons, {}, note, details={"rows": listed})


def _patterns(inputs: Inputs, name: str) -> Iterator[np.ndarray]:
    """Codings of a column, any of which only a copy would share."""
    sample = inputs.sample
    if sample.kinds[name] == "unsupported":
        inputs.check_binnable(name)
    codes = _value_codes(sample, name)
    sizes = np.bincount(codes)
    if sizes.max() == len(codes):
        raise CannotJudgeError(CONSTANT)
    yield codes  # the same order of values
    if sample.kinds[name] == "numeric":
        own = len(sample.special_codes.get(name, ()))
        yield np.where(codes > own, codes.max() + own + 1 - codes, codes)  # the reverse order
    # Rows that group alike. That proves nothing where most values occur once, as any two amounts would then match.
    if (sizes == 1).sum() <= 0.1 * (len(codes) - sizes.max()):
        yield pd.factorize(codes)[0]
    if inputs.binning is not None and name in inputs.binning and (inputs.binning[name].counts.rows > 0).sum() > 2:
        yield pd.factorize(inputs.binning[name].bins.assign(sample.in_memory().frame[name]))[0]
