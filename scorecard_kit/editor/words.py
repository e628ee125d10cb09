"""The page's sentences, from templates/editor.toml."""

import tomllib
from functools import cache
from importlib import resources


@cache
def words() -> dict[str, str]:
    return tomllib.loads((resources.files("scorecard_kit_templates") / "editor.toml").read_text("utf-8"))


def word(key: str, **values: object) -> str:
    return words()[key].format_map(values)
