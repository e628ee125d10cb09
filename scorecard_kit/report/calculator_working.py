"""The cells in which the Calculator works out the derived variables, one for each reading of an input and each step.

A missing value is "", which every step tests for: a spreadsheet would take an empty cell for 0. A user's text is never
part of a formula, so each text of an expression has a cell too.
"""

import datetime
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from scorecard_kit.core.expressions.tree import Operation
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import DERIVED_CODES, level_text
from scorecard_kit.export.working import BLANK, NOT_LISTED, SYMBOLS, Reading, Step, Working
from scorecard_kit.report.calculator_values import DAY_ZERO, CellValue, in_a_cell, step_results
from scorecard_kit.report.document import Cells, Formula, Styled, Table
from scorecard_kit.report.exact_formulas import exact_difference, exact_number, exactly_compared
from scorecard_kit.report.formulas import quoted
from scorecard_kit.report.lookup import Lookup
from scorecard_kit.report.template import Template

_READINGS, _STEPS, _LOOKUP = "calculator_readings", "calculator_steps", "input_lookup"
_FIRST_DAY, _LAST_DAY = 61, 2_958_465  # 1 March 1900, before which spreadsheets disagree, and the end of 9999
_DAYS_IN_400_YEARS = 146_097  # after which the calendar repeats
_KINDS = {"date": "date", "text": "label", "categorical": "label"}  # by a step's type, or an input's kind
_MOST_LISTED = 5  # in a step's description


