"""The last commit's time over that of release 0.1.0. Both are installed from git, and run in turns.

python tests/benchmarks/against_release.py command [RUNS]
python tests/benchmarks/against_release.py review_hmeq [RUNS]
python tests/benchmarks/against_release.py review_wide [RUNS]
python tests/benchmarks/against_release.py parquet [RUNS] [FOLDER]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from portfolio import parquet_portfolio, timed

RELEASE = "9e02c98"
HERE = Path(__file__).resolve().parent
HMEQ = HERE.parents[2] / "shared/data/hmeq.csv"


def installed(commit, scratch):
    """As pip leaves it for a user, with its bytecode compiled. A checkout may compile itself again on each run."""
    archive, site = scratch / f"{commit}.tar.gz", scratch / commit
    subprocess.run(["git", "archive", "--prefix=kit/", "-o", archive, commit], cwd=HERE.parents[1], check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, archive], check=True)
    return site


def python(site, *arguments):
    """What a new interpreter prints. It starts in an empty folder, so that `site` decides what it imports."""
    with tempfile.TemporaryDirectory() as folder:
        options = {"env": os.environ | {"PYTHONPATH": str(site)}, "cwd": folder, "text": True}
        return subprocess.check_output([sys.executable, *arguments], **options)


def seconds_of(job, site, folder):
    if job == "command":
        return timed(python, site, "-m", "scorecard_kit", "develop", HMEQ, "--target", "BAD", "--out", "pack.xlsx")[0]
    script = ("streamed.py", "time", "10000000", folder) if job == "parquet" else ("review.py", job)
    printed = python(site, HERE / script[0], *script[1:])
    print(printed, end="")
    return float(printed.split()[0])


def main(scratch, job, runs=1, folder=None):
    sites, folder = [installed(commit, scratch) for commit in (RELEASE, "HEAD")], folder or scratch / "files"
    if job == "parquet":
        parquet_portfolio(folder, 10_000_000)
    pairs = [[seconds_of(job, site, folder) for site in sites] for _ in range(int(runs))]
    before, now = map(statistics.median, zip(*pairs, strict=True))
    ratios = sorted(today / earlier for earlier, today in pairs)
    print(
        f"{now:.1f} s against {before:.1f} s: {statistics.median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
