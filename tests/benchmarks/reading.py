"""read_table beside pandas.read_csv on 50 columns. Each run is a process, so that its peak memory is its own."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from portfolio import wide_portfolio
from pyarrow import csv

RUN = """
import resource, sys, time, pandas, scorecard_kit
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, start = peak(), time.perf_counter()
{}(sys.argv[1])
print(f"{{time.perf_counter() - start:.2f}} s, {{peak() - before:.0f}} MB", end="")
"""


def write(path, rows):
    frame = wide_portfolio(rows, 43)
    for place in range(5):
        frame[f"text{place}"] = np.random.default_rng(place).choice(["own", "rent", "with family", "other"], rows)
    frame["id"] = [f"C{number:08d}" for number in range(rows)]
    csv.write_csv(pa.Table.from_pandas(frame), path, csv.WriteOptions(quoting_style="none"))


if len(sys.argv) > 1:
    write(sys.argv[1], int(sys.argv[2]))
    sys.exit()
with tempfile.TemporaryDirectory() as folder:
    for rows in (100_000, 1_000_000):
        subprocess.run([sys.executable, __file__, path := Path(folder, "loans.csv"), str(rows)], check=True)
        for reader in ("pandas.read_csv", "scorecard_kit.read_table"):
            runs = sorted(
                subprocess.check_output([sys.executable, "-c", RUN.format(reader), path], text=True) for _ in range(5)
            )
            print(f"{rows:,} rows, {reader}, median of five: {runs[2]}")
