"""The Data and Reproduction sheets, and the shading of a review."""

import re
from dataclasses import replace

import pytest
from helpers import STORED

import scorecard_kit as sk
from scorecard_kit.core.findings import FAIL, PASS, Finding, findings_table
from scorecard_kit.options.about import About
from scorecard_kit.render.formats import resolve, values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import load_template

OUTCOME = {"target": "status", "bad": "Bad", "good": "Good"}


def document(result, kind="pack", **about):
    return build_document(Inputs.of(kind, result, load_template(), About(**about)))


def answer(built, sheet):
    return next(section for section in built.sections if section.name == sheet).blocks[0]


def column(table, key):
    return [row[table.position(key)] for row in values_of(table)]


@pytest.fixture(scope="module")
def frame():
    return sk.read_table(STORED / "loans.csv")


@pytest.fixture(scope="module")
def result(frame):
    sample = sk.Sample(frame, **OUTCOME, exclude={"Young": "age < 23", "Old": "age > 70"})
    return sk.develop(*sample.split(), solver="exact", pdo=40, policy={"stability": {"psi_warn": 0.05}})


def test_population_and_outcome_window_show_only_when_given(result):
    assert not {"Population", "Outcome window"} & set(column(document(result).tables["definitions"], "item"))
    given = document(result, population="New loans", outcome_window="12 months").tables["definitions"]
    assert values_of(given)[:2] == [["Population", "New loans"], ["Outcome window", "12 months"]]


def test_the_waterfall_has_a_row_for_each_rule_and_ends_at_the_samples(result, frame):
    built = document(result)
    steps = built.tables["exclusions_development"]
    removed = dict(zip(column(steps, "item"), column(steps, "rows"), strict=True))
    assert (removed["Less: Young"], removed["Less: Old"]) == ((frame["age"] < 23).sum(), (frame["age"] > 70).sum())
    used = sum(column(built.tables["samples"], "rows"))
    assert column(steps, "rows_left")[-1] == used
    assert f"exclusions removed {len(frame) - used:,}." in answer(built, "Data").text
    assert not built.tables["waterfall"].printed


def test_rows_that_are_in_no_sample_are_accounted_for_in_print(frame):
    development, _ = sk.Sample(frame, **OUTCOME).split()
    check = sk.validate(sk.ScoreColumn("age", higher_is_safer=True), development)
    built = document(check, "validation")
    assert built.tables["waterfall"].printed
    assert "standard thresholds" in answer(built, "Reproduction").text


def test_what_differs_from_the_defaults_comes_first_and_no_setting_is_left_out(result):
    built = document(result)
    chosen = built.tables["settings_chosen"]
    assert column(chosen, "setting_name")[0] == "stability.psi_warn"
    assert set(column(chosen, "setting_name")) & set(result.settings) == {"solver", "pdo"}
    assert [20, "pdo", 40] in [row[1:] for row in values_of(chosen)]
    assert "in 2 of its settings" in answer(built, "Reproduction").text
    assert "in 1 of their values" in answer(built, "Reproduction").text
    in_print = [table for name, table in built.tables.items() if name.startswith(("defaults_of_", "settings_chosen"))]
    text = " ".join(str(value) for table in in_print for row in values_of(table) for value in row)
    for name in ("settings", "sample_settings", "thresholds"):
        assert [meaning for meaning in column(built.tables[name], "setting") if meaning not in text] == []


def test_a_review_shades_a_figure_by_its_finding_alone(stored_sample):
    review = sk.review_shortlist(stored_sample, ["age"], resamples=0, solver="exact")
    found = [Finding("noise", "age", 0.5, 0.1, FAIL, "Noise."), Finding("power", "age", 0.5, 0.1, PASS, "Strong.")]
    built = document(replace(review, findings=findings_table(found)), "review")
    table = built.tables["other_rows"]
    shades = {each.key: resolve(value, "four").shade for each, value in zip(table.columns, table.rows[0], strict=True)}
    assert {key: shade for key, shade in shades.items() if shade} == {"noise_p_value": FAIL, "status": FAIL}
    assert (answer(built, "Power").text, answer(built, "Power").status) == ("Fail: Noise (age).", FAIL)


@pytest.mark.parametrize("higher_is_safer", [True, False])
def test_reject_inference_names_its_bands_in_words(frame, stored_result, higher_is_safer):
    accepts, rejects = sk.Sample(frame[:1000], **OUTCOME), frame[1000:].drop(columns="status")
    sample = sk.reject_inference.fuzzy_augmentation(accepts, rejects, stored_result.scorecard)
    built = document(sk.develop(sample, solver="exact", higher_is_safer=higher_is_safer))
    exact, plain = (column(built.tables[f"inferred_bad_rates{suffix}"], "band") for suffix in ("", "_in_words"))
    assert [re.findall(r"\d+", label) for label in plain] == [re.findall(r"\d+", label) for label in exact]
    assert plain[0].startswith("Under " if higher_is_safer else "Over ")
    assert (
        f"{column(built.tables['inferred_bad_rates'], 'inferred_bad_rate')[-1]:.2%}"
        in answer(built, "Reject inference").text
    )
