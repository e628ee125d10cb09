"""Responses and sign-offs that were typed into a workbook survive the run that replaces it."""

import datetime
import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import STORED, as_frame, libreoffice, read_tables

import scorecard_kit as sk
from scorecard_kit.core.findings import PASS, WARN, Finding, findings_table
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.wording import joined, say

SIGNED = ["Validator", "Ann Lee", datetime.datetime(2026, 3, 2), "AL"]
PACK = "pack.xlsx"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def type_in(table, row, *values):
    """Into the last cells of a row, counted from 1 below the header."""
    book = openpyxl.load_workbook(PACK)
    ((sheet, cells),) = book.defined_names[table].destinations
    for cell, value in zip(book[sheet][cells][row][-len(values) :], values, strict=True):
        cell.value = value
    book.save(PACK)


def entries(table):
    """The owner, the due date and the response in each row that has any, by the finding's own sentence."""
    tables = read_tables(PACK)
    if table not in tables:
        return {}
    typed = [row for row in tables[table] if row != tables[table][0] and row[-3:] != [None] * 3]
    if table == "earlier_responses":
        return {row[tables[table][0].index("Finding")]: row[-3:] for row in typed}
    sentence_of = as_frame(tables["findings_all"]).set_index("Id")["Finding"]
    return {sentence_of[row[0]]: row[-3:] for row in typed}


def responses(table="findings"):
    return {sentence: typed[-1] for sentence, typed in entries(table).items()}


def cover_text():
    return " ".join(str(value) for row in openpyxl.load_workbook(PACK)["Cover"].values for value in row)


def psi(value, period):
    return say("findings.psi", psi=value, where=say("findings.in_period", period=period))


def psi_on(value, sample):
    return say("findings.psi", psi=value, where=say("findings.on_sample", sample=say(f"findings.{sample}")))


def swapped(safer, riskier, p_value):
    where = say("findings.in_period", period="2024")
    return say("findings.bins_reversed", safer=safer, riskier=riskier, where=where, p_value=p_value)


def as_an_earlier_release_wrote_it():
    book = openpyxl.load_workbook(PACK)
    book.custom_doc_props.props = [stored for stored in book.custom_doc_props if ".manifest." not in stored.name]
    book.save(PACK)


def saying(stored_result, *messages):
    return replace(
        stored_result, findings=findings_table(Finding("score_psi", "", 0.2, 0.1, WARN, text) for text in messages)
    )


