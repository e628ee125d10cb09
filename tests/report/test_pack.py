"""The model-development pack."""

import errno
import os
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import as_frame, libreoffice, logistic_frame, read_shared, read_tables

import scorecard_kit as sk
from scorecard_kit.core.findings import outcomes_look_unfinished
from scorecard_kit.core.plain_labels import plain_labels

SHEETS = [
    "Cover",
    "Summary",
    "Findings",
    "Data",
    "Variables",
    "Binning",
    "Stepwise",
    "Correlation",
    "Model",
    "Scorecard",
]
SHEETS += ["Calculator", "Discrimination", "Calibration", "Stability", "Cut-off", "Implementation", "Reproduction"]
AWKWARD = ["=<25", "=1+1", "#N/A", "O'Brien", "bell\x07", "odd\ufffe", "@A1", "{brace}"]
LONG_NAME = "=" + "a_long_name_" * 4 + "&P'[x]{y}/z"


@pytest.fixture(scope="module")
def pack(developed, tmp_path_factory):
    path = tmp_path_factory.mktemp("pack") / "pack.xlsx"
    developed.to_excel(path, name="Loans & cards", owner="Credit risk")
    return path


@pytest.fixture(scope="module")
def awkward_pack(tmp_path_factory):
    frame = logistic_frame(4000, {"x": 1, "town": 0.8})
    town = np.where(frame["town"] > 0.5, pd.Series(frame.index % 40).map("Town {}".format), "Capital")
    frame = frame.assign(
        **{LONG_NAME: np.array(AWKWARD)[pd.qcut(frame.pop("x"), len(AWKWARD), labels=False)]}, town=town
    )
    sample = sk.Sample(frame, "bad")
    binning = sk.fit_binning(sample, max_bins=2).override(
        sample, LONG_NAME, groups=[[level] for level in AWKWARD], reason="=HYPERLINK(1)"
    )
    path = tmp_path_factory.mktemp("awkward") / "pack.xlsx"
    sk.develop(sample, binning=binning).to_excel(path, name="=SUM(1)", purpose="+1\x00")
    return path


def cells(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]


def test_the_tables_hold_the_results(pack, developed):
    tables, card = read_tables(pack), developed.scorecard
    points = as_frame(tables["points"])
    assert points[["Variable", "Points"]].to_numpy().tolist() == card.points[["variable", "points"]].to_numpy().tolist()
    assert points["Bin"].tolist() == [
        label for each in card.characteristics.values() for label in plain_labels(each.bins)
    ]
    np.testing.assert_allclose(
        as_frame(tables["coefficients"])["Coefficient"], developed.model.coefficients["estimate"]
    )
    for name in ("performance", "summary_discrimination"):
        ginis = [developed.scorecard.gini_out_of_fold, *developed.validation.performance["gini"]]
        np.testing.assert_allclose(as_frame(tables[name])["Gini"], ginis)
    findings = as_frame(tables["findings_all"]).query("Id != 'documentation'")
    assert findings[["Id", "Finding"]].to_numpy().tolist() == developed.findings[["id", "message"]].to_numpy().tolist()
    assert as_frame(tables["steps_forward"])["Variable"][1:].tolist() == developed.selections["forward"].selected
    funnel = as_frame(tables["funnel"]).set_index("Variable")
    for number, name in enumerate(card.variables, start=1):
        bins = as_frame(tables[f"bins_{number}"])
        np.testing.assert_allclose(bins["WoE"][:-1], developed.binning.table(name)["woe"])
        assert bins["IV"].iloc[-1] == funnel.at[name, "IV"] == pytest.approx(bins["IV"][:-1].sum())
    check = developed.validation
    for name, column, values in (
        ("grades_test", "Jeffreys p-value", check.grades.query("sample == 'test'")["jeffreys_p_value"]),
        ("calibration", "Slope", check.performance["slope"]),
        ("cutoffs_out_of_time", "Bad rate", check.cutoffs.query("sample == 'out_of_time'")["bad_rate"]),
        ("swaps_test", "Swapped in", check.swaps.query("sample == 'test'")["swap_in_share"]),
        ("variable_psi", "PSI", check.stability.query("sample != 'development'")["psi"]),
        (
            "correlation",
            "1",
            developed.binning.transform(developed.samples["development"].frame, card.variables).corr().iloc[0],
        ),
    ):
        np.testing.assert_allclose(as_frame(tables[name])[column].astype(float), values)
    applicants = as_frame(tables["applicants"])
    assert applicants["Score"].tolist() == card.total_points(applicants).tolist()
    waterfall = as_frame(tables["waterfall"])["Development"]
    assert waterfall[0] - waterfall[1:-1].sum() == waterfall.iloc[-1] == developed.samples["development"].rows
    assert "Purpose" not in dict(map(tuple, tables["about"]))


