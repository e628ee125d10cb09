import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import card_of, logistic_frame

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.applicants import expected_scores
from scorecard_kit.io import chunks, delimited


@pytest.fixture(scope="module")
def loans():
    frame = logistic_frame(3000, {"x": 1, "branch": 1})
    frame["branch"] = np.array(["01", "1", "001"])[pd.qcut(frame["branch"], 3, labels=False)]
    frame["x"] = frame["x"].round(2).mask(frame.index % 10 == 0)
    card = card_of(sk.Sample(frame, "bad"))
    frame = frame.drop(columns="bad").assign(id=[str(10**18 + row) for row in frame.index], note="plain")
    frame.loc[:4, "note"], frame.loc[7:9, "branch"] = ["=1+1", "@x", "-5", "+A1", "two\nlines"], "77"
    return card, frame


@pytest.fixture(autouse=True)
def small_chunks(loans, monkeypatch, tmp_path):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 8000)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 700)
    monkeypatch.chdir(tmp_path)
    loans[0].save("card.json")
    loans[1].to_csv("in.csv", index=False, sep=";", decimal=",")


@pytest.mark.parametrize(
    ("source", "ending"), [("csv", "csv"), ("csv", "xlsx"), ("csv", "parquet"), ("parquet", "csv"), ("xlsx", "parquet")]
)
def test_rows_keep_their_order_ids_and_codes(loans, source, ending):
    card, frame = loans
    if source == "parquet":
        frame.to_parquet("in.parquet")
    if source == "xlsx":
        frame.assign(note="plain").to_excel("in.xlsx", index=False)
    report = sk.score_file(card, f"in.{source}", f"out.{ending}", points=True, reasons=2)
    assert report.met.to_dict("index") == {"x": {"missing": 300, "unseen": 0}, "branch": {"missing": 0, "unseen": 3}}
    found, expected = sk.read_table(f"out.{ending}"), expected_scores(card, frame)
    assert found[["id", "branch"]].to_numpy().tolist() == frame[["id", "branch"]].to_numpy().tolist()
    np.testing.assert_allclose(found[list(expected)], expected)
    assert found["reason_1"][10:].fillna("").tolist() == card.reasons(frame[10:])["reason_1"].fillna("").tolist()


def test_bins_are_assigned_once_when_reasons_are_asked_for(loans, monkeypatch):
    rows_assigned = []
    assign = sk.Scorecard.assign

    def counting_assign(card, frame):
        rows_assigned.append(len(frame))
        return assign(card, frame)

    monkeypatch.setattr(sk.Scorecard, "assign", counting_assign)
    report = sk.score_file(loans[0], "in.csv", "out.csv", reasons=2)
    assert sum(rows_assigned) == report.rows == 3000


SCORING_PROGRAM = """
import sys
import scorecard_kit as sk

card = sk.Scorecard.load("card.json")
card.score(sk.read_table("in.csv"))
for _ in range(2):  # the second run has to recognise the first one's file
    sk.score_file(card, "in.csv", "out.csv", points=True, reasons=2)
print(*sys.modules)
"""


def test_scoring_imports_no_heavy_library():
    heavy = {
        "statsmodels",
        "sklearn",
        "optbinning",
        "openpyxl",
        "matplotlib",
        "pydantic",
        "cyclopts",
        "sqlglot",
        "docx",
    }
    imported = subprocess.check_output([sys.executable, "-W", "ignore", "-c", SCORING_PROGRAM], text=True).split()
    assert len(pd.read_csv("out.csv", sep=";")) == 3000
    assert not heavy & set(imported)


def test_text_cannot_become_a_formula(capsys):
    for ending in ("csv", "xlsx"):
        assert main(["score", "card.json", "in.csv", "--out", f"out.{ending}", "--keep", "NOTE"]) == 0
    assert "Scored 3,000 rows" in capsys.readouterr().out
    assert pd.read_csv("out.csv", sep=";")["note"][:4].tolist() == ["'=1+1", "'@x", "-5", "'+A1"]
    cell = openpyxl.load_workbook("out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop(columns="branch"), "no column 'branch'"),
        (
            lambda frame: frame.assign(x=frame["x"].astype(object).mask(frame.index == 2900, "lots")),
            "row 2,901 is 'lots'",
        ),
        (lambda frame: frame.assign(score=1), "'score' already.*prefix="),
    ],
)
def test_a_failure_leaves_the_earlier_output(loans, tmp_path, change, message, ending):
    change(loans[1]).to_csv("in.csv", index=False)
    (tmp_path / f"out.{ending}").write_text("earlier")
    with pytest.raises(sk.ScorecardError, match=message):
        sk.score_file(loans[0], "in.csv", f"out.{ending}", overwrite=True)
    assert (tmp_path / f"out.{ending}").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 3


