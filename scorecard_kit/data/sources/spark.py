"""A Spark DataFrame. Summaries are made on the executors, and only they come to the driver."""

import pickle
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.batch import combined
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.rows import ChunkWork, Source, Store
from scorecard_kit.data.sources.arrow import as_frame, chunk_rows, with_keys

ROW = "(scorecard_kit row)"
Results = Callable[[Iterator[pa.RecordBatch]], Iterator[Any]]  # from a partition's batches


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _packed(item: Any) -> pa.RecordBatch:
    return pa.record_batch([pa.array([pickle.dumps(item, protocol=5)], pa.binary())], names=["item"])


def _collect(frame: Any, results: Results) -> Any:
    """One job. Each partition sends one summary, or the error that it met, for the driver to raise."""

    def on_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        try:
            yield _packed(combined(results(batches)))
        except ScorecardError as error:
            yield _packed(error)

    return combined(_unpacked(row["item"]) for row in frame.mapInArrow(on_partition, "item binary").collect())


def _unpacked(packed: bytes) -> Any:
    if isinstance(item := pickle.loads(packed), ScorecardError):
        raise item
    return item


def _kept_with(owner: object, frame: Any) -> Any:
    """The frame, cached for as long as its owner lives."""

    def release() -> None:
        with suppress(Exception):  # the session may have stopped
            frame.unpersist()

    weakref.finalize(owner, release).atexit = False
    return frame.persist()


class SparkStore:
    def __init__(self, frame: Any, results: Results) -> None:
        def on_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            try:
                yield from map(_packed, results(batches))
            except ScorecardError as error:
                yield _packed(error)

        self.frame = _kept_with(self, frame.mapInArrow(on_partition, "item binary"))

    def summarise(self, summary: Callable[[Any], Any]) -> Any:
        return _collect(
            self.frame,
            lambda batches: (summary(_unpacked(item.as_py())) for batch in batches for item in batch["item"]),
        )


class SparkSource:
    name = "Spark"

    def __init__(self, frame: Any, id_column: str | None = None) -> None:
        try:
            from pyspark.sql import DataFrame, functions
        except ImportError as error:
            raise ScorecardError("Spark needs another package. Run: pip install 'scorecard-kit[spark]'") from error
        if not isinstance(frame, DataFrame):
            raise ScorecardError(
                f"Expected a Spark DataFrame and got {type(frame).__name__}. For pandas, use Sample(frame, ...)."
            )
        if len({name.lower() for name in frame.columns}) < len(frame.columns):
            raise ScorecardError(
                "Several columns of the Spark DataFrame have one name, case aside. Rename or drop all but one."
            )
        self.supplied, self.columns, self.marker = frame, list(frame.columns), KEY if id_column else ROW
        rows = frame.withColumn(ROW, functions.monotonically_increasing_id())
        if id_column:

            def keyed(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
                for batch in batches:
                    yield from with_keys(pa.Table.from_batches([batch]), id_column, batch[ROW].to_numpy()).to_batches()

            schema = rows.withColumn(KEY, functions.lit(None).cast("long")).schema
            rows = (
                rows.mapInArrow(keyed, schema).repartition(quoted(KEY)).sortWithinPartitions(quoted(KEY), quoted(ROW))
            )
        self.frame = _kept_with(self, rows)

    def _results(self, work: ChunkWork, columns: Sequence[str]) -> tuple[Any, Results]:
        marker, size = self.marker, chunk_rows(len(self.columns))

        def results(batches: Iterator[pa.RecordBatch]) -> Iterator[Any]:
            for table in _chunks(batches, marker, size):
                number = table[marker][0].as_py()
                if (result := work(number, as_frame(table if marker == KEY else table.drop_columns(ROW)))) is not None:
                    yield result

        return self.frame.select([quoted(name) for name in [*columns, marker]]), results

    def summarise(self, summary: ChunkWork, columns: Sequence[str]) -> Any:
        return _collect(*self._results(summary, columns))

    def store(self, prepare: ChunkWork, columns: Sequence[str]) -> Store:
        return SparkStore(*self._results(prepare, columns))

    def by_customer(self, id_column: str) -> Source:
        return SparkSource(self.supplied, id_column)


def _chunks(batches: Iterator[pa.RecordBatch], marker: str, size: int) -> Iterator[pa.Table]:
    """`size` rows at a time, and then on to the end of the last customer, whose rows are adjacent."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        while sum(map(len, waiting)) > size:
            table = pa.Table.from_batches(waiting)
            beyond = table[marker][size - 1 :].to_numpy()
            if not (changes := np.flatnonzero(beyond != beyond[0])).size:
                break
            yield table[: size - 1 + changes[0]]
            waiting = table[size - 1 + changes[0] :].to_batches()
    if sum(map(len, waiting)):
        yield pa.Table.from_batches(waiting)
