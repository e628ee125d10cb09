"""Simulated data of any size for the benchmarks, and a stopwatch."""

import time

import numpy as np
import pandas as pd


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


def timed(call, *arguments, **options):
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result
