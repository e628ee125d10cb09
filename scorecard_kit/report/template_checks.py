"""The mistakes that a bank's template may hold, each named before any work starts."""

import difflib
import re
import string
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice, listing, suggestion
from scorecard_kit.core.wording import Translations, catalogue, shape_of
from scorecard_kit.options.about import GOVERNANCE, checked_text

PAPERS = ("A4", "Letter")
SHEETS_ON_REQUEST = ("committee",)  # a template may list them, and the standard one does not
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")
_COLOUR = re.compile("[0-9A-Fa-f]{6}")


def check_template(settings: dict[str, Any], standard: dict[str, Any], source: str) -> None:
    _check_sheet_list("sheets", settings["sheets"], [*standard["sheets"], *SHEETS_ON_REQUEST], source)
    for kind, sheets in settings["sheets_of"].items():
        _check_sheet_list(f"sheets_of.{kind}", sheets, standard["sheets_of"][kind], source)
    _check_sheet_names(settings["sheet"], source)
    check_choice("page.paper", settings["page"]["paper"], PAPERS)
    _check_colours(settings["colours"], source)
    for pattern in settings["translations"]:
        _check_pattern(pattern, source)
    for group in ("text", "table", "sheet", "when", "translations"):
        standard_texts = dict(_texts(standard[group], group))
        for key, text in _texts(settings[group], group):
            _check_placeholders(key, text, standard_texts[key], source)


def checked_governance(standing: object, source: str) -> dict[str, Any]:
    """The text under [governance], as plain data."""
    if not isinstance(standing, dict):
        raise ScorecardError(f"{source} has governance = {standing!r}. Give a table.")
    for key in standing:
        if key not in GOVERNANCE:
            raise ScorecardError(
                f"{source} has the key 'governance.{key}', which is not known. {suggestion(key, GOVERNANCE)}"
            )
    try:
        return checked_text(standing)
    except ScorecardError as error:
        raise ScorecardError(f"{source}, under [governance]: {error}") from error


def warn_of_unknown_patterns(translations: Translations) -> None:
    """Not an error, since a stored pack must replay even if a sentence has been reworded since."""
    by_shape = {shape_of(english): english for english in catalogue().values()}
    for pattern in translations.unknown:
        (nearest,) = difflib.get_close_matches(shape_of(pattern), by_shape, n=1, cutoff=0)
        warnings.warn(
            f"The template translates {pattern!r}, which is none of our sentences, so it changes nothing. The nearest "
            f"is {by_shape[nearest]!r}.",
            ScorecardWarning,
            stacklevel=2,
        )


def _check_sheet_list(option: str, sheets: Sequence[Any], known: Sequence[str], source: str) -> None:
    for key in sheets:
        if not isinstance(key, str) or key not in known:
            raise ScorecardError(f"{source} lists the sheet {key!r}, which is not known. {suggestion(key, known)}")
    if not sheets or len(set(sheets)) < len(sheets):
        raise ScorecardError(f"{source} has {option} = {sheets}. List at least one, and each only once.")


def _check_sheet_names(sheets: dict[str, dict[str, str]], source: str) -> None:
    names = [words["name"].casefold() for words in sheets.values()]
    for key, words in sheets.items():
        if not _SHEET_NAME.fullmatch(words["name"]) or names.count(words["name"].casefold()) > 1:
            raise ScorecardError(
                f"{source} has sheet.{key}.name = {words['name']!r}. Excel needs a name of its own for each sheet, "
                "of 1 to 31 characters, without [ ] : * ? / or \\."
            )


def _check_colours(colours: dict[str, Any], source: str) -> None:
    for key, given in colours.items():
        listed = given if isinstance(given, list) else [given]
        if not listed or not all(_COLOUR.fullmatch(str(colour)) for colour in listed):
            raise ScorecardError(f"{source} has colours.{key} = {given!r}. Give six hex digits, as in '1F3864'.")


def _check_pattern(pattern: str, source: str) -> None:
    if pattern in catalogue().values():
        return
    names = [placeholder.partition(":")[0] for placeholder in re.findall(r"\{(.*?)\}", pattern)]
    if len(set(names)) < len(names) or not all(name.isidentifier() for name in names):
        raise ScorecardError(
            f"{source} translates {pattern!r}. Give each placeholder a name of its own, as in {{gini}}."
        )


def _check_placeholders(key: str, text: str, standard_text: str, source: str) -> None:
    used, known = _placeholders(text, key), _placeholders(standard_text, key)
    if unknown := used - known:
        offer = f"It may use {listing(sorted(known), 20)}." if known else "It takes none; write {{ for a brace."
        raise ScorecardError(f"{source} has the placeholder {min(unknown)!r} in {key}. {offer}")


def _texts(settings: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    """Each text at any depth, with its dotted key."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _texts(value, f"{prefix}.{key}")
        else:
            yield f"{prefix}.{key}", value


def _placeholders(text: str, key: str) -> set[str]:
    try:
        return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}
    except ValueError as error:
        raise ScorecardError(f"The template's {key} has a stray brace. Write {{{{ or }}}} for a brace.") from error
