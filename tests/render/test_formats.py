"""Text that looks like one of a workbook's character codes, such as _x000D_, stays as it was given."""

import openpyxl
import pandas as pd
import pytest
from helpers import libreoffice, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit.render.formats import safe_text, unescaped

LEVELS = ["a_x000D_b", "_x0041_"]


@pytest.fixture(scope="module")
def frame():
    rows = logistic_frame(1500, {"x": 1})
    return rows.assign(x=(rows["x"] > 0).map(dict(zip([True, False], LEVELS, strict=True))))


@pytest.fixture(scope="module")
def result(frame):
    return sk.develop(sk.Sample(frame, "bad"), solver="exact")


@pytest.mark.parametrize("text", [*LEVELS, "_x005F_", "_x000D_x000A_", "_x12_", "x000D_"])
def test_escaping_can_be_undone(text):
    assert unescaped(safe_text(text)) == text


@pytest.mark.engine
def test_a_spreadsheet_shows_it_as_it_was_given(result, frame, tmp_path):
    result.to_excel(tmp_path / "pack.xlsx")
    saved = libreoffice(tmp_path / "pack.xlsx", "xlsx", tmp_path)
    assert set(LEVELS) <= {row[1] for row in read_tables(saved)["points"]}
    assert sk.replay(saved, frame).same
    assert sk.replay(tmp_path / "pack.xlsx", frame).same


def test_it_comes_back_from_a_bins_workbook(result, tmp_path):
    sample, path = result.samples["development"], tmp_path / "bins.xlsx"
    sk.write_bins(result.binning, sample, path)
    book = openpyxl.load_workbook(path)
    book["Groups"].cell(book["Groups"].max_row, 7, "Policy")
    book.save(path)
    assert set(sk.read_bins(path, sample, result.binning).table("x")["bin"]) == set(LEVELS)


def test_it_comes_back_from_a_scored_workbook(result, tmp_path):
    pd.DataFrame({"x": LEVELS}).to_csv(tmp_path / "new.csv", index=False)
    sk.score_file(result.scorecard, tmp_path / "new.csv", tmp_path / "scored.xlsx")
    assert sk.read_table(tmp_path / "scored.xlsx")["x"].tolist() == LEVELS
