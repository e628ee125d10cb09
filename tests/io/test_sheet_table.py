"""A cell of a workbook whose value is in doubt is read rightly, or named."""

import re
import tracemalloc
import zipfile

import openpyxl
import pytest

import scorecard_kit as sk


class Workbook:
    def __init__(self, path):
        self.path, self.book = path, openpyxl.Workbook()
        self.sheet = self.book.active
        self.sheet.append(["id", "town", "use", "bad"])
        for row in range(100):
            self.sheet.append([f"A{row}", "Hull", row / 100, row % 2])

    def read(self, *replacements, **options):
        """With patterns replaced in its XML, for what openpyxl does not write."""
        self.book.save(self.path)
        with zipfile.ZipFile(self.path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(self.path, "w") as archive:
            for name, content in parts.items():
                for pattern, replacement in replacements:
                    content = re.sub(pattern, replacement, content)
                archive.writestr(name, content)
        return sk.read_table(self.path, **options)


@pytest.fixture
def workbook(tmp_path):
    return Workbook(tmp_path / "loans.xlsx")


@pytest.mark.parametrize("slip", [35, "35"])
def test_a_bare_number_among_cells_shown_as_percentages_is_named(workbook, slip):
    for cell in workbook.sheet["C"][1:]:
        cell.number_format = "0%"
    assert workbook.read()["use"][35] == 0.35
    workbook.sheet["C37"], workbook.sheet["C37"].number_format = slip, "General"
    with pytest.raises(sk.ScorecardError, match="Cell C37 .*35.* among percentages"):
        workbook.read()


def test_cells_merged_down_give_each_row_the_value_and_cells_merged_across_are_named(workbook):
    workbook.sheet["B5"] = "York"
    workbook.sheet.merge_cells("B5:B7")
    assert workbook.read()["town"][2:7].tolist() == ["Hull", "York", "York", "York", "Hull"]
    workbook.sheet.merge_cells("B9:C9")
    with pytest.raises(sk.ScorecardError, match="Cell B9 .*merged with C9"):
        workbook.read()


def test_a_formula_is_read_only_where_the_file_holds_its_value(workbook):
    workbook.sheet["C5"], empty = "=D5*2", rb"<v ?/>|<v></v>"
    for replacements in ([], [(empty, b"<v>0</v>")]):
        with pytest.raises(sk.ScorecardError, match=r"Cell C5 .*'=D5\*2'.*save it"):
            workbook.read(*replacements)
    assert workbook.read((empty, b"<v>2</v>"))["use"][3] == 2
    assert workbook.read((empty, b"<v>0</v>"), (b'fullCalcOnLoad="1"', b""))["use"][3] == 0


def test_a_failed_lookup_is_missing_and_another_failure_is_named(workbook):
    workbook.sheet["B5"] = workbook.sheet["C5"] = "#N/A"
    assert workbook.read().loc[3, ["town", "use"]].isna().all()
    workbook.sheet["D7"] = "#DIV/0!"
    with pytest.raises(sk.ScorecardError, match="'bad'.*row 6 of 100 is '#DIV/0!'"):
        sk.Sample(workbook.read().assign(outcome=[0, 1] * 50), "outcome")
    workbook.sheet["B6"] = "#REF!"
    with pytest.raises(sk.ScorecardError, match="Cell B6 .*#REF!"):
        workbook.read()
    with pytest.raises(sk.ScorecardError, match="'town' has '#REF!' in row 5 .*formula failed"):
        sk.Sample(workbook.read(text=["town"])[["town"]].assign(bad=[0, 1] * 50), "bad")


def test_excel_s_escapes_make_no_other_level(workbook):
    workbook.sheet["B1"], workbook.sheet["B5"] = "town_x000D_\n", "Hull_x000D_"
    assert workbook.read()["town"].unique().tolist() == ["Hull"]


@pytest.mark.parametrize("cell", ["XFD60", "XFD1", "A1048576", "XFD1048576"])
def test_a_stray_cell_far_from_the_table_is_named_in_little_memory(workbook, cell):
    workbook.sheet[cell] = "x"
    workbook.book.save(workbook.path)
    tracemalloc.start()
    try:
        with pytest.raises(sk.ScorecardError, match=f"Cell {cell} .*lies far"):
            sk.read_table(workbook.path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_a_total_in_a_sheet_is_named_by_its_row(workbook):
    workbook.sheet.insert_rows(1, 2)
    workbook.sheet["A1"], workbook.sheet["C105"] = "Loans", 49.5
    with pytest.raises(sk.ScorecardError, match=r"skip_rows=\[105\]"):
        workbook.read()
    assert len(workbook.read(skip_rows=[105])) == 100
