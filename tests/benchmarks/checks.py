"""How often the checks raise a false alarm on a sound book, and how often they find a planted fault.

python tests/benchmarks/checks.py sound [--rows 3000 20000 200000] [--runs 30]
python tests/benchmarks/checks.py planted [--runs 10]
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import pandas as pd
from books import FAULTS, KINDS, WORKFLOWS, alarms, findings_of, is_found

from scorecard_kit.workflows.funnel import NothingQualifiesError

PLANTED_ROWS = 20_000


def sound_run(case):
    try:
        return alarms(findings_of(*case))
    except NothingQualifiesError:
        return None


def planted_run(case):
    return is_found(findings_of(*case), case[-1])


def sound(arguments, seeds, pool):
    cases = list(product(arguments.workflows, arguments.rows, arguments.kinds, seeds))
    judged = {case: result for case, result in zip(cases, pool.map(sound_run, cases), strict=True) if result}
    print("Books too thin to give a card, and so not counted:", [case for case in cases if case not in judged])
    cases, results = list(judged), list(judged.values())
    table = pd.DataFrame(cases, columns=["workflow", "rows", "kind", "seed"])
    table["fail"], table["warn"] = ([bool(result[side]) for result in results] for side in (0, 1))
    for by in (["rows", "workflow"], ["rows", "kind"], ["rows"]):
        rates = table.groupby(by).agg(runs=("seed", "size"), fail=("fail", "mean"), warn=("warn", "mean"))
        print(rates.round(3).to_string(), end="\n\n")
    causes = Counter(
        (status, check, *case[:3])
        for case, result in zip(cases, results, strict=True)
        for status, checks in zip(("fail", "warn"), result, strict=True)
        for check in checks
    )
    for cause, runs in sorted(causes.items()):
        print(runs, *cause)


def planted(arguments, seeds, pool):
    cases = [
        (workflow, PLANTED_ROWS, kind, seed, fault)
        for fault, workflow, kind, seed in product(FAULTS, arguments.workflows, arguments.kinds, seeds)
        if workflow in FAULTS[fault][-1]
    ]
    table = pd.DataFrame(cases, columns=["workflow", "rows", "kind", "seed", "fault"])
    table["found"] = list(pool.map(planted_run, cases))
    print(table.pivot_table("found", "fault", ["kind", "workflow"], sort=False).round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("books", choices=["sound", "planted"])
    parser.add_argument("--rows", type=int, nargs="+", default=[3000, 20_000, 200_000])
    parser.add_argument("--workflows", nargs="+", default=WORKFLOWS, choices=WORKFLOWS)
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--runs", type=int, default=10, help="for each workflow, size and kind")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
        {"sound": sound, "planted": planted}[arguments.books](arguments, seeds, pool)
