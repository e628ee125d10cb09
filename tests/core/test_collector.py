import gc
import subprocess
import sys
import threading

import pytest

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.collector import collector_paused


@pytest.fixture(params=[True, False], ids=["on", "off"])
def was_enabled(request):
    if not request.param:
        gc.disable()
    yield request.param
    gc.enable()


def test_a_pause_leaves_the_collector_as_it_was(was_enabled):
    with collector_paused():
        with collector_paused():
            assert not gc.isenabled()
        assert not gc.isenabled()
    assert gc.isenabled() == was_enabled


def test_a_refused_workbook_leaves_the_collector_as_it_was(was_enabled, tmp_path):
    path = tmp_path / "other.xlsx"
    path.write_text("Someone else's file")
    validation = sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000))
    with pytest.raises(sk.ScorecardError):
        validation.to_excel(path)
    assert gc.isenabled() == was_enabled


def test_the_last_of_two_overlapping_threads_ends_the_pause(was_enabled):
    has_begun, may_end = threading.Event(), threading.Event()

    def work():
        with collector_paused():
            has_begun.set()
            may_end.wait()

    thread = threading.Thread(target=work, daemon=True)
    with collector_paused():
        thread.start()
        has_begun.wait()
    is_enabled_meanwhile = gc.isenabled()
    may_end.set()
    thread.join()
    assert not is_enabled_meanwhile
    assert gc.isenabled() == was_enabled


def test_a_command_called_from_python_leaves_the_collector_alone():
    before = (gc.isenabled(), gc.get_freeze_count(), list(gc.callbacks))
    assert main(["template", "--no-such-flag"]) == 2
    assert (gc.isenabled(), gc.get_freeze_count(), gc.callbacks) == before


PROGRAM = """
import gc, sys, weakref
from scorecard_kit.cli import main

sys.argv[1:] = ["template", "--no-such-flag"]
main()
import pandas
gc.collect()
assert not any(found is pandas.DataFrame for found in gc.get_objects())

class Node: ...

node = Node()
node.itself, alive = node, weakref.ref(node)
gc.collect()
del node
gc.collect()
assert alive() is None and gc.isenabled()
"""


def test_the_program_skips_what_was_imported_and_collects_the_rest():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
