"""Reading a Word document's XML, without the code that wrote it."""

from ooxml import xml_parts

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def body_of(path):
    return xml_parts(path)["word/document.xml"][0]


def find(element, path):
    return element.xpath(path, namespaces={"w": W[1:-1]})


def text_of(element):
    signs = {f"{W}br": "\n", f"{W}tab": "\t"}
    return "".join(signs.get(piece.tag) or piece.text for piece in find(element, ".//w:t | .//w:r/w:br | .//w:r/w:tab"))


def paragraphs_in(body, style):
    return [text_of(paragraph) for paragraph in find(body, f".//w:p[w:pPr/w:pStyle/@w:val='{style}']")]


def word_tables(path):
    """Each table's rows of text by its name, without the headings of groups and the bars. Its parts are joined."""
    tables = {}
    for table in find(body_of(path), "w:tbl[w:tblPr/w:tblCaption]"):
        (name,) = find(table, "w:tblPr/w:tblCaption/@w:val")
        rows = find(table, "w:tr")[max(len(find(table, "w:tr/w:trPr/w:tblHeader")) - 1, 0) :]
        texts = [list(map(text_of, find(row, "w:tc[not(.//w:pStyle/@w:val='ReportBar')]"))) for row in rows]
        if name.startswith("headline_"):
            tables |= {each: [[row[place]] for row in texts] for place, each in enumerate(name.split())}
        elif name in tables:
            tables[name] = [left + right[1:] for left, right in zip(tables[name], texts, strict=True)]
        else:
            tables[name] = texts
    return tables
