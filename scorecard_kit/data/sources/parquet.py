"""A Parquet file or folder, streamed."""

import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.batch import combined
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.row_stores import ChunkWork, Source, Store
from scorecard_kit.data.sources.arrow import chunk_rows, with_keys
from scorecard_kit.io.arrow_frames import as_frame
from scorecard_kit.io.parquet import ParquetData


class Spill:
    """Objects of our own making in a temporary file. It has no name, so it goes however the process ends."""

    def __init__(self, items: Iterable[tuple[int, Any]]) -> None:
        self.places: dict[int, list[int]] = defaultdict(list)
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        close = weakref.finalize(self, self.file.close)
        try:
            for number, item in items:
                self.places[number].append(self.file.tell())
                pickle.dump(item, self.file, protocol=5)
            self.file.flush()
        except BaseException as error:
            with suppress(OSError):
                close()
            if isinstance(error, OSError):
                raise ScorecardError(
                    f"Cannot write a temporary file: {error.strerror}. Set TMPDIR to a folder with more room."
                ) from error
            raise

    def read(self, number: int) -> Iterator[Any]:
        for place in self.places[number]:
            self.file.seek(place)
            yield pickle.load(self.file)

    def summarise(self, summary: Callable[[Any], Any]) -> Any:
        return combined(summary(item) for number in self.places for item in self.read(number))


@dataclass(eq=False)
class TableSource:
    columns: list[str]
    name: str
    rows: int
    tables: Callable[[Sequence[str]], Iterator[pa.Table]]

    def _results(self, work: ChunkWork, columns: Sequence[str]) -> Iterator[Any]:
        first = 1
        for number, table in enumerate(self.tables(columns)):
            frame = as_frame(table)
            if KEY not in frame:
                frame.attrs["first_row"], first = first, first + len(frame)
            if (result := work(number, frame)) is not None:
                yield result

    def summarise(self, summary: ChunkWork, columns: Sequence[str]) -> Any:
        return combined(self._results(summary, columns))

    def store(self, prepare: ChunkWork, columns: Sequence[str]) -> Store:
        return Spill(enumerate(self._results(prepare, columns)))

    def by_customer(self, id_column: str) -> Source:
        buckets = -(-self.rows // chunk_rows(len(self.columns)))

        def pieces() -> Iterator[tuple[int, pa.Table]]:
            first = 0
            for table in self.tables(self.columns):
                table, first = with_keys(table, id_column, np.arange(first, first + len(table))), first + len(table)
                bucket = table[KEY].to_numpy() % buckets
                order, sizes = np.argsort(bucket, kind="stable"), np.bincount(bucket)
                for number, rows in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
                    if len(rows):
                        yield number, table.take(rows)

        spill = Spill(pieces())

        def tables(columns: Sequence[str]) -> Iterator[pa.Table]:
            for number in sorted(spill.places):
                yield pa.concat_tables(piece.select([*columns, KEY]) for piece in spill.read(number))

        return TableSource(self.columns, self.name, self.rows, tables)


def parquet_source(path: FilePath) -> TableSource:
    root = Path(path).expanduser()
    if not root.exists():
        raise ScorecardError(f"There is no file or folder {str(path)!r}. Check the path.")
    data = ParquetData(root)
    if not data.rows:
        raise ScorecardError(f"{str(path)!r} has no rows. Give a Parquet file, or a folder of them.")
    tables = partial(data.tables, rows=chunk_rows(len(data.types)))
    return TableSource(list(data.types), "Parquet", data.rows, tables)
