"""What Python makes of the Calculator's applicant, in the form in which a cell holds it.

These are the formulas' stored results. They come from the code that scores, so no formula is worked out here.
"""

import datetime
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.expressions.evaluation import evaluate
from scorecard_kit.core.expressions.tree import Expression, Operation
from scorecard_kit.core.values import DERIVED_CODES
from scorecard_kit.export.working import Step, Working

CellValue = float | str
DAY_ZERO = datetime.date(1899, 12, 30)
_DAYS_BEFORE_1970 = (datetime.date(1970, 1, 1) - DAY_ZERO).days


def in_a_cell(value: Any) -> CellValue:
    """A missing value is blank text, and a date is the number of its day."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    if isinstance(value, datetime.date):
        return float(value.toordinal() - DAY_ZERO.toordinal())
    return float(value)


def step_results(working: Working, applicant: Mapping[str, Any]) -> dict[Step, CellValue]:
    """Of every step, and of the variable's value even if that is a constant."""
    values: dict[Step, Any] = {}
    for step in (*working.steps, working.value):
        values[step] = _evaluated(step, values, applicant)
    return {step: _of_step(step, value) for step, value in values.items()}


def _evaluated(step: Step, earlier: Mapping[Step, Any], applicant: Mapping[str, Any]) -> Any:
    if step.reading:
        column = replace(step.reading.column, date_format=None, date_order=None)  # a cell holds a date, and no text
        reading = Expression(step.operation, step.type, column=column.name, values=step.reading.listed)
        return evaluate(reading, [column], pd.DataFrame({column.name: [applicant[column.name]]}), True)[0]
    operands = tuple(_known(operand, earlier) for operand in step.operands)
    expression = Expression(step.operation, step.type, operands) if operands else _known(step, {})
    return evaluate(expression, [], pd.DataFrame(index=[0]), True)[0]


def _known(step: Step, earlier: Mapping[Step, Any]) -> Expression:
    """An earlier step stands as a constant, so that none is worked out twice."""
    if step in earlier:
        return Expression(Operation.CONSTANT, "text" if step.type == "text" else "number", values=(earlier[step],))
    return Expression(step.operation, step.type, values=() if step.constant is None else (step.constant,))


def _of_step(step: Step, value: Any) -> CellValue:
    result = in_a_cell(value)
    if isinstance(result, str):
        return result
    return result + _DAYS_BEFORE_1970 if step.type == "date" else DERIVED_CODES.get(result, result)
