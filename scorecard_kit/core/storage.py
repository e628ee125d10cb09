"""Writing files whole, and never over the user's work; and the versioned JSON of cards and binnings."""

import hashlib
import json
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from scorecard_kit.core.counts import FIELDS, Counts
from scorecard_kit.core.errors import ScorecardError

FilePath = str | os.PathLike[str]
_LARGEST_JSON = 500_000_000  # bytes; a larger file is data, and is not loaded to find that out
_REMEDY = "Choose another name, or give overwrite=True to replace it."
_SAME_WITHOUT_WEIGHTS = {"good_rows": "goods", "bad_rows": "bads", "good_squares": "goods", "bad_squares": "bads"}


def check_destination(path: FilePath) -> Path:
    """The file to write. Cheap, so that a long run can ask before it starts."""
    destination = Path(path).expanduser().resolve()
    if destination.is_dir():
        raise ScorecardError(f"Cannot write {str(path)!r}: it is a folder. Give a file name.")
    if destination.exists() and not destination.is_file():
        raise ScorecardError(f"Cannot write {str(path)!r}: it is a device or a pipe. Give a file name.")
    if not destination.parent.is_dir():
        raise ScorecardError(f"Cannot write {str(path)!r}: its folder does not exist. Create it or choose another.")
    return destination


def check_workbook_path(path: FilePath) -> Path:
    destination = check_destination(path)
    if destination.suffix.lower() != ".xlsx":
        remedy = ", or write a report in Word with to_word" if destination.suffix.lower() == ".docx" else ""
        raise ScorecardError(f"Cannot write the workbook to {str(path)!r}. Give a name that ends in .xlsx{remedy}.")
    return destination


def check_replaceable(path: FilePath, objection: Callable[[Path], str | None], overwrite: bool) -> None:
    """Refuse to replace a read-only file, or one for which `objection` says why it is not simply our own output."""
    file = check_destination(path)
    if overwrite or not file.exists():
        return
    # The mode counts too, because an administrator has access to every file.
    if not (file.stat().st_mode & stat.S_IWUSR and os.access(file, os.W_OK)):
        raise ScorecardError(f"Will not replace {str(path)!r}: it is read-only. {_REMEDY}")
    try:
        reason = objection(file) if file.stat().st_size else None
    except OSError as error:
        reason = f"it cannot be read to see what it holds ({error.strerror or error})"
    if reason:
        raise ScorecardError(f"Will not replace {str(path)!r}: {reason}. {_REMEDY}")


def check_not_input(sources: Iterable[FilePath | None], *outputs: FilePath | None, overwrite: bool = False) -> None:
    """Refuse an output that is an input or lies in an input folder. Two outputs can never share a file."""
    inputs = [Path(source).expanduser() for source in sources if source]
    earlier: list[Path] = []
    for output in filter(None, outputs):
        path = check_destination(output)
        if any(_same_file(path, other) for other in earlier):
            raise ScorecardError(f"Writing {str(output)!r} would replace another output. Give each a name of its own.")
        earlier.append(path)
        if not overwrite:
            _check_outside_inputs(output, path, inputs)


def _check_outside_inputs(output: FilePath, resolved: Path, inputs: list[Path]) -> None:
    # A link in an input folder is read with that folder, wherever it leads. So the link's own folders count too.
    link_folder = Path(output).expanduser().parent.resolve()
    folders = [*resolved.parents, link_folder, *link_folder.parents]
    for source in inputs:
        if _same_file(resolved, source):
            raise ScorecardError(f"Writing {str(output)!r} would replace an input. {_REMEDY}")
        if any(_same_file(folder, source) for folder in folders):
            raise ScorecardError(
                f"Writing {str(output)!r} would change the input folder {str(source)!r}. Choose a place outside "
                "it, or give overwrite=True to write there."
            )


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # one of them is not there yet
        return one == other.resolve()


