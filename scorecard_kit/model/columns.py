"""A regression's rows, kept between passes as bin codes or numbers, and handed out in slices."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecard_kit.core.threads import in_parallel
from scorecard_kit.data.batch import Batch, Partition, combined
from scorecard_kit.data.row_stores import Store
from scorecard_kit.data.sample import Sample

_SLICE_ROWS, _STORES_KEPT = 16_384, 3


@dataclass(frozen=True, eq=False)
class Term:
    """One column. `read` gives each row's value or, where there is a `table`, its place in that."""

    name: str
    key: Hashable  # the same for terms that read the same thing
    source: str  # the column of the data
    read: Callable[[Batch, Any], np.ndarray]  # takes the rows and their folds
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
class _Kept:
    """One batch, with each customer's rows adjacent."""

    values: list[np.ndarray]
    bad: np.ndarray
    weight: np.ndarray | None
    customer: np.ndarray | None
    fold: np.ndarray

    def slices(self) -> list[slice]:
        starts = np.arange(0, len(self.bad), _SLICE_ROWS)
        if self.customer is not None:
            starts = np.unique(np.searchsorted(self.customer, self.customer[starts]))
        return list(map(slice, starts, [*starts[1:], len(self.bad)]))

    def batch(self, rows: slice, places: Sequence[int], tables: Sequence[np.ndarray | None]) -> DesignBatch:
        x = np.empty((rows.stop - rows.start, len(places) + 1), order="F")
        x[:, 0] = 1
        for column, place, table in zip(x.T[1:], places, tables, strict=True):
            if table is None:
                column[:] = self.values[place][rows]
            else:
                table.take(self.values[place][rows], out=column, mode="clip")  # "clip" only spares a buffer
        customer = None if self.customer is None else self.customer[rows] - self.customer[rows.start]
        return DesignBatch(
            x,
            self.bad[rows].astype(float),
            x[:, 0] if self.weight is None else self.weight[rows],
            customer,
            self.fold[rows],
        )


@dataclass(frozen=True, eq=False)
class Columns:
    store: Store
    places: Mapping[Hashable, int]
    partition: Partition | None

    @classmethod
    def of(cls, sample: Sample, terms: Sequence[Term], partition: Partition | None) -> "Columns":
        """One pass, or none where a recent one kept all these terms."""
        recent: list[Columns] = sample.cached("columns", list)
        for kept in recent:
            if kept.partition is partition and all(term.key in kept.places for term in terms):
                return kept
        distinct = {term.key: term.read for term in terms}
        readers, mean_weight = list(distinct.values()), sample.mean_weight

        def prepare(batch: Batch) -> _Kept:
            fold = partition.part_of(batch) if partition else np.zeros(len(batch.bad), dtype=np.uint8)
            order = slice(None) if batch.customer is None else np.argsort(batch.customer, kind="stable")
            values = in_parallel(lambda read: read(batch, fold)[order], readers, len(batch.bad))
            weight = None if mean_weight is None else batch.relative_weights(mean_weight)[order]
            return _Kept(
                values, batch.bad[order], weight, None if batch.customer is None else batch.customer[order], fold[order]
            )

        store = sample.store(prepare, [term.source for term in terms])
        recent[:] = [cls(store, {key: place for place, key in enumerate(distinct)}, partition), *recent][:_STORES_KEPT]
        return recent[0]

    def summarise(self, summary: Callable[[DesignBatch], Any], terms: Sequence[Term]) -> Any:
        places, tables = [self.places[term.key] for term in terms], [term.table for term in terms]

        def of_kept(kept: _Kept) -> Any:
            return combined(
                in_parallel(lambda rows: summary(kept.batch(rows, places, tables)), kept.slices(), len(kept.bad))
            )

        return self.store.summarise(of_kept)
