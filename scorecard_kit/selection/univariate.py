"""Power one variable at a time: IV, KS and BSS/WSS."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import iv_strength
from scorecard_kit.core import counts as formulas
from scorecard_kit.core.counts import ByValue, Counts
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.ranking import SIGNIFICANCE, MeasureName, Ranking, measure_each, ranked, ranking_inputs
from scorecard_kit.selection.result import Selection
from scorecard_kit.selection.streaming import by_moments, needs_rows, on_woe
from scorecard_kit.selection.variance import sums_of_squares


@needs_rows(unless=on_woe)
def information_value(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by information value (IV).

    IV = sum over bins of (share of goods - share of bads) * WoE, which is the mean WoE of goods minus that of bads.
    By default keeps an IV of 0.02 or more that, out of fold, is also significant at 5%.

    Args:
        sample: The development rows.
        binning: The bins to use. Without one, deciles or levels.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the IV as `statistic` and the trade's word for it as `strength`.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(sample, solver="exact")
        >>> sk.selection.information_value(sample, binning, top=2).selected
        ['months_since_arrears', 'housing']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _iv)
    figures["strength"] = figures["statistic"].map(iv_strength)
    rule = rule.or_else(threshold=0.02, max_p_value=SIGNIFICANCE if inputs.folds else None)
    return ranked("information_value", inputs, figures, unjudged, rule, MeasureName(say("selection.iv")))


def _iv(inputs: Inputs, name: str) -> dict[str, float]:
    inputs.check_binnable(name)
    if inputs.binning is None:
        counts = count_bins(inputs.sample, plain_bins(inputs.sample, name))
        return {"statistic": float(formulas.information_values(counts).sum())}
    woe = inputs.distribution(name)
    return {"statistic": max(_mean_gap(woe), 0.0) if len(woe.values) > 1 else 0.0}


def _mean_gap(distribution: ByValue) -> float:
    """The mean value of goods minus that of bads."""
    return float(formulas.share_gap(distribution.counts) @ distribution.values)


@needs_rows(unless=on_woe)
def ks(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by KS: the largest gap between the cumulative shares of bads and of goods.

    By default keeps a KS of 0.05 or more that is significant at 5%.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the KS as `statistic`, the `gini`, and in `rows_left_out` the rows without a raw value.

    Examples:
        >>> sk.selection.ks(sk.simulated_sample(1000), top=2).selected
        ['months_since_arrears', 'utilisation']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _ks, ["gini", "rows_left_out"])
    rule = rule.or_else(threshold=0.05, max_p_value=SIGNIFICANCE)
    return ranked("ks", inputs, figures, unjudged, rule, MeasureName(say("selection.ks")))


def _ks(inputs: Inputs, name: str) -> dict[str, float]:
    distribution = inputs.distribution(name)
    counts = distribution.counts
    figures = {"rows_left_out": float(inputs.sample.rows - counts.rows.sum())}
    if inputs.binning is None or inputs.folds is None:
        figures |= {"statistic": formulas.ks(counts), "gini": formulas.gini(counts)}
    elif _mean_gap(distribution) > 0:
        # Out of fold, only a gap in the direction that the WoE predicts counts.
        gap = float(formulas.ks_gaps(counts).max())
        gini = encode(inputs.sample, inputs.binning[name], inputs.folds).gini
        figures |= {"statistic": max(round(gap, 14), 0.0), "gini": max(round(gini, 14), 0.0)}
    else:
        # Out-of-fold WoE that is higher for bads than for goods counts as no power at all.
        figures |= {"statistic": 0.0, "gini": 0.0}
    if inputs.binning is None:
        figures["p_value"] = _ks_p_value(figures["statistic"], counts.total, inputs.sample)
    return figures


def _ks_p_value(statistic: float, total: Counts, sample: Sample) -> float:
    """The two-sample test, on the effective numbers of goods and bads: fewer under weights or repeated customers."""
    from scipy.special import kolmogorov

    *_, good_squares, bad_squares = total.sums
    goods = np.square(total.goods) / good_squares * sample.customers / sample.rows
    bads = np.square(total.bads) / bad_squares * sample.customers / sample.rows
    return float(kolmogorov(statistic * np.sqrt(goods * bads / (goods + bads))))


@needs_rows(unless=by_moments)
def discriminating_power(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by BSS / WSS: variation between goods and bads over variation within them.

    BSS = sum over the two classes of n * (class mean - overall mean)², WSS = sum of (value - class mean)²,
    with weights scaled to a mean of 1. By default keeps what is significant at 5%.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with BSS / WSS as `statistic`. `explained_variance` is BSS / (BSS + WSS), and `direction` is 1
        where the bads have the higher mean and -1 where the goods do.

    Examples:
        >>> sk.selection.discriminating_power(sk.simulated_sample(1000), top=2).selected
        ['months_since_arrears', 'enquiries']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    columns = ["bss", "wss", "explained_variance", "direction", "rows_left_out"]
    figures, unjudged = measure_each(inputs, sums_of_squares, columns)
    rule = rule.or_else(max_p_value=SIGNIFICANCE)
    return ranked("discriminating_power", inputs, figures, unjudged, rule, MeasureName(say("selection.bss_wss")))
