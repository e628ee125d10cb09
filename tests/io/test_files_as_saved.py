"""Files as people save them give the clean result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from helpers import card_of, logistic_frame, shared

import scorecard_kit as sk
from scorecard_kit.io import workbooks

ROWS = 30
CLEAN = pd.DataFrame(
    {
        "bad": np.arange(ROWS) % 3 // 2,
        "amount": np.arange(ROWS) * 1234 + 950,
        "rate": (np.arange(ROWS) * 35 + 5) / 1000,
        "balance": np.where(np.arange(ROWS) == 4, np.nan, np.arange(ROWS) * 700.25 - 3000),
        "town": np.resize(["São Paulo", "NA", "Hull, East", "New York"], ROWS),
        "opened": pd.date_range("2023-01-05", periods=ROWS, freq="9D").astype("datetime64[us]"),
    }
)
EUROPEAN = str.maketrans(".,", ",.")


def spelled(**formats):
    return CLEAN.assign(**{name: CLEAN[name].map(spell, na_action="ignore") for name, spell in formats.items()})


def csv(frame=CLEAN, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def with_line(number, line):
    lines = csv().split("\n")
    return "\n".join([*lines[:number], line, *lines[number:]])


SAVED = {
    "semicolons and decimal commas": csv(sep=";", decimal=","),
    "tabs": csv(sep="\t"),
    "pipes with Excel's hint": "sep=|\n" + csv(sep="|"),
    "a BOM and Windows line ends": "\ufeff" + csv().replace("\n", "\r\n"),
    "old Mac line ends": csv().replace("\n", "\r"),
    "all quoted": csv(quoting=1),
    "thousands commas": csv(spelled(amount="{:,}".format, balance="{:,.2f}".format)),
    "thousands dots": csv(spelled(amount=lambda x: f"{x:,}".translate(EUROPEAN)), sep=";", decimal=","),
    "thousands spaces": csv(spelled(amount=lambda x: f"{x:,}".replace(",", "\u202f")), sep=";", decimal=","),
    "percent and dollars": csv(spelled(rate="{:.1%}".format, amount="${:,}".format)),
    "euros after": csv(spelled(balance=lambda x: f"{x:,.2f} €".translate(EUROPEAN)), sep=";", decimal=","),
    "full-width digits": csv(spelled(rate=lambda x: "".join(chr(ord(mark) + 0xFEE0) for mark in str(x)))),
    "brackets for minus": csv(spelled(balance=lambda x: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}")),
    "a title": 'Loans, as at March\n"Two\nlines"\n\n' + csv(),
    "a title and a margin": ",Loans,,,,,\n,,,,,,\n" + "".join(f",{line}\n" for line in csv().splitlines()),
    "spaces between values": csv(sep=" "),
    "a ruled line": with_line(1, "---,---,---,---,---,---"),
    "empty rows": with_line(7, "\n,,,,,\n  ") + "\n\n",
    "a repeated header": with_line(9, ",".join(CLEAN)),
    "a trailing separator": csv().replace("\n", ",\n"),
    "spaces": csv(
        spelled(town=lambda x: f" {x.replace(' ', '  ')}\xa0", amount=" {} ".format).rename(columns=" {} ".format)
    ),
    "decomposed letters": csv().replace("ã", "a\u0303"),
    "day first": csv(date_format="%d.%m.%Y"),
    "month first": csv(date_format="%m/%d/%Y"),
    "SAS dates": csv(date_format="%d%b%Y"),
}


def read(tmp_path, text, **options):
    (tmp_path / "loans.csv").write_bytes(text.encode())
    return sk.read_table(tmp_path / "loans.csv", **options)


@pytest.mark.parametrize("way", SAVED)
def test_it_equals_the_clean_file(way, tmp_path):
    pd.testing.assert_frame_equal(read(tmp_path, SAVED[way]), CLEAN, check_exact=True)


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (with_line(0, "Outcome,Loan,Loan,Loan,Customer,Customer"), "named 'Loan'.*header_row=", {"header_row": 2}),
        (with_line(0, "Went bad,Amount lent,Rate,Balance now,Home town,Day"), "header_row=2", {"header_row": 2}),
        (with_line(1, "0/1,EUR,%,EUR,,"), r"row 2 .*names or units.*skip_rows=\[2\]", {"skip_rows": [2]}),
        (csv() + "Total,565290,,,,", r"row 32 .*total.*skip_rows=\[32\]", {"skip_rows": [32]}),
        (csv() + "\nSource: the loan book,,,,,\n,,,,,\n", r"row 33 .*note.*skip_rows=\[33\]", {"skip_rows": [-1]}),
        (csv() + "(31 rows affected)", r"Row 32 .*skip_rows=\[32\]", {"skip_rows": [32]}),
    ],
)
def test_a_row_that_is_no_applicant_is_named_with_its_option(text, message, options, tmp_path):
    with pytest.raises(sk.ScorecardError, match=message):
        read(tmp_path, text)
    pd.testing.assert_frame_equal(read(tmp_path, text, **options), CLEAN)


def test_a_console_s_count_of_the_rows_is_reported_and_is_no_row(tmp_path):
    with pytest.warns(sk.ScorecardWarning, match="line 32 counts the rows"):
        pd.testing.assert_frame_equal(read(tmp_path, csv() + "(30 rows affected)"), CLEAN)


def test_a_workbook_with_a_title_text_numbers_and_other_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "loans.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["Extracted in March"]}).to_excel(book, sheet_name="Notes", index=False)
        mixed = spelled(amount=lambda x: f"${x:,}" if x % 4 else x, rate=lambda x: f"{x:.1%}" if x > 0.5 else x)
        mixed.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        CLEAN.to_excel(book, sheet_name="Old")
        book.sheets["Data"]["B1"], book.sheets["Old"].sheet_state = "Loans", "hidden"
    pd.testing.assert_frame_equal(sk.read_table(tmp_path / "loans.xlsx"), CLEAN, check_exact=True)


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("a;b\n1.200;x\n950;y\n", "'a' has '1.200'.*decimal=", {"decimal": ","}, [1200, 950]),
        ("a,b\n1.200,x\n950,y\n", "'a' has '1.200'.*decimal=", {"decimal": "."}, [1.2, 950]),
        ("a,b\n1.234,x\n45.127,y\n", "'a' has '1.234'.*decimal=", {"decimal": ","}, [1234, 45127]),
        ('a,b\n"1,200",x\n950,y\n', "'a' has '1,200'.*decimal=", {"decimal": "."}, [1200, 950]),
        ("5.5,x\n6.5,y\n7.5,x\n", "no header.*header_row=0", {"header_row": 0}, [5.5, 6.5, 7.5]),
    ],
)
def test_what_is_ambiguous_names_its_setting(text, message, options, expected, tmp_path):
    with pytest.raises(sk.ScorecardError, match=message):
        read(tmp_path, text)
    assert read(tmp_path, text, **options).iloc[:, 0].tolist() == expected


def test_an_ambiguous_date_names_its_setting(tmp_path):
    frame = read(tmp_path, "day,bad\n01/02/2024,0\n03/04/2024,1\n")
    with pytest.raises(sk.ScorecardError, match="date_format="):
        sk.Sample(frame, "bad", date="day")
    for days, spelling in ((frame["day"], "%d/%m/%Y"), ([45323, 45385], "excel"), ([23407, 23469], "sas")):
        assert sk.Sample(frame.assign(day=days), "bad", date="day", date_format=spelling).date_range.astype(
            str
        ).tolist() == ["2024-02-01", "2024-04-03"]


@pytest.mark.parametrize("line", ["1,2,3", "1,2,3,4,5,6,7"])
def test_an_uneven_row_is_named(line, tmp_path):
    with pytest.raises(sk.ScorecardError, match=f"Row 6 .* values where the others have 6: '{line}'"):
        read(tmp_path, with_line(5, line))


def test_a_dollar_sign_does_not_outweigh_a_decimal_comma(tmp_path):
    assert read(tmp_path, "a;b;c\n45.120;0,35;$30\n").iloc[0].tolist() == [45120, 0.35, 30]


def test_signs_as_excel_reads_them(tmp_path):
    assert read(tmp_path, 'a,b\n13.5%,1\n"$1,200",2\n950,3\n')["a"].tolist() == [0.135, 1200, 950]


@pytest.mark.parametrize("row", [0, 17])
def test_stray_text_is_named(row, tmp_path):
    text = csv(
        CLEAN.assign(
            balance=CLEAN["balance"]
            .map(lambda x: f"{x:.2f}".translate(EUROPEAN))
            .mask(CLEAN.index == row, "approx 500")
        ),
        sep=";",
        decimal=",",
    )
    frame = read(tmp_path, text)
    with pytest.raises(sk.ScorecardError, match=f"'balance'.*row {row + 1} of 30 is 'approx 500'"):
        sk.Sample(frame, "bad")
    assert sk.Sample(frame, "bad", special_codes={"balance": ["approx 500"]}).kinds["balance"] == "numeric"
    assert frame["balance"][1] == "-2299.75"


def test_a_frame_of_text_gets_the_same_care():
    frame = logistic_frame(1500, {"x": 1}).assign(x=lambda rows: (rows["x"] * 2000).round())
    card, dollars = card_of(sk.Sample(frame, "bad")), frame.assign(x=frame["x"].map("${:,.0f}".format))
    assert card_of(sk.Sample(dollars, "bad")) == card
    assert card.score(card.read_numbers(dollars[:1])).equals(card.score(frame[:1]))
    for spell, message in (
        ("{:,.0f}".format, "thousands or decimals"),
        (lambda x: f"{x:.1f}".translate(EUROPEAN), "decimal point"),
    ):
        with pytest.raises(sk.ScorecardError, match=f"'x'.*{message}"):
            sk.Sample(frame.assign(x=frame["x"].map(spell)), "bad")


def test_levels_that_differ_by_spaces_form_or_case():
    frame = logistic_frame(1200, {"x": 1})
    frame["town"] = np.where(
        frame["x"] > 0, np.resize(["São Paulo", " Sa\u0303o\xa0 Paulo"], 1200), np.resize(["hull", "Hull"], 1200)
    )
    result = sk.develop(sk.Sample(frame.drop(columns="x"), " BAD"), solver="exact")
    assert sorted(level for group in result.binning["town"].bins.groups for level in group) == ["São Paulo", "hull"]
    assert result.findings["message"].str.contains("differ only by case").any()
    assert result.scorecard.score(pd.DataFrame({"TOWN ": ["São Paulo", "Sa\u0303o   Paulo"]}))["score"].nunique() == 1


def test_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(sk.ScorecardError, match="20,001 columns"):
        read(tmp_path, ",".join(f"c{n}" for n in range(20_001)) + "\n" + "1," * 20_000 + "1\n")
    many = sk.Sample(pd.DataFrame({"x": np.arange(100_001), "bad": np.arange(100_001) % 2}), "bad", categorical=["x"])
    assert "limit is 100,000" in sk.fit_binning(many).skipped["x"]
    CLEAN.to_excel(tmp_path / "loans.xlsx", index=False)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(sk.ScorecardError, match="unpacks to"):
        sk.read_table(tmp_path / "loans.xlsx")


def test_the_files_as_their_owners_saved_them(hmeq):
    def saved(name, **options):
        return sk.read_table(shared(f"data/as-saved/{name}"), **options)

    pd.testing.assert_frame_equal(saved("hmeq.sas7bdat"), hmeq, check_dtype=False, rtol=1e-7)
    australian = saved("australian_semicolon_comma.csv")
    assert (len(australian), australian["A2"][0]) == (690, 22.08)
    with pytest.raises(sk.ScorecardError, match="encoding="):
        saved("bankloan_pt_cp1252.csv")
    portuguese = saved("bankloan_pt_cp1252.csv", encoding="cp1252")
    assert (len(portuguese), portuguese["Incumprimento"].sum(), "educação" in portuguese) == (500, 129, True)
    chinese = sk.Sample(saved("bankloan_zh_utf8bom.csv"), "违约", bad="是")
    assert (chinese.bads, chinese.rows - chinese.bads, chinese.exclusions["no_outcome"]) == (183, 517, 150)
    old_excel = sk.Sample(saved("bankloan_zh.xls"), "违约")
    assert (old_excel.rows, old_excel.bads) == (700, 183)
    assert saved("credit_approval_title_rows.xlsx").shape == (50, 6)
    mangled = saved("solicitacao_br_mangled_numbers.csv")
    for name in ("margem_bruta_acumulada", "diferenca_percentual_risco", "percentualRisco"):
        with pytest.raises(sk.ScorecardError, match=rf"'{name}'.* is '\d+\.\d{{3}}\."):
            sk.Sample(mangled[[name, "risco_baixo"]], "risco_baixo")
