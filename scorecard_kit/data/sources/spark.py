"""A Spark DataFrame. Summaries are made on the executors, and only they come to the driver.

Only calls that Spark 3.5 and Spark Connect both have are used.
"""

import pickle
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.batch import combined
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.row_stores import ChunkWork, Source, Store
from scorecard_kit.data.sources.arrow import chunk_rows, with_keys
from scorecard_kit.io.arrow_frames import as_frame

ROW = "row_number"
CONTENT = "content_hash"
_NOT_HASHED = ("array", "map", "struct", "variant", "interval", "vector")
# From a partition's batches: each chunk's checksum, and what was made of it.
Results = Callable[[Iterator[pa.RecordBatch]], Iterator[tuple[int, Any]]]


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _packed(item: Any) -> pa.RecordBatch:
    return pa.record_batch([pa.array([pickle.dumps(item, protocol=5)], pa.binary())], names=["item"])


def _unpacked(packed: bytes) -> Any:
    if isinstance(item := pickle.loads(packed), ScorecardError):
        raise item
    return item


def _cached(owner: object, frame: Any) -> Any:
    """The frame, cached for as long as its owner lives, where the cluster allows that."""
    # Spark has one cache for equal queries. A constant of our own keeps another owner from releasing this one.
    frame = frame.selectExpr("*", f"'{uuid.uuid4().hex}' AS cache_owner")
    try:
        frame.persist()
    except Exception:  # serverless clusters refuse, each with its own error; a real fault shows in the first job
        return frame

    def release() -> None:
        with suppress(Exception):  # the session may have stopped
            frame.unpersist()

    weakref.finalize(owner, release).atexit = False
    return frame


class SparkStore:
    """What was prepared of each chunk, pickled and cached on the executors."""

    def __init__(self, source: "SparkSource", frame: Any, results: Results) -> None:
        def on_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            try:
                yield from map(_packed, results(batches))
            except ScorecardError as error:
                yield _packed(error)

        self.source = source
        self.frame = _cached(self, frame.mapInArrow(on_partition, "item binary"))

    def summarise(self, summary: Callable[[Any], Any]) -> Any:
        def results(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[int, Any]]:
            for batch in batches:
                for item in batch["item"]:
                    checksum, prepared = _unpacked(item.as_py())
                    yield checksum, None if prepared is None else summary(prepared)

        return self.source.collect(self.frame.select("item"), results)


class SparkSource:
    name = "Spark"

    def __init__(self, frame: Any, id_column: str | None = None) -> None:
        _check_frame(frame)
        self.supplied = frame
        self.columns = list(frame.columns)
        # Spark would read the dot of int.rate as a field of a struct, so it sees only names of our own.
        self.aliases = {name: f"column_{position}" for position, name in enumerate(self.columns)}
        self.key_column = KEY if id_column else ROW  # rows with the same value in it stay in one chunk
        self.checksum: int | None = None  # of the rows, as the first pass found them
        rows = _numbered(frame.toDF(*self.aliases.values()))
        self.frame = _cached(self, _by_customer(rows, self.aliases[id_column]) if id_column else rows)

    def collect(self, frame: Any, results: Results) -> Any:
        """One job. Each partition sends one summary, or the error that it met, for the driver to raise."""

        def on_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            try:
                yield _packed(combined(results(batches)))
            except ScorecardError as error:
                yield _packed(error)

        sent = frame.mapInArrow(on_partition, "item binary").collect()
        checksum, summary = combined(_unpacked(row["item"]) for row in sent) or (0, None)
        # Without a cache, or after losing it, Spark runs the query again, which may give other rows or another order.
        if self.checksum is None:
            self.checksum = checksum % 2**64
        if self.checksum != checksum % 2**64:
            raise ScorecardError(
                "The Spark DataFrame gave other rows, or another order, than on the first pass. Save it to a table "
                "that stays as it is, and declare the sample on that. With id=, the order does not matter."
            )
        return summary

    def _results(self, work: ChunkWork, columns: Sequence[str]) -> tuple[Any, Results]:
        """The Spark frame of these columns, and the function that does the work on a partition of it."""
        # That function is sent to the executors, so it must not refer to self.
        key_column = self.key_column
        size = chunk_rows(len(self.columns))
        names = list(columns)
        aliases = [self.aliases[name] for name in names]

        def results(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[int, Any]]:
            for table in _chunks(batches, key_column, size):
                rows = table.select(aliases).rename_columns(names)
                if key_column == KEY:
                    rows = rows.append_column(KEY, table[KEY])
                chunk_number = table[key_column][0].as_py()
                yield _checksum(table, key_column), work(chunk_number, as_frame(rows))

        return self.frame.select(*aliases, quoted(key_column), CONTENT), results

    def summarise(self, summary: ChunkWork, columns: Sequence[str]) -> Any:
        return self.collect(*self._results(summary, columns))

    def store(self, prepare: ChunkWork, columns: Sequence[str]) -> Store:
        return SparkStore(self, *self._results(prepare, columns))

    def ordered_categories(self, column: str) -> list[Any]:
        return []  # Spark has no such type

    def by_customer(self, id_column: str) -> Source:
        return SparkSource(self.supplied, id_column)


