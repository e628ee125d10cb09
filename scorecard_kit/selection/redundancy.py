"""Variables that say the same thing: correlated pairs and variance inflation."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple, Unpack, get_args

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.estimating import unfit_variables
from scorecard_kit.selection.association import mid_ranks
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import MAX_ROWS
from scorecard_kit.selection.reasons import FORCED_IN, as_texts
from scorecard_kit.selection.result import Selection, build_selection, figures_table, steps_table
from scorecard_kit.selection.streaming import needs_rows
from scorecard_kit.selection.univariate import information_value

Correlation = Literal["pearson", "spearman", "kendall"]
CORRELATIONS: tuple[Correlation, ...] = get_args(Correlation)
_MAX_TABLE_CELLS = 250_000
_ROWS_AT_ONCE = 16_384


class _Correlations(NamedTuple):
    matrix: pd.DataFrame
    rows_left_out: "pd.Series[int]"
    unjudged: dict[str, Text]


def strongest_first(inputs: Inputs, forced: Sequence[str]) -> "pd.Series[float]":
    """Each candidate's IV: the forced variables first, and then the largest."""
    options = {key: inputs.settings[key] for key in ("variables", "cross_fit", "folds", "seed")}
    iv = information_value(inputs.sample, inputs.binning, **options).table["statistic"]
    return iv[sorted(iv.index, key=lambda name: name not in forced)]


def _on_woe_without_ranks(sample: Sample, binning: Binning | None, options: Mapping[str, Any]) -> bool:
    """Pearson's sums add up over batches, and Kendall's correlation draws its own rows."""
    return binning is not None and options.get("correlation") != "spearman"


