"""The pack's layout and wording, from templates/, and the tables made with them."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scorecard_kit.core.errors import ScorecardError, check_choice, listing, suggestion
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import overlay, read_toml, shipped_template
from scorecard_kit.pack.blocks import Block, Column, Sheet, Styled, Table
from scorecard_kit.pack.formats import KINDS

PAPERS = {"A4": (9, 595, 842), "Letter": (1, 612, 792)}  # Excel's code, width and height in points


@dataclass(frozen=True)
class Template:
    settings: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.settings[key]

    def say(self, key: str, **values: Any) -> str:
        """A standard sentence."""
        return self._filled(self["text"][key], values, f"text.{key}")

    def name(self, key: str) -> str:
        """The reader's word for one of our identifiers: a sample, a method, a check, a status."""
        stem, _, number = key.rpartition("_")
        if number.isdigit() and stem in self["names"]:  # a method that ran twice
            return f"{self['names'][stem]} {number}"
        return self["names"].get(key) or key[:1].upper() + key[1:].replace("_", " ")

    def heading(self, key: str) -> str:
        return self["columns"].get(key) or self.name(key)

    def listed(self, items: Sequence[str]) -> str:
        return f" {self.name('and')} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

    def _filled(self, text: str, values: Mapping[str, Any], key: str) -> str:
        try:
            return text.format_map(values)
        except (ValueError, TypeError) as error:
            raise ScorecardError(f"The template's {key} cannot be filled in: {error}. Correct its braces.") from error

    def sheet(
        self, key: str, blocks: Sequence[Block | None], fill: Mapping[str, Any] | None = None, **layout: Any
    ) -> Sheet:
        words = self["sheet"][key]
        title, intro = (self._filled(words[part], fill or {}, f"sheet.{key}.{part}") for part in ("title", "intro"))
        return Sheet(words["name"], title, intro, [block for block in blocks if block is not None], **layout)

    def table(
        self,
        key: str,
        frame: pd.DataFrame,
        *,
        fill: Mapping[str, Any] | None = None,
        headings: Mapping[str, str] | None = None,
        kinds: Mapping[str, str] | None = None,
        named: Sequence[str] = (),
        suffix: str = "",
        **layout: Any,
    ) -> Table:
        """A frame as a table. `named` columns hold our identifiers; `fill` completes the title and the note."""
        words, columns, cells = self["table"][key], [], []
        for name in frame.columns:
            values, kind = frame[name], (kinds or {}).get(name) or KINDS.get(name, "label")
            if values.dtype == bool:
                values, kind = values.map({True: self.name("yes"), False: self.name("no")}), "word"
            elif name == "status":
                values = values.map(lambda status: Styled(self.name(status), f"status {status}"))
            elif name in named:
                values = values.map(self.name, na_action="ignore")
            elif kind == "count":
                kind = "integer" if (values.dropna() % 1 == 0).all() or values.max() >= 1e5 else "fraction_count"
            columns.append(Column(name, (headings or {}).get(name) or self.heading(name), kind))
            cells.append(values.tolist())
        title, note = (
            self._filled(words.get(part, ""), fill or {}, f"table.{key}.{part}") for part in ("title", "note")
        )
        return Table(key + suffix, title, note, columns, list(zip(*cells, strict=True)), **layout)

    def facts(self, key: str, facts: Mapping[str, Any], **options: Any) -> Table:
        """Labels down the left, each with its value."""
        items = pd.DataFrame({"item": list(map(self.heading, facts)), "fact": pd.Series(facts.values(), dtype=object)})
        return self.table(key, items, kinds={"fact": "text"}, header=False, **options)


def load_template(path: FilePath | None = None) -> Template:
    base = shipped_template("pack")
    if path is None:
        return Template(base)
    source = repr(str(path))
    settings = overlay(base, read_toml(path), source)
    _check(settings, base, source)
    return Template(settings)


def _check(settings: dict[str, Any], base: dict[str, Any], source: str) -> None:
    for key in settings["sheets"]:
        if key not in base["sheets"]:
            raise ScorecardError(
                f"{source} lists the sheet {key!r}, which is not known. {suggestion(key, base['sheets'])}"
            )
    if not settings["sheets"] or len(set(settings["sheets"])) < len(settings["sheets"]):
        raise ScorecardError(f"{source} has sheets = {settings['sheets']}. List at least one, and each only once.")
    names = [words["name"].casefold() for words in settings["sheet"].values()]
    for key, words in settings["sheet"].items():
        if (
            not re.fullmatch(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')", words["name"])
            or names.count(words["name"].casefold()) > 1
        ):
            raise ScorecardError(
                f"{source} has sheet.{key}.name = {words['name']!r}. Excel needs a name of its own for each sheet, "
                "of 1 to 31 characters, without [ ] : * ? / or \\."
            )
    check_choice("page.paper", settings["page"]["paper"], list(PAPERS))
    for key, colours in settings["colours"].items():
        for colour in (colours or [""]) if isinstance(colours, list) else [colours]:
            if not re.fullmatch("[0-9A-Fa-f]{6}", str(colour)):
                raise ScorecardError(f"{source} has colours.{key} = {colours!r}. Give six hex digits, as in '1F3864'.")
    for part in ("text", "table", "sheet"):
        for (key, text), (_, standard) in zip(_texts(settings[part], part), _texts(base[part], part), strict=True):
            if unknown := _placeholders(text, key) - (known := _placeholders(standard, key)):
                offer = f"It may use {listing(sorted(known), 20)}." if known else "It takes none; write {{ for a brace."
                raise ScorecardError(f"{source} has the placeholder {min(unknown)!r} in {key}. {offer}")


def _texts(settings: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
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
