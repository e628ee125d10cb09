"""A card as a SAS DATA step."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import NUMBER_PATTERN
from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard, UnseenPolicy
from scorecard_kit.core.values import number_text
from scorecard_kit.export.printing import (
    COMMON_SPACES,
    PointsStep,
    Ranking,
    heading,
    letters_to_fold,
    points_steps,
    reason_names,
    reason_rankings,
    reason_text,
    source_columns,
)
from scorecard_kit.export.sas_syntax import (
    LONGEST_NAME,
    PLAIN_NAME,
    comments,
    data_step,
    sas_name,
    session_literal,
    utf8_literal,
)

_DATA_SET = re.compile(r"(?:[A-Za-z_]\w{0,7}\.)?[A-Za-z_]\w{0,31}", flags=re.ASCII)
_SPECIAL_MISSING = re.compile(r"\.[A-Z_]")
_NUMBER = NUMBER_PATTERN.replace("|inf|infinity", "")  # SAS has no infinity
_LONGEST_TEXT = 32767  # bytes


def sas(
    card: Scorecard,
    table: str = "applications",
    *,
    out: str = "scored",
    columns: Mapping[str, str] | None = None,
    reasons: int = 0,
    cutoff: float | None = None,
    prefix: str = "",
    name: str = "Scorecard",
) -> str:
    """The card as a SAS DATA step.

    Args:
        card: The scorecard.
        table: The data set of applicants, with or without its library.
        out: The data set to write.
        columns: The column that holds a variable, where it has another name.
        reasons: Add this many reasons, as in `Scorecard.reasons`.
        cutoff: Measure reasons against the development applicants at this score.
        prefix: For the new columns' names, where the table has such columns already.
        name: The card's name, for the first comment.

    Returns:
        A step that copies `table` to `out` with `<variable>_points`, `unseen`, `score` and `pd`. A value that the
        card refuses gives a missing score.

    Examples:
        >>> table = pd.DataFrame({"variable": "age", "bin": ["< 30", ">= 30"], "points": [10, 25]})
        >>> step = sk.export.sas(sk.read_points_table(table), "risk.applications")
        >>> "else if age < 30 then age_points = 10;" in step
        True
    """
    _check_data_sets(table, out)
    sources = source_columns(card, columns)
    rankings = reason_rankings(card, reasons, cutoff)
    new = _NewColumns(
        points=_points_names(sources, prefix),
        score=f"{prefix}score",
        pd=f"{prefix}pd",
        unseen=f"{prefix}unseen",
        reasons=[prefix + reason for reason in reason_names(card, reasons)],
    )
    _check_names(list(sources.values()), [*new.points.values(), new.score, new.pd, new.unseen, *new.reasons])
    variables = [
        _Variable(characteristic, sas_name(sources[variable]), new.points[variable], new.unseen, card.unseen_policy)
        for variable, characteristic in card.characteristics.items()
    ]

    statements = list(_opening(card, table, variables, new))
    for variable in variables:
        statements += ["", *variable.statements()]
    statements += ["", *_totals(card, new), *_reasons(card, rankings, new)]
    return f"{comments(heading(card, name))}\n{data_step(out, statements)}"


def holds_words(characteristic: Characteristic) -> bool:
    """Whether its column must be text. SAS holds the codes .A to .Z among numbers."""
    bins = characteristic.bins
    return bins.kind == "categorical" or not all(map(_SPECIAL_MISSING.fullmatch, bins.rules.texts))


@dataclass(frozen=True)
class _NewColumns:
    """The names of the columns that the step adds."""

    points: dict[str, str]  # by variable
    score: str
    pd: str
    unseen: str
    reasons: list[str]


def _points_names(sources: Mapping[str, str], prefix: str) -> dict[str, str]:
    """Each is named after its variable if SAS allows that, or else after its column, or else after its position."""
    taken = {source.lower() for source in sources.values()}

    def is_usable(name: str) -> bool:
        return bool(PLAIN_NAME.fullmatch(name)) and len(name) <= LONGEST_NAME and name.lower() not in taken

    names = {}
    for position, (variable, source) in enumerate(sources.items(), start=1):
        preferred = [f"{prefix}{variable}_points", f"{prefix}{source}_points"]
        names[variable] = next(filter(is_usable, preferred), f"{prefix}variable_{position}_points")
    return names


def _check_data_sets(table: str, out: str) -> None:
    for option, data_set in (("table", table), ("out", out)):
        if not _DATA_SET.fullmatch(data_set):
            raise ScorecardError(f"{option}={data_set!r} is no SAS data set. Give a name, as in 'risk.applications'.")
    if table.lower().removeprefix("work.") == out.lower().removeprefix("work."):
        raise ScorecardError(f"out={out!r} would replace the applicants. Give another name.")


def _check_names(sources: list[str], new: list[str]) -> None:
    for name in new:
        if not PLAIN_NAME.fullmatch(name) or len(name) > LONGEST_NAME:
            raise ScorecardError(
                f"{name!r} cannot be a name in SAS. Give a shorter prefix=, of letters and underscores."
            )
    for name in sources:
        if len(name.encode()) > LONGEST_NAME or not name.isprintable() or name.lower().startswith("_sk_"):
            raise ScorecardError(
                f"{name!r} cannot be a name in SAS, which allows {LONGEST_NAME} bytes. Say what the column is called "
                "there with columns=."
            )
        if name.lower() in map(str.lower, new):
            raise ScorecardError(
                f"The card reads {name!r}, which scoring would replace. Name the new ones with prefix=."
            )
        if len({other for other in sources if other.lower() == name.lower()}) > 1:
            raise ScorecardError(
                f"{name!r} differs from another variable only by case, which SAS ignores. Say what each column is "
                "called there with columns=."
            )


def _opening(card: Scorecard, table: str, variables: list["_Variable"], new: _NewColumns) -> Iterator[str]:
    """Declare the columns, and read a row. Working columns start with _sk_, and are dropped."""
    characteristics = card.characteristics.values()
    numbers = " ".join([new.score, new.pd, new.unseen, *new.points.values()])
    levels = [level for characteristic in characteristics for level in characteristic.bins.rules.texts]
    longest_level = max((len(level.encode()) for level in levels), default=0)
    yield f"length {numbers} 8 _sk_text $ {min(1000 + 3 * longest_level, _LONGEST_TEXT)};"
    if new.reasons:
        longest_reason = max(len(reason_text(characteristic).encode()) for characteristic in characteristics)
        yield f"length {' '.join(new.reasons)} $ {longest_reason};"
    amounts = [variable.column for variable in variables if not variable.is_text]
    if amounts:
        yield "/* An error if a column of amounts holds text */"
        yield f"length {' '.join(amounts)} 8;"
    yield "/* An error if a column is absent */"
    yield f"if 0 then set {table}(keep={' '.join(variable.column for variable in variables)});"
    yield from [f"set {table};", f"format {numbers};", "drop _sk_:;", f"{new.unseen} = 0;", "_sk_blanks = 0;"]


def _totals(card: Scorecard, new: _NewColumns) -> Iterator[str]:
    scaling = card.scaling
    yield f"if _sk_blanks = {len(card.variables)} then {new.unseen} = {len(card.variables)};"
    total = " + ".join(new.points.values())
    if card.base_points:
        total += f" + {number_text(card.base_points)}"
    if scaling.decimals:
        total = f"round({total}, {number_text(10.0**-scaling.decimals)})"
    yield f"{new.score} = {total};"
    if scaling.known:
        log_odds = f"({new.score} - {number_text(scaling.offset)}) / {number_text(scaling.factor)}"
        yield f"{new.pd} = 1 / (1 + exp({log_odds}));"
    else:
        yield f"{new.pd} = .;"


def _reasons(card: Scorecard, rankings: Mapping[str, Ranking], new: _NewColumns) -> Iterator[str]:
    """A variable's rank is 1 plus the number of variables that lost more points."""
    for reason in new.reasons:
        yield f"{reason} = '';"
    for variable, ranking in rankings.items():
        points = new.points[variable]
        others_lost_more = [
            f"({new.points[other]} - {points} < {number_text(limit)})" for other, limit in ranking.beaten_below.items()
        ]
        text = session_literal(reason_text(card.characteristics[variable]))
        yield f"if not missing({new.score}) and {points} < {number_text(ranking.loses_below)} then do;"
        yield f"  _sk_rank = {' + '.join(['1', *others_lost_more])};"
        for rank, reason in enumerate(new.reasons, start=1):
            yield f"  if _sk_rank = {rank} then {reason} = {text};"
        yield "end;"


