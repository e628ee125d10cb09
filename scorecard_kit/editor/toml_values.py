"""Keys and values as TOML, laid out as a person would type them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from scorecard_kit.core.errors import ScorecardError

_WIDTH = 100
_STEP = "    "


def key_text(*parts: object) -> str:
    """Several parts make a dotted key."""
    names = [str(part) for part in parts]
    return ".".join(name if name.isascii() and name.isidentifier() else on_one_line(name) for name in names)


def value_text(value: Any, indent: str = "") -> str:
    """A long list is wrapped, with each list that it holds on lines of its own."""
    text = on_one_line(value)
    if len(indent + text) <= _WIDTH:
        return text
    if isinstance(value, Mapping):  # TOML allows a line break only within its values
        return _braced([f"{key_text(key)} = {value_text(item, indent)}" for key, item in value.items()])
    if not isinstance(value, list):
        return text
    inner = indent + _STEP
    items = [f"{value_text(item, inner)}," for item in value]
    lines = items if any(isinstance(item, list | Mapping) for item in value) else _filled(items, _WIDTH - len(inner))
    return "[\n" + "".join(f"{inner}{line}\n" for line in lines) + f"{indent}]"


def _filled(items: Sequence[str], width: int) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + 1 + len(item) <= width:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return lines


def _braced(pairs: Sequence[str]) -> str:
    return f"{{ {', '.join(pairs)} }}" if pairs else "{}"


def on_one_line(value: Any) -> str:
    if isinstance(value, Mapping):
        return _braced([f"{key_text(key)} = {on_one_line(item)}" for key, item in value.items()])
    if isinstance(value, list):
        return f"[{', '.join(map(on_one_line, value))}]"
    if isinstance(value, float):
        return repr(value)  # the shortest digits that read back exactly
    if isinstance(value, str | int):
        # JSON's escapes are TOML's too. tomlkit has one, \e, that tomllib does not read.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    raise ScorecardError(f"A settings file cannot hold {value!r}. Give text, a number, a list or a table.")
