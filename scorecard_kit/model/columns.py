"""A regression's rows, kept between passes as bin codes or numbers, and handed out in slices."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np

from scorecard_kit.core.threads import in_parallel
from scorecard_kit.data.batch import Batch, combined
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.row_stores import Store
from scorecard_kit.data.rows import Summary
from scorecard_kit.data.sample import Sample

_SLICE_ROWS = 16_384
_STORES_KEPT = 3


@dataclass(frozen=True, eq=False)
class Term:
    """One column. `read` gives each row's value or, where there is a `table`, the position of its value in that."""

    name: str
    key: Hashable  # the same for terms that read the same thing
    source: str  # the column of the data
    read: Callable[[Batch, np.ndarray], np.ndarray]  # takes the rows and their folds
    table: np.ndarray | None = None
    centre: float = 0.0  # of the raw values, which `read` has standardised
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class DesignBatch:
    x: np.ndarray  # the first column is the intercept's
    bad: np.ndarray  # 0.0 or 1.0
    weight: np.ndarray  # with a mean of 1 over the whole sample
    customer: np.ndarray | None
    fold: np.ndarray


@dataclass(frozen=True, eq=False)
class _StoredBatch:
    """What the terms read from one batch, with each customer's rows adjacent."""

    values: list[np.ndarray]
    bad: np.ndarray
    weight: np.ndarray | None
    customer: np.ndarray | None
    fold: np.ndarray

    def slices(self) -> list[slice]:
        """Runs of about `_SLICE_ROWS` rows that never divide a customer."""
        starts = np.arange(0, len(self.bad), _SLICE_ROWS)
        if self.customer is not None:
            starts = np.unique(np.searchsorted(self.customer, self.customer[starts]))
        return [slice(start, stop) for start, stop in pairwise([*starts, len(self.bad)])]

    def design_batch(self, rows: slice, positions: Sequence[int], tables: Sequence[np.ndarray | None]) -> DesignBatch:
        x = np.empty((rows.stop - rows.start, len(positions) + 1), order="F")
        x[:, 0] = 1
        for column, position, table in zip(x.T[1:], positions, tables, strict=True):
            if table is None:
                column[:] = self.values[position][rows]
            else:
                table.take(self.values[position][rows], out=column, mode="clip")  # "clip" only spares a buffer
        return DesignBatch(
            x=x,
            bad=self.bad[rows].astype(float),
            weight=x[:, 0] if self.weight is None else self.weight[rows],
            customer=None if self.customer is None else self.customer[rows] - self.customer[rows.start],
            fold=self.fold[rows],
        )


@dataclass(frozen=True, eq=False)
class Columns:
    """What some terms read from a sample, stored so that a fit's many passes need not read the sample again."""

    store: Store
    positions: Mapping[Hashable, int]  # by a term's key: where its values are in each stored batch
    partition: Partition | None

    @classmethod
    def of(cls, sample: Sample, terms: Sequence[Term], partition: Partition | None) -> "Columns":
        """Store these terms in one pass, unless a recent store has them all."""
        recent: list[Columns] = sample.cached("columns", list)
        for columns in recent:
            if columns.partition is partition and all(term.key in columns.positions for term in terms):
                return columns
        reader_by_key = {term.key: term.read for term in terms}
        readers = list(reader_by_key.values())
        mean_weight = sample.mean_weight

        def prepare(batch: Batch) -> _StoredBatch:
            fold = partition.part_of(batch) if partition else np.zeros(len(batch.bad), dtype=np.uint8)
            order = slice(None) if batch.customer is None else np.argsort(batch.customer, kind="stable")
            return _StoredBatch(
                values=in_parallel(lambda read: read(batch, fold)[order], readers, len(batch.bad)),
                bad=batch.bad[order],
                weight=None if mean_weight is None else batch.relative_weights(mean_weight)[order],
                customer=None if batch.customer is None else batch.customer[order],
                fold=fold[order],
            )

        store = sample.store(prepare, [term.source for term in terms])
        columns = cls(store, {key: position for position, key in enumerate(reader_by_key)}, partition)
        recent.insert(0, columns)
        del recent[_STORES_KEPT:]
        return columns

    def summarise(self, summary: Callable[[DesignBatch], Summary], terms: Sequence[Term]) -> Summary:
        """One pass: `summary` of each slice of the intercept and these terms, added up."""
        positions = [self.positions[term.key] for term in terms]
        tables = [term.table for term in terms]

        def summarise_batch(stored: _StoredBatch) -> object:
            def summarise_slice(rows: slice) -> object:
                return summary(stored.design_batch(rows, positions, tables))

            return combined(in_parallel(summarise_slice, stored.slices(), len(stored.bad)))

        return cast(Summary, self.store.summarise(summarise_batch))
