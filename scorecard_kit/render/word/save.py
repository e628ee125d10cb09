"""The one way in which a Document becomes a Word document, and the care taken of what is at its path."""

import datetime
import hashlib
import io
import re
from collections.abc import Mapping
from pathlib import Path

from docx.document import Document as WordDocument

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath, atomic_write, check_destination, check_not_input, check_replaceable
from scorecard_kit.render.formats import legible
from scorecard_kit.render.word.blank import UNREADABLE, banks_own, blank_document, packed, parts_of
from scorecard_kit.render.word.body import Body
from scorecard_kit.report.document import Document
from scorecard_kit.report.template import Template

_PROPERTIES = "docProps/core.xml"
# A document's identifier is a digest of all that it held when we wrote it.
_UNSTAMPED = b"scorecard_kit:" + b"0" * 64
_STAMP = re.compile(rb"scorecard_kit:[0-9a-f]{64}(?=</dc:identifier>)")
_LONGEST_PROPERTY = 255


def check_document(path: FilePath, styles: FilePath | None, overwrite: bool) -> None:
    """Refuse a path at which someone's work would be lost, and styles that cannot be read."""
    ending = check_destination(path).suffix.lower()
    if ending != ".docx":
        remedy = ", or write a workbook with to_excel" if ending == ".xlsx" else ""
        raise ScorecardError(
            f"Cannot write the Word document to {str(path)!r}. Give a name that ends in .docx{remedy}."
        )
    if styles is not None:
        banks_own(styles)
        try:
            check_not_input([styles], path)
        except ScorecardError:
            raise ScorecardError(
                f"Writing {str(path)!r} would replace the document that gives the styles. Choose another name."
            ) from None
    check_replaceable(path, _objection, overwrite)


def _objection(file: Path) -> str | None:
    try:
        parts = parts_of(file)
    except OSError:
        raise
    except UNREADABLE:
        parts = {}
    stamp = _STAMP.search(parts.get(_PROPERTIES, b""))
    if stamp is None:
        return "it is not a Word document as scorecard_kit wrote it"
    parts[_PROPERTIES] = _STAMP.sub(_UNSTAMPED, parts[_PROPERTIES])
    return None if stamp[0] == _stamp_of(parts) else "it has been edited or saved since scorecard_kit wrote it"


def _stamp_of(parts: Mapping[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(parts):
        digest.update(name.encode() + hashlib.sha256(parts[name]).digest())
    return f"scorecard_kit:{digest.hexdigest()}".encode()


def save_document(
    document: Document, path: FilePath, template: Template, styles: FilePath | None, overwrite: bool, author: str = ""
) -> None:
    sections = [section for section in document.sections if not section.workbook_only]
    if not sections:
        raise ScorecardError("The template lists only sheets that Word cannot show. List others, or write a workbook.")
    word = blank_document(template, styles)
    Body(word, sections, template).write(document.title)
    _set_properties(word, document, author)
    content = io.BytesIO()
    word.save(content)
    parts = parts_of(content)
    parts[_PROPERTIES] = _STAMP.sub(_stamp_of(parts), parts[_PROPERTIES])
    check_document(path, styles, overwrite)  # as late as can be, since someone may have saved it meanwhile
    with atomic_write(path) as temporary:
        temporary.write_bytes(packed(parts).getvalue())


def _set_properties(word: WordDocument, document: Document, author: str) -> None:
    properties = word.core_properties
    properties.title = legible(document.title)[:_LONGEST_PROPERTY]
    properties.author = legible(author)[:_LONGEST_PROPERTY] or "scorecard_kit"
    properties.last_modified_by = "scorecard_kit"
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    properties.identifier = _UNSTAMPED.decode()