@pytest.mark.engine
@pytest.mark.parametrize("saved_by_libreoffice", [False, True])
def test_responses_and_sign_offs_carry_over_and_the_pack_still_replays(stored_result, saved_by_libreoffice, tmp_path):
    stored_result.to_excel(PACK)
    type_in("findings", 1, "Accepted.\nSee the memo.")
    type_in("findings", 3, 42)
    type_in("sign_offs", 2, *SIGNED[1:])
    typed = responses()
    if saved_by_libreoffice:
        shutil.copy(libreoffice(tmp_path / PACK, "xlsx", tmp_path), PACK)
    for _ in range(2):
        stored_result.to_excel(PACK)
    assert list(typed.values()) == ["Accepted.\nSee the memo.", 42]
    assert responses() == typed
    assert read_tables(PACK)["sign_offs"][2] == SIGNED
    assert "different scorecard" not in cover_text()
    assert sk.replay(PACK, STORED / "loans.csv").same


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_they_carry_over_from_a_pack_of_an_earlier_release(stored_result, version):
    shutil.copyfile(STORED / f"pack_v{version}.xlsx", PACK)
    type_in("findings", 1, "It is known.")
    type_in("findings", 3, "There is one row a customer.")
    type_in("sign_offs", 2, *SIGNED[1:])
    stored_result.to_excel(PACK)
    very_high_iv = stored_result.findings.set_index("check").at["suspicious_iv", "message"]
    assert responses() == {very_high_iv: "It is known.", "No customer id was declared.": "There is one row a customer."}
    assert read_tables(PACK)["sign_offs"][2] == SIGNED


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pack_v1", "pack_v2", "pack_v2_with_manifest", "pack_v3"])
def test_no_response_of_an_earlier_pack_is_lost_or_put_on_another_check(stored_result, name):
    shutil.copyfile(STORED / f"{name}.xlsx", PACK)
    before = as_frame(read_tables(PACK)["findings"]).astype(object).fillna("")
    book = openpyxl.load_workbook(PACK)
    ((sheet, cells),) = book.defined_names["findings"].destinations
    for number, row in enumerate(book[sheet][cells][1:]):
        row[-1].value = f"Response {number}"
    book.save(PACK)
    for _ in range(2):
        stored_result.to_excel(PACK)
    tables = read_tables(PACK)
    typed = pd.concat(as_frame(tables[name]) for name in ("findings", "findings_answered"))
    typed = typed[["Id", "Owner's response"]].dropna()
    placed = typed.merge(as_frame(tables["findings_all"]), on="Id").astype(object).fillna("")
    earlier = tables.get("earlier_responses", [])
    set_aside = [row[-1] for row in earlier if row != earlier[0]]  # a long table repeats its header
    assert len(placed) + len(set_aside) == len(before) > 2 * len(set_aside)
    answered = before.iloc[[int(text.split()[1]) for text in placed["Owner's response"]]]
    assert answered[["Check", "Variable"]].to_numpy().tolist() == placed[["Check", "Variable"]].to_numpy().tolist()
    assert not placed["Finding"][answered["Finding"].str.contains("test sample").to_numpy()].any()


@pytest.mark.slow
def test_every_response_of_the_last_layout_stays_with_its_id_beside_a_pass_too():
    shutil.copyfile(STORED / "pack_v4.xlsx", PACK)
    result = sk.replay(PACK, STORED / "loans.csv").result
    book = openpyxl.load_workbook(PACK)
    ((sheet, cells),) = book.defined_names["findings"].destinations
    for row in book[sheet][cells][1:]:
        row[-1].value = row[0].value
    ids = {row[0].value for row in book[sheet][cells][1:]}
    book.save(PACK)
    result.to_excel(PACK)
    tables = read_tables(PACK)
    kept = [as_frame(tables[name]) for name in ("findings", "findings_answered", "earlier_responses") if name in tables]
    typed = pd.concat(kept)[["Id", "Owner's response"]].dropna()
    assert typed["Id"].tolist() == typed["Owner's response"].tolist()
    assert sorted(typed["Id"]) == sorted(ids)
    assert ids & set(result.findings["id"]) <= {*kept[0]["Id"], *kept[1]["Id"]}


def test_a_response_keeps_to_its_sample_and_its_figures_keep_their_unit(stored_result):
    def on(*samples):
        message = say("findings.was_left_out")  # which names no sample
        found = (Finding("calibration", "", 0.25, 0.1, WARN, message, sample) for sample in samples)
        return replace(stored_result, findings=findings_table(found))

    Path("own.toml").write_text('sheets = ["findings"]')
    on("test", "out_of_time").to_excel(PACK, template="own.toml")
    type_in("findings", 1, "A campaign")
    on("out_of_time").to_excel(PACK, template="own.toml")
    assert responses() == {}
    book = openpyxl.load_workbook(PACK)
    ((sheet, cells),) = book.defined_names["earlier_responses"].destinations
    assert [cell.number_format for cell in book[sheet][cells][1] if cell.value == 0.25] == ["0.0%"]
    on("out_of_time", "test").to_excel(PACK, template="own.toml")
    assert [(row[0], row[-1]) for row in read_tables(PACK)["findings"][1:] if row[-1]] == [
        ("calibration-test", "A campaign")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["review", "monitoring", "validation"])
