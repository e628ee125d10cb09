"""One variable against the outcome: ANOVA and the three correlations."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.counts import ByValue, Counts, gini, merge_ties
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.ranking import (
    SIGNIFICANCE,
    Measure,
    MeasureName,
    Ranking,
    Rule,
    measure_each,
    ranked,
    ranking_inputs,
)
from scorecard_kit.selection.result import Selection
from scorecard_kit.selection.streaming import by_moments, needs_rows, on_woe
from scorecard_kit.selection.variance import moments_of, raw_p_value, split_variance, sums_of_squares


@needs_rows(unless=by_moments)
def anova_f(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by ANOVA's F = (rows - 2) * BSS / WSS. By default keeps what is significant at 5%.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with F as `statistic`.

    Examples:
        >>> sk.selection.anova_f(sk.simulated_sample(1000), top=2).selected
        ['enquiries', 'utilisation']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    return _keep_significant("anova_f", inputs, rule, _f_ratio, MeasureName(say("selection.f")))


@needs_rows(unless=by_moments)
def pearson(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the size of the correlation with being bad. By default keeps what is significant at 5%.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the signed correlation as `statistic`.

    Examples:
        >>> table = sk.selection.pearson(sk.simulated_sample(1000), variables=["age", "utilisation"]).table
        >>> table["statistic"].round(2).to_dict()
        {'utilisation': 0.13, 'age': -0.11}
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    called = MeasureName(say("selection.correlation"), say("selection.correlation_capitalised"))
    return _keep_significant("pearson", inputs, rule, _pearson, called)


@needs_rows(unless=on_woe)
def spearman(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the size of the rank correlation with being bad. By default keeps what is significant at 5%.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the signed rho as `statistic`.

    Examples:
        >>> table = sk.selection.spearman(sk.simulated_sample(1000), variables=["age", "utilisation"]).table
        >>> table["statistic"].round(2).to_dict()
        {'utilisation': 0.13, 'age': -0.12}
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    called = MeasureName(say("selection.rho"), say("selection.rho_capitalised"))
    return _keep_significant("spearman", inputs, rule, _spearman, called)


@needs_rows(unless=on_woe)
def kendall(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the size of Kendall's tau-b with being bad. By default keeps what is significant at 5%.

    Tau-b = (concordant pairs - discordant pairs) / sqrt(pairs that differ in value * pairs that differ in outcome).

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the signed tau as `statistic`.

    Examples:
        >>> table = sk.selection.kendall(sk.simulated_sample(1000), variables=["age", "utilisation"]).table
        >>> table["statistic"].round(2).to_dict()
        {'utilisation': 0.11, 'age': -0.1}
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    called = MeasureName(say("selection.tau"), say("selection.tau_capitalised"))
    return _keep_significant("kendall", inputs, rule, _kendall, called)


def _keep_significant(method: str, inputs: Inputs, rule: Rule, measure: Measure, called: MeasureName) -> Selection:
    figures, unjudged = measure_each(inputs, measure, ["rows_left_out"])
    return ranked(method, inputs, figures, unjudged, rule.or_else(max_p_value=SIGNIFICANCE), called)


def _f_ratio(inputs: Inputs, name: str) -> dict[str, float]:
    figures = sums_of_squares(inputs, name)
    degrees_of_freedom = inputs.sample.rows - figures["rows_left_out"] - 2
    return figures | {"statistic": figures["statistic"] * degrees_of_freedom}


def _as_correlation(figures: dict[str, float]) -> dict[str, float]:
    correlation = figures["direction"] * figures["explained_variance"] ** 0.5
    return figures | {"statistic": correlation + 0.0}  # adding 0.0 turns -0.0 into 0.0


def _pearson(inputs: Inputs, name: str) -> dict[str, float]:
    return _as_correlation(sums_of_squares(inputs, name))


def mid_ranks(weights: np.ndarray) -> np.ndarray:
    """The rank of each distinct value as a share of the whole, from the values' weights in ascending order."""
    return np.asarray((np.cumsum(weights) - weights / 2) / weights.sum())


def _spearman(inputs: Inputs, name: str) -> dict[str, float]:
    """Pearson's correlation of the ranks. Out of fold, each fold is ranked on its own."""
    folds = inputs.distribution_by_fold(name)
    ranks = np.concatenate([mid_ranks(fold.counts.count) for fold in folds])
    counts = Counts(np.hstack([fold.counts.sums for fold in folds]))
    moments = moments_of(inputs, ByValue(*merge_ties(np.round(ranks, 14), counts)))
    figures = split_variance(inputs, moments)

    def rank_of_each_row() -> np.ndarray:
        (distribution,) = folds  # raw values have no folds
        raw = inputs.raw_values(name, inputs.sample.in_memory())
        return np.where(np.isnan(raw), np.nan, ranks.take(np.searchsorted(distribution.values, raw), mode="clip"))

    if inputs.binning is None:
        figures["p_value"] = raw_p_value(inputs, moments, rank_of_each_row)
    return _as_correlation(figures)


def _kendall(inputs: Inputs, name: str) -> dict[str, float]:
    from scipy.special import chdtrc

    figures = _spearman(inputs, name)
    if inputs.binning is None and not inputs.sample.needs_robust_tests:
        # With two outcomes, the test of tau is Mann and Whitney's.
        rows = inputs.sample.rows - figures["rows_left_out"]
        figures["p_value"] = float(chdtrc(1, (rows - 1) * figures["explained_variance"]))
    # Where rho finds no power, as when out-of-fold WoE points the wrong way, neither does tau.
    figures["statistic"] = _tau(inputs.distribution_by_fold(name)) if figures["statistic"] else 0.0
    return figures


def _tau(folds: Sequence[ByValue]) -> float:
    """Tau-b over the pairs of rows from the same fold."""
    net_concordant = untied_values = untied_outcomes = 0.0
    for fold in folds:
        counts = fold.counts
        good_bad_pairs = float(counts.goods.sum() * counts.bads.sum())
        if good_bad_pairs:
            net_concordant -= good_bad_pairs * gini(counts)  # the Gini is positive where high values are good
        untied_values += (counts.count.sum() ** 2 - counts.count @ counts.count) / 2
        untied_outcomes += good_bad_pairs
    return float(net_concordant / (untied_values * untied_outcomes) ** 0.5)
