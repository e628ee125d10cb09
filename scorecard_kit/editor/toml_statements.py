"""A TOML text cut into its statements, each with the keys that lead to it."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Keys = tuple[str | int, ...]  # a number is a position in a list

LINE_END = re.compile(r"\r\n|\r|\n")
# The four kinds of string, and a comment. They come first in a pattern, since no mark counts within them.
_TEXT = "|".join([r'"""(?:\\.|[^\\])*?"{3,5}', r"'''.*?'{3,5}", r'"(?:\\.|[^"\\])*"', r"'[^']*'", r"#[^\r\n]*"])
_TOKEN = re.compile(_TEXT + r"|\r\n|[\r\n\[\]{}=]", re.DOTALL)
_GAP = re.compile(_TEXT + r"|(?P<wide>(?<=[{,]) {2,}(?=[^\s#]))|(?P<tight>(?<=[^\s{])\})", re.DOTALL)


class Statement(NamedTuple):
    """One or more whole lines. `table` is that of the heading above, and `keys` starts with it."""

    text: str
    kind: Literal["blank", "comment", "heading", "value"]
    table: Keys
    keys: Keys

    def is_under(self, keys: Keys) -> bool:
        return self.kind in ("heading", "value") and self.keys[: len(keys)] == keys


def statements_of(text: str) -> list[Statement]:
    """The text must be valid TOML, and end its last line."""
    statements = []
    table: Keys = ()
    repeats: Counter[Keys] = Counter()
    for lines in _cut(text):
        start = lines.strip()
        if start.startswith("["):
            table = _table_of(start, repeats)
            statements.append(Statement(lines, "heading", table, table))
        elif start and not start.startswith("#"):
            equals = next(token for token in _TOKEN.finditer(lines) if token.group() == "=")
            statements.append(Statement(lines, "value", table, table + _names(lines[: equals.end()] + "0")))
        else:
            statements.append(Statement(lines, "comment" if start else "blank", table, table))
    return statements


def comments_in(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


def evenly_spaced(new: str, old: str) -> str:
    """Without the gaps that tomlkit leaves in an inline table. A line that `old` has too stays as it is."""
    old_lines, new_lines = set(LINE_END.split(old)), new.split("\n")

    def even(match: re.Match[str]) -> str:
        if match.lastgroup is None or new_lines[new.count("\n", 0, match.start())] in old_lines:
            return match.group()
        if match.lastgroup == "wide":
            return " "
        return " }" if " }" in old else "}"

    return _GAP.sub(even, new)


def _cut(text: str) -> Iterator[str]:
    start = depth = 0
    for token in _TOKEN.finditer(text):
        if token.group() in ("[", "{"):
            depth += 1
        elif token.group() in ("]", "}"):
            depth -= 1
        elif depth == 0 and LINE_END.fullmatch(token.group()):
            yield text[start : token.end()]
            start = token.end()


def _table_of(heading: str, repeats: Counter[Keys]) -> Keys:
    """`repeats` counts the [[headings]] so far. A heading within such a table belongs to the last of them."""
    names = _names(heading)
    table: Keys = ()
    for depth, name in enumerate(names, start=1):
        table += (name,)
        if depth == len(names) and heading.startswith("[["):
            repeats[table] += 1
        if repeats[table]:
            table += (repeats[table] - 1,)
    return table


@lru_cache(maxsize=4096)
def _names(line: str) -> tuple[str, ...]:
    """The parts of the one key in a line."""
    names = []
    value: Any = tomllib.loads(line)
    while isinstance(value, dict) and value:
        ((name, value),) = value.items()
        names.append(name)
    return tuple(names)
