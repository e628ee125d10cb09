"""How the editor starts, and what it hands back when it stops."""

import _thread
import re
import signal
import subprocess
import sys
import threading
import tomllib

import pytest
from editor_page import Client, project_in

import scorecard_kit as sk
from scorecard_kit.cli import main


@pytest.fixture(scope="module")
def result():
    return sk.develop(*sk.simulated_sample(3000).split(), variables=["utilisation", "age"], solver="exact")


def edited_by(steps, result, monkeypatch):
    """The steps stand in for the browser. Unless they press Done, Python is then interrupted."""

    def use(link):
        is_done = False
        try:
            is_done = steps(Client(link))
        finally:
            if not is_done:
                _thread.interrupt_main()

    monkeypatch.setattr("webbrowser.open", lambda link: threading.Thread(target=use, args=(link,)).start())
    return sk.edit(result)


def test_done_returns_the_edited_result(result, monkeypatch, capsys):
    def steps(client):
        client.edit("age", "split", at=33.5)
        client.reason("age", "Policy")
        client.post("hold-outs", confirmed=True)
        return client.post("done")["state"]["finished"]

    edited = edited_by(steps, result, monkeypatch)
    assert "http://127.0.0.1:" in capsys.readouterr().out
    assert edited.binning["age"].bins.cuts == tuple(sorted([*result.binning["age"].bins.cuts, 33.5]))
    assert edited.binning.overrides["reason"].tolist() == ["Policy"]
    assert "hold_out_seen" in edited.findings["check"].tolist()
    assert result.binning.overrides.empty


def test_an_interrupt_returns_the_last_edits_that_give_a_card(result, monkeypatch):
    def steps(client):
        client.edit("utilisation", "split", at=33.3)
        client.edit("age", "drop")
        client.edit("utilisation", "drop")

    with pytest.warns(sk.ScorecardWarning, match="to 'utilisation', is left out"):
        edited = edited_by(steps, result, monkeypatch)
    assert edited.scorecard.variables == ["utilisation"]
    assert 33.3 in edited.binning["utilisation"].bins.cuts
    assert "override_reason" in edited.findings["check"].tolist()


def test_quit_prints_the_edits_and_returns_the_result_without_them(result, monkeypatch, capsys):
    def steps(client):
        client.edit("age", "split", at=33.5)
        client.post("hold-outs", confirmed=True)
        is_refused = client.post("quit", confirmed=False)["status"] == 400
        return is_refused and client.post("quit", confirmed=True)["state"]["ended"]

    returned = edited_by(steps, result, monkeypatch)
    assert "33.5" in capsys.readouterr().out
    assert returned.scorecard.points.equals(result.scorecard.points)
    assert "hold_out_seen" in returned.findings["check"].tolist()


def test_a_decision_that_is_taken_back_is_printed(result, monkeypatch, capsys):
    def steps(client):
        client.edit("age", "release")
        client.reason("age", "Allowed now", "release")
        return client.post("done")["state"]["finished"]

    edited_by(steps, result.refit(drop={"age": "Legal forbids"}), monkeypatch)
    assert 'drop.age = "Legal forbids"\n# Because: "Allowed now"' in capsys.readouterr().out


def test_what_cannot_be_edited_is_refused(result, capsys):
    with pytest.raises(sk.ScorecardError, match="result of develop"):
        sk.edit(result.scorecard)
    with pytest.raises(sk.ScorecardError, match="xlsx"):
        sk.edit(result, pack="pack.pdf")
    assert main(["edit", "loans.csv"]) == 2
    assert "not a settings file" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGINT.")
def test_ctrl_c_prints_the_unsaved_edits(tmp_path):
    path = project_in(tmp_path)
    path.write_text(text := path.read_text().replace('solver = "exact"', ""))  # the default solver
    command = [sys.executable, "-m", "scorecard_kit", "edit", str(path), "--no-browser"]

    def heed_interrupts():  # a job in the background starts by ignoring them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=heed_interrupts) as process:
        try:
            client = Client(re.search(r"http://\S+", process.stdout.readline())[0])
            client.edit("age", "split", at=33.5)
            client.reason("age", "Half a rea")
        finally:
            process.send_signal(signal.SIGINT)
        try:
            printed = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    (override,) = tomllib.loads(printed.partition("\n\n")[2])["overrides"]
    assert (33.5 in override["cuts"], override["reason"]) == (True, "Half a rea")
    assert (process.returncode, path.read_text()) == (0, text)
