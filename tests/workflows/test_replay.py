"""A pack is made again from its record, and compared."""

from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from helpers import STORED, libreoffice, logistic_frame
from openpyxl.packaging.custom import StringProperty

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.render.excel import record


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
    assert "Binning, age, (-inf, 25), Out-of-time bad rate: " in report


@pytest.mark.slow
def test_an_edited_figure_is_found_and_a_response_is_not(folder, tmp_path):
    book = openpyxl.load_workbook(folder / "pack.xlsx")
    for name, column, value in (("points", 2, 999), ("findings", 6, "Accepted")):
        ((sheet, cells),) = book.defined_names[name].destinations
        book[sheet][cells][1][column].value = value
    book.save(tmp_path / "pack.xlsx")
    found = sk.replay(tmp_path / "pack.xlsx", folder / "loans.csv").differences
    assert found[["sheet", "column", "in_pack"]].to_numpy().tolist() == [["Scorecard", "Points", 999]]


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
