"""The pack's layout and wording, from templates/, and the tables made with them."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from scorecard_kit.core.errors import ScorecardError, check_choice, listing, suggestion
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import overlay, read_toml, shipped_template
from scorecard_kit.options.labels import setting_labels
from scorecard_kit.render.excel.formats import KINDS
from scorecard_kit.report.document import Block, Column, Sheet, Styled, Table

SHIPPED = ("pack", "committee")
PAPERS = {"A4": (9, 595, 842), "Letter": (1, 612, 792)}  # Excel's code, width and height in points


@dataclass(frozen=True)
class Template:
    settings: dict[str, Any]
    changes: dict[str, Any]  # to the standard one
    logo: Path | None = None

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

    def translated(self, text: object) -> object:
        """A finding or a reason, sentence by sentence, through the template's `translations`."""
        if not self["translations"] or not isinstance(text, str):
            return text

        def sentence(own: str) -> str:
            for source, target in self["translations"].items():
                parts = re.split(r"\{(\w+)\}", source)
                pattern = "".join(
                    f"(?P<{part}>.+?)" if place % 2 else re.escape(part) for place, part in enumerate(parts)
                )
                if found := re.fullmatch(pattern, own):
                    return target.format_map(
                        {key: sentence(part) if part != own else part for key, part in found.groupdict().items()}
                    )
            return own

        return " ".join(map(sentence, re.split(r"(?<=\.) (?=[A-Z0-9])", text)))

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
            elif name in ("message", "reason", "reasons", "note"):
                values = values.map(self.translated)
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
    """The standard pack, with the changes in a file, or in a shipped template given by name."""
    if path is None or path in SHIPPED:
        return template_with({} if path in (None, "pack") else shipped_template(str(path)), "The template")
    template = template_with(read_toml(path), repr(str(path)))
    if not template["page"]["logo"]:
        return template
    from PIL import Image

    logo = Path(path).expanduser().parent / Path(template["page"]["logo"]).expanduser()
    try:
        with Image.open(logo, formats=["PNG", "JPEG"]) as image:
            image.load()
    except (OSError, Image.DecompressionBombError) as error:
        raise ScorecardError(
            f"{str(path)!r} has page.logo = {template['page']['logo']!r}, which cannot be read. Give a PNG or JPEG "
            "file, "
            "by its path from the template's folder."
        ) from error
    return replace(template, logo=logo)


def template_with(changes: dict[str, Any], source: str) -> Template:
    base, translations = shipped_template("pack"), changes.get("translations", {})
    base["settings"] = setting_labels()
    if isinstance(translations, dict):
        base["translations"] = {sentence: sentence for sentence in translations}  # its keys are the bank's to choose
    settings = overlay(base, changes, source)
    _check(settings, base, source)
    return Template(settings, changes)


def _check(settings: dict[str, Any], base: dict[str, Any], source: str) -> None:
    for key in settings["sheets"]:
        if not isinstance(key, str) or key not in base["sheets"]:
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
    for sentence in settings["translations"]:
        slots = re.findall(r"\{(.*?)\}", sentence)
        if len(set(slots)) < len(slots) or not all(slot.isidentifier() for slot in slots):
            raise ScorecardError(
                f"{source} translates {sentence!r}. Give each placeholder a name of its own, as in {{gini}}."
            )
    for part in ("text", "table", "sheet", "translations"):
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
