"""The Discrimination, Calibration, Stability and Cut-off sheets, and the monitoring workbook."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import read_tables
from statsmodels.stats.proportion import proportion_confint

import scorecard_kit as sk
from scorecard_kit.checks.one_fault import without_repeats
from scorecard_kit.cli import main
from scorecard_kit.core.findings import Finding, findings_table
from scorecard_kit.core.wording import say
from scorecard_kit.options.about import About
from scorecard_kit.render.formats import resolve
from scorecard_kit.report.build import build_document
from scorecard_kit.report.charts.calibration import GradeCharts
from scorecard_kit.report.document import Answer, Charts
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.score_tables import plain_band
from scorecard_kit.report.statuses import Place, Statuses
from scorecard_kit.report.template import load_template
from scorecard_kit.validation.grades import with_bad_rate_intervals

SHEETS = ("Discrimination", "Calibration", "Stability", "Cut-off")


def document(result, kind):
    return build_document(Inputs.of(kind, result, load_template(), About()))


def cells(table, key):
    return [resolve(row[table.position(key)], "label") for row in table.rows]


def sheet(built, name):
    return next(section for section in built.sections if section.name == name)


def statuses_of(*findings):
    return Statuses.of(findings_table(findings), load_template())


def finding(check, status, sample="test"):
    return Finding(check, "", 0.3, 0.1, status, say("findings.no_reversal"), sample)


@pytest.fixture(scope="module")
def card(loans):
    return sk.develop(loans[0], variables=["utilisation", "income", "age"], solver="exact").scorecard


@pytest.fixture(scope="module")
def drifting():
    frame = sk.simulate_portfolio(10_800, seed=3)
    frame["opened"] = np.repeat(pd.date_range("2025-01-01", periods=36, freq="MS"), 300)
    frame.loc[frame["opened"] >= "2027-05-01", "utilisation"] *= 4
    return frame


@pytest.fixture(scope="module")
def monitored(card, drifting):
    return sk.monitor(card, drifting, date="opened", period="month", policy={"stability": {"psi_fail": 0.3}})


@pytest.mark.parametrize(
    ("found", "colour", "words"),
    [
        (["pass"], "pass", "Passed: Gini."),
        (["pass", "not tested"], "", "Passed only where it could be tested: Gini."),
        (["not tested"], "", "Not tested: Gini."),
        (["pass", "inconclusive"], "inconclusive", "Inconclusive: Gini."),
        (["warn", "fail", "pass"], "fail", "Failed: Gini."),
        ([], "", ""),
    ],
)
def test_an_answer_is_a_pass_only_if_all_passed(found, colour, words):
    assert statuses_of(*(finding("gini", status) for status in found)).answer([], ["gini"]) == Answer(words, colour)


def test_a_fault_that_another_check_reports_is_no_pass():
    faults = [finding("calibration", "fail"), finding("band_calibration", "warn")]
    found = [*faults, finding("band_calibration", "pass", "out_of_time")]
    kept = without_repeats(found, [(None, each) for each in found], {"band_calibration": ["calibration"]})
    assert len(kept) == 2
    assert statuses_of(*kept).answer([], ["band_calibration"]).status == "warn"
    assert statuses_of(*kept).at(["band_calibration"], Place("test")) == "warn"


def test_every_period_of_one_fault_is_shaded(monitored):
    assert (monitored.findings.query("check == 'score_psi'")["status"] == "fail").sum() == 1
    table = document(monitored, "monitoring").tables["score_psi"]
    assert [cell.shade for cell in cells(table, "psi")[28:36]] == ["fail"] * 8
    assert [cell.value for cell in cells(table, "open_status")[28:36]] == ["Fail"] * 8
    assert not {cell.shade for cell in cells(table, "psi")[:28]} & {"warn", "fail"}


def test_the_heat_map_and_the_chart_follow_the_policy(monitored):
    built = document(monitored, "monitoring")
    psis = monitored.period_stability.set_index(["period", "variable"])["psi"]
    seen = {}
    for table in (table for name, table in built.tables.items() if name.startswith("psi_map")):
        for column in (column for column in table.columns if column.group):
            for name, cell in zip(cells(table, "variable")[1:], cells(table, column.key)[1:], strict=True):
                seen[column.heading, name.value] = cell.value, cell.shade
    assert seen == {key: (psi, f"heat {sum(psi > step for step in (0.05, 0.1, 0.3))}") for key, psi in psis.items()}
    (chart,) = next(block for block in sheet(built, "Stability").blocks if isinstance(block, Charts)).charts
    assert [mark.y for mark in chart.marks] == [0.1, 0.3]
    assert chart.y_range[1] > monitored.periods["psi"].max()


def test_the_fingerprint_heeds_the_rows_and_not_their_order(card, drifting, monitored):
    def fingerprint(frame):
        return sk.monitor(card, frame, date="opened", period="year").monitored.fingerprint

    assert monitored.monitored.dates == ("2025-01-01", "2027-12-01")
    assert monitored.monitored.checksum == card.checksum
    assert fingerprint(drifting[::-1]) == monitored.monitored.fingerprint != fingerprint(drifting[1:])


def test_the_command_names_its_files_without_their_folders(card, drifting, tmp_path):
    card.save(tmp_path / "card.json")
    drifting[:500].to_csv(tmp_path / "new.csv", index=False)
    main(["monitor", str(tmp_path / "card.json"), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.xlsx")])
    facts = {row[0]: row[1] for row in read_tables(tmp_path / "out.xlsx")["monitoring_identity"]}
    assert (facts["Card's file"], facts["Data file"]) == ("card.json", "new.csv")
    assert facts["Card's checksum"] == card.checksum


def test_the_intervals_are_exact_and_a_grade_without_bads_is_drawn():
    rows, bads = np.array([400, 300, 50, 5]), np.array([0, 12, 20, 5])
    grades = pd.DataFrame({"grade": list("ABCD"), "effective_rows": rows, "bad_rate": bads / rows, "share": 0.25})
    grades = grades.assign(sample="test", pd=[0.001, 0.01, 0.3, 0.9])
    low, high = proportion_confint(bads, rows, method="beta")
    np.testing.assert_allclose(with_bad_rate_intervals(grades)[["bad_rate_low", "bad_rate_high"]].T, [low, high])
    charts = GradeCharts.of(grades, load_template())
    _, without_bads, _ = charts.against_pd().series
    assert (without_bads.name, without_bads.values("drawn")) == ("Test, no bads", [pytest.approx(high[0])])
    assert charts.as_multiples().series[0].values("drawn")[1] == pytest.approx(4)


@pytest.mark.parametrize("higher_is_safer", [True, False])
@pytest.mark.parametrize("on_a_step", [True, False])
def test_the_cards_own_cut_off_has_one_marked_row(loans, higher_is_safer, on_a_step):
    result = sk.develop(loans[0], variables=["utilisation", "income"], solver="exact", higher_is_safer=higher_is_safer)
    cutoff = float(result.validation.cutoffs["cutoff"].iloc[5]) + (0 if on_a_step else 0.5)
    built = document(sk.validate(result.scorecard.with_cutoff(cutoff), test=loans[1]), "validation")
    table, frame = built.tables["cutoff_choices"], loans[1].frame
    (row,) = table.marked
    scores = result.scorecard.score(frame)["score"]
    approved = scores >= cutoff if higher_is_safer else scores <= cutoff
    cutoffs, rates = ([cell.value for cell in cells(table, key)] for key in ("cutoff", "test_approval_rate"))
    assert (cutoffs.index(cutoff), cutoffs.count(cutoff)) == (row, 1)
    assert rates[row] == pytest.approx(approved.mean())
    assert rates == sorted(rates, reverse=True)
    assert cells(table, "test_bad_rate")[row].value == pytest.approx((frame["status"][approved] == "Bad").mean())
    assert all(isinstance(sheet(built, name).blocks[0], Answer) for name in SHEETS)


def test_a_failing_grade_is_shaded_and_named(card, loans):
    too_safe = replace(card, scaling=replace(card.scaling, base_odds=4 * card.scaling.base_odds))
    built = document(sk.validate(too_safe, out_of_time=loans[2]), "validation")
    table, answer = built.tables["grade_tests_out_of_time"], sheet(built, "Calibration").blocks[0]
    p_values = [cell.value for cell in cells(table, "binomial_p_value")]
    assert cells(table, "bad_rate")[int(np.argmin(p_values))].shade == answer.status == "fail"
    assert all(p < 0.01 for p, cell in zip(p_values, cells(table, "bad_rate"), strict=True) if cell.shade)
    assert "times its PD" in answer.text


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("(-inf, 512)", "Under 512"),
        ("[512, 530.5)", "512 to under 530.5"),
        ("age: [62, inf)", "age: 62 or more"),
        ("(1.5%, 3%]", "Over 1.5% up to and including 3%"),
        ("Branch", "Branch"),
    ],
)
def test_a_band_reads_as_people_say_it(label, words):
    assert plain_band(label, load_template()) == words
