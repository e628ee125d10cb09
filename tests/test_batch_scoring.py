import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import card_of, logistic_frame

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.applicants import expected_scores
from scorecard_kit.data.files import chunks, delimited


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
    if source != "csv":
        frame.to_parquet("in.parquet") if source == "parquet" else frame.assign(note="plain").to_excel(
            "in.xlsx", index=False
        )
    report = sk.score_file(card, f"in.{source}", f"out.{ending}", points=True, reasons=2)
    assert report.met.to_dict("index") == {"x": {"missing": 300, "unseen": 0}, "branch": {"missing": 0, "unseen": 3}}
    found, expected = sk.read_table(f"out.{ending}"), expected_scores(card, frame)
    assert found[["id", "branch"]].to_numpy().tolist() == frame[["id", "branch"]].to_numpy().tolist()
    np.testing.assert_allclose(found[list(expected)], expected)
    assert found["reason_1"][10:].fillna("").tolist() == card.reasons(frame[10:])["reason_1"].fillna("").tolist()


def test_text_cannot_become_a_formula(capsys):
    for ending in ("csv", "xlsx"):
        assert main(["score", "card.json", "in.csv", "--out", f"out.{ending}", "--keep", "NOTE"]) == 0
    assert "Scored 3,000 rows" in capsys.readouterr().out
    assert pd.read_csv("out.csv")["note"][:4].tolist() == ["'=1+1", "'@x", "-5", "'+A1"]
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
