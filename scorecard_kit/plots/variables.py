"""Plots of bins and of selection."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.plots.axes import DARK, GREY, ORANGE, PALE, categories, literal, start
from scorecard_kit.selection import Selection


def _detail(selection: Selection, key: str, method: str) -> pd.DataFrame:
    if not isinstance(selection, Selection) or key not in selection.details:
        raise ScorecardError(f"This plot needs the result of selection.{method}. Run that, and pass what it returns.")
    return selection.details[key]


def bins(binning: Binning, variable: str, *, ax: Any = None) -> Any:
    """Each bin's share as a bar with its WoE above, and its bad rate on a second axis."""
    from matplotlib.ticker import PercentFormatter

    own = binning[variable]
    table, ordered = own.table(), int(own.shown[: own.bins.regular].sum()) * (own.bins.kind == "numeric")
    ax = start(ax, f"{own.bins.variable}: IV {own.iv:.3f}", "Bin", "Share of rows", "y")
    ax.bar(table.index, table["share"], color=PALE)
    categories(ax, table["bin"])
    woe = ax.secondary_xaxis("top")
    woe.set_xticks(table.index, table["woe"].map("{:.2f}".format), fontsize=8)
    woe.set_xlabel("WoE")
    rates = ax.twinx()
    rates.plot(table["bad_rate"][:ordered], color=DARK)
    rates.plot(table["bad_rate"], "o", color=DARK)
    rates.axhline(float(own.counts.total.bad_rate), color=GREY, linestyle="--", linewidth=0.8)
    rates.set(ylabel="Bad rate (points; overall dashed)", ylim=(0, None))
    rates.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def ranking(selection: Selection, *, top: int = 25, ax: Any = None) -> Any:
    """The method's statistic for its best variables. The selected ones are dark."""
    table = selection.table[np.isfinite(selection.table["statistic"])].head(top)
    title = f"{selection.method.replace('_', ' ').capitalize()}: selected variables are dark"
    ax = start(ax, title, f"Statistic, on {selection.basis}", "Variable", size=(7, 1.5 + 0.25 * len(table)))
    ax.barh(range(len(table)), table["statistic"], color=np.where(table["selected"], DARK, PALE))
    ax.set_yticks(range(len(table)), map(literal, table.index))
    ax.invert_yaxis()
    return ax


def correlation(source: Selection | pd.DataFrame, *, ax: Any = None) -> Any:
    """A heat map of a correlation matrix, or of the one in a result of `correlation_filter`."""
    matrix = source if isinstance(source, pd.DataFrame) else _detail(source, "correlation", "correlation_filter")
    ax = start(ax, "Correlation", "", "", size=(7.5, 6.5))
    ax.figure.colorbar(ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1), ax=ax, shrink=0.7)
    categories(ax, matrix.columns)
    ax.set_yticks(range(len(matrix)), map(literal, matrix.index))
    for (row, column), value in np.ndenumerate(matrix.to_numpy()) if len(matrix) <= 15 else ():
        ax.text(
            column,
            row,
            f"{value:.2f}",
            ha="center",
            va="center",
            fontsize=7,
            color="white" if abs(value) > 0.6 else "black",
        )
    return ax


def stepwise_path(selection: Selection, *, measure: str = "gini", ax: Any = None) -> Any:
    """The "gini", "aic" or "bic" after each step."""
    check_choice("measure", measure, ("gini", "aic", "bic"))
    first, steps = _detail(selection, "start", "stepwise"), selection.steps
    ax = start(
        ax,
        f"{selection.method.capitalize()} stepwise",
        "Step",
        f"{'Gini' if measure == 'gini' else measure.upper()}, on {selection.basis}",
    )
    ax.plot([first[measure].iloc[0], *steps[measure]], "o-", color=DARK)
    categories(
        ax, ["Start", *(f"{'+' if step.action == 'enter' else '-'} {step.variable}" for step in steps.itertuples())]
    )
    return ax


def lasso_path(selection: Selection, *, top: int = 10, ax: Any = None) -> Any:
    """Each standardised coefficient as the penalty falls. The largest are named, and the chosen penalty is dashed."""
    path = _detail(selection, "path", "lasso")
    ax = start(ax, "LASSO path", "Penalty (the chosen one is dashed)", "Standardised coefficient")
    named = path.iloc[-1].abs().nlargest(top).index
    ax.plot(path.index, path.drop(columns=named), color=PALE, linewidth=0.8)
    lines = ax.plot(path.index, path[named])
    ax.axvline(path.attrs["chosen"], color=GREY, linestyle="--", linewidth=0.8)
    ax.set_xscale("log")
    ax.invert_xaxis()
    ax.legend(lines, map(literal, named), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def pca_variance(selection: Selection, *, ax: Any = None) -> Any:
    """Each component's share of the variance, and the running total. The components kept are dark."""
    from matplotlib.ticker import MaxNLocator

    variance, kept = _detail(selection, "variance", "pca"), selection.details["reduced"].shape[1]
    numbers = np.arange(1, len(variance) + 1)
    ax = start(ax, "Principal components: those kept are dark", "Component", "Share of the variance", "y")
    ax.bar(numbers, variance["share"], color=np.where(numbers <= kept, DARK, PALE))
    ax.plot(numbers, variance["cumulative_share"], "o-", color=ORANGE, markersize=3, label="Cumulative")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False)
    return ax
