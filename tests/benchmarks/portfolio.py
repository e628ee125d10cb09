"""Simulated data of any size for the benchmarks, the whole job on it, and what measures that."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import scorecard_kit as sk


def wide_portfolio(rows, columns, seed=0):
    """Amounts, counts and amounts with gaps, in correlated groups of five. One of each group carries signal."""
    rng, log_odds, frame = np.random.default_rng(seed), np.full(rows, -2.6), {}
    for place in range(columns):
        if place % 5 == 0:
            common = rng.normal(size=rows)
        value = 0.5 * common + rng.normal(size=rows)
        if place % 5 == 0:
            log_odds += value * 1.4 / (2 + place / 5)
        amount = np.round(np.exp(8 + value / 2), 2)
        if place % 3 == 1:
            amount = np.floor(np.exp(value))
        elif place % 3 == 2:
            amount[rng.random(rows) < 0.1] = np.nan
        frame[f"x{place}"] = amount
    frame["bad"] = (rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(np.int8)
    return pd.DataFrame(frame, copy=False)


def parquet_portfolio(folder, rows):
    """Files of 100,000 rows by 20. Those that the folder has already are kept."""
    Path(folder).mkdir(exist_ok=True)
    for part in range(rows // 100_000):
        if not (path := Path(folder, f"{part:04}.parquet")).exists():
            wide_portfolio(100_000, 20, seed=part).to_parquet(path)


def developed(sample, **options):
    """The whole job: split, develop and write the pack."""
    result = sk.develop(*sample.split(0.3, seed=1), **options)
    with tempfile.TemporaryDirectory() as folder:
        result.to_excel(Path(folder, "pack.xlsx"))
    return result.scorecard


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed(call, *arguments, **options):
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result
