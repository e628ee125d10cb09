"""The reasons for forced variables, the hold-outs that were looked at, and a pack from a result that is made."""

import numpy as np
import openpyxl
import pytest

import scorecard_kit as sk

SETTINGS = """
data.file = "loans.csv"
sample = { target = "status", bad = "Bad", good = "Good" }
binning.solver = "exact"
selection = { variables = ["utilisation"], force_in = { utilisation = "", AGE = "Credit policy" } }
validation.hold_outs_seen = ["test"]
scorecard.out = "card.json"
"""
SEEN = "The test sample was looked at while the bins were edited"


def text_by_sheet(path):
    sheets = openpyxl.load_workbook(path, read_only=True)
    return {sheet.title: " ".join(str(cell) for row in sheet.values for cell in row if cell) for sheet in sheets}


@pytest.fixture(scope="module")
def plain():
    frame = sk.simulate_portfolio(3000).assign(guess=np.random.default_rng(0).random(3000))
    samples = sk.Sample(frame, "status", bad="Bad", good="Good").split()
    return sk.develop(*samples, variables=["utilisation"], existing_score="guess", solver="exact")


@pytest.fixture
def project(tmp_path):
    sk.simulate_portfolio(1500).to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "model.toml").write_text(SETTINGS)
    return sk.Project.load(tmp_path / "model.toml")


def test_reasons_change_the_funnel_and_not_the_card(plain):
    listed = plain.refit(force_in=["age", "utilisation"])
    reasoned = listed.refit(force_in={"Age": "Policy {2019}", "utilisation": ""})
    assert reasoned.scorecard.points.equals(listed.scorecard.points)
    assert reasoned.funnel["reason"]["age"] == "Forced in by the analyst: Policy {2019}"
    assert reasoned.funnel["reason"]["utilisation"] == listed.funnel["reason"]["utilisation"]
    turned = reasoned.refit(force_in={"utilisation": "", "Age": "Policy {2019}"})
    assert turned.scorecard.variables == plain.refit(force_in=["utilisation", "age"]).scorecard.variables


def test_a_forced_variable_passes_a_chain_that_leaves_it_out(plain):
    chain = [{"method": "information_value", "top": 1}]
    result = plain.refit(variables=["utilisation", "age"], chain=chain)
    assert result.scorecard.variables == ["utilisation"]
    assert result.refit(force_in={"age": "Policy"}).funnel["stage"]["age"] == "in model"


def test_a_hold_out_that_was_seen_warns_and_moves_no_figure(plain):
    seen = plain.refit(hold_outs_seen=["test", "out_of_time"])
    assert seen.validation.performance.equals(plain.validation.performance)
    assert "hold_out_seen" not in set(plain.findings["check"])
    found = seen.findings[seen.findings["check"] == "hold_out_seen"]
    assert found[["sample", "status"]].to_numpy().tolist() == [["test", "warn"]]
    gain = seen.findings.query("check == 'existing_score' and sample == 'test'").iloc[0]
    assert "This may flatter" in gain["message"]


@pytest.mark.slow
def test_no_clean_gain_is_claimed_on_a_hold_out_that_was_seen(plain, tmp_path):
    plain.to_excel(tmp_path / "plain.xlsx", template="committee")
    plain.refit(hold_outs_seen="test").to_excel(tmp_path / "seen.xlsx", template="committee")
    before, after = (" ".join(text_by_sheet(tmp_path / f"{name}.xlsx").values()) for name in ("plain", "seen"))
    for claim in ("Ranks better", "better, by more than chance"):
        assert claim in before
        assert claim not in after
    for caution in (SEEN, "Test not independent", "the gain may be overstated"):
        assert caution in after
        assert caution not in before


@pytest.mark.slow
def test_a_result_that_is_made_is_written_with_its_trail_and_replays(project, tmp_path):
    result = sk.develop(*project.samples, **project.options())
    assert project.write(result) == [tmp_path / "model.xlsx", tmp_path / "card.json"]
    assert sk.Scorecard.load(tmp_path / "card.json").points.equals(project.develop().scorecard.points)
    sheets = text_by_sheet(tmp_path / "model.xlsx")
    assert all(SEEN in sheets[name] for name in ("Summary", "Findings", "Binning"))
    assert "Forced in by the analyst: Credit policy" in sheets["Variables"]
    assert "utilisation; AGE (Credit policy)" in sheets["Reproduction"]
    assert sk.replay(tmp_path / "model.xlsx", tmp_path / "loans.csv").differences.empty


def test_writing_a_result_replaces_no_file_of_the_user(project, plain, tmp_path):
    (tmp_path / "card.json").write_text("mine")
    with pytest.raises(sk.ScorecardError, match="Will not replace"):
        project.write(plain)
    assert not (tmp_path / "model.xlsx").exists()
