"""Changing values in a TOML text, while every other line stays as it is.

tomlkit changes one statement at a time. Given a whole file, it gathers the [[tables]] that stand apart, and adds a key
below the comments that introduce the next table.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from scorecard_kit.editor.toml_statements import LINE_END, Keys, Statement, comments_in, evenly_spaced, statements_of
from scorecard_kit.editor.toml_values import key_text, value_text


class TomlText:
    """No comment is lost: one whose line goes gets a line of its own."""

    def __init__(self, text: str) -> None:
        endings = Counter(LINE_END.findall(text))
        self._line_end = endings.most_common(1)[0][0] if endings else "\n"
        self._is_open_ended = bool(text) and not text.endswith(("\n", "\r"))
        self._statements = statements_of(text + self._line_end if self._is_open_ended else text)

    def __str__(self) -> str:
        text = "".join(statement.text for statement in self._statements)
        return text.removesuffix(self._line_end) if self._is_open_ended else text

    def set(self, keys: Keys, value: Any) -> None:
        if (place := self._holding(keys)) is not None:
            self._change_within(place, keys, value)
            return
        self.remove(keys)  # it may be spelled as a table with a heading, or as dotted keys
        for depth in range(len(keys) - 1, 0, -1):
            if (place := self._last_line_for(keys, keys[:depth])) is not None:
                above = self._statements[place]
                self._splice(place + 1, place + 1, _line(keys[len(above.table) :], value, _indent_of(above)))
                return
        self._add_table(len(self._statements), f"[{key_text(keys[0])}]\n{_line(keys[1:], value)}")

    def set_table(self, keys: Keys, table: Mapping[str, Any]) -> None:
        """In place of a value, with a line for each entry where TOML allows it."""
        place = self._holding(keys)
        if place is not None and self._statements[place].keys == keys:
            old = self._statements[place]
            own, indent = keys[len(old.table) :], _indent_of(old)
            lines = [_line((*own, name), value, indent) for name, value in table.items()]
            self._replace(place, "".join(lines))
        elif place is not None:
            self._change_within(place, keys, table)
        else:
            for name, value in table.items():
                self.set((*keys, name), value)

    def remove(self, keys: Keys) -> None:
        place = self._holding(keys)
        if place is not None and self._statements[place].keys != keys:
            self._change_within(place, keys, None)
            return
        places = [place for place, statement in enumerate(self._statements) if statement.is_under(keys)]
        if not places:
            return
        texts = [statement.text for statement in self._statements]
        for place in places:
            texts[place] = self._with_line_ends(_comments_lost(self._statements[place], ""))
        # A paragraph that goes takes the blank line above it along.
        first = places[0]
        below = next((text for text in texts[first:] if text), "")
        if first and not texts[first - 1].strip() and not below.strip():
            texts[first - 1] = ""
        self._statements = statements_of("".join(texts))

    def append(self, name: str, position: int, table: Mapping[str, Any]) -> None:
        """Add to the list of tables at the top of the file that has `position` of them."""
        if (place := self._holding((name,))) is not None:
            self._change_within(place, (name, position), table)
            return
        lines = [f"[[{name}]]\n", *(_line((key,), value) for key, value in table.items())]
        self._add_table(self._place_for_table(name), "".join(lines))

    def comment(self, keys: Keys, lines: str) -> None:
        """Put lines of comment above the first statement that has to do with the value at `keys`."""
        place = self._holding(keys)
        if place is None:
            place = next(place for place, statement in enumerate(self._statements) if statement.is_under(keys))
        self._splice(place, place, lines)

    def _holding(self, keys: Keys) -> int | None:
        """The statement whose value is, or has in it, the value at `keys`."""
        for place, statement in enumerate(self._statements):
            if statement.kind == "value" and keys[: len(statement.keys)] == statement.keys:
                return place
        return None

    def _change_within(self, place: int, keys: Keys, value: Any) -> None:
        """None removes the value."""
        statement = self._statements[place]
        document = tomlkit.parse(LINE_END.sub("\n", statement.text))
        _change(document, keys[len(statement.table) :], value, _indent_of(statement))
        self._replace(place, evenly_spaced(document.as_string(), statement.text))

    def _last_line_for(self, keys: Keys, table: Keys) -> int | None:
        """The statement after which a new key of this table goes: its like, its example, or the table's last."""
        places = [
            place
            for place, statement in enumerate(self._statements)
            if statement.is_under(table) and len(statement.table) <= len(table)
        ]
        if not places:
            return None
        if self._statements[places[0]].kind == "heading":
            example = re.compile(rf"\s*#\s*{re.escape(str(keys[len(table)]))}\s*=")
            for place in range(places[0] + 1, len(self._statements)):
                statement = self._statements[place]
                if re.match(r"\s*#?\s*\[", statement.text):  # the next table, even if it is off
                    break
                if example.match(statement.text):
                    return place
        return places[-1]

    def _place_for_table(self, name: str) -> int:
        """After the others of its name, or else after its example, or else at the end."""
        statements = self._statements
        others = [place for place, statement in enumerate(statements) if statement.is_under((name,))]
        examples = [place for place, each in enumerate(statements) if re.match(rf"\s*#\s*\[\[{name}\]\]", each.text)]
        if not (others or examples):
            return len(statements)
        start = end = (others or examples)[-1] + 1
        while end < len(statements) and statements[end].kind == "comment":
            end += 1
        below = next((each for each in statements[end:] if each.kind in ("heading", "value")), None)
        if below is not None and below.kind == "value":  # a heading here would take that key into its table
            return len(statements)
        introduces_next = bool(others) and end < len(statements) and statements[end].kind == "heading"
        return start if introduces_next else end

    def _add_table(self, place: int, lines: str) -> None:
        if place and self._statements[place - 1].kind != "blank":
            lines = f"\n{lines}"
        if place < len(self._statements) and self._statements[place].kind != "blank":
            lines = f"{lines}\n"
        self._splice(place, place, lines)

    def _replace(self, place: int, lines: str) -> None:
        self._splice(place, place + 1, _comments_lost(self._statements[place], lines) + lines)

    def _splice(self, start: int, stop: int, lines: str) -> None:
        texts = [statement.text for statement in self._statements]
        texts[start:stop] = [self._with_line_ends(lines)]
        self._statements = statements_of("".join(texts))

    def _with_line_ends(self, lines: str) -> str:
        return lines.replace("\n", self._line_end)


