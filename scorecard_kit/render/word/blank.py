"""The empty document that a report is written into: our own, or the bank's without its body."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import docx
from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.render.excel.grid import PAPERS
from scorecard_kit.render.word.markup import quoted
from scorecard_kit.report.template import Template

UNREADABLE = (OSError, LookupError, ValueError, SyntaxError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_LARGEST = 200_000_000  # bytes, unpacked
_TEMPLATE_TYPE = CONTENT_TYPE.WML_DOCUMENT_MAIN.replace("document.main", "template.main")
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
# The parts that are not the body's. Its pictures, comments and footnotes must not travel with the report.
_KEPT_PARTS = ("styles", "settings", "numbering", "theme", "fontTable", "customXml")
_DROPPED_SETTINGS = ("footnotePr", "endnotePr", "documentProtection", "writeProtection", "mailMerge", "updateFields")
_MARGINS = {"left": 48, "right": 48, "top": 56, "bottom": 52}


def blank_document(template: Template, styles: FilePath | None) -> WordDocument:
    document = _our_own(template) if styles is None else banks_own(styles)
    page, paper = document.sections[0], PAPERS[template["page"]["paper"]]
    if not (page.page_width and page.page_height):
        page.page_width, page.page_height = Pt(paper.width), Pt(paper.height)
    lengths = {f"{side}_margin": margin for side, margin in _MARGINS.items()}
    for name, length in (lengths | {"header_distance": 28, "footer_distance": 28, "gutter": 0}).items():
        if getattr(page, name) is None:
            setattr(page, name, Pt(length))
    return document


def parts_of(file: Path | io.BytesIO) -> dict[str, bytes]:
    with zipfile.ZipFile(file) as package:
        if sum(part.file_size for part in package.infolist()) > _LARGEST:
            raise ValueError(f"it unpacks to more than {_LARGEST // 1_000_000} MB")
        return {name: package.read(name) for name in package.namelist()}


def packed(parts: Mapping[str, bytes | str]) -> io.BytesIO:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as package:
        for name, part in parts.items():
            package.writestr(name, part)
    return content


def _our_own(template: Template) -> WordDocument:
    """python-docx's own opens in compatibility mode, and does not follow the schema."""
    kinds = {"document": "document.main", "styles": "styles", "settings": "settings"}
    stem = CONTENT_TYPE.WML_STYLES.removesuffix("styles+xml")
    types = [f'<Override PartName="/word/{name}.xml" ContentType="{stem}{kind}+xml"/>' for name, kind in kinds.items()]
    font, w = quoted(template["page"]["font"]), nsdecls("w")
    letters = (
        f"<w:rFonts w:ascii={font} w:hAnsi={font} w:cs={font}/>"
        f'<w:color w:val="{template["colours"]["text"]}"/><w:sz w:val="18"/><w:lang w:val="en-GB"/>'
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{"".join(types)}</Types>',
        "_rels/.rels": _relationships({RELATIONSHIP_TYPE.OFFICE_DOCUMENT: "word/document.xml"}),
        "word/_rels/document.xml.rels": _relationships(
            {RELATIONSHIP_TYPE.STYLES: "styles.xml", RELATIONSHIP_TYPE.SETTINGS: "settings.xml"}
        ),
        "word/document.xml": f"<w:document {nsdecls('w', 'r')}><w:body><w:sectPr/></w:body></w:document>",
        "word/styles.xml": f"<w:styles {w}><w:docDefaults><w:rPrDefault><w:rPr>{letters}</w:rPr></w:rPrDefault>"
        "<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults></w:styles>",
        "word/settings.xml": f'<w:settings {w}><w:compat><w:compatSetting w:name="compatibilityMode" '
        'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>',
    }
    return docx.Document(packed(parts))


def _relationships(targets: Mapping[str, str]) -> str:
    listed = (
        f'<Relationship Id="rId{number}" Type="{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), start=1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(listed)}</Relationships>'


def banks_own(path: FilePath) -> WordDocument:
    """With the page set-up, headers and footers of its last section, since a first one is often a title page."""
    remedy = "Give a document that Word saved as .docx or .dotx, without a password or macros."
    try:
        parts = parts_of(Path(path).expanduser())
        types = parts["[Content_Types].xml"].replace(_TEMPLATE_TYPE.encode(), CONTENT_TYPE.WML_DOCUMENT_MAIN.encode())
        document = docx.Document(packed(parts | {"[Content_Types].xml": types}))
        _empty(document)
    except OSError as error:
        raise ScorecardError(f"Cannot read the styles in {str(path)!r}: {error.strerror}. {remedy}") from error
    except (*UNREADABLE, AttributeError) as error:
        raise ScorecardError(f"Cannot read the styles in {str(path)!r} as a Word document. {remedy}") from error
    return document


def _empty(document: WordDocument) -> None:
    body: Any = document.element.body
    # A section without a header or a footer of its own has that of the section before it.
    references = body.xpath(".//w:sectPr/w:headerReference | .//w:sectPr/w:footerReference")
    in_force = {(reference.tag, reference.get(qn("w:type"))): reference for reference in references}
    page = body.get_or_add_sectPr()
    for unwanted in page.xpath("w:headerReference | w:footerReference | w:cols | w:type | w:printerSettings"):
        page.remove(unwanted)
    page[:0] = list(in_force.values())
    body[:] = [page]

    used = set(document.element.xpath("//@r:id"))
    for key, relationship in list(document.part.rels.items()):
        if key not in used and relationship.reltype.rpartition("/")[2] not in _KEPT_PARTS:
            del document.part.rels[key]
    about_the_file = document.part.package.rels
    for key, relationship in list(about_the_file.items()):
        if relationship.reltype.endswith(("thumbnail", "extended-properties", "core-properties")):
            del about_the_file[key]
    settings = document.settings.element
    for name in _DROPPED_SETTINGS:
        for setting in settings.findall(qn(f"w:{name}")):
            settings.remove(setting)
