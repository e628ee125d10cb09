"""Which format a file has, by the ending of its name, and its contents where it is packed."""

import csv
import gzip
import os
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from xml.etree.ElementTree import ParseError

import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, listing
from scorecard_kit.core.storage import FilePath

Format = Literal["text", "excel", "parquet", "feather", "statistical"]
_FORMATS: dict[Format, tuple[str, ...]] = {
    "text": ("csv", "tsv", "txt", "tab", "dat"),
    "excel": ("xlsx", "xlsm", "xls"),
    "parquet": ("parquet", "pq"),
    "feather": ("feather", "arrow", "ipc"),
    "statistical": ("sas7bdat", "xpt", "dta", "sav", "zsav"),
}
FORMAT_NAMES = "CSV, TSV, Excel, Parquet, Feather, SAS, Stata or SPSS"
_DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    EOFError,
    csv.Error,
    zlib.error,
    zipfile.BadZipFile,
    struct.error,
    ParseError,
    pa.ArrowException,
)


def check_is_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise ScorecardError(
            f"Expected the path of a file and got {type(path).__name__}. Rows that are in memory need no reading: "
            "give a DataFrame or an Arrow table to Sample, card.score or monitor as it is."
        )


@contextmanager
def opened(path: FilePath, encoding: str = "utf-8") -> Iterator[tuple[Path, Format]]:
    """The file and its format. Whatever goes wrong in reading it becomes an error that names it."""
    check_is_path(path)
    file = Path(path).expanduser()
    name = repr(str(path))
    if not file.exists():
        raise ScorecardError(f"There is no file {name}. Check the path.")
    try:
        with _unpacked(file) as table:
            kind: Format | None = "parquet" if table.is_dir() else _format(table.name)
            if kind is None:
                raise ScorecardError(
                    f"Cannot read {name}: the ending .{_ending(table.name)} is not known. Give a {FORMAT_NAMES} file."
                )
            yield table, kind
    except (ScorecardError, ScorecardWarning):
        raise
    except UnicodeError as error:
        raise ScorecardError(
            f"{name} is not {encoding} text. Give its encoding, as in encoding='cp1252', or save it as UTF-8."
        ) from error
    except _DAMAGE as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise ScorecardError(
            f"Cannot read {name}: {cause}. Check that it is one whole table, in the format that its name says."
        ) from error


def is_workbook(path: FilePath) -> bool:
    """Whether the file is one, or is an archive of one."""
    file = Path(path).expanduser()
    if file.is_file() and file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive:
            return _format(_only_table(archive, file)) == "excel"
    return _format(file.name) == "excel"


def _ending(name: str) -> str:
    return name.lower().removesuffix(".gz").rpartition(".")[2]


def _format(name: str) -> Format | None:
    return next((kind for kind, endings in _FORMATS.items() if _ending(name) in endings), None)


@contextmanager
def _unpacked(file: Path) -> Iterator[Path]:
    """The file itself, or a temporary copy of the table in it. Gzipped text is read as it is."""
    ending = file.suffix.lower()
    if file.is_file() and ending == ".zip":
        with zipfile.ZipFile(file) as archive, TemporaryDirectory() as folder:
            try:
                table = archive.extract(_only_table(archive, file), folder)
            except RuntimeError as error:  # a password, or a way of packing that zipfile lacks
                raise ScorecardError(f"Cannot unpack {file.name!r}: {error}. Unpack it first.") from error
            yield Path(table)
    elif file.is_file() and ending == ".gz" and _format(file.name) not in ("text", None):
        with TemporaryDirectory() as folder:
            with gzip.open(file) as packed, Path(folder, file.stem).open("wb") as copy:
                shutil.copyfileobj(packed, copy)
            yield Path(folder, file.stem)
    else:
        yield file


def _only_table(archive: zipfile.ZipFile, file: Path) -> str:
    # macOS adds a hidden twin of each file.
    names = [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]
    tables = [name for name in names if _format(name) and Path(name).stem.lower() != "readme"]
    if len(tables) != 1:
        raise ScorecardError(
            f"{file.name!r} holds {listing(names) or 'nothing'}, and not one table. Unpack it, and give the table."
        )
    return tables[0]
