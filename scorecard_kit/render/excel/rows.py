"""The rows of cells that each block takes, each as high as its text needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from scorecard_kit.render.excel.grid import Cell, Role, Row
from scorecard_kit.render.excel.widths import (
    BOLD,
    FILTER_BUTTON,
    ResolvedRows,
    ends_in_long_text,
    lines_needed,
    text_width,
)
from scorecard_kit.render.formats import Resolved, legible, resolve, shown
from scorecard_kit.report.document import Answer, Headlines, Subheading, Table
from scorecard_kit.report.kinds import TEXT_KINDS

TEXT_SIZE = 9
FONT_SIZES = {"title": 16, "heading": 11, "answer": 10.5, "headline": 20}
BOLD_ROLES = ("title", "heading", "answer", "group", "header", "subheading", "marked", "total", "headline")
_LINE_SPACING, _TALLEST_ROW = 1.3, 409.0
_MOST_IN_A_ROW = 1400  # of running text, in column-width units: about 15 lines of a portrait page
_PADDING = {"title": 6, "heading": 5, "answer": 12, "subheading": 5, "headline label": 8, "headline note": 7}


def resolved_rows(table: Table) -> list[list[Resolved]]:
    return [
        [resolve(value, column.kind) for value, column in zip(row, table.columns, strict=True)] for row in table.rows
    ]


def row_texts(text: str) -> list[str]:
    """Running text as the rows hold it: one for each paragraph, or several, since a row's height is limited."""
    return [legible(piece) for paragraph in text.replace("\r\n", "\n").split("\n") for piece in _pieces(paragraph)]


def _pieces(paragraph: str) -> list[str]:
    """They end with a sentence if they can, and else with a word."""
    if text_width(paragraph) < _MOST_IN_A_ROW:
        return [paragraph]
    pieces: list[str] = []
    while True:
        widths = accumulate(map(text_width, paragraph[: 3 * _MOST_IN_A_ROW]))
        fitting = sum(width <= _MOST_IN_A_ROW for width in widths)
        if fitting == len(paragraph):
            return [*pieces, paragraph]
        start = paragraph[:fitting]
        ends = [found.end() for found in re.finditer("[.!?] |。", start) if found.end() > fitting / 2]
        end = ends[-1] if ends else start.rfind(" ") + 1 or fitting
        pieces.append(paragraph[:end].rstrip(" "))
        paragraph = paragraph[end:]


@dataclass(frozen=True)
class RowMaker:
    widths: Sequence[float]
    printed_columns: int
    filtered: Table | None

    def across(self, text: str, role: Role) -> list[Row]:
        """A row for each paragraph, across the sheet."""
        paragraphs = row_texts(text) if text else []
        return [self._row([Cell(0, paragraph or None, "text", role, self.printed_columns)]) for paragraph in paragraphs]

    def answer(self, answer: Answer) -> list[Row]:
        cell = Cell(0, None, "text", "answer", self.printed_columns, answer.status)
        return [self._row([cell._replace(value=text or None)]) for text in row_texts(answer.text)]

    def headlines(self, headlines: Headlines) -> list[Row]:
        """Their labels, their figures and their notes."""
        labels, figures, notes = [], [], []
        for table, (start, end) in zip(headlines.figures, pairwise(self._edges(len(headlines.figures))), strict=True):
            (figure,), (note,) = resolved_rows(table)
            span, shade = end - start, figure.shade
            labels.append(Cell(start, legible(table.columns[0].heading), "text", "headline label", span, shade))
            figures.append(Cell(start, figure.value, figure.kind, "headline", span, shade))
            notes.append(Cell(start, note.value, "text", "headline note", span, shade))
        return [self._row(cells) for cells in (labels, figures, notes)]

    def _edges(self, parts: int) -> list[int]:
        """The columns at which that many parts, as nearly equal as can be, start; and the end."""
        starts, edges = [0.0, *accumulate(self.widths[: self.printed_columns])], [0]
        for part in range(1, parts):
            free = range(edges[-1] + 1, self.printed_columns - (parts - part) + 1)
            edges.append(min(free, key=lambda column: abs(starts[column] - starts[-1] * part / parts)))
        return [*edges, self.printed_columns]

    def header(self, table: Table) -> list[Row]:
        if not table.header:
            return []
        headings = [Resolved(legible(column.heading), column.kind) for column in table.columns]
        header = self._row(self._cells(table, headings, "header"), has_filter=table is self.filtered)
        if not any(column.group for column in table.columns):
            return [header]
        groups = []
        for group, members in groupby(header.cells, key=lambda cell: table.columns[cell.column].group):
            cells = list(members)
            span = sum(cell.span for cell in cells)
            groups.append(Cell(cells[0].column, legible(group) or None, "text", "group", span))
        return [self._row(groups), header]

    def body(self, table: Table, rows: ResolvedRows) -> list[Row]:
        body = []
        for place, values in enumerate(rows):
            cells = self._cells(table, values, _role(table, rows, place))
            if isinstance(values[0].value, Subheading):
                span = sum(cell.span for cell in cells)
                body.append(self._row([Cell(0, legible(values[0].value.text), "text", "subheading", span)]))
            else:
                body.append(self._row(cells, table.least_lines))
        return body

    def _cells(self, table: Table, values: Sequence[Resolved], role: Role) -> list[Cell]:
        cells = [Cell(place, value, kind, role, 1, shade) for place, (value, kind, shade) in enumerate(values)]
        if ends_in_long_text(table):
            cells[-1] = cells[-1]._replace(span=max(self.printed_columns - cells[-1].column, 1))
        return cells

    def _row(self, cells: Sequence[Cell], lines: int = 1, has_filter: bool = False) -> Row:
        role = cells[0].role
        size = FONT_SIZES.get(role, TEXT_SIZE)
        line, padding, cut_off = size * _LINE_SPACING, _PADDING.get(role, 3), []
        for cell in cells:
            if cell.value is not None and (role == "header" or cell.kind in TEXT_KINDS):
                room = sum(self.widths[cell.column : cell.column + cell.span]) - (FILTER_BUTTON if has_filter else 0)
                if cell.kind in TEXT_KINDS and (cell.column or role == "answer"):  # it is indented
                    room -= 1
                growth = size / TEXT_SIZE * (BOLD if role in BOLD_ROLES else 1)
                needed = lines_needed(shown(cell.value, cell.kind), (room - 1.5) / growth)
                lines = max(lines, needed)
                if needed * line + padding > _TALLEST_ROW and isinstance(cell.value, str):
                    cut_off.append(cell.value)
        return Row(min(round(lines * line + padding), _TALLEST_ROW), tuple(cells), tuple(cut_off))


def _role(table: Table, rows: ResolvedRows, place: int) -> Role:
    if table.total and place == len(rows) - 1:
        return "total"
    if place in table.marked:
        return "marked"
    if table.grouped and place and rows[place][0] != rows[place - 1][0]:
        return "first"
    return "body" if table.header else "fact"
