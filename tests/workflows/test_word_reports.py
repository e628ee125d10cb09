"""Results in Word: the same figures as the workbook, the commands, and the care taken of the user's files."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pytest
from helpers import libreoffice
from ooxml import schema_errors
from openpyxl.utils import range_boundaries
from word_documents import body_of, paragraphs_in, word_tables

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.render.formats import NUMBER_FORMATS, displayed

EVERY_SHEET_AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,-1"
ROLES = ["--target", "status", "--bad", "Bad", "--good", "Good"]


def shown_sheets(path):
    folder = libreoffice(path, EVERY_SHEET_AS_SHOWN, path.parent)
    folder = next(parent for parent in folder.parents if parent.name == "converted")
    return {
        file.stem.partition("-")[2]: list(csv.reader(file.read_text("utf-8").splitlines(keepends=True)))
        for file in folder.glob(f"{path.stem}-*.csv")
    }


def printed_tables(path):
    """As LibreOffice shows them."""
    book, sheets, tables = openpyxl.load_workbook(path), shown_sheets(path), {}
    for name, defined in book.defined_names.items():
        ((sheet, cells),) = defined.destinations
        left, top, right, bottom = range_boundaries(cells)
        last_printed = int(re.search(r"\d+$", book[sheet].print_area)[0])
        if top <= last_printed and sheet != "Calculator" and name != "contents":
            groups, *rows = [row[left - 1 : right] for row in [[], *sheets[sheet]][top - 1 : bottom + 1]]
            tables[name] = [row for row in rows if row != groups or not any(row)]  # they repeat with the header
    return tables


def comparable(rows):
    """Without the header rows that a sheet repeats, and the blanks beside a subheading."""
    kept = [rows[0], *(row for row in rows[1:] if row != rows[0])]
    texts = [[re.sub(r"(\b[oi]n the (\S+ ))?\b(sheet|section)", r"\2section", text) for text in row] for row in kept]
    return [row if any(row[1:]) else row[:1] for row in texts]


@pytest.mark.slow
@pytest.mark.engine
@pytest.mark.parametrize("kind", ["pack", "validation", "review", "monitoring"])
def test_every_printed_cell_is_the_workbooks(kind, developed, loans, tmp_path):
    results = {
        "pack": lambda: developed,
        "validation": lambda: sk.validate(sk.ScoreColumn("old_score"), *loans),
        "review": lambda: sk.review_shortlist(loans[0], ["utilisation", "age", "income"]),
        "monitoring": lambda: sk.monitor(developed.scorecard, loans[2]),
    }
    result = results[kind]()
    result.to_excel(tmp_path / "report.xlsx")
    result.to_word(tmp_path / "report.docx")
    assert schema_errors(tmp_path / "report.docx") == []
    in_workbook, in_word = printed_tables(tmp_path / "report.xlsx"), word_tables(tmp_path / "report.docx")
    assert len(in_workbook) > 3
    assert {name for name, rows in in_word.items() if len(rows) > 1} <= set(in_workbook)
    for name, rows in in_workbook.items():
        assert comparable(in_word[name]) == comparable(rows), name


@pytest.mark.engine
def test_numbers_are_rounded_as_a_spreadsheet_rounds_them(tmp_path):
    random = np.random.default_rng(0)
    halves = [whole + 0.5**power for whole in (0, 2, 99_999) for power in range(1, 8)]
    anything = (random.random(100) * 10.0 ** random.integers(-3, 6, 100)).round(9).tolist()
    values = [0, 1, 1200, 0.0001, *halves, *anything]
    values += [-value for value in values]
    kinds = [kind for kind, pattern in NUMBER_FORMATS.items() if pattern not in ("General", "yyyy-mm-dd")]
    book = openpyxl.Workbook()
    for row, value in enumerate(values, start=1):
        for column, kind in enumerate(kinds, start=1):
            book.active.cell(row, column, value).number_format = NUMBER_FORMATS[kind]
    book.save(tmp_path / "numbers.xlsx")
    for value, row in zip(values, shown_sheets(tmp_path / "numbers.xlsx")["Sheet"], strict=True):
        assert [displayed(value, kind) for kind in kinds] == row, value


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (2.675, "two", "2.68"),
        (-1.005, "two", "-1.01"),
        (0.002675, "finest_percent", "0.268%"),
        (0.1 + 0.2, "plain", "0.3"),
        (0.00003, "plain", "0.00003"),
        (1e12, "plain", "1000000000000"),
    ],
)
def test_a_number_is_taken_in_decimals_although_binary_cannot_hold_it(value, kind, text):
    assert displayed(value, kind) == text


@pytest.fixture(scope="module")
def comparison():
    return sk.compare_scores(
        {"Old": sk.ScoreColumn("old_score"), "Age": sk.ScoreColumn("age")}, sk.simulated_sample(600)
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docx.Document().save("bank.docx")
    return tmp_path


def test_only_our_own_unchanged_document_is_replaced(comparison, folder):
    comparison.to_word("report.docx")
    comparison.to_word("report.docx")
    edited = docx.Document("report.docx")
    edited.add_paragraph("My remark")
    edited.save("report.docx")
    Path("notes.docx").write_text("Mine")
    for name, reason in {"report": "edited", "bank": "not a Word document as", "notes": "not a Word document"}.items():
        before = Path(f"{name}.docx").read_bytes()
        with pytest.raises(sk.ScorecardError, match=f"{reason}.*overwrite=True"):
            comparison.to_word(f"{name}.docx")
        assert Path(f"{name}.docx").read_bytes() == before
        comparison.to_word(f"{name}.docx", overwrite=True)
        assert schema_errors(f"{name}.docx") == []


def test_the_styles_are_never_replaced(comparison, folder):
    Path("ours.toml").write_text('word.styles = "bank.docx"')
    for given in ({"styles": "bank.docx"}, {"template": "ours.toml"}):
        with pytest.raises(sk.ScorecardError, match="gives the styles"):
            comparison.to_word("bank.docx", overwrite=True, **given)


def test_the_wrong_ending_names_the_remedy(comparison, folder):
    with pytest.raises(sk.ScorecardError, match="to_word"):
        comparison.to_excel("report.docx")
    with pytest.raises(sk.ScorecardError, match="to_excel"):
        comparison.to_word("report.xlsx")
    with pytest.raises(sk.ScorecardError, match=r"Word document.*\.xlsx"):
        sk.replay("bank.docx", sk.simulate_portfolio(100))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "bank.docx"], "Will not replace"),
        (["--word", "bank.docx"], "Will not replace"),
        (["--word", "new.xlsx"], "ends in .docx"),
        (["--out", "new.docx", "--word", "new.docx"], "another output"),
        (["--out", "new.docx", "--styles", "absent.docx"], "Cannot read the styles"),
        (["--styles", "bank.docx"], "is for a Word document"),
    ],
)
def test_a_command_refuses_before_it_reads_the_loans(folder, capsys, flags, message):
    assert main(["develop", "absent.csv", *ROLES, *flags]) != 0
    assert message in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "validate --score old_score",
        "strategy --score old_score --margin 0.08 --lgd 0.6",
        "fairness --score old_score --cutoff 500 --group housing",
        "screen --methods ks",
    ],
)
def test_commands_write_word(folder, command):
    sk.simulate_portfolio(800).to_csv("loans.csv", index=False)
    name, *flags = command.split()
    assert main([name, "loans.csv", *ROLES, *flags, "--out", "report.docx"]) == 0
    assert schema_errors("report.docx") == []
    assert word_tables("report.docx")


@pytest.mark.slow
def test_a_settings_file_gives_both_files(folder, capsys):
    sk.simulate_portfolio(3000)[["status", "utilisation"]].to_csv("loans.csv", index=False)
    Path("model.toml").write_text(
        'data.file = "loans.csv"\nsample = { target = "status", bad = "Bad", good = "Good" }\n'
        'binning.solver = "exact"\n'
        'pack = { word = "model.docx", styles = "bank.docx", name = "Loans" }'
    )
    assert main(["develop", "model.toml"]) == 0
    assert "Wrote model.xlsx and model.docx" in capsys.readouterr().out
    body = body_of("model.docx")
    assert paragraphs_in(body, "Title") == ["Loans"]
    assert paragraphs_in(body, "Toc1") == paragraphs_in(body, "Heading1")
    assert "Calculator" in openpyxl.load_workbook("model.xlsx").sheetnames
    assert "Calculator" not in paragraphs_in(body, "Heading1")
    assert docx.Document("model.docx").sections[0].page_width == docx.Document("bank.docx").sections[0].page_width


@pytest.mark.slow
def test_a_workbook_needs_no_python_docx():
    program = "import sys, scorecard_kit.workflows.project; sys.exit('docx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
