"""The Correlation sheet."""

import numpy as np
import pandas as pd

from scorecard_kit.model.fitting import Model
from scorecard_kit.report.breached_terms import with_breaches
from scorecard_kit.report.document import Answer, Section, Styled, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template, continued

_SHADED_FROM = (0.3, 0.5, 0.7)
_COLUMNS_ACROSS = 20


@section("correlation")
def correlations(
    template: Template, correlation: pd.DataFrame, model: Model | None = None, findings: pd.DataFrame | None = None
) -> Section:
    blocks = [_closest_pair(correlation, template), *correlation_tables(correlation, template)]
    if model is not None:
        vif = model.coefficients["vif"].iloc[1:].rename_axis("variable").reset_index()
        blocks.append(template.table("vif", with_breaches(vif, findings, {"vif": "vif"})))
    return template.section("correlation", blocks, portrait=True, frozen_columns=1)


def _closest_pair(matrix: pd.DataFrame, template: Template) -> Answer | None:
    sizes = np.triu(np.nan_to_num(matrix.abs().to_numpy()), 1)
    if not sizes.any():
        return None
    row, column = np.unravel_index(sizes.argmax(), sizes.shape)
    pair = {"first": matrix.index[row], "second": matrix.columns[column]}
    return Answer(template.say("closest_pair", correlation=matrix.to_numpy()[row, column], **pair))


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
