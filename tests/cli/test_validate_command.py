from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.cli import main

COMMAND = "validate loans.csv --target status --bad Bad --good Good"


@pytest.fixture(scope="module")
def frame():
    loans = sk.simulate_portfolio(2000, seed=2)
    grade = pd.qcut(loans["old_score"], 3, labels=["Poor", "Fair", "Sound"]).astype(str)
    return loans.assign(grade=grade, risk=1 / (1 + np.exp(loans["old_score"].rank(pct=True) * 3 + 1)))


@pytest.fixture(autouse=True)
def in_a_folder_with_loans(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("loans.csv", index=False)


def sample_of(frame, **roles):
    return sk.Sample(frame, "status", bad="Bad", good="Good", **roles)


def printed_by(flags, capsys):
    assert main(f"{COMMAND} {flags}".split()) == 0
    return capsys.readouterr().out.removesuffix("\nWrote validation.xlsx\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "column"),
    [
        ("--score old_score", sk.ScoreColumn("old_score")),
        ("--pd risk", sk.ScoreColumn("risk", is_pd=True)),
        ("--score risk --is-pd", sk.ScoreColumn("risk", is_pd=True)),
        ("--score risk --higher-is-riskier", sk.ScoreColumn("risk", higher_is_safer=False)),
        ("--score grade --order Sound,Fair,Poor", sk.ScoreColumn("grade", order=["Sound", "Fair", "Poor"])),
        (
            "--score grade --pds Sound:0.02,Fair:0.05,Poor:0.2",
            sk.ScoreColumn("grade", pds={"Sound": 0.02, "Fair": 0.05, "Poor": 0.2}),
        ),
        (
            "--score old_score --base-score 600 --base-odds 20 --pdo 40",
            sk.ScoreColumn("old_score", base_score=600, base_odds=20, pdo=40),
        ),
    ],
)
def test_a_column_is_validated_as_in_python_on_one_sample(frame, capsys, flags, column):
    assert printed_by(flags, capsys) == str(sk.validate(column, sample_of(frame)))


def test_the_file_is_split_if_that_is_asked_for(frame, capsys):
    flags = "--score old_score --date opened --out-of-time 2024-07-01 --test 0.4 --seed 3 --bands 5 --segment channel"
    earlier, later = sample_of(frame, date="opened").split_by_date("2024-07-01")
    expected = sk.validate(sk.ScoreColumn("old_score"), *earlier.split(0.4, 3), later, bands=5, segment="channel")
    assert printed_by(flags, capsys) == str(expected)


def test_a_saved_card_is_validated_on_a_test_sample_unless_the_file_is_split(frame, developed, capsys):
    card = developed.scorecard
    card.save("card.json")
    sample = sample_of(
        frame, special_codes={name: part.bins.special_codes for name, part in card.characteristics.items()}
    )
    assert printed_by("--card card.json", capsys) == str(sk.validate(card, test=sample))
    assert printed_by("--card card.json --test 0.3", capsys) == str(sk.validate(card, *sample.split(0.3)))


@pytest.mark.slow
@pytest.mark.parametrize("score", ["--score old_score", "--card card.json"])
def test_a_messy_column_stops_only_a_run_that_uses_it(frame, developed, capsys, score):
    developed.scorecard.save("card.json")
    clean = printed_by(score, capsys)
    number = np.arange(len(frame))
    frame.assign(
        words=np.where(number % 100, number.astype(str), "No file"),
        marks=[f"{row % 9 + 1},{row % 1000:03d}" for row in number],
        padded=[f"{row * 7 % 500:04d}" for row in number],
    ).to_csv("loans.csv", index=False, sep=";")
    assert printed_by(score, capsys) == clean
    assert main(f"{COMMAND} --score words".split()) == 2
    assert "--special-codes='words:No file'" in capsys.readouterr().err


def test_the_workbook_has_the_analysts_text_and_strict_reports_a_failure():
    assert main(f"{COMMAND} --score old_score --higher-is-riskier --name Bureau --strict".split()) == 1
    book = openpyxl.load_workbook("validation.xlsx")
    assert any("Bureau" in str(value) for row in book.worksheets[0].values for value in row)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "one of the arguments --score --pd --card is required"),
        ("--score old_score --card card.json", "not allowed with"),
        ("--score old_scor", "Did you mean 'old_score'"),
        ("--score risk", "--is-pd, --higher-is-riskier, --higher-is-safer"),
        ("--card card.json --pdo 20", "A saved card says what its score means"),
        ("--score old_score --out loans.csv", "would replace an input"),
    ],
)
def test_bad_input_gives_one_line_and_exit_code_2(capsys, flags, message):
    assert main(f"{COMMAND} {flags}".split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_grades_with_a_dot_in_their_names_are_not_read_as_numbers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [(grade, int(row < bads)) for grade, bads in (("1.1", 10), ("1.9", 30), ("1.10", 60)) for row in range(200)]
    Path("grades.csv").write_text("grade,bad\n" + "".join(f"{grade},{bad}\n" for grade, bad in rows))
    assert main(["validate", "grades.csv", "--target", "bad", "--score", "grade", "--order", "1.1,1.9,1.10"]) == 0
    assert "0.4 " in capsys.readouterr().out