def _check_frame(frame: Any) -> None:
    if not hasattr(frame, "mapInArrow"):  # in Spark 3.5, Connect's DataFrame is no subclass of the usual one
        raise ScorecardError(
            f"Expected a Spark DataFrame and got {type(frame).__name__}. For pandas, use Sample(frame, ...)."
        )
    if frame.isStreaming:
        raise ScorecardError("The Spark DataFrame is a stream. Give a table, as from spark.table(name).")
    names = pd.Index([name.lower() for name in frame.columns])
    if names.has_duplicates:
        raise ScorecardError(
            f"Several columns of the Spark DataFrame are named {names[names.duplicated()][0]!r}, case aside. Rename "
            "or drop all but one."
        )


def _numbered(frame: Any) -> Any:
    """With each row's number and a hash of its values. Timestamps become the clock times of the session's zone."""
    types = frame.dtypes
    columns = [f"CAST({name} AS TIMESTAMP_NTZ) AS {name}" if kind == "timestamp" else name for name, kind in types]
    hashed = ", ".join(name for name, kind in types if not kind.startswith(_NOT_HASHED)) or "0"
    return frame.selectExpr(*columns, f"monotonically_increasing_id() AS {ROW}", f"xxhash64({hashed}) AS {CONTENT}")


def _by_customer(rows: Any, id_column: str) -> Any:
    def keyed(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from with_keys(pa.Table.from_batches([batch]), id_column, batch[ROW].to_numpy()).to_batches()

    schema = rows.selectExpr("*", f"CAST(NULL AS BIGINT) AS {quoted(KEY)}").schema
    return rows.mapInArrow(keyed, schema).repartition(quoted(KEY)).sortWithinPartitions(quoted(KEY), ROW)


def _checksum(table: pa.Table, key_column: str) -> int:
    """It changes if a row does, or if a row gets another key. It adds up over chunks, however they are cut."""
    keys = pd.util.hash_array(table[key_column].to_numpy())
    return int(pd.util.hash_array(keys ^ table[CONTENT].to_numpy().view(np.uint64)).sum())


def _chunks(batches: Iterator[pa.RecordBatch], key_column: str, size: int) -> Iterator[pa.Table]:
    """`size` rows at a time, and then on to the end of the last customer, whose rows are adjacent."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        while sum(map(len, waiting)) > size:
            table = pa.Table.from_batches(waiting)
            later_keys = table[key_column][size - 1 :].to_numpy()
            of_other_customers = np.flatnonzero(later_keys != later_keys[0])
            if not len(of_other_customers):
                break
            end = size - 1 + of_other_customers[0]
            yield table[:end]
            waiting = table[end:].to_batches()
    if sum(map(len, waiting)):
        yield pa.Table.from_batches(waiting)
