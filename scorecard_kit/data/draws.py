"""Seeded draws from a sample. A customer is drawn whole."""

import datetime
from typing import NamedTuple

import numpy as np

from scorecard_kit.core.errors import check_number
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample


class HoldOuts(NamedTuple):
    development: Sample
    test: Sample | None
    out_of_time: Sample | None


def at_most(sample: Sample, rows: int, seed: int = 0, *, favour_bads: bool = True) -> Sample:
    """The sample, or about `rows` of it, for methods that cannot afford them all.

    With `favour_bads`, rare bads are kept until they make a tenth of the draw, and weights make up for it.
    """
    check_number("max_rows", rows, 100, whole=True)
    if sample.rows <= rows and not sample.streamed_from:
        return sample
    share = rows / sample.rows
    share_of_bads = max(share, 0.1 * rows / sample.bads) if favour_bads else share
    return sample.draw(share, share_of_bads, seed)


def one_row_per_customer(sample: Sample, seed: int) -> Sample:
    """One row of each customer, chosen at random."""
    customer = sample.in_memory().customer
    if customer is None:
        return sample
    order = np.random.default_rng(seed).permutation(len(customer))
    _, first_in_order = np.unique(customer[order], return_index=True)
    return sample.take(np.sort(order[first_in_order]))


def bootstrap_counts(rows: Batch, rng: np.random.Generator) -> np.ndarray:
    """How often each row is in a bootstrap sample that has as many good and as many bad customers."""
    customer = np.arange(len(rows.bad)) if rows.customer is None else rows.customer
    is_bad = np.bincount(customer, rows.bad) > 0
    times = np.zeros(len(is_bad), dtype=int)
    for stratum in map(np.flatnonzero, (is_bad, ~is_bad)):
        times += np.bincount(rng.choice(stratum, len(stratum)), minlength=len(times))
    return times[customer]


def shuffled_rows(rows: Batch, rng: np.random.Generator) -> np.ndarray:
    """For each row, another to take its outcome and weight from. A customer takes all from one other customer."""
    if rows.customer is None:
        return rng.permutation(len(rows.bad))
    by_customer = np.argsort(rows.customer, kind="stable")
    customer_rows = np.bincount(rows.customer)
    customer_start = np.cumsum(customer_rows) - customer_rows
    rank_within_customer = np.argsort(by_customer) - customer_start[rows.customer]
    donor = rng.permutation(len(customer_rows))[rows.customer]
    # A donor with fewer rows gives them over again.
    donor_rows: np.ndarray = by_customer[customer_start[donor] + rank_within_customer % customer_rows[donor]]
    return donor_rows


def hold_outs(sample: Sample, test: float, out_of_time: str | datetime.date | None, seed: int) -> HoldOuts:
    """The development, test and out-of-time samples. A `test` of 0, or no date, leaves that one out."""
    later = held_out = None
    if out_of_time:
        sample, later = sample.split_by_date(out_of_time)
    if test:
        sample, held_out = sample.split(test, seed)
    return HoldOuts(sample, held_out, later)
