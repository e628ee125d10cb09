"""Where a sample's rows are: in one frame, or in a source that is read again for each pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.names import match_names
from scorecard_kit.data.batch import RowBatch
from scorecard_kit.data.row_reader import RowReader

Filter = Callable[[Any], np.ndarray]  # from a batch to a mask of its rows
ChunkWork = Callable[[int, pd.DataFrame], Any]  # takes a chunk's number and rows; None means nothing to report
_Step = Callable[[int, RowBatch], RowBatch]  # takes a chunk's number and batch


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

    def ordered_categories(self, column: str) -> list[Any]:
        """Nothing, unless the column is stored as categories with an order."""

    def by_customer(self, id_column: str) -> "Source":
        """The same rows, with each customer's in one chunk, and their keys in the column `row_reader.KEY`."""


@dataclass(frozen=True, eq=False)
class StoreInMemory:
    prepared: Any

    def summarise(self, summary: Callable[[Any], Any]) -> Any:
        return summary(self.prepared)


@dataclass(frozen=True, eq=False)
class RowsInMemory:
    batch: RowBatch
    keyed_by_id: bool

    def numbered(self) -> "RowsInMemory":
        """Without an id, a row's key is its place in the sample, so equal samples get equal folds."""
        if self.keyed_by_id:
            return self
        keys = np.arange(len(self.batch), dtype=np.uint64)
        return replace(self, batch=replace(self.batch, key=keys))

    def summarise(self, summary: Callable[[Any], Any], columns: Sequence[str]) -> Any:
        return summary(self.batch.only(columns)) if len(self.batch) else None

    def store(self, prepare: Callable[[Any], Any], columns: Sequence[str]) -> Store:
        return StoreInMemory(prepare(self.batch.only(columns)))

    def where(self, keep: Filter) -> "RowsInMemory":
        return replace(self, batch=self.batch.take(keep(self.batch)))

    def changed(self, change: Callable[[Any], RowBatch]) -> "RowsInMemory":
        return replace(self, batch=change(self.batch))

    def with_derived(self, derivations: Mapping[str, Derivation]) -> "RowsInMemory":
        return replace(self, batch=_with_columns(self.batch, derivations))


def _with_columns(batch: RowBatch, derivations: Mapping[str, Derivation]) -> RowBatch:
    if not derivations:
        return batch
    frame = batch.only([name for each in derivations.values() for name in each.columns]).frame
    columns = {name: derivation.values(name, frame) for name, derivation in derivations.items()}
    return replace(batch, table=batch.table.with_columns(columns))


@dataclass(frozen=True, eq=False)
class StreamedRows:
    source: Source
    reader: RowReader
    steps: tuple[_Step, ...] = ()  # applied in turn to each chunk, on every pass
    derivations: Mapping[str, Derivation] = field(default_factory=dict)  # worked out in the passes that ask for them

    def numbered(self) -> "StreamedRows":
        """As `RowsInMemory.numbered`. It takes a pass, to count each chunk's rows."""
        if self.reader.roles.id:
            return self
        count_rows = self._on_batches(lambda number, batch: {number: len(batch)}, [])
        rows_by_chunk = self.source.summarise(count_rows, self._with_roles([])) or {}
        keys_by_chunk = {}
        rows_above = 0
        for number, rows in sorted(rows_by_chunk.items()):
            keys_by_chunk[number] = range(rows_above, rows_above + rows)
            rows_above += rows
        return replace(self, steps=(*self.steps, _Numbering(keys_by_chunk)))

    def summarise(self, summary: Callable[[Any], Any], columns: Sequence[str]) -> Any:
        return self.source.summarise(
            self._on_batches(lambda _, batch: summary(batch), columns), self._with_roles(columns)
        )

    def store(self, prepare: Callable[[Any], Any], columns: Sequence[str]) -> Store:
        return self.source.store(self._on_batches(lambda _, batch: prepare(batch), columns), self._with_roles(columns))

    def where(self, keep: Filter) -> "StreamedRows":
        return replace(self, steps=(*self.steps, lambda _, batch: batch.take(keep(batch))))

    def changed(self, change: Callable[[Any], RowBatch]) -> "StreamedRows":
        return replace(self, steps=(*self.steps, lambda _, batch: change(batch)))

    def with_derived(self, derivations: Mapping[str, Derivation]) -> "StreamedRows":
        return replace(self, derivations={**self.derivations, **derivations})

    def _on_batches(self, work: Callable[[int, RowBatch], Any], columns: Sequence[str]) -> ChunkWork:
        # The function is sent to a cluster, so it must not refer to self, which holds the source.
        reader = self.reader
        steps = self.steps
        derivations = {name: self.derivations[name] for name in columns if name in self.derivations}

        def on_chunk(number: int, frame: pd.DataFrame) -> Any:
            batch = reader.read(frame).batch
            for step in steps:
                batch = step(number, batch)
            return work(number, _with_columns(batch, derivations)) if len(batch) else None

        return on_chunk

    def _with_roles(self, columns: Sequence[str]) -> list[str]:
        raw = self.reader.columns
        for name in columns:
            raw += self.derivations[name].columns if name in self.derivations else [name]
        return match_names(raw, self.source.columns, "the data")


@dataclass(frozen=True, eq=False)
class _Numbering:
    """The step that gives each row its place in the sample as its key."""

    keys_by_chunk: Mapping[int, range]

    def __call__(self, number: int, batch: RowBatch) -> RowBatch:
        keys = self.keys_by_chunk.get(number, range(0))
        if len(keys) != len(batch):
            raise ScorecardError(
                "The rows changed between two passes. Save them to a table or files that stay as they are."
            )
        return replace(batch, key=np.arange(keys.start, keys.stop, dtype=np.uint64))
