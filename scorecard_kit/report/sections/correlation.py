"""The Correlation sheet."""

import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Sheet, Styled, Table
from scorecard_kit.report.template import Template

_SHADED_FROM = (0.3, 0.5, 0.7)
_COLUMNS_ACROSS = 20


def correlation_tables(matrix: pd.DataFrame, template: Template) -> list[Table]:
    """Columns are numbered, since names would not fit, and a wide matrix is cut into blocks."""

    def shaded(value: float, diagonal: bool) -> object:
        depth = sum(abs(value) >= limit for limit in _SHADED_FROM)
        return Styled(value, f"shade {depth - 1}") if depth and not diagonal else value

    tables = []
    for start in range(0, len(matrix), _COLUMNS_ACROSS):
        cells = {
            str(number): [shaded(value, name == other) for other, value in matrix[name].items()]
            for number, name in enumerate(matrix.columns[start : start + _COLUMNS_ACROSS], start=start + 1)
        }
        frame = pd.DataFrame({"variable": matrix.index, "number": range(1, len(matrix) + 1), **cells})
        tables.append(
            template.table(
                "correlation", frame, kinds=dict.fromkeys(cells, "two"), suffix=f"_{start + 1}" * bool(start)
            )
        )
    return tables


def correlation(results: Results, about: About, template: Template) -> Sheet:
    vif = results.model.coefficients["vif"].iloc[1:].rename_axis("variable").reset_index()
    blocks = [*correlation_tables(results.correlation, template), template.table("vif", vif)]
    return template.sheet("correlation", blocks, portrait=len(vif) <= 14)
