"""The Findings sheet: its blocks, its links to the evidence, and its sentences."""

import math
import re
from dataclasses import replace

import pytest
from helpers import STORED

import scorecard_kit as sk
from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN, Finding, findings_table
from scorecard_kit.core.wording import Translations, catalogue, say
from scorecard_kit.options.about import About
from scorecard_kit.render.formats import resolve, shown, values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.document import Document
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.kinds import KIND_OF_UNIT, in_unit, in_unit_as_text
from scorecard_kit.report.sections.findings import all_findings
from scorecard_kit.report.template import load_template

CHECKS = [key[len("next_steps.") : -len("_unit")] for key in catalogue() if re.fullmatch(r"next_steps.+_unit", key)]


def document(result, kind, *findings):
    result = replace(result, findings=findings_table(findings)) if findings else result
    return build_document(Inputs.of(kind, result, load_template(), About()))


def column(table, key):
    return [row[table.position(key)] for row in values_of(table)]


def finding(check, status=WARN, variable="", sample="", group=""):
    return Finding(check, variable, 0.25, 0.1, status, "It moved.", sample, group)


@pytest.fixture(scope="module")
def results(developed, stored_result, stored_sample, loans):
    frame = sk.read_table(STORED / "loans.csv")
    return [
        ("pack", developed),
        ("pack", stored_result),
        ("validation", developed.validation),
        ("validation", sk.validate(sk.ScoreColumn("age", higher_is_safer=True), *stored_sample.split())),
        ("review", sk.review_shortlist(stored_sample, ["age"], resamples=0, solver="exact")),
        ("monitoring", sk.monitor(stored_result.scorecard, frame, target="status", bad="Bad", good="Good")),
    ]


def test_every_check_declares_its_evidence_on_known_sheets():
    sheets = load_template()["sheet"]
    for check in CHECKS:
        places = catalogue()[f"next_steps.{check}_evidence"].split()
        assert places
        assert [place for place in places if place.partition(".")[0] not in sheets] == []


@pytest.mark.slow
def test_every_link_lands_on_a_sheet_or_a_printed_table_that_is_there(results):
    for kind, result in results:
        of_every_check = [
            finding(check, WARN, variable, sample, group)
            for check in CHECKS
            for variable, sample, group in [("", "", ""), ("age", "test", ""), ("gone", "new", "2024Q1")]
        ]
        as_if_open = result.findings.assign(status=WARN)
        own, every = document(replace(result, findings=as_if_open), kind), document(result, kind, *of_every_check)
        for built in (own, every):
            printed = {each.name: {table.name for table in each.tables if table.printed} for each in built.sections}
            links = list(filter(None, column(built.tables["findings"], "evidence")))
            assert links
            assert [link for link in links if link.table not in {"", *printed[link.section]}] == []
        if kind == "pack":
            rows = zip(*(column(own.tables["findings"], key) for key in ("finding_id", "evidence")), strict=True)
            assert [name for name, link in rows if link is None] == []


@pytest.mark.slow
def test_a_link_goes_to_its_own_variable_period_or_segment(developed):
    name = developed.scorecard.variables[1]
    built = document(
        developed,
        "pack",
        finding("calibration", FAIL, sample="test", group="2024Q1"),
        finding("calibration", FAIL, sample="test", group="Online"),
        finding("leakage", variable="not_in_the_card"),
        finding("thin_bin", variable=name),
    )
    links = dict(zip(*(column(built.tables["findings"], key) for key in ("finding_id", "evidence")), strict=True))
    assert links["calibration-test-2024Q1"].table.endswith("_by_period")
    assert links["calibration-test-Online"].table.endswith("_by_segment")
    assert links["leakage-not_in_the_card"].section == "Variables"
    assert built.tables[links[f"thin-bin-{name}"].table].title == name


@pytest.mark.parametrize("statuses", [[PASS], [PASS, NOT_TESTED], [PASS, WARN, FAIL]])
def test_the_answer_comes_first_and_passes_stand_apart(statuses):
    found = [finding("gini", status, sample=str(place)) for place, status in enumerate(statuses)]
    built = Document("", "pack", [all_findings(load_template(), findings_table(found))])
    assert built.sections[0].blocks[0].status == statuses[-1]
    assert len(built.tables["findings_passed"].rows) == 1
    assert len(built.tables["findings_all"].rows) == len(statuses)
    assert len(built.tables["findings"].rows) == max(len(statuses) - 1, 1)
    assert "Pass" not in column(built.tables["findings"], "status")


@pytest.mark.parametrize("unit", [unit for unit in [*KIND_OF_UNIT, ""] if unit != "p-value"])
def test_a_value_in_words_is_the_one_that_its_cell_shows(unit):
    for value in (0.0, 0.123456, -0.5049, 3.7):
        assert in_unit_as_text(value, unit) == shown(*resolve(in_unit(value, unit), "amount")[:2])


def test_a_sentence_has_no_exponent_and_no_inf():
    assert say("findings.not_significant", p_value=0.0312).endswith("p-value 0.0312.")
    tiny = say("findings.not_significant", p_value=3.8e-05)
    assert tiny.endswith("p-value <0.0001.")
    assert Translations({catalogue()[tiny.key]: "p {p_value}"}).apply(tiny) == "p <0.0001"
    assert "0.000038 is above 0.000012," in say("findings.could_be_chance", p_value=3.8e-05, level=1.2e-05)
    assert say("variables.rows_from", value=2_500_000.0) == "rows from 2500000 up"
    assert say("findings.largest_vif", vif=math.inf) == "The largest VIF is infinite."
