"""One variable against the outcome: ANOVA and the three correlations."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.counts import Counts, gini, merge_ties
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.result import (
    Ranking,
    Rule,
    Selection,
    needs_rows,
    on_woe,
    ranked,
    ranking_inputs,
)
from scorecard_kit.selection.univariate import (
    SIGNIFICANCE,
    Measure,
    by_moments,
    measure_each,
    moments_of,
    split_variance,
    sums_of_squares,
)


def _significant(method: str, measure: Measure, called: str, inputs: Inputs, rule: Rule) -> Selection:
    figures, unjudged = measure_each(inputs, measure, ["rows_left_out"])
    return ranked(method, inputs, figures, unjudged, rule.or_else(max_p_value=SIGNIFICANCE), measure=called)


@needs_rows(unless=by_moments)
def anova_f(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by F = (rows - 2) * BSS / WSS. By default keeps what is significant at 5%."""
    return _significant("anova_f", _f_ratio, "F", *ranking_inputs(sample, binning, variables, options))


@needs_rows(unless=by_moments)
def pearson(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the size of the correlation with being bad. By default keeps what is significant at 5%."""
    return _significant("pearson", _pearson, "correlation", *ranking_inputs(sample, binning, variables, options))


@needs_rows(unless=on_woe)
def spearman(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the size of the rank correlation with being bad. By default keeps what is significant at 5%."""
    return _significant("spearman", _spearman, "rho", *ranking_inputs(sample, binning, variables, options))


@needs_rows(unless=on_woe)
def kendall(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the size of Kendall's tau-b with being bad. By default keeps what is significant at 5%."""
    return _significant("kendall", _kendall, "tau", *ranking_inputs(sample, binning, variables, options))


def _f_ratio(inputs: Inputs, name: str) -> dict[str, float]:
    figures = sums_of_squares(inputs, name)
    return figures | {"statistic": figures["statistic"] * (inputs.sample.rows - figures["rows_left_out"] - 2)}


def _as_correlation(figures: dict[str, float]) -> dict[str, float]:
    return figures | {"statistic": figures["direction"] * figures["explained_variance"] ** 0.5 + 0.0}


def _pearson(inputs: Inputs, name: str) -> dict[str, float]:
    return _as_correlation(sums_of_squares(inputs, name))


def mid_ranks(mass: np.ndarray) -> np.ndarray:
    """The rank of each distinct value, ascending, as a share of the whole."""
    return (np.cumsum(mass) - mass / 2) / mass.sum()


def _spearman(inputs: Inputs, name: str) -> dict[str, float]:
    groups = inputs.distributions(name)
    ranks = np.concatenate([mid_ranks(counts.count) for _, counts in groups])

    def by_row() -> np.ndarray:
        raw = inputs.raw_values(name, inputs.sample.in_memory())
        return np.where(np.isnan(raw), np.nan, ranks.take(np.searchsorted(groups[0][0], raw), mode="clip"))

    pooled = merge_ties(np.round(ranks, 14), Counts(np.hstack([counts.sums for _, counts in groups])))
    return _as_correlation(split_variance(inputs, moments_of(inputs, *pooled), by_row))


def _kendall(inputs: Inputs, name: str) -> dict[str, float]:
    from scipy.special import chdtrc

    figures = _spearman(inputs, name)
    if inputs.binning is None and not inputs.sample.needs_robust_tests:
        # With two outcomes, the test of tau is Mann and Whitney's.
        spare = inputs.sample.rows - figures["rows_left_out"] - 1
        figures["p_value"] = float(chdtrc(1, spare * figures["explained_variance"]))
    concordant = untied_values = untied_outcomes = 0.0
    for _, counts in inputs.distributions(name):
        pairs = float(counts.goods.sum() * counts.bads.sum())
        concordant -= pairs and pairs * gini(counts)
        untied_values += (counts.count.sum() ** 2 - counts.count @ counts.count) / 2
        untied_outcomes += pairs
    tau = concordant / (untied_values * untied_outcomes) ** 0.5 if figures["statistic"] else 0.0
    return figures | {"statistic": float(tau)}
