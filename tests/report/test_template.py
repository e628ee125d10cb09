"""A bank's own sheets, look and language."""

from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from helpers import STORED, read_tables
from PIL import Image

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.wording import catalogue, say
from scorecard_kit.report.template import load_template, template_with


def cells(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]


def test_a_template_changes_sheets_and_words(developed, tmp_path):
    (tmp_path / "own.toml").write_text(
        'sheets = ["model", "cover"]\nsheet.model.name = "Modell"\ncolumns.estimate = "Koeffizient"'
    )
    developed.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml")
    assert openpyxl.load_workbook(tmp_path / "pack.xlsx").sheetnames == ["Modell", "Cover"]
    assert read_tables(tmp_path / "pack.xlsx")["coefficients"][0][1] == "Koeffizient"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('colours.acent = "000000"', "'colours.acent'.*Did you mean 'accent'"),
        ('colours.accent = "navy"', "colours.accent.*hex"),
        ('sheets = ["modle"]', "Did you mean 'model'"),
        ("page.font = 3", "page.font = 3. Give text"),
        ('sheet.model.name = "a/b"', "sheet.model.name"),
        ('text.built = "{count.__class__}"', "placeholder 'count.__class__' in text.built"),
        ("sheets = [", "not valid TOML"),
        ('page.logo = "absent.png"', "page.logo = 'absent.png'"),
        ('translations."It is {a}." = "Es ist {b}."', "placeholder 'b'"),
    ],
)
def test_a_faulty_template_is_named(developed, tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(sk.ScorecardError, match=message):
        developed.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml")


def test_a_banks_own_look_language_and_text(developed, tmp_path):
    Image.new("RGB", (300, 100), "red").save(tmp_path / "logo.png")
    lines = ['page = { logo = "logo.png", font = "Verdana" }', "[translations]", 'test = "Prüfung"']
    lines += ['"Gini is {gini} on the {sample} sample." = "Gini {gini} in der {sample}."']
    (tmp_path / "own.toml").write_text("\n".join(lines), "utf-8")
    name = developed.scorecard.variables[0]
    texts = {
        "limitations": ["No rejects.", "One product."],
        "descriptions": {name: "What it is"},
        "rationales": {name: "Why"},
    }
    developed.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml", **texts)
    book = openpyxl.load_workbook(tmp_path / "pack.xlsx")
    assert len(book["Cover"]._images) == 1
    assert {cell.font.name for cell in cells(book)} == {"Verdana"}
    gini = developed.validation.performance.at["test", "gini"]
    for sheet, text in (
        ("Findings", f"Gini {gini:.3f} in der Prüfung."),
        ("Summary", "One product."),
        ("Binning", "What it is"),
        ("Model", "Description: What it is\nRationale: Why"),
    ):
        assert text in [cell.value for cell in cells([book[sheet]])]
    with pytest.raises(sk.ScorecardError, match="Did you mean 'income'"):
        developed.to_excel(tmp_path / "pack.xlsx", descriptions={"incme": "Gross"})


@pytest.mark.parametrize(("name", "sheets"), [("pack", 17), ("committee", 1)])
def test_a_copied_template_works(developed, tmp_path, name, sheets):
    copy = ["template", name, "--out", str(tmp_path / "own.toml")]
    assert (main(copy), main(copy)) == (0, 2)
    developed.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml")
    assert len(openpyxl.load_workbook(tmp_path / "pack.xlsx").sheetnames) == sheets


def keys_of(settings):
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from ((key, *inner) for inner in keys_of(value))
        else:
            yield (key,)


def test_a_situation_words_only_keys_that_exist():
    template = load_template()
    known = set(keys_of(template.settings))
    for wording in template["when"].values():
        assert set(keys_of(wording)) <= known


def test_a_pattern_may_be_copied_from_the_wording_with_its_formats():
    template = template_with({"translations": {catalogue()["findings.largest_vif"]: "VIF {vif}"}}, "The template")
    assert template.translated(say("findings.largest_vif", vif=1.234)) == "VIF 1.23"


def test_a_pattern_that_is_none_of_ours_draws_one_warning_and_the_pack_replays(stored_result, tmp_path):
    (tmp_path / "own.toml").write_text('translations."No customer id is declared." = "Keine Kundennummer."')
    for run in (
        lambda: stored_result.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml"),
        lambda: sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv"),
    ):
        with pytest.warns(sk.ScorecardWarning, match="nearest is 'No customer id was declared.'") as warned:
            result = run()
        assert [warning.category for warning in warned].count(sk.ScorecardWarning) == 1
    assert result.same


@pytest.mark.slow
def test_sentences_are_translated_wherever_they_stand(stored_result, stored_sample, tmp_path):
    reason = say("funnel.ignored")
    (tmp_path / "own.toml").write_text(f'translations."{reason}" = "Ignoriert."')

    def with_reason(table, column="reason"):
        return table.assign(**{column: pd.Series([reason] * len(table), table.index, dtype=object)})

    def sheets_translated(result):
        result.to_excel(tmp_path / "out.xlsx", template=tmp_path / "own.toml")
        written = cells(openpyxl.load_workbook(tmp_path / "out.xlsx"))
        assert not [cell.parent.title for cell in written if reason in str(cell.value)]
        return {cell.parent.title for cell in written if "Ignoriert." in str(cell.value)}

    run = stored_result.selections["forward"]
    runs = {"forward": replace(run, table=with_reason(run.table), steps=with_reason(run.steps), note=reason)}
    findings, funnel = with_reason(stored_result.findings, "message"), with_reason(stored_result.funnel)
    pack = replace(stored_result, findings=findings, funnel=funnel, selections=runs)
    assert sheets_translated(pack) == {"Summary", "Findings", "Data", "Variables", "Stepwise"}
    assert sheets_translated(sk.Screening(runs, {"currency": reason})) == {"Agreement", "Detail", "Methods"}
    review = sk.review_shortlist(stored_sample, ["age"], resamples=0, solver="exact")
    review = replace(review, verdicts=with_reason(review.verdicts, "reasons"))
    assert sheets_translated(review) == {"Conclusion"}
