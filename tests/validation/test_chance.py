"""Each test rejects a right card as often as its level says, with weights and with repeated customers."""

import numpy as np
import pandas as pd
import pytest
from books import KINDS, VARIABLES, book, true_card
from scipy.stats import binomtest, fisher_exact

import scorecard_kit as sk
from scorecard_kit.validation.chance import two_sided_p_value

RUNS = 150


def panel(seed, shift_in_last_month=0.0):
    """600 customers over 24 months, each of whom hardly changes."""
    rng = np.random.default_rng(seed)
    frame = book(600, "plain", seed).loc[np.tile(np.arange(600), 24)].reset_index(drop=True)
    frame["opened"] = pd.date_range("2023-01-01", periods=24, freq="MS").repeat(600)
    frame[VARIABLES[:-1]] += rng.normal(0, 0.1, (len(frame), 4))
    frame.loc[frame["opened"] == frame["opened"].max(), ["arrears", "balance"]] += shift_in_last_month
    return frame


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_tests_of_calibration_hold_their_level(kind):
    p_values = []
    for seed in range(RUNS):
        frame = book(5000, kind, seed)
        frame = frame.assign(pd=true_card().score(frame)["pd"])[["pd", "bad", "customer", "weight"]]
        sample = sk.Sample(frame, "bad", id="customer", weight="weight")
        figures = sk.validate(sk.ScoreColumn("pd", is_pd=True), sample).performance.iloc[0]
        p_values.append(figures[["calibration_p_value", "slope_p_value", "hosmer_lemeshow_p_value"]].to_numpy(float))
    rejected = (np.array(p_values) < 0.05).mean(axis=0)
    assert (rejected <= 0.10).all(), rejected
    assert rejected.mean() >= 0.01


@pytest.mark.parametrize(("bads", "rows", "mean_pd"), [(4, 200, 0.004), (0, 300, 0.01), (12, 90, 0.06)])
def test_few_bads_get_the_exact_binomial_tail(bads, rows, mean_pd):
    tails = [binomtest(bads, rows, mean_pd, alternative=side).pvalue for side in ("less", "greater")]
    assert two_sided_p_value(bads / rows, mean_pd, mean_pd * (1 - mean_pd) / rows) == pytest.approx(2 * min(tails))


def test_a_shift_in_one_month_of_a_panel_is_found():
    card = sk.with_development(true_card(), sk.Sample(book(20_000, "plain", 0), "bad"))
    result = sk.monitor(card, panel(1, shift_in_last_month=0.8), date="opened", id="customer", period="month")
    assert result.periods["effective_size"].tolist() == pytest.approx([600] * 24)
    assert result.overall["effective_size"] == pytest.approx(600)
    (shift,) = result.findings.query("check == 'score_psi' and status == 'fail'").itertuples()
    assert shift.group == "2024-12"


def test_a_card_stores_what_its_panel_is_worth(tmp_path):
    sk.with_development(true_card(), sk.Sample(panel(2), "bad", id="customer")).save(tmp_path / "card.json")
    card = sk.Scorecard.load(tmp_path / "card.json")
    assert card.development_inflation == 24
    p_values = [sk.monitor(card, book(5000, "plain", seed)).overall["psi_p_value"] for seed in range(10)]
    assert min(p_values) > 0.01


def graded(bads_by_grade, rows=1000):
    outcomes = [np.arange(rows) < bads for bads in bads_by_grade.values()]
    frame = pd.DataFrame({"grade": np.repeat(list(bads_by_grade), rows), "bad": np.concatenate(outcomes).astype(int)})
    return sk.validate(sk.ScoreColumn("grade", order=list(bads_by_grade)), sk.Sample(frame, "bad"))


def test_grades_out_of_order_are_named():
    result = graded({"A": 10, "B": 90, "C": 30, "D": 200})
    (finding,) = result.findings.query("check == 'grade_order'").itertuples()
    assert finding.status == "warn"
    assert "Grade B is 9.00% bad" in finding.message
    assert "grade C only 3.00%" in finding.message


def test_neighbours_that_do_not_differ_are_no_pass():
    result = graded({"A": 10, "B": 50, "C": 54, "D": 200})
    (finding,) = result.findings.query("check == 'grade_separation'").itertuples()
    assert finding.status == "inconclusive"
    assert finding.message.endswith("B/C.")
    pair = result.grade_pairs.query("safer == 'B' and riskier == 'C'").iloc[0]
    assert pair["p_in_order"] == pytest.approx(fisher_exact([[54, 946], [50, 950]], "greater").pvalue, abs=0.01)


def test_migration_counts_each_customers_moves():
    card = sk.with_development(true_card(), sk.Sample(book(20_000, "plain", 0), "bad"))
    first = book(2000, "plain", 3).assign(opened="2024-01-15")
    both = pd.concat([first, first.assign(opened="2024-02-15", arrears=first["arrears"] + 1)], ignore_index=True)
    scale = {"A": 0.04, "B": 0.12, "C": 1}
    result = sk.monitor(card, both.sample(frac=1, random_state=0), date="opened", id="customer", grades=scale)
    grades = pd.cut(card.score(both)["pd"], [0, *scale.values()], labels=list(scale)).to_numpy(str).reshape(2, -1)
    expected = pd.crosstab(*grades, normalize="index")
    assert result.migration[list(scale)].to_numpy() == pytest.approx(expected.to_numpy())
    assert result.findings.query("check == 'grade_migration'")["status"].tolist() == ["warn"]


def test_neighbours_show_together_what_each_is_too_small_to_show():
    bads_by_grade = {"A": 10, "B": 30, "C": 120, "D": 177, "E": 228}
    outcomes = np.concatenate([np.arange(1000) < bads for bads in bads_by_grade.values()]).astype(int)
    frame = pd.DataFrame({"grade": np.repeat(list(bads_by_grade), 1000), "bad": outcomes})
    column = sk.ScoreColumn("grade", pds={"A": 0.01, "B": 0.03, "C": 0.1, "D": 0.15, "E": 0.2})
    (finding,) = (
        sk.validate(column, sk.Sample(frame, "bad")).findings.query("check == 'grade_calibration'").itertuples()
    )
    assert finding.status == "warn"
    assert finding.message.startswith("Grades C to E together are 17.50% bad against a PD of 15.00%")
