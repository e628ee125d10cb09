"""Sentences that are made from results. Each keeps its key and values, so a pack can show it in a bank's words.

The English is in templates/wording, in a file for each part of the package. A key is the file's name, a dot, and the
name in that file.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any

_PLACEHOLDER = re.compile(r"\{[^{}]+\}")
_JOINED = "(joined)"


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
    return Text(catalogue()[key].format_map(values), key, values)


def joined(parts: Iterable[str], separator: str = " ") -> Text:
    """Several texts as one. Blank ones are left out."""
    kept = [part for part in parts if part]
    return Text(separator.join(kept), _JOINED, {"parts": kept, "separator": separator})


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
        return pattern.format_map({name: self.apply(value) for name, value in text.values.items()})


def shape_of(pattern: str) -> str:
    """The pattern without the names and formats of its placeholders."""
    return _PLACEHOLDER.sub("{}", pattern)


def _with_our_placeholders(target: str, source: str, english: str) -> str:
    ours = dict(zip(_PLACEHOLDER.findall(source), _PLACEHOLDER.findall(english), strict=True))
    # A pattern copied from templates/wording has its formats, which the translation may leave out.
    ours |= {re.sub(r"[:!].*", "}", theirs): own for theirs, own in ours.items()}
    return _PLACEHOLDER.sub(lambda found: ours.get(found[0], found[0]), target)