def test_every_sheet_is_set_up_for_print_and_shows_nothing_of_python(pack, developed):
    book = openpyxl.load_workbook(pack)
    assert book.sheetnames == SHEETS
    assert not [
        cell
        for cell in cells(book)
        if cell.number_format == "General" and isinstance(cell.value, float) and len(repr(cell.value)) > 11
    ]
    for sheet in book:
        assert sheet.freeze_panes
        assert sheet.print_title_rows
        assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToWidth) == (True, 1)
        assert sheet.oddHeader.left.text.startswith("Loans &")
        assert "&P" in sheet.oddFooter.right.text
    texts = [cell for cell in cells(book) if cell.data_type == "s"]
    assert not [cell.value for cell in texts if re.search(r"\bnan\b|np\.|\['|\{'|compliant|SIM\d", cell.value)]
    assert not [
        cell.value
        for cell in texts
        if cell.font.color.rgb.endswith("FFFFFF")
        and "_" in cell.value
        and cell.value not in developed.scorecard.variables
    ]
    links = {cell.value: cell.hyperlink.location for cell in texts if cell.hyperlink and cell.parent.title == "Cover"}
    assert links == {name: f"'{name}'!A1" for name in book.sheetnames[1:]}


def test_charts_are_native_titled_and_clear_of_cells_and_page_breaks(pack, developed):
    book = openpyxl.load_workbook(pack)
    assert len(book["Binning"]._charts) == len(developed.scorecard.variables)
    for sheet in book:
        for chart in sheet._charts:
            assert None not in (chart.title, chart.x_axis.title, chart.y_axis.title)
            start, end = chart.anchor._from, chart.anchor.to
            assert not any(start.row < cut.id <= end.row for cut in sheet.row_breaks.brk)
            covered = sheet.iter_rows(start.row + 1, end.row + 1, start.col + 1, end.col + 1, values_only=True)
            assert all(value is None for row in covered for value in row)


def test_users_text_stays_text(awkward_pack):
    found = {cell.value: cell.data_type for cell in cells(openpyxl.load_workbook(awkward_pack))}
    for text in [*AWKWARD[:4], "bell<U+0007>", "odd<U+FFFE>", LONG_NAME, "=SUM(1)", "+1<U+0000>"]:
        assert found[text] == "s"
    assert as_frame(read_tables(awkward_pack)["levels"])["Level"].nunique() > 30


@pytest.mark.engine
def test_a_pack_with_awkward_text_opens_in_libreoffice(awkward_pack, tmp_path):
    found = cells(openpyxl.load_workbook(libreoffice(awkward_pack, "xlsx", tmp_path), data_only=True))
    assert {"=1+1", "#N/A", LONG_NAME} <= {cell.value for cell in found}
    assert not [cell for cell in found if cell.data_type == "e"]


@pytest.mark.parametrize(
    ("owner", "call", "error", "remedy"),
    [
        (os, "replace", PermissionError(errno.EACCES, "Permission denied"), "open in Excel"),
        (Path, "write_bytes", OSError(errno.ENOSPC, "No space left on device"), "No space left.*Free some space"),
        (os, "fsync", OSError(errno.ENOSPC, "No space left on device"), "No space left"),
    ],
)
def test_a_failed_write_leaves_the_earlier_file_whole(developed, tmp_path, monkeypatch, owner, call, error, remedy):
    path = tmp_path / "pack.xlsx"
    path.write_bytes(b"the earlier pack")

    def fail(*_):
        raise error

    monkeypatch.setattr(owner, call, fail)
    with pytest.raises(sk.ScorecardError, match=f"pack.xlsx.*{remedy}"):
        developed.to_excel(path, overwrite=True)
    assert path.read_bytes() == b"the earlier pack"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"), [("absent/pack.xlsx", "folder does not exist"), ("pack.csv", "ends in .xlsx")]
)
def test_a_wrong_destination_is_refused(developed, tmp_path, name, message):
    with pytest.raises(sk.ScorecardError, match=message):
        developed.to_excel(tmp_path / name)


def test_the_summary_says_that_lending_club_is_not_calibrated_or_not_finished(tmp_path):
    frame = read_shared("data/lending_club_2018.csv.gz")[["loan_status", "issue_d", "grade", "dti"]]
    dev, later = sk.Sample(frame, "loan_status", date="issue_d").split_by_date("2018-07-01")
    result = sk.develop(dev, out_of_time=later)
    result.to_excel(tmp_path / "pack.xlsx")
    summary = str([cell.value for cell in cells([openpyxl.load_workbook(tmp_path / "pack.xlsx")["Summary"]])])
    assert ("outcomes look unfinished" if outcomes_look_unfinished(result.findings) else "Calibration fails") in summary
