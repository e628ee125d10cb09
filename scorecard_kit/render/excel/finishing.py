"""What openpyxl cannot write, added to the saved workbook: the formulas' results, and the charts' alt text."""

import datetime
import io
import math
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from lxml import etree
from openpyxl import Workbook
from openpyxl.writer.excel import ExcelWriter

from scorecard_kit.render.formats import safe_text

_SHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing}"


@dataclass(frozen=True)
class Finish:
    """Of one sheet."""

    sheet: Any
    results: Mapping[str, float | str | bool]  # by cell
    chart_descriptions: Sequence[str]


def finished(workbook: Workbook, finishes: Sequence[Finish]) -> bytes:
    """The content of the workbook's file."""
    draft = _saved_uncompressed(workbook)  # the sheets know their parts' names only once they have been saved
    results = {finish.sheet.path[1:]: finish.results for finish in finishes if finish.results}
    descriptions = {
        finish.sheet._drawing.path[1:]: finish.chart_descriptions for finish in finishes if finish.chart_descriptions
    }
    content = io.BytesIO()
    with zipfile.ZipFile(draft) as saved, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as package:
        for name in saved.namelist():
            part = saved.read(name)
            if name in results:
                part = _with_results(part, results[name])
            elif name in descriptions:
                part = _with_descriptions(part, descriptions[name])
            package.writestr(name, part)
    return content.getvalue()


def _saved_uncompressed(workbook: Workbook) -> io.BytesIO:
    """As `Workbook.save`, which would compress parts that are read back at once."""
    workbook.properties.modified = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_STORED) as package:
        ExcelWriter(workbook, package).save()
    return content


def _with_results(part: bytes, results: Mapping[str, float | str | bool]) -> bytes:
    sheet = etree.fromstring(part)
    for formula in sheet.iter(f"{_SHEET}f"):
        cell = formula.getparent()
        result, stored = results.get(cell.get("r")), cell.find(f"{_SHEET}v")
        if isinstance(result, str):
            cell.set("t", "str")
            stored.text = safe_text(result)
            if result != result.strip():
                stored.set(_SPACE, "preserve")
        elif isinstance(result, bool | np.bool_):
            cell.set("t", "b")
            stored.text = str(int(result))
        elif result is not None and math.isfinite(result):  # Excel refuses a file that holds any other number
            stored.text = repr(float(result) + 0.0)
    return bytes(etree.tostring(sheet, encoding="UTF-8"))


def _with_descriptions(part: bytes, descriptions: Sequence[str]) -> bytes:
    drawing = etree.fromstring(part)
    frames = drawing.iterfind(f".//{_DRAWING}nvGraphicFramePr/{_DRAWING}cNvPr")
    for frame, description in zip(frames, descriptions, strict=True):
        frame.set("descr", safe_text(description))
    return bytes(etree.tostring(drawing, encoding="UTF-8"))
