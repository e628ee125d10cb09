"""Variables that say the same thing: correlated pairs and variance inflation."""

from collections.abc import Sequence
from itertools import combinations
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import unfit_variables
from scorecard_kit.selection.association import mid_ranks
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.result import (
    Selection,
    figures_table,
    needs_rows,
    trail,
    verdict,
)
from scorecard_kit.selection.univariate import information_value

CORRELATIONS = ("pearson", "spearman", "kendall")
_TABLE_CELLS = 250_000


def strongest_first(inputs: Inputs, forced: Sequence[str]) -> pd.Series:
    fitting = {key: inputs.settings[key] for key in ("variables", "cross_fit", "folds", "seed")}
    iv = information_value(inputs.sample, inputs.binning, **fitting).table["statistic"]
    return iv[sorted(iv.index, key=lambda name: name not in forced)]


@needs_rows(unless=lambda _, binning, options: binning is not None and options.get("correlation") != "spearman")
def correlation_filter(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.8,
    correlation: str = "pearson",
    force_in: Sequence[str] = (),
    max_rows: int = 20_000,
    **fitting: Unpack[Fitting],
) -> Selection:
    """From the largest IV down, keep each variable unless it correlates beyond `threshold` with one already kept.

    `correlation` is "pearson", "spearman" or "kendall"; only Kendall's is limited to `max_rows`. On raw values a pair
    is correlated on the rows that have both. `details["correlation"]` is the matrix.
    """
    check_number("threshold", threshold, 0, 1)
    check_choice("correlation", correlation, CORRELATIONS)
    inputs, forced = Inputs.of(sample, binning, variables, fitting), sample.candidates(force_in)
    strength = strongest_first(inputs, forced)
    inputs = (inputs.limited(max_rows, favour_bads=False) if correlation == "kendall" else inputs).in_sample()
    if binning is not None and correlation == "pearson":
        design = inputs.design()
        matrix, reasons = pd.DataFrame(design.correlation, design.terms, design.terms), dict(design.unusable)
        unknown = pd.Series(0, design.terms)
    else:
        columns, reasons = inputs.numbers()
        matrix, unknown = correlations(columns, inputs.sample, correlation), columns.isna().sum()

    order = [name for name in strength.index if name in matrix]
    kept: list[str] = []
    rows = {}
    for name in order:
        beside = matrix[name][kept].fillna(0)
        partner, value = (beside.abs().idxmax(), beside.iloc[beside.abs().argmax()]) if kept else (None, 0.0)
        rows[name] = {
            "statistic": value,
            "partner": partner,
            "iv": strength[name],
            "rows_left_out": unknown[name],
        }
        if round(abs(value), 12) > threshold and name not in forced:
            why = "is forced in" if partner in forced else "is at least as strong"
            reasons[name] = f"Correlation {value:.2f} with {partner}, which {why}."
        else:
            reasons[name] = (
                "Forced in." if name in forced else f"No correlation beyond {threshold:g} with a stronger variable."
            )
            kept.append(name)
    figures = figures_table(rows, ["statistic", "partner", "iv", "rows_left_out"])
    settings = {"threshold": threshold, "correlation": correlation, "force_in": forced}
    return verdict(
        "correlation_filter", inputs, figures, order, kept, reasons, settings, details={"correlation": matrix}
    )


