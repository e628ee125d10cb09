"""Bringing a seeded share of a sample's rows into memory. A customer is drawn whole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.partition import lottery_numbers
from scorecard_kit.data.picked_rows import PickedRows
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.rows import Request, Rows

_MOST_ROWS = 100_000
_FEWEST_ROWS = 20_000  # however wide the table is
_MOST_CELLS = 20_000_000
_FEWEST_OF_AN_OUTCOME = 100


class Shares(NamedTuple):
    """The chance of being drawn: for a customer who is always good, and for the others."""

    of_goods: float
    of_bads: float


def affordable_share(sample: Rows[Batch]) -> float:
    """The share of the rows that is comfortable in memory. A sample of up to twice that size is taken whole."""
    rows = int(np.clip(_MOST_CELLS // len(sample.columns), _FEWEST_ROWS, _MOST_ROWS))
    return 1.0 if sample.rows <= 2 * rows else rows / sample.rows


def with_both_outcomes(share: float, goods: int, bads: int) -> Shares:
    """This share, but more of an outcome so rare that the draw would hold too few of it."""
    return Shares(max(share, _FEWEST_OF_AN_OUTCOME / goods), max(share, _FEWEST_OF_AN_OUTCOME / bads))


def draw_rows(sample: Rows[Batch], shares: Shares, seed: int) -> Batch:
    """Where the shares differ, the weights make up for it."""
    request = draw_request(sample, shares, seed)
    return Batch.joined(sample.summarise(request.summary, request.columns).parts)


def draw_request(sample: Rows[Batch], shares: Shares, seed: int) -> Request:
    of_goods = min(shares.of_goods, 1.0)
    of_bads = min(shares.of_bads, 1.0)
    mean_weight = sample.mean_weight
    is_streamed = sample.streamed_from is not None

    def draw_from(batch: Batch) -> Gathered:
        chance = np.where(batch.ever_bad, of_bads, of_goods)
        if of_goods != of_bads:
            batch = replace(batch, weight=batch.relative_weights(mean_weight) / chance)
        drawn = batch.take(lottery_numbers(batch.key, seed, "rows") / 2.0**64 <= chance)
        if is_streamed:  # as a copy, which lets the chunk go
            drawn = replace(drawn, table=PickedRows(drawn.frame.drop(columns=KEY, errors="ignore")))
        return Gathered([drawn])

    return Request(("draw", shares, seed), draw_from, sample.columns)
