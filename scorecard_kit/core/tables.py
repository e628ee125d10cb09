"""A table's rows as plain dicts, in which each value keeps its own type."""

from typing import Any, cast

import pandas as pd

Figures = dict[str, Any]


def rows_of(table: pd.DataFrame) -> list[Figures]:
    return cast(list[Figures], table.to_dict("records"))


def rows_by_name(table: pd.DataFrame) -> dict[str, Figures]:
    """For a table that is indexed by variable or by sample."""
    return cast(dict[str, Figures], table.to_dict("index"))
