"""The comments that stand in for a recorded decision once it is taken back."""

from collections.abc import Iterator, Mapping
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.toml_statements import Keys
from scorecard_kit.editor.toml_values import key_text, on_one_line
from scorecard_kit.editor.words import word

_LONGEST_VALUE = 200  # hundreds of levels are not listed in full


def trail(before: Mapping[str, Any], changes: Changes) -> Iterator[tuple[Keys, str]]:
    """Where each decision stood in the settings, and its comment. `before` has the options of `develop`."""
    for name, why in changes.why_automatic.items():
        if places := changes.places_of(name, before["overrides"]):
            yield ("overrides", places[0]), _comment([_gist(before["overrides"][place]) for place in places], why)
    for name, why in changes.why_released.items():
        for option in ("force_in", "drop"):
            entries = before[option]
            if isinstance(entries, Mapping):
                spelt = [each for each in entries if changes.means(each, name)]
                gists = [f"{key_text(option, each)} = {on_one_line(entries[each])}" for each in spelt]
            else:
                spelt = [each for each in as_list(entries) if changes.means(each, name)]
                gists = [f"{option} = {on_one_line(spelt)}"]
            if spelt:
                yield ("selection", option), _comment(gists, why)


def _gist(override: Mapping[str, Any]) -> str:
    plain = Changes({override["variable"]: override}).edit_of(override["variable"]) or {}
    pairs = []
    for key, value in plain.items():
        try:
            text = on_one_line(value)
        except ScorecardError:  # from Python, a group may hold None
            text = repr(value)
        is_cut_short = not isinstance(value, str) and len(text) > _LONGEST_VALUE
        pairs.append(f"{key} = {text[:_LONGEST_VALUE]} ..." if is_cut_short else f"{key} = {text}")
    return ", ".join(pairs)


def _comment(gists: list[str], why: str) -> str:
    lines = [*(word("trail_was", statement=gist) for gist in gists), word("trail_why", reason=on_one_line(why))]
    return "".join(f"# {line}\n" for line in lines)
