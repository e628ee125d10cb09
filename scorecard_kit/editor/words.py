"""The page's sentences, from templates/editor.toml."""

import re
import tomllib
from functools import cache
from importlib import resources
from typing import Any

_LIMIT = re.compile(r"\b(max_bins|min_bin_share|min_bads|min_goods|trend)=(?:(-?\d+(?:\.\d+)?(?:e-\d+)?)|'(\w+)')?")


@cache
def words() -> dict[str, Any]:
    return tomllib.loads((resources.files("scorecard_kit_templates") / "editor.toml").read_text("utf-8"))


def word(key: str, **values: object) -> str:
    return str(words()[key]).format_map(values)


def in_page_words(message: str) -> str:
    """A message that was written for Python, with the page's buttons and fields in place of the arguments."""
    for in_python, on_page in words()["in_page_words"].items():
        message = message.replace(in_python, on_page)
    return _LIMIT.sub(_limit_in_page_words, message)


def _limit_in_page_words(match: re.Match[str]) -> str:
    name, value = match[1], match[2] or match[3] or ""
    if name == "min_bin_share" and match[2]:
        value = f"{100 * float(value):g}"
    elif name == "trend":
        value = words().get(f"trend_{value}", value)
    return word("limit_with_value", limit=word(f"limit_{name}"), value=value)
