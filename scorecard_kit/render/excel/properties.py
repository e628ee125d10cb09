"""Data kept as compressed JSON in a workbook's document properties, which survive saving by Excel and LibreOffice."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

from openpyxl import Workbook

from scorecard_kit.core.storage import plain

LONGEST_PROPERTY = 250  # Excel cuts a property at 255 characters
_LARGEST_CONTENT = 200_000_000


def packed(prefix: str, content: Mapping[str, Any]) -> dict[str, str]:
    """As properties whose names are `prefix` and a number."""
    text = base64.b64encode(zlib.compress(json.dumps(content, default=plain).encode())).decode()
    return {
        f"{prefix}{number:05d}": text[start : start + LONGEST_PROPERTY]
        for number, start in enumerate(range(0, len(text), LONGEST_PROPERTY))
    }


def joined_text(book: Workbook, prefix: str) -> str:
    """The numbered properties of this prefix as one text; blank if there are none."""
    pieces = {stored.name: stored.value for stored in book.custom_doc_props if stored.name.startswith(prefix)}
    return "".join(pieces[name] for name in sorted(pieces))


def unpacked(book: Workbook, prefix: str) -> dict[str, Any] | None:
    """None unless the workbook has the whole of it, with a version."""
    try:
        compressed = base64.b64decode(joined_text(book, prefix))
        content = json.loads(zlib.decompressobj().decompress(compressed, _LARGEST_CONTENT))
    except (ValueError, zlib.error, TypeError):
        return None
    return content if isinstance(content, dict) and "version" in content else None
