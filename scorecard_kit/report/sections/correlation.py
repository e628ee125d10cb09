"""The Correlation sheet."""

import pandas as pd

from scorecard_kit.model.fitting import Model
from scorecard_kit.report.document import Section, Styled, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template, continued

_SHADED_FROM = (0.3, 0.5, 0.7)
_COLUMNS_ACROSS, _COLUMNS_IN_PORTRAIT = 20, 14


@section("correlation")
def correlations(template: Template, correlation: pd.DataFrame, model: Model | None = None) -> Section:
    blocks = correlation_tables(correlation, template)
    if model is not None:
        vif = model.coefficients["vif"].iloc[1:].rename_axis("variable").reset_index()
        blocks.append(template.table("vif", vif))
    return template.section("correlation", blocks, portrait=len(correlation) <= _COLUMNS_IN_PORTRAIT)


def correlation_tables(matrix: pd.DataFrame, template: Template) -> list[Table]:
    """Columns are numbered, since names would not fit, and a wide matrix is cut into blocks."""
    tables = []
    for start in range(0, len(matrix), _COLUMNS_ACROSS):
        cells = {
            str(number): [value if name == other else _shaded(value) for other, value in matrix[name].items()]
            for number, name in enumerate(matrix.columns[start : start + _COLUMNS_ACROSS], start=start + 1)
        }
        frame = pd.DataFrame({"variable": matrix.index, "number": range(1, len(matrix) + 1), **cells})
        tables.append(template.table("correlation", frame, kinds=dict.fromkeys(cells, "two"), suffix=continued(start)))
    return tables


def _shaded(value: float) -> Styled | float:
    depth = sum(abs(value) >= limit for limit in _SHADED_FROM)
    return Styled(value, shade=f"correlation {depth - 1}") if depth else value
