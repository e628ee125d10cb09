"""The editor through its server, without a browser: the guards, the session and what is sent."""

import json
import socket
import tomllib
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from editor_page import Client, project_in
from helpers import ROOT, logistic_frame

import scorecard_kit as sk
from scorecard_kit.editor.launch import session_on_file, session_on_result
from scorecard_kit.editor.server import MAX_BODY, STATIC, serving
from scorecard_kit.editor.words import words


@pytest.fixture
def opened():
    with ExitStack() as stack:

        def client_of(source, **more):
            is_result = isinstance(source, sk.Development)
            session = session_on_result(source, **more) if is_result else session_on_file(source)
            return Client(stack.enter_context(serving(session)))

        yield client_of


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    with serving(session_on_file(project_in(tmp_path_factory.mktemp("idle")))) as link:
        yield Client(link)


def test_every_address_needs_the_token_and_none_is_logged(idle, capfd):
    token = idle.address.path.strip("/")
    for name in ("", "main.js", "page.css", "words", "state"):
        assert idle.send("GET", name).status == 200
        for start in ("/", f"/{token[:-1]}/", f"/{token}x/", "/%C3%A9/"):
            assert idle.send("GET", start + name).status == 403
    assert idle.send("POST", "/undo", '{"revision": 0}').status == 403
    assert token not in "".join(capfd.readouterr())


@pytest.mark.parametrize(
    "headers",
    [{"Host": "bank.example"}, {"Host": "127.0.0.1:1"}, {"Origin": "http://bank.example"}, {"Origin": "null"}],
)
def test_a_foreign_host_or_origin_is_refused(idle, headers):
    assert idle.send("GET", "state", headers=headers).status == 403
    assert idle.send("POST", "undo", '{"revision": 0}', headers).status == 403


def test_it_serves_only_its_own_files_under_a_strict_policy(idle):
    page = idle.send("GET", "")
    assert idle.address.hostname == "127.0.0.1"
    assert page.getheader("Referrer-Policy") == "no-referrer"
    assert "default-src 'none'; script-src 'self';" in page.getheader("Content-Security-Policy")
    assert [idle.send("GET", name).status for name in ("../server.py", "..%2Fserver.py", "model.toml")] == [404] * 3


def test_a_large_body_is_refused_unread(idle):
    assert idle.send("POST", "edit", "{}", {"Content-Length": str(MAX_BODY + 1)}).status == 413


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"variable": "status", "action": "drop"}, "no candidate"),
        ({"action": "shuffle"}, "not an edit"),
        ({"action": "split", "at": "forty"}, "needs 'at'"),
        ({"action": "split", "at": float("nan")}, "finite"),
        ({"action": "merge", "first": 0, "second": 99}, "no such bin"),
        ({"action": "move_cut", "cut": -1, "to": 3}, "no such cut"),
        ({"action": "move_levels", "classes": [0], "to": None}, "not an edit"),
        ({"action": "set_points", "special": 0, "points": "best"}, "best"),
        ({"action": "rebin", "limits": {"max_bins": "many"}}, "“Most bins” "),
        ({"action": "rebin", "limits": {"min_bin_share": 0.9}}, "“Least share in a bin, %” = 90 and"),
        ({"action": "rebin", "limits": {"reason": "x"}}, "only these limits"),
    ],
)
def test_a_bad_request_is_told_why_and_changes_nothing(idle, body, message):
    stamp = idle.state("age")["variable"]["stamp"]
    answer = idle.post("edit", **{"variable": "age", "stamp": stamp} | body)
    assert (answer["status"], answer["state"]["revision"]) == (400, 0)
    assert message in answer["error"]


def test_a_body_that_is_no_json_is_told_so(idle):
    assert "not a JSON object" in idle.send("POST", "edit", "{").text


def test_the_port_is_closed_afterwards(tmp_path):
    with serving(session_on_file(project_in(tmp_path))) as link:
        address = Client(link).address
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address.hostname, address.port))


