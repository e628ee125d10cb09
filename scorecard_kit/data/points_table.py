"""Someone else's scorecard, from a table of points in CSV or Excel."""

import os
import re
import zipfile
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import FIELDS, Counts
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.names import Table, as_pandas
from scorecard_kit.core.numbers import parse_numbers
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text, number_text
from scorecard_kit.data.points_bins import PointsRow, read_characteristic
from scorecard_kit.io.reading import read_cells

_HEADINGS = {
    "variable": ("variable", "characteristic", "feature", "predictor", "name"),
    "bin": ("bin", "attribute", "range", "band", "value", "level"),
    "points": ("points", "point", "score"),
    "low": ("low", "lower", "from", "min"),
    "high": ("high", "upper", "to", "max"),
}
_BASE = ("base points", "basepoints", "base", "base score", "intercept", "constant")
_MOST_DECIMALS = 9
_PROPERTY_BYTES = 1_000_000


def read_points_table(
    source: FilePath | Table,
    *,
    base_score: float | None = None,
    base_odds: float | None = None,
    pdo: float | None = None,
    higher_is_safer: bool = True,
    unseen: Literal["error", "worst"] = "error",
    categorical: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
) -> Scorecard:
    """Make a card from a table with the columns variable, bin and points.

    A bin is an interval, levels separated by semicolons, "Missing", "Special <code>" or "Else". The columns `low` and
    `high` may stand for an interval. A gap or an overlap is an error.

    Args:
        source: A CSV or Excel file, or a table in memory.
        base_score: The score at the base odds. Without this and the next two, the card has no PD.
        base_odds: Goods to one bad, at the base score.
        pdo: The points that double the odds.
        higher_is_safer: False for a card on which more points mean more risk.
        unseen: For a value that the table gives no points: an "error" when scoring, or the variable's "worst".
        categorical: Variables whose bins are codes although they read as numbers.
        sheet: As in `read_table`.
        encoding: As in `read_table`.
        separator: As in `read_table`.

    Returns:
        A card that scores and exports as any other does.

    Examples:
        >>> table = pd.DataFrame({"variable": "age", "bin": ["< 30", ">= 30"], "points": [10, 25]})
        >>> card = sk.read_points_table(table)
        >>> card.score(pd.DataFrame({"age": [22, 30]}))["score"].tolist()
        [10, 25]
    """
    check_choice("unseen", unseen, ("error", "worst"))
    check_choice("higher_is_safer", higher_is_safer, (True, False))
    if isinstance(source, str | os.PathLike):
        cells = read_cells(source, sheet=sheet, encoding=encoding, separator=separator)
    else:
        table = as_pandas(source)
        cells = pd.DataFrame([table.columns, *table.to_numpy(object)])
    rows_by_variable = _rows_by_variable(cells.map(level_text))
    is_pack = isinstance(source, str | os.PathLike) and _is_a_pack(Path(source).expanduser())

    characteristics = {}
    base_rows = []
    for name, rows in rows_by_variable.items():
        if name.casefold() in _BASE:
            base_rows += rows
        else:
            characteristics[name] = read_characteristic(name, rows, name in categorical, higher_is_safer, is_pack)
    if not characteristics:
        raise ScorecardError("The points table has no variables. Give a row for each bin of each variable.")

    decimals = max(_decimals_of(row.points) for rows in rows_by_variable.values() for row in rows)
    if base_score is None and base_odds is None and pdo is None:
        scaling = Scaling(None, None, None, decimals, bool(higher_is_safer))
    else:
        scaling = Scaling.checked(base_score, base_odds, pdo, decimals, higher_is_safer)  # type: ignore[arg-type]
        scaling.warn_if_upside_down()
    no_counts = Counts(np.zeros((len(FIELDS), 0)))
    return Scorecard(characteristics, scaling, unseen, (), no_counts, float(sum(row.points for row in base_rows)))


def _is_a_pack(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as package, package.open("docProps/custom.xml") as properties:
            return b'name="scorecard_kit.' in properties.read(_PROPERTY_BYTES)
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def _decimals_of(points: float) -> int:
    decimals = -int(Decimal(number_text(points)).as_tuple().exponent)
    return min(max(decimals, 0), _MOST_DECIMALS)


def _rows_by_variable(cells: pd.DataFrame) -> dict[str, list[PointsRow]]:
    """The header may be repeated above each variable, and a variable's name may stand in its first row only."""
    rows: dict[str, list[PointsRow]] = {}
    columns: dict[str, int] = {}
    name = ""
    for number, texts in zip(cells.index + 1, cells.to_numpy().tolist(), strict=True):
        if header := _as_header(texts):
            columns = header
            continue
        by_heading = {heading: texts[position] for heading, position in columns.items()}
        if any(by_heading.values()):
            name = by_heading["variable"] or name
            points = _read_points(by_heading["points"], name, number)
            rows.setdefault(name, []).append(PointsRow(f"row {number}", _bin_label(by_heading), points))
    if not columns:
        raise ScorecardError("The points table has no header row. Name its columns variable, bin and points.")
    return rows


def _as_header(texts: list[str]) -> dict[str, int] | None:
    """The position of each heading, if this row is a header."""
    folded = [text.casefold() for text in texts]
    columns = {}
    for heading, words in _HEADINGS.items():
        if present := [word for word in words if word in folded]:
            columns[heading] = folded.index(present[0])
    has_bins = "bin" in columns or ("low" in columns and "high" in columns)
    return columns if "variable" in columns and "points" in columns and has_bins else None


def _read_points(text: str, variable: str, row_number: int) -> float:
    (points,), _ = parse_numbers([text.replace(",", ".")])
    may_mark_thousands = re.search(r",\d{3}$", text)
    if not variable or not np.isfinite(points) or may_mark_thousands:
        raise ScorecardError(
            f"Row {row_number} of the points table has {text!r} as the points of {variable!r}. Give a "
            "variable and a plain number."
        )
    return float(points)


def _bin_label(by_heading: dict[str, str]) -> str:
    if label := by_heading.get("bin"):
        return label
    low = by_heading.get("low")
    high = by_heading.get("high")
    return f"[{low or '-inf'}, {high or 'inf'})" if low or high else ""
