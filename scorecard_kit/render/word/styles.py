"""The styles that a report uses. Those that the bank's document has are left as they are."""

import re
from typing import Any, NamedTuple

from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.parts.numbering import NumberingPart

from scorecard_kit.render.word.markup import KEEP_WITH_NEXT, border, elements, quoted, twips
from scorecard_kit.report.template import Template

BODY, TITLE, SUBTITLE, CAPTION = "Body Text", "Title", "Subtitle", "caption"
HEADING, SUBHEADING, CONTENTS_HEADING, CONTENTS_ENTRY = "heading 1", "heading 2", "TOC Heading", "toc 1"
HEADER, FOOTER, LINK, BULLET = "header", "footer", "Hyperlink", "List Bullet"
NOTE, ANSWER, PICTURE, GAP = "Report Note", "Report Answer", "Report Picture", "Report Gap"
CELL, NUMBER, COLUMN_HEADING, BAR = "Report Cell", "Report Number", "Report Column Heading", "Report Bar"
HEADLINE, HEADLINE_LABEL = "Report Headline", "Report Headline Label"
TABLE, PANELS = "Report Table", "Report Panels"
CELL_MARGIN, HEADLINE_SIZE = 3, 18
_CELL_SIZE = 8


class _Style(NamedTuple):
    paragraph: str = ""
    letters: str = ""
    based_on: str = "Normal"
    kind: str = "paragraph"
    table: str = ""


def _spaced(before: float, after: float, exactly: float = 0) -> str:
    line = f'w:line="{twips(exactly)}" w:lineRule="exact"' if exactly else 'w:line="240" w:lineRule="auto"'
    return f'<w:spacing w:before="{twips(before)}" w:after="{twips(after)}" {line}/>'


def _aligned(side: str) -> str:
    return f'<w:ind w:left="0" w:right="0" w:firstLine="0"/><w:jc w:val="{side}"/>'


def _letters(size: float, colour: str = "", bold: bool = False) -> str:
    coloured = f'<w:color w:val="{colour}"/>' if colour else ""
    return f'{"<w:b/>" if bold else ""}{coloured}<w:sz w:val="{round(size * 2)}"/>'


def _table(borders: str) -> _Style:
    sides = "".join(f'<w:{side} w:w="{twips(CELL_MARGIN)}" w:type="dxa"/>' for side in ("left", "right"))
    properties = f"<w:tblPr><w:tblBorders>{borders}</w:tblBorders><w:tblCellMar>{sides}</w:tblCellMar></w:tblPr>"
    return _Style(based_on="", kind="table", table=properties)


def _ours(colours: dict[str, Any]) -> dict[str, _Style]:
    """Each comes after the one that it is based on."""
    accent, muted, kept = colours["accent"], colours["muted"], f"{KEEP_WITH_NEXT}<w:keepLines/>"
    ruled = f"<w:pBdr>{border('bottom', accent, 0.75, 2)}</w:pBdr>"
    return {
        "Normal": _Style(based_on=""),
        BODY: _Style(_spaced(5, 4)),
        BULLET: _Style(_spaced(2, 2), based_on=BODY),
        TITLE: _Style(kept + _spaced(0, 4), _letters(20, accent, True)),
        SUBTITLE: _Style(_spaced(0, 8), _letters(11, muted)),
        HEADING: _Style(f'{kept}{ruled}{_spaced(20, 6)}<w:outlineLvl w:val="0"/>', _letters(15, accent, True)),
        SUBHEADING: _Style(f'{kept}{_spaced(10, 0)}<w:outlineLvl w:val="1"/>', _letters(10, accent, True)),
        CONTENTS_HEADING: _Style(kept + _spaced(16, 5), _letters(12, accent, True)),
        CONTENTS_ENTRY: _Style(_spaced(0, 3)),
        CAPTION: _Style(kept + _spaced(10, 3), _letters(9, accent, True)),
        HEADER: _Style(_spaced(0, 0), _letters(8, muted)),
        FOOTER: _Style(_spaced(0, 0), _letters(8, muted)),
        LINK: _Style("", f'<w:color w:val="{accent}"/><w:u w:val="single"/>', "", "character"),
        NOTE: _Style(kept + _spaced(0, 4), _letters(8, muted)),
        ANSWER: _Style(f'<w:keepLines/>{_spaced(8, 8)}<w:ind w:left="140" w:right="80"/>', _letters(10, bold=True)),
        PICTURE: _Style(_spaced(0, 2) + _aligned("left")),
        GAP: _Style(_spaced(0, 0, exactly=6), _letters(_CELL_SIZE)),
        CELL: _Style(_spaced(1.5, 1.5) + _aligned("left"), _letters(_CELL_SIZE)),
        NUMBER: _Style(_aligned("right"), based_on=CELL),
        COLUMN_HEADING: _Style(KEEP_WITH_NEXT, f'<w:b/><w:color w:val="{colours["header_text"]}"/>', CELL),
        BAR: _Style(_spaced(0, 0, exactly=7), based_on=CELL),
        HEADLINE: _Style(_spaced(0, 0) + _aligned("center"), _letters(HEADLINE_SIZE, accent, True), CELL),
        HEADLINE_LABEL: _Style(_spaced(3, 3) + _aligned("center"), based_on=CELL),
        TABLE: _table(border("bottom", muted, 0.5) + border("insideH", colours["rule"], 0.25)),
        PANELS: _table(border("insideV", "FFFFFF", 4)),
    }


