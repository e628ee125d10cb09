"""Long text, tall rows and narrow pages: nothing is cut off, stranded or cramped."""

import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure

import scorecard_kit as sk
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.differences import differences
from scorecard_kit.render.excel.grid import PAPERS
from scorecard_kit.render.excel.layout import lay_out
from scorecard_kit.render.excel.record import read_pack
from scorecard_kit.render.excel.save import save_workbook
from scorecard_kit.render.figures import draw_chart
from scorecard_kit.render.word.columns import MeasuredTable
from scorecard_kit.report.build import build_document
from scorecard_kit.report.charts.trends import bad_rate_by_period
from scorecard_kit.report.document import Answer, Charts, Column, Document, Paragraph, Section, Table
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.score_tables import band_on_an_axis
from scorecard_kit.report.sections.findings import OPEN_COLUMNS, table_of_findings
from scorecard_kit.report.template import load_template


def table_of(kinds, rows):
    return Table("figures", "", "", [Column(f"c{place}", "A", kind) for place, kind in enumerate(kinds)], rows)


def sheet_of(*blocks):
    return Section("Sheet", "Title", "", "", blocks, portrait=True)


def planned(*blocks):
    return lay_out(sheet_of(*blocks), PAPERS["A4"], 1, False, "In full")


def running_text(layout):
    rows = [row for row in layout.rows if row.cells and row.cells[0].role in ("paragraph", "answer")]
    assert max(row.height for row in rows) < 409
    return "".join(row.cells[0].value for row in rows).replace(" ", "")


@pytest.mark.parametrize("block", [Paragraph, Answer])
@pytest.mark.parametrize("words", ["word ", "A short sentence. ", "W", "信用", "abcdefghijklmnopqrstuvwxyz "])
def test_a_long_paragraph_goes_on_over_rows(block, words):
    text = words * 1500 + "END"
    assert running_text(planned(block(text))) == text.replace(" ", "")


def test_a_text_too_long_for_its_cell_is_printed_below_the_table():
    text = "word " * 1500 + "END"
    layout = planned(table_of(["label", "text"], [["a", text], ["b", "Short"]]))
    assert running_text(layout) == text.replace(" ", "")


def test_replay_reads_a_paragraph_of_several_rows(tmp_path):
    text, path = " ".join(f"Sentence {number}." for number in range(600)), tmp_path / "pack.xlsx"
    document = Document("Title", "pack", [sheet_of(Paragraph(text))], replay_record={})
    save_workbook(document, path, load_template(), False)
    assert differences(read_pack(path), document)[0].empty
    book = openpyxl.load_workbook(path)
    book.active.cell(book.active.max_row, 1).value += " More."
    book.save(path)
    assert len(differences(read_pack(path), document)[0]) == 1


def test_a_few_tall_rows_start_on_the_first_page():
    table = table_of(["label", "text"], [["a", "line\n" * 13]] * 4)
    layout = planned(Paragraph("line\n" * 14), table)
    assert layout.breaks[0] > layout.body_rows[table][0]


def test_a_sheet_that_is_fitted_to_one_page_has_one_header():
    layout = planned(table_of(["label", "integer"], [["a", 1]] * 50))
    assert layout.one_page
    assert sum(row.cells[0].role == "header" for row in layout.rows if row.cells) == 1


def test_squeezing_leaves_text_readable_and_short_labels_whole():
    rows = [["Never seen", *[123456.78] * 7, "A reason of some length, that has to wrap more than once in its cell"]]
    table = table_of(["label", *["two"] * 7, "word"], [*rows, ["36 months", *[1] * 7, ""]])
    layout = planned(table)
    assert layout.widths[8] >= 26
    assert layout.rows[layout.body_rows[table][1]].height == 15


@pytest.mark.parametrize(
    ("band", "label"),
    [("(690, 700]", "Up to 700"), ("[690, 700)", "From 690"), ("(700, inf)", "Over 700"), ("(-inf, 6)", "Under 6")],
)
def test_an_axis_names_a_band_by_one_end(band, label):
    assert band_on_an_axis(band, load_template()) == label


def test_a_line_of_rates_starts_at_zero():
    periods = pd.DataFrame({"sample": "new", "period": ["a", "b"], "bad_rate": [0.2, 0.21], "mean_pd": float("nan")})
    template = load_template()
    low, high = draw_chart(bad_rate_by_period(periods, template), template, Figure().add_subplot()).get_ylim()
    assert low == 0
    assert high > 0.215


def test_in_a_narrow_document_the_entries_stay_with_their_finding():
    finding = {"finding_id": "calibration-development", "sample": "Development", "status": "inconclusive"}
    finding |= {"value": "Difference in log-odds", "message": "Some words. " * 20, "evidence": "Discrimination"}
    measured = MeasuredTable(table_of_findings("findings", [finding], OPEN_COLUMNS, load_template()), "Georgia", 9)
    assert (measured.parts(640), measured.entries_below(640)) == ([[0, 1, 2, 3, 4, 5]], [6, 7, 8])
    assert (measured.parts(900), measured.entries_below(900)) == ([list(range(9))], [])


def test_one_period_has_no_trend_and_no_span(stored_result, stored_sample):
    result = sk.monitor(stored_result.scorecard, stored_sample.frame.assign(day="2017-07-03"), date="day")
    document = build_document(Inputs.of("monitoring", result, load_template(), About()))
    assert document.tables["psi_map"].title == "2017-07"
    assert not [block for section in document.sections for block in section.blocks if isinstance(block, Charts)]
