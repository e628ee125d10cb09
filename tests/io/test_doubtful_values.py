"""A value that could be read in two ways is read in the right one, or named."""

import ast
import re
import shlex
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.io.dates import as_dates

DAYS = pd.date_range("2023-01-01", "2024-08-22")
RANDOM = np.random.default_rng(0)


def loans(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(bad=np.arange(len(frame)) % 2)


def through_csv(frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    return sk.read_table(tmp_path / "loans.csv")


def test_two_digit_years_that_fit_one_order_need_no_format(tmp_path):
    frame = through_csv(loans(day=DAYS.strftime("%m/%d/%y")), tmp_path)
    assert as_dates(frame["day"]).tolist() == DAYS.date.tolist()


@pytest.mark.parametrize(
    "days",
    [
        DAYS,
        DAYS[[0, -1]],
        DAYS[DAYS.is_month_end],
        pd.date_range("2008-01-01", "2024-12-31", freq="BMS"),
        pd.date_range("2008-01-01", "2024-12-31", freq="BME"),
        pd.date_range("2005-01-01", periods=12, freq="MS"),
    ],
)
@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y", "%y-%b-%d", "%d-%b-%y"])
def test_two_digit_years_that_could_be_days_ask_for_the_format(days, spelling, tmp_path):
    frame = through_csv(loans(day=days.strftime(spelling)), tmp_path)
    if spelling == "%d-%b-%y" and days.day.nunique() >= 28:  # Excel's own spelling, which its days confirm
        assert as_dates(frame["day"]).tolist() == days.date.tolist()
    else:
        with pytest.raises(sk.ScorecardError, match=f"'day' has .*date_format='{spelling}'"):
            sk.Sample(frame, "bad", date="day")
    assert as_dates(frame["day"], spelling).tolist() == days.date.tolist()


@pytest.mark.parametrize(("spelling", "slip"), [("%d/%m/%y", "31/02/24"), ("%y/%m/%d", "23/02/30")])
def test_one_impossible_date_does_not_turn_the_others_round(spelling, slip):
    with pytest.raises(sk.ScorecardError, match=f"'{slip}' in row 601 .*cannot be read"):
        as_dates(pd.Series([*DAYS.strftime(spelling), slip]), spelling)
    with pytest.raises(sk.ScorecardError, match="comes first.*date_format="):
        as_dates(pd.Series([*DAYS.strftime(spelling), slip]))


def test_one_date_written_the_other_way_does_not_overrule_the_declared_format(tmp_path):
    months = DAYS[DAYS.is_month_start].strftime("%m/%d/%Y")
    frame = through_csv(loans(day=[*months, "13/01/2024"]), tmp_path)
    with pytest.raises(sk.ScorecardError, match="'13/01/2024' in row 21 .*cannot be read"):
        sk.Sample(frame, "bad", date="day", date_format="%m/%d/%Y")


def test_a_declared_day_before_the_month_is_not_overruled_by_iso_dates(tmp_path):
    roles = {"date": "day", "date_format": "%Y-%d-%m"}
    with pytest.raises(sk.ScorecardError, match=r"text=\['day'\]"):
        sk.Sample(through_csv(loans(day=["2024-01-02", "2024-01-03"]), tmp_path), "bad", **roles)
    sample = sk.Sample(sk.read_table(tmp_path / "loans.csv", text=["day"]), "bad", **roles)
    assert sample.date_range.astype(str).tolist() == ["2024-02-01", "2024-03-01"]


@pytest.mark.parametrize("born", ["13/02/55", "13/02/49", "13-Feb-38"])
def test_a_birth_is_not_put_in_the_future(born, tmp_path):
    frame = through_csv(loans(born=[born, "25/12/80"]), tmp_path)
    assert frame["born"][0] == born
    with pytest.raises(sk.ScorecardError, match="century"):
        as_dates(frame["born"])


@pytest.mark.parametrize(
    ("spelling", "date_format"),
    [
        *((each, each) for each in ("%Y-%m-%d %H:%M%z", "%d/%m/%Y %H:%M %z", "%Y-%m-%d %H:%M %Z", "%b %d %H:%M %z %Y")),
        ("%Y-%m-%dT%H:%M:%S%z", "ISO8601"),
        ("%Y-%m-%dT%H:%M:%S%z", None),
    ],
)
def test_offsets_across_a_change_of_the_clocks_give_the_day_as_written(spelling, date_format):
    times = pd.to_datetime(["2024-03-30 00:30", "2024-04-01 00:30"]).tz_localize("Europe/Berlin")
    sample = sk.Sample(loans(day=times.strftime(spelling)), "bad", date="day", date_format=date_format)
    assert sample.date_range.astype(str).tolist() == ["2024-03-30", "2024-04-01"]


@pytest.mark.parametrize("date_format", ["%Q", "%d/%d"])
def test_a_format_that_is_none_is_named(date_format):
    with pytest.raises(sk.ScorecardError, match="'day' cannot be read with date_format="):
        sk.Sample(loans(day=["1/2", "3/4"]), "bad", date="day", date_format=date_format)


@pytest.mark.parametrize(
    "values",
    [
        ["07", *map(str, RANDOM.integers(0, 60, 2999))],
        ["07", *map(str, RANDOM.integers(0, 9, 2999))],
        [f"{amount:07d}" for amount in RANDOM.integers(1000, 900_000, 3000)],
    ],
)
def test_zeros_before_amounts_ask_whether_they_are_codes(values, tmp_path):
    frame = through_csv(loans(x=values), tmp_path)
    with pytest.raises(sk.ScorecardError, match=r"'x' has '0.*numeric=\['x'\] or categorical=\['x'\]"):
        sk.Sample(frame, "bad")
    assert sk.Sample(frame, "bad", categorical=["x"]).kinds == {"x": "categorical"}
    sample = sk.Sample(frame, "bad", numeric=["x"])
    assert bins_of(sample) == bins_of(sk.Sample(loans(x=list(map(int, values))), "bad"))
    assert sk.Sample(frame, **sample.declaration).kinds == {"x": "numeric"}


def bins_of(sample):
    return sk.fit_binning(sample, solver="exact")["x"].bins


def test_padded_codes_and_serial_numbers_raise_no_question():
    frame = loans(
        zip_code=[f"{code:05d}" for code in RANDOM.integers(0, 99999, 500)],
        product=[f"{code:02d}" for code in RANDOM.integers(1, 12, 500)],
        loan=[f"{row:06d}" for row in range(500)],
    )
    assert set(sk.Sample(frame, "bad").kinds.values()) == {"categorical"}


@pytest.fixture
def with_stray_words():
    frame = loans(**{name: RANDOM.integers(0, 900, 200).astype(object) for name in "abcde"})
    for place, name in enumerate("abcde"):
        frame.loc[place + 9, name] = f"No {name}"
    frame.loc[50, "a"] = "Thin"
    return frame


def test_stray_words_of_all_columns_come_in_one_error_with_a_line_to_paste(with_stray_words):
    with pytest.raises(sk.ScorecardError, match="(?s)'a'.*row 10 of 200.*'Thin'.*'b'.*'c'.*'d'.*'e'") as raised:
        sk.Sample(with_stray_words, "bad", special_codes={"b": [-9]})
    codes = ast.literal_eval(str(raised.value).rpartition("special_codes=")[2])
    assert codes["b"] == [-9, "No b"]
    assert set(sk.Sample(with_stray_words, "bad", special_codes=codes).kinds.values()) == {"numeric"}


def test_the_command_gives_its_own_line_to_paste(with_stray_words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with_stray_words.to_csv("loans.csv", index=False)
    command = ["screen", "loans.csv", "--target", "bad", "--out", "screen.xlsx"]
    assert main(command) == 2
    assert main(command + shlex.split(capsys.readouterr().err.rpartition("as codes: ")[2])) == 0
    assert main(["init", "loans.csv", "--target", "bad"]) == 0
    assert '# "a" = ["No a", "Thin"]' in (tmp_path / "model.toml").read_text()


def test_a_percent_sign_that_some_rows_lack_is_named(tmp_path):
    frame = loans(use=["35%", "35", "60%", "20%"])
    for read in (lambda: through_csv(frame, tmp_path), lambda: sk.Sample(frame, "bad")):
        with pytest.raises(sk.ScorecardError, match="'use' has '35' beside '35%'"):
            read()
    assert through_csv(loans(use=["35%", "0.4", "0", "-9", "999"]), tmp_path)["use"].tolist() == [0.35, 0.4, 0, -9, 999]


@pytest.mark.parametrize(("lowest", "bare"), [(0, "0.9"), (5, "0.9"), (0, "0.15"), (0, "1")])
def test_a_small_number_that_may_be_a_percentage_is_not_read_as_a_fraction(lowest, bare, tmp_path):
    frame = loans(rate=[*(f"{tenths / 10}%" for tenths in range(10 * lowest, 201)), bare])
    for read in (lambda: through_csv(frame, tmp_path), lambda: sk.Sample(frame, "bad")):
        with pytest.raises(sk.ScorecardError, match=f"'rate' has '{bare}' beside"):
            read()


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
