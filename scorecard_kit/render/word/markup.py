"""Pieces of WordprocessingML. python-docx holds the package, but its tables take quadratic time and it has no fields.

Every text goes through `run` or `quoted`, so that a user's text stays text. Lengths are in points.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import etree

from scorecard_kit.render.formats import legible

KEEP_WITH_NEXT = "<w:keepNext/>"
FIELD_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
_NAMESPACES = nsdecls("w", "r", "wp", "a", "pic")
_BREAKS = {"\n": "<w:br/>", "\t": "<w:tab/>"}


def elements(markup: str) -> list[Any]:
    return list(parse_xml(f"<w:body {_NAMESPACES}>{markup}</w:body>"))


def with_tables(root: Any, tables: list[str]) -> Any:
    """In the places of its empty ones. Moving a large element from one tree to another takes lxml quadratic time."""
    *before, end = re.split(r"<(?:\w+:)?tbl(?: [^>]*)?/>", etree.tostring(root, encoding="unicode"))
    declared = (table.replace("<w:tbl>", f"<w:tbl {_NAMESPACES}>", 1) for table in tables)
    return parse_xml("".join(text + table for text, table in zip(before, declared, strict=True)) + end)


def twips(points: float) -> int:
    return round(points * 20)


def quoted(text: str) -> str:
    return quoteattr(legible(text))


def run(text: str, properties: str = "") -> str:
    if not text:
        return ""
    # Word reads _x000D_ as the character of that number, unless it is spread over two elements.
    pieces = re.split("([\n\t])|(?<=_)(?=x[0-9A-Fa-f]{4}_)", legible(text))
    content = "".join(
        _BREAKS.get(piece) or f'<w:t xml:space="preserve">{escape(piece)}</w:t>' for piece in pieces if piece
    )
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>" if properties else f"<w:r>{content}</w:r>"


def field_start(instruction: str) -> str:
    return (
        '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
        f'<w:r><w:instrText xml:space="preserve"> {escape(instruction)} </w:instrText></w:r>'
        '<w:r><w:fldChar w:fldCharType="separate"/></w:r>'
    )


def whole_field(instruction: str, result: str) -> str:
    return field_start(instruction) + run(result) + FIELD_END


def link(bookmark: str, content: str) -> str:
    return f'<w:hyperlink w:anchor="{bookmark}" w:history="1">{content}</w:hyperlink>'


def shading(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour}"/>' if colour else ""


def border(side: str, colour: str, points: float, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{round(points * 8)}" w:space="{space}" w:color="{colour}"/>'


def picture(relationship: str, number: int, description: str, width: float, height: float) -> str:
    size = f'cx="{round(width * 12_700)}" cy="{round(height * 12_700)}"'
    named = f'id="{number}" name="Picture {number}" descr={quoted(description)}'
    return (
        '<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">'
        f"<wp:extent {size}/><wp:docPr {named}/>"
        '<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
        '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>'
        f"<pic:nvPicPr><pic:cNvPr {named}/><pic:cNvPicPr/></pic:nvPicPr>"
        f'<pic:blipFill><a:blip r:embed="{relationship}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def cell(content: str, width: float, span: int = 1, properties: str = "") -> str:
    spanned = f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
    return f'<w:tc><w:tcPr><w:tcW w:w="{twips(width)}" w:type="dxa"/>{spanned}{properties}</w:tcPr>{content}</w:tc>'


def row(cells: list[str], is_header: bool = False, least_height: float = 0) -> str:
    height = f'<w:trHeight w:val="{twips(least_height)}"/>' if least_height else ""
    return (
        f"<w:tr><w:trPr><w:cantSplit/>{height}{'<w:tblHeader/>' if is_header else ''}</w:trPr>{''.join(cells)}</w:tr>"
    )


@dataclass(frozen=True)
class Markup:
    """What depends on the document: the id of each style, which differs by language, and the bookmarks."""

    style_ids: Mapping[str, str]
    bookmarks: dict[tuple[str, str], int] = field(default_factory=dict)  # by section and table

    def style(self, tag: str, name: str) -> str:
        return f"<w:{tag} w:val={self.style_ids[name]}/>"

    def paragraph(self, style: str, content: str = "", properties: str = "") -> str:
        return f"<w:p><w:pPr>{self.style('pStyle', style)}{properties}</w:pPr>{content}</w:p>"

    def table(self, style: str, widths: list[float], rows: list[str], name: str = "") -> str:
        """`name` is the title of its alt text, by which a program can find it."""
        grid = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
        title = f"<w:tblCaption w:val={quoted(name)}/>" if name else ""
        return (
            f'<w:tbl><w:tblPr>{self.style("tblStyle", style)}<w:tblW w:w="{sum(map(twips, widths))}" w:type="dxa"/>'
            f'<w:tblLayout w:type="fixed"/>{title}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{"".join(rows)}</w:tbl>'
        )

    def bookmark_name(self, section: str, table: str = "") -> str | None:
        """Of the table if it is there, and else of the section."""
        number = self.bookmarks.get((section, table)) or self.bookmarks.get((section, ""))
        return f"_Ref{number}" if number else None

    def bookmarked(self, content: str, section: str, table: str = "") -> str:
        number = self.bookmarks[section, table]
        return f'<w:bookmarkStart w:id="{number}" w:name="_Ref{number}"/>{content}<w:bookmarkEnd w:id="{number}"/>'
