"""A pack is made again from its record, and compared."""

from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from helpers import STORED, libreoffice, logistic_frame
from openpyxl.packaging.custom import StringProperty

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.options.about import About
from scorecard_kit.render.excel import record
from scorecard_kit.render.excel.differences import differences
from scorecard_kit.render.excel.stored_formulas import is_same_formula
from scorecard_kit.report.build import build_document
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import load_template


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Loans, and a pack made from them with overrides, a chain, a policy and a template."""
    folder = tmp_path_factory.mktemp("replay")
    sk.simulate_portfolio(4000, seed=2).to_csv(folder / "loans.csv", index=False)
    (folder / "own.toml").write_text('names.total = "Summe"\nsheet.model.name = "L\'essai"')
    roles = {
        "bad": "Bad",
        "good": "Good",
        "id": "customer_id",
        "date": "opened",
        "special_codes": {"utilisation": [-9]},
    }
    earlier, later = sk.Sample(sk.read_table(folder / "loans.csv"), "status", **roles).split_by_date("2024-07-01")
    dev, test = earlier.split(0.25, seed=3)
    binning = sk.fit_binning(dev, solver="exact", max_bins=5).override(dev, "age", cuts=[25, 40], reason="Policy")
    options = {
        "chain": ["information_value", ("backward", {"p_stay": 0.1})],
        "force_in": ["age"],
        "grades": {"A": 0.05, "B": 1},
    }
    result = sk.develop(
        dev, test, later, binning=binning, policy={"significance": 0.05}, existing_score="old_score", pdo=40, **options
    )
    result.to_excel(folder / "pack.xlsx", template=folder / "own.toml", name="Loans", descriptions={"AGE": "In years"})
    return folder


@pytest.mark.slow
def test_the_same_data_give_the_same_figures(folder, capsys):
    assert main(["replay", str(folder / "pack.xlsx"), str(folder / "loans.csv")]) == 0
    assert capsys.readouterr().out.startswith("None of the ")


@pytest.mark.engine
def test_it_survives_being_saved_by_another_program(folder, tmp_path):
    assert sk.replay(libreoffice(folder / "pack.xlsx", "xlsx", tmp_path), pd.read_csv(folder / "loans.csv")).same


def test_one_changed_row_is_found(folder, tmp_path, capsys):
    frame = pd.read_csv(folder / "loans.csv")
    frame.loc[frame.index[(frame["status"] == "Good") & (frame["age"] > 45)][-1], "age"] = 20
    frame.to_csv(tmp_path / "loans.csv", index=False)
    assert main(["replay", str(folder / "pack.xlsx"), str(tmp_path / "loans.csv")]) == 1
    report = capsys.readouterr().out
    assert report.startswith("The out-of-time sample is not the pack's")
    assert "age, Under 25, Out-of-time bad rate: " in report


@pytest.mark.slow
def test_an_edited_figure_is_found_and_a_response_is_not(folder, tmp_path):
    book = openpyxl.load_workbook(folder / "pack.xlsx")
    for name, column, value in (("points", 2, 999), ("findings", -1, "Accepted")):
        ((sheet, cells),) = book.defined_names[name].destinations
        book[sheet][cells][1][column].value = value
    book.save(tmp_path / "pack.xlsx")
    found = sk.replay(tmp_path / "pack.xlsx", folder / "loans.csv").differences
    assert found[["sheet", "column", "in_pack"]].to_numpy().tolist() == [["Scorecard", "Points", 999]]


def with_cell_changed(pack, table, heading, change, path):
    """The first cell under that heading."""
    book = openpyxl.load_workbook(pack)
    ((sheet, cells),) = book.defined_names[table].destinations
    header, first, *_ = book[sheet][cells]
    cell = first[[title.value for title in header].index(heading)]
    cell.value = change(cell.value)
    book.save(path)
    return cell.coordinate


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "heading", "change"),
    [
        ("calculated", "Score", lambda formula: f"{formula}+50"),
        ("calculated", "PD", lambda formula: 0.01),
        ("calculator", "Points", lambda formula: None),
        ("points", "Agrees", lambda formula: formula.replace("<=0.5", "<=50")),
    ],
)
def test_a_changed_formula_is_named(stored_result, table, heading, change, tmp_path):
    stored_result.to_excel(tmp_path / "pack.xlsx")
    cell = with_cell_changed(tmp_path / "pack.xlsx", table, heading, change, tmp_path / "pack.xlsx")
    replayed = sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv")
    assert not replayed.same
    assert replayed.differences[["row", "column"]].to_numpy().tolist() == [[f"cell {cell}", heading]]


@pytest.mark.parametrize(
    ("in_pack", "same"),
    [
        ('=if( UNICHAR(160)="a b", SUM($A$1), 0.000000001 )', True),
        ('=IF(_xlfn.UNICHAR(160)="A b",SUM(A1:A1),1E-9)', False),
        ('=IF(_xlfn.UNICHAR(160)="ab",SUM(A1:A1),1E-9)', False),
        ('=IF(_xlfn.UNICHAR(160)="a b",SUM(A1:A10),1E-9)', False),
        ('=IF(_xlfn.UNICHAR(160)="a b",SUM(A1:A1),1E-8)', False),
    ],
)
def test_a_formula_may_be_spelled_otherwise_but_not_mean_otherwise(in_pack, same):
    assert is_same_formula(in_pack, '=IF(_xlfn.UNICHAR(160)="a b",SUM(A1:A1),1E-9)') == same


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "heading", "same"),
    [("calibration", "p-value", True), ("calibration", "Hosmer-Lemeshow", True), ("calibration", "Mean PD", False)],
)
def test_of_an_earlier_pack_the_figures_are_compared_and_not_the_tests(table, heading, same, tmp_path):
    with_cell_changed(STORED / "pack_v2_with_manifest.xlsx", table, heading, lambda _: 0.123, tmp_path / "pack.xlsx")
    replayed = sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv")
    assert replayed.same == same
    assert "earlier format" in replayed.report()


def test_a_table_that_only_one_format_has_is_no_difference(stored_result):
    stored = record.read_pack(STORED / "pack_v2_with_manifest.xlsx")
    document = build_document(Inputs.of("pack", stored_result, load_template(), About()))
    stored.tables["gone"] = stored.tables.pop("calibration")
    assert differences(stored, document)[0]["replayed"].tolist() == ["a table"]  # it was deleted from the pack
    del stored.record["columns"]["calibration"]
    assert differences(stored, document)[0].empty


def test_a_hold_out_from_other_data(tmp_path):
    first, second = (logistic_frame(1500, {"x": 1}, seed) for seed in (0, 1))
    sk.develop(sk.Sample(first, "bad"), sk.Sample(second, "bad"), max_bins=4).to_excel(
        tmp_path / "pack.xlsx", template="committee"
    )
    assert sk.replay(tmp_path / "pack.xlsx", first, test=second).same
    with pytest.raises(sk.ScorecardError, match="Give them with test="):
        sk.replay(tmp_path / "pack.xlsx", first)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: {}, "no whole replay record"),
        (lambda stored: stored | {"version": 99}, "Upgrade"),
        (lambda stored: stored | {"settings": {"chain": ["__import__('os')"]}}, "not a selection method"),
        (lambda stored: stored | {"samples": {}}, "damaged"),
    ],
)
def test_a_record_is_data(folder, tmp_path, change, message):
    book, stored = openpyxl.load_workbook(folder / "pack.xlsx"), record.read_pack(folder / "pack.xlsx").record
    book.custom_doc_props.props = [StringProperty(*item) for item in record.as_properties(change(stored)).items()]
    book.save(tmp_path / "pack.xlsx")
    with pytest.raises(sk.ScorecardError, match=message):
        sk.replay(tmp_path / "pack.xlsx", folder / "loans.csv")


def test_an_option_that_a_later_version_adds_is_no_difference(stored_result, tmp_path):
    settings = {name: value for name, value in stored_result.settings.items() if name != "max_vif"}
    replace(stored_result, settings=settings).to_excel(tmp_path / "pack.xlsx")
    assert sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv").same
