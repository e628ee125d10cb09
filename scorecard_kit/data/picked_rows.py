"""Some rows of a large frame, held as their numbers, so that a split or a draw does not copy the frame."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.names import column_of

MOST_CELLS_COPIED = 5_000_000


@dataclass(frozen=True, eq=False)
class PickedRows:
    """A column is copied out each time that it is asked for, and the whole frame only if someone needs that."""

    source: pd.DataFrame
    positions: np.ndarray | None = None  # None stands for every row
    wanted: Sequence[str] | None = None  # the columns that a copy needs, if not all
    added: Mapping[str, pd.Series] = field(default_factory=dict)  # columns that only the picked rows have

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.source.columns, *self.added] if self.wanted is None else self.wanted))

    @cached_property
    def index(self) -> pd.Index:
        labels = self.source.index
        if self.positions is None:
            return labels
        if isinstance(labels, pd.RangeIndex) and (labels.start, labels.step) == (0, 1):
            numbers: pd.Index = pd.Index(self.positions, name=labels.name, copy=False)
            return numbers
        return labels.take(self.positions)

    @cached_property
    def frame(self) -> pd.DataFrame:
        if self.wanted is not None and self.positions is not None:
            return pd.DataFrame({name: self.column(name) for name in self.wanted}, self.index, copy=False)
        picked = self.source if self.positions is None else self.source.take(self.positions)
        return _with_columns(picked, self.added)

    def column(self, name: str) -> pd.Series:
        if name in self.added:
            return self.added[name]
        column = column_of(self.source, name)
        if self.positions is None:
            return column
        values: Any = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
        # Indexing reads a strided array where it lies, and `take` would first copy all of it.
        return pd.Series(values[self.positions], self.index, column.dtype, column.name, copy=False)

    def only(self, names: Sequence[str]) -> "PickedRows":
        """With fewer columns to copy. If a name is not spelled as the frame has it, the reader must see them all."""
        if not set(names) <= set(self.names):
            return self
        narrower = replace(self, wanted=names)
        vars(narrower)["index"] = self.index  # one copy of it will do
        return narrower

    def take(self, rows: np.ndarray) -> "PickedRows":
        """The rows that a mask or positions pick."""
        positions = np.arange(len(self.source if self.positions is None else self.positions))[rows]
        picked = self.view(positions)
        return picked if len(positions) * len(self.names) > MOST_CELLS_COPIED else picked.copied()

    def view(self, positions: np.ndarray) -> "PickedRows":
        """As `take`, but never a copy."""
        added = {name: column.iloc[positions] for name, column in self.added.items()}
        return replace(self, positions=positions if self.positions is None else self.positions[positions], added=added)

    def copied(self) -> "PickedRows":
        """The same rows, without a hold on the others."""
        return PickedRows(replace(self).frame)

    def with_columns(self, columns: Mapping[str, pd.Series]) -> "PickedRows":
        wanted = None if self.wanted is None else [*self.wanted, *columns]
        if self.positions is None:
            return PickedRows(_with_columns(self.source, columns), wanted=wanted)
        return replace(self, wanted=wanted, added={**self.added, **columns})

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled development sample must not carry the hold-out's rows."""
        return PickedRows, (self.copied().source,)


def _with_columns(frame: pd.DataFrame, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    if not columns:
        return frame
    frame = frame.copy(deep=False)
    with warnings.catch_warnings():  # pandas advises a copy of a wide frame, which would double the memory
        warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
        for name, column in columns.items():
            frame[name] = column
    return frame
