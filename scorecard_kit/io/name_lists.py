"""A list of variables, as a modeller hands it over: typed, or in a text or Excel file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.io.reading import read_cells

_ENDINGS = (".txt", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_HEADINGS = ("variable", "name", "shortlist", "feature", "characteristic", "column", "predictor", "field", "var")


def listed_names(given: Any, columns: Sequence[str]) -> list[str]:
    """The names given, or those in the file given. In a table, they are the column that has the most known names."""
    items = as_list(given)
    if not (len(items) == 1 and isinstance(items[0], str | os.PathLike) and items[0] not in columns):
        return items
    if Path(items[0]).suffix.lower() not in _ENDINGS:
        return items
    known = {name.strip().casefold() for name in columns}
    cells = read_cells(items[0])
    cells = cells[~cells.iloc[:, 0].str.startswith("#")]
    hits = cells.map(lambda text: text.casefold() in known)
    if len(cells) == 1 or hits.sum(axis="columns").max() > hits.sum().max():
        return [text for text in cells.to_numpy().ravel() if text]  # names side by side
    if not hits.any(axis=None) and cells.shape[1] > 1:
        raise ScorecardError(
            f"{str(items[0])!r} names no column of the data. Give a file with one variable on each line."
        )
    column = hits.sum().idxmax()
    names = [text for text in cells[column] if text]
    first = next((place for place, text in enumerate(names) if text.casefold() in known), 0)
    # What stands above the first known name is a heading only if it reads like one, so that no misspelt name is lost.
    above = [place for place, text in enumerate(names[:first]) if any(word in text.casefold() for word in _HEADINGS)]
    return names[above[-1] + 1 :] if above else names
