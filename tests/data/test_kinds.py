"""A column's kind comes from its values, and a doubtful one draws a question."""

import ast
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.cli import main

RANDOM = np.random.default_rng(0)


def loans(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(bad=np.arange(len(frame)) % 2)


def through_csv(frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    return sk.read_table(tmp_path / "loans.csv")


def bins_of(sample):
    return sk.fit_binning(sample, solver="exact")["x"].bins


@pytest.fixture
def with_stray_words():
    frame = loans(**{name: RANDOM.integers(0, 900, 200).astype(object) for name in "abcde"})
    for place, name in enumerate("abcde"):
        frame.loc[place + 9, name] = f"No {name}"
    frame.loc[50, "a"] = "Thin"
    return frame


def test_kinds_come_from_values():
    frame = pd.DataFrame(
        {
            "amount": ["1.5", "Missing", "2", "#N/A"],
            "country": ["NA", "DE", "NA", "FR"],
            "branch": ["01", "001", "02", "01"],
            "opened": ["2024-01-01", "2024-02-01", None, "2024-03-01"],
            "tags": [[1], [2], [], [3]],
            "bad": [0, 1, 0, 1],
        }
    )
    assert list(sk.Sample(frame, "bad").kinds.values()) == [
        "numeric",
        "categorical",
        "categorical",
        "date",
        "unsupported",
    ]


def test_stray_text_among_numbers_is_named():
    frame = logistic_frame(300, {"income": 1}).astype({"income": object})
    frame.loc[41, "income"] = "approx 500"
    with pytest.raises(sk.ScorecardError, match="'income'.*row 42 of 300 is 'approx 500'"):
        sk.Sample(frame, "bad")
    binning = sk.fit_binning(sk.Sample(frame, "bad", special_codes={"income": ["approx 500"]}), solver="exact")
    assert binning.table("income").iloc[-1][["bin", "count"]].tolist() == ["Special approx 500", 1]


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


def test_padded_codes_and_serial_numbers_raise_no_question():
    frame = loans(
        zip_code=[f"{code:05d}" for code in RANDOM.integers(0, 99999, 500)],
        product=[f"{code:02d}" for code in RANDOM.integers(1, 12, 500)],
        loan=[f"{row:06d}" for row in range(500)],
    )
    assert set(sk.Sample(frame, "bad").kinds.values()) == {"categorical"}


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
