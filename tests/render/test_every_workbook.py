"""What holds for a workbook of every kind: Excel can open it, it shows without recalculation, and it is finished."""

import re
import zipfile
from collections import Counter

import openpyxl
import pandas as pd
import pdfplumber
import pytest
from helpers import STORED, libreoffice
from ooxml import schema_errors, xml_parts
from openpyxl.utils import range_boundaries
from workbooks import OTHERS, PACKS, users_names, workbook

import scorecard_kit as sk

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("every_workbook")]
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
UNFINISHED = {
    "not a number": r"(?<![\w-])-?(inf|nan|NaN|NaT|<NA>)\b",
    "interval": r"\[-?[\d.]+, -?[\d.]+\)|\(-?[\d.]+, -?[\d.]+\]",
    "exponent": r"(?<![\w.])\d+(\.\d+)?[eE][-+]\d\d",
    "Python": r"np\.\w+\(|\['|\{'|(?<!\w)\('.*',|<\w+ object|Timestamp\(|\{\w+(:.*)?\}|\b[A-Z]\w+\(\w+=",
}


@pytest.fixture(params=[*PACKS, *OTHERS])
def path(request, tmp_path_factory):
    return workbook(request.param, tmp_path_factory)


def charts_of(path):
    return {name: root for name, root in xml_parts(path).items() if name.startswith("xl/charts/chart")}


def values_of(parent, tag):
    return [each.get("val") for each in parent.iterfind(f"{C}{tag}")]


def changed(source, part, old, new, path):
    with zipfile.ZipFile(source) as package, zipfile.ZipFile(path, "w") as copy:
        for name in package.namelist():
            content = package.read(name)
            copy.writestr(name, re.sub(old, new, content, count=1) if name == part else content)
    return path


def test_every_part_follows_the_schemas(path):
    assert schema_errors(path) == []


@pytest.mark.parametrize("name", ["pack_v1", "bins_v1", "scored_v1"])
def test_so_do_the_workbooks_of_the_first_release(name):
    assert schema_errors(STORED / f"{name}.xlsx") == []


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("xl/worksheets/sheet1.xml", b"<sheetData>", b"<drawing/><sheetData>"),
        ("xl/charts/chart1.xml", b'axPos val="', b'axPos val="x'),
        ("xl/_rels/workbook.xml.rels", b"sheet1.xml", b"sheet99.xml"),
    ],
)
def test_a_planted_fault_is_caught(part, old, new, tmp_path):
    errors = schema_errors(changed(STORED / "pack_v1.xlsx", part, old, new, tmp_path / "faulty.xlsx"))
    assert errors
    assert all(error.startswith(part) for error in errors)


def test_the_cells_and_names_are_within_what_excel_opens(path):
    book = openpyxl.load_workbook(path)
    assert len({name.lower() for name in book.defined_names}) == len(book.defined_names)
    for name in book.defined_names:
        assert re.fullmatch(r"[^\W\d][\w.]{0,254}", name)
        assert not re.fullmatch(r"(?i)[a-z]{1,3}\d+|r\d*(c\d*)?|c\d*", name)
    assert all(len(each.value) <= 255 for each in book.custom_doc_props)
    assert book.calculation.fullCalcOnLoad
    for sheet in book:
        merged = [cell for cells in sheet.merged_cells.ranges for cell in cells.cells]
        assert len(merged) == len(set(merged)), sheet.title
        assert all((row.height or 0) <= 409 for row in sheet.row_dimensions.values())
        assert all(column.width <= 255 for column in sheet.column_dimensions.values())
        for formula in (cell.value for row in sheet for cell in row if cell.data_type == "f"):
            assert len(formula) <= 8192
            assert all(len(text) <= 257 for text in re.findall(r'"(?:[^"]|"")*"', formula))