def test_the_wheel_holds_every_file_of_the_page():
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-data"]
    source = ROOT / "scorecard_kit"
    packaged = {file.name for pattern in patterns["scorecard_kit"] for file in source.glob(pattern)}
    in_checkout = {file.name for file in (source / "editor" / "static").iterdir()}
    assert "index.html" in in_checkout
    assert in_checkout <= packaged
    assert in_checkout == {file.name for file in STATIC.iterdir()}  # which CI also runs on the installed wheel


def test_the_page_has_the_packs_colours_and_fetches_nothing():
    colours = tomllib.loads((ROOT / "templates" / "pack.toml").read_text("utf-8"))["colours"]
    style = (STATIC / "page.css").read_text("utf-8")
    for name in ("accent", "text", "muted", "rule", "panel", "chosen", "bars", "pass", "warn", "fail"):
        assert f"--{name}: #{colours[name]};" in style
    text = "".join(file.read_text("utf-8") for file in STATIC.iterdir()).replace("http://www.w3.org/2000/svg", "")
    assert not any(part in text for part in ("http:", "https:", "innerHTML"))
    assert {part.split('"')[0] for part in text.split('say("')[1:]} <= words().keys()


def test_two_tabs_do_not_overwrite_each_other(opened, tmp_path):
    client = opened(project_in(tmp_path))
    stamp = client.state("age")["variable"]["stamp"]
    client.edit("age", "split", at=33.5)
    for revision in (0, 1):  # an old page; and old bins
        assert (
            client.post("edit", revision=revision, variable="age", action="split", at=61.5, stamp=stamp)["status"]
            == 409
        )
    client.reason("age", "Mine")
    assert client.reason("age", "Theirs", tab="two")["status"] == 409
    assert client.reason("age", "Ours", tab="two", was="Mine")["state"]["variable"]["reasons"][0]["text"] == "Ours"


def test_an_edit_needs_a_reason_and_can_be_undone_after_it_is_saved(opened, tmp_path):
    earlier = '\n[[overrides]]\nvariable = "age"\ncuts = [30, 50]  # the policy\n'
    path = project_in(tmp_path, earlier)
    text, client = path.read_text(), opened(path)
    client.edit("age", "merge", first=0, second=1)
    client.edit("utilisation", "drop")
    client.reason("age", "Alike")
    client.reason("utilisation", "  ", "drop")
    assert "'utilisation'" in client.post("save")["error"]
    assert path.read_text() == text
    client.reason("utilisation", "Not verified", "drop")
    assert not client.post("save")["state"]["unsaved"]
    card = sk.Project.load(path).develop().scorecard
    assert "utilisation" not in card.variables
    assert client.settled()["card"]["left"][0] == {"name": "utilisation", "why": "Dropped by hand."}
    client.post("undo")
    assert client.post("undo")["state"]["unsaved"]
    client.post("save")
    assert path.read_text() == text


def test_a_file_that_changed_meanwhile_is_kept_and_a_copy_saved(opened, tmp_path):
    path = project_in(tmp_path)
    client = opened(path)
    client.edit("age", "split", at=33.5)
    client.reason("age", "Policy")
    path.write_text(theirs := path.read_text() + "# theirs\n")
    for command in ("save", "pack"):
        answer = client.post(command)
        assert "model_edited.toml" in answer["error"]
        assert answer["state"]["unsaved"]
    state = client.post("done")["state"]
    assert state["ended"]
    assert "model_edited.toml" in state["in_a_copy"]
    assert path.read_text() == theirs
    assert sorted(file.name for file in tmp_path.iterdir()) == ["loans.csv", "model.toml", "model_edited.toml"]
    assert 33.5 in sk.Project.load(tmp_path / "model_edited.toml").settings["overrides"][0]["cuts"]


