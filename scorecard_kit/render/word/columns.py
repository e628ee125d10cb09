"""How wide each column of a table is, in points. A number always has room on one line, and text wraps."""

from collections.abc import Sequence
from typing import NamedTuple

from scorecard_kit.render.excel.rows import resolved_rows
from scorecard_kit.render.excel.widths import BOLD, text_width
from scorecard_kit.render.formats import Resolved, displayed, shown, width_of_font
from scorecard_kit.render.word.styles import CELL_MARGIN
from scorecard_kit.report.document import Column, Subheading, Table
from scorecard_kit.report.kinds import TEXT_KINDS

BAR_WIDTH = 48
_DIGIT = 0.59  # of the font's size, for a unit of `text_width`
_PADDING = 2 * CELL_MARGIN + 1.5
_INDENT = 5  # of text that follows a number
# In digits.
_WIDEST = {"text": 70, "label": 40, "id": 22}
_LONGEST_WORD, _READABLE_TEXT, _READABLE_LABEL, _ENTRY = 26, 26, 14, 22


class Need(NamedTuple):
    least: float
    wanted: float


def is_text(column: Column) -> bool:
    return column.kind in TEXT_KINDS


def indent_of(table: Table, place: int) -> float:
    """Text would otherwise run into the figures on its left."""
    return _INDENT if place and is_text(table.columns[place]) and not is_text(table.columns[place - 1]) else 0


class MeasuredTable:
    def __init__(self, table: Table, font: str, size: float) -> None:
        self.table = table
        self.rows = resolved_rows(table)
        self.texts = [[displayed(cell.value, cell.kind) for cell in row] for row in self.rows]
        self.digit = size * _DIGIT * width_of_font(font)
        self.needs = [self._need(place, column) for place, column in enumerate(table.columns)]

    @property
    def least_width(self) -> float:
        return sum(need.least for need in self.needs)

    def is_bold(self, row: int, cell: Resolved) -> bool:
        is_total = self.table.total and row == len(self.rows) - 1
        return is_total or row in self.table.marked or cell.shade == "fail"

    def _need(self, place: int, column: Column) -> Need:
        whole = unbroken = 0.0
        for number, (row, texts) in enumerate(zip(self.rows, self.texts, strict=True)):
            cell, text = row[place], texts[place]
            if not text or isinstance(cell.value, Subheading):
                continue
            weight = BOLD if self.is_bold(number, cell) else 1
            width = max(map(text_width, text.split("\n"))) * weight
            whole = max(whole, width)
            wraps = cell.kind in TEXT_KINDS or cell.kind == "right"
            unbroken = max(unbroken, _longest_word(shown(text, cell.kind)) * weight if wraps else width)
        least, wanted = unbroken, whole
        if column.kind == "entry":
            wanted = column.widest or _ENTRY
            least = max(least, wanted / 2)
        elif is_text(column):
            wanted = min(whole, column.widest or _WIDEST.get(column.kind, _WIDEST["label"]))
            least = max(least, min(wanted, _READABLE_TEXT if column.kind == "text" else _READABLE_LABEL))
        if column.bars:
            least, wanted = least + BAR_WIDTH / self.digit, wanted + BAR_WIDTH / self.digit
        if self.table.header:
            members = sum(other.group == column.group for other in self.table.columns)
            heading = text_width(column.heading) * BOLD
            least = max(least, _longest_word(column.heading) * BOLD, _longest_word(column.group) * BOLD / members)
            least = max(least, min(heading / 4, _LONGEST_WORD))
            wanted = max(wanted, heading if heading < 12 else heading / 1.7)
        padding = _PADDING + indent_of(self.table, place)
        return Need(least * self.digit + padding, max(least, wanted) * self.digit + padding)

    def entries_below(self, room: float) -> list[int]:
        """The places of the columns for typing, if they would crowd a row's text and so get a line below it."""
        kinds = [column.kind for column in self.table.columns]
        if "text" not in kinds or self.least_width + _READABLE_TEXT / 3 * self.digit <= room:
            return []
        return [place for place, kind in enumerate(kinds) if place and kind == "entry"]

    def parts(self, room: float) -> list[list[int]]:
        """The places of the columns. A table that is too wide goes on below, with its first column again."""
        parts, below = [[0]], self.entries_below(room)
        for place in range(1, len(self.needs)):
            if place in below:
                continue
            if len(parts[-1]) > 1 and sum(self.needs[other].least for other in [*parts[-1], place]) > room:
                parts.append([0])
            parts[-1].append(place)
        return parts

    def widths(self, places: Sequence[int], room: float) -> list[float]:
        """A table fills the page's width, unless its few figures would then stand far from their labels."""
        needs = [self.needs[place] for place in places]
        least, wanted = sum(need.least for need in needs), sum(need.wanted for need in needs)
        if least >= room:
            return [need.least * room / least for need in needs]
        if wanted > room:
            share = (room - least) / (wanted - least)
            return [need.least + share * (need.wanted - need.least) for need in needs]
        last_kind = self.table.columns[places[-1]].kind
        if last_kind == "text":
            widths = [need.wanted * min(room / wanted, 1.15) for need in needs[:-1]]
            return [*widths, room - sum(widths)]
        growth = room / wanted if wanted > room / 2.5 or last_kind == "entry" else 1.6
        return [need.wanted * growth for need in needs]


def _longest_word(text: str) -> float:
    return min(max(map(text_width, text.split()), default=0), _LONGEST_WORD)
