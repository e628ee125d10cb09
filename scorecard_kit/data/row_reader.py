"""From a frame of supplied rows to a Batch of the usable ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.values import as_numbers, distinct_texts, first_row
from scorecard_kit.data.batch import Batch, RowBatch, repeated_customers
from scorecard_kit.data.outcome import Outcome
from scorecard_kit.data.roles import Roles
from scorecard_kit.io.dates import as_dates

KEY = "(scorecard_kit key)"  # a column that a streamed source adds, so that ids are hashed once


@dataclass(frozen=True)
class RowReader:
    roles: Roles
    outcome: Outcome | None = None
    date_order: str | None = None

    def read(self, frame: pd.DataFrame) -> tuple[RowBatch, dict[str, int]]:
        """The batch, with outcomes if there is a target, and how many rows were excluded for each reason."""
        roles, excluded = self.roles, {}
        used = np.ones(len(frame), dtype=bool)
        bad = None
        if self.outcome is not None:
            bad, good, missing = self.outcome.of_rows(frame[roles.target])
            used = bad | good
            excluded = {"no_outcome": int(missing.sum()), "indeterminate": int((~used & ~missing).sum())}

        weight, excluded["zero_weight"] = None, 0
        if roles.weight is not None:
            weight = read_weights(frame[roles.weight], used)
            excluded["zero_weight"] = int((used & (weight == 0)).sum())
            used = used & (weight > 0)

        key, customer = np.arange(len(frame), dtype=np.uint64), None
        if roles.id is not None:
            key = frame[KEY].to_numpy().view(np.uint64) if KEY in frame else customer_keys(frame[roles.id], key)
            customer = repeated_customers(key)
        date = None if roles.date is None else as_dates(frame[roles.date], roles.date_format, self.date_order)

        if bad is None:
            batch = RowBatch(frame, weight, key, customer, date)
        else:
            batch = Batch(frame, weight, key, customer, date, bad)
        return batch if used.all() else batch.take(used), excluded


def read_weights(column: pd.Series, needed: np.ndarray) -> np.ndarray:
    weights = as_numbers(column)[0].astype(float)
    if (wrong := needed & ~(np.isfinite(weights) & (weights >= 0))).any():
        value = weights[wrong][0]
        raise ScorecardError(
            f"Weight column {column.name!r} is {'missing' if np.isnan(value) else f'{value:g}'} in "
            f"{first_row(column, wrong)} ({wrong.sum():,} such rows in all). "
            "Give every row a weight that is finite and not negative."
        )
    return weights


def text_hashes(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each value's text, and which values are missing."""
    positions, texts = distinct_texts(column)
    distinct = np.array(texts, dtype=object)
    return pd.util.hash_array(distinct, categorize=False)[positions], (distinct == "")[positions]


def customer_keys(ids: pd.Series, row_numbers: np.ndarray) -> np.ndarray:
    hashes, missing = text_hashes(ids)
    return np.where(missing, row_numbers.astype(np.uint64), hashes)  # a row without an id is a customer of its own
