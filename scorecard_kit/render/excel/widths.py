"""The room that text takes, and column widths at which nothing is clipped. The unit is Excel's column width."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from scorecard_kit.render.excel.formats import Resolved, legible, shown
from scorecard_kit.report.document import Column, Table

SIDE_CHART_WIDTH = 58
BOLD = 1.08  # how much wider bold text is
FILTER_BUTTON = 2
_WIDEST = {"label": 30, "word": 22, "status": 14, "text": 52}
_WIDEST_NAME = 52  # a name has no spaces to wrap at
_WIDEST_HEADING = _ENTRY_WIDTH = 26
# A table of findings has many columns of text, which wrap early so that its print stays legible.
_WIDEST_IN_FINDINGS = {"finding_id": 15, "check": 14, "variable": 21, "sample": 12, "unit": 11}
_WIDEST_IN_FINDINGS |= {"message": 34, "next_step": 27, "response": 34}
_EMPTY_RESPONSE = 16

ResolvedRows = Sequence[Sequence[Resolved]]


@lru_cache(maxsize=65_536)
def text_width(text: str) -> float:
    """A little generous."""
    return 0.93 * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in " .,:;'!|()[]iljtfI":
        return 0.55
    if character in "mwMW%@":
        return 1.5
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 2.0
    return 1.2 if character.isupper() else 1.0


def lines_needed(text: str, width: float) -> int:
    room = max(width - 1.5, 1)
    return sum(_lines_of_paragraph(paragraph, room) for paragraph in text.split("\n"))


def _lines_of_paragraph(paragraph: str, room: float) -> int:
    if text_width(paragraph) <= room:
        return 1
    lines, used = 1, 0.0
    for word in paragraph.split(" "):
        size = text_width(word)
        if used and used + size > room:
            lines += 1
            used = 0.0
        filled_lines = max(math.ceil(size / room) - 1, 0)  # by a word that is wider than the column
        lines += filled_lines
        used = used + size - filled_lines * room + text_width(" ")
    return lines


def ends_in_long_text(table: Table) -> bool:
    """Such a last column takes all the room to its right."""
    return table.columns[-1].kind == "text"


def column_widths(cells: Mapping[Table, ResolvedRows], page_width: float, has_filter: bool) -> list[float]:
    """For the tables of one sheet, which share its columns. They fill the page's width at least."""
    needs = {
        table: [
            _needed_width(table, column, [row[place] for row in rows], has_filter)
            for place, column in enumerate(table.columns)
        ]
        for table, rows in cells.items()
    }
    widths = [0.0] * max(map(len, needs.values()), default=0)
    for table, needed in needs.items():
        for place, width in enumerate(needed[:-1] if ends_in_long_text(table) else needed):
            widths[place] = max(widths[place], width)

    shortfall = 0.0
    for table, needed in needs.items():
        if ends_in_long_text(table):
            shortfall = max(shortfall, needed[-1] - sum(widths[len(needed) - 1 :]))
    side_chart = [float(SIDE_CHART_WIDTH)] if any(table.chart for table in cells) else []
    spare = max(shortfall, page_width - sum(widths) - sum(side_chart))
    if widths and not widths[-1]:  # the last column holds long text only
        widths[-1] = spare
    elif shortfall > 0 or spare > 0.6 * sum(widths):
        widths.append(spare)
    else:
        widths = [width * (1 + spare / sum(widths)) for width in widths]
    return [round(width, 1) for width in widths + side_chart]


def _needed_width(table: Table, column: Column, cells: Sequence[Resolved], has_filter: bool) -> float:
    content = max((text_width(shown(*cell)) for cell in cells), default=0)
    if table.total:
        content *= BOLD
    content += 2.2
    if column.key == "response":
        return max(min(content, _WIDEST_IN_FINDINGS["response"]), _EMPTY_RESPONSE)
    if column.kind == "entry":
        return _ENTRY_WIDTH
    widest = _WIDEST_NAME if column.key == "variable" else _WIDEST.get(column.kind, math.inf)
    if table.identities:
        widest = _WIDEST_IN_FINDINGS.get(column.key, widest)
    narrowest = 5 if column.key == "number" else 7.5
    return max(min(content, widest), _heading_width(column.heading if table.header else "", has_filter), narrowest)


def _heading_width(heading: str, has_filter: bool) -> float:
    """A long heading may wrap onto three lines, but not inside a word."""
    text = legible(heading)
    whole, longest_word = text_width(text), max(map(text_width, text.split(" ")))
    width = max(longest_word, whole if whole < 9 else whole / 2.4) * BOLD + 2.6
    if has_filter:
        width += FILTER_BUTTON
    return min(width, _WIDEST_HEADING)