def _change(holder: Any, keys: Keys, value: Any, indent: str) -> None:
    """Within one of tomlkit's tables or lists."""
    key, deeper = keys[0], keys[1:]
    is_there = key in (range(len(holder)) if isinstance(holder, list) else holder)
    if deeper and is_there:
        inner = holder[key]
        is_dotted = not isinstance(inner, list | InlineTable)
        if is_dotted and len(deeper) == 1 and deeper[0] not in inner:  # tomlkit would not put the new key last
            entries = inner.unwrap() | {deeper[0]: value}
            _change(holder, (key,), None, indent)
            _change(holder, (key,), entries, indent)
        else:
            _change(inner, deeper, value, indent)
        return
    if value is None:
        del holder[key]
        return
    for name in reversed(deeper):
        value = {name: value}
    if is_there:
        holder[key] = tomlkit.value(value_text(value, indent))
    elif isinstance(holder, list):
        holder.append(tomlkit.value(value_text(value, indent + "    ")))
    else:
        spelled_key, item = tomlkit.key_value(f"{key_text(key)} = {value_text(value, indent)}")
        holder[spelled_key] = item


def _line(keys: Keys, value: Any, indent: str = "") -> str:
    return f"{indent}{key_text(*keys)} = {value_text(value, indent)}\n"


def _indent_of(statement: Statement) -> str:
    return statement.text[: len(statement.text) - len(statement.text.lstrip(" \t"))]


def _comments_lost(old: Statement, new: str) -> str:
    lost = Counter(comments_in(old.text)) - Counter(comments_in(new))
    return "".join(f"{_indent_of(old)}{comment}\n" for comment in lost.elements())