@dataclass(frozen=True)
class _Variable:
    """The statements that give one variable its points."""

    characteristic: Characteristic
    column: str
    points_column: str
    unseen_column: str
    policy: UnseenPolicy

    @property
    def is_text(self) -> bool:
        return holds_words(self.characteristic)

    @property
    def _amount(self) -> str:
        return "_sk_number" if self.is_text else self.column

    def statements(self) -> Iterator[str]:
        if self.is_text:
            yield from self._read_as_text()
            yield from self._read_as_number()
            yield from self._fold_case()
        keyword = "if"
        for step in points_steps(self.characteristic, self.policy, knows_types=True):
            if step.test in (Test.OTHERWISE, Test.ANY_NUMBER):
                yield f"else {self._assignment(step)}"
            elif condition := self._condition(step):
                yield f"{keyword} {condition} then {self._assignment(step)}"
                keyword = "else if"
            if step.test is Test.MISSING_WORD and self.characteristic.bins.kind == "numeric":
                # Stray text, or a special missing value, would sort below every cut.
                yield f"else if missing({self._amount}) then {self.points_column} = .;"

    def _read_as_text(self) -> Iterator[str]:
        """Set `_sk_text` to the value as tidy UTF-8 text."""
        column = self.column
        yield f"_sk_text = kcvt(cats({column}), getoption('encoding'), 'utf-8');"
        is_missing_number = f"vtype({column}) = 'N' and missing({column})"  # the option MISSING says how . prints
        yield f"if {is_missing_number} and prxmatch('/^[A-Z_]/', _sk_text) then _sk_text = cats('.', _sk_text);"
        yield f"else if {is_missing_number} then _sk_text = '';"
        for space in COMMON_SPACES:
            yield f"_sk_text = tranwrd(_sk_text, {utf8_literal(space)}, ' ');"
        yield "_sk_text = left(compbl(_sk_text));"

    def _read_as_number(self) -> Iterator[str]:
        """Set `_sk_number` to the number that the text spells, if any rule asks for it."""
        rules = self.characteristic.bins.rules
        if rules.is_numeric or rules.numbers or rules.typed_numbers:
            yield f"if prxmatch('/^{_NUMBER} *$/i', _sk_text) then _sk_number = input(_sk_text, best32.);"
            yield "else if lowcase(_sk_text) in ('true', 'false') then _sk_number = (lowcase(_sk_text) = 'true');"
            yield "else _sk_number = .;"

    def _fold_case(self) -> Iterator[str]:
        """TRANSLATE works on single bytes, so each letter beyond ASCII is replaced on its own."""
        ascii_letters = {}
        for letter, folded in letters_to_fold(self.characteristic).items():
            if letter.isascii():
                ascii_letters[letter] = folded
            else:
                yield f"_sk_text = tranwrd(_sk_text, {utf8_literal(letter)}, {utf8_literal(folded)});"
        if ascii_letters:
            yield f"_sk_text = translate(_sk_text, '{''.join(ascii_letters.values())}', '{''.join(ascii_letters)}');"

    def _condition(self, step: PointsStep) -> str:
        """Blank where the column's type rules the test out."""
        operand = step.operand
        amount = self._amount
        match step.test:
            case Test.MISSING:
                return "_sk_text = ''" if self.is_text else f"{amount} = ."
            case Test.TEXT if self.is_text:
                return f"_sk_text in ({', '.join(map(utf8_literal, operand))})"
            case Test.TEXT:
                return " or ".join(f"{amount} = {code}" for code in operand)
            case Test.MISSING_WORD if self.is_text:
                return f"lowcase(_sk_text) in ({', '.join(map(utf8_literal, operand))})"
            case Test.MARK:
                return " or ".join(f"index(_sk_text, {utf8_literal(sign)})" for sign in operand)
            case Test.HELD_NUMBER:
                return f"vtype({self.column}) = 'N' and {amount} in ({', '.join(map(number_text, operand))})"
            case Test.NUMBER:
                return f"{amount} in ({', '.join(map(number_text, operand))})"
            case Test.COMPARE:
                return f"{amount} {operand.operator} {number_text(operand.cut)}"
        return ""

    def _assignment(self, step: PointsStep) -> str:
        points = "." if step.points is None else number_text(step.points)
        statements = [f"{self.points_column} = {points};"]
        if step.unseen:
            statements.append(f"{self.unseen_column} = {self.unseen_column} + 1;")
        if step.test in (Test.MISSING, Test.MISSING_WORD):
            statements.append("_sk_blanks = _sk_blanks + 1;")
        return statements[0] if len(statements) == 1 else f"do; {' '.join(statements)} end;"
