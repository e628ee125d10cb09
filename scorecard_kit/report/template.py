"""A report's layout and wording, from templates/, and the sections and tables made with them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.plain_labels import plain_labels
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.templates import overlay, read_toml, shipped_template
from scorecard_kit.core.wording import Translations
from scorecard_kit.options.labels import setting_labels
from scorecard_kit.report.document import Block, Chart, Column, Paragraph, Section, Styled, Subheading, Table
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.retired_keys import without_retired
from scorecard_kit.report.template_checks import check_template, checked_governance

SHIPPED = ("pack", "committee")
_WHOLE_COUNTS_FROM = 100_000  # weighted counts this large are shown without decimals
_FLOAT_NOISE = 1e-6  # what weighting a count and weighting it back may leave


@dataclass(frozen=True)
class Template:
    """The keys of pack.toml with a bank's changes. situations.py fills in what depends on the result.

    Attributes:
        changes: To the standard template.
        styles: The bank's own Word document.
        situations: The tables under [when] whose wording is in force.
        terms: Placeholders that any text may use, such as the name of the baseline.
        kinds: Of the figures whose format depends on the kind of score.
        omitted: The columns that no table shows, since they mean nothing for this score.
        lowest_whole_numbers: The minimum of each variable that holds whole numbers only.
    """

    settings: dict[str, Any]
    changes: dict[str, Any]
    logo: Path | None = None
    styles: Path | None = None
    situations: Collection[str] = ()
    terms: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    omitted: Collection[str] = ()
    lowest_whole_numbers: Mapping[str, float] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Any:
        return self.settings[key]

    def say(self, key: str, **values: Any) -> str:
        """A standard sentence."""
        return self._filled(self["text"][key], values, f"text.{key}")

    def name(self, key: str) -> str:
        """The reader's word for one of our identifiers: a sample, a method, a check, a status."""
        names: dict[str, str] = self["names"]
        stem, _, number = key.rpartition("_")
        if number.isdigit() and stem in names:  # a method that ran twice
            return f"{names[stem]} {number}"
        return names.get(key) or key[:1].upper() + key[1:].replace("_", " ")

    def heading(self, key: str) -> str:
        return self["columns"].get(key) or self.name(key)

    def listed(self, items: Sequence[str]) -> str:
        """As in "a, b and c"."""
        if len(items) < 2:
            return "".join(items)
        return f"{', '.join(items[:-1])} {self.name('and')} {items[-1]}"

    @cached_property
    def translations(self) -> Translations:
        return Translations(self["translations"])

    def translated(self, text: Any) -> Any:
        """A finding or a reason in the bank's words. Call it before the text goes into an f-string."""
        try:
            return self.translations.apply(text)
        except (LookupError, ValueError, TypeError) as error:
            raise ScorecardError(
                f"The template's translation of {str(text)!r} cannot be filled in: {error}. Correct its braces."
            ) from error

    def _filled(self, text: str, values: Mapping[str, Any], key: str) -> str:
        try:
            return text.format_map({**self.terms, **values})
        except (ValueError, TypeError) as error:
            raise ScorecardError(f"The template's {key} cannot be filled in: {error}. Correct its braces.") from error

    def section(
        self, key: str, blocks: Sequence[Block | None], fill: Mapping[str, Any] | None = None, **layout: Any
    ) -> Section:
        """The blocks that exist, under the wording of [sheet.<key>]. `fill` completes the title and the intro."""
        words = self["sheet"][key]
        title = self._filled(words["title"], fill or {}, f"sheet.{key}.title")
        intro = self._filled(words["intro"], fill or {}, f"sheet.{key}.intro")
        present = [block for block in blocks if block is not None]
        return Section(words["name"], title, intro, words["contents"], present, **layout)

    def in_place_of(self, table: str, text: str) -> Paragraph:
        """A line under the title of a table that has nothing to show."""
        return Paragraph(text, self["table"][table]["title"])

    def table(
        self,
        key: str,
        frame: pd.DataFrame,
        *,
        fill: Mapping[str, Any] | None = None,
        headings: Mapping[str, str] | None = None,
        kinds: Mapping[str, str] | None = None,
        named: Sequence[str] = (),
        groups: Mapping[str, str] | None = None,
        bars: Collection[str] = (),
        widest: Mapping[str, float] | None = None,
        suffix: str = "",
        **layout: Any,
    ) -> Table:
        """A frame as a table. `named` columns hold our identifiers; `fill` completes the title and the note.

        `groups`, `bars` and `widest` are by column, and as in `Column`.
        """
        kind_of = {**KINDS, **self.kinds, **(kinds or {})}
        columns, cells = [], []
        for name in frame.columns:
            if name not in self.omitted:
                heading = (headings or {}).get(name) or self.heading(name)
                values = frame[name]
                kind = _exact_kind(values, kind_of.get(name, "label"))
                group = (groups or {}).get(name, "")
                columns.append(Column(name, heading, kind, group, name in bars, (widest or {}).get(name)))
                cells.append(self._cells(values, name, name in named))
        words = self["table"][key]
        title = self._filled(words["title"], fill or {}, f"table.{key}.title")
        note = self._filled(words["note"], fill or {}, f"table.{key}.note")
        return Table(key + suffix, title, note, columns, list(zip(*cells, strict=True)), **layout)

    def _cells(self, values: pd.Series, key: str, is_named: bool) -> list[Any]:
        if values.dtype == bool:
            return [self.name("yes" if value else "no") for value in values]
        if key == "status":
            return [self.status(status) if isinstance(status, str) else None for status in values]
        if is_named:
            return [self._named(value) for value in values]
        if values.dtype == object:
            return [self.translated(value) for value in values]
        return values.tolist()

    def _named(self, value: Any) -> Any:
        if isinstance(value, Subheading):
            return value
        return self.name(value) if isinstance(value, str) else None

    def status(self, status: str) -> Styled:
        return Styled(self.name(status), "status", shade=status)

    def headline(self, key: str, label: str, figure: Any, kind: str, note: str = "", status: str = "") -> Table:
        """One of `Headlines`, with a line below it. With a status, that line must say it in words."""
        rows = [[Styled(figure, kind, status)], [Styled(note, "text", status)]]
        return Table(f"headline_{key}", "", "", [Column(key, label, kind)], rows)

    def described(self, chart: Chart) -> str:
        """Its alt text."""
        names = [series.name for series in chart.series if series.name]
        series = f": {self.listed(names)}" if len(names) > 1 else ""
        y = self.listed([title for title in (chart.y_title, chart.second_title) if title])
        return self.say("chart_described", title=chart.title, x=chart.x_title, y=y, series=series)

    def bin_labels(self, bins: Bins, exact: bool = False) -> list[str]:
        """As people say them. Unless `exact`, a bin that holds one whole number is called by it."""
        lowest = None if exact else self.lowest_whole_numbers.get(bins.variable)
        return [self.translated(label) for label in plain_labels(bins, lowest)]

    def tables_by_sample(self, key: str, frame: pd.DataFrame) -> dict[str, Table]:
        tables = {}
        for name in frame["sample"].unique():
            rows = frame[frame["sample"] == name].drop(columns="sample")
            tables[name] = self.table(key, rows, fill={"sample": self.name(name).lower()}, suffix=f"_{name}")
        return tables

    def facts(self, key: str, facts: Mapping[str, Any]) -> Table:
        """Labels down the left, each with its value."""
        values = pd.Series(list(facts.values()), dtype=object)
        items = pd.DataFrame({"item": list(map(self.heading, facts)), "fact": values})
        return self.table(key, items, kinds={"fact": "text"}, header=False)


