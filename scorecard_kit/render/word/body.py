"""A Document's sections and blocks, in order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.shared import Pt
from PIL import Image

from scorecard_kit.render.colours import colour_of_shade
from scorecard_kit.render.pictures import picture_of
from scorecard_kit.render.word import markup as xml
from scorecard_kit.render.word import styles
from scorecard_kit.render.word.columns import MeasuredTable
from scorecard_kit.render.word.markup import KEEP_WITH_NEXT, Markup, run
from scorecard_kit.render.word.pages import Pages
from scorecard_kit.render.word.tables import TableWriter, headline_panels
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Headlines, Paragraph, Section, Table
from scorecard_kit.report.template import Template

_FIRST_ID = 100_000  # of our bookmarks and pictures, clear of those in the bank's headers
_ROWS_FOR_A_CAPTION = 6
# In points.
_CHART_HEIGHTS = {"low": 146, "usual": 180, "tall": 230}
_NARROWEST_CHART, _WIDEST_CHART = 150, 520
_SPACE_AFTER_A_TABLE = {styles.CAPTION: 10, styles.BODY: 5}  # which a bank's styles may not leave
_LOGO_WIDTH, _LOGO_HEIGHT = 300, 48


class Body:
    def __init__(self, document: WordDocument, sections: Sequence[Section], template: Template) -> None:
        self.document, self.sections, self.template = document, sections, template
        self.colours, self.words = template["colours"], template["word"]
        self.markup, self.pages = Markup(styles.supply_styles(document, template)), Pages(document)
        self.font, size = styles.cell_font(document)
        self.measured: dict[Table, MeasuredTable] = {}
        for section in sections:
            tables = [block for block in _printed(section) if isinstance(block, Table) and not block.lists_sections]
            self.measured |= {table: MeasuredTable(table, self.font, size) for table in tables}
            for name in ["", *(table.name for table in tables if _title_of(table, section))]:
                self.markup.bookmarks[section.name, name] = _FIRST_ID + len(self.markup.bookmarks)
        self.cover = next((section for section in sections if any(t.lists_sections for t in section.tables)), None)
        self.written: list[Any] = []  # paragraphs, and an empty element in the place of each table
        self.grids: list[str] = []
        self.counts: Counter[str] = Counter()
        self.is_landscape = self.starts_page = False

    def write(self, title: str) -> None:
        self.pages.add_header_and_footer(title, self.template, self.markup)
        if self.cover is None and len(self.sections) > 1:
            self._turn_page(self._orientations(_printed(self.sections[0]))[0])
            self._add_paragraph(styles.TITLE, run(title))
            self._add_contents()
        for section in self.sections:
            self._add_section(section)
        self._end_on_paragraph()
        self.document.element.body[:] = [*self.written, self.pages.set_up(self.is_landscape)]
        self.document.part._element = xml.with_tables(self.document.element, self.grids)

    @property
    def _room(self) -> float:
        return self.pages.landscape_width if self.is_landscape else self.pages.usual_width

    def _add_paragraph(self, style: str, content: str, properties: str = "") -> None:
        (paragraph,) = xml.elements(self.markup.paragraph(style, content, properties))
        if self.starts_page and self.written:
            paragraph.pPr.pageBreakBefore_val = True
        elif style in _SPACE_AFTER_A_TABLE and self.written and self.written[-1].tag.endswith("}tbl"):
            paragraph.pPr.spacing_before = Pt(_SPACE_AFTER_A_TABLE[style])
        self.starts_page = False
        self.written.append(paragraph)

    def _add_grid(self, table: str) -> None:
        """Word joins two tables that have nothing between them."""
        if self.starts_page or (self.written and self.written[-1].tag.endswith("}tbl")):
            self._add_paragraph(styles.GAP, "")
        self.written += xml.elements("<w:tbl/>")
        self.grids.append(table)

    def _end_on_paragraph(self) -> None:
        self.starts_page = False
        if not self.written[-1].tag.endswith("}p"):
            self._add_paragraph(styles.GAP, "")

    def _turn_page(self, landscape: bool) -> None:
        if landscape != self.is_landscape and self.written:
            self._end_on_paragraph()
            self.written[-1].set_sectPr(self.pages.set_up(self.is_landscape))
        self.is_landscape = landscape

    def _orientations(self, blocks: Sequence[Block]) -> list[bool]:
        """Landscape from the first table that needs it to the last, with any text that would be left alone."""
        wide = [
            place
            for place, block in enumerate(blocks)
            if isinstance(block, Table)
            and block in self.measured
            and self.measured[block].least_width > self.pages.usual_width
        ]
        if not wide or self.pages.usual_width == self.pages.landscape_width:
            return [False] * max(len(blocks), 1)
        is_text = [not isinstance(block, Table | Charts) for block in blocks]
        first = 0 if all(is_text[: wide[0]]) else wide[0]
        last = len(blocks) if all(is_text[wide[-1] + 1 :]) else wide[-1]
        for block in blocks[last + 1 :]:  # remarks on that table
            if not isinstance(block, Paragraph) or block.heading:
                break
            last += 1
        return [first <= place <= last for place in range(len(blocks))]

    def _add_section(self, section: Section) -> None:
        blocks = _printed(section)
        orientations = self._orientations(blocks)
        self.starts_page |= (section.one_page or section is self.cover) and section is not self.sections[0]
        self._turn_page(orientations[0])
        if section.logo and self.template.logo:
            self._add_logo(self.template.logo)
        is_title = section is self.cover or len(self.sections) == 1
        heading = self.markup.bookmarked(run(section.title), section.name)
        self._add_paragraph(styles.TITLE if is_title else styles.HEADING, heading)
        for line in section.intro.splitlines():
            self._add_paragraph(styles.SUBTITLE if section is self.cover else styles.BODY, run(line), KEEP_WITH_NEXT)
        for block, landscape in zip(blocks, orientations, strict=False):
            self._turn_page(landscape)
            self._add_block(block, section)
        self.starts_page |= section is self.cover

    def _add_block(self, block: Block, section: Section) -> None:
        if isinstance(block, Paragraph):
            if block.heading:
                self._add_paragraph(styles.SUBHEADING, run(block.heading))
            for line in filter(None, block.text.splitlines()):
                style = styles.BULLET if line.startswith("• ") else styles.BODY
                self._add_paragraph(style, run(line.removeprefix("• ")))
        elif isinstance(block, Answer):
            self._add_answer(block, KEEP_WITH_NEXT if block is section.blocks[0] and section.blocks[1:] else "")
        elif isinstance(block, Headlines):
            self._add_grid(headline_panels(block, self._room, self.markup, self.colours))
        elif isinstance(block, Charts):
            self._add_charts(block.charts, _CHART_HEIGHTS[block.height])
        elif block.lists_sections:
            self._add_contents()
        else:
            self._add_table(block, section)

    def _add_answer(self, answer: Answer, keep: str) -> None:
        fill = colour_of_shade(answer.status, self.colours) if answer.status else self.colours["panel"]
        edges = "".join(xml.border(side, fill, 0.5, 4) for side in ("top", "left", "bottom", "right"))
        self._add_paragraph(styles.ANSWER, run(answer.text), f"{keep}<w:pBdr>{edges}</w:pBdr>{xml.shading(fill)}")

    def _add_contents(self) -> None:
        """Its entries are links. They have no page numbers until a word processor has laid out the pages."""
        listed = [section for section in self.sections if section is not self.cover]
        if not listed:
            return
        self._add_paragraph(styles.CONTENTS_HEADING, run(self.words["contents"]))
        for section in listed:
            start = xml.field_start(r'TOC \o "1-1" \h \z') if section is listed[0] else ""
            entry = xml.link(str(self.markup.bookmark_name(section.name)), run(section.title))
            self._add_paragraph(styles.CONTENTS_ENTRY, start + entry)
        self._add_paragraph(styles.GAP, xml.FIELD_END)
        self.pages.ask_for_page_numbers()

    def _caption(self, kind: str, title: str) -> str:
        self.counts[kind] += 1
        sequence = "_".join(self.words[kind].replace('"', "").split()) or kind
        number = xml.whole_field(rf"SEQ {sequence} \* ARABIC", str(self.counts[kind]))
        return run(f"{self.words[kind]} ") + number + run(f". {title}" if title else "")

    def _add_table(self, table: Table, section: Section) -> None:
        measured = self.measured[table]
        if table.chart:
            series = [replace(series, table=series.table or table) for series in table.chart.series]
            self._add_charts([replace(table.chart, series=series)], _CHART_HEIGHTS["low"], KEEP_WITH_NEXT)
        if title := _title_of(table, section):
            caption = self.markup.bookmarked(self._caption("table", title), section.name, table.name)
            self._add_paragraph(styles.CAPTION, caption, KEEP_WITH_NEXT)
        for line in table.note.splitlines():
            self._add_paragraph(styles.NOTE, run(line))
        if not (table.columns and (table.rows or table.header)):
            return
        for number, places in enumerate(measured.parts(self._room)):
            if number and title:
                label = f"{self.words['table']} {self.counts['table']}, {self.words['continued']}"
                self._add_paragraph(styles.CAPTION, run(label), KEEP_WITH_NEXT)
            self._add_grid(TableWriter(measured, places, self._room, self.markup, self.colours).written())

    def _add_charts(self, charts: Sequence[Chart], height: float, keep: str = "") -> None:
        across = max(int(self._room // _NARROWEST_CHART), 1)
        if len(charts) <= across and any(chart.square for chart in charts):
            height = min(self._room / len(charts), height + 50)
        if len(charts) > across:
            step = min(across, 2)
            for start in range(0, len(charts), step):
                self._add_charts(charts[start : start + step], height)
        elif len(charts) == 1:
            self._add_paragraph(styles.CAPTION, self._chart_caption(charts[0]), KEEP_WITH_NEXT)
            self._add_paragraph(styles.PICTURE, self._chart(charts[0], self._room, height), keep)
        elif charts:
            width = self._room / len(charts)
            captions = [self.markup.paragraph(styles.CAPTION, self._chart_caption(c), KEEP_WITH_NEXT) for c in charts]
            pictures = [self.markup.paragraph(styles.PICTURE, self._chart(c, width - 8, height)) for c in charts]
            cells = [xml.cell(caption + picture, width) for caption, picture in zip(captions, pictures, strict=True)]
            self._add_grid(self.markup.table(styles.PANELS, [width] * len(charts), [xml.row(cells)]))

    def _chart_caption(self, chart: Chart) -> str:
        return self._caption("figure", f"{chart.title}: {chart.detail}" if chart.detail else chart.title)

    def _chart(self, chart: Chart, room: float, height: float) -> str:
        width = min(room, _WIDEST_CHART)
        if chart.horizontal:
            bars = len(chart.series[0].values(chart.series[0].x)) * len(chart.series)
            height = min(max(height, 45 + 11 * bars), self.pages.least_height - 40)
        elif chart.square:
            width = min(width, height + 110)
        content = picture_of(chart, self.template, self.font, width, height)
        return self._picture(content, "png", self.template.described(chart), width, height)

    def _add_logo(self, logo: Path) -> None:
        with Image.open(logo) as image:
            scale = min(_LOGO_WIDTH / image.width, _LOGO_HEIGHT / image.height)
            ending, size = "png" if image.format == "PNG" else "jpeg", (image.width * scale, image.height * scale)
        self._add_paragraph(styles.PICTURE, self._picture(logo.read_bytes(), ending, self.words["logo"], *size))

    def _picture(self, content: bytes, ending: str, description: str, width: float, height: float) -> str:
        """python-docx would compare each picture with every earlier one."""
        self.counts["picture"] += 1
        number, main = _FIRST_ID + self.counts["picture"], self.document.part
        kind = CONTENT_TYPE.PNG if ending == "png" else CONTENT_TYPE.JPEG
        part = Part(PackURI(f"/word/media/report{number}.{ending}"), kind, content, main.package)
        return xml.picture(main.relate_to(part, RELATIONSHIP_TYPE.IMAGE), number, description, width, height)


def _title_of(table: Table, section: Section) -> str:
    """A long table without a title is what its section is about."""
    return table.title or (section.title if table.header and len(table.rows) >= _ROWS_FOR_A_CAPTION else "")


def _printed(section: Section) -> list[Block]:
    return [block for block in section.blocks if not isinstance(block, Table) or block.printed]
