"""One Parquet file of a table: its columns, wherever they are stored, and its rows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.values import level_text
from scorecard_kit.io.parquet_times import clock_times, int96_columns, unwrapped, utc_columns

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise ScorecardError(
            f"Cannot read {str(path)!r} as Parquet: {cause}. Restore it, or move it out of the folder."
        ) from error


class DataFile:
    """Columns go by their names without stray spaces, as in any file that we read.

    Attributes:
        types: The type of each stored column.
        partitions: The values that the file's folders give.
        ranges: A named RangeIndex, which pandas stores only as its start, stop and step.
        zones: The columns that were moved to UTC, and the zone that each is read in, if any.
    """

    def __init__(self, path: Path, partitions: dict[str, str | None]) -> None:
        # This registers pandas' types with Arrow, or a month would be read as a bare number. The stubs lack it.
        pd.io.parquet.get_engine("pyarrow")  # type: ignore[attr-defined]
        self.path = path
        self.partitions = {level_text(name): value for name, value in partitions.items()}
        with reading(path), self._open() as opened:
            self.size, self.modified = self._stamp()
            self.rows: int = opened.metadata.num_rows
            self.zones = {level_text(name): zone for name, zone in utc_columns(opened).items()}
            self._int96 = int96_columns(opened)
            schema = opened.schema_arrow
        fields = [field for field in schema if not _UNNAMED_INDEX.fullmatch(field.name)]
        names = pd.Index([level_text(field.name) for field in fields])
        if names.has_duplicates:
            raise ScorecardError(
                f"In {str(path)!r} several columns are named {names[names.duplicated()][0]!r}. Rename all but one."
            )
        self.types = {name: field.type for name, field in zip(names, fields, strict=True)}
        self._stored_names = {name: field.name for name, field in zip(names, fields, strict=True)}

        self._read_pandas_notes(schema.pandas_metadata or {})

    def _read_pandas_notes(self, notes: dict[str, Any]) -> None:
        self.pandas_types = {level_text(column["name"]): column["numpy_type"] for column in notes.get("columns", [])}
        self.index_names: list[str] = []
        self.ranges: dict[str, range] = {}
        for index in notes.get("index_columns", []):
            name = level_text(index if isinstance(index, str) else index["name"])
            self.index_names.append(name)
            if name and not isinstance(index, str) and name not in self.types:
                self.ranges[name] = range(index["start"], index["stop"], index["step"])

    @property
    def columns(self) -> list[str]:
        """A named index comes first, and the folders' columns last."""
        index = [name for name in self.index_names if name in self.types or name in self.ranges]
        return list(dict.fromkeys([*index, *self.types, *self.partitions]))

    def read(self, names: Sequence[str], rows: int) -> Iterator[tuple[int, dict[str, pa.Array]]]:
        """At most this many rows at a time: their number, and those of the columns that the file has."""
        stored = {name: self._stored_names[name] for name in names if name in self.types}
        with reading(self.path), self._open() as opened:
            if self._stamp() != (self.size, self.modified):
                raise ScorecardError(f"{str(self.path)!r} has changed since it was first read. Start again.")
            rows_above = 0
            for batch in opened.iter_batches(rows, columns=list(stored.values()) or opened.schema_arrow.names[:1]):
                columns = {}
                for name in names:
                    if name in stored:
                        columns[name] = self._as_meant(name, batch[stored[name]])
                    elif name in self.ranges:
                        numbers = self.ranges[name][rows_above : rows_above + len(batch)]
                        columns[name] = pa.array(np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64))
                    elif name in self.partitions:
                        columns[name] = pa.repeat(pa.scalar(self.partitions[name], pa.string()), len(batch))
                rows_above += len(batch)
                yield len(batch), columns

    def _as_meant(self, name: str, values: pa.Array) -> pa.Array:
        if self._stored_names[name] in self._int96:
            values = unwrapped(values)
        zone = self.zones.get(name)
        return clock_times(values, zone) if zone else values

    def _open(self) -> parquet.ParquetFile:
        return parquet.ParquetFile(
            self.path,
            buffer_size=2**16,
            pre_buffer=False,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit="us",  # nanoseconds end in 2262, and 9999-12-31 would wrap round to 1816
        )

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns
