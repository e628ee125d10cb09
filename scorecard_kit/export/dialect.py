"""Standard SQL for names, literals, and reading a column as Python does."""

import re
from collections.abc import Callable, Mapping, Sequence

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import NUMBER_PATTERN
from scorecard_kit.core.values import number_text

PLAIN_NUMBER = (
    "^" + NUMBER_PATTERN.replace("(?:", "(").replace(r"\.", "[.]") + "$"
)  # as every engine's expressions read it
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_LONGEST_LIST, _LITERALS_IN_A_LINE = 1000, 10  # Oracle limits the length of both


def number(value: float) -> str:
    text = number_text(value)
    # Without an exponent, a long one would pass through a decimal type and could move.
    return text if len(text) < 12 else double(value)


def double(value: float) -> str:
    text = number_text(value)
    return text if "e" in text else f"{text}e0"


def among(expression: str, literals: Sequence[str]) -> str:
    if len(literals) == 1:
        return f"{expression} = {literals[0]}"
    lists = (literals[first : first + _LONGEST_LIST] for first in range(0, len(literals), _LONGEST_LIST))
    return " OR ".join(f"{expression} IN ({_in_lines(part)})" for part in lists)


def _in_lines(literals: Sequence[str]) -> str:
    starts = range(0, len(literals), _LITERALS_IN_A_LINE)
    return ",\n    ".join(", ".join(literals[first : first + _LITERALS_IN_A_LINE]) for first in starts)


class Dialect:
    """Standard SQL, from which each engine departs."""

    name = ""
    text_type, double_type = "VARCHAR", "DOUBLE"
    longest_name = 255  # in bytes
    forbidden_in_names = r"\x00"
    capitalises_names = False  # whether a name without quotes is stored in capitals
    heeds_case_of_names = False
    table_alias = " AS "
    lateral = False  # whether a subquery is joined to each row
    first_name_wins = False  # of two columns of one name in a subquery
    star_without = ""  # the word after * that leaves columns out
    knows_types = False  # whether a query can ask if a value is held as a number
    has_nan = True
    truths: tuple[tuple[str, int], ...] = (("'true'", 1), ("'false'", 0))  # a flag as text
    fence = ""  # ends a subquery whose expressions the planner must not copy into each of their uses
    space_pattern = r"[\s\p{Z}\x0b\x1c-\x1f\x85]+"
    replaces_all = ""  # a last argument that REGEXP_REPLACE needs

    def is_valid_name(self, name: str) -> bool:
        return 0 < len(name.encode()) <= self.longest_name and not re.search(rf"\n|{self.forbidden_in_names}", name)

    def stored_name(self, name: str) -> str:
        """The name of a column or table that was made without quotes."""
        return name.upper() if self.capitalises_names and _PLAIN_NAME.fullmatch(name) else name

    def quoted(self, name: str) -> str:
        from sqlglot import exp

        return exp.to_identifier(name, quoted=True).sql(self.name)

    def literal(self, text: str) -> str:
        from sqlglot import exp

        if "\0" in text:
            raise ScorecardError(
                f"The level {text!r} has a NUL character, which SQL cannot hold. Clean the data, and develop again."
            )
        return exp.Literal.string(text).sql(self.name)

    def as_text(self, column: str) -> str:
        """Under a collation that tells all characters apart."""
        return f"CAST({column} AS {self.text_type})"

    def as_double(self, expression: str) -> str:
        return f"CAST({expression} AS {self.double_type})"

    def tidy(self, text: str) -> str:
        """Trimmed, with each run of spaces as one, and NULL if nothing is left."""
        return f"NULLIF(TRIM(REGEXP_REPLACE({text}, {self.literal(self.space_pattern)}, ' '{self.replaces_all})), '')"

    def folded(self, level: str, letters: Mapping[str, str]) -> str:
        single = {letter: small for letter, small in letters.items() if len(small) == 1}
        level = self._replaced(level, {letter: small for letter, small in letters.items() if letter not in single})
        return self._translated(level, single, self.literal)

    def _replaced(self, level: str, letters: Mapping[str, str]) -> str:
        for letter, small in letters.items():
            level = f"REPLACE({level}, {self.level_literal(letter)}, {self.level_literal(small)})"
        return level

    @staticmethod
    def _translated(level: str, letters: Mapping[str, str], literal: Callable[[str], str]) -> str:
        if not letters:
            return level
        return f"TRANSLATE({level}, {literal(''.join(letters))}, {literal(''.join(letters.values()))})"

    def level_literal(self, text: str) -> str:
        """What the result of `tidy` is compared with."""
        return self.literal(text)

    def is_level(self, level: str, texts: Sequence[str], letters: Mapping[str, str], case_sensitive: bool) -> list[str]:
        """Tests of which one holds if the level, as `folded` with these letters, is among `texts`."""
        return [among(level, list(map(self.level_literal, texts)))]

    def contains(self, level: str, sign: str) -> str:
        return f"REPLACE({level}, {self.level_literal(sign)}, ' ') <> {level}"

    def amount(self, column: str, precise: bool) -> str:
        """A column of numbers, with NaN as NULL. If `precise`, a single-precision 0.7 must come out as 0.7."""
        value = self.as_double(f"CAST({column} AS {self.text_type})" if precise else column)
        return f"NULLIF({value}, {self.as_double(self.literal('NaN'))})"

    def limit(self, value: float) -> str:
        """A cut or a code, to compare an amount with."""
        return number(value)

    def is_no_amount(self, value: str) -> str:
        """For an engine that would compare stray text with a number in silence."""
        return ""

    def number_in(self, column: str) -> str:
        """A column of any type as a number, or NULL."""
        text = f"LOWER(TRIM({self.as_text(column)}))"
        truths = " ".join(f"WHEN {spelled} THEN {value}" for spelled, value in self.truths)
        return f"CASE {text} {truths} ELSE {self._spelled_number(column, text)} END"

    def _spelled_number(self, column: str, text: str) -> str:
        return f"CASE WHEN {self.matches(text, PLAIN_NUMBER)} THEN {self.as_double(text)} END"

    def matches(self, text: str, pattern: str) -> str:
        return f"REGEXP_LIKE({text}, '{pattern}')"

    def holds_number(self, column: str) -> str:
        return self.matches(f"LOWER(TYPEOF({column}))", "int|double|float|decimal")

    def rows(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        """A SELECT of these literals."""
        values = ",\n".join(f"  ({', '.join(row)})" for row in rows)
        return f"SELECT * FROM (VALUES\n{values}\n) AS applicant ({', '.join(names)})"

    @staticmethod
    def _union(names: Sequence[str], rows: Sequence[Sequence[str]], source: str = "") -> str:
        named = [f"{value} AS {name}" for value, name in zip(rows[0], names, strict=True)]
        return "\nUNION ALL ".join(f"SELECT {', '.join(row)}{source}" for row in [named, *rows[1:]])