def test_they_carry_over_in_other_workbooks_but_not_into_another_kind(kind, stored_result, stored_sample):
    if kind == "review":
        other = sk.review_shortlist(stored_sample, ["age"], resamples=2)
    elif kind == "validation":
        other = stored_result.validation
    else:
        other = sk.monitor(stored_result.scorecard, sk.read_table(STORED / "loans.csv"))
    other.to_excel(PACK)
    type_in("findings", 2, "Noted")
    typed = responses()
    other.to_excel(PACK)
    assert responses() == typed != {}
    with pytest.raises(sk.ScorecardError, match="another kind of workbook, and holds responses"):
        stored_result.to_excel(PACK)


@pytest.mark.parametrize("earlier_release", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "lands_on"),
    [
        ([psi(0.2, "2024-03"), psi(0.3, "2024-04")], [psi(0.2, "2024-04"), psi(1, "2024-03")], 1),
        (
            [psi_on(0.2, "test"), psi_on(0.3, "out_of_time")],
            [joined([psi_on(0.4, "test"), say("findings.confirm_known")])],
            0,
        ),
        ([swapped("A", "B", 0.1), swapped("B", "C", 0.2)], [swapped("B", "C", 0.1), swapped("A", "B", 0.2)], 1),
        (["Level 'A' moved.", "Level 'B' moved."], ["Level 'B' moved.", "Level 'A' moved."], 1),
        ([psi(0.2, "2024-03")], [psi(0.2, "2024-04")], None),
        ([psi(0.2, "2024Q1")], [psi(0.2, "2024Q2")], None),
        ([psi_on(0.2, "test")], [psi_on(0.2, "out_of_time")], None),
        ([swapped("[1, 2)", "[2, 3)", 0.1)], [swapped("[2, 3)", "[3, 4)", 0.1)], None),
        ([say("findings.a_copy", other="x1")], [say("findings.a_copy", other="x2")], None),
        ([psi(0.2, "2024"), psi(0.3, "2024")], [psi(0.25, "2024")], None),
    ],
)
def test_a_response_follows_its_own_finding_and_no_other(stored_result, before, after, lands_on, earlier_release):
    Path("own.toml").write_text('sheets = ["findings"]')
    saying(stored_result, *before).to_excel(PACK, template="own.toml")
    if earlier_release:
        as_an_earlier_release_wrote_it()
    type_in("findings", 1, "A campaign")
    saying(stored_result, *after).to_excel(PACK, template="own.toml")
    if lands_on is None:
        assert (responses(), responses("earlier_responses")) == ({}, {before[0]: "A campaign"})
    else:
        assert (responses(), responses("earlier_responses")) == ({after[lands_on]: "A campaign"}, {})


@pytest.mark.slow
def test_a_response_whose_finding_has_gone_is_kept_until_it_returns(stored_result):
    earlier = saying(stored_result, psi(0.2, "2024-03"))
    earlier.to_excel(PACK)
    type_in("findings", 1, "A campaign")
    for _ in range(2):
        stored_result.to_excel(PACK)
    assert responses("earlier_responses") == {"PSI is 0.200 in 2024-03.": "A campaign"}
    assert "Earlier entries" in openpyxl.load_workbook(PACK)["Findings"]["A2"].value
    assert sk.replay(PACK, STORED / "loans.csv").same
    earlier.to_excel(PACK)
    assert responses() == {"PSI is 0.200 in 2024-03.": "A campaign"}
    assert "Earlier entries" not in openpyxl.load_workbook(PACK).sheetnames


def test_a_response_follows_its_finding_into_another_language(stored_result):
    words = '"PSI is {psi} {where}." = "Der PSI ist {psi} {where}."'
    Path("own.toml").write_text(f'names.score_psi = "PSI des Scores"\n[translations]\n{words}')
    saying(stored_result, psi(0.2, "2024-03"), psi(0.2, "2024-04")).to_excel(PACK)
    type_in("findings", 1, "A campaign")
    saying(stored_result, psi(0.2, "2024-04"), psi(0.3, "2024-03")).to_excel(PACK, template="own.toml")
    assert responses() == {"Der PSI ist 0.300 in 2024-03.": "A campaign"}