def supply_styles(document: WordDocument, template: Template) -> dict[str, str]:
    """Gives each style's id, in quotes. Word stores its own styles under English names, but translates their ids."""
    styles = document.styles.element
    ids = {style.name_val.lower(): style.styleId for style in styles.style_lst if style.name_val}
    taken = {style.styleId for style in styles.style_lst}
    ours = _ours(template["colours"])
    for name, style in ours.items():
        if name.lower() in ids:
            continue
        identifier = name.title().replace(" ", "")
        while identifier in taken:
            identifier += "0"
        ids[name.lower()] = identifier
        marks = ' w:default="1"' if name == "Normal" else ' w:customStyle="1"' if name.startswith("Report") else ""
        parent = f"<w:basedOn w:val={quoted(ids[style.based_on.lower()])}/>" if style.based_on else ""
        if name in (TITLE, HEADING, SUBHEADING, CAPTION):
            parent += f"<w:next w:val={quoted(ids[BODY.lower()])}/>"
        bullets = _new_bullets(document) if name == BULLET else ""
        paragraph = f"<w:pPr>{bullets}{style.paragraph}</w:pPr>" if style.paragraph else ""
        styles.extend(
            elements(
                f'<w:style w:type="{style.kind}"{marks} w:styleId="{identifier}"><w:name w:val="{name}"/>{parent}'
                f"<w:qFormat/>{paragraph}<w:rPr>{style.letters}</w:rPr>{style.table}</w:style>"
            )
        )
    return {name: quoted(ids[name.lower()]) for name in ours}


def _new_bullets(document: WordDocument) -> str:
    """Defines a list, and gives the property by which a paragraph joins it."""
    main = document.part
    if all(relationship.reltype != RELATIONSHIP_TYPE.NUMBERING for relationship in main.rels.values()):
        empty = elements("<w:numbering/>")[0]
        part = NumberingPart(PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING, empty, main.package)
        main.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    lists = main.numbering_part.element
    number = 1 + max(map(int, lists.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    place = len(lists.xpath("w:numPicBullet | w:abstractNum"))
    lists[place:place] = elements(
        f'<w:abstractNum w:abstractNumId="{number}"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="bullet"/>'
        '<w:lvlText w:val="•"/><w:pPr><w:ind w:left="240" w:hanging="240"/></w:pPr></w:lvl></w:abstractNum>'
    )
    return f'<w:numPr><w:numId w:val="{lists.add_num(number).numId}"/></w:numPr>'


def cell_font(document: WordDocument) -> tuple[str, float]:
    """The font and the size of a table's text, by which its columns are measured."""
    styles = document.styles.element
    lineage = [next(style for style in styles.style_lst if (style.name_val or "").lower() == CELL.lower())]
    while (parent := lineage[-1].base_style) is not None and parent not in lineage:
        lineage.append(parent)
    letters = [found for style in lineage for found in style.xpath("w:rPr")] + styles.xpath("w:docDefaults//w:rPr")
    size = next((found.sz_val.pt for found in letters if found.sz_val), 10)
    for found in letters:
        if themed := found.xpath("w:rFonts/@w:asciiTheme"):
            return _theme_font(document, themed[0][:5]), size
        if found.rFonts_ascii:
            return found.rFonts_ascii, size
    return "Times New Roman", size  # Word's own choice


def _theme_font(document: WordDocument, role: str) -> str:
    """`role` is "major" or "minor"."""
    for relationship in document.part.rels.values():
        if relationship.reltype == RELATIONSHIP_TYPE.THEME:
            theme = relationship.target_part.blob.decode(errors="replace")
            if found := re.search(rf'{role}Font>\s*<\w+:latin[^>]* typeface="([^"]*)"', theme):
                return found[1]
    return ""