def test_the_charts_are_within_what_excel_opens(path):
    for name, chart in charts_of(path).items():
        series, plot = list(chart.iter(f"{C}ser")), chart.find(f".//{C}plotArea")
        numbers = [str(place) for place in range(len(series))]
        assert 0 < len(series) <= 255, name
        for tag in ("idx", "order"):
            assert [values_of(each, tag)[0] for each in series] == numbers, name
        assert {values_of(entry, "idx")[0] for entry in chart.iter(f"{C}legendEntry")} <= set(numbers), name
        axes = [each for each in plot if each.tag.endswith("Ax")]
        crosses = {values_of(axis, "axId")[0]: values_of(axis, "crossAx")[0] for axis in axes}
        assert len(crosses) == len(axes), name
        for first, second in (values_of(each, "axId") for each in plot if each.tag.endswith("Chart")):
            assert (crosses[first], crosses[second]) == (second, first), name
        for scaling in chart.iter(f"{C}scaling"):
            low, high = ([*map(float, values_of(scaling, end))] for end in ("min", "max"))
            assert not (low and high) or low < high, name
            assert not (low and values_of(scaling, "logBase")) or low[0] > 0, name
        for count in chart.iter(f"{C}ptCount"):
            assert all(int(point.get("idx")) < int(count.get("val")) for point in count.itersiblings(f"{C}pt")), name


def test_every_chart_stores_what_its_cells_hold(path):
    book = openpyxl.load_workbook(path, data_only=True)
    for name, chart in charts_of(path).items():
        for reference in chart.iter(f"{C}numRef", f"{C}strRef"):
            sheet, _, cells = reference.findtext(f"{C}f").rpartition("!")
            left, top, _, bottom = range_boundaries(cells)
            rows = book[sheet.strip("'").replace("''", "'")].iter_rows(top, bottom, left, left, values_only=True)
            held = {place: value for place, (value,) in enumerate(rows) if value is not None}
            stored = {int(point.get("idx")): point.findtext(f"{C}v") for point in reference.iter(f"{C}pt")}
            assert stored.keys() == held.keys(), (name, sheet, cells)
            stored = {place: text if isinstance(held[place], str) else float(text) for place, text in stored.items()}
            assert stored == pytest.approx(held), (name, sheet, cells)


def test_every_chart_has_its_titles_and_alt_text(path):
    def title_of(element):
        title = element.find(f"{C}title")
        return "" if title is None else "".join(title.itertext()).strip()

    charts = charts_of(path)
    for name, chart in charts.items():
        assert title_of(chart.find(f"{C}chart")), name
        shown = [axis for axis in chart.iter(f"{C}catAx", f"{C}valAx") if values_of(axis, "delete") != ["1"]]
        assert len(shown) >= 2
        assert all(map(title_of, shown)), (name, title_of(chart.find(f"{C}chart")))
    frames = [each for root in xml_parts(path).values() for each in root.iterfind(".//{*}nvGraphicFramePr/{*}cNvPr")]
    assert len([frame for frame in frames if frame.get("descr")]) == len(charts)


def unfinished_cells(sheet, names):
    for cell in (cell for row in sheet[sheet.print_area.rpartition("!")[2]] for cell in row):
        value, faults = cell.value, []
        if isinstance(value, str):
            faults = [fault for fault, pattern in UNFINISHED.items() if re.search(pattern, value)]
            if cell.font.b and re.fullmatch(r"[A-Za-z\d]+(_[a-z\d]+)+", value) and value not in names:
                faults.append("snake_case heading")
        elif isinstance(value, int | float) and value:
            needs_exponent = cell.number_format == "General" and not 1e-4 <= abs(value) < 1e11
            faults = ["exponent"] if needs_exponent or "E+" in cell.number_format else []
        yield from ((sheet.title, fault, cell.coordinate, value) for fault in faults)


def test_nothing_that_is_printed_reads_like_a_program(path):
    names, book = users_names(), openpyxl.load_workbook(path, data_only=True)
    found = [fault for sheet in book for fault in unfinished_cells(sheet, names)]
    for name, chart in charts_of(path).items():
        words = chart.xpath("//*[local-name()='t' or local-name()='tx' or local-name()='cat']//text()")
        found += [
            (name, fault, "", text) for text in words for fault in UNFINISHED if re.search(UNFINISHED[fault], text)
        ]
    assert not found, {fault[:2]: fault[2:] for fault in found}


