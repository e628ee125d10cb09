"""Power one variable at a time: IV, KS and BSS/WSS."""

from collections.abc import Callable, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import count_bins, iv_strength
from scorecard_kit.core import counts as formulas
from scorecard_kit.core.counts import Counts
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import INFINITE, CannotJudgeError, Inputs
from scorecard_kit.selection.result import Ranking, Selection, figures_table, ranked, ranking_inputs

Measure = Callable[[Inputs, str], dict[str, float]]
SIGNIFICANCE = 0.05


def measure_each(inputs: Inputs, measure: Measure, columns: Sequence[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The figures of each variable, and the reason for each that has none. Out of fold, `in_sample` stands beside."""
    rows, unjudged = {}, {}
    for name in inputs.each("Cross-fitting" if inputs.folds else "Measuring"):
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


def holds(inputs: Inputs, values: np.ndarray, counts: Counts) -> bool:
    """False where out-of-fold WoE is higher for bads than for goods, which counts as no power at all."""
    return inputs.folds is None or bool(formulas.share_gap(counts) @ values > 0)


def rows_left_out(inputs: Inputs, counts: Counts) -> float:
    return float(inputs.sample.rows - counts.rows.sum())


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
    return split_variance(
        inputs, *inputs.distribution(name), lambda: inputs.raw_values(name, inputs.sample.in_memory())
    )


def split_variance(
    inputs: Inputs, values: np.ndarray, counts: Counts, by_row: Callable[[], np.ndarray]
) -> dict[str, float]:
    """BSS, WSS and the F-test of these values. Only the robust test needs them `by_row`."""
    sample = inputs.sample
    if np.isinf(values).any():
        raise CannotJudgeError(INFINITE)
    classes = counts.sums[:2] * (sample.rows / sample.totals.count)
    sizes = classes.sum(axis=1)
    centred = values - values[len(values) // 2]  # so that a large offset costs no digits
    means = classes @ centred / sizes
    bss = float(sizes @ (means - sizes @ means / sizes.sum()) ** 2)
    wss = float((classes * (centred - means[:, None]) ** 2).sum())
    if len(values) < 2 or not holds(inputs, values, counts):
        bss, wss = 0.0, bss + wss
    power = bss / wss if wss > 0 else np.inf if bss > 0 else 0.0
    figures = {"statistic": power, "bss": bss, "wss": wss, "explained_variance": bss / (bss + wss) if bss else 0.0}
    figures |= {"direction": float(np.sign(means[1] - means[0])), "rows_left_out": rows_left_out(inputs, counts)}
    if inputs.binning is None and sample.needs_robust_tests:
        figures["p_value"] = inputs.score_p_value(by_row())
    elif inputs.binning is None:
        from scipy.special import fdtrc

        spare = counts.rows.sum() - 2
        figures["p_value"] = float(fdtrc(1, spare, power * spare)) if spare > 0 else 1.0
    return figures