@pytest.mark.slow
def test_nothing_of_a_hold_out_is_sent_until_it_is_asked_for(opened, tmp_path):
    """Two results that differ only in their hold-outs give the same pages."""
    development, later = sk.simulated_sample(4000, seed=1).split_by_date("2024-07-01")
    other = sk.simulated_sample(900, seed=7).split_by_date("2024-09-01")[1]
    pages = []
    for hold_out in (later, other):
        result = sk.develop(development, out_of_time=hold_out, variables=["utilisation", "age"], solver="exact")
        client = opened(result, pack=tmp_path / "pack.xlsx")
        client.settled()
        client.edit("age", "split", at=33.5)
        client.reason("age", "Policy")
        client.settled()
        answer = client.post("pack", variable="age", path=str(tmp_path / "elsewhere.xlsx"))
        pages.append(answer | {"state": answer["state"] | {"tick": 0}})
    assert pages[0] == pages[1]
    assert pages[0]["state"]["variable"]["periods"]
    assert [file.name for file in tmp_path.iterdir()] == ["pack.xlsx"]


def test_a_look_at_the_hold_out_is_recorded_at_once_and_for_good(opened, tmp_path):
    path = project_in(tmp_path)
    client = opened(path)
    client.edit("age", "split", at=33.5)
    assert client.post("hold-outs", confirmed=False)["status"] == 400
    client.post("hold-outs", confirmed=True)
    client.post("undo")
    result = sk.Project.load(path).develop()
    assert (result.settings["hold_outs_seen"], result.settings["overrides"]) == (["test"], [])
    shown = {row["sample"]: row["gini"] for row in client.settled()["hold_outs"]["rows"]}
    assert shown == pytest.approx(result.validation.performance["gini"].to_dict())


def test_a_flipped_sign_or_no_card_is_shown_and_cannot_be_saved(opened):
    rng = np.random.default_rng(0)
    frame = logistic_frame(4000, {"strong": 1.5, "noise": -0.6})
    frame = frame.assign(echo=frame["strong"] + 0.7 * frame["noise"] + rng.normal(0, 0.1, 4000)).drop(columns="noise")
    client = opened(sk.develop(sk.Sample(frame, "bad"), solver="exact", force_in=["strong"]))
    client.edit("echo", "add")
    client.reason("echo", "Wanted", "force_in")
    state = client.settled("strong")
    assert "wrong sign" in state["card"]["error"]
    assert "Press Leave to selection on it, drop 'strong'" in state["card"]["error"]
    assert [each["name"] for each in state["variables"] if each["in_card"]] == ["strong"]
    assert "no card" in client.post("done")["error"]
    client.post("undo")
    assert client.settled()["card"]["error"] == ""
    client.edit("strong", "drop")
    client.edit("echo", "drop")
    assert "No variable qualifies" in client.settled()["card"]["error"]
    assert "force_in=" not in client.received


def test_the_phrases_that_the_page_rewords_are_still_in_use():
    sources = [*(ROOT / "scorecard_kit").rglob("*.py"), *(ROOT / "templates" / "wording").glob("*.toml")]
    text = "".join(file.read_text("utf-8") for file in sources)
    assert [phrase for phrase in words()["in_page_words"] if phrase.removesuffix(", leave out") not in text] == []


def test_edits_in_a_supplied_binning_are_shown_as_edits(opened):
    sample = sk.Sample(logistic_frame(2000, {"utilisation": 1.5, "age": 0.7}), "bad")
    automatic = sk.fit_binning(sample, variables=["utilisation", "age"], solver="exact")
    client = opened(sk.develop(sample, binning=automatic.override(sample, "utilisation", cuts=[0.5], reason="Half")))
    state = client.settled("utilisation")
    view = state["variable"]
    assert (view["edited"], view["supplied"], view["can_go_back"], state["card"]["by_hand"]) == (
        True,
        True,
        False,
        True,
    )
    assert view["iv"] < view["automatic_iv"] == automatic["utilisation"].iv
    assert "Half" in view["recorded"][0]
    assert client.edit("utilisation", "split", at=0.8)["variable"]["can_go_back"]
    assert client.edit("utilisation", "automatic")["variable"]["cuts"] == [0.5]


