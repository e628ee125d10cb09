"""The table of findings, and how results and workbooks show it."""

import math
from dataclasses import replace
from functools import partial

import openpyxl
import pytest
from helpers import STORED, as_frame, read_tables

import scorecard_kit as sk
from scorecard_kit.checks.policy import threshold_fields
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, Finding, findings_table, still_open
from scorecard_kit.core.wording import key_of, say
from scorecard_kit.options.about import GOVERNANCE, About
from scorecard_kit.render.formats import values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import load_template, template_with
from scorecard_kit.report.thresholds import CHECKS_OF_THRESHOLD


def finding(check, status=WARN, variable="", value=0.25, message="It moved.", **place):
    return Finding(check, variable, value, 0.1, status, message, **place)


def having(result, *findings):
    return replace(result, findings=findings_table(findings))


def document(result, kind="pack", template=None, **about):
    return build_document(Inputs.of(kind, result, template or load_template(), About(**about)))


def column(table, key):
    return [row[table.position(key)] for row in values_of(table)]


def story(built, name="Summary"):
    return next(section for section in built.sections if section.name == name).blocks[0].text


@pytest.fixture(scope="module")
def monitored(developed):
    frame = sk.simulate_portfolio(4000, seed=5)
    return sk.monitor(developed.scorecard, frame, target="status", bad="Bad", good="Good", date="opened")


@pytest.fixture(scope="module")
def review(stored_sample):
    return sk.review_shortlist(stored_sample, ["age"], resamples=0, solver="exact")


def test_the_table_keeps_its_six_columns_first_even_when_empty():
    six = ["check", "variable", "value", "threshold", "status", "message"]
    assert list(findings_table([])) == [*six, "id", "sample", "group", "unit", "next_step"]


def test_findings_sort_by_status_and_then_by_how_much_they_matter():
    in_order = [
        ("outcome_window", INCONCLUSIVE),
        ("thin_bin", FAIL),
        ("leakage", WARN),
        ("calibration", WARN),
        ("thin_bin", WARN),
        ("a_new_check", WARN),
        ("gini_drop", INCONCLUSIVE),
        ("outcome_window", NOT_TESTED),
        ("gini", PASS),
    ]
    table = findings_table(finding(*pair) for pair in reversed(in_order))
    assert list(zip(table["check"], table["status"], strict=True)) == in_order


def test_an_id_is_readable_and_stays_when_the_figures_and_the_other_findings_change():
    ours = finding("variable_psi", variable="age", sample="out_of_time", group="2024-03")
    later = [ours._replace(group="2024-02", status=FAIL), ours._replace(value=0.01, status=PASS)]
    assert findings_table([ours])["id"][0] == findings_table(later)["id"][1] == "variable-psi-age-out-of-time-2024-03"


def test_ids_are_unique_and_short():
    names = ["a b", "a_b", "a  b", "x" * 90 + "1", "x" * 90 + "2", "test", "test", "test#2"]
    ids = findings_table([*(finding("vif", variable=name) for name in names), finding("vif", sample="test")])["id"]
    assert ids.is_unique
    assert ids.str.len().max() < 30


def test_a_finding_has_its_unit_and_a_next_step_unless_it_passed():
    no_hold_out = Finding("gini_drop", "", math.nan, math.nan, NOT_TESTED, say("findings.no_hold_out"))
    found = [finding("leakage", FAIL, unit="Gini"), finding("score_psi"), finding("a_new_check"), no_hold_out]
    table = findings_table([*found, finding("noise", PASS)])
    assert table["unit"].tolist() == ["Gini", "PSI", "", "", "p-value"]
    steps = [key_of(step).removeprefix("next_steps.") for step in table["next_step"]]
    assert steps == ["leakage", "score_psi", "", "if_no_hold_out", ""]


def test_every_finding_of_a_run_has_its_unit_and_next_step(developed, monitored, review):
    for table in (developed.findings, monitored.findings, review.findings):
        assert table["id"].is_unique
        assert table.loc[(table["next_step"] == "") != (table["status"] == PASS), "id"].tolist() == []
        assert table.loc[table["value"].notna() & (table["unit"] == ""), "id"].tolist() == []


def test_an_inconclusive_finding_is_shown_in_one_line_and_is_no_failure(developed, monitored, review):
    unclear = [finding("variable_psi", INCONCLUSIVE, name) for name in ("age", *"bcdef")]
    line = "Inconclusive: variable-psi-age, variable-psi-b, variable-psi-c, variable-psi-d and 2 more"
    for result in (developed, developed.validation, monitored, review):
        shown = having(result, *unclear, finding("gini_drop", message="Gini fell."))
        assert repr(shown).index("Gini fell.") < repr(shown).index(line)
        assert "inconclusive" in shown._repr_html_()
        assert not getattr(shown, "failed", False)
    assert still_open(findings_table(unclear)).empty
    assert "No drift" not in repr(having(monitored, *unclear))
    assert "No drift" in repr(having(monitored, finding("score_psi", PASS)))


def test_an_inconclusive_finding_is_counted_and_listed_in_the_workbooks(stored_result, review):
    unclear = finding("variable_psi", INCONCLUSIVE, "age")
    pack = document(having(stored_result, unclear))
    assert "1 proved inconclusive, 0 passed" in story(pack)
    assert "Inconclusive" in column(pack.tables["open_findings"], "status")
    older = template_with({"text": {"findings_count": "{fail_count} failed."}}, "The template")
    assert "0 failed. Inconclusive: 1." in story(document(having(stored_result, unclear), template=older))
    tables = document(having(review, unclear, unclear._replace(status=PASS)), "review").tables
    assert column(tables["checks_1"], "variable_0") == column(tables["other_findings"], "status") == ["Inconclusive"]


