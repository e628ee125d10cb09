"""A bank's full copy of an earlier pack.toml keeps working."""

import subprocess
import tomllib

import openpyxl
import pytest
from earlier_templates import earlier_copies, retired
from helpers import STORED
from openpyxl.packaging.custom import StringProperty

import scorecard_kit as sk
from scorecard_kit.core.templates import shipped_template
from scorecard_kit.render.excel import record
from scorecard_kit.report import retired_keys
from scorecard_kit.report.template import template_with


@pytest.fixture(scope="module")
def copies():
    try:
        return earlier_copies()
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs the project's git history")


def test_the_list_of_retired_keys_is_up_to_date(copies):
    assert shipped_template("retired") == retired(copies), "Run tests/support/earlier_templates.py."


@pytest.mark.slow
def test_every_earlier_copy_loads_without_a_warning(copies):
    assert all(template_with(tomllib.loads(copy), "The copy")["sheets"] for copy in copies)


@pytest.mark.slow
@pytest.mark.parametrize("age", [0, -1])
def test_a_copy_writes_a_pack_that_replays(copies, age, stored_result, tmp_path):
    (tmp_path / "own.toml").write_text(copies[age], encoding="utf-8")
    stored_result.to_excel(tmp_path / "pack.xlsx", template=tmp_path / "own.toml")
    assert sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv").same


@pytest.mark.slow
def test_an_earlier_pack_whose_record_holds_a_copy_replays(copies, tmp_path):
    book = openpyxl.load_workbook(STORED / "pack_v1.xlsx")
    stored = record.read_record(book) | {"template": tomllib.loads(copies[0])}
    book.custom_doc_props.props = [StringProperty(*item) for item in record.as_properties(stored).items()]
    book.save(tmp_path / "pack.xlsx")
    assert sk.replay(tmp_path / "pack.xlsx", STORED / "loans.csv").same


def test_the_bank_s_own_wording_is_not_dropped_in_silence(monkeypatch):
    listed = {"table.gone.title": ["Ours"], "table.gone.note": [""], "text.approve": ["Approve {old}"]}
    monkeypatch.setattr(retired_keys, "shipped_template", lambda _: listed)
    ours = {"table": {"gone": {"title": "Ours", "note": ""}}, "text": {"approve": "Approve {old}"}}
    assert template_with(ours, "The copy").changes == {}
    with pytest.warns(sk.ScorecardWarning, match="own wording for 'table.gone.title'"):
        template = template_with({"table": {"gone": {"title": "Theirs"}}, "text": {"approve": "Ja"}}, "The copy")
    assert template.say("approve") == "Ja"
    with pytest.raises(sk.ScorecardError, match="not known"):
        template_with({"table": {"gone": {"titel": "Ours"}}}, "The copy")
