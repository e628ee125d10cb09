"""A digest of each sheet as it was written, by which a later run knows whether someone has changed it."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from scorecard_kit.render.excel.properties import LONGEST_PROPERTY, joined_text

CREATOR = "scorecard_kit"
_PREFIX = "scorecard_kit.stamp."
COLUMNS_PROPERTY = "scorecard_kit_columns"  # of a workbook of scored rows
_LARGEST_SINGLE = 1e38


def named_cells(book: Workbook, name: str) -> list[Sequence[Any]]:
    """The rows of cells of a named table; none if it is gone."""
    defined = book.defined_names.get(name)
    if defined is None or "#REF" in defined.attr_text:
        return []
    for sheet, cells in defined.destinations:
        if (title := sheet.replace("''", "'")) in book:
            left, top, right, bottom = range_boundaries(cells)
            return list(book[title].iter_rows(top, bottom, left, right))
    return []


def filled_cells(sheet: Any) -> list[Any]:
    """Row by row. iter_rows() would make every blank cell up to the farthest one, of which there can be billions."""
    return [cell for _, cell in sorted(sheet._cells.items()) if cell.value is not None or cell.comment]


def lasting(value: Any) -> str:
    """What is left of a value whichever program saves it again."""
    if isinstance(value, int | float):
        # Spreadsheets keep 15 digits, so the last ones change.
        clipped = min(max(float(value), -_LARGEST_SINGLE), _LARGEST_SINGLE)
        return float(np.float32(clipped + 0.0)).hex()
    if hasattr(value, "year"):
        return str(pd.Timestamp(value).date())
    # A spreadsheet takes _x000D_ for the character of that number, and _x005F_ for the underscore.
    return "".join(unescape(str(value).replace("x005F_", "")).split())


def digest(rows: Iterable[Iterable[Any]]) -> str:
    """The same in any order of the rows, since sorting a table loses nothing."""
    kept = ([lasting(value) for value in row if value is not None] for row in rows)
    lines = sorted(line for row in kept if (line := "\t".join(filter(None, row))))
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:12]


def headings_digest(headings: Iterable[str]) -> str:
    """With their places, so that a column without a heading counts too."""
    return digest([[f"{place}:{heading}" for place, heading in enumerate(headings)]])


def sheet_digests(book: Workbook, entry_columns: Mapping[str, Collection[int]]) -> dict[str, str]:
    """By sheet, leaving out the columns that are there to be typed in."""
    entries = {
        cell
        for name, places in entry_columns.items()
        for row in named_cells(book, name)
        for place, cell in enumerate(row)
        if place in places
    }
    return {
        # Each program spells a formula in its own way, so only its presence counts.
        sheet.title: digest(
            ("=" if cell.data_type == "f" else cell.value for cell in row if cell not in entries)
            for _, row in groupby(filled_cells(sheet), key=lambda cell: cell.row)
        )
        for sheet in book.worksheets
    }


def stamp_properties(book: Workbook, entry_columns: Mapping[str, Sequence[int]]) -> dict[str, str]:
    charts = {sheet.title: len(sheet._charts) for sheet in book.worksheets if sheet._charts}
    stamp = {"entry_columns": entry_columns, "sheets": sheet_digests(book, entry_columns), "charts": charts}
    # Without spaces, which a program may trim from the ends of a property.
    text = json.dumps(stamp, separators=(",", ":")).replace(" ", r"\u0020")
    pieces = wrap(text, LONGEST_PROPERTY, break_on_hyphens=False)
    return {f"{_PREFIX}{number:03d}": piece for number, piece in enumerate(pieces)}


def read_stamp(book: Workbook) -> dict[str, Any] | None:
    """None for a workbook of release 0.1.0, which has no stamp."""
    text = joined_text(book, _PREFIX)
    return json.loads(text) if text else None
