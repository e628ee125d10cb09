"""Tables and headline figures."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from scorecard_kit.render.colours import colour_of_shade
from scorecard_kit.render.excel.rows import resolved_rows
from scorecard_kit.render.excel.widths import BOLD, text_width
from scorecard_kit.render.formats import displayed
from scorecard_kit.render.word import styles
from scorecard_kit.render.word.columns import BAR_WIDTH, MeasuredTable, indent_of, is_text
from scorecard_kit.render.word.markup import KEEP_WITH_NEXT, Markup, border, cell, link, row, run, shading, twips
from scorecard_kit.report.document import Formula, Headlines, Link, Subheading
from scorecard_kit.report.kinds import TEXT_KINDS

_KEPT_WHOLE = 12  # rows; a longer table may go on over the page
_LONG_ROW = 200  # characters
_LINE = 12
_BLANK = "\N{NO-BREAK SPACE}" * 30  # to type in
_CENTRED = '<w:vAlign w:val="center"/>'


class TableWriter:
    """Of the columns at `places`. A column with bars has a second cell for them."""

    def __init__(
        self, measured: MeasuredTable, places: Sequence[int], room: float, markup: Markup, colours: Mapping[str, Any]
    ) -> None:
        self.measured, self.table, self.markup, self.colours = measured, measured.table, markup, colours
        self.widths = dict(zip(places, measured.widths(places, room), strict=True))
        self.bars = {place: self._bar_lengths(place) for place in places if self.table.columns[place].bars}
        self.entries = measured.entries_below(room) if list(places) == measured.parts(room)[-1] else []
        self.grid: list[float] = []
        for place, width in self.widths.items():
            self.grid += [width - BAR_WIDTH, BAR_WIDTH] if place in self.bars else [width]
        has_long_rows = any(sum(map(len, texts)) > _LONG_ROW for texts in measured.texts)
        self.is_kept_whole = len(measured.rows) <= _KEPT_WHOLE and not has_long_rows

    def written(self) -> str:
        rows = [*self._header(), *map(self._row, range(len(self.measured.rows)))]
        return self.markup.table(styles.TABLE, self.grid, rows, self.table.name)

    def _header(self) -> list[str]:
        if not self.table.header:
            return []
        columns, fill = self.table.columns, shading(self.colours["accent"])
        headings = []
        for place, width in self.widths.items():
            alignment = self._indent(place) if is_text(columns[place]) else '<w:jc w:val="right"/>'
            if place in self.bars:
                alignment = '<w:jc w:val="center"/>'
            text = self.markup.paragraph(styles.COLUMN_HEADING, run(columns[place].heading), alignment)
            headings.append(cell(text, width, 1 + (place in self.bars), f'{fill}<w:vAlign w:val="bottom"/>'))
        if not any(columns[place].group for place in self.widths):
            return [row(headings, is_header=True)]
        groups = []
        for group, members in groupby(self.widths, key=lambda place: columns[place].group):
            places = list(members)
            text = self.markup.paragraph(styles.COLUMN_HEADING, run(group), '<w:jc w:val="center"/>')
            sides = "".join(border(side, self.colours["header_text"], 0.5) for side in ("left", "bottom", "right"))
            edges = sides if group else '<w:bottom w:val="nil"/>'
            span = len(places) + sum(place in self.bars for place in places)
            width = sum(self.widths[place] for place in places)
            groups.append(cell(text, width, span, f"<w:tcBorders>{edges}</w:tcBorders>{fill}"))
        return [row(groups, is_header=True), row(headings, is_header=True)]

    def _indent(self, place: int) -> str:
        indent = indent_of(self.table, place)
        return f'<w:ind w:left="{twips(indent)}"/>' if indent else ""

    def _row(self, number: int) -> str:
        table, rows = self.table, self.measured.rows
        if isinstance(heading := rows[number][0].value, Subheading):
            letters = f'<w:b/><w:color w:val="{self.colours["accent"]}"/>'
            text = self.markup.paragraph(styles.CELL, run(heading.text, letters), KEEP_WITH_NEXT)
            return row([cell(text, sum(self.grid), len(self.grid), shading(self.colours["panel"]))])
        last = len(rows) - 1
        is_kept = self.entries or (number < last and (self.is_kept_whole or number in (0, last - 1)))
        starts_group = table.grouped and number and rows[number][0] != rows[number - 1][0]
        is_ruled = starts_group or (table.total and number == last)
        rule = f"<w:tcBorders>{border('top', self.colours['muted'], 0.5)}</w:tcBorders>" if is_ruled else ""
        cells = [self._cell(number, place, KEEP_WITH_NEXT if is_kept else "", rule) for place in self.widths]
        written = row(cells, least_height=_LINE * table.least_lines if table.least_lines > 1 else 0)
        return written + self._line_of_entries(number) if self.entries else written

    def _line_of_entries(self, number: int) -> str:
        texts = self.measured.texts[number]
        entries = (f"{self.table.columns[place].heading}: {texts[place] or _BLANK}" for place in self.entries)
        text = self.markup.paragraph(styles.CELL, run(" ".join(entries)))
        return row([cell(text, sum(self.grid), len(self.grid), shading(self.colours["entry"]) + _CENTRED)])

    def _cell(self, number: int, place: int, keep: str, rule: str) -> str:
        resolved, text = self.measured.rows[number][place], self.measured.texts[number][place]
        letters = "<w:b/>" if self.measured.is_bold(number, resolved) else ""
        content = run(text, letters)
        target = resolved.value
        if isinstance(target, Link) and (bookmark := self.markup.bookmark_name(target.section, target.table)):
            content = link(bookmark, run(text, self.markup.style("rStyle", styles.LINK) + letters))
        if resolved.kind in (*TEXT_KINDS, "setting") or is_text(self.table.columns[place]):
            paragraph = self.markup.paragraph(styles.CELL, content, keep + self._indent(place))
        else:
            paragraph = self.markup.paragraph(styles.NUMBER, content, keep)
        properties = rule + shading(self._fill(number, resolved.kind, resolved.shade)) + _CENTRED
        if place not in self.bars:
            return cell(paragraph, self.widths[place], 1, properties)
        bar = self.markup.paragraph(styles.BAR, "", keep + self._bar(self.bars[place].get(number)))
        return cell(paragraph, self.widths[place] - BAR_WIDTH, 1, properties) + cell(bar, BAR_WIDTH, 1, properties)

    def _fill(self, number: int, kind: str, shade: str) -> str:
        if shade:
            return colour_of_shade(shade, self.colours)
        if number in self.table.marked:
            return str(self.colours["chosen"])
        return self.colours["entry"] if kind == "entry" else ""

    def _bar_lengths(self, place: int) -> dict[int, float]:
        """By row, from 0 for the lowest figure to 1 for the highest, as in the workbook."""
        rows = self.measured.rows[:-1] if self.table.total else self.measured.rows
        values = (cells[place].value for cells in rows)
        results = (value.result if isinstance(value, Formula) else value for value in values)
        figures = {number: value for number, value in enumerate(results) if isinstance(value, int | float)}
        low, high = min(figures.values(), default=0), max(figures.values(), default=0)
        return {number: (figure - low) / (high - low) if high > low else 1 for number, figure in figures.items()}

    def _bar(self, length: float | None) -> str:
        """An empty paragraph, shaded as far as its indent."""
        if length is None:
            return ""
        indent = 0.9 * (1 - length) * (BAR_WIDTH - 2 * styles.CELL_MARGIN)
        return f'{shading(self.colours["goods"])}<w:ind w:right="{twips(indent)}"/>'


def headline_panels(headlines: Headlines, room: float, markup: Markup, colours: Mapping[str, Any]) -> str:
    width = room / len(headlines.figures)
    labels, figures, notes = [], [], []
    for table in headlines.figures:
        (figure,), (note,) = resolved_rows(table)
        fill = shading(colour_of_shade(figure.shade, colours) if figure.shade else colours["panel"])
        text = displayed(figure.value, figure.kind)
        fitting_size = int((width - 12) / (0.68 * BOLD * max(text_width(text), 1)))
        letters = f'<w:sz w:val="{2 * max(fitting_size, 9)}"/>' if fitting_size < styles.HEADLINE_SIZE else ""
        label = markup.paragraph(styles.HEADLINE_LABEL, run(table.columns[0].heading), KEEP_WITH_NEXT)
        labels.append(cell(label, width, 1, fill))
        figures.append(cell(markup.paragraph(styles.HEADLINE, run(text, letters), KEEP_WITH_NEXT), width, 1, fill))
        notes.append(
            cell(markup.paragraph(styles.HEADLINE_LABEL, run(displayed(note.value, note.kind))), width, 1, fill)
        )
    names = " ".join(table.name for table in headlines.figures)
    return markup.table(styles.PANELS, [width] * len(labels), [row(labels), row(figures), row(notes)], names)
