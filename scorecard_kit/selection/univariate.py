"""Power one variable at a time: IV, KS and BSS/WSS."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import count_bins, iv_strength
from scorecard_kit.core import counts as formulas
from scorecard_kit.core.counts import Counts
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.raw_terms import Moments, raw_bins, raw_moments
from scorecard_kit.selection.inputs import CONSTANT, INFINITE, ONE_OUTCOME, CannotJudgeError, Inputs
from scorecard_kit.selection.result import Ranking, Selection, figures_table, needs_rows, on_woe, ranked, ranking_inputs

Measure = Callable[[Inputs, str], dict[str, float]]
SIGNIFICANCE = 0.05


def measure_each(inputs: Inputs, measure: Measure, columns: Sequence[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The figures of each variable, and the reason for each that has none. Out of fold, `in_sample` stands beside."""
    rows, unjudged = {}, {}
    for each in (inputs.in_sample(), inputs):
        each.encodings()
    for name in inputs.each("Measuring"):
        try:
            rows[name] = measure(inputs, name)
            if inputs.folds:
                rows[name]["in_sample"] = measure(inputs.in_sample(), name)["statistic"]
        except CannotJudgeError as reason:
            unjudged[name] = str(reason)
    figures = figures_table(rows, ["statistic", "p_value", *columns, *["in_sample"] * bool(inputs.folds)])
    if inputs.binning is not None and figures["p_value"].isna().all():
        figures["p_value"] = inputs.woe_p_values()
    return figures, unjudged


def by_moments(sample: Sample, binning: Binning | None, options: Mapping[str, Any]) -> bool:
    """Sums of squares add up over batches. Only their robust test on raw values needs the rows."""
    return binning is not None or not sample.needs_robust_tests


def holds(inputs: Inputs, values: np.ndarray, counts: Counts) -> bool:
    """False where out-of-fold WoE is higher for bads than for goods, which counts as no power at all."""
    return inputs.folds is None or bool(formulas.share_gap(counts) @ values > 0)


def rows_left_out(inputs: Inputs, counts: Counts) -> float:
    return float(inputs.sample.rows - counts.rows.sum())


@needs_rows(unless=on_woe)
def information_value(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by IV: the mean WoE of goods minus that of bads. Without a binning, on deciles or levels.

    By default keeps an IV of 0.02 or more that, out of fold, is also significant at 5%.
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _iv, [])
    figures["strength"] = figures["statistic"].map(iv_strength)
    rule = rule.or_else(threshold=0.02, max_p_value=SIGNIFICANCE if inputs.folds else None)
    return ranked("information_value", inputs, figures, unjudged, rule, measure="IV")


def _iv(inputs: Inputs, name: str) -> dict[str, float]:
    inputs.check_binnable(name)
    if inputs.binning is None:
        counts = count_bins(inputs.sample, plain_bins(inputs.sample, name))
        return {"statistic": float(formulas.information_values(counts).sum())}
    values, counts = inputs.distribution(name)
    return {"statistic": max(float(formulas.share_gap(counts) @ values), 0.0) if len(values) > 1 else 0.0}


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
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _ks, ["gini", "rows_left_out"])
    rule = rule.or_else(threshold=0.05, max_p_value=SIGNIFICANCE)
    return ranked("ks", inputs, figures, unjudged, rule, measure="KS")


def _ks(inputs: Inputs, name: str) -> dict[str, float]:
    values, counts = inputs.distribution(name)
    figures = {"statistic": formulas.ks(counts), "gini": formulas.gini(counts)}
    if inputs.folds and inputs.binning is not None:
        gini = encode(inputs.sample, inputs.binning[name], inputs.folds).gini
        one_sided = {"statistic": float(formulas.ks_gaps(counts).max()), "gini": gini}
        figures = {key: max(round(value, 14), 0.0) * holds(inputs, values, counts) for key, value in one_sided.items()}
    elif inputs.binning is None:
        from scipy.special import kolmogorov

        total = counts.total
        # The number of independent rows that would make each class's distribution as certain as it is.
        goods, bads = total.sums[:2] ** 2 / total.sums[4:] * inputs.sample.customers / inputs.sample.rows
        figures["p_value"] = float(kolmogorov(figures["statistic"] * np.sqrt(goods * bads / (goods + bads))))
    return figures | {"rows_left_out": rows_left_out(inputs, counts)}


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
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(
        inputs, sums_of_squares, ["bss", "wss", "explained_variance", "direction", "rows_left_out"]
    )
    rule = rule.or_else(max_p_value=SIGNIFICANCE)
    return ranked("discriminating_power", inputs, figures, unjudged, rule, measure="BSS/WSS")


def sums_of_squares(inputs: Inputs, name: str) -> dict[str, float]:
    sample = inputs.sample
    if inputs.binning is not None:
        return split_variance(inputs, moments_of(inputs, *inputs.distribution(name)), lambda: np.array([]))
    bins = inputs.raw_bins(name)
    every = sample.cached(
        ("ordered", *inputs.names),
        lambda: [each for each in raw_bins(sample, inputs.names).values() if each.regular <= 2],
    )
    moments = dict(zip(every, raw_moments(sample, every), strict=True))[bins]
    if moments is None or moments.between + moments.within == 0:
        raise CannotJudgeError(CONSTANT)
    if not np.isfinite(moments.within):
        raise CannotJudgeError(INFINITE)
    if not moments.sizes.all():
        raise CannotJudgeError(ONE_OUTCOME)
    return split_variance(inputs, moments, lambda: inputs.raw_values(name, sample.in_memory()))


def moments_of(inputs: Inputs, values: np.ndarray, counts: Counts) -> Moments:
    return Moments.of(
        values, counts.sums[:2] * (inputs.sample.rows / inputs.sample.totals.count), int(counts.rows.sum())
    )


def split_variance(inputs: Inputs, moments: Moments, by_row: Callable[[], np.ndarray]) -> dict[str, float]:
    """BSS, WSS and the F-test. Only the robust test on raw values needs them `by_row`."""
    bss, wss, direction = moments.between, moments.within, float(np.sign(np.diff(moments.means)[0]))
    if inputs.folds and direction > 0:  # as in `holds`
        bss, wss = 0.0, bss + wss
    power = bss / wss if wss > 1e-20 * bss else np.inf if bss > 0 else 0.0
    figures = {"statistic": power, "bss": bss, "wss": wss, "explained_variance": bss / (bss + wss) if bss else 0.0}
    figures |= {"direction": direction, "rows_left_out": float(inputs.sample.rows - moments.rows)}
    if inputs.binning is None and inputs.sample.needs_robust_tests:
        figures["p_value"] = inputs.score_p_value(by_row())
    elif inputs.binning is None:
        from scipy.special import fdtrc

        figures["p_value"] = float(fdtrc(1, moments.rows - 2, power * (moments.rows - 2))) if moments.rows > 2 else 1.0
    return figures
