"""A validation has the sheets that its input allows, and says only what is true of that input."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import as_frame, libreoffice, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit.workflows.outputs import check_run

FRONT = ["Cover", "Summary", "Findings", "Data"]
PERFORMANCE = ["Discrimination", "Calibration", "Stability", "Cut-off"]
CARD = ["Scorecard", "Calculator", *PERFORMANCE, "Implementation", "Reproduction"]
OF_SOME_FINDINGS = ["Sample", "Value"]
TYPED = ["Owner", "Due date", "Owner's response"]
PDS = {"A": 0.05, "B": 0.15, "C": 0.25, "D": 0.45}
COLUMNS = {
    "score": (sk.ScoreColumn("bureau"), "A higher score is read as safer. PDs were not tested"),
    "scaled": (sk.ScoreColumn("bureau", base_score=600, base_odds=4, pdo=35), "follow from the scaling that was"),
    "riskier": (sk.ScoreColumn("x", higher_is_safer=False), "A higher score is read as riskier."),
    "pd": (sk.ScoreColumn("risk", is_pd=True), "read as a probability of default"),
    "grades": (sk.ScoreColumn("grade"), "they are read as A, B, C, D. PDs were not tested"),
    "grades with pds": (sk.ScoreColumn("grade", pds=PDS), "The PD of each grade was supplied."),
}


@pytest.fixture(scope="module")
def samples():
    frame = logistic_frame(3000, {"x": 1})
    frame["bureau"] = (600 - 50 * frame["x"]).round().mask(frame.index < 30)
    frame["risk"] = 1 / (1 + np.exp(1.5 - frame["x"]))
    frame["grade"] = np.array(list(PDS))[np.digitize(frame["x"], [-0.7, 0, 0.7])]
    frame["channel"] = np.where(frame.index % 2, "Branch", "Online")
    frame["opened"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.index // 25, unit="D")
    return sk.Sample(frame, "bad", date="opened").split_by_date("2024-03-01")


@pytest.fixture(scope="module")
def by_hand(loans):
    names = ["utilisation", "age", "housing"]
    binning = sk.fit_binning(loans[0], variables=[*names, "income"], solver="exact")
    steps = sk.selection.forward(loans[0], binning, variables=names)
    model = sk.fit_model(loans[0], binning, variables=steps.selected)
    return sk.scale(model), model, steps


@pytest.fixture
def path(tmp_path):
    return tmp_path / "validation.xlsx"


def written(validation, path):
    """The workbook, once it is sure to show nothing of Python and no column of figures that is blank."""
    validation.to_excel(path)
    book = openpyxl.load_workbook(path)
    assert not re.findall(r"\bnan\b|np\.|\['|[{}]", text_of(book, apart_from="Calculator"))
    for name, rows in read_tables(path).items():
        if name not in ("about", "definitions", "fingerprints", "versions", "formulas", "fit", "sign_offs"):
            assert not [heading for heading in rows[0] if "_" in heading and heading not in validation.profile.index]
            blank = {heading for heading, *cells in zip(*rows, strict=True) if not set(cells) - {None}}
            assert blank <= {*TYPED, "Column", "Variable", "Special codes", "Note", *OF_SOME_FINDINGS}, name
    return book


def text_of(sheets, apart_from=""):
    rows = [row for sheet in sheets if sheet.title != apart_from for row in sheet.values]
    return "\n".join(value for row in rows for value in row if isinstance(value, str))


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_is_not_spoken_of_as_a_card(kind, samples, path):
    column, how_it_was_read = COLUMNS[kind]
    book = written(sk.validate(column, samples[0], out_of_time=samples[1], segment="channel"), path)
    assert book.sheetnames == [*FRONT, *PERFORMANCE, "Reproduction"]
    assert how_it_was_read in text_of([book["Summary"]])
    assert not re.findall(r"(?i)card(?!-kit)|\bpoints?\b|developed|model-development|replay|woe", text_of(book))


def test_without_development_the_baseline_is_named_and_development_is_not(samples, path):
    book = written(sk.validate(sk.ScoreColumn("bureau"), test=samples[0], out_of_time=samples[1]), path)
    assert "is the test sample: 1,470 scored rows" in text_of([book["Summary"]])
    assert "without a score: 30 in the test sample (2.0%)." in text_of([book["Summary"]])
    assert as_frame(read_tables(path)["unscored"])["Rows"].tolist() == [30, 0]
    assert "development" not in text_of(book).lower()


def test_one_sample_is_enough(samples, path):
    book = written(sk.validate(sk.ScoreColumn("risk", is_pd=True), test=samples[0]), path)
    assert "No second sample was supplied" in text_of([book["Summary"]])
    assert len(book["Stability"]._charts) == 1


def test_pds_are_percentages_and_are_approved_at_or_below_the_cut_off(samples, path):
    book = written(sk.validate(sk.ScoreColumn("risk", is_pd=True), samples[0]), path)
    assert "A PD at or below the cut-off is approved." in text_of([book["Cut-off"]])
    ((_, cells),) = book.defined_names["cutoffs_development"].destinations
    cutoff, approval_rate, *_ = book["Cut-off"][cells][5]
    assert cutoff.number_format.endswith("%")
    assert approval_rate.value == pytest.approx((samples[0].frame["risk"] <= cutoff.value).mean())
    assert book["Discrimination"]._charts[1].x_axis.scaling.orientation == "maxMin"
    assert "Highest PD" in read_tables(path)["grades_development"][0]


def test_grades_without_pds_are_shown_by_name_with_their_bad_rates(samples, path):
    book = written(sk.validate(sk.ScoreColumn("grade"), samples[0]), path)
    tables = read_tables(path)
    grades = as_frame(tables["grades_development"]).set_index("Grade")
    assert list(grades.columns) == ["Count", "Share", "Bads", "Bad rate"]
    assert grades["Bad rate"].to_dict() == pytest.approx(samples[0].frame.groupby("grade")["bad"].mean().to_dict())
    assert [row[0] for row in tables["cutoffs_development"][1:]] == ["D", "C", "B", "A"]
    assert [row[0] for row in tables["curve_development"][2:]] == ["D", "C", "B", "A"]
    assert "PDs were not tested" in text_of([book["Calibration"]])
    assert len(book["Calibration"]._charts) == 1


def test_a_card_alone_claims_nothing_about_how_it_was_made(by_hand, loans, path):
    book = written(sk.validate(by_hand[0], *loans), path)
    assert book.sheetnames == [*FRONT, "Binning", "Correlation", *CARD]
    assert not re.findall(r"(?i)model-development|by hand|solved|coefficient \W|replay", text_of(book))


def test_a_card_on_other_rows_is_measured_against_its_own_counts(by_hand, loans, path):
    book = written(sk.validate(by_hand[0], test=loans[1]), path)
    assert book.sheetnames == [*FRONT, *CARD]
    assert f"its own development rows: {loans[0].rows:,} rows" in text_of([book["Summary"]])


def test_a_points_table_without_scaling_has_its_base_points_and_no_pd(samples, path):
    rows = [("Base points", "", 500), ("x", "(-inf, 0)", 40), ("x", "[0, 1)", 10), ("x", "[1, inf)", -20)]
    card = sk.read_points_table(pd.DataFrame(rows, columns=["variable", "bin", "points"]))
    book = written(sk.validate(card, *samples), path)
    assert read_tables(path)["calculated"][0] == ["Score", "Base points"]
    assert "it gives no PD" in text_of([book["Scorecard"]])
    assert read_tables(path)["points"][-1][:3] == ["Base points", None, 500]


def test_a_card_with_its_model_gets_the_full_pack_but_no_replay(by_hand, loans, path):
    card, model, steps = by_hand
    book = written(sk.validate(card, *loans, model=model, selections={"My run": steps}), path)
    assert book.sheetnames == [*FRONT, "Variables", "Binning", "Stepwise", "Correlation", "Model", *CARD]
    assert "Model-development pack" in text_of([book["Cover"]])
    assert not re.findall("Selection used those|replay|gives the model", text_of(book))
    assert as_frame(read_tables(path)["funnel"]).set_index("Variable").at["income", "Stage"] == "Not chosen"
    with pytest.raises(sk.ScorecardError, match="written from validate.*cannot be replayed"):
        sk.replay(path, loans[0].frame)
    assert "Stepwise" not in text_of(written(sk.validate(card, model=model), path))


@pytest.mark.engine
@pytest.mark.parametrize("oversampled", [True, False])
def test_the_formulas_of_a_shifted_card_agree(by_hand, oversampled, path, tmp_path):
    card = sk.shift(by_hand[0], 0.03, oversampled=oversampled)
    book = written(sk.validate(card, model=by_hand[1]), path)
    assert ("Bads were oversampled, so each counts as" in text_of([book["Summary"]])) == oversampled
    tables = read_tables(libreoffice(path, "xlsx", tmp_path), data_only=True)
    points = as_frame(tables["points"])
    assert set(points["Agrees"][:-1]) == set(as_frame(tables["bins_1"])["Agrees"]) == {"Yes"}
    assert points.iloc[-1][["Variable", "Points"]].tolist() == ["Base points", card.base_points]
    applicant = as_frame(tables["calculator"]).set_index("Variable")["Value"]
    expected = card.score(pd.DataFrame([applicant.to_dict()])).iloc[0]
    result = as_frame(tables["calculated"]).iloc[0]
    assert result[["Score", "PD", "Base points"]].tolist() == pytest.approx([*expected, card.base_points])


def test_a_template_with_no_sheet_for_the_input_is_an_error(samples, path, tmp_path):
    (tmp_path / "own.toml").write_text('sheets = ["scorecard"]')
    with pytest.raises(sk.ScorecardError, match="nothing for the template's sheets"):
        sk.validate(sk.ScoreColumn("grade"), samples[0]).to_excel(path, template=tmp_path / "own.toml")


def test_a_run_knows_a_validation_with_responses_from_a_pack(samples, path):
    book = written(sk.validate(sk.ScoreColumn("grade"), samples[0]), path)
    ((sheet, cells),) = book.defined_names["findings"].destinations
    book[sheet][cells][-1][-1].value = "Noted"
    book.save(path)
    check_run([], path, "validation", overwrite=False)
    with pytest.raises(sk.ScorecardError, match="another kind of workbook"):
        check_run([], path, "pack", overwrite=False)
