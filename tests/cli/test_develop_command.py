import pytest
from helpers import read_tables

import scorecard_kit as sk
from scorecard_kit.cli import main

ROLES = ["--target", "status", "--bad", "Bad", "--good", "Good"]


@pytest.fixture(autouse=True)
def in_a_folder_with_loans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sk.simulate_portfolio(3000).to_csv("loans.csv", index=False)


def test_the_demo_is_labelled_as_simulated(capsys):
    assert main(["demo"]) == 0
    assert "simulated" in capsys.readouterr().out
    assert "simulated" in dict(map(tuple, read_tables("demo_pack.xlsx")["about"]))["Model name"]


def test_develop_equals_the_python_calls(capsys):
    options = [
        "--id",
        "customer_id",
        "--date",
        "opened",
        "--out-of-time",
        "2024-09-01",
        "--ignore",
        "age,region",
        "--pdo",
        "40",
    ]
    codes = ["--special-codes=-9", "--special-codes", "months_since_arrears:-1"]
    assert main(["develop", "loans.csv", *ROLES, *options, *codes, "--card", "card.json"]) == 0
    assert capsys.readouterr().err == ""
    frame = sk.simulate_portfolio(3000)
    declared = {name: [-9] for name in frame} | {"months_since_arrears": [-9, -1]}
    sample = sk.Sample(
        frame,
        "status",
        bad="Bad",
        good="Good",
        id="customer_id",
        date="opened",
        ignore=["age", "region"],
        special_codes=declared,
    )
    assert (
        sk.Scorecard.load("card.json") == sk.develop(sample.split_by_date("2024-09-01")[0].split()[0], pdo=40).scorecard
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "COMMAND"),
        (["develop", "absent.csv", "--target", "x"], "no file 'absent.csv'"),
        (["develop", "loans.csv"], "--target"),
        (["develop", "loans.csv", "--target", "stats"], "Did you mean 'status'"),
        (["develop", "loans.csv", "--target", "status"], "3 values"),
        (["develop", "loans.csv", *ROLES, "--test", "30"], "below 1"),
        (["develop", "loans.csv", *ROLES, "--out", "absent/pack.xlsx"], "folder does not exist"),
        (["develop", "loans.csv", *ROLES, "--card", "loans.csv"], "would replace an input"),
    ],
)
def test_bad_input_gives_one_line_and_a_non_zero_exit(capsys, arguments, message):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
