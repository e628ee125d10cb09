"""Ctrl-C still reaches Python after the default solver has run."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts by ignoring it
import scorecard_kit as sk

def solve():
    print(sk.fit_binning(sk.simulated_sample(1000), variables=["utilisation"])["utilisation"].solver)

def solve_on_a_thread():
    thread = threading.Thread(target=solve)
    thread.start()
    thread.join()

for step in (solve_on_a_thread, solve):
    step()
    try:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(5)
    except KeyboardInterrupt:
        print("interrupted")
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGINT.")
def test_ctrl_c_interrupts_python_after_a_solve_on_any_thread():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
    assert run.stdout.split() == ["optbinning", "interrupted"] * 2, run.stderr
