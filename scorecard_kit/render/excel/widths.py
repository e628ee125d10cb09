"""The room that text takes, and column widths at which nothing is clipped. The unit is Excel's column width."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scorecard_kit.render.formats import Resolved, legible, shown
from scorecard_kit.report.document import Column, Subheading, Table
from scorecard_kit.report.kinds import TEXT_KINDS

BOLD = 1.08  # how much wider bold text is
FILTER_BUTTON = 2
_WIDEST = {"label": 32, "id": 20, "word": 22, "status": 14, "text": 56}
_WIDEST_NAME = 40  # a name has no spaces to wrap at
_WIDEST_HEADING = _ENTRY_WIDTH = 26
_WIDEST_WORD = 22  # in a squeezed column
_ROOM_FOR_BARS = 6
_DATE_WIDTH = 11  # a typed date in less would show as ####
_READABLE_TEXT, _SHORT_LABEL = 26, 13  # in characters
_SQUEEZES, _CRAMPED = (0, 0.2, 0.4, 0.6, 0.8, 1), (1.25, 1.5, 1.75, 2)
# Arial's, against the width of a digit.
_CHARACTER_WIDTHS = {
    character: width
    for characters, width in {"ijl'|": 0.42, " .,:;!/ftI[]": 0.5, "r()-": 0.6, "cksvxyz": 0.92, "w": 1.3}.items()
    for character in characters
} | {"m": 1.5, "M": 1.5, "%": 1.6, "W": 1.7, "@": 1.8}

ResolvedRows = Sequence[Sequence[Resolved]]


class Need(NamedTuple):
    """Of one column of one table. Text can be squeezed, by wrapping it sooner."""

    wanted: float
    readable: float
    least: float
    content: float = 0.0  # of its widest cell

    def squeezed(self, squeeze: float) -> float:
        """At 1 it is still readable, and at 2 it is at its least."""
        return float(np.interp(squeeze, (0, 1, 2), (self.wanted, self.readable, self.least)))


@lru_cache(maxsize=65_536)
def text_width(text: str) -> float:
    """A little generous."""
    return 0.96 * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in _CHARACTER_WIDTHS:
        return _CHARACTER_WIDTHS[character]
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 2.0
    return 1.25 if character.isupper() else 1.0


def lines_needed(text: str, room: float) -> int:
    return sum(_lines_of_paragraph(paragraph, max(room, 1)) for paragraph in text.split("\n"))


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


def printed_widths(
    needs: Mapping[Table, Sequence[Need]],
    page_width: float,
    widest: float,
    tiles: int,
    may_cramp: bool,
) -> list[float]:
    """For the printed tables of a sheet, which share its columns.

    They fill the page's width at least. Text is squeezed until they are within `widest`, if that can be done. With
    headline figures, the columns fall into that many equal parts where they can. Text gets less than a readable width
    only with `may_cramp`, on a page that cannot be turned any more.
    """
    for squeeze in _SQUEEZES + _CRAMPED if may_cramp else _SQUEEZES:
        squeezed = {table: [need.squeezed(squeeze) for need in needed] for table, needed in needs.items()}
        fixed, total = _shared(squeezed)
        if total <= widest:
            break
    is_nearly_full = total <= sum(fixed) and total > 0.9 * page_width  # a sliver of a column would show as a step
    total, has_long_text = max(total, page_width), any(map(ends_in_long_text, needs)) and not is_nearly_full
    widths = _in_tiles(fixed, total, tiles) or _filled(fixed, total, has_long_text)
    return [round(width, 1) for width in widths]


def unprinted_widths(needs: Mapping[Table, Sequence[Need]], printed: Sequence[float]) -> list[float]:
    """With the further columns of the unprinted tables. In the printed columns, only their numbers claim room."""
    widths = list(printed)
    for table, needed in needs.items():
        for place, (need, column) in enumerate(zip(needed, table.columns, strict=True)):
            if place >= len(widths):
                widths.append(0)
            if place >= len(printed):
                widths[place] = max(widths[place], round(need.wanted, 1))
            elif column.kind not in TEXT_KINDS:
                widths[place] = max(widths[place], round(need.content, 1))
    return widths


def _shared(needs: Mapping[Table, Sequence[float]]) -> tuple[list[float], float]:
    """What each column needs, and what the sheet needs with the long text that ends a table."""
    widths = [0.0] * max(map(len, needs.values()), default=0)
    for table, needed in needs.items():
        for place, width in enumerate(needed[:-1] if ends_in_long_text(table) else needed):
            widths[place] = max(widths[place], width)
    ends = [sum(widths[: len(needed) - 1]) + needed[-1] for table, needed in needs.items() if ends_in_long_text(table)]
    return widths, max([sum(widths), *ends])


def _filled(widths: list[float], total: float, has_long_text: bool) -> list[float]:
    spare = total - sum(widths)
    if widths and not widths[-1]:  # the last column holds long text only
        return [*widths[:-1], spare]
    if spare > 0.6 * sum(widths) or (has_long_text and spare > 1):
        return [*widths, spare]
    return [width * total / sum(widths) for width in widths]


def _in_tiles(widths: Sequence[float], total: float, tiles: int) -> list[float]:
    """Nothing if the columns do not fit into that many equal parts."""
    parts: list[list[float]] = [[]]
    for width in filter(None, widths):
        if parts[-1] and sum(parts[-1]) + width > total / max(tiles, 1):
            parts.append([])
        parts[-1].append(width)
    ends_in_text = bool(widths) and not widths[-1]
    if len(parts) + ends_in_text > tiles or any(sum(part) > total / tiles for part in parts):
        return []
    parts += [[] for _ in range(tiles - len(parts))]
    return [width * total / tiles / (sum(part) or 1) for part in parts for width in part or [1]]


def column_needs(table: Table, rows: ResolvedRows, has_filter: bool) -> list[Need]:
    return [_need(table, column, rows, has_filter) for column in table.columns]


def _texts(table: Table, column: Column, rows: ResolvedRows) -> set[str]:
    position = table.position(column.key)
    cells = (row[position] for row in rows)
    return {shown(cell.value, cell.kind) for cell in cells if not isinstance(cell.value, Subheading)}


def _content_width(table: Table, column: Column, texts: set[str]) -> float:
    lines = (line for text in texts for line in text.split("\n"))
    content = max(map(text_width, lines), default=0) * (BOLD if table.total or table.marked else 1)
    return content + (2.6 if column.kind in TEXT_KINDS else 1.6)


def _need(table: Table, column: Column, rows: ResolvedRows, has_filter: bool) -> Need:
    texts = _texts(table, column, rows)
    content = _content_width(table, column, texts)
    heading = _heading_need(column.heading if table.header else "", has_filter, column.kind in TEXT_KINDS)
    if column.kind == "entry":
        wanted = column.widest or _ENTRY_WIDTH
        least = min(wanted, max(wanted / 2, _DATE_WIDTH))
        readable = max(least, min(wanted, content, _READABLE_TEXT))
    elif column.kind in TEXT_KINDS:
        widest = column.widest or (_WIDEST_NAME if column.key == "variable" else _WIDEST[column.kind])
        wanted = min(content, widest)
        is_long = column.kind == "text" or (column.kind != "id" and content > 2 * _READABLE_TEXT)
        if is_long and not column.widest:
            wanted = max(wanted, min(content, _READABLE_TEXT))
        words = (word for text in texts for word in text.split())
        longest_word = min(max(map(text_width, words), default=0) + 2.8, _WIDEST_WORD)
        least = min(wanted, max(longest_word, wanted / 2))
        labels = max((text_width(text) for text in texts if len(text) <= _SHORT_LABEL), default=0) + 2.8
        readable = min(wanted, max(least, labels, _READABLE_TEXT if is_long else 0))
    else:
        wanted, least = max(content + (_ROOM_FOR_BARS if column.bars else 0.8), column.widest or 0), content
        readable = least
    return Need(max(wanted, heading.wanted), max(readable, heading.least), max(least, heading.least), content)


@lru_cache(maxsize=1024)
def _heading_need(heading: str, has_filter: bool, is_indented: bool) -> Need:
    """A long heading may wrap onto three lines, but not inside a word."""
    text = legible(heading)
    words = re.sub(r"(?<=\w{5})-(?=\w{5})", "- ", text).split(" ")  # a line can end in Hosmer-, but not in p-
    whole, longest_word = text_width(text), max(map(text_width, words))
    padding = (2.6 if is_indented else 1.7) + (FILTER_BUTTON if has_filter else 0)
    wanted, least = max(longest_word, whole if whole < 9 else whole / 1.9), max(longest_word, whole / 2.6)
    return Need(*(min(width * BOLD + padding, _WIDEST_HEADING) for width in (wanted, least, least)))