def wrong_results(path, folder):
    """The formulas whose stored result is not what LibreOffice works out, and how many formulas there are."""
    formulas, stored = openpyxl.load_workbook(path), openpyxl.load_workbook(path, data_only=True)
    recalculated = openpyxl.load_workbook(libreoffice(path, "xlsx", folder), data_only=True)
    cells = [
        (sheet.title, cell.coordinate) for sheet in formulas for row in sheet for cell in row if cell.data_type == "f"
    ]
    wrong = []
    for sheet, cell in cells:
        ours, theirs = stored[sheet][cell].value, recalculated[sheet][cell].value
        if ours != (pytest.approx(theirs, rel=1e-10, abs=1e-12) if isinstance(theirs, float | int) else theirs):
            wrong.append((sheet, cell, ours, theirs))
    return wrong, len(cells)


def test_every_formula_has_a_stored_result(path):
    for name, root in xml_parts(path).items():
        cells = [formula.getparent() for formula in root.iterfind(".//{*}c/{*}f")]
        assert [cell.get("r") for cell in cells if not cell.findtext("{*}v") and cell.get("t") != "str"] == [], name


@pytest.mark.engine
@pytest.mark.parametrize("kind", PACKS)
def test_every_stored_result_is_what_libreoffice_works_out(kind, tmp_path_factory, tmp_path):
    wrong, count = wrong_results(workbook(kind, tmp_path_factory), tmp_path)
    assert not wrong, Counter(sheet for sheet, *_ in wrong)
    assert count > 50


@pytest.mark.engine
def test_a_planted_wrong_result_is_caught(tmp_path_factory, tmp_path):
    source = workbook("graded", tmp_path_factory)
    part = f"xl/worksheets/sheet{openpyxl.load_workbook(source).sheetnames.index('Calculator') + 1}.xml"
    planted = changed(source, part, rb"</f><v>[\d.]+</v>", b"</f><v>12345</v>", tmp_path / "planted.xlsx")
    assert [ours for sheet, _, ours, _ in wrong_results(planted, tmp_path)[0] if sheet == "Calculator"] == [12345]


def test_pandas_shows_the_calculator(tmp_path_factory):
    cells = pd.read_excel(workbook("graded", tmp_path_factory), "Calculator", header=None)
    (row,) = cells.index[cells[0] == "Score"][:1]
    score, risk, grade, decision = cells.loc[row + 1].dropna()
    assert (300 < score < 900, 0 < risk < 1, grade in "ABCD", decision in ("Approve", "Decline")) == (True,) * 4


@pytest.mark.engine
@pytest.mark.parametrize("kind", ["demo", "lending_club", "committee"])
def test_every_page_prints_legibly(kind, tmp_path_factory, tmp_path):
    with pdfplumber.open(libreoffice(workbook(kind, tmp_path_factory), "pdf", tmp_path)) as printed:
        assert 2 <= len(printed.pages) <= (3 if kind == "committee" else 100)
        faults = []
        for page in printed.pages:
            letters = [letter for letter in page.chars if letter["text"].strip() and letter["upright"]]
            body = [letter for letter in letters if 40 < letter["top"] < page.height - 45]  # without header and footer
            sizes = Counter(round(letter["size"], 1) for letter in body).most_common(1)
            text = "".join(letter["text"] for letter in letters)
            if not sizes or sizes[0][0] < 7.5 or "###" in text:
                faults.append((page.page_number, sizes, "###" in text, text[:60]))
            page.close()
    assert not faults, "\n".join(map(str, faults))


def test_the_sheets_and_names_of_the_first_release_are_still_there(tmp_path):
    sk.replay(STORED / "pack_v1.xlsx", STORED / "loans.csv").result.to_excel(tmp_path / "pack.xlsx")
    then, now = (openpyxl.load_workbook(path) for path in (STORED / "pack_v1.xlsx", tmp_path / "pack.xlsx"))
    assert set(then.sheetnames) - set(now.sheetnames) == set()
    assert set(then.defined_names) - set(now.defined_names) == set()
