"""Replay tells a reworded label from a changed figure, and reads every kind of block."""

from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from helpers import STORED

import scorecard_kit as sk
from scorecard_kit.core.plain_labels import plain_labels
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.differences import differences
from scorecard_kit.render.excel.earlier_cells import says_the_same
from scorecard_kit.render.excel.record import read_pack
from scorecard_kit.render.excel.save import save_workbook
from scorecard_kit.report.build import build_document
from scorecard_kit.report.document import Answer, Document, Headlines, Section, Subheading
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import load_template


@pytest.fixture(scope="module")
def first_release():
    return sk.replay(STORED / "pack_v1.xlsx", STORED / "loans.csv")


def test_the_report_starts_with_the_version_that_wrote_the_pack(first_release):
    assert first_release.written_by == "0.1.0"
    assert first_release.report().startswith("Another version of scorecard_kit wrote this pack: 0.1.0. This is ")


@pytest.mark.parametrize(
    "bins",
    [
        sk.Bins("x", "numeric", cuts=(1, 2, 9, 25_000), special_codes=(-9.0,), missing_and_special_bins=(0, 1)),
        sk.Bins("x", "numeric", cuts=(-2.5, 3.8e-05, 1e30), closed_above=(1,)),
        sk.Bins("x", "numeric"),
        sk.Bins("x", "categorical", groups=(("a", "b"), ("c",)), missing_and_special_bins=(1,)),
    ],
)
@pytest.mark.parametrize("lowest", [None, 0])
def test_a_label_is_the_same_as_its_plain_words_and_no_other_bin_s(bins, lowest):
    for place, old in enumerate(bins.labels):
        same = [says_the_same("bin", old, new) for new in plain_labels(bins, lowest)]
        assert same == [other == place for other in range(len(bins))], old


@pytest.mark.parametrize("new", ["2 to under 8", "3 to under 9", "2", "9 or more", "2 to under 9, or Special -9"])
def test_a_moved_cut_is_no_rewording(new):
    assert not says_the_same("bin", "[2, 9)", new)


@pytest.mark.parametrize(
    ("key", "value", "is_found"),
    [("bin", "(-inf, 123)", True), ("points", 1, True), ("points", "high", True), ("flag", "Other words", False)],
)
def test_in_an_earlier_pack_a_changed_cut_or_figure_is_found(first_release, key, value, is_found):
    stored = read_pack(STORED / "pack_v1.xlsx")
    stored.tables["points"][1][stored.record["columns"]["points"].index(key)] = value
    found, _ = differences(stored, build_document(Inputs.of("pack", first_release.result, load_template(), About())))
    assert found["in_pack"].tolist() == [value] * is_found


@pytest.mark.parametrize("text", [None, "It is sound.", "Gini", 0.5, "Age", "Test", "Share"])
def test_a_change_to_any_kind_of_block_is_found(text, tmp_path):
    template, path = load_template(), tmp_path / "pack.xlsx"
    rows = pd.DataFrame({"bin": [Subheading("Age"), *map(str, range(150))], "share": [None, *[0.25] * 150]})
    table = template.table("samples", rows, groups={"share": "Test"})  # long enough to repeat its header
    blocks = [Answer("It is sound."), Headlines([template.headline("gini", "Gini", 0.5, "three")]), table]
    section = Section("First", "Title", "", "", blocks)
    document = Document("Pack", "pack", [section, replace(section, name="Second", blocks=blocks[:1])], (), {})
    save_workbook(document, path, template, overwrite=False)
    book = openpyxl.load_workbook(path)
    if text is not None:
        next(cell for row in book["First"] for cell in row if cell.value == text).value = "Changed"
    book.save(path)
    found = differences(read_pack(path), document)[0]["replayed"].tolist()
    assert found[:1] == ([] if text is None else [text])