def correlations(columns: pd.DataFrame, sample: Sample, method: str = "pearson") -> pd.DataFrame:
    """Weighted correlations of columns on the sample's rows, each pair on the rows where both are known."""
    weight, x = sample.relative_weights(sample.in_memory()), columns.to_numpy(dtype=float, copy=True)
    known = ~np.isnan(x)
    if method == "kendall":
        codes, matrix = [pd.factorize(column, sort=True)[0] for column in x.T], np.eye(x.shape[1])
        for i, j in combinations(range(len(codes)), 2):
            both = known[:, i] & known[:, j]
            matrix[i, j] = matrix[j, i] = _tau(codes[i][both], codes[j][both], weight[both], sample.weighted)
        return pd.DataFrame(matrix, columns.columns, columns.columns)
    for column, rows in zip(x.T, known.T, strict=True):
        if method == "spearman":
            index = np.unique(column[rows], return_inverse=True)[1]
            column[rows] = mid_ranks(np.bincount(index, weight[rows]))[index]
        column -= column[rows].mean()
        column[~rows] = 0
    present = known * weight[:, None]
    count, sums, squares = known.T @ present, x.T @ present, (x**2).T @ present
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - sums**2 / count
        spread[spread <= 1e-12 * squares] = np.nan
        matrix = ((x.T * weight) @ x - sums * sums.T / count) / np.sqrt(spread * spread.T)
    return pd.DataFrame(np.clip(matrix, -1, 1), columns.columns, columns.columns)


def _tau(a: np.ndarray, b: np.ndarray, weight: np.ndarray, weighted: bool) -> float:
    """Kendall's tau-b: from the table of the two codes where that is small, which also allows weights."""
    from scipy.stats import kendalltau

    if not len(a) or not (np.ptp(a) and np.ptp(b)):
        return np.nan
    height, width = a.max() + 1, b.max() + 1
    if height * width > _TABLE_CELLS:
        if weighted:
            raise ScorecardError(
                "Kendall's correlation cannot use weights on raw amounts. Pass a binning, or correlation='spearman'."
            )
        return float(kendalltau(a, b).statistic)
    table = np.bincount(a * width + b, weight, height * width).reshape(height, width)
    above = np.cumsum(table, axis=0) - table
    left = np.cumsum(above, axis=1) - above
    concordance = (table * (2 * left + above - above.sum(axis=1, keepdims=True))).sum()
    untied = [(table.sum() ** 2 - (table.sum(axis=axis) ** 2).sum()) / 2 for axis in (0, 1)]
    return float(concordance / np.sqrt(untied[0] * untied[1]))


def vif(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 5.0,
    force_in: Sequence[str] = (),
    **fitting: Unpack[Fitting],
) -> Selection:
    """Remove the variable of largest variance inflation, 1 / (1 - R²), until none is above `threshold`.

    `statistic` is the VIF when a variable left or at the end, and `initial` at the start. Of exact copies the one
    with the largest IV stays.
    """
    check_number("threshold", threshold, 1)
    inputs, forced = Inputs.of(sample, binning, variables, fitting), sample.candidates(force_in)
    names, inputs = list(strongest_first(inputs, forced).index), inputs.in_sample()
    design = inputs.design()
    reasons = unfit_variables(design, names, [])
    kept = [name for name in names if name not in reasons]
    rows = {name: {"statistic": np.inf} for name in reasons if name in design.columns}
    initial = current = design.vif(design.independent_columns(kept)) if kept else {}
    steps = []
    while free := [name for name in reversed(kept) if name not in forced and current[name] > threshold]:
        worst = max(free, key=lambda name: round(current[name], 9))
        steps.append({"action": "remove", "variable": worst, "statistic": current[worst]})
        rows[worst], reasons[worst] = {"statistic": current[worst]}, f"VIF {current[worst]:.3g} is above {threshold:g}."
        kept.remove(worst)
        current = design.vif(design.independent_columns(kept))
    for name in kept:
        rows[name], reasons[name] = {"statistic": current[name]}, f"VIF {current[name]:.3g}."
    figures = figures_table(rows, ["statistic"]).assign(initial=pd.Series(initial, dtype=float))
    kept.sort(key=lambda name: round(current[name], 9))
    order, settings = list(dict.fromkeys([*kept, *reversed(rows)])), {"threshold": threshold, "force_in": forced}
    return verdict("vif", inputs, figures, order, kept, reasons, settings, steps=trail(steps))
