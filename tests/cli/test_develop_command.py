from pathlib import Path

import pytest
from helpers import read_tables

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.render.excel.record import read_pack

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
        (["devlop"], "invalid choice"),
        (["develop", "loans.csv", *ROLES, "--max-bins", "2.5"], "--max-bins: invalid int value: '2.5'"),
        (["develop", "absent.csv", *ROLES, "--pdo", "0"], "above 0. (On the command line: --pdo.)"),
        (["develop", "loans.csv", *ROLES, "--grades", "A:low"], "'A:low' is not valid. Write GRADE:PD"),
        (["develop", "loans.csv", *ROLES, "--grades", "A:0.1,A:1"], "'A' is given twice"),
    ],
)
def test_bad_input_gives_one_line_and_a_non_zero_exit(capsys, arguments, message):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.fixture
def settings_file():
    Path("models").mkdir()
    Path("models/model.toml").write_text(
        'data = { file = "../loans.csv", test_file = "../loans.csv" }\n'
        'sample = { target = "status", bad = "Bad", good = "Good", special_codes = [-9] }\n'
        'binning = { max_bins = 4, solver = "exact" }\n'
        'selection = { variables = ["age", "utilisation"], cross_fit = false, seed = 7 }\n'
        'scorecard.pdo = 30\nvalidation.policy = "absent.toml"\npack = { name = "Loans", version = "1" }\n'
    )
    Path("policy.toml").write_text("significance = 0.05")
    return "models/model.toml"


def test_flags_override_a_settings_file_and_their_defaults_do_not(settings_file):
    flags = "--max-bins 6 --test 0.2 --cross-fit --policy policy.toml --version 2 --special-codes=utilisation:-9"
    assert main(["develop", settings_file, *flags.split(), "--grades", "A:0.05", "--grades", "B:1"]) == 0
    record = read_pack("models/model.xlsx").record
    settings = record["settings"]
    assert (settings["max_bins"], settings["cross_fit"], record["policy"]["significance"]) == (6, True, 0.05)
    assert (settings["pdo"], settings["solver"], settings["seed"]) == (30, "exact", 7)
    assert [row["grade"] for row in settings["grades"]] == ["A", "B"]
    assert (record["about"]["name"], record["about"]["version"]) == ("Loans", "2")
    test = record["samples"]["test"]
    assert (test["source"], test["splits"][0]["test"]) == ("development", 0.2)
    assert test["declaration"]["special_codes"] == {"utilisation": ["-9"]}


def test_a_flag_is_checked_as_its_key_would_be(settings_file, capsys):
    assert main(["develop", settings_file, "--expected", "age:down"]) == 2
    assert "selection.expected.age = 'down'. Give 'ascending' or 'descending'." in capsys.readouterr().err
