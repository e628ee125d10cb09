"""What differs between SQL engines: reading a column of any type as text or as a number, as Python does."""

import re
from typing import Any

from sqlglot import exp

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import NUMBER_PATTERN
from scorecard_kit.core.values import number_text
from scorecard_kit.export.rules import SPACES

_NUMBER_TYPES = "int|double|float|real|decimal|numeric|bool"


def call(name: str, *arguments: Any) -> Any:
    """A function as it is named, which sqlglot must not translate."""
    return exp.Anonymous(this=name, expressions=[exp.convert(argument) for argument in arguments])


def number(value: float) -> Any:
    text = number_text(value)
    # With an exponent it is a double; without, a long one would pass through a decimal type and could move.
    return exp.Literal(this=text if len(text) < 12 or "e" in text else f"{text}e0", is_string=False)


def text(value: str) -> Any:
    if "\0" in value:
        raise ScorecardError(
            f"The level {value!r} has a NUL character, which SQL cannot hold. Clean the data, and develop again."
        )
    first, *rest = re.split(r"(?<=\$)(?=\{)", value)  # Spark would substitute a variable for ${name}
    joined: Any = exp.Literal.string(first)
    for part in rest:
        joined = exp.DPipe(this=joined, expression=exp.Literal.string(part))
    return joined


def as_text(column: Any) -> Any:
    return exp.Cast(this=column.copy(), to=exp.DataType.build("text"))


def as_level(column: Any, dialect: str) -> Any:
    """Trimmed, with each run of spaces as one."""
    value = as_text(column)
    if dialect == "sqlite":  # it has no regular expressions
        for code in (9, 10, 13, 160):
            value = call("REPLACE", value, call("CHAR", code), " ")
        for old, new in ((" ", call("CHAR", 1, 2)), (call("CHAR", 2, 1), ""), (call("CHAR", 1, 2), " ")):
            value = call("REPLACE", value, old, new)
        return call("TRIM", value)
    escape = "\\x{{{:x}}}" if dialect == "duckdb" else "\\u{:04x}"
    spaces = re.sub("\t.*\r|\x1c.* |\u2000.*\u200a", lambda run: f"{run[0][0]}-{run[0][-1]}", SPACES, flags=re.DOTALL)
    pattern = f"[{''.join(mark if mark == '-' else escape.format(ord(mark)) for mark in spaces)}]+"
    return call("TRIM", call("REGEXP_REPLACE", value, pattern, " ", *["g"] * (dialect != "spark")))


def is_among(level: Any, texts: list[str], folded: dict[str, str], dialect: str) -> list[Any]:
    """Tests of which one holds if the level is among `texts`, once the letters in `folded` are made small.

    No engine's LOWER can be trusted beyond ASCII, and under a Turkish locale not even that far.
    """
    for letter, small in folded.items():
        if len(small) > 1:
            level = call("REPLACE", level, letter, small)
    single = {letter: small for letter, small in folded.items() if len(small) == 1}
    if not single:
        return [level.isin(*map(text, texts))]
    if dialect != "sqlite":
        return [call("TRANSLATE", level, "".join(single), "".join(single.values())).isin(*map(text, texts))]

    # SQLite has no TRANSLATE. Its LOWER knows ASCII alone, and its GLOB takes a choice of letters.
    def choice(mark: str) -> str:
        others = "".join(letter for letter, small in single.items() if small == mark and not letter.isascii())
        return f"[{mark}{others}]" if others or mark in "*?[" else mark

    lowered, plain = call("LOWER", level), [each for each in texts if each.isascii()]
    tests = [lowered.isin(*map(text, plain))] if plain else []
    return tests + [call("GLOB", text("".join(map(choice, each))), lowered) for each in texts if not each.isascii()]


def as_number(column: Any, dialect: str, flag: bool) -> Any:
    """NULL where it is no number. Through text, so that a single-precision 0.7 is 0.7."""
    double, folded = exp.DataType.build("double"), call("LOWER", call("TRIM", as_text(column)))
    case = exp.Case()
    for word, value in (("true", 1), ("false", 0)) if flag else ():
        case = case.when(folded.eq(word), exp.convert(value))
    if dialect == "sqlite":  # a cast never fails there, but text equals its cast only if it is a number
        cast = exp.Cast(this=column.copy(), to=double)
        return case.when(cast.eq(column.copy()), cast.copy())
    if dialect == "postgres":
        return case.when(
            exp.RegexpLike(this=folded, expression=exp.convert(f"^{NUMBER_PATTERN}$")),
            exp.Cast(this=as_text(column), to=double),
        )
    cast = exp.TryCast(this=as_text(column), to=double, safe=True)
    return case.else_(cast) if flag else cast


def has_number_type(column: Any, dialect: str) -> Any:
    if dialect == "sqlite":
        return call("TYPEOF", column.copy()).isin("integer", "real")
    name = as_text(call("PG_TYPEOF" if dialect == "postgres" else "TYPEOF", column.copy()))
    return exp.RegexpLike(this=call("LOWER", name), expression=exp.convert(_NUMBER_TYPES))
