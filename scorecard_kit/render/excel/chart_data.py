"""The values of a native chart. They are stored in it, so that it shows wherever nothing is recalculated."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl.chart import Reference
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, NumVal, StrData, StrRef, StrVal

from scorecard_kit.render.excel.grid import Layout
from scorecard_kit.render.formats import safe_text
from scorecard_kit.report.document import Series


def reference(worksheet: Any, layout: Layout, series: Series, key: str, first: int | None = None) -> str | None:
    """To the cells of a series, or of its `first` rows. None unless they are one range of this sheet."""
    assert series.table is not None
    rows = layout.body_rows.get(series.table, [])[series.charted_rows][:first]
    if not rows or rows[-1] - rows[0] != len(rows) - 1:
        return None
    column = series.table.position(key) + 1
    return str(Reference(worksheet, min_col=column, min_row=rows[0] + 1, max_row=rows[-1] + 1))


def numbers(values: Iterable[float], cells: str | None = None, source: Any = NumDataSource) -> Any:
    """`source` is AxDataSource for the values along x."""
    values = list(values)
    points = [NumVal(idx=place, v=repr(float(value))) for place, value in enumerate(values) if math.isfinite(value)]
    data = NumData(formatCode="General", ptCount=len(values), pt=points)
    return source(numRef=NumRef(f=cells, numCache=data)) if cells else source(numLit=data)


def categories(labels: Sequence[Any], cells: str | None) -> AxDataSource:
    points = [StrVal(idx=place, v=safe_text(str(label))) for place, label in enumerate(labels) if label is not None]
    data = StrData(ptCount=len(labels), pt=points)
    return AxDataSource(strRef=StrRef(f=cells, strCache=data)) if cells else AxDataSource(strLit=data)
