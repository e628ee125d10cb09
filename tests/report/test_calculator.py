"""The Calculator and Implementation sheets against Python's own results."""

from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from helpers import as_frame, card_of, libreoffice, logistic_frame, read_tables
from random_cards import random_card
from random_expressions import random_derived_card

import scorecard_kit as sk
from scorecard_kit.core.applicants import edge_applicants, expected_scores
from scorecard_kit.render.excel.grid import PAPERS
from scorecard_kit.render.excel.layout import lay_out
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.sections.calculator import calculator
from scorecard_kit.report.sections.implementation import implementation
from scorecard_kit.report.template import load_template

pytestmark = pytest.mark.filterwarnings("ignore::scorecard_kit.ScorecardWarning")
SCALING = {"base_score": 40, "base_odds": 2, "pdo": 20}
TYPED_AND_SHOWN = ("calculator", "calculator_reasons")


@pytest.fixture(scope="module")
def card(loans):
    plain = card_of(loans[0], sk.fit_binning(loans[0], variables=["age", "utilisation", "housing"], solver="exact"))
    return plain.with_grades({"A": 0.05, "B": 1}).with_cutoff(545).with_reasons({"age": "Too young"})


def written(section, card, path):
    template = load_template()
    write_workbook(path, [section(template, card)], template, "Card")
    return read_tables(path, data_only=True)


def test_it_opens_on_an_applicant_with_the_result_and_reasons_that_python_gives(card, tmp_path):
    tables = written(calculator, card, tmp_path / "sheet.xlsx")
    applicant = pd.DataFrame([dict(row[:2] for row in tables["calculator"][1:])])
    expected = card.score(applicant).iloc[0]
    decision = "Approve" if expected["score"] >= 545 else "Decline"
    shown = [tables[f"headline_applicant_{key}"][1][0] for key in ("score", "pd", "grade", "decision")]
    assert shown == pytest.approx([*expected, decision])
    reasons = card.reasons(applicant).filter(like="reason_").iloc[0].dropna().tolist()
    assert len(reasons) >= 2
    assert [row[1] for row in tables["calculator_reasons"][1:] if row[1]] == reasons


def test_a_variable_that_is_mostly_missing_starts_empty(tmp_path):
    frame = logistic_frame(2000, {"rare": 1, "x": 1})
    frame["rare"] = frame["rare"].mask(frame.index >= 400)
    card = card_of(sk.Sample(frame, "bad", derive={"gap": "x - COALESCE(rare, 0)"}))
    tables = written(calculator, card, tmp_path / "sheet.xlsx")
    applicant = dict(row[:2] for row in tables["calculator"][1:])
    assert applicant["rare"] is None
    assert tables["calculated"][1][0] == card.score(pd.DataFrame([applicant]))["score"][0]


def test_only_the_entries_can_be_typed_in(card, tmp_path):
    written(calculator, card, tmp_path / "sheet.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active
    assert (sheet.protection.sheet, sheet.protection.password) == (True, None)
    assert [row[0].value for row in sheet for cell in row if not cell.protection.locked] == card.variables


@pytest.mark.engine
def test_equal_losses_and_no_loss_read_as_in_python(tmp_path):
    frame = pd.DataFrame({"b": [0, 1] * 50, "a": [1, 0] * 50, "bad": [0, 0, 0, 1, 1] * 20})
    rows = [(name, label, points) for name in "ba" for label, points in (("< 1", 10), (">= 1", 30))]
    card = sk.read_points_table(pd.DataFrame(rows, columns=["variable", "bin", "points"]), **SCALING)
    card, path = sk.with_development(card, sk.Sample(frame, "bad")), tmp_path / "sheet.xlsx"
    written(calculator, card, path)
    book = openpyxl.load_workbook(path)
    (_, entries), (_, reasons) = (next(book.defined_names[name].destinations) for name in TYPED_AND_SHOWN)
    for value in (0, 1, "many"):
        for row in book.copy_worksheet(book.active)[entries][1:]:
            row[1].value = value
    book.save(path)
    sheets = openpyxl.load_workbook(libreoffice(path, "xlsx", tmp_path), data_only=True).worksheets[1:]
    tied, best, refused = ([row[1].value for row in sheet[reasons][1:]] for sheet in sheets)
    assert tied == card.reasons(pd.DataFrame({"a": [0], "b": [0]})).filter(like="reason_").iloc[0].tolist()
    assert (best[0][:5], best[1], refused) == ("None:", None, [None, None])


@pytest.mark.slow
@pytest.mark.engine
def test_the_stored_results_of_random_cards_are_libreoffice_s(tmp_path):
    template, path = load_template(), tmp_path / "cards.xlsx"
    cards = [*(random_derived_card(seed)[0] for seed in range(8)), *(random_card(seed)[0] for seed in range(2))]
    sections = [replace(calculator(template, card), name=f"Card {number}") for number, card in enumerate(cards)]
    write_workbook(path, sections, template, "Cards")
    books = (openpyxl.load_workbook(each, data_only=True) for each in (path, libreoffice(path, "xlsx", tmp_path)))
    for ours, theirs in zip(*books, strict=True):
        for cell in (cell for row in ours for cell in row):
            found = theirs[cell.coordinate].value
            expected = pytest.approx(found) if isinstance(found, float | int) else found
            assert cell.value == expected, (ours.title, cell.coordinate)


def test_the_expected_points_decisions_and_reasons_are_python_s(card, tmp_path):
    tables, applicants = (
        written(implementation, card, tmp_path / "sheet.xlsx"),
        edge_applicants(card, every_level=False),
    )
    results, scored = as_frame(tables["expected_results"]), expected_scores(card, applicants)
    assert results["Grade"].tolist() == scored["grade"].tolist()
    assert (results["Decision"] == "Approve").tolist() == (scored["score"] >= 545).tolist()
    assert (as_frame(tables["expected_points"])["Points"].sum(axis=1) == results["Score"]).all()
    codes = as_frame(tables["reason_codes"]).set_index("Code")["Wording"]
    reasons = card.reasons(applicants).filter(like="reason_")
    for listed, (_, expected) in zip(results["Reasons"].fillna(""), reasons.iterrows(), strict=True):
        assert [codes[code] for code in listed.split(", ") if code] == expected.dropna().tolist()


@pytest.mark.slow
@pytest.mark.parametrize("section", [calculator, implementation])
def test_forty_long_names_fit_a_portrait_page(section):
    names = [f"balance_of_all_revolving_accounts_{number}" for number in range(40)]
    rows = [(name, label, points) for name in names for label, points in (("< 0.123456", 1), (">= 0.123456", 3))]
    card = sk.read_points_table(pd.DataFrame(rows, columns=["variable", "bin", "points"]), **SCALING)
    card = sk.with_development(card, sk.Sample(logistic_frame(300, dict.fromkeys(names, 0.1)), "bad"))
    built = section(load_template(), card)
    assert lay_out(built, PAPERS["A4"], 1, False).portrait
    assert "Not provided" not in str([table.rows for table in built.tables])