def test_the_sheet_shows_each_figure_in_its_unit_and_fits_the_page(stored_result, tmp_path):
    long = {"variable": "months_since_last_arrears", "sample": "out_of_time", "message": "It moved a lot. " * 9}
    found = [
        finding("calibration", FAIL, group="2024-03", **long),
        finding("noise", value=3.9e-124),
        finding("a_new_check", INCONCLUSIVE, value=3.9e-124),
    ]
    having(stored_result, *found).to_excel(tmp_path / "pack.xlsx")
    rows = as_frame(read_tables(tmp_path / "pack.xlsx")["findings"])
    assert rows.iloc[0][["Sample", "Value"]].tolist() == ["Out-of-time, 2024-03", "25.0%\nRelative gap\nLimit 10.0%"]
    assert rows["Value"][1] == "<0.0001\np-value\nLimit 0.1000"
    assert rows["Finding"][0].startswith("Calibration, months_since_last_arrears: It moved")
    assert rows["Finding"][0].endswith(f"\nNext step: {say('next_steps.calibration')}")
    sheet = openpyxl.load_workbook(tmp_path / "pack.xlsx")["Findings"]
    cells = [cell for row in sheet.iter_rows() for cell in row]
    formats = [cell.number_format for cell in cells if cell.value in (0.25, 3.9e-124)]
    assert formats == ["0.0%", '[<0.0001]"<0.0001";0.0000', "0.0000"]
    assert len({cell.fill.fgColor.rgb for cell in cells if cell.value in ("Fail", "Warn", "Inconclusive")}) == 3
    # A page holds 139, so that 9 points are printed as over 7.6.
    assert sum(dimension.width for dimension in sheet.column_dimensions.values()) < 162


@pytest.mark.parametrize(("status", "comes_first"), [(FAIL, True), (WARN, True), (INCONCLUSIVE, True), (PASS, False)])
def test_no_recalibration_is_advised_while_the_outcomes_look_unfinished(stored_result, status, comes_first):
    result = having(stored_result, finding("calibration", FAIL), finding("outcome_window", status))
    summary, step = story(document(result)), result.findings.set_index("check").at["calibration", "next_step"]
    assert ("that comes first" in summary) == comes_first
    assert ("recalibrat" in summary) == ("recalibrat" in step) == (not comes_first)


def test_a_pack_without_its_purpose_or_rationales_has_one_warning(stored_result):
    def said(result=stored_result, kind="pack", **about):
        table = document(result, kind, **about).tables["findings_all"]
        rows = zip(*(column(table, key) for key in ("finding_id", "status", "message")), strict=True)
        return [(status, message) for name, status, message in rows if name == "documentation"]

    first, *others = names = stored_result.scorecard.variables
    reasons = dict.fromkeys(others, "It is sound.")
    lacking = f"No rationale was provided for 1 of the {len(names)} variables: {first}."
    governance = dict.fromkeys(set(GOVERNANCE) - {"sections"}, "Stated.")
    said = partial(said, **governance)
    assert said(rationales=reasons) == [("Warn", f"The model's purpose was not provided. {lacking}")]
    assert said(purpose="Loans", rationales=reasons | {first: " "}) == [("Warn", lacking)]
    assert said(purpose="Loans", rationales=reasons | {first: "So is this."}) == []
    card_alone = sk.validate(stored_result.scorecard, stored_result.samples.development)
    assert said(card_alone, "validation") == []


def test_only_the_thresholds_that_were_applied_are_listed(stored_result, developed, review):
    def listed(result, kind="pack"):
        return set(column(document(result, kind).tables["thresholds"], "setting_name"))

    assert {"significance", "model.vif_warn", "leakage.suspicious_iv"} <= listed(stored_result)
    assert not listed(stored_result) & {"performance.gini_drop_warn", "sense.proxy_correlation", "power.min_iv"}
    assert {"performance.gini_drop_warn", "stability.max_unseen_share"} <= listed(developed)
    assert "power.min_iv" in listed(review, "review")
    without_outcomes = sk.monitor(stored_result.scorecard, sk.read_table(STORED / "loans.csv").drop(columns="status"))
    assert "stability.psi_warn" in listed(without_outcomes, "monitoring")
    assert not [name for name in listed(without_outcomes, "monitoring") if name.startswith("performance.")]


def test_every_threshold_names_its_checks():
    of_many_checks = {"significance", "sample.min_bads_to_test"}
    assert sorted(set(threshold_fields()) - set(CHECKS_OF_THRESHOLD) - of_many_checks) == []


def test_a_test_that_no_finding_judges_is_not_printed(developed, monitored):
    keys = {name: {each.key for each in table.columns} for name, table in document(developed).tables.items()}
    hosmer_lemeshow = {"hosmer_lemeshow", "hosmer_lemeshow_p_value"}
    assert hosmer_lemeshow <= keys["calibration"]
    assert not hosmer_lemeshow & (keys["calibration_by_period"] | keys["calibration_by_segment"])
    assert "gini_drop_p_value" in keys["performance_by_period"] - keys["performance_by_segment"]
    for key in hosmer_lemeshow:
        *periods, all_rows = column(document(monitored, "monitoring").tables["monitoring_calibration"], key)
        assert set(periods) == {None}
        assert all_rows is not None
