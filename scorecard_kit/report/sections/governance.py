"""The Governance sheet: assumptions, limits of use, the monitoring plan, the changes, and the bank's own sections."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit.core.option import fields_of
from scorecard_kit.options.about import About, Change, PlannedMeasure, entries
from scorecard_kit.report.document import Block, Paragraph, Section, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

_LINES_ON_THE_COVER, _CHARACTERS_ON_A_LINE = 12, 120
_LINES_OF_A_HEADING = 2


@section("governance")
def governance(template: Template, about: About) -> Section | None:
    blocks = _blocks(about, template)
    return None if _is_short(blocks) else template.section("governance", blocks, portrait=True)


def for_the_cover(about: About, template: Template) -> list[Block]:
    """Text that is too short for a page of its own, or whose sheet the template does not list."""
    blocks = _blocks(about, template)
    return blocks if _is_short(blocks) or "governance" not in template["sheets"] else []


def as_points(texts: Sequence[str], template: Template) -> str:
    """A line for each, with a bullet where there are several."""
    if len(texts) == 1:
        return texts[0]
    return "\n".join(template.say("listed_point", point=text) for text in texts)


def _blocks(about: About, template: Template) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(as_points(entries(getattr(about, name)), template), template.heading(name))
        for name in ("assumptions", "limits_of_use")
        if about.has(name)
    ]
    if about.has("monitoring_plan"):
        blocks.append(_listed("monitoring_plan", entries(about.monitoring_plan), PlannedMeasure, "measure", template))
    if about.has("change_history"):
        blocks.append(_listed("change_history", entries(about.change_history), Change, "change", template))
    for heading, text in about.sections.items():
        for place, paragraph in enumerate(entries(text)):
            blocks.append(Paragraph(paragraph, "" if place else heading))
    return blocks


def _listed(key: str, items: Sequence[Any], row_type: type, main: str, template: Template) -> Block:
    """A table of the columns that are used, in which a plain text stands under `main`; or else a list."""
    rows = [item if isinstance(item, Mapping) else {main: item} for item in items]
    used = [name for name in fields_of(row_type) if any(row.get(name) for row in rows)]
    if used == [main]:
        return template.in_place_of(key, as_points([row[main] for row in rows], template))
    frame = pd.DataFrame([[row.get(name) or None for name in used] for row in rows], columns=used, dtype=object)
    headings = {name: template.heading(f"governance_{name}") for name in used}
    return template.table(key, frame, headings=headings, kinds=dict.fromkeys(used, "label") | {used[-1]: "text"})


def _is_short(blocks: Sequence[Block]) -> bool:
    lines = 0
    for block in blocks:
        if isinstance(block, Paragraph):
            texts = block.text.split("\n")
        else:
            assert isinstance(block, Table)
            texts = ["", *(" ".join(filter(None, row)) for row in block.rows)]
        lines += _LINES_OF_A_HEADING + sum(1 + len(text) // _CHARACTERS_ON_A_LINE for text in texts)
    return lines <= _LINES_ON_THE_COVER
