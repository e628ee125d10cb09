"""Columns that copy another, and rows that repeat."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.progress import progress
from scorecard_kit.core.values import as_numbers, distinct_texts, level_key
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.fingerprint import row_hasher
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.reasons import CONSTANT, CannotJudgeError
from scorecard_kit.selection.result import Selection, build_selection, figures_table
from scorecard_kit.selection.streaming import needs_rows


@needs_rows()
def duplicates(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep the first of each set of copies. A copy may have other labels or another unit.

    Args:
        sample: The development rows.
        binning: With one, variables that have the same rows in each bin are copies too.
        variables: The candidates. By default, all of them.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with the number of copies as `statistic` and the one kept as `copy_of`. Identical rows are
        counted in `note` and listed in `details["rows"]`.

    Examples:
        >>> frame = pd.DataFrame({"years": [1, 3, 2, 5], "months": [12, 36, 24, 60], "bad": [1, 0, 1, 0]})
        >>> print(sk.selection.duplicates(sk.Sample(frame, "bad")).table.at["months", "reason"])
        A copy of years.
    """
    inputs = Inputs.of(sample, binning, variables, fitting).in_sample()
    original_of, reasons = _find_originals(inputs)
    set_sizes = pd.Series(original_of, dtype=object).value_counts()
    rows = {}
    kept = []
    for name, original in original_of.items():
        rows[name] = {"statistic": set_sizes[original] - 1, "copy_of": None if original == name else original}
        if original == name:
            reasons[name] = say("selection.no_copy")
            kept.append(name)
        else:
            reasons[name] = say("selection.copy", original=original)

    repeated = _repeated_rows(inputs)
    return build_selection(
        "duplicates",
        inputs,
        figures_table(rows, ["statistic", "copy_of"]),
        order=[*kept, *original_of],
        selected=kept,
        reasons=reasons,
        settings={},
        note=say("selection.repeated_rows", repeated=len(repeated), rows=sample.rows),
        details={"rows": repeated},
    )


def _find_originals(inputs: Inputs) -> tuple[dict[str, str], dict[str, Text]]:
    """The earliest column that each variable copies, or else its own name; and why the others cannot be judged."""
    first_with_digest: dict[bytes, str] = {}
    original_of = {}
    unjudged = {}
    for name in progress(inputs.names, "Comparing"):
        try:
            digests = [hashlib.sha256(codes.astype(np.int32).tobytes()).digest() for codes in _codings(inputs, name)]
        except CannotJudgeError as error:
            unjudged[name] = error.reason
            continue
        matches = [first_with_digest[digest] for digest in digests if digest in first_with_digest]
        original_of[name] = matches[0] if matches else name
        first_with_digest |= dict.fromkeys(digests, original_of[name])
    return original_of, unjudged


def _repeated_rows(inputs: Inputs) -> pd.DataFrame:
    """The label of each row that repeats an earlier one in the candidates and the outcome, and of that earlier one."""
    rows = inputs.sample.in_memory()
    hashes = pd.Series(row_hasher(inputs.sample, inputs.names)(rows))
    first_row = hashes.index.to_series().groupby(hashes).transform("first").to_numpy()
    repeats = np.flatnonzero(first_row != np.arange(len(hashes)))
    labels = rows.table.index
    return pd.DataFrame({"row": list(labels[repeats]), "same_as": list(labels[first_row[repeats]])})


def _codings(inputs: Inputs, name: str) -> Iterator[np.ndarray]:
    """Codings of a column, any of which only a copy would share."""
    sample = inputs.sample
    if sample.kinds[name] == "unsupported":
        inputs.check_binnable(name)
    codes = value_codes(sample, name)
    sizes = np.bincount(codes)
    if sizes.max() == len(codes):
        raise CannotJudgeError(CONSTANT)
    yield codes  # the same order of values
    if sample.kinds[name] == "numeric":
        last_special = len(sample.special_codes.get(name, ()))
        yield np.where(codes > last_special, codes.max() + last_special + 1 - codes, codes)  # the reverse order
    # Rows that group alike. That proves nothing where most values occur once, as any two amounts would then match.
    if (sizes == 1).sum() <= 0.1 * (len(codes) - sizes.max()):
        yield _by_first_appearance(codes)
    if inputs.binning is not None and name in inputs.binning and (inputs.binning[name].counts.rows > 0).sum() > 2:
        yield _by_first_appearance(inputs.binning[name].bins.assign(sample.in_memory().column(name)))


def _by_first_appearance(codes: np.ndarray) -> np.ndarray:
    renumbered, _ = pd.factorize(codes)
    return renumbered


def value_codes(sample: Sample, name: str) -> np.ndarray:
    """A whole number for each row, equal for equal values.

    For a numeric variable, missing is 0, the special codes follow, and then the other values in ascending order.
    """
    column = sample.in_memory().column(name)
    if sample.kinds[name] != "numeric":
        text_of_row, texts = distinct_texts(column)
        levels = [level_key(text, name in sample.roles.case_sensitive) for text in texts]
        _, level_of_text = np.unique(np.array(levels, dtype=object), return_inverse=True)
        return level_of_text.take(text_of_row)
    special_codes = sample.special_codes.get(name, ())
    numbers, special_rows = as_numbers(column, special_codes)
    ranks, _ = pd.factorize(numbers, sort=True)
    codes = np.where(ranks < 0, 0, ranks + 1 + len(special_codes))
    for code, rows in enumerate(special_rows, start=1):
        codes[rows] = code
    return codes