class WorkingTables:
    def __init__(self, card: Scorecard, applicant: Mapping[str, Any], template: Template) -> None:
        self._card, self._applicant, self._template = card, applicant, template
        self._workings = {name: Working(derivation) for name, derivation in card.derivations.items()}
        readings = [(name, reading) for name, working in self._workings.items() for reading in working.readings]
        self._reading_rows = {key: row for row, key in enumerate(readings)}
        steps = [(name, step) for name, working in self._workings.items() for step in _with_texts(working.steps)]
        self._step_rows = {key: row for row, key in enumerate(steps)}
        self._results = {name: step_results(working, applicant) for name, working in self._workings.items()}

    def result(self, variable: str) -> CellValue:
        """A derived variable's value for the applicant."""
        return self._results[variable][self._workings[variable].value]

    def variable(self, name: str, lookup: Lookup) -> Formula:
        """The value of any variable of the card."""
        longest = max(["0.00000000000", *lookup.characteristic.bins.rules.texts], key=len)
        if name in self._workings:
            return Formula(partial(self._value, name), longest, result=self.result(name))
        return Formula(partial(self._typed, name), longest, result=in_a_cell(self._applicant[name]))

    def _typed(self, column: str, cells: Cells) -> str:
        cell = cells.at("value", self._card.columns.index(column), "calculator")
        return f'IF(ISBLANK({cell}),"",{cell})'

    def _value(self, variable: str, cells: Cells) -> str:
        """The variable's value, or else the name of a column that is refused."""
        columns = cells.span("raw_column", 0, len(self._reading_rows) - 1, _READINGS)
        refused_row = f"SUMPRODUCT(MAX({self._refusals(variable, cells)}*{self._span(variable, 'number', cells)}))"
        advice = f'{quoted(self._template.say("check_column"))}&" "&INDEX({columns},{refused_row})'
        return f"IF({refused_row}>0,{advice},{self._operand(variable, self._workings[variable].value, cells)})"

    def unless_refused(self, variable: str, lookup_row: Callable[[Cells], str], cells: Cells) -> str:
        return f"IF(SUMPRODUCT(--{self._refusals(variable, cells)})>0,0,{lookup_row(cells)})"

    def _refusals(self, variable: str, cells: Cells) -> str:
        return f"ISTEXT({self._span(variable, 'reading_outcome', cells)})"

    def _span(self, variable: str, key: str, cells: Cells) -> str:
        readings = self._workings[variable].readings
        first = self._reading_rows[variable, readings[0]]
        return cells.span(key, first, first + len(readings) - 1, _READINGS)

    def tables(self) -> list[Table]:
        readings, lookup_rows = self._readings()
        steps = pd.DataFrame([self._step_row(*key) for key in self._step_rows])
        table = partial(self._template.table, printed=False)
        return [
            table(_READINGS, readings, kinds={"value": "plain", "reading_outcome": "plain", "lookup_row": "integer"}),
            table(_STEPS, steps, kinds={"step_result": "plain"}, grouped=True),
            table(_LOOKUP, lookup_rows, kinds={"reading_outcome": "plain"}, grouped=True),
        ]

    def _readings(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Their rows, and those of the table in which they look their values up. Equal readings share those."""
        lookups: dict[tuple[object, ...], Lookup] = {}
        lookup_rows: list[dict[str, Any]] = []
        for _, reading in self._reading_rows:
            if (reading.column, reading.listed) not in lookups:
                lookup = lookups[reading.column, reading.listed] = Lookup(
                    reading.characteristic, len(lookup_rows), _LOOKUP
                )
                lookup_rows += [
                    {
                        "raw_column": reading.column.name,
                        "key": Styled(row.key, "label"),
                        "reading_outcome": self._outcome_of(reading, row.bin),
                    }
                    for row in lookup.rows
                ]
        rows = []
        for _, reading in self._reading_rows:
            lookup = lookups[reading.column, reading.listed]
            value = in_a_cell(self._applicant[reading.column.name])
            typed = Formula(partial(self._typed, reading.column.name), "0000-00-00", result=value)
            number = lookup.row_of(value)
            outcome, found = partial(self._outcome, reading, len(lookup_rows)), lookup_rows[number - 1]
            rows.append(
                {
                    "raw_column": reading.column.name,
                    "value": Styled(typed, _KINDS.get(reading.column.kind, "plain")),
                    "as_read": Formula(lookup.tidied_text, result=lookup.as_read(value)),
                    "reading_outcome": Formula(outcome, "Refused", result=found["reading_outcome"]),
                    "lookup_row": Formula(lookup.row_number, "000", result=number),
                }
            )
        return _numbered(rows), _numbered(lookup_rows)

    def _outcome_of(self, reading: Reading, bin_number: int | None) -> float | str:
        return self._template.say("refused") if bin_number is None else reading.characteristic.points[bin_number]

    def _outcome(self, reading: Reading, lookup_rows: int, cells: Cells) -> str:
        row, value, refused = cells.at("lookup_row"), cells.at("value"), quoted(self._template.say("refused"))
        outcome = f"IF({row}=0,{refused},INDEX({cells.span('reading_outcome', 0, lookup_rows - 1, _LOOKUP)},{row}))"
        if reading.column.kind != "date":
            return outcome
        is_a_day = f"AND({value}*1>={_FIRST_DAY},{value}*1<{_LAST_DAY + 1})"
        return f"IF(ISTEXT({value}),{outcome},IF({is_a_day},{outcome},{refused}))"

    def _step_row(self, variable: str, step: Step) -> dict[str, Any]:
        if step.constant is not None:
            result = Styled(step.constant, "label")
        else:
            formula = Formula(
                partial(self._formula, variable, step), "0000-00-00", result=self._results[variable][step]
            )
            result = Styled(formula, _KINDS.get(step.type, "plain"))
        return {"variable": variable, "step_result": result, "formula": _described(step)}

    def _operand(self, variable: str, step: Step, cells: Cells) -> str:
        if (variable, step) in self._step_rows:
            return cells.at("step_result", self._step_rows[variable, step], _STEPS)
        assert step.constant is not None
        if isinstance(step.constant, str):
            return exact_number(_serial_number(step))
        return quoted(DERIVED_CODES[step.constant]) if step.constant in DERIVED_CODES else exact_number(step.constant)

    def _formula(self, variable: str, step: Step, cells: Cells) -> str:
        if step.reading:
            return self._of_reading(variable, step.operation, step.reading, cells)
        if step.operation is Operation.NULL:
            return '""'
        operands = [self._operand(variable, operand, cells) for operand in step.operands]
        match step.operation:
            case Operation.IS_MISSING:
                return f'IF({operands[0]}="",1,0)'
            case Operation.CASE:
                return _first_that_holds([f"{test}=1" for test in operands[:-1:2]], operands[1::2], operands[-1])
            case Operation.COALESCE:
                return _first_that_holds([f'{each}<>""' for each in operands[:-1]], operands[:-1], operands[-1])
            case Operation.AND | Operation.OR:
                deciding = 0 if step.operation is Operation.AND else 1
                undecided = _unless_missing(step, operands, str(1 - deciding))
                return f"IF({_any([f'{each}={deciding}' for each in operands])},{deciding},{undecided})"
            case Operation.MONTHS_BETWEEN if self._has_early_date(variable):
                later_by_400_years = [f"({each}+{_DAYS_IN_400_YEARS})" for each in operands]
                return _unless_missing(step, operands, _of_known_values(step.operation, later_by_400_years))
        return _unless_missing(step, operands, _of_known_values(step.operation, operands))

    def _has_early_date(self, variable: str) -> bool:
        parts = (operand for step in self._workings[variable].steps for operand in step.operands)
        return any(part.type == "date" and part.constant and _serial_number(part) < _FIRST_DAY for part in parts)

    def _of_reading(self, variable: str, operation: Operation, reading: Reading, cells: Cells) -> str:
        row = self._reading_rows[variable, reading]
        outcome, value, text = (cells.at(key, row, _READINGS) for key in ("reading_outcome", "value", "as_read"))
        if operation is Operation.IS_BLANK:
            return f"IF({outcome}={BLANK},1,0)"
        if operation is Operation.HOLDS:
            return f'IF({outcome}<{BLANK},{outcome},"")'
        read = {"numeric": f"{value}*1", "date": f"INT({value})", "categorical": text}[reading.column.kind]
        return f'IF({outcome}={NOT_LISTED},{read},"")'


def _numbered(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows).assign(number=range(1, len(rows) + 1))


def _with_texts(steps: list[Step]) -> list[Step]:
    """The constants that are text, and then the steps."""
    texts = (each for step in steps for each in step.operands if each.type == "text" and each.constant is not None)
    return [*dict.fromkeys(texts), *steps]


def _serial_number(date: Step) -> int:
    return (datetime.date.fromisoformat(str(date.constant)) - DAY_ZERO).days


def _of_known_values(operation: Operation, operands: list[str]) -> str:
    first, last, listed = operands[0], operands[-1], ",".join(operands)
    match operation:
        case Operation.ADD:
            return f"IF({first}=-{last},{exact_difference(first, f'(-{last})')},({first}+{last}))"
        case Operation.SUBTRACT:
            return exact_difference(first, last)
        case Operation.MULTIPLY | Operation.DAYS_BETWEEN:
            return f"{first}{SYMBOLS[operation]}{last}"
        case Operation.DIVIDE:
            return f'IF({last}=0,"",{first}/{last})'
        case Operation.ABS:
            return f"ABS({first})"
        case Operation.LEAST:
            return f"MIN({listed})"
        case Operation.GREATEST:
            return f"MAX({listed})"
        case Operation.NOT:
            return f"1-{first}"
        case Operation.MONTHS_BETWEEN:
            later, earlier = f"MAX({listed})", f"MIN({listed})"
            months = f"12*(YEAR({later})-YEAR({earlier}))+MONTH({later})-MONTH({earlier})"
            falls_short = f"AND(DAY({later})<DAY({earlier}),{later}<EOMONTH({later},0))"
            return f"SIGN({first}-{last})*({months}-IF({falls_short},1,0))"
    return f"IF({exactly_compared(first, SYMBOLS[operation], last)},1,0)"


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"


def _unless_missing(step: Step, operands: list[str], result: str) -> str:
    """An error, such as an overflow, passes through this test, where COUNT would take it for missing."""
    tests = [f'{cell}=""' for cell, operand in zip(operands, step.operands, strict=True) if operand.constant is None]
    return f'IF({_any(tests)},"",{result})' if tests else result


def _first_that_holds(tests: list[str], results: list[str], otherwise: str) -> str:
    for test, result in zip(reversed(tests), reversed(results), strict=True):
        otherwise = f"IF({test},{result},{otherwise})"
    return otherwise


def _described(step: Step) -> str:
    """In the expressions' own notation, as in "#3: #1 / #2"."""
    return _mentioned(step) if step.constant is not None else f"#{step.number}: {_in_notation(step)}"


def _mentioned(step: Step) -> str:
    if step.constant is None:
        return f"#{step.number}"
    return f"'{step.constant}'" if isinstance(step.constant, str) else level_text(step.constant)


def _in_notation(step: Step) -> str:
    operation, operands = step.operation, [_mentioned(operand) for operand in step.operands]
    if step.reading:
        listed = [*map(level_text, step.reading.listed)]
        shown = ", ".join(listed if len(listed) <= _MOST_LISTED else [*listed[:_MOST_LISTED], "…"])
        tests = {Operation.COLUMN: "", Operation.IS_BLANK: " IS NULL", Operation.HOLDS: f" IN ({shown})"}
        return step.reading.column.name + tests[operation]
    if operation in SYMBOLS or operation in (Operation.AND, Operation.OR):
        return f" {SYMBOLS.get(operation, operation.name)} ".join(operands)
    if operation is Operation.IS_MISSING:
        return f"{operands[0]} IS NULL"
    if operation is Operation.CASE:
        branches = (f"WHEN {test} THEN {result}" for test, result in zip(operands[:-1:2], operands[1::2], strict=True))
        return f"CASE {' '.join(branches)} ELSE {operands[-1]} END"
    return f"{operation.name}({', '.join(operands)})" if operands else operation.name
