"""A raw variable as regression terms, with no row dropped for a missing value."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scorecard_kit.binning.fine_classes import fine_classes
from scorecard_kit.binning.variable import THIN_ROWS, count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample

MAX_LEVELS = 50


@dataclass(frozen=True)
class Term:
    name: str
    values: Callable[[int], np.ndarray]  # for the batch of this number
    centre: float = 0.0
    scale: float = 1.0


def raw_terms(sample: Sample, variable: str) -> tuple[list[Term], str]:
    """The terms, or none and the reason.

    A number is a term, with the mean standing in for missing and special values, which each get an indicator.
    A category has an indicator for each level but the commonest. A thin level that lacks goods or bads has no
    finite coefficient, so its rows stay with the mean or the commonest level.
    """
    kind, codes = sample.kinds[variable], sample.special_codes.get(variable, ())
    if kind not in BINNABLE:
        return [], unbinnable_reason(kind)
    batches = list(sample.batches())
    terms = []
    if kind == "numeric":
        bins = Bins(variable, kind, special_codes=codes)
        numbers = [as_numbers(batch.frame[variable], codes)[0].astype(float, copy=False) for batch in batches]
        known = np.concatenate([part[~np.isnan(part)] for part in numbers])
        if np.isinf(known).any():
            return [], "Holds infinite values, which a regression on raw values cannot use. Bin it."
        if len(known) and np.ptp(known) > 0:
            weights = [sample.relative_weights(b)[~np.isnan(part)] for b, part in zip(batches, numbers, strict=True)]
            mean = float(np.average(known, weights=np.concatenate(weights)))
            terms.append(
                Term(variable, lambda batch: np.nan_to_num(numbers[batch], nan=mean), mean, float(known.std()))
            )
    else:
        bins = fine_classes(sample, variable, MAX_LEVELS, kind, codes).bins
        if bins.regular > MAX_LEVELS:
            return [], f"Has {bins.regular:,} levels, and on raw values the limit is {MAX_LEVELS}. Bin it."

    counts = count_bins(sample, bins)
    reference = 0 if terms else int(np.argmax(counts.rows))
    indicated = [
        i for i in np.flatnonzero((counts.rows > 0) & ~(counts.pure & (counts.rows < THIN_ROWS))) if i != reference
    ]
    assigned = [bins.assign(batch.frame[variable]) for batch in batches] if indicated else []

    def indicator(index: int) -> Term:
        label = "Present" if kind == "numeric" and index == 0 else bins.labels[index]
        return Term(f"{variable}: {label}", lambda batch: assigned[batch] == index)

    terms += [indicator(int(index)) for index in indicated]
    return terms, "" if terms else "Does not vary, or only in a few rows of one outcome."