def test_ids_free_text_and_rare_levels_are_never_sent(opened):
    frame = logistic_frame(2000, {"x": 1.0})
    frame["customer_id"] = [f"SECRET-{row}" for row in range(2000)]
    frame["note"] = [f"SECRET note {row}" for row in range(2000)]
    frame["employer"] = np.where(frame["x"] > 0, "Mill", "Shop")
    frame.loc[:2, "employer"] = ["SECRET A", "SECRET B", "SECRET C"]
    client = opened(sk.develop(sk.Sample(frame, "bad"), solver="exact"))
    classes = client.settled("employer")["variable"]["classes"]
    rare = [each["label"] for each in classes].index("Rare levels (3)")
    assert classes[rare]["bad_rate"] is None
    client.edit("employer", "move_levels", classes=[rare], to=None)
    client.edit("employer", "add")
    state = client.settled("employer")
    assert "Rare levels (3)" in json.dumps(state["variable"]["problems"])
    assert {each["name"] for each in state["variables"]} == {"x", "employer"}
    client.state("note")
    assert "SECRET" not in client.received


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_saved_file_gives_the_card_on_the_page(opened, tmp_path, seed):
    path, rng = project_in(tmp_path), np.random.default_rng(seed)
    client = opened(path)
    for name in rng.choice(["utilisation", "age", "income", "housing", "purpose"], 14).tolist():
        view = client.state(name)["variable"]  # without waiting for the card, as when edits come fast
        place = int(rng.integers(1, len(view["classes"])))
        choices = [
            {"action": "merge", "first": 0, "second": 1},
            {"action": "split", "at": view["classes"][place]["start"]},
            {"action": "move_levels", "classes": [0, place], "to": [None, 0][place % 2]},
            {"action": "move_special", "special": 0, "to": 0},
            {"action": "set_points", "special": 0, "points": "worst"},
            {"action": "rebin", "limits": {"max_bins": 3}},
        ]
        for choice in rng.permutation(len(choices))[:2]:
            answer = client.post("edit", variable=name, stamp=view["stamp"], **choices[choice])
            assert answer["status"] in (200, 400, 409)
            view = answer["state"]["variable"]
    assert client.state()["revision"] > 5
    for subject in client.state()["without_reason"]:
        client.reason(subject["variable"], "A trial")
    assert client.post("save")["status"] == 200
    result, state = sk.Project.load(path).develop(), client.settled()
    assert {each["name"] for each in state["variables"] if each["in_card"]} == set(result.scorecard.variables)
    assert state["card"]["gini"] == pytest.approx(result.validation.performance.at["development", "gini"], abs=1e-12)
    for name, characteristic in result.scorecard.characteristics.items():
        view = client.state(name)["variable"]
        assert (view["points"], view["cuts"]) == (list(characteristic.points), list(characteristic.bins.cuts))


def test_the_periods_are_those_of_pandas_and_pool_without_loss(opened):
    loans, sample = sk.simulate_portfolio(3000, seed=2), sk.simulated_sample(200)
    loans = loans[loans["status"].isin(["Good", "Bad"])]
    sample = sk.Sample(loans, "status", bad="Bad", good="Good", date=sample.roles.date)
    overrides = [{"variable": "age", "cuts": [40]}]
    result = sk.develop(sample, variables=["age", "utilisation"], overrides=overrides, solver="exact")
    view = opened(result).state("age")["variable"]
    quarters = pd.to_datetime(loans[sample.roles.date]).dt.to_period("Q")
    expected = (loans["status"] == "Bad").groupby([quarters, loans["age"] >= 40]).mean()
    assert [cell["bad_rate"] for cell in view["periods"]] == pytest.approx(expected.tolist())
    assert len({cell["period"] for cell in view["pooled_periods"]}) == 4
    assert sum(cell["rows"] for cell in view["pooled_periods"]) == len(loans)