def test_sign_offs_of_a_validation_are_marked_once_it_is_of_other_figures(stored_sample):
    score = sk.ScoreColumn("age", higher_is_safer=True)
    sk.validate(score, stored_sample).to_excel(PACK)
    type_in("sign_offs", 2, *SIGNED[1:])
    sk.validate(score, stored_sample).to_excel(PACK)
    assert "carried over" not in cover_text()
    sk.validate(score, *stored_sample.split()).to_excel(PACK)
    assert "carried over from a validation" in cover_text()
    assert read_tables(PACK)["sign_offs"][2] == SIGNED


def test_a_template_without_their_sheets_keeps_them_too(stored_result):
    Path("own.toml").write_text('sheets = ["scorecard"]')
    stored_result.to_excel(PACK)
    type_in("findings", 1, "Accepted")
    type_in("sign_offs", 2, *SIGNED[1:])
    typed = responses()
    stored_result.to_excel(PACK, template="own.toml")
    assert read_tables(PACK)["earlier_sign_offs"][1] == SIGNED
    stored_result.to_excel(PACK)
    assert (responses(), read_tables(PACK)["sign_offs"][2]) == (typed, SIGNED)


def test_sorting_the_findings_moves_no_response(stored_result):
    stored_result.to_excel(PACK)
    type_in("findings", 1, "Accepted")
    typed, rows = responses(), read_tables(PACK)["findings"]
    type_in("findings", 1, *rows[5])
    type_in("findings", 5, *rows[1])
    stored_result.to_excel(PACK)
    assert responses() == typed


def test_a_response_stays_text(stored_result):
    stored_result.to_excel(PACK)
    type_in("findings", 1, "=1+1")
    stored_result.to_excel(PACK)
    assert [row[-1] for row in read_tables(PACK, data_only=True)["findings"]][1] == "=1+1"


def test_overwriting_still_carries_them_over(stored_result):
    stored_result.to_excel(PACK)
    type_in("findings", 1, "Accepted")
    Path(PACK).chmod(0o444)
    stored_result.to_excel(PACK, overwrite=True)
    assert list(responses().values()) == ["Accepted"]


@pytest.mark.slow
def test_sign_offs_of_another_card_are_marked_until_they_are_renewed(stored_result, stored_sample):
    stored_result.to_excel(PACK)
    type_in("sign_offs", 2, *SIGNED[1:])
    rescaled = sk.develop(stored_sample, pdo=40)
    for _ in range(2):
        rescaled.to_excel(PACK)
        assert "different scorecard" in cover_text()
    assert read_tables(PACK)["sign_offs"][2] == SIGNED
    assert sk.replay(PACK, STORED / "loans.csv").same
    type_in("sign_offs", 2, datetime.date(2026, 4, 1), "AL")
    rescaled.to_excel(PACK)
    assert "different scorecard" not in cover_text()


TYPED = ["Ann Lee", datetime.datetime(2027, 3, 31), "A campaign"]


def with_status(stored_result, status, period="2024-03"):
    found = Finding("score_psi", "", 0.2, 0.1, status, psi(0.2, period), group=period)
    Path("own.toml").write_text('sheets = ["findings"]')
    replace(stored_result, findings=findings_table([found])).to_excel(PACK, template="own.toml")


@pytest.mark.parametrize("typed", [TYPED, [TYPED[0], None, None], [None, TYPED[1], None], ["=Risk", "End of Q2", 0]])
def test_owner_and_due_date_last_through_a_pass_and_through_earlier_entries(stored_result, typed):
    with_status(stored_result, WARN)
    type_in("findings", 1, *typed)
    for status, period, table in [
        (WARN, "2024-03", "findings"),
        (PASS, "2024-03", "findings_answered"),
        (PASS, "2024-03", "findings_answered"),
        (WARN, "2024-04", "earlier_responses"),
        (WARN, "2024-04", "earlier_responses"),
        (WARN, "2024-03", "findings"),
    ]:
        with_status(stored_result, status, period)
        held = {name: entries(name) for name in ("findings", "findings_answered", "earlier_responses") if entries(name)}
        assert held == {table: {"PSI is 0.200 in 2024-03.": typed}}


