"""A Parquet file or folder, streamed."""

import math
import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import FILE_POSITION, file_index
from scorecard_kit.data.batch import combined
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.row_stores import ChunkWork, Source, Store
from scorecard_kit.data.sources.arrow import chunk_rows, with_keys
from scorecard_kit.io.arrow_frames import as_frame
from scorecard_kit.io.parquet import ParquetData

_POSITION = "(scorecard_kit position)"  # a column that keeps each row's place in the file while rows are regrouped


class Spill:
    """Numbered objects of our own making in a temporary file. It has no name, so it goes however the process ends."""

    def __init__(self, items: Iterable[tuple[int, Any]]) -> None:
        self.offsets: dict[int, list[int]] = defaultdict(list)
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        close = weakref.finalize(self, self.file.close)
        try:
            for number, item in items:
                self.offsets[number].append(self.file.tell())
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
        for offset in self.offsets[number]:
            self.file.seek(offset)
            yield pickle.load(self.file)

    def summarise(self, summary: Callable[[Any], Any]) -> Any:
        return combined(summary(item) for number in self.offsets for item in self.read(number))


@dataclass(eq=False)
class ParquetSource:
    """Each chunk's index says where its rows stand in the files, so that an error can name the row."""

    data: ParquetData
    customer_chunks: Spill | None = None  # the rows, regrouped so that each customer's are in one chunk
    name: str = "Parquet"

    def __post_init__(self) -> None:
        self.columns = list(self.data.types)

    def summarise(self, summary: ChunkWork, columns: Sequence[str]) -> Any:
        return combined(self._results(summary, columns))

    def store(self, prepare: ChunkWork, columns: Sequence[str]) -> Store:
        return Spill(enumerate(self._results(prepare, columns)))

    def ordered_categories(self, column: str) -> list[Any]:
        kind = self.data.category_type(column)
        if kind is None or not kind.ordered:
            return []
        pieces = self.data.pieces({column: kind}, chunk_rows(1))
        listed = (chunk.dictionary.to_pylist() for piece in pieces for chunk in piece[column].chunks)
        return list(max(listed, key=len))  # a file may list only the categories that it has

    def by_customer(self, id_column: str) -> Source:
        return ParquetSource(self.data, Spill(self._pieces_by_customer(id_column)))

    def _results(self, work: ChunkWork, columns: Sequence[str]) -> Iterator[Any]:
        if self.customer_chunks is None:
            frames = self._frames_in_file_order(columns)
        else:
            frames = _regrouped_frames(self.customer_chunks, columns)
        for number, frame in enumerate(frames):
            if (result := work(number, frame)) is not None:
                yield result

    def _tables(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        return self.data.tables(columns, chunk_rows(len(self.columns)))

    def _frames_in_file_order(self, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        rows_above = 0
        for table in self._tables(columns):
            frame = as_frame(table)
            frame.index = file_index(rows_above, len(frame))
            rows_above += len(frame)
            yield frame

    def _pieces_by_customer(self, id_column: str) -> Iterator[tuple[int, pa.Table]]:
        """The rows in pieces, each with the number of the chunk that its customers' keys deal it to."""
        chunks = math.ceil(self.data.rows / chunk_rows(len(self.columns)))
        rows_above = 0
        for table in self._tables(self.columns):
            positions = np.arange(rows_above, rows_above + len(table))
            rows_above += len(table)
            keyed = with_keys(table, id_column, positions).append_column(_POSITION, pa.array(positions))
            chunk_of_row = keyed[KEY].to_numpy() % chunks
            by_chunk = np.argsort(chunk_of_row, kind="stable")
            chunk_ends = np.cumsum(np.bincount(chunk_of_row))
            for number, rows in enumerate(np.split(by_chunk, chunk_ends[:-1])):
                if len(rows):
                    yield number, keyed.take(rows)


def _regrouped_frames(chunks: Spill, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    for number in sorted(chunks.offsets):
        table = pa.concat_tables(piece.select([*columns, KEY, _POSITION]) for piece in chunks.read(number))
        frame = as_frame(table.select([*columns, KEY]))
        frame.index = pd.Index(table[_POSITION].to_numpy(), name=FILE_POSITION)
        yield frame


def parquet_source(path: FilePath) -> ParquetSource:
    root = Path(path).expanduser()
    if not root.exists():
        raise ScorecardError(f"There is no file or folder {str(path)!r}. Check the path.")
    data = ParquetData(root)
    if not data.rows:
        raise ScorecardError(f"{str(path)!r} has no rows. Give a Parquet file, or a folder of them.")
    return ParquetSource(data)
