"""The governance text: where it lands, what is said of its absence, and a template's standing text."""

import datetime

import openpyxl
import pytest
from helpers import STORED, read_tables

import scorecard_kit as sk
from scorecard_kit.options.about import About
from scorecard_kit.render.formats import values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.document import Paragraph
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import template_with

FULL = {
    "model_id": 17,
    "status": "Draft",
    "population": "New customers",
    "outcome_window": "12 months",
    "assumptions": ["=Nothing changes {much}.", "The bureau reports."],
    "limits_of_use": "Not for capital.",
    "change_history": [{"version": 2, "date": datetime.datetime(2025, 6, 30, 12), "change": "Rebuilt"}, "Tidied"],
    "monitoring_plan": [{"measure": "PSI", "frequency": "Monthly"}],
    "sections": {"Overrides": ["By an underwriter.", "Reported monthly."]},
}


def built(result, template, **about):
    return build_document(Inputs.of("pack", result, template_with(template, "It"), About.from_options(about, [])))


def paragraphs(section):
    return {block.heading: block.text for block in section.blocks if isinstance(block, Paragraph)}


@pytest.mark.slow
def test_it_is_written_and_replays_with_its_dates(stored_result, tmp_path):
    (tmp_path / "own.toml").write_text(
        'sheets = ["cover", "governance"]\ngovernance.change_history = [{ date = 2024-01-31T09:00:00, change = "A" }]'
    )
    for about, row in ((FULL, ["2", "2025-06-30", "Rebuilt"]), (FULL | {"change_history": []}, ["2024-01-31", "A"])):
        stored_result.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml", **about)
        assert list(read_tables(tmp_path / "pack.xlsx")["change_history"][1]) == row
        assert sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv").same
    texts = [row[0] for row in openpyxl.load_workbook(tmp_path / "pack.xlsx")["Governance"].values]
    assert {"• =Nothing changes {much}.", "Not for capital.", "Overrides", "Reported monthly."} <= set(texts)


def test_what_is_lacking_is_one_line_and_one_finding(stored_result):
    sheets = {"sheets": ["cover", "findings", "governance"]}
    document = built(stored_result, sheets, status="Draft", assumptions=[" "], monitoring_plan=[{"measure": ""}])
    lacking = "Model id, Population, Outcome window, Assumptions, Limits of use, Change history, Monitoring plan."
    assert [section.name for section in document.sections] == ["Cover", "Findings"]
    assert [row[0] for row in document.tables["about"].rows] == ["Status", "Date"]
    assert paragraphs(document.sections[0])[""].endswith(lacking)
    assert sum(lacking in str(row) for row in values_of(document.tables["findings"])) == 1
    assert "Not provided: " not in str(values_of(built(stored_result, sheets, **FULL).tables["findings"]))


def test_a_few_lines_stand_on_the_cover(stored_result):
    (cover,) = built(stored_result, {"sheets": ["cover", "governance"]}, assumptions="One.").sections
    assert paragraphs(cover)["Assumptions"] == "One."


def test_a_template_without_the_sheet_loses_no_text_in_silence(stored_result):
    document = built(stored_result, {"sheets": ["cover"]}, **FULL)
    assert {"change_history", "monitoring_plan"} <= document.tables.keys()
    assert paragraphs(document.sections[0])["Overrides"] == "By an underwriter."
    with pytest.warns(sk.ScorecardWarning, match="no sheet for .*assumptions"):
        built(stored_result, {"sheets": ["findings"]}, **FULL)


def test_a_run_takes_the_place_of_standing_text(stored_result):
    sections = {"Policy": "Yearly.", "Privacy": "Standard.", "Vendors": ""}
    standing = {"status": "Draft", "assumptions": "Ours.", "limits_of_use": "Retail.", "sections": sections}
    own = {"assumptions": "Mine.", "limits_of_use": [], "sections": {"Privacy": "Special.", "Policy": ""}}
    (cover,) = built(stored_result, {"sheets": ["cover"], "governance": standing}, **own).sections
    shown = paragraphs(cover)
    assert shown.pop("").endswith("Monitoring plan, Vendors.")
    assert shown == {"Assumptions": "Mine.", "Limits of use": "Retail.", "Policy": "Yearly.", "Privacy": "Special."}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ({"change_history": [{"chang": "A"}]}, "Did you mean 'change'"),
        ({"monitoring_plan": [{"frequency": "Monthly"}]}, "lacks the key 'measure'"),
        ({"assumptions": {"a": "b"}}, "Give text in quotes or a list"),
        ({"sections": ["Overrides"]}, "Give a mapping"),
        ({"sections": {" ": "Text"}}, "without a heading"),
        ({"limit_of_use": "A"}, "Did you mean 'limits_of_use'"),
    ],
)
def test_a_bad_shape_is_named(text, message):
    with pytest.raises(sk.ScorecardError, match=message):
        About.from_options(text, [])
    with pytest.raises(sk.ScorecardError, match=f"own.toml.*{message}"):
        template_with({"governance": text}, "own.toml")


def test_a_settings_file_takes_it(tmp_path):
    sk.simulate_portfolio(4000)[["status", "utilisation"]].to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "own.toml").write_text('sheets = ["cover"]')
    lines = ['data.file = "loans.csv"', 'sample = { target = "status", bad = ["Bad"], good = ["Good"] }']
    lines += ['binning.solver = "exact"', "[pack]", 'template = "own.toml"', 'model_id = "PL-1"']
    lines += ["[[pack.change_history]]", "date = 2025-06-30", 'change = "First"']
    (tmp_path / "model.toml").write_text("\n".join(lines))
    sk.Project.load(tmp_path / "model.toml").run()
    tables = read_tables(tmp_path / "model.xlsx")
    assert dict(map(tuple, tables["about"]))["Model id"] == "PL-1"
    assert list(tables["change_history"][1]) == ["2025-06-30", "First"]
    (tmp_path / "model.toml").write_text("\n".join([*lines, 'author = "Risk"']))
    with pytest.raises(sk.ScorecardError, match=r"pack.change_history\[1\].author"):
        sk.Project.load(tmp_path / "model.toml")
