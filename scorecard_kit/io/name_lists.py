"""A list of variables, as a modeller hands it over: typed, or in a text or Excel file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.core.storage import FilePath
from scorecard_kit.io.reading import read_cells

_ENDINGS = (".txt", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_HEADINGS = ("variable", "name", "shortlist", "feature", "characteristic", "column", "predictor", "field", "var")


def listed_names(given: Any, columns: Sequence[str]) -> list[str]:
    """The names given, or those in the file given."""
    items = as_list(given)
    if len(items) == 1 and _is_a_file(items[0], columns):
        return _names_in_file(items[0], columns)
    return items


def _is_a_file(item: object, columns: Sequence[str]) -> bool:
    return isinstance(item, str | os.PathLike) and item not in columns and Path(item).suffix.lower() in _ENDINGS


def _names_in_file(path: FilePath, columns: Sequence[str]) -> list[str]:
    """In a table, they are the column that has the most known names."""
    known = {name.strip().casefold() for name in columns}
    cells = read_cells(path)
    cells = cells[~cells.iloc[:, 0].str.startswith("#")]
    is_known = cells.map(lambda text: text.casefold() in known)
    are_side_by_side = len(cells) == 1 or is_known.sum(axis="columns").max() > is_known.sum().max()
    if are_side_by_side:
        return [text for text in cells.to_numpy().ravel() if text]
    if not is_known.any(axis=None) and cells.shape[1] > 1:
        raise ScorecardError(f"{str(path)!r} names no column of the data. Give a file with one variable on each line.")
    return _below_the_heading([text for text in cells[is_known.sum().idxmax()] if text], known)


def _below_the_heading(texts: list[str], known: set[str]) -> list[str]:
    """What stands above the first known name is a heading only if it reads like one, so no misspelt name is lost."""
    folded = [text.casefold() for text in texts]
    first_known = next((row for row, text in enumerate(folded) if text in known), 0)
    headings = [row for row in range(first_known) if any(word in folded[row] for word in _HEADINGS)]
    return texts[headings[-1] + 1 :] if headings else texts
