"""From a frame of supplied rows to a Batch of the usable ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.dates import as_dates
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.names import column_of
from scorecard_kit.core.values import as_numbers, distinct_texts, first_row
from scorecard_kit.data.batch import Batch, RowBatch, repeated_customers
from scorecard_kit.data.exclusions import (
    INDETERMINATE,
    NO_OUTCOME,
    ZERO_WEIGHT,
    Exclusions,
    Reason,
    RowTally,
    removed_by_each,
)
from scorecard_kit.data.outcome import Outcome
from scorecard_kit.data.outcome_window import IMMATURE
from scorecard_kit.data.picked_rows import PickedRows
from scorecard_kit.data.roles import Roles

KEY = "(scorecard_kit key)"  # a column that a streamed source adds, so that ids are hashed once


class UsableRows(NamedTuple):
    """The arrays are of all the rows supplied."""

    batch: RowBatch  # a Batch, if there is an outcome
    removed: Mapping[Reason, np.ndarray]
    good: np.ndarray
    bad: np.ndarray
    weight: np.ndarray | None

    def exclusions(self) -> Exclusions:
        # A row that is left out needs no valid weight. Without one it counts in no bad rate.
        weight = 1.0 if self.weight is None else np.where(np.isfinite(self.weight), np.maximum(self.weight, 0), 0.0)
        tally = partial(RowTally.of, good_weights=self.good * weight, bad_weights=self.bad * weight)
        removed = {reason: tally(rows) for reason, rows in self.removed.items()}
        return Exclusions(tally(np.ones(len(self.good), dtype=bool)), removed)


class TextHashes(NamedTuple):
    hashes: np.ndarray
    is_missing: np.ndarray


@dataclass(frozen=True)
class RowReader:
    roles: Roles
    outcome: Outcome | None = None
    date_order: str | None = None
    rules: Mapping[str, Derivation] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        """Those that it needs of a streamed chunk. The id is not among them, since the source adds `KEY`."""
        of_roles = [name for name in (self.roles.target, self.roles.weight, self.roles.date) if name]
        return list(dict.fromkeys([*of_roles, *(name for rule in self.rules.values() for name in rule.columns)]))

    def read(self, frame: pd.DataFrame) -> UsableRows:
        roles = self.roles
        is_used = np.ones(len(frame), dtype=bool)
        removed: dict[Reason, np.ndarray] = {}

        def remove(reason: Reason, rows: np.ndarray) -> None:
            removed[reason] = is_used & rows
            is_used[rows] = False

        for name, rows in removed_by_each(frame, self.rules).items():
            remove(Reason(name), rows)
        in_scope, date = is_used.copy(), None
        if roles.date is not None:
            date = as_dates(_blank_where_excluded(frame[roles.date], in_scope), roles.date_format, self.date_order)
        window = roles.window if self.outcome is not None else None  # it says which outcomes count
        if window and date is not None:
            # Bads go too, since the early bads without their goods would raise the bad rate.
            remove(Reason(IMMATURE), window.is_immature(frame[roles.date], date, roles.date_format))

        bad = good = np.zeros(len(frame), dtype=bool)
        if self.outcome is not None:
            bad, good, missing, indeterminate = self.outcome.of_rows(frame[roles.target])
            remove(Reason(NO_OUTCOME), missing)
            for label, rows in (indeterminate or {"": np.zeros_like(bad)}).items():
                remove(Reason(INDETERMINATE, label), rows)

        weight = None
        if roles.weight is not None:
            weight = read_weights(_blank_where_excluded(frame[roles.weight], in_scope, keep_numbers=True), is_used)
        remove(Reason(ZERO_WEIGHT), np.zeros_like(bad) if weight is None else weight == 0)
        if window and date is not None:
            _check_dated(frame[roles.date], is_used & np.isnat(date))

        key = self._keys(frame)
        customer = None if roles.id is None else repeated_customers(key)
        if self.outcome is None:
            batch = RowBatch(PickedRows(frame), weight, key, customer, date)
        else:
            batch = Batch(PickedRows(frame), weight, key, customer, date, bad)
        return UsableRows(batch if is_used.all() else batch.take(is_used), removed, good, bad, weight)

    def _keys(self, frame: pd.DataFrame) -> np.ndarray:
        row_numbers = np.arange(len(frame), dtype=np.uint64)
        if self.roles.id is None:
            return row_numbers
        if KEY in frame:
            return frame[KEY].to_numpy().view(np.uint64)
        return customer_keys(frame[self.roles.id], row_numbers)


def _check_dated(column: pd.Series, undated: np.ndarray) -> None:
    if undated.any():
        raise ScorecardError(
            f"Date column {column.name!r} is missing in {first_row(column, undated)}, so outcome_months= cannot tell "
            "whether that loan has had time to go bad. Fill the missing dates or remove those rows."
        )


def without_immature(frame: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """The rows supplied, less those whose outcome window has not ended."""
    if roles.window is None:
        return frame
    column = column_of(frame, str(roles.date))
    return frame[~roles.window.is_immature(column, as_dates(column, roles.date_format), roles.date_format)]


def _blank_where_excluded(column: pd.Series, is_left: np.ndarray, keep_numbers: bool = False) -> pd.Series:
    """Text in a row that a rule has removed need not be readable."""
    if is_left.all() or column.dtype.kind in "iufbM":
        return column
    return column.where(is_left | pd.to_numeric(column, errors="coerce").notna() if keep_numbers else is_left)


def read_weights(column: pd.Series, needed: np.ndarray) -> np.ndarray:
    """Only the `needed` rows must have a valid one."""
    weights = as_numbers(column).numbers.astype(float)
    if (wrong := needed & ~(np.isfinite(weights) & (weights >= 0))).any():
        value = weights[wrong][0]
        raise ScorecardError(
            f"Weight column {column.name!r} is {'missing' if np.isnan(value) else f'{value:g}'} in "
            f"{first_row(column, wrong)} ({wrong.sum():,} such rows in all). "
            "Give every row a weight that is finite and not negative."
        )
    return weights


def text_hashes(column: pd.Series) -> TextHashes:
    """A hash of each value's text, and which values are missing."""
    positions, texts = distinct_texts(column)
    distinct = np.array(texts, dtype=object)
    return TextHashes(pd.util.hash_array(distinct, categorize=False)[positions], (distinct == "")[positions])


def customer_keys(ids: pd.Series, row_numbers: np.ndarray) -> np.ndarray:
    hashes, missing = text_hashes(ids)
    return np.where(missing, row_numbers.astype(np.uint64), hashes)  # a row without an id is a customer of its own
