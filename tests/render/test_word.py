"""Each kind of block and cell in Word, and the bank's own styles."""

import io
import re
import sys
import zipfile

import docx
import pdfplumber
import pytest
from docx.shared import Pt
from helpers import libreoffice
from ooxml import schema_errors, xml_parts
from PIL import Image
from word_documents import body_of, find, paragraphs_in, text_of, word_tables

import scorecard_kit as sk
from scorecard_kit.render.word.save import save_document
from scorecard_kit.report.document import (
    Answer,
    Chart,
    Charts,
    Column,
    Document,
    Entry,
    Formula,
    Headlines,
    Link,
    Mark,
    Paragraph,
    Section,
    Series,
    Styled,
    Subheading,
    Table,
)
from scorecard_kit.report.situations import for_word
from scorecard_kit.report.template import load_template, template_with

AWKWARD = '</w:t> & "$x$" {PAGE} =1+1 _x000D_ 収入'
TEMPLATE = load_template()


def numbers(name, columns, rows=3):
    heads = [Column("row", "Row", "label"), *(Column(f"c{n}", f"C{n}", "two") for n in range(columns))]
    return Table(name, name, "", heads, [[f"r{row}", *(1e6 + n for n in range(columns))] for row in range(rows)])


def every_block():
    data = Table.of_data({"x": [AWKWARD, "b\x01"], "y": [0.2, float("nan")], "low": [0.1, 0.1], "high": [0.3, 0.3]})
    bars = Series(AWKWARD, "x", "y", data, "bar", labelled=True, interval=("low", "high"))
    flat = Chart(AWKWARD, AWKWARD, "Share", [bars], horizontal=True, marks=[Mark("Limit", y=0.25)])
    columns = [
        Column("bin", "Bin", "label"),
        Column("points", "Points", "plain", "Card", bars=True),
        Column("rate", "Rate", "percent", "Card"),
        Column("note", "Note", "text"),
    ]
    rows = [
        [Subheading("Age"), None, None, None],
        [AWKWARD, 10, Styled(0.0125, shade="fail"), Link("Go", "Second", "wide")],
        ["b\nc", 30, Formula(lambda _: "1/8", result=0.125), Link("Nowhere", "Calculator")],
        ["Total", 40, None, Entry("typed", as_text=True)],
    ]
    own_chart = Chart("Points", "Bin", "Points", [Series("", "bin", "points", rows=slice(1, 3))], y_format="0")
    first = [
        Answer("It holds.", "warn"),
        Headlines([TEMPLATE.headline(key, "Gini", 0.4625, "three", "Fine") for key in "ab"]),
        Table("cells", "Cells", "A note", columns, rows, total=True, marked=[2], chart=own_chart),
        Paragraph("Words\n• One\n• Two", "A heading"),
        Charts([flat, flat]),
        Table.of_data({"hidden": ["unprinted"]}),
    ]
    second = [numbers("narrow", 2, 90), numbers("wide", 11), numbers("widest", 30), numbers("after", 2)]
    return [
        Section("First", "First", "", "", first),
        Section("Second", "Second", "", "", second),
        Section("Calculator", "Calculator", "", "", [Paragraph("unprinted")], workbook_only=True),
    ]


def written(path, sections, styles=None, title=AWKWARD):
    save_document(Document(title, "pack", sections), path, TEMPLATE, styles, overwrite=False)
    return path


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return written(tmp_path_factory.mktemp("word") / "report.docx", every_block())


def test_it_follows_the_schemas(report):
    assert schema_errors(report) == []
    defined = find(xml_parts(report)["word/styles.xml"], "w:style/@w:styleId")
    assert set(find(body_of(report), "(.//w:pStyle | .//w:rStyle | .//w:tblStyle)/@w:val")) <= set(defined)
    assert docx.Document(report).core_properties.title == AWKWARD


def test_every_kind_of_cell_is_shown_and_text_stays_text(report):
    tables = word_tables(report)
    assert tables["cells"] == [
        ["Bin", "Points", "Rate", "Note"],
        ["Age"],
        [AWKWARD, "10", "1.3%", "Go"],
        ["b\nc", "30", "12.5%", "Nowhere"],
        ["Total", "40", "", "typed"],
    ]
    assert tables["headline_b"] == [["Gini"], ["0.463"], ["Fine"]]
    body = body_of(report)
    assert "unprinted" not in text_of(body)
    assert find(body, ".//w:tc[.//w:t='1.3%']/w:tcPr/w:shd/@w:fill") == [TEMPLATE["colours"]["fail"]]
    assert find(body, ".//w:tc[.//w:t='12.5%']/w:tcPr/w:shd/@w:fill") == [TEMPLATE["colours"]["chosen"]]
    short, long = map(int, find(body, ".//w:pPr[w:pStyle/@w:val='ReportBar']/w:ind/@w:right"))
    assert short > long == 0


def test_every_row_fills_its_grid_and_does_not_split(report):
    for table in find(body_of(report), "w:tbl"):
        for row in find(table, "w:tr"):
            spans = [int((find(cell, "w:tcPr/w:gridSpan/@w:val") or [1])[0]) for cell in find(row, "w:tc")]
            assert sum(spans) == len(find(table, "w:tblGrid/w:gridCol"))
            assert find(row, "w:trPr/w:cantSplit")
        assert table.getnext().tag.endswith("}p")


