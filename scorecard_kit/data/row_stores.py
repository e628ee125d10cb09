"""Where a sample's rows are: in one frame, or in a source that is read again for each pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_names
from scorecard_kit.data.batch import RowBatch
from scorecard_kit.data.row_reader import RowReader

Filter = Callable[[Any], np.ndarray]
ChunkWork = Callable[[int, pd.DataFrame], Any]  # takes a chunk's number and rows; None means nothing to report


class Store(Protocol):
    """Something kept for each batch between passes, such as its bin codes."""

    def summarise(self, summary: Callable[[Any], Any]) -> Any: ...


@runtime_checkable
class Source(Protocol):
    """Rows in numbered chunks that are the same on every pass."""

    columns: list[str]
    name: str

    def summarise(self, summary: ChunkWork, columns: Sequence[str]) -> Any: ...

    def store(self, prepare: ChunkWork, columns: Sequence[str]) -> Store: ...

    def by_customer(self, id_column: str) -> "Source":
        """The same rows, with each customer's in one chunk, and their keys in the column `row_reader.KEY`."""


@dataclass(frozen=True, eq=False)
class HeldStore:
    held: Any

    def summarise(self, summary: Callable[[Any], Any]) -> Any:
        return summary(self.held)


@dataclass(frozen=True, eq=False)
class HeldRows:
    batch: RowBatch
    keyed_by_id: bool

    def numbered(self) -> "HeldRows":
        """Without an id, a row's key is its place in the sample, so equal samples get equal folds."""
        return (
            self
            if self.keyed_by_id
            else replace(self, batch=replace(self.batch, key=np.arange(len(self.batch), dtype=np.uint64)))
        )

    def summarise(self, summary: Callable[[Any], Any], columns: Sequence[str]) -> Any:
        return summary(self.batch) if len(self.batch) else None

    def store(self, prepare: Callable[[Any], Any], columns: Sequence[str]) -> Store:
        return HeldStore(prepare(self.batch))

    def where(self, keep: Filter) -> "HeldRows":
        return replace(self, batch=self.batch.take(keep(self.batch)))


@dataclass(frozen=True, eq=False)
class StreamedRows:
    source: Source
    reader: RowReader
    # Applied in turn to each chunk: a filter, or each chunk's first key and number of rows.
    steps: tuple[Filter | Mapping[int, tuple[int, int]], ...] = ()

    def _on_batches(self, work: Callable[[int, RowBatch], Any]) -> ChunkWork:
        reader, steps = self.reader, self.steps  # and not self, which a cluster could not be sent

        def on_chunk(number: int, frame: pd.DataFrame) -> Any:
            batch = reader.read(frame)[0]
            for step in steps:
                if callable(step):
                    batch = batch.take(step(batch))
                    continue
                first, rows = step.get(number, (0, 0))
                if rows != len(batch):
                    raise ScorecardError(
                        "The rows changed between two passes. Save them to a table or files that stay as they are."
                    )
                batch = replace(batch, key=np.arange(first, first + rows, dtype=np.uint64))
            if batch.frame.attrs and len(batch.frame) < len(frame):
                batch.frame.attrs = {}  # its rows no longer follow on from the first
            return work(number, batch) if len(batch) else None

        return on_chunk

    def _with_roles(self, columns: Sequence[str]) -> list[str]:
        roles = filter(None, (self.reader.roles.target, self.reader.roles.weight, self.reader.roles.date))
        return match_names([*roles, *columns], self.source.columns, "the data")

    def numbered(self) -> "StreamedRows":
        if self.reader.roles.id:
            return self
        sizes = (
            self.source.summarise(self._on_batches(lambda number, batch: {number: len(batch)}), self._with_roles([]))
            or {}
        )
        numbers = sorted(sizes)
        firsts = np.cumsum([0, *(sizes[number] for number in numbers)]).tolist()
        return replace(
            self,
            steps=(
                *self.steps,
                {number: (first, sizes[number]) for number, first in zip(numbers, firsts, strict=False)},
            ),
        )

    def summarise(self, summary: Callable[[Any], Any], columns: Sequence[str]) -> Any:
        return self.source.summarise(self._on_batches(lambda _, batch: summary(batch)), self._with_roles(columns))

    def store(self, prepare: Callable[[Any], Any], columns: Sequence[str]) -> Store:
        return self.source.store(self._on_batches(lambda _, batch: prepare(batch)), self._with_roles(columns))

    def where(self, keep: Filter) -> "StreamedRows":
        return replace(self, steps=(*self.steps, keep))
