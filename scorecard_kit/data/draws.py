"""Seeded draws from a sample. A customer is drawn whole."""

from typing import Any

import numpy as np

from scorecard_kit.core.errors import check_number
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample


def at_most(sample: Sample, rows: int, seed: int = 0, *, favour_bads: bool = True) -> Sample:
    """The sample, or about `rows` of it, for methods that cannot afford them all.

    With `favour_bads`, rare bads are kept until they make a tenth of the draw, and weights make up for it.
    """
    check_number("max_rows", rows, 100, whole=True)
    if sample.rows <= rows and not sample.streamed_from:
        return sample
    share = rows / sample.rows
    return sample.draw(share, max(share, 0.1 * rows / sample.bads) if favour_bads else share, seed)


def one_row_each(sample: Sample, seed: int) -> Sample:
    """One row of each customer, chosen at random."""
    customer = sample.in_memory().customer
    if customer is None:
        return sample
    order = np.random.default_rng(seed).permutation(len(customer))
    return sample.take(np.sort(order[np.unique(customer[order], return_index=True)[1]]))


def bootstrap_counts(rows: Batch, rng: np.random.Generator) -> np.ndarray:
    """How often each row is in a bootstrap sample that has as many good and as many bad customers."""
    customer = np.arange(len(rows.bad)) if rows.customer is None else rows.customer
    times, is_bad = np.zeros(customer.max() + 1, dtype=int), np.bincount(customer, rows.bad) > 0
    for stratum in map(np.flatnonzero, (is_bad, ~is_bad)):
        times += np.bincount(rng.choice(stratum, len(stratum)), minlength=len(times))
    return times[customer]


def shuffled_rows(rows: Batch, rng: np.random.Generator) -> np.ndarray:
    """For each row, another to take its outcome and weight from. A customer takes all from one other customer."""
    if rows.customer is None:
        return rng.permutation(len(rows.bad))
    order, size = np.argsort(rows.customer, kind="stable"), np.bincount(rows.customer)
    start, place = np.cumsum(size) - size, np.argsort(order)
    donor = rng.permutation(len(size))[rows.customer]
    return order[start[donor] + (place - start[rows.customer]) % size[donor]]


def hold_outs(sample: Sample, test: float, out_of_time: Any, seed: int) -> tuple[Sample, Sample | None, Sample | None]:
    """The development, test and out-of-time samples. A `test` of 0, or no date, leaves that one out."""
    sample, later = sample.split_by_date(out_of_time) if out_of_time else (sample, None)
    development, held_out = sample.split(test, seed) if test else (sample, None)
    return development, held_out, later
