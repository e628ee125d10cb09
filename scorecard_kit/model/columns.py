"""A regression's rows, kept between passes as bin codes or numbers, and handed out in slices."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from scorecard_kit.core.threads import collected_in_parallel, in_parallel
from scorecard_kit.data.batch import Batch, Summary, combined
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.row_stores import Store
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
    place_in_table: np.ndarray | None = None  # by code, where `read` gives classes that are finer than the table's
    centre: float = 0.0  # of the raw values, which `read` has standardised
    scale: float = 1.0

    @cached_property
    def value_of_code(self) -> np.ndarray | None:
        return self.table if self.table is None or self.place_in_table is None else self.table[self.place_in_table]

    @cached_property
    def identity(self) -> Hashable:
        """The same for terms that give every row the same value."""
        return self.key, None if self.value_of_code is None else self.value_of_code.tobytes()


@dataclass(frozen=True, eq=False)
class DesignBatch:
    x: np.ndarray  # the first column is the intercept's
    bad: np.ndarray  # 0.0 or 1.0
    weight: np.ndarray  # with a mean of 1 over the whole sample
    customer: np.ndarray | None
    fold: np.ndarray

    def with_columns(self, positions: list[int]) -> "DesignBatch":
        """The first few are not copied."""
        are_first = positions == list(range(len(positions)))
        return replace(self, x=self.x[:, : len(positions)] if are_first else self.x.T[positions].T)


class Sums(NamedTuple):
    """What to add up over the rows: `summary` of the intercept and these terms.

    Spark is sent `summary`, so it must not refer to a design or a sample.
    """

    summary: Callable[[DesignBatch], Any]
    terms: Sequence[Term]


def placed(wanted: Sequence[Sums], terms: Sequence[Term]) -> list[tuple[Callable[[DesignBatch], Any], list[int]]]:
    """Each summary, with the places of its columns in a batch of the intercept and these terms."""
    place = {term: number for number, term in enumerate(terms, start=1)}
    return [(sums.summary, [0, *(place[term] for term in sums.terms)]) for sums in wanted]


@dataclass(frozen=True, eq=False)
class StoredBatch:
    """What the terms read from one batch, with each customer's rows adjacent."""

    values: list[np.ndarray]
    bad: np.ndarray
    weight: np.ndarray | None  # as supplied
    mean_weight: float | None  # of the whole sample, if the weights differ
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
            weight=x[:, 0] if self.weight is None or self.mean_weight is None else self.weight[rows] / self.mean_weight,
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
    def kept_for(cls, sample: Sample, terms: Sequence[Term], partition: Partition | None = None) -> "Columns | None":
        """A recent store that has all these terms, and these folds if there are any."""
        recent: list[Columns] = sample.cached("columns", list)
        for columns in recent:
            if partition in (None, columns.partition) and all(term.key in columns.positions for term in terms):
                return columns
        return None

    @classmethod
    def of(cls, sample: Sample, terms: Sequence[Term], partition: Partition | None) -> "Columns":
        """Store these terms in one pass, unless a recent store has them all."""
        if kept := cls.kept_for(sample, terms, partition):
            return kept
        reader_by_key = {term.key: term.read for term in terms}
        readers = list(reader_by_key.values())
        mean_weight = sample.mean_weight

        def prepare(batch: Batch) -> StoredBatch:
            fold = partition.part_of(batch) if partition else np.zeros(len(batch.bad), dtype=np.uint8)
            order = slice(None) if batch.customer is None else np.argsort(batch.customer, kind="stable")
            return StoredBatch(
                values=in_parallel(lambda read: read(batch, fold)[order], readers, len(batch.bad)),
                bad=batch.bad[order],
                weight=None if batch.weight is None else batch.weight[order],
                mean_weight=mean_weight,
                customer=None if batch.customer is None else batch.customer[order],
                fold=fold[order],
            )

        store = sample.store(prepare, [term.source for term in terms])
        columns = cls(store, {key: position for position, key in enumerate(reader_by_key)}, partition)
        recent: list[Columns] = sample.cached("columns", list)
        recent.insert(0, columns)
        del recent[_STORES_KEPT:]
        return columns

    def summarise(self, summary: Callable[[DesignBatch], Summary], terms: Sequence[Term]) -> Summary:
        """One pass: `summary` of each slice of the intercept and these terms, added up."""
        return cast(Summary, self.summarise_together([Sums(summary, terms)])[0])

    def summarise_together(self, wanted: Sequence[Sums]) -> list[Any]:
        """All these in one pass, in which each column of a slice is built once."""
        shortest_first = sorted(wanted, key=lambda sums: len(sums.terms))  # nested models then share their columns
        terms = list(dict.fromkeys(term for sums in shortest_first for term in sums.terms))
        summaries = placed(wanted, terms)
        positions = [self.positions[term.key] for term in terms]
        tables = [term.value_of_code for term in terms]

        def summarise_batch(stored: StoredBatch) -> object:
            def summarise_slice(rows: slice) -> object:
                batch = stored.design_batch(rows, positions, tables)
                return [summary(batch.with_columns(columns)) for summary, columns in summaries]

            return collected_in_parallel(combined, summarise_slice, stored.slices(), len(stored.bad))

        return cast(list[Any], self.store.summarise(summarise_batch))
