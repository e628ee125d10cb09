"""From a frame of supplied rows to a Batch of the usable ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.values import as_numbers, distinct_texts, first_row
from scorecard_kit.data.batch import Batch, repeated_customers
from scorecard_kit.data.outcome import Outcome
from scorecard_kit.io.dates import as_dates

KEY = "(scorecard_kit key)"  # a column that a streamed source adds, so that ids are hashed once


@dataclass(frozen=True)
class RowReader:
    target: str
    outcome: Outcome
    weight: str | None
    id: str | None
    date: str | None
    date_format: str | None
    date_order: str | None = None

    def read(self, frame: pd.DataFrame) -> tuple[Batch, dict[str, int]]:
        """The batch, and how many rows were excluded for each reason."""
        bad, good, missing = self.outcome.of_rows(frame[self.target])
        known = bad | good
        weights = None if self.weight is None else read_weights(frame[self.weight], known)
        used = known if weights is None else known & (weights > 0)
        excluded = {"no_outcome": missing, "indeterminate": ~known & ~missing, "zero_weight": known & ~used}

        key = np.arange(len(frame), dtype=np.uint64)
        if self.id is not None:
            key = frame[KEY].to_numpy().view(np.uint64) if KEY in frame else customer_keys(frame[self.id], key)
        dates = None if self.date is None else as_dates(frame[self.date], self.date_format, self.date_order)
        batch = Batch(frame, bad, weights, key, None if self.id is None else repeated_customers(key), dates)
        return batch if used.all() else batch.take(used), {why: int(rows.sum()) for why, rows in excluded.items()}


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
