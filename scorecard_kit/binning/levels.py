"""Putting a category's levels in order of risk, as far as their rows are evidence of it."""

from dataclasses import dataclass

import numpy as np

from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fine_classes import SMALL_LEVEL_ROWS, SMALL_LEVEL_SHARE
from scorecard_kit.binning.problem import RarePool
from scorecard_kit.core.bins import BADS_AS_EVIDENCE, THIN_ROWS
from scorecard_kit.core.counts import Counts, ratio

# A small level is pooled unless its own bad rate deserves this weight against the average.
_LEAST_CREDIBILITY = 0.4
_POOL_PRIOR_BADS = 5  # the pool is topped up, at the average bad rate, with rows that hold this many bads


@dataclass(frozen=True, eq=False)
class LevelOrder:
    class_of: np.ndarray  # for each level; classes run from the safest to the riskiest
    rare: np.ndarray  # the levels that were pooled
    free_levels: int  # how many were placed by their own bad rate, the pool counting as one
    rare_pool: RarePool | None = None


def order_levels(levels: Counts, total: Counts, constraints: Constraints, rows_per_customer: float = 1.0) -> LevelOrder:
    """Large levels go by their bad rate, small ones by that shrunk toward the average, and rare ones as one pool."""
    if not levels.rows.any():
        return LevelOrder(np.zeros(len(levels), dtype=int), np.zeros(len(levels), dtype=bool), 0)
    average = float(levels.total.bad_rate)
    share = np.round(levels.count / total.count, 12)
    min_bin_share = 1.0 if constraints.min_bin_share is None else constraints.min_bin_share
    small = share < min(SMALL_LEVEL_SHARE, SMALL_LEVEL_ROWS / float(total.rows), min_bin_share)
    credibility = np.where(small, _credibility(levels, rows_per_customer), 1.0)
    if constraints.rare_level_share is None:
        rare = small & ((levels.rows < THIN_ROWS) | (credibility < _LEAST_CREDIBILITY))
    else:
        rare = share < constraints.rare_level_share
    rare |= levels.rows == 0

    risk = average + credibility * (np.nan_to_num(levels.bad_rate) - average)
    pool = levels[rare].total
    pool_risk = _pool_risk(pool, average, rows_per_customer)
    risk[rare] = pool_risk
    class_of = _classes_by_risk(np.round(risk, 12), levels, constraints.class_count)
    unpooled_levels = int((~rare).sum())
    if not pool.rows:
        return LevelOrder(class_of, rare, unpooled_levels)
    rare_pool = RarePool(position=int(class_of[rare][0]), least_bad_rate=min(pool_risk, average))
    return LevelOrder(class_of, rare, unpooled_levels + 1, rare_pool)


def _effective_rows(total: Counts, rows_per_customer: float) -> float:
    """How many independent rows of equal weight would carry as much information."""
    return float(np.nan_to_num(ratio(total.count**2, total.squared_weights)) / rows_per_customer)


def _credibility(levels: Counts, rows_per_customer: float) -> np.ndarray:
    """Bühlmann's weight on each level's own bad rate: 0 if the levels differ no more than chance would make them."""
    overall = levels.total
    seen = levels.rows > 0
    if overall.pure or seen.sum() < 2:
        return np.zeros(len(levels))
    # The independent rows that would make each bad rate as certain.
    size = levels.count / overall.design_effect / rows_per_customer
    variance = overall.bad_rate * (1 - overall.bad_rate)
    chi_square = size[seen] @ (levels.bad_rate[seen] - overall.bad_rate) ** 2 / variance
    between = max(chi_square - (seen.sum() - 1), 0.0) / (size.sum() - size @ size / size.sum())
    credibility: np.ndarray = size * between / (size * between + 1)
    return np.round(credibility, 12)


def _pool_risk(pool: Counts, average: float, rows_per_customer: float) -> float:
    """The pool's bad rate, shrunk toward the average. The prior is fixed: a few rows say little in any variable."""
    if pool.bad_rows >= BADS_AS_EVIDENCE and pool.bad_rate > average:
        return float(pool.bad_rate)  # shrinking would give it more points than its rows have earned
    expected_bads = _effective_rows(pool, rows_per_customer) * min(average, 1 - average)  # or goods, if scarcer
    if not expected_bads:
        return average
    return average + expected_bads / (expected_bads + _POOL_PRIOR_BADS) * (float(pool.bad_rate) - average)


def _classes_by_risk(risk: np.ndarray, levels: Counts, max_classes: int) -> np.ndarray:
    """Levels of equal risk share a class, and a level without rows takes the nearest one."""
    distinct_risks = np.unique(risk[levels.rows > 0])
    rank = np.searchsorted((distinct_risks[:-1] + distinct_risks[1:]) / 2, risk)
    if len(distinct_risks) <= max_classes:
        return rank
    # Too many to search, so neighbours in risk are joined into classes of about equal size.
    share = levels.regroup(rank, len(distinct_risks)).share
    middles = np.round(np.cumsum(share) - share / 2, 12)
    _, class_of_rank = np.unique((middles * max_classes).astype(int), return_inverse=True)
    return class_of_rank[rank]
