"""Sentences that are made from results. Each keeps its key and values, so a pack can show it in a bank's words.

The English is in templates/wording, in a file for each part of the package. A key is the file's name, a dot, and the
name in that file.
"""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache
from importlib import resources
from typing import Any

_PLACEHOLDER = re.compile(r"\{[^{}]+\}")
_JOINED = "(joined)"
_SMALLEST_P_VALUE = 0.0001
_LONGEST_FIGURE = 24


class Text(str):
    """The English sentence, which also knows what it was made from. In a DataFrame it needs `dtype=object`."""

    key: str
    values: Mapping[str, Any]

    def __new__(cls, english: str, key: str, values: Mapping[str, Any]) -> "Text":
        text = super().__new__(cls, english)
        text.key, text.values = key, values
        return text

    def __reduce__(self) -> tuple[type["Text"], tuple[str, str, Mapping[str, Any]]]:
        return Text, (str(self), self.key, self.values)


@cache
def catalogue() -> dict[str, str]:
    """Every English pattern, by key."""
    patterns: dict[str, str] = {}
    for file in (resources.files("scorecard_kit_templates") / "wording").iterdir():
        part = file.name.removesuffix(".toml")
        patterns |= {f"{part}.{name}": text for name, text in tomllib.loads(file.read_text("utf-8")).items()}
    return patterns


def say(key: str, /, **values: Any) -> Text:
    """The sentence or phrase with this key. A value may be another `Text`."""
    return Text(_filled(catalogue()[key], values), key, values)


class _Figure(float):
    """A number that is written without an exponent."""

    def __format__(self, spec: str) -> str:
        if math.isinf(self):
            return say("findings.infinite") if self > 0 else say("findings.minus_infinite")
        text = format(float(self), spec)
        plain = format(Decimal(text), "f") if "e" in text and "," not in text else text
        return plain if len(plain) <= _LONGEST_FIGURE else text


class _TinyPValue(float):
    def __format__(self, spec: str) -> str:
        return f"<{_SMALLEST_P_VALUE}"


def _filled(pattern: str, values: Mapping[str, Any]) -> str:
    """A tiny p-value reads as it does in a table, unless the sentence holds it against a level."""
    shown = {name: _Figure(value) if isinstance(value, float) else value for name, value in values.items()}
    if not shown.keys() & {"level", "limit", "p_enter", "p_stay"}:
        shown |= {name: _TinyPValue() for name in ("p_value", "p") if shown.get(name, 1) < _SMALLEST_P_VALUE}
    return pattern.format_map(shown)


def joined(parts: Iterable[str], separator: str = " ") -> Text:
    """Several texts as one. Blank ones are left out."""
    kept = [part for part in parts if part]
    return Text(separator.join(kept), _JOINED, {"parts": kept, "separator": separator})


def sentences_of(text: str) -> Iterator[str]:
    """What `joined` put together, at any depth; or else the text itself."""
    if isinstance(text, Text) and isinstance(text.values.get("parts"), list):
        for part in text.values["parts"]:
            yield from sentences_of(part)
    else:
        yield text


def key_of(text: str) -> str:
    """Blank for text that is not ours, such as an analyst's reason."""
    return text.key if isinstance(text, Text) else ""


class Translations:
    """A bank's words for our sentences, given by their English patterns. It names the placeholders as it likes.

    Attributes:
        unknown: The patterns given that are none of ours.
    """

    def __init__(self, given: Mapping[str, str]) -> None:
        keys_by_shape: dict[str, list[str]] = {}
        for key, english in catalogue().items():
            keys_by_shape.setdefault(shape_of(english), []).append(key)
        self.unknown = [source for source in given if shape_of(source) not in keys_by_shape]
        self._patterns = {
            key: _with_our_placeholders(target, source, catalogue()[key])
            for source, target in given.items()
            for key in keys_by_shape.get(shape_of(source), ())
        }

    def apply(self, text: Any) -> Any:
        """A `Text` in the bank's words. Anything else is returned as it is."""
        if not self._patterns or not isinstance(text, Text):
            return text
        if text.key == _JOINED:
            return text.values["separator"].join(map(self.apply, text.values["parts"]))
        pattern = self._patterns.get(text.key, catalogue()[text.key])
        return _filled(pattern, {name: self.apply(value) for name, value in text.values.items()})


def shape_of(pattern: str) -> str:
    """The pattern without the names and formats of its placeholders."""
    return _PLACEHOLDER.sub("{}", pattern)


def _with_our_placeholders(target: str, source: str, english: str) -> str:
    ours = dict(zip(_PLACEHOLDER.findall(source), _PLACEHOLDER.findall(english), strict=True))
    # A pattern copied from templates/wording has its formats, which the translation may leave out.
    ours |= {re.sub(r"[:!].*", "}", theirs): own for theirs, own in ours.items()}
    return _PLACEHOLDER.sub(lambda found: ours.get(found[0], found[0]), target)