def test_unseen_and_blank_applicants_are_marked_and_strict_fails_the_run(loans):
    Path("few.csv").write_text("id,x,branch\n1,0.5,01\n2,,001\n")
    assert main(["score", "card.json", "few.csv", "--strict"]) == 0
    Path("few.csv").write_text("id,x,branch\n1,0.5,01\n2,0.5,Hull\n3,,\n")
    assert main(["score", "card.json", "few.csv"]) == 0
    assert main(["score", "card.json", "few.csv", "--strict"]) == 1
    assert pd.read_csv("scored.csv")["unseen"].tolist() == [0, 1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "levels",
    [["1", "2", "3", "NA"], ["7.5%", "12.5%", "20%"], ["$1,200", "$50", "N/A"], ["TRUE", "FALSE"], ["1.50", "2.0"]],
)
@pytest.mark.parametrize("kept_as_text", [False, True])
def test_a_development_file_of_number_like_levels_scores_as_in_python(levels, ending, kept_as_text):
    frame = logistic_frame(2000, {"kind": 1})
    frame["kind"] = np.array(levels)[pd.qcut(frame["kind"], len(levels), labels=False)]
    getattr(frame, {"csv": "to_csv", "xlsx": "to_excel"}[ending])(f"dev.{ending}", index=False)
    frame = sk.read_table(f"dev.{ending}", text=["kind"] if kept_as_text else [])
    card = card_of(sk.Sample(frame, "bad", categorical=["kind"]))
    report = sk.score_file(card, f"dev.{ending}", "out.csv")
    assert pd.read_csv("out.csv")["score"].tolist() == card.score(frame)["score"].tolist()
    assert report.met["unseen"].sum() == 0


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_copied_columns_keep_their_meaning(loans, ending):
    lines = [
        "x;branch;income;rate;owed;town;opened",
        "0,5;01;45.120;0,35;-$120;Köln;31.01.2024",
        "1;001;900;1,5;$30;-;01.02.2024",
    ]
    Path("de.csv").write_text("\n".join(lines), encoding="utf-8")
    sk.score_file(loans[0], "de.csv", f"out.{ending}")
    before, after = sk.read_table("de.csv"), sk.read_table(f"out.{ending}")
    for name in ("x", "income", "rate", "owed"):
        assert after[name].astype(float).tolist() == before[name].tolist()
    assert after[["branch", "town"]].to_numpy().tolist() == [["01", "Köln"], ["001", "-"]]
    assert pd.to_datetime(after["opened"]).tolist() == before["opened"].tolist()
    np.testing.assert_allclose(after["pd"], loans[0].score(before)["pd"])
    if ending == "csv":  # as Excel needs it where the decimal mark is a comma
        assert Path("out.csv").read_text("utf-8").startswith('\ufeff"x";"branch";')
    if ending == "xlsx":
        assert [cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active[2]] == list("nsnnnsdnnn")


def test_a_copied_column_with_an_unclear_mark_is_a_question(loans):
    Path("de.csv").write_text("x;branch;income\n1;01;45.120\n2;01;1.200\n")
    with pytest.raises(sk.ScorecardError, match="'income' has '45.120'.*decimal="):
        sk.score_file(loans[0], "de.csv", "out.csv")
    sk.score_file(loans[0], "de.csv", "out.csv", decimal=",")
    assert sk.read_table("out.csv")["income"].tolist() == [45120, 1200]


@pytest.mark.parametrize("index", [pd.RangeIndex(100, 3100), pd.Index(np.arange(3000) * 2)])
def test_a_named_index_in_parquet_is_copied(loans, index):
    loans[1].set_axis(index.rename("customer")).to_parquet("in.parquet")
    sk.score_file(loans[0], "in.parquet", "out.csv", keep=["customer"])
    assert pd.read_csv("out.csv")["customer"].tolist() == index.tolist()


def test_an_applicants_score_does_not_depend_on_the_other_rows():
    rows = [
        ["code", "1; 2", 10],
        ["code", "Missing", 20],
        ["code", "Else", 40],
        ["branch", "01", 1],
        ["branch", "Else", 2],
    ]
    card = sk.read_points_table(pd.DataFrame(rows, columns=["variable", "bin", "points"]))
    for others in ("", "8,1,01\n", "8,X,01\n"):
        Path("few.csv").write_text(f"id,code,branch\n7,NA,01\n{others}")
        sk.score_file(card, "few.csv", "out.csv")
        assert pd.read_csv("out.csv")["score"][0] == 21
    Path("few.csv").write_text("code,branch\n1,1\n1,ZZ\n")
    with pytest.raises(sk.ScorecardError, match="'branch' has '1'.*lost its zeros.*text="):
        sk.score_file(card, "few.csv", "out.csv")
    sk.score_file(card, "few.csv", "out.csv", text=["branch"])
    assert pd.read_csv("out.csv")["score"].tolist() == [12, 12]
