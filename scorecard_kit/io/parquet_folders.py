"""Which files of a folder hold its rows, and what the names of its subfolders say about them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")  # a leading zero, or more digits, marks a code
_HIVE_TRANSACTION = re.compile(r"base_\d{7,}(_v\d+)?|delta_\d{7,}_\d{7,}(_\w+)?")


def data_files(root: Path) -> list[Path]:
    """The file itself, or the files in and under a folder, in order of name."""
    if not root.is_dir():
        return [root]
    for parent in root.parents:
        _refuse_managed_table(parent)

    def stop(error: OSError) -> None:
        raise error  # by default a folder that cannot be opened is passed over, and its rows with it

    files = []
    visited = set()
    for path, subfolders, names in os.walk(root, onerror=stop, followlinks=True):
        folder = Path(path)
        if folder.resolve() in visited:
            raise ScorecardError(f"A link leads to {str(folder.resolve())!r} twice, which repeats its rows. Remove it.")
        visited.add(folder.resolve())
        _refuse_managed_table(folder)
        _refuse_unfinished_write(folder)
        subfolders[:] = [name for name in subfolders if not _is_hidden(name)]
        files += [folder / name for name in names if not _is_hidden(name)]
    return sorted(files, key=str)


def partition_values(root: Path, file: Path) -> dict[str, str | None]:
    """From subfolders such as year=2024."""
    values = {}
    for folder in file.relative_to(root).parts[:-1]:
        name, equals, value = folder.partition("=")
        if name and equals:
            values[unquote(name)] = None if value in ("", _NULL_PARTITION) else unquote(value)
    return values


def partition_type(values: Iterable[str | None]) -> pa.DataType:
    """Whole numbers if that loses no spelling, so that branch=01 is not branch=1."""
    all_whole = all(value is None or _WHOLE_NUMBER.fullmatch(value) for value in values)
    return pa.int64() if all_whole else pa.string()


def _is_hidden(name: str) -> bool:
    """Writers keep their notes under such names. The partitions of a column named _year do hold rows."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _refuse_managed_table(folder: Path) -> None:
    """These tables keep replaced and deleted rows in their Parquet files. Only their log says which rows count."""
    path = repr(str(folder))
    if os.path.isdir(folder / "_delta_log"):
        kind = "a Delta table"
        reader = f"deltalake.DeltaTable({path}).to_pandas() or spark.read.format('delta').load({path})"
    elif os.path.isdir(folder / "metadata") and any((folder / "metadata").glob("*.metadata.json*")):
        kind = "an Iceberg table"
        reader = "pyiceberg's table.scan().to_pandas() or spark.table(name)"
    elif os.path.isdir(folder / ".hoodie") or any(
        os.path.exists(folder / f".hoodie_partition_metadata{ending}") for ending in ("", ".parquet")
    ):
        kind = "a Hudi table"
        reader = "spark.read.format('hudi').load(path)"
    elif os.path.isdir(folder / "_spark_metadata"):
        kind = "the output of a Spark stream"
        reader = f"spark.read.parquet({path})"
    elif _HIVE_TRANSACTION.fullmatch(folder.name):
        kind = "part of a transactional Hive table"
        reader = "a query in Hive"
    else:
        return
    raise ScorecardError(
        f"{path} is {kind}, whose Parquet files also hold rows that were replaced, deleted or never committed. Read "
        f"the current rows with {reader}. Then give them to Sample or Sample.from_spark, or save them as plain "
        "Parquet in a folder outside the table."
    )


def _refuse_unfinished_write(folder: Path) -> None:
    if any(path.is_file() for path in (folder / "_temporary").rglob("*")):
        raise ScorecardError(
            f"{str(folder)!r} has files under '_temporary', so a job is still writing it, or failed with only some "
            "rows written. Let the job finish, or run it again. If the rows are complete, delete '_temporary'."
        )
