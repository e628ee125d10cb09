"""The Outcome sheet, its replay, and the plots."""

import arrears_histories as made
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from openpyxl import load_workbook

import scorecard_kit as sk

HISTORY = made.long_form(made.accounts(0, size=2500))
LAYOUT = {**made.LAYOUT, "opened": "opened"}


def flagged(threshold):
    worst = pd.to_numeric(HISTORY["arrears"], errors="coerce").groupby(HISTORY["id"]).max().fillna(0)
    applications = (worst + np.random.default_rng(0).normal(0, 4, len(worst))).round().reset_index(name="risk")
    return sk.outcomes.bad_flag(HISTORY, "arrears", threshold=threshold, window=6, applications=applications, **LAYOUT)


@pytest.fixture(scope="module")
def results():
    rolls = sk.outcomes.roll_rates(HISTORY, "arrears", **LAYOUT)
    return rolls, sk.outcomes.vintages(HISTORY, "arrears", threshold=3, **LAYOUT), flagged(3)


def texts(path, sheet):
    return {value for row in load_workbook(path)[sheet].values for value in row}


@pytest.mark.slow
def test_the_pack_shows_the_outcome_and_its_replay_says_what_it_left_out(results, tmp_path):
    rolls, vintages, flag = results
    path = tmp_path / "pack.xlsx"
    developed = sk.develop(flag.sample(), variables=["risk"], solver="exact")
    developed.to_excel(path, outcomes=results, rationales={"risk": "Why"}, limitations=["One", "Two"])
    assert flag.definition in texts(path, "Data")
    assert {vintages.definition, "Immature"} <= texts(path, "Outcome")
    answers = {f"Which state seldom cures? {rolls.answer}", f"When does the bad rate level off? {vintages.answer}"}
    assert answers <= texts(path, "Outcome")
    replayed = sk.replay(path, flag.frame)
    assert replayed.same
    assert "Outcome sheet and the making of the bad flag were not checked" in repr(replayed)

    with pytest.raises(sk.ScorecardError, match="the flag that the sample was made from"):
        developed.to_excel(path, outcomes=flagged(2))
    with pytest.raises(sk.ScorecardError, match="outcomes= has a DataFrame"):
        developed.to_excel(path, outcomes=flag.frame)
    developed.to_excel(path, outcomes=flag, bad_definition="Our own words")
    assert "Our own words" in texts(path, "Data")
    developed.to_excel(path)
    assert "Outcome" not in load_workbook(path).sheetnames
    assert not sk.replay(path, flag.frame).outcome_unchecked


def test_a_flag_does_not_describe_another_target(results, stored_result, tmp_path):
    stored_result.to_excel(tmp_path / "pack.xlsx", outcomes=results[2])
    assert results[2].definition not in texts(tmp_path / "pack.xlsx", "Data")


def test_plots_show_the_results(results):
    rolls, vintages, flag = results
    bars = sk.plots.roll_rates(rolls, ax=Figure().subplots()).containers[0]
    np.testing.assert_array_equal([bar.get_height() for bar in bars], rolls.table["cured"])
    lines = sk.plots.vintages(vintages, cohorts=["2023-03"], ax=Figure().subplots()).lines
    np.testing.assert_array_equal(lines[0].get_ydata(), vintages.rates["2023-03"].dropna())
    np.testing.assert_array_equal(lines[1].get_ydata(), vintages.curve["bad_rate"])
    bars = sk.plots.bad_flag(flag, ax=Figure().subplots()).patches
    assert [bar.get_height() for bar in bars] == flag.table["share"].tolist()
    for result in results:
        assert result.answer in repr(result)
        assert result.answer in result._repr_html_()
