"""Shading the figures of a model's terms by the findings on them."""

from collections.abc import Mapping

import pandas as pd

from scorecard_kit.core.findings import OPEN
from scorecard_kit.report.document import Styled


def with_breaches(rows: pd.DataFrame, findings: pd.DataFrame | None, columns: Mapping[str, str]) -> pd.DataFrame:
    """The first column names the variable, and `columns` has the figure of each check.

    If there is any breach, a last column gives each row's worst status in words.
    """
    if findings is None:
        return rows
    rows, names = rows.copy(), rows.iloc[:, 0]
    breaches = findings[findings["check"].isin(columns) & findings["variable"].isin(names)]
    for status in reversed(OPEN):  # so that the worst is written last
        found = breaches[breaches["status"] == status]
        for check, variable in zip(found["check"], found["variable"], strict=True):
            column, is_its_row = columns[check], names == variable
            cells = [
                Styled(value, shade=status) if shaded else value
                for value, shaded in zip(rows[column], is_its_row, strict=True)
            ]
            rows[column] = pd.Series(cells, rows.index, dtype=object)
            rows.loc[is_its_row, "status"] = status
    return rows
