"""Page set-up, headers and footers."""

import re
from copy import deepcopy
from typing import Any

from docx.document import Document as WordDocument
from docx.enum.section import WD_ORIENTATION
from docx.oxml.ns import qn

from scorecard_kit.render.word import styles
from scorecard_kit.render.word.markup import Markup, elements, run, whole_field
from scorecard_kit.report.template import Template

# Those that the schema puts after updateFields, as far as documents have them.
_LATER_SETTINGS = {"hdrShapeDefaults", "compat", "docVars", "rsids", "mathPr", "attachedSchema", "themeFontLang"}
_LATER_SETTINGS |= {"clrSchemeMapping", "shapeDefaults", "decimalSymbol", "listSeparator"}
_OUR_HEADER = "_ReportTitle"


class Pages:
    """The usual page is upright, unless the bank's is not. Lengths are in points."""

    def __init__(self, document: WordDocument) -> None:
        self.document = document
        self.usual: Any = document.element.body.sectPr
        self.has_broken = False
        page: Any = document.sections[0]
        sides = page.left_margin.pt + page.right_margin.pt + page.gutter.pt
        ends = abs(page.top_margin.pt) + abs(page.bottom_margin.pt)
        short, long = sorted([page.page_width.pt, page.page_height.pt])
        self.usual_width: float = page.page_width.pt - sides
        self.landscape_width: float = long - sides
        self.least_height: float = short - ends

    def set_up(self, landscape: bool) -> Any:
        """For the pages since the last call. Only the first may have a title page, or start the numbers again."""
        page = deepcopy(self.usual)
        if landscape:
            page.page_height, page.page_width = sorted([page.page_width, page.page_height])
            page.orientation = WD_ORIENTATION.LANDSCAPE
        if self.has_broken:
            page.titlePg_val = False
            for numbering in page.xpath("w:pgNumType"):
                numbering.attrib.pop(qn("w:start"), None)
        self.has_broken = True
        return page

    def add_header_and_footer(self, title: str, template: Template, markup: Markup) -> None:
        """Where the bank's document has none, or is an earlier report with our header."""
        words = re.split("(\0[A-Z]+\0)", template.say("page", page="\0PAGE\0", pages="\0NUMPAGES\0"))
        numbers = "".join(whole_field(word.strip("\0"), "") if "\0" in word else run(word) for word in words)
        mark = f'<w:bookmarkStart w:id="99999" w:name="{_OUR_HEADER}"/><w:bookmarkEnd w:id="99999"/>'
        header = markup.paragraph(styles.HEADER, mark + run(" ".join(title.split())[:120]))
        footer = markup.paragraph(styles.FOOTER, numbers, '<w:jc w:val="right"/>')
        page = self.document.sections[0]
        for margin, content in ((page.header, header), (page.footer, footer)):
            if not margin._element.xpath(".//w:r | .//w:fldSimple"):
                margin._element[:] = elements(content)
        for earlier in page.header._element.xpath(f".//w:p[w:bookmarkStart/@w:name='{_OUR_HEADER}']"):
            earlier.getparent().replace(earlier, *elements(header))  # which named another model

    def ask_for_page_numbers(self) -> None:
        """Only a word processor knows where pages break. Word offers to update the contents when it opens the file."""
        settings = self.document.settings.element
        names = [str(setting.tag).rpartition("}")[2] for setting in settings]
        places = (place for place, name in enumerate(names) if name in _LATER_SETTINGS)
        settings.insert(next(places, len(settings)), *elements('<w:updateFields w:val="true"/>'))