def test_an_entry_beside_a_pass_can_be_changed_and_cleared(stored_result):
    with_status(stored_result, WARN)
    type_in("findings", 1, *TYPED)
    with_status(stored_result, PASS)
    type_in("findings_answered", 1, "Closed")
    with_status(stored_result, PASS)
    assert list(entries("findings_answered").values()) == [[*TYPED[:2], "Closed"]]
    type_in("findings_answered", 1, None, None, None)
    with_status(stored_result, PASS)
    assert "findings_answered" not in read_tables(PACK)


def test_an_entry_beside_an_id_that_was_typed_over_is_set_aside(stored_result):
    stored_result.to_excel(PACK)
    row = read_tables(PACK)["findings"][1]
    type_in("findings", 1, "F-001", *row[1:-3], *TYPED)
    stored_result.to_excel(PACK, overwrite=True)
    assert list(entries("earlier_responses").values()) == [TYPED]


@pytest.mark.parametrize("earlier_release", [False, True])
def test_a_response_finds_its_bin_that_was_named_by_its_interval(stored_result, earlier_release):
    bins = stored_result.binning["age"].bins
    before = [say("bins.thin", bin=bins.labels[number], rows=12) for number in (0, 1)]
    after = [say("bins.thin", bin=named_bins(bins, [number]), rows=14) for number in (1, 0)]
    assert "inf" in before[0]
    assert after[1].startswith("Bin “Under ")
    Path("own.toml").write_text('sheets = ["findings"]')
    saying(stored_result, *before).to_excel(PACK, template="own.toml")
    if earlier_release:
        as_an_earlier_release_wrote_it()
    type_in("findings", 1, "Too few")
    saying(stored_result, *after).to_excel(PACK, template="own.toml")
    assert responses() == {after[1]: "Too few"}


@pytest.mark.slow
@pytest.mark.parametrize(("signed_at", "then_at"), [(550, 540), (None, 550), (550, None)])
def test_a_sign_off_is_marked_once_the_cutoff_differs_in_pack_or_paper(stored_result, signed_at, then_at):
    def notes(cutoff, template=None):
        result = stored_result if cutoff is None else stored_result.refit(cutoff=cutoff)
        result.to_excel(PACK, template=template)
        cells = [str(value) for sheet in openpyxl.load_workbook(PACK) for row in sheet.values for value in row]
        return [text for text in cells if "until they are renewed" in text]

    assert stored_result.scorecard.cutoff is None
    notes(signed_at)
    type_in("sign_offs", 2, *SIGNED[1:])
    assert notes(signed_at, "committee") == []
    for template in ("committee", None):
        (note,) = notes(then_at, template)
        assert "its cut-off" in note
    assert notes(signed_at) == []


def test_the_open_findings_have_a_filter_and_a_header_that_suits_every_page(stored_result):
    stored_result.to_excel(PACK)
    type_in("findings", 1, "Agreed with the owner of the data. " * 13)
    stored_result.to_excel(PACK)
    book, tables = openpyxl.load_workbook(PACK), read_tables(PACK)
    ((_, cells),), sheet = book.defined_names["findings"].destinations, book["Findings"]
    header = sheet[cells][0]
    assert sheet.auto_filter.ref == cells.replace("$", "")
    assert sheet.print_title_rows == f"${header[0].row}:${header[0].row}"
    assert tables["findings"].count(tables["findings"][0]) == 1
    assert tables["findings_passed"][0] == tables["findings"][0][:5]
    assert sheet.column_dimensions[header[-1].column_letter].width >= 26
    assert all(page.id > header[0].row for page in sheet.row_breaks.brk)
