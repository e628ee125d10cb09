"""The outcome window on the command line and in a settings file."""

from pathlib import Path

import pytest

import scorecard_kit as sk
from scorecard_kit.cli import main

LOANS = "loans.csv --target status --bad Bad --good Good --date opened"
WINDOW = {"date": "opened", "outcome_months": 12, "observed_on": "2025-06-30"}


@pytest.fixture(autouse=True)
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans = sk.simulate_portfolio(1500)[["opened", "status", "utilisation", "old_score"]]
    loans.to_csv("loans.csv", index=False)
    return loans


@pytest.mark.parametrize("command", ["develop", "screen", "validate --score old_score", "review --shortlist old_score"])
def test_every_command_that_declares_a_sample_applies_the_window(command, capsys):
    assert main(f"{command} {LOANS} --outcome-months 12 --observed-on 2023-06-30".split())
    assert "1,500 rows that are immature" in capsys.readouterr().err


def test_half_a_window_names_the_other_flag(capsys):
    assert main(f"develop {LOANS} --outcome-months 12".split())
    assert "--observed-on" in capsys.readouterr().err


@pytest.mark.parametrize("day", ["2025-06-30", '"2025-06-30"'])
def test_a_settings_file_declares_the_window(frame, day):
    Path("model.toml").write_text(
        '[data]\nfile = "loans.csv"\n[sample]\ntarget = "status"\nbad = "Bad"\ngood = "Good"\ndate = "opened"\n'
        f"outcome_months = 12\nobserved_on = {day}\n"
    )
    expected = sk.Sample(frame, "status", bad="Bad", good="Good", **WINDOW)
    assert sk.Project.load("model.toml").samples.development.exclusions == expected.exclusions


@pytest.mark.slow
def test_monitor_takes_the_window(frame, capsys):
    card = sk.develop(sk.Sample(frame, "status", bad="Bad", good="Good", **WINDOW), solver="exact").scorecard
    card.save("card.json")
    assert main(f"monitor card.json {LOANS} --outcome-months 12 --observed-on 2025-06-30".split()) == 0
    assert str(sk.monitor(card, frame, target="status", bad="Bad", good="Good", **WINDOW)) in capsys.readouterr().out
