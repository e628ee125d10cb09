"""What the Summary and the committee paper say is true of the rows that their figures are of."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from sheet_words import loans, sheet, table, words

import scorecard_kit as sk
from scorecard_kit.core.findings import FAIL, Finding, findings_table
from scorecard_kit.options.about import About
from scorecard_kit.render.formats import values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import load_template

NOT_KNOWN, CLAIM = "It is not known that these loans are new", "by more than chance. The figure"


def sample(frame, **roles):
    return sk.Sample(frame, "bad", ignore=["old", "w"], **roles)


def pack(result, key, **about):
    return sheet(result, key, "pack", **about)


def tile(section, name):
    (figure,), (note,) = table(section, f"headline_{name}")
    return figure, note


def printed(section):
    return "\n".join(str(values_of(each)) for each in section.tables if each.printed)


@pytest.fixture(scope="module")
def plain():
    development, test = sample(loans(0, 6)).split()
    return sk.develop(development, test, solver="exact", existing_score="old")


@pytest.fixture(scope="module")
def augmented(plain):
    declined = loans(2).head(1000).assign(x=lambda frame: frame["x"] // 2).drop(columns="bad")
    return sk.reject_inference.fuzzy_augmentation(sample(loans(0, 6)), declined, plain.scorecard, odds_factor=4)


@pytest.fixture(scope="module")
def inferred(augmented, plain):
    later = loans(1, 6)
    later = later[(later["bad"] == 0) | (later.index % 2 == 0)]
    cutoff = plain.scorecard.development_scores[2]
    return sk.develop(augmented, out_of_time=sample(later), solver="exact", cutoff=cutoff)


@pytest.fixture(scope="module")
def shifted(plain):
    return plain.refit(default_rate=0.05, oversampled=True, grades={"A": 0.02, "B": 0.055, "C": 1})


@pytest.mark.parametrize("key", ["summary", "committee"])
def test_a_gain_is_claimed_outright_only_on_loans_known_to_be_new(plain, key):
    card, samples = plain.scorecard, plain.samples
    beside_its_own = sk.validate(card, samples.development, test=samples["test"], existing_score="old")
    for text in (words(pack(plain, key)), words(sheet(beside_its_own, key))):
        assert CLAIM in text
        assert NOT_KNOWN not in text
    whole_file = words(sheet(sk.validate(card, sample(loans(0, 6)), existing_score="old"), key))
    assert NOT_KNOWN in whole_file
    assert "a gain only if they are new" in whole_file
    assert CLAIM not in whole_file
    assert NOT_KNOWN in words(sheet(sk.validate(sk.ScoreColumn("old"), sample(loans(0))), key))


@pytest.mark.parametrize("key", ["summary", "committee"])
def test_a_hold_out_of_booked_loans_is_not_said_to_have_assumed_outcomes(inferred, key):
    text = words(pack(inferred, key))
    assert "The rates are of booked loans" in text
    assert "are assumed, and not observed" not in text
    assert "These figures rest on reject inference" not in text


def test_the_cut_off_sheet_says_which_samples_have_declined_applicants(inferred, plain):
    intro = pack(inferred, "cutoff").intro
    assert re.search("development include applicants who were declined.*out-of-time are of booked", intro)
    assert "declined are not in these figures" in pack(plain, "cutoff").intro


def test_inferred_rows_are_not_counted_as_loans(augmented):
    result, bads = sk.develop(augmented, solver="exact"), loans(0)["bad"].sum()
    for key in ("committee", "summary", "data"):
        text = words(pack(result, key))
        assert re.search(f"3,000 [a-z ,]+ {bads:,} ", text)
        assert "5,000" not in text
    assert tile(pack(result, "committee"), "committee_loans")[0] == 3000


def test_a_finding_on_a_booked_sample_shades_its_figure(inferred):
    assert tile(pack(inferred, "summary"), "summary_bad_rate")[1].startswith("Fail. ")
    assert [row[-1] for row in table(pack(inferred, "calibration"), "calibration")] == [None, "Fail"]


def test_a_finding_on_known_outcomes_is_not_set_against_inferred_ones(inferred):
    failed = Finding("calibration", "", 0.3, 0.2, FAIL, "It is off.", "development")
    result = replace(inferred, findings=findings_table([failed]))
    assert {row[-1] for row in table(pack(result, "calibration"), "calibration")}.isdisjoint(["Fail"])
    assert f"development sample {loans(0)['bad'].mean():.2%} went bad" in words(pack(result, "committee"))


def test_figures_on_known_outcomes_agree_or_are_labelled(inferred):
    findings = inferred.findings.query("check == 'score_psi' and sample == 'out_of_time'")
    psi = findings["value"].iloc[0]
    assert tile(pack(inferred, "summary"), "summary_psi")[0] == pytest.approx(psi)
    assert f"as in the findings, the score's PSI is {psi:.4f}" in words(pack(inferred, "stability"))
    known = inferred.known_validation.performance["gini"]["development"]
    for key in ("summary", "discrimination"):
        assert f"{known:.3f} on known ones alone" in words(pack(inferred, key))
    for key in ("variables", "findings"):
        assert "on known outcomes alone" in pack(inferred, key).intro
    assert "include the outcomes inferred" in pack(inferred, "binning").intro


@pytest.mark.parametrize("key", ["summary", "data", "variables", "reproduction"])
def test_the_columns_that_inference_adds_are_named_in_words(inferred, key):
    section = pack(inferred, key)
    prose = [getattr(block, "text", "") for block in section.blocks]
    assert not re.search(r"\((known )?weight\)|\(applicant\)", printed(section) + str(prose))


def test_summary_and_variables_count_the_same_candidates():
    frame = loans(0).assign(sex=lambda frame: (frame.index % 2).astype(str))
    result = sk.develop(sample(frame, protected=["sex"]), solver="exact")
    assert "of 2 candidate variables" in words(pack(result, "summary"))
    assert "of the 2 candidates" in words(pack(result, "variables"))


def test_an_oversampled_card_reads_true(shifted):
    bads = shifted.samples["test"].bads
    assert re.search(
        f"900 loans, of which {bads} went bad. Those are plain counts.* 5.0\\d%", words(pack(shifted, "committee"))
    )
    calibration = words(pack(shifted, "calibration"))
    assert "The split gave this sample development's bad rate" in calibration
    assert "must match" not in calibration + " ".join(shifted.findings["message"])
    bins = next(each for each in pack(shifted, "binning").tables if each.name == "bin_figures_1")
    assert {column.kind for column in bins.columns if column.key.startswith("count")} == {"integer"}
    assert "A up to a PD of 2%; B up to a PD of 5.5%; C up to a PD of 100%" in printed(pack(shifted, "reproduction"))


def test_the_paper_states_its_approval_rate_its_gaps_and_what_it_leaves_out(plain):
    paper = pack(plain, "committee", assumptions="Rates stay.", sections={"Conditions": "None.", "Blank": ""})
    assert tile(paper, "committee_change")[1] == "When both approve 80.0%. Ranks better"
    assert "Only the full pack has these: Assumptions; Conditions." in words(paper)
    assert "protected groups are treated worse than others" in words(paper)
    assert "Only the full pack" not in words(pack(plain, "committee"))


def test_the_top_findings_come_before_what_may_run_over_the_page(plain):
    names = [each.name for each in pack(plain, "summary").tables]
    assert names.index("top_findings") < names.index("brief_gain")


def test_a_monitored_psi_that_was_not_tested_says_so(plain):
    result = sk.monitor(plain.scorecard, pd.DataFrame({"x": [0, 1], "home": ["own", "rent"]}))
    overview = build_document(Inputs.of("monitoring", result, load_template(), About())).sections[0]
    assert tile(overview, "new_psi")[1].startswith("Not tested. ")