@contextmanager
def atomic_write(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and move it into place once it is complete."""
    destination = check_destination(path)
    temporary = destination.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if destination.exists():
            shutil.copymode(destination, temporary)
        os.replace(temporary, destination)
    except OSError as error:
        remedy = (
            "If it is open in Excel or another program, close it; otherwise choose a folder that you may write to."
            if isinstance(error, PermissionError)
            else "Free some space or choose another place."
        )
        raise ScorecardError(
            f"Cannot write {str(path)!r}: {error.strerror or error}. {remedy} Any earlier file is unchanged."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def plain(value: Any) -> Any:
    """A value in a type that JSON has: NumPy's and pandas' values as Python's, and a date as text."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set):
        return list(value)
    return str(value)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _document(kind: str, version: int, content: dict[str, Any]) -> dict[str, Any]:
    """The content under its format and version, as it will read back from the file."""
    text = json.dumps({"format": f"scorecard_kit.{kind}", "version": version, **content}, default=plain)
    document: dict[str, Any] = json.loads(text)
    return document


def checksum_of(kind: str, version: int, content: dict[str, Any]) -> str:
    """The checksum that a file saved with this content has."""
    return _checksum(_document(kind, version, content))


def check_json(path: FilePath, kind: str, overwrite: bool) -> None:
    """Only a file that is as `save_json` left it may be replaced."""

    def objection(file: Path) -> str | None:
        try:
            document = json.loads(file.read_bytes()) if file.stat().st_size < _LARGEST_JSON else None
        except ValueError:
            document = None
        if not isinstance(document, dict) or not str(document.get("format")).startswith("scorecard_kit."):
            return f"it is not a {kind} that scorecard_kit saved"
        if document.pop("checksum", None) != _checksum(document):
            return "it was changed after it was saved"
        return None

    check_replaceable(path, objection, overwrite)


def save_json(path: FilePath, kind: str, version: int, content: dict[str, Any], overwrite: bool = False) -> None:
    check_json(path, kind, overwrite)
    document = _document(kind, version, content)
    text = json.dumps({**document, "checksum": _checksum(document)}, indent=2, ensure_ascii=False, allow_nan=False)
    with atomic_write(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def load_json(path: FilePath, kind: str, version: int) -> dict[str, Any]:
    """A saved file of this kind, in any format up to `version`, whose checksum matches."""
    name = repr(str(path))
    try:
        document: dict[str, Any] = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise ScorecardError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise ScorecardError(f"{name} is not a whole JSON file ({error}). Restore it or save it again.") from error
    saved_format = document.get("format") if isinstance(document, dict) else None
    if saved_format != f"scorecard_kit.{kind}":
        raise ScorecardError(
            f"{name} is not a saved {kind}: its format is {saved_format!r}. Give a file written by save()."
        )
    if document.get("version") not in range(1, version + 1):
        raise ScorecardError(
            f"{name} has format version {document.get('version')!r}, and this scorecard_kit reads up to {version}. "
            "Upgrade scorecard_kit."
        )
    if document.pop("checksum", None) != _checksum(document):
        raise ScorecardError(
            f"{name} was changed after it was saved: its checksum does not match. "
            "Restore it, or make the change in Python and save again."
        )
    return document


def counts_to_dict(counts: Counts) -> dict[str, list[float]]:
    """Without weights, rows and squares repeat goods and bads, and are left out."""
    stored = dict(zip(FIELDS, counts.sums.tolist(), strict=True))
    if all(stored[field] == stored[same] for field, same in _SAME_WITHOUT_WEIGHTS.items()):
        return {"goods": stored["goods"], "bads": stored["bads"]}
    return stored


def counts_from_dict(stored: dict[str, list[float]]) -> Counts:
    complete = {field: stored[same] for field, same in _SAME_WITHOUT_WEIGHTS.items()} | stored
    return Counts(np.array([complete[field] for field in FIELDS], dtype=float))
