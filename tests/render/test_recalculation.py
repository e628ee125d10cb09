"""LibreOffice recalculates the pack's formulas."""

from itertools import chain

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import as_frame, libreoffice, read_tables
from workbooks import awkward_development

import scorecard_kit as sk
from scorecard_kit.core.applicants import edge_applicants, expected_scores
from scorecard_kit.render.excel.stored_formulas import is_same_formula


def typed_in(path, applicants):
    """The pack with a copy of its Calculator for each applicant, typed into the entry cells."""
    book = openpyxl.load_workbook(path)
    ((_, cells),) = book.defined_names["calculator"].destinations
    for number, applicant in applicants.iterrows():
        sheet = book.copy_worksheet(book["Calculator"])
        sheet.title = f"Applicant {number}"
        for name, entry, *_ in sheet[cells][1:]:
            entry.value = None if pd.isna(applicant[name.value]) else applicant[name.value]
            entry.data_type = "s" if isinstance(entry.value, str) else "n"
    book.save(path)
    ((_, result),) = book.defined_names["calculated"].destinations
    return result


@pytest.mark.engine
@pytest.mark.parametrize("options", [{}, {"fit": "bins", "unseen": "worst", "pdo": 2}])
def test_the_formulas_agree(options, tmp_path):
    result, path = awkward_development(**options), tmp_path / "pack.xlsx"
    result.to_excel(path)
    card = result.scorecard
    written = read_tables(path)
    by_hand = {"x": ["NA", 0.1, -1e9, 1e9], "kind": ["OWN", " own\u202f", 7, "1"], "coded": [" X", "null", 99, 0]}
    by_hand["branch"] = [10, "10.0\t", "1e1", "n/a"]
    by_hand["town"] = ["SÃO PAULO", "GROSSENHAIN", "großenhain", "Sao Paulo"]
    applicants = pd.concat(
        [edge_applicants(card).astype(object), pd.DataFrame(by_hand, dtype=object)], ignore_index=True
    )
    cells = typed_in(path, pd.concat([applicants, applicants[:1].assign(x="about 5")], ignore_index=True))

    recalculated = libreoffice(path, "xlsx", tmp_path)
    book, tables = openpyxl.load_workbook(recalculated, data_only=True), read_tables(recalculated, data_only=True)
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "e"]
    respelled = read_tables(recalculated)
    for name in ("calculator", "calculated", "points", "bins_1"):  # a replay must still know its formulas
        for before, after in zip(chain(*written[name]), chain(*respelled[name]), strict=True):
            assert not str(before).startswith("=") or is_same_formula(after, before)
    for name in ("points", "bins_1", "bins_2", "bins_3"):
        assert set(as_frame(tables[name])["Agrees"]) == {"Yes"}
    np.testing.assert_allclose(as_frame(tables["points"])["Rebuilt"], card.points["unrounded_points"])
    found = [
        [cell.value for cell in book[f"Applicant {number}"][cells][1][:2]] for number in range(len(applicants) + 1)
    ]
    np.testing.assert_allclose(found[:-1], expected_scores(card, applicants)[["score", "pd"]])
    assert found[-1][0] == "Check the values"

    ((_, table),) = book.defined_names["calculator"].destinations
    with pytest.warns(sk.ScorecardWarning):
        reasons = card.reasons(applicants, top=len(card.variables)).filter(regex="^reason")
    for number, expected in reasons.iterrows():
        rows = as_frame([[cell.value for cell in row] for row in book[f"Applicant {number}"][table]])
        assert rows.dropna(subset="Reason").sort_values("Reason")["Variable"].tolist() == expected.dropna().tolist()


@pytest.mark.engine
def test_a_changed_count_does_not_agree(developed, tmp_path):
    developed.to_excel(tmp_path / "pack.xlsx")
    book = openpyxl.load_workbook(tmp_path / "pack.xlsx")
    for name in ("points", "bins_1"):
        ((sheet, cells),) = book.defined_names[name].destinations
        header, first, *_ = book[sheet][cells]
        first[[cell.value for cell in header].index("Bads")].value *= 2
    book.save(tmp_path / "pack.xlsx")
    tables = read_tables(libreoffice(tmp_path / "pack.xlsx", "xlsx", tmp_path), data_only=True)
    assert [as_frame(tables[name])["Agrees"][0] for name in ("points", "bins_1", "bins_2")] == ["NO", "NO", "Yes"]