def test_contents_captions_and_links(report):
    body = body_of(report)
    assert paragraphs_in(body, "Toc1") == paragraphs_in(body, "Heading1") == ["First", "Second"]
    fields = [instruction.split()[:2] for instruction in find(body, ".//w:instrText/text()")]
    assert (fields[0][0], fields.count(["SEQ", "Table"]), fields.count(["SEQ", "Figure"])) == ("TOC", 5, 3)
    assert paragraphs_in(body, "Caption")[:3] == ["Figure 1. Points", "Table 1. Cells", f"Figure 2. {AWKWARD}"]
    assert paragraphs_in(body, "ListBullet") == ["One", "Two"]
    targets = {
        text_of(link): text_of(*find(body, f"w:p[w:bookmarkStart/@w:name='{find(link, '@w:anchor')[0]}']"))
        for link in find(body, ".//w:hyperlink")
    }
    assert targets == {"First": "First", "Second": "Second", "Go": "Table 3. wide"}


def test_one_section_has_no_contents(tmp_path):
    body = body_of(written(tmp_path / "paper.docx", [Section("Paper", "Paper", "", "", [Paragraph("Words")])]))
    assert (text_of(body), paragraphs_in(body, "Title")) == ("PaperWords", ["Paper"])


def test_pictures_are_sharp_and_described(report):
    pictures = docx.Document(report).inline_shapes
    with zipfile.ZipFile(report) as package:
        files = [Image.open(io.BytesIO(package.read(name))) for name in sorted(package.namelist()) if "media/" in name]
    assert len(files) == 3
    for picture, file in zip(pictures, files, strict=True):
        assert file.width / picture.width.inches >= 200
        assert file.width / file.height == pytest.approx(picture.width / picture.height, rel=0.01)
        assert picture._inline.docPr.get("descr")


@pytest.mark.filterwarnings("error")
def test_drawing_leaves_matplotlib_alone_and_does_not_warn(tmp_path, monkeypatch):
    import matplotlib

    before = dict(dict.items(matplotlib.rcParams))
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    written(tmp_path / "report.docx", every_block()[:1])
    assert dict(dict.items(matplotlib.rcParams)) == before


@pytest.mark.engine
def test_on_paper_no_number_is_broken_and_only_wide_tables_are_turned(report, tmp_path):
    with pdfplumber.open(libreoffice(report, "pdf", tmp_path)) as pdf:
        pages = [(page.width > page.height, page.extract_text()) for page in pdf.pages]
        assert min(letter["size"] for page in pdf.pages for letter in page.chars) > 7.95
    assert sum(len(re.findall(r"1,000,0\d\d\.00", text)) for _, text in pages) == 2 * 90 + 3 * (11 + 30 + 2)
    for number, (is_landscape, text) in enumerate(pages, start=1):
        assert is_landscape == ("C10" in text or "C29" in text)
        assert ("Row C" in text) == ("1,000,0" in text)
        assert f"Page {number} of {len(pages)}" in text


@pytest.fixture
def house_style(tmp_path):
    """As a German Word saves it, with a title page whose header the later pages take over."""
    bank = docx.Document()
    bank.styles["Heading 1"].style_id = "berschrift1"
    bank.styles["Heading 2"].style_id = "Caption"
    bank.styles["Caption"].delete()
    bank.sections[0].header.paragraphs[0].text = "Musterbank"
    bank.add_paragraph("Secret")
    picture = io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    bank.add_picture(picture)
    bank.add_section().left_margin = Pt(100)
    bank.save(tmp_path / "bank.docx")
    return tmp_path / "bank.docx"


@pytest.mark.parametrize("ending", ["docx", "dotx"])
def test_the_banks_styles_are_used_and_its_body_is_not(house_style, tmp_path, ending):
    styles = tmp_path / f"styles.{ending}"
    with zipfile.ZipFile(house_style) as source, zipfile.ZipFile(styles, "w") as copy:
        for name in source.namelist():
            kind = b"template.main" if ending == "dotx" else b"document.main"
            copy.writestr(name, source.read(name).replace(b"document.main", kind))
    path = written(tmp_path / "report.docx", [every_block()[1], Section("B", "B", "", "", [])], styles)
    report, body = docx.Document(path), body_of(path)
    assert paragraphs_in(body, "berschrift1") == ["Second", "B"]
    assert next(each for each in report.paragraphs if each.text.startswith("Table 1")).style.name == "Caption"
    pages = {(page.header.paragraphs[0].text, page.left_margin.pt) for page in report.sections}
    assert pages == {("Musterbank", 100)}
    assert "Secret" not in text_of(body)
    assert not [name for name in zipfile.ZipFile(path).namelist() if "media" in name]
    assert set(schema_errors(path)) <= set(schema_errors(house_style))


def test_an_earlier_report_can_give_the_styles(report, tmp_path):
    again = written(tmp_path / "again.docx", [Section("A", "A", "", "", [numbers("t", 2)])], report, "Cards")
    assert schema_errors(again) == []
    assert text_of(xml_parts(again)["word/header1.xml"]) == "Cards"


@pytest.mark.parametrize("content", [None, b"", b"not a package", b"PK\x05\x06" + bytes(18)])
def test_styles_that_cannot_be_read(tmp_path, content):
    if content is not None:
        (tmp_path / "bank.docx").write_bytes(content)
    with pytest.raises(sk.ScorecardError, match=r"Cannot read the styles in .*bank.docx.*\.docx or \.dotx"):
        written(tmp_path / "report.docx", every_block(), tmp_path / "bank.docx")
    assert not (tmp_path / "report.docx").exists()


def test_our_sentences_speak_of_sections_and_the_banks_are_left():
    template = for_word(template_with({"sheet": {"data": {"intro": "From the balance sheet."}}}, "It"))
    assert template["sheet"]["data"]["intro"] == "From the balance sheet."
    assert not [text for text in template["text"].values() if re.search(r"(?<!\{)\bsheets?\b", text)]
    assert template["table"]["sample_settings"]["note"] == "The splits are in the Data section."
    assert any("{sheet}" in text for text in template["text"].values())
