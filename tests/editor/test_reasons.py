"""No reason is lost, and none is given to an edit that it was not written for."""

import tomllib
from contextlib import ExitStack

import pytest
from editor_page import Client, project_in

from scorecard_kit.editor.launch import session_on_file
from scorecard_kit.editor.server import serving

RECORDED = """\
force_in = ["housing"]
drop = { income = "Legal forbids" }

[[overrides]]
variable = "age"
cuts = [30, 50]
reason = "Committee bands"

[[overrides]]
variable = "age"
points = { missing = "worst" }
reason = "No file is worst."
"""


@pytest.fixture
def path(tmp_path):
    return project_in(tmp_path, RECORDED)


@pytest.fixture
def client(path):
    with ExitStack() as stack:
        yield Client(stack.enter_context(serving(session_on_file(path))))


def saved_reasons(client, path):
    assert client.post("save")["status"] == 200
    return [override["reason"] for override in tomllib.loads(path.read_text()).get("overrides", [])]


@pytest.mark.parametrize(
    ("variable", "action", "kind", "recorded", "gist"),
    [
        ("income", "release", "release", "Legal forbids", 'drop.income = "Legal forbids"'),
        ("income", "add", "release", "Legal forbids", 'drop.income = "Legal forbids"'),
        ("housing", "drop", "release", "forced in", 'force_in = ["housing"]'),
        ("age", "automatic", "automatic", "Committee", 'variable = "age", cuts = [30, 50], reason = "Committee bands"'),
    ],
)
def test_taking_back_a_decision_needs_a_reason_and_leaves_a_trail(client, path, variable, action, kind, recorded, gist):
    text = path.read_text()
    assert recorded in client.state(variable)["variable"]["recorded"][0]
    first, *others = client.edit(variable, action)["variable"]["reasons"]
    assert recorded in first["earlier"]
    for other in others:
        client.reason(variable, "Another", other["kind"])
    assert "give a reason" in client.post("save")["error"]
    client.reason(variable, "Agreed\nin May", kind)
    assert client.post("save")["status"] == 200
    assert f"# Taken out in the editor: {gist}\n" in path.read_text()
    assert path.read_text().count('# Because: "Agreed\\nin May"\n') == 1
    client.post("undo")
    client.post("save")
    assert path.read_text() == text


def test_earlier_reasons_are_carried_and_each_save_needs_its_own(client, path):
    (asked,) = client.edit("age", "move_cut", cut=0, to=32)["variable"]["reasons"]
    assert (asked["text"], "Committee bands; No file is worst" in asked["earlier"]) == ("", True)
    client.reason("age", "Rounder")
    assert client.edit("age", "move_cut", cut=0, to=35)["without_reason"] == []
    assert saved_reasons(client, path) == ["Committee bands; No file is worst; Rounder"]
    client.edit("age", "merge", first=1, second=2)
    assert "give a reason" in client.post("save")["error"]
    client.reason("age", "Alike")
    assert saved_reasons(client, path) == ["Committee bands; No file is worst; Rounder; Alike"]
    client.post("undo")
    assert saved_reasons(client, path) == ["Committee bands; No file is worst; Rounder"]


def test_no_reason_outlives_back_to_automatic(client, path):
    for name in ("age", "utilisation"):
        client.edit(name, "split", at=40.5 if name == "age" else 0.333)
        client.reason(name, "For the first try")
        client.edit(name, "automatic")
        asked = client.edit(name, "rebin", limits={"max_bins": 2})["variable"]["reasons"][-1]
        assert asked == {"kind": "bins", "text": "", "earlier": ""}
        client.reason(name, "Two are enough")
    client.reason("age", "Out of date", "automatic")
    assert saved_reasons(client, path) == ["Two are enough"] * 2
    assert "Committee bands" in path.read_text()
