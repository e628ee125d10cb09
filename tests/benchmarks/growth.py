"""How the whole job's CPU time and memory grow from 100,000 rows by 50 to ten times the rows, or the columns.

python tests/benchmarks/growth.py [plain] [derived] [discovery] [boosting]

"discovery" stops before the pack. "boosting" writes it too, which fits the boosting benchmark.

Each size runs in an interpreter of its own, after a tiny job that loads the libraries. Memory is the peak above what
was in use before the frame was made.
"""

import subprocess
import sys
import time

from portfolio import developed, peak_megabytes, wide_portfolio

import scorecard_kit as sk

ROWS, COLUMNS = 100_000, 50


def whole_job(kind, rows, columns):
    """With "derived", there is a ratio for every fifth column."""
    ratios = {f"ratio{place}": f"x{place} / (1 + x{place + 1})" for place in range(0, columns, 5)}
    sample = sk.Sample(wide_portfolio(rows, columns), "bad", derive=ratios if kind == "derived" else None)
    if kind == "discovery":
        sk.develop(*sample.split(0.3, seed=1), discover=True)
    else:
        developed(sample, discover=kind == "boosting")


def measured(kind, rows, columns):
    printed = subprocess.check_output([sys.executable, __file__, "one", kind, str(rows), str(columns)], text=True)
    return map(float, printed.split())


if sys.argv[1:2] == ["one"]:
    whole_job(sys.argv[2], 2000, 5)
    start, before = time.process_time(), peak_megabytes()
    whole_job(sys.argv[2], *map(int, sys.argv[3:]))
    print(time.process_time() - start, peak_megabytes() - before)
else:
    for job in sys.argv[1:] or ["plain", "derived", "discovery", "boosting"]:
        seconds, memory = measured(job, ROWS, COLUMNS)
        print(f"{job}: {seconds:.1f} s, {memory:.0f} MB", flush=True)
        for label, size in {"rows": (10 * ROWS, COLUMNS), "columns": (ROWS, 10 * COLUMNS)}.items():
            longer, larger = measured(job, *size)
            print(f"  ten times the {label}: {longer / seconds:.1f} times the time, {larger / memory:.1f} the memory")
