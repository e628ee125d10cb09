"""A Parquet file or folder as one table, whole or in pieces. Every route reads Parquet through this."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.io.arrow_frames import as_frame, as_text, holds_text, is_bytes
from scorecard_kit.io.parquet_file import DataFile, reading
from scorecard_kit.io.parquet_folders import data_files, partition_type, partition_values
from scorecard_kit.io.parquet_times import zone_of_midnights

_ROWS_AT_A_TIME = 2**17
_RANDOM_NAME = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")  # a UUID, as from Spark or Arrow
_NULLABLE_IN_PANDAS = re.compile(r"U?Int\d+|Float\d+|boolean")


def parquet_frame(path: Path) -> pd.DataFrame:
    """Every row. Categories and nullable columns that pandas wrote come back as such."""
    data = ParquetData(path)
    types = {name: data.category_type(name) or kind for name, kind in data.types.items()}
    pieces = list(data.pieces(types, _ROWS_AT_A_TIME))
    frame = as_frame(pa.concat_tables(pieces) if pieces else pa.schema(types).empty_table())
    for name in types:
        written = {file.pandas_types.get(name, "") if name in file.types else "" for file in data.files}
        if len(written) == 1 and _NULLABLE_IN_PANDAS.fullmatch(dtype := written.pop()):
            frame[name] = frame[name].astype(pd.api.types.pandas_dtype(dtype))
    return frame


def parquet_tables(path: Path, rows: int) -> Iterator[pa.Table]:
    """Every column, in tables of at most this many rows that share one schema."""
    data = ParquetData(path)
    for joined in data.tables(list(data.types), rows):
        table = joined.combine_chunks()  # after an empty chunk, pyarrow's CSV writer repeats rows
        for position, field in enumerate(table.schema):
            if getattr(field.type, "extension_name", "") == "pandas.period":  # or 2024-01 is copied out as 648
                periods = table[position].to_pandas().astype("string")
                table = table.set_column(position, field.name, pa.array(periods, pa.string()))
        yield table


class ParquetData:
    """The files in order of name, with one type for each column. Folders such as year=2024 are columns."""

    def __init__(self, path: Path) -> None:
        root = path.resolve()
        with reading(root):
            files = [DataFile(file, partition_values(root, file)) for file in data_files(root)]
        if not files:
            raise ScorecardError(f"{str(path)!r} has no rows. Give a Parquet file, or a folder of them.")
        self.files = [file for file in files if file.rows] or files[:1]
        self.rows = sum(file.rows for file in self.files)

        # A frame that was written in parts leaves its whole range in each, and nothing says which row had which number.
        if any(len(numbers) != file.rows for file in self.files for numbers in file.ranges.values()):
            for file in self.files:
                file.ranges = {}

        _check_no_column_is_lost(self.files)
        self.types: dict[str, pa.DataType] = {}
        for name in dict.fromkeys(name for file in self.files for name in file.columns):
            self._find_zone(name)
            self.types[name] = self._common_type(name)

    def tables(self, columns: Sequence[str], rows: int) -> Iterator[pa.Table]:
        """Of equal size, however the files and their row groups are cut."""
        waiting: list[pa.Table] = []
        waiting_rows = 0
        for piece in self.pieces({name: self.types[name] for name in columns}, rows):
            waiting.append(piece)
            waiting_rows += len(piece)
            if waiting_rows >= rows:
                joined = pa.concat_tables(waiting)
                yield joined[:rows]
                waiting = [joined[rows:]]
                waiting_rows -= rows
        if waiting_rows:
            yield pa.concat_tables(waiting)

    def pieces(self, types: dict[str, pa.DataType], rows: int) -> Iterator[pa.Table]:
        """These columns as these types, in at most this many rows of one file."""
        for file in self.files:
            for count, in_file in file.read(list(types), rows):
                columns = [
                    _converted(in_file[name], kind, name, file) if name in in_file else pa.nulls(count, kind)
                    for name, kind in types.items()
                ]
                yield pa.table(columns, names=list(types))

    def category_type(self, name: str) -> pa.DataType | None:
        """Where every file holds the column as categories of text."""
        stored = [file.types.get(name, pa.null()) for file in self.files]
        if all(pa.types.is_dictionary(kind) and _plain(kind) == pa.string() for kind in stored):
            return pa.dictionary(pa.int32(), pa.string(), stored[0].ordered)
        return None

    def _find_zone(self, name: str) -> None:
        """For the files that moved this column to UTC without saying from where."""
        unknown = [file for file in self.files if name in file.zones and file.zones[name] is None]
        if unknown:
            zone = zone_of_midnights(_values(unknown, name))
            for file in unknown:
                file.zones[name] = zone

    def _common_type(self, name: str) -> pa.DataType:
        first_file_by_type = self._first_file_by_type(name)
        if not first_file_by_type:
            in_folders = [file.partitions[name] for file in self.files if name in file.partitions]
            return partition_type(in_folders) if in_folders else pa.null()

        (first_kind, first_file), *others = first_file_by_type.items()
        common = first_kind
        for kind, file in others:
            try:
                both = [pa.schema({name: common}), pa.schema({name: kind})]
                common = pa.unify_schemas(both, promote_options="permissive").field(name).type
            except pa.ArrowException as error:
                raise ScorecardError(
                    f"In {str(file.path)!r} the column {name!r} is {kind}, and in {str(first_file.path)!r} it is "
                    f"{first_kind}. Save both with one type."
                ) from error
        return pa.float64() if others and pa.types.is_floating(common) else common

    def _first_file_by_type(self, name: str) -> dict[pa.DataType, DataFile]:
        """Each type that the column is read as, with the first file that has it so."""
        with_bytes = [file for file in self.files if is_bytes(_plain(file.types.get(name, pa.null())))]
        bytes_are_text = all(holds_text(name, values) for values in _values(with_bytes, name))
        first_files: dict[pa.DataType, DataFile] = {}
        for file in self.files:
            kind = pa.int64() if name in file.ranges else _plain(file.types.get(name, pa.null()))
            if file.zones.get(name):
                kind = pa.timestamp(kind.unit)
            elif is_bytes(kind) and bytes_are_text:
                kind = pa.string()
            if kind != pa.null():
                first_files.setdefault(kind, file)
        return first_files


def _check_no_column_is_lost(files: Sequence[DataFile]) -> None:
    """A column that was added is missing in the earlier rows. One that goes away is a rename or a broken feed."""
    # Names and times can each mislead, as after a backfill or a copy, so a loss in either order counts.
    by_name = sorted(files, key=lambda file: (_natural_order(file), file.modified, -len(file.columns)))
    _check_no_loss_along(by_name, "name")
    _check_no_loss_along(sorted(by_name, key=lambda file: file.modified), "the time of writing")


def _check_no_loss_along(files: Sequence[DataFile], order: str) -> None:
    for earlier, later in pairwise(files):
        if lost := set(earlier.columns) - set(later.columns):
            raise ScorecardError(
                f"{str(later.path)!r} lacks the column {min(lost)!r}, which {str(earlier.path)!r} has, and comes after "
                f"it by {order}. Later files may add columns, but not drop or rename them. Write that file again with "
                "the column, even if it is empty."
            )


def _natural_order(file: DataFile) -> list[str | int]:
    """month=9 comes before month=10. A random file name says nothing, so only its folder counts."""
    path = file.path.parent if _RANDOM_NAME.search(file.path.name) else file.path
    texts_and_numbers = re.split(r"([0-9]+)", str(path))  # they alternate
    return [int(text) if position % 2 else text for position, text in enumerate(texts_and_numbers)]


def _values(files: Sequence[DataFile], name: str) -> Iterator[pa.Array]:
    for file in files:
        for _, columns in file.read([name], _ROWS_AT_A_TIME):
            yield columns[name]


def _plain(kind: pa.DataType) -> pa.DataType:
    """The type of the values, however they are laid out in memory."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return pa.string()
    return pa.binary() if pa.types.is_binary_view(kind) else kind


def _converted(values: pa.Array, kind: pa.DataType, name: str, file: DataFile) -> pa.Array:
    if values.type == kind:
        return values
    try:
        if kind == pa.string() and is_bytes(_plain(values.type)):
            values = as_text(values)
        elif kind == pa.float64() and (values.type == pa.float32() or pa.types.is_decimal(values.type)):
            values = values.cast(pa.string())  # widened directly, 0.7 would become 0.699999988 and fall below a cut
        return values.cast(kind)
    except pa.ArrowException as error:
        raise ScorecardError(
            f"In {str(file.path)!r} the column {name!r} is {values.type}, and does not fit the {kind} of the other "
            f"files: {str(error).rstrip('.')}. Save them all with one type."
        ) from error