def _exact_kind(values: pd.Series, kind: str) -> str:
    if values.dtype == bool:
        return "word"
    if kind == "count":
        figures = (value.value if isinstance(value, Styled) else value for value in values.tolist())
        counts = np.array([figure for figure in figures if pd.notna(figure)], dtype=float)
        if (counts >= _WHOLE_COUNTS_FROM).any():
            return "integer"
        return "fraction_count" if (np.abs(counts - counts.round()) > _FLOAT_NOISE).any() else "integer"
    return kind


def continued(start: int) -> str:
    """The suffix of a table that goes on from column `start` of one too wide for the page. The first has none."""
    return f"_{start + 1}" if start else ""


def load_template(path: FilePath | None = None) -> Template:
    """The standard pack, with the changes in a file, or in a shipped template given by name."""
    if path is None or path == "pack":
        return template_with({}, "The template")
    if path in SHIPPED:
        return template_with(shipped_template(str(path)), "The template")
    template = template_with(read_toml(path), repr(str(path)))
    if styles := template["word"]["styles"]:
        template = replace(template, styles=Path(path).expanduser().parent / Path(styles).expanduser())
    if not template["page"]["logo"]:
        return template
    return replace(template, logo=_readable_logo(template["page"]["logo"], path))


def _readable_logo(name: str, template_path: FilePath) -> Path:
    logo = Path(template_path).expanduser().parent / Path(name).expanduser()
    try:
        with Image.open(logo, formats=["PNG", "JPEG"]) as image:
            image.load()
    except (OSError, Image.DecompressionBombError) as error:
        raise ScorecardError(
            f"{str(template_path)!r} has page.logo = {name!r}, which cannot be read. Give a PNG or JPEG file, by its "
            "path from the template's folder."
        ) from error
    return logo


def template_with(changes: dict[str, Any], source: str) -> Template:
    """`source` is how an error refers to the changes."""
    standard = shipped_template("pack")
    standard["settings"] = setting_labels()
    changes = without_retired(changes, standard, source)
    translations = changes.get("translations", {})
    if isinstance(translations, dict):  # its keys are the bank's to choose
        standard["translations"] = {sentence: sentence for sentence in translations}
    if "governance" in changes:  # its shapes are those of the analyst's text
        changes = changes | {"governance": checked_governance(changes["governance"], source)}
        standard["governance"] = changes["governance"]
    settings = overlay(standard, changes, source)
    check_template(settings, standard, source)
    return Template(settings, changes)
