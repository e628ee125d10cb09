"""A card as a SAS DATA step."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import NUMBER_PATTERN
from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.export.printing import (
    COMMON_SPACES,
    Outcome,
    heading,
    letters_to_fold,
    outcomes,
    reason_rankings,
    source_columns,
    wording,
)

LONGEST_NAME = 32
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SPECIAL_MISSING = re.compile(r"\.[A-Z_]")
_NUMBER = NUMBER_PATTERN.replace("|inf|infinity", "")  # SAS has no infinity


def sas_name(name: str) -> str:
    """A name that is not a plain one needs the option VALIDVARNAME=ANY."""
    return name if _NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'n"


def utf8_literal(text: str) -> str:
    """Single quotes keep & and % from the macro processor. Hexadecimal means the same in every session encoding."""
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"'{text.encode().hex().upper()}'x"


def session_literal(text: str) -> str:
    return utf8_literal(text) if text.isascii() else f"kcvt({utf8_literal(text)}, 'utf-8', getoption('encoding'))"


def holds_words(part: Characteristic) -> bool:
    """Whether its column must be text. SAS holds the codes .A to .Z among numbers."""
    return not all(map(_SPECIAL_MISSING.fullmatch, part.bins.rules.texts)) or part.bins.kind == "categorical"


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
    """A DATA step that copies `table` to `out` with `<variable>_points`, `unseen`, `score` and `pd`.

    The other arguments are those of `sql`. A refused value has a missing score.
    """
    for option, data_set in (("table", table), ("out", out)):
        if not re.fullmatch(r"(?:[A-Za-z_]\w{0,7}\.)?[A-Za-z_]\w{0,31}", data_set, flags=re.ASCII):
            raise ScorecardError(f"{option}={data_set!r} is no SAS data set. Give a name, as in 'risk.applications'.")
    if table.lower().removeprefix("work.") == out.lower().removeprefix("work."):
        raise ScorecardError(f"out={out!r} would replace the applicants. Give another name.")
    sources, rankings = source_columns(card, columns), reason_rankings(card, reasons, cutoff)
    points_of = {
        variable: _points_name(
            [prefix + variable, prefix + source], f"{prefix}variable_{place}", list(sources.values())
        )
        for place, (variable, source) in enumerate(sources.items(), start=1)
    }
    score, risk, unseen = (f"{prefix}{own}" for own in ("score", "pd", "unseen"))
    reason_names = [f"{prefix}reason_{rank}" for rank in range(1, min(reasons, len(sources)) + 1)]
    _check_names(list(sources.values()), [*points_of.values(), score, risk, unseen, *reason_names])
    variables = [
        _Variable(part, sas_name(sources[variable]), points_of[variable], unseen, card.unseen_policy)
        for variable, part in card.characteristics.items()
    ]

    numbers = " ".join([score, risk, unseen, *points_of.values()])
    longest = max(
        (len(text.encode()) for part in card.characteristics.values() for text in part.bins.rules.texts), default=0
    )
    lines = [f"length {numbers} 8 _sk_text $ {min(1000 + 3 * longest, 32767)};"]
    if reason_names:
        longest_reason = max(len(wording(part).encode()) for part in card.characteristics.values())
        lines.append(f"length {' '.join(reason_names)} $ {longest_reason};")
    if amounts := [each.column for each in variables if not holds_words(each.part)]:
        lines += ["/* An error if a column of amounts holds text */", f"length {' '.join(amounts)} 8;"]
    lines += [
        "/* An error if a column is absent */",
        f"if 0 then set {table}(keep={' '.join(each.column for each in variables)});",
    ]
    lines += [f"set {table};", f"format {numbers};", "drop _sk_:;", f"{unseen} = 0;", "_sk_blanks = 0;"]
    for each in variables:
        lines += ["", *each.statements()]
    lines += [
        "",
        f"if _sk_blanks = {len(variables)} then {unseen} = {len(variables)};",
        *_totals(card, points_of, score, risk),
    ]

    lines += [f"{reason} = '';" for reason in reason_names]
    for variable, ranking in rankings.items():
        own, text = points_of[variable], session_literal(wording(card.characteristics[variable]))
        beaten = (
            f"({points_of[other]} - {own} < {number_text(limit)})" for other, limit in ranking.beaten_below.items()
        )
        lines.append(f"if not missing({score}) and {own} < {number_text(ranking.loses_below)} then do;")
        lines.append(f"  _sk_rank = {' + '.join(['1', *beaten])};")
        lines += [f"  if _sk_rank = {rank} then {reason} = {text};" for rank, reason in enumerate(reason_names, 1)]
        lines.append("end;")
    return "\n".join([*(f"/* {line} */" for line in heading(card, name)), data_step(out, lines)])


def data_step(out: str, statements: Sequence[str]) -> str:
    return "\n".join([f"data {out};", *(textwrap.indent(_wrapped(line), "  ") for line in statements), "run;"])


def _wrapped(statement: str) -> str:
    """Broken between words and never inside quotes, since SAS may cut a long line short."""
    lines = [statement[: len(statement) - len(statement.lstrip())]]
    for word in re.findall(r"(?:'[^']*'|[^ '])+", statement):
        if len(lines[-1]) + len(word) > 110 and lines[-1].strip():
            lines.append("    ")
        lines[-1] += f" {word}" if lines[-1].strip() else word
    return "\n".join(lines)


def _points_name(stems: list[str], otherwise: str, sources: list[str]) -> str:
    for name in (f"{stem}_points" for stem in stems):
        if _NAME.fullmatch(name) and len(name) <= LONGEST_NAME and name.lower() not in map(str.lower, sources):
            return name
    return f"{otherwise}_points"


def _check_names(sources: list[str], new: list[str]) -> None:
    for name in new:
        if not _NAME.fullmatch(name) or len(name) > LONGEST_NAME:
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


def _totals(card: Scorecard, points_of: Mapping[str, str], score: str, risk: str) -> list[str]:
    scaling = card.scaling
    total = " + ".join([*points_of.values(), *([number_text(card.base_points)] if card.base_points else [])])
    if scaling.decimals:
        total = f"round({total}, {number_text(10.0**-scaling.decimals)})"
    formula = "."
    if scaling.known:
        formula = f"1 / (1 + exp(({score} - {number_text(scaling.offset)}) / {number_text(scaling.factor)}))"
    return [f"{score} = {total};", f"{risk} = {formula};"]


@dataclass(frozen=True)
class _Variable:
    part: Characteristic
    column: str
    points: str
    unseen: str
    policy: str

    def statements(self) -> Iterator[str]:
        if holds_words(self.part):
            yield from self._readings()
        opening = "if"
        for step in outcomes(self.part, self.policy, knows_types=True):
            if step.test in (Test.OTHERWISE, Test.ANY_NUMBER):
                yield f"else {self._assignment(step)}"
            elif condition := self._condition(step):
                yield f"{opening} {condition} then {self._assignment(step)}"
                opening = "else if"
            if step.test is Test.MISSING_WORD and self.part.bins.kind == "numeric":
                # Stray text, or a special missing value, would sort below every cut.
                yield f"else if missing({self._amount}) then {self.points} = .;"

    @property
    def _amount(self) -> str:
        return "_sk_number" if holds_words(self.part) else self.column

    def _readings(self) -> Iterator[str]:
        """`_sk_text` is the value as tidy UTF-8 text, and `_sk_number` the number that it is or spells."""
        column, rules = self.column, self.part.bins.rules
        yield f"_sk_text = kcvt(cats({column}), getoption('encoding'), 'utf-8');"
        is_missing_number = f"vtype({column}) = 'N' and missing({column})"  # the option MISSING says how . prints
        yield f"if {is_missing_number} and prxmatch('/^[A-Z_]/', _sk_text) then _sk_text = cats('.', _sk_text);"
        yield f"else if {is_missing_number} then _sk_text = '';"
        for space in COMMON_SPACES:
            yield f"_sk_text = tranwrd(_sk_text, {utf8_literal(space)}, ' ');"
        yield "_sk_text = left(compbl(_sk_text));"
        if rules.is_numeric or rules.numbers or rules.held_numbers:
            yield f"if prxmatch('/^{_NUMBER} *$/i', _sk_text) then _sk_number = input(_sk_text, best32.);"
            yield "else if lowcase(_sk_text) in ('true', 'false') then _sk_number = (lowcase(_sk_text) = 'true');"
            yield "else _sk_number = .;"
        letters = letters_to_fold(self.part)
        plain = {letter: small for letter, small in letters.items() if letter.isascii()}
        for letter, small in letters.items():
            if letter not in plain:
                yield f"_sk_text = tranwrd(_sk_text, {utf8_literal(letter)}, {utf8_literal(small)});"
        if plain:
            yield f"_sk_text = translate(_sk_text, '{''.join(plain.values())}', '{''.join(plain)}');"

    def _condition(self, step: Outcome) -> str:
        """Blank where the column's type rules the test out."""
        as_text, operand, amount = holds_words(self.part), step.operand, self._amount
        match step.test:
            case Test.MISSING:
                return "_sk_text = ''" if as_text else f"{amount} = ."
            case Test.TEXT if as_text:
                return f"_sk_text in ({', '.join(map(utf8_literal, operand))})"
            case Test.TEXT:
                return " or ".join(f"{amount} = {code}" for code in operand)
            case Test.MISSING_WORD if as_text:
                return f"lowcase(_sk_text) in ({', '.join(map(utf8_literal, operand))})"
            case Test.MARK:
                return " or ".join(f"index(_sk_text, {utf8_literal(sign)})" for sign in operand)
            case Test.HELD_NUMBER:
                return f"vtype({self.column}) = 'N' and {amount} in ({', '.join(map(number_text, operand))})"
            case Test.NUMBER:
                return f"{amount} in ({', '.join(map(number_text, operand))})"
            case Test.COMPARE:
                return f"{amount} {operand[0]} {number_text(operand[1])}"
        return ""

    def _assignment(self, step: Outcome) -> str:
        statements = [f"{self.points} = {'.' if step.points is None else number_text(step.points)};"]
        if step.unseen:
            statements.append(f"{self.unseen} = {self.unseen} + 1;")
        if step.test in (Test.MISSING, Test.MISSING_WORD):
            statements.append("_sk_blanks = _sk_blanks + 1;")
        return statements[0] if len(statements) == 1 else f"do; {' '.join(statements)} end;"
