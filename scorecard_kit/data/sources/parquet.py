"""A Parquet file or folder, streamed."""

import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import dataset, parquet

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.batch import combined
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.rows import ChunkWork, Source, Store
from scorecard_kit.data.sources.arrow import as_frame, chunk_rows, with_keys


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


@contextmanager
def _reading(file: object) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise ScorecardError(
            f"Cannot read {str(file)!r} as Parquet: {cause}. Restore it, or move it out of the folder."
        ) from error


def _plain(kind: pa.DataType) -> pa.DataType:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.string() if pa.types.is_large_string(kind) else kind


def _common_types(schemas: dict[str, pa.Schema]) -> dict[str, pa.DataType]:
    first = next(iter(schemas))
    types = {field.name: (_plain(field.type), first) for field in schemas[first]}
    for file, schema in schemas.items():
        if len(set(schema.names)) < len(schema.names):
            raise ScorecardError(f"{file!r} has several columns of one name. Rename all but one.")
        if differing := sorted(set(schema.names) ^ set(types)):
            raise ScorecardError(
                f"{file!r} and {first!r} differ in the columns {listing(differing)}. Give every file the same ones."
            )
        for field in schema:
            known, where = types[field.name]
            if known == pa.null():
                types[field.name] = _plain(field.type), file
            elif _plain(field.type) not in (known, pa.null()):
                raise ScorecardError(
                    f"In {file!r} the column {field.name!r} is {field.type}, and in {where!r} it is {known}. Save "
                    "both with one type."
                )
    return {name: kind for name, (kind, _) in types.items() if not name.startswith("__index_level_")}


def parquet_source(path: FilePath) -> TableSource:
    """The files in order of name, with folders such as year=2024 as columns."""
    root = Path(path).expanduser().resolve()
    if not root.exists():
        raise ScorecardError(f"There is no file or folder {str(path)!r}. Check the path.")
    with _reading(root):
        found = dataset.dataset(root, partitioning="hive" if root.is_dir() else None)
    folders = {
        part.path: dataset.get_partition_keys(part.partition_expression)
        for part in sorted(found.get_fragments(), key=lambda part: part.path)
    }
    schemas, stamps, rows = {}, {}, 0
    for file in folders:
        with _reading(file), parquet.ParquetFile(file) as opened:
            schemas[file], stamps[file], rows = opened.schema_arrow, _stamp(file), rows + opened.metadata.num_rows
    if not rows:
        raise ScorecardError(f"{str(path)!r} has no rows. Give a Parquet file, or a folder of them.")
    in_files = _common_types(schemas)
    types = in_files | {
        name: found.schema.field(name).type for keys in folders.values() for name in keys if name not in in_files
    }
    size = chunk_rows(len(types))

    def pieces(columns: Sequence[str]) -> Iterator[pa.Table]:
        for file, keys in folders.items():
            with (
                _reading(file),
                parquet.ParquetFile(
                    file, buffer_size=2**16, pre_buffer=False, page_checksum_verification=True
                ) as opened,
            ):
                if _stamp(file) != stamps[file]:
                    raise ScorecardError(f"{file!r} has changed since the sample was declared. Declare it again.")
                for batch in opened.iter_batches(
                    size, columns=[name for name in columns if name in in_files] or list(in_files)[:1]
                ):
                    parts = [
                        batch[name].cast(types[name])
                        if name in in_files
                        else pa.repeat(pa.scalar(keys.get(name), types[name]), len(batch))
                        for name in columns
                    ]
                    yield pa.table(parts, names=list(columns))

    def tables(columns: Sequence[str]) -> Iterator[pa.Table]:
        """Of equal size, however the files and their row groups are cut."""
        waiting: list[pa.Table] = []
        for piece in pieces(columns):
            waiting.append(piece)
            if sum(map(len, waiting)) >= size:
                joined = pa.concat_tables(waiting)
                yield joined[:size]
                waiting = [joined[size:]]
        if sum(map(len, waiting)):
            yield pa.concat_tables(waiting)

    return TableSource(list(types), "Parquet", rows, tables)


def _stamp(file: str) -> tuple[int, int]:
    status = Path(file).stat()
    return status.st_size, status.st_mtime_ns
