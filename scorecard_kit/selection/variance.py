"""A variable's variation between goods and bads (BSS) and within them (WSS), which several methods rank by."""

from collections.abc import Callable

import numpy as np

from scorecard_kit.core.counts import ByValue, Counts
from scorecard_kit.model.raw_terms import Moments, raw_bins, raw_moments
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.reasons import CONSTANT, INFINITE, ONE_OUTCOME, CannotJudgeError


def goods_and_bads(counts: Counts) -> np.ndarray:
    """The weighted counts as a table of two rows."""
    return np.array([counts.goods, counts.bads])


def sums_of_squares(inputs: Inputs, name: str) -> dict[str, float]:
    """BSS / WSS as `statistic`, with the figures behind it."""
    if inputs.binning is not None:
        return split_variance(inputs, moments_of(inputs, inputs.distribution(name)))
    moments = _raw_moments(inputs, name)
    p_value = raw_p_value(inputs, moments, lambda: inputs.raw_values(name, inputs.sample.in_memory()))
    return split_variance(inputs, moments) | {"p_value": p_value}


def _raw_moments(inputs: Inputs, name: str) -> Moments:
    sample = inputs.sample
    wanted = inputs.raw_bins(name)
    # One pass over the rows serves every candidate whose values have an order.
    ordered = sample.cached(
        ("ordered", *inputs.names),
        lambda: [bins for bins in raw_bins(sample, inputs.names).values() if bins.regular <= 2],
    )
    moments = dict(zip(ordered, raw_moments(sample, ordered), strict=True))[wanted]
    if moments is None or moments.between + moments.within == 0:
        raise CannotJudgeError(CONSTANT)
    if not np.isfinite(moments.within):
        raise CannotJudgeError(INFINITE)
    if not moments.sizes.all():
        raise CannotJudgeError(ONE_OUTCOME)
    return moments


def moments_of(inputs: Inputs, distribution: ByValue) -> Moments:
    """The means and sums of squares of goods and of bads, with the weights scaled to a mean of 1."""
    counts = distribution.counts
    scale = inputs.sample.rows / inputs.sample.totals.count
    return Moments.of(distribution.values, goods_and_bads(counts) * scale, int(counts.rows.sum()))


def split_variance(inputs: Inputs, moments: Moments) -> dict[str, float]:
    """BSS, WSS and their ratio. `direction` is 1 where the bads have the higher mean, and -1 where the goods do."""
    bss = moments.between
    wss = moments.within
    mean_of_goods, mean_of_bads = moments.means
    direction = float(np.sign(mean_of_bads - mean_of_goods))
    if inputs.folds and direction > 0:
        # Out-of-fold WoE that is higher for bads than for goods counts as no power at all.
        wss += bss
        bss = 0.0
    return {
        "statistic": _ratio(bss, wss),
        "bss": bss,
        "wss": wss,
        "explained_variance": bss / (bss + wss) if bss else 0.0,
        "direction": direction,
        "rows_left_out": float(inputs.sample.rows - moments.rows),
    }


def _ratio(bss: float, wss: float) -> float:
    if wss > 1e-20 * bss:
        return bss / wss
    return np.inf if bss > 0 else 0.0


def raw_p_value(inputs: Inputs, moments: Moments, read_values: Callable[[], np.ndarray]) -> float:
    """The F-test, or under weights or repeated customers the robust score test, which alone reads each row's value."""
    from scipy.special import fdtrc

    if inputs.sample.needs_robust_tests:
        return inputs.score_p_value(read_values())
    degrees_of_freedom = moments.rows - 2
    if degrees_of_freedom <= 0:
        return 1.0
    return float(fdtrc(1, degrees_of_freedom, _ratio(moments.between, moments.within) * degrees_of_freedom))
