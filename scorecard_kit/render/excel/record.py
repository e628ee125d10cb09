"""The replay record: all that a pack was made with, kept as JSON in the workbook's document properties."""

import base64
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.exceptions import InvalidFileException

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath, plain
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.io.workbooks import check_unpacked_size
from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Sheet, Table
from scorecard_kit.report.template import Template

FORMAT_VERSION = 2
_PREFIX, _CHUNK = "scorecard_kit.replay.", 250  # Excel cuts a property at 255 characters
_LARGEST_RECORD = 200_000_000


def replay_record(results: Results, template: Template, about: About, sheets: Sequence[Sheet]) -> dict[str, Any]:
    first_with: dict[object, str] = {}
    samples = {
        name: {
            "source": first_with.setdefault(sample.history.origin, name),
            "reading": sample.history.reading,
            "declaration": sample.declaration,
            "splits": sample.history.splits,
            "streamed": sample.streamed_from is not None,
            "inference": sample.history.inference,
        }
        for name, sample in results.samples.items()
    }
    tables = [block for sheet in sheets for block in sheet.blocks if isinstance(block, Table)]
    return {
        "version": FORMAT_VERSION,
        "samples": samples,
        "fingerprints": {name: fingerprint(sample) for name, sample in results.samples.items()},
        "settings": results.settings,
        "policy": results.policy,
        "binning": results.binning.to_dict() if results.binning_supplied else None,
        "about": asdict(about),
        "template": template.changes,
        "columns": {table.name: [column.key for column in table.columns] for table in tables},
    }


def as_properties(record: dict[str, Any]) -> dict[str, str]:
    text = base64.b64encode(zlib.compress(json.dumps(record, default=plain).encode())).decode()
    return {
        f"{_PREFIX}{number:05d}": text[start : start + _CHUNK]
        for number, start in enumerate(range(0, len(text), _CHUNK))
    }


@dataclass(frozen=True)
class StoredPack:
    record: dict[str, Any]
    tables: dict[str, list[list[Any]]]  # the cells of each defined name
    texts: set[str]  # of every cell

    @property
    def is_earlier(self) -> bool:
        return bool(self.record["version"] < FORMAT_VERSION)


def read_record(book: Workbook) -> dict[str, Any] | None:
    """None unless the workbook has a whole one."""
    parts = sorted((each.name, each.value) for each in book.custom_doc_props if each.name.startswith(_PREFIX))
    try:
        packed = base64.b64decode("".join(text for _, text in parts))
        record = json.loads(zlib.decompressobj().decompress(packed, _LARGEST_RECORD))
    except (ValueError, zlib.error, TypeError):
        return None
    return record if isinstance(record, dict) and "version" in record else None


def read_pack(path: FilePath) -> StoredPack:
    name = repr(str(path))
    try:
        check_unpacked_size(Path(path).expanduser())
        book = load_workbook(Path(path).expanduser())
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, InvalidFileException) as error:
        raise ScorecardError(f"Cannot read {name} as a workbook: {error}. Give a pack that to_excel wrote.") from error
    if (record := read_record(book)) is None:
        raise ScorecardError(
            f"{name} has no whole replay record. Give a model-development pack whose document properties were not "
            "removed."
        )
    if (version := record["version"]) not in range(1, FORMAT_VERSION + 1):
        raise ScorecardError(
            f"{name} has replay version {version!r}, and this scorecard_kit reads up to {FORMAT_VERSION}. Upgrade "
            "scorecard_kit."
        )
    tables = {}
    for key, defined in book.defined_names.items():
        for sheet, cells in (
            defined.destinations if key in record["columns"] and "#REF" not in defined.attr_text else ()
        ):
            if (title := sheet.replace("''", "'")) in book:
                left, top, right, bottom = range_boundaries(cells)
                tables[key] = [list(row) for row in book[title].iter_rows(top, bottom, left, right, values_only=True)]
    texts = {value for sheet in book for row in sheet.values for value in row if isinstance(value, str)}
    return StoredPack(record, tables, texts)