@needs_rows(unless=_on_woe_without_ranks)
def correlation_filter(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.8,
    correlation: Correlation = "pearson",
    force_in: Sequence[str] = (),
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """From the largest IV down, keep each variable unless it correlates beyond `threshold` with one already kept.

    On raw values a pair is correlated on the rows that have both.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        threshold: The largest size of correlation that two kept variables may have.
        correlation: "pearson", "spearman" or "kendall".
        force_in: Variables that are taken first and always kept.
        max_rows: For Kendall's correlation only: a larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables by `iv`. `statistic` is the correlation with `partner`, the closest of those kept before.
        `details["correlation"]` is the matrix.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> result = sk.selection.correlation_filter(sample, variables=["age", "income", "credit_limit"])
        >>> result.selected
        ['age', 'income']
    """
    check_number("threshold", threshold, 0, 1)
    check_choice("correlation", correlation, CORRELATIONS)
    inputs = Inputs.of(sample, binning, variables, fitting)
    forced = sample.candidates(force_in)
    iv = strongest_first(inputs, forced)
    if correlation == "kendall":
        inputs = inputs.limited(max_rows, favour_bads=False)
    inputs = inputs.in_sample()
    matrix, rows_left_out, reasons = _correlate_candidates(inputs, correlation)

    order = [name for name in iv.index if name in matrix]
    kept: list[str] = []
    rows = {}
    for name in order:
        partner, value = _closest(matrix, name, kept)
        rows[name] = {"statistic": value, "partner": partner, "iv": iv[name], "rows_left_out": rows_left_out[name]}
        if name in forced:
            reasons[name] = FORCED_IN
            kept.append(name)
        elif round(abs(value), 12) <= threshold:
            reasons[name] = say("selection.not_correlated", threshold=threshold)
            kept.append(name)
        elif partner in forced:
            reasons[name] = say("selection.correlated_with_forced", correlation=value, partner=partner)
        else:
            reasons[name] = say("selection.correlated_with_stronger", correlation=value, partner=partner)
    return build_selection(
        "correlation_filter",
        inputs,
        figures_table(rows, ["statistic", "partner", "iv", "rows_left_out"]),
        order=order,
        selected=kept,
        reasons=reasons,
        settings={"threshold": threshold, "correlation": correlation, "force_in": forced},
        details={"correlation": matrix},
    )


def _correlate_candidates(inputs: Inputs, method: Correlation) -> _Correlations:
    if inputs.binning is not None and method == "pearson":
        design = inputs.design()
        matrix = pd.DataFrame(design.correlation, design.terms, design.terms)
        return _Correlations(matrix, pd.Series(0, design.terms), as_texts(design.unusable))
    columns, unjudged = inputs.numbers()
    return _Correlations(correlations(columns, inputs.sample, method), columns.isna().sum(), unjudged)


def _closest(matrix: pd.DataFrame, name: str, others: list[str]) -> tuple[str | None, float]:
    """Which of the others correlates most with this variable, and that correlation."""
    if not others:
        return None, 0.0
    values = matrix[name][others].fillna(0).to_numpy()
    closest = int(np.abs(values).argmax())
    return others[closest], values[closest]


def correlations(columns: pd.DataFrame, sample: Sample, method: Correlation = "pearson") -> pd.DataFrame:
    """Weighted correlations of columns on the sample's rows, each pair on the rows where both are known."""
    weight = sample.relative_weights(sample.in_memory())
    x = columns.to_numpy(dtype=float, copy=True)
    if method == "spearman":
        _replace_by_ranks(x, weight)
    matrix = _kendall_matrix(x, weight, sample.weighted) if method == "kendall" else _pearson_matrix(x, weight)
    return pd.DataFrame(matrix, columns.columns, columns.columns)


def _replace_by_ranks(x: np.ndarray, weight: np.ndarray) -> None:
    for column in x.T:
        known = ~np.isnan(column)
        _, value_of_row = np.unique(column[known], return_inverse=True)
        column[known] = mid_ranks(np.bincount(value_of_row, weight[known]))[value_of_row]


def _pearson_matrix(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """It overwrites `x`, to save a copy of the rows."""
    known = ~np.isnan(x)
    for column, is_known in zip(x.T, known.T, strict=True):
        column -= column[is_known].mean()  # so that a large mean costs no digits
        column[~is_known] = 0
    # Cell [i, j] of each of these sums is for column i, over the rows where column j is known too.
    count, sums, squares, products = np.zeros((4, x.shape[1], x.shape[1]))
    for start in range(0, len(x), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        known_weight = known[rows] * weight[rows, None]
        count += known[rows].T @ known_weight
        sums += x[rows].T @ known_weight
        squares += (x[rows] ** 2).T @ known_weight
        products += (x[rows].T * weight[rows]) @ x[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        variation = squares - sums**2 / count
        variation[variation <= 1e-12 * squares] = np.nan  # constant on the shared rows
        covariation = products - sums * sums.T / count
        matrix: np.ndarray = covariation / np.sqrt(variation * variation.T)
    return matrix.clip(-1, 1)


def _kendall_matrix(x: np.ndarray, weight: np.ndarray, weighted: bool) -> np.ndarray:
    known = ~np.isnan(x)
    ranks = [pd.factorize(column, sort=True)[0] for column in x.T]
    matrix = np.eye(len(ranks))
    for i, j in combinations(range(len(ranks)), 2):
        both = known[:, i] & known[:, j]
        matrix[i, j] = matrix[j, i] = _tau(ranks[i][both], ranks[j][both], weight[both], weighted)
    return matrix


def _tau(first: np.ndarray, second: np.ndarray, weight: np.ndarray, weighted: bool) -> float:
    """Kendall's tau-b of two columns of ranks: from their cross-table where that is small, which allows weights."""
    from scipy.stats import kendalltau

    if not len(first) or np.ptp(first) == 0 or np.ptp(second) == 0:
        return np.nan
    height = first.max() + 1
    width = second.max() + 1
    if height * width > _MAX_TABLE_CELLS:
        if weighted:
            raise ScorecardError(
                "Kendall's correlation cannot use weights on raw amounts. Pass a binning, or correlation='spearman'."
            )
        return float(kendalltau(first, second).statistic)
    table = np.bincount(first * width + second, weight, height * width).reshape(height, width)
    # A cell is concordant with those above and to its left, and discordant with those above and to its right.
    above = np.cumsum(table, axis=0) - table
    above_left = np.cumsum(above, axis=1) - above
    net_concordant = (table * (2 * above_left + above - above.sum(axis=1, keepdims=True))).sum()
    untied_in_second = (table.sum() ** 2 - (table.sum(axis=0) ** 2).sum()) / 2
    untied_in_first = (table.sum() ** 2 - (table.sum(axis=1) ** 2).sum()) / 2
    return float(net_concordant / np.sqrt(untied_in_first * untied_in_second))


def vif(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 5.0,
    force_in: Sequence[str] = (),
    **fitting: Unpack[Fitting],
) -> Selection:
    """Remove the variable of largest variance inflation (VIF), until none is above `threshold`.

    VIF = 1 / (1 - R²), from the regression of a variable on the others. Of exact copies, the largest IV stays.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        threshold: The largest VIF that is kept.
        force_in: Variables that are never removed.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with the removals in `steps`. `statistic` is the VIF when a variable left or at the end, and
        `initial` at the start.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> result = sk.selection.vif(sample, variables=["age", "income", "credit_limit"], threshold=2)
        >>> list(result.steps["variable"])
        ['credit_limit']
    """
    check_number("threshold", threshold, 1)
    inputs = Inputs.of(sample, binning, variables, fitting)
    forced = sample.candidates(force_in)
    names = list(strongest_first(inputs, forced).index)
    inputs = inputs.in_sample()
    design = inputs.design()
    reasons = as_texts(unfit_variables(design, names, []))
    kept = [name for name in names if name not in reasons]
    rows = {name: {"statistic": np.inf} for name in reasons if name in design.columns}  # the collinear ones

    initial = design.vif(design.independent_columns(kept)) if kept else {}
    current = initial
    steps = []
    # Weakest first, so that of two that tie the weaker goes.
    while too_high := [name for name in reversed(kept) if name not in forced and current[name] > threshold]:
        worst = max(too_high, key=lambda name: round(current[name], 9))
        steps.append({"action": "remove", "variable": worst, "statistic": current[worst]})
        rows[worst] = {"statistic": current[worst]}
        reasons[worst] = say("selection.vif_above", vif=current[worst], threshold=threshold)
        kept.remove(worst)
        current = design.vif(design.independent_columns(kept))
    for name in kept:
        rows[name] = {"statistic": current[name]}
        reasons[name] = say("selection.vif", vif=current[name])

    kept.sort(key=lambda name: round(current[name], 9))
    return build_selection(
        "vif",
        inputs,
        figures_table(rows, ["statistic"]).assign(initial=pd.Series(initial, dtype=float)),
        order=[*kept, *reversed(rows)],
        selected=kept,
        reasons=reasons,
        settings={"threshold": threshold, "force_in": forced},
        steps=steps_table(steps),
    )
